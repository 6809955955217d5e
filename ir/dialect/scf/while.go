package scf

import (
	"cmp"
	"errors"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var while = &ir.OpDef{
	Name:     "scf.while",
	Summary:  "Runs its first region, and for as long as that says so, its second and the first again.",
	Operands: []ir.ValueSpec{ir.Variadic("inits", ir.AnyType)},
	Results:  anyResults,
	Regions:  []ir.RegionSpec{oneBlock("before"), oneBlock("after")},
	Traits:   ir.RecursiveEffects | ir.SingleBlock,
	Verify: func(op *ir.Op) error {
		before, after := op.Body(), op.NamedRegion("after").Entry()
		if test := before.Last(); !test.Is(condition) || test.NumOperands() == 0 || !after.Last().Is(Yield) {
			return errors.New("needs its first region to end with scf.condition, and its second with scf.yield")
		}
		return cmp.Or(
			require.SameTypes("initial values", op.Operands(), "first-region arguments", before.Args()),
			require.SameTypes("yielded values", after.Last().Operands(), "first-region arguments", before.Args()),
			require.SameTypes("forwarded values", forwarded(op), "second-region arguments", after.Args()),
			require.SameTypes("forwarded values", forwarded(op), "results", op.Results()))
	},
}

var condition = &ir.OpDef{
	Name:     "scf.condition",
	Summary:  "Ends the first region of an scf.while, and forwards values to its second or, if false, to its results.",
	Operands: []ir.ValueSpec{ir.One("condition", ir.BoolOnly), ir.Variadic("args", ir.AnyType)},
	Traits:   ir.Pure | ir.Terminator,
	Parents:  []string{"scf.while"},
	Format:   "`(` $condition `)` attr-dict ($args^ `:` type($args))?",
}

func addWhile(d *ir.Dialect) {
	d.Add(condition)
	d.Add(while, asm.Custom(parseWhile, printWhile), ir.RegionFlow.Attach(whileFlow), ir.Implements(whileLoop),
		rewrite.Patterns(conditionIsTrue, comparisonIsKnown, alignForwarded, moveIfDown), flowPatterns)
}

func forwarded(op *ir.Op) []*ir.Value { return op.Body().Last().Group("args") }

func whileFlow(op, from *ir.Op, constants []ir.Attr) []ir.Transfer {
	if from.Block() != op.Body() {
		return []ir.Transfer{{To: op.NamedRegion("before"), Sources: usesFrom(from, 0), Targets: op.Body().Args()}}
	}
	sources := usesFrom(from, 1)
	after := op.NamedRegion("after")
	transfers := []ir.Transfer{
		{To: after, Sources: sources, Targets: after.Entry().Args()},
		{Sources: sources, Targets: op.Results()},
	}
	if len(constants) > 0 && chosenBranch(op, constants[0]) != nil {
		return transfers[chosenBranch(op, constants[0]).Index():][:1]
	}
	return transfers
}

func whileLoop(op *ir.Op) ir.Loop {
	return ir.Loop{
		Bodies: op.Regions(), Inits: op.GroupUses("inits"), Carried: op.Body().Args(),
		Yielded: usesFrom(op.NamedRegion("after").Entry().Last(), 0), Runs: true,
	}
}

func parseWhile(p *asm.OpParser) {
	var args []asm.Argument
	var operands []asm.Operand
	if p.At("(") {
		args, operands = p.Assignments()
	}
	p.Expect(":")
	t := asm.TypeOf[*ir.FunctionType](p.Parser, "a function type")
	control.Carry(p, "inits", args, operands, t.Inputs)
	p.AddTypes("results", t.Results...)
	p.Region(p.Arguments...)
	p.Expect("do")
	p.Region()
	p.AttrDictWithKeyword()
}

func printWhile(p *asm.Printer, op *ir.Op) {
	if op.NumOperands() > 0 {
		p.Str(" ")
		p.Assignments(op.Body().Args(), op.Operands())
	}
	p.Str(" : ")
	p.Signature(op.OperandTypes(), op.ResultTypes())
	p.Str(" ")
	p.Region(op.NamedRegion("before"), asm.RegionStyle{HideArguments: true})
	p.Str(" do ")
	p.Region(op.NamedRegion("after"), asm.RegionStyle{})
	p.AttrDictWithKeyword(op)
}

var conditionIsTrue = rewrite.Pattern{
	Name:    "WhileConditionTruth",
	Summary: "The second region runs only if the condition holds, so there the forwarded condition is true.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		var known []*ir.Use
		for i, v := range forwarded(op) {
			if v == op.Body().Last().Named("condition") {
				known = slices.AppendSeq(known, op.NamedRegion("after").Entry().Arg(i).Uses())
			}
		}
		return rules.Outcome(rw, control.Assume(rw, known, true), "the second region uses no forwarded condition")
	},
}

var comparisonIsKnown = rewrite.Pattern{
	Name:    "WhileCmpCond",
	Summary: "The second region repeats the comparison that let it run, so the answer is known.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		test, changed := op.Body().Last().Named("condition").DefinedBy(arith.CmpI), false
		if test == nil {
			return rw.Decline("the condition is not an arith.cmpi")
		}
		for i, v := range forwarded(op) {
			side, arg := slices.Index(test.Operands(), v), op.NamedRegion("after").Entry().Arg(i)
			for _, user := range arg.Users() {
				if side < 0 || user.Erased() || !user.Is(arith.CmpI) || user.Operand(1-side) != test.Operand(1-side) {
					continue
				}
				if p, known := arith.PredicateOf(user), arith.PredicateOf(test); p == known || p == known.Inverse() {
					rw.Replace(user, arith.Const(rw, ir.Bool(p == known)))
					changed = true
				}
			}
		}
		return rules.Outcome(rw, changed, "the second region does not repeat the comparison on a forwarded value")
	},
}

var alignForwarded = rewrite.Pattern{
	Name:    "WhileOpAlignBeforeArgs",
	Summary: "The first region forwards its own arguments in another order, so all else is reordered to match.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		args, values := op.Body().Args(), forwarded(op)
		missing := func(arg *ir.Value) bool { return !slices.Contains(values, arg) }
		if len(args) != len(values) || slices.Equal(args, values) || slices.ContainsFunc(args, missing) {
			return rw.Decline("the forwarded values are not the first region's arguments in another order")
		}
		test, after := op.Body().Last(), op.NamedRegion("after").Entry()
		rw.Modify(test, func() { test.SetGroup("args", args...) })
		for _, arg := range args {
			rw.AddArg(after, arg.Type(), arg.Loc())
		}
		aligned, results := withResults(rw, op, ir.TypesOf(args)), make([]*ir.Value, len(values))
		for i, v := range values {
			rw.ReplaceUses(after.Arg(i), after.Arg(len(args)+v.Index()))
			results[i] = aligned.Result(v.Index())
		}
		rw.EraseArgs(after, func(arg *ir.Value) bool { return arg.Index() < len(args) })
		return rw.Replace(op, results...)
	},
}

var moveIfDown = rewrite.Pattern{
	Name:    "WhileMoveIfDown",
	Summary: "What the first region does last, if the loop goes on, moves to the start of the second.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		test, after := op.Body().Last(), op.NamedRegion("after").Entry()
		guarded := test.Prev()
		switch {
		case !guarded.Is(If) || guarded.Operand(0) != test.Named("condition"):
			return rw.Decline("the first region does not end with an scf.if on the loop's condition")
		case !doesNothing(guarded.NamedRegion("elseRegion")):
			return rw.Decline("the else region of its scf.if does something")
		}
		then := guarded.NamedRegion("thenRegion")
		for i, v := range forwarded(op) {
			if v.Op() == guarded {
				rw.SetOperand(test, 1+i, yielded(guarded.NamedRegion("elseRegion"))[v.Index()])
				rw.ReplaceUses(after.Arg(i), yielded(then)[v.Index()])
			}
		}
		captured := slices.DeleteFunc(then.Captures(), func(v *ir.Value) bool { return v.Block() != op.Body() })
		control.Inline(rw, then.Entry(), after.First())
		rw.Erase(guarded)
		for _, v := range captured {
			arg := rw.AddArg(after, v.Type(), v.Loc())
			rw.ReplaceUsesIf(v, arg, func(use *ir.Use) bool { return after.Ancestor(use.Owner()) != nil })
		}
		setOperands(rw, test, append(test.Operands(), captured...))
		return rw.Replace(op, withResults(rw, op, ir.TypesOf(after.Args())).Results()...)
	},
}
