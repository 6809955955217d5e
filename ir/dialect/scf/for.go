package scf

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const (
	unsignedAttr = "unsignedCmp"
	// forControls counts the operands of an scf.for that come before the initial values.
	forControls = 3
)

// For is scf.for.
var For = &ir.OpDef{
	Name:    "scf.for",
	Summary: "Runs its body for each step from a lower bound up to an upper one, carrying values along.",
	Operands: []ir.ValueSpec{
		ir.One("lowerBound", ir.SignlessIntOrIndex), ir.One("upperBound", ir.SignlessIntOrIndex),
		ir.One("step", ir.SignlessIntOrIndex), ir.Variadic("initArgs", ir.AnyType),
	},
	Results:    anyResults,
	Attrs:      []ir.AttrSpec{{Name: unsignedAttr, Kind: ir.UnitKind, Optional: true}},
	Regions:    []ir.RegionSpec{oneBlock("region")},
	Traits:     ir.RecursiveEffects | ir.RecursivelySpeculatable | ir.SingleBlock | ir.AllocationScope,
	Terminator: yieldName,
	TypeRules:  ir.SameType("lowerBound", "upperBound", "step"),
	Verify: func(op *ir.Op) error {
		body := op.Body()
		if body.NumArgs() == 0 || body.Arg(0).Type() != op.Named("lowerBound").Type() {
			return fmt.Errorf("needs an induction variable of type %v, as its bounds are",
				op.Named("lowerBound").Type())
		}
		return cmp.Or(
			sameTypes("initial values", op.Group("initArgs"), "results", op.Results()),
			sameTypes("carried arguments", body.Args()[1:], "results", op.Results()))
	},
	VerifyRegions: func(op *ir.Op) error {
		return sameTypes("yielded values", yielded(op.Region(0)), "results", op.Results())
	},
	Trap: func(op *ir.Op) string {
		if step, _ := ir.ConstantInt(op.Named("step")); step != 1 {
			return "its step is not 1, and only such a loop counts as sure to end"
		}
		return ""
	},
}

func addFor(d *ir.Dialect) {
	d.Add(For, asm.Custom(parseFor, printFor), ir.RegionFlow.Attach(forFlow), ir.Implements(forLoop),
		rewrite.Patterns(trivialLoop, carryUncast), flowPatterns)
}

func forFlow(op, from *ir.Op, _ []ir.Attr) []ir.Transfer {
	sources := op.GroupUses("initArgs")
	if from != op {
		sources = usesFrom(from, 0)
	}
	return []ir.Transfer{
		{To: op.Region(0), Sources: sources, Targets: op.Body().Args()[1:]}, {Sources: sources, Targets: op.Results()},
	}
}

func forLoop(op *ir.Op) ir.Loop {
	trips, known := tripCount(op)
	return ir.Loop{
		Bodies: op.Regions(), Inits: op.GroupUses("initArgs"), Carried: op.Body().Args()[1:],
		Yielded: usesFrom(op.Body().Last(), 0), Results: op.Results(), Counters: op.Body().Args()[:1],
		Runs: known && trips > 0, Ends: forEnds(op),
	}
}

// forEnds reports whether the counter is known to reach the upper bound without wrapping around.
func forEnds(op *ir.Op) bool {
	step, known := ir.ConstantOf(op.Named("step")).(ir.IntAttr)
	if !known || step.Value.Big(true).Sign() <= 0 {
		return false
	}
	upper, bounded := ir.ConstantOf(op.Named("upperBound")).(ir.IntAttr)
	switch {
	case step.Value.IsOne():
		return true
	case !bounded:
		return false
	case op.Attr(unsignedAttr) != nil:
		return !upper.Value.AddOverflowsUnsigned(step.Value)
	}
	return !upper.Value.AddOverflowsSigned(step.Value)
}

func parseFor(p *asm.OpParser) {
	if p.Accept("unsigned") {
		p.SetAttr(unsignedAttr, ir.Unit)
	}
	args := []asm.Argument{p.Argument()}
	for i, keyword := range [...]string{"=", "to", "step"} {
		p.Expect(keyword)
		p.AddOperands(p.Def().Operands[i].Name, p.Operand())
	}
	if p.Accept("iter_args") {
		args = append(args, parseCarried(p, "initArgs")...)
	}
	args[0].Type = ir.Index
	if p.Accept(":") {
		args[0].Type = p.Type()
	}
	p.AddTypes("lowerBound", args[0].Type)
	p.EnsureTerminator(p.Region(args...))
	p.AttrDict()
}

func printFor(p *asm.Printer, op *ir.Op) {
	if op.Attr(unsignedAttr) != nil {
		p.Str(" unsigned")
	}
	p.Str(" ")
	p.Value(op.Body().Arg(0))
	for i, keyword := range [...]string{" = ", " to ", " step "} {
		p.Str(keyword)
		p.Value(op.Operand(i))
	}
	if op.NumResults() > 0 {
		p.Str(" iter_args")
		p.Assignments(op.Body().Args()[1:], op.Group("initArgs"))
		printResults(p, op)
	}
	if t := op.Named("lowerBound").Type(); t != ir.Index {
		p.Printf("  : %v", t)
	}
	p.Str(" ")
	p.Region(op.Region(0), implicit)
	p.AttrDict(op, unsignedAttr)
}

func tripCount(op *ir.Op) (int, bool) {
	return trips(op.Named("lowerBound"), op.Named("upperBound"), op.Named("step"), op.Attr(unsignedAttr) == nil)
}

// trips returns 0, 1, or 2 for any larger number of iterations, if that is known.
func trips(lower, upper, step *ir.Value, signed bool) (int, bool) {
	number := func(v *ir.Value) *big.Int {
		if n, ok := ir.ConstantOf(v).(ir.IntAttr); ok {
			return n.Value.Big(signed)
		}
		return nil
	}
	var span *big.Int
	switch from, to := number(lower), number(upper); {
	case lower == upper:
		return 0, true
	case from != nil && to != nil:
		span = to.Sub(to, from)
	case isExactSum(upper, signed) && upper.Op().Operand(0) == lower:
		span = number(upper.Op().Operand(1))
	}
	return tripsOver(span, number(step))
}

// tripsOver is trips for the distance between the bounds. Either number may be nil, for unknown.
func tripsOver(span, step *big.Int) (int, bool) {
	switch {
	case step != nil && step.Sign() == 0:
		return 0, true // The behaviour is undefined, so this is as good as any.
	case span == nil, step != nil && step.Sign() < 0:
		return 0, false
	case span.Sign() <= 0:
		return 0, true
	case step == nil:
		return 0, false
	case span.Cmp(step) <= 0:
		return 1, true
	}
	return 2, true
}

// isExactSum reports whether v is an addition that does not wrap around.
func isExactSum(v *ir.Value, signed bool) bool {
	flag := int64(arith.NoUnsignedWrap)
	if signed {
		flag = arith.NoSignedWrap
	}
	return v.Op().Is(arith.AddI) && v.Op().IntAttr("overflowFlags")&flag != 0
}

var trivialLoop = rewrite.Pattern{
	Name:    "SimplifyTrivialLoops",
	Summary: "A loop that never runs, runs once, or only yields values from outside is no longer a loop.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		body, inits := op.Region(0), op.Group("initArgs")
		switch count, known := tripCount(op); {
		case !known:
			return rw.Decline("the number of iterations is not known")
		case count == 0:
			return rw.Replace(op, inits...)
		case count == 1:
			return replaceByRegion(rw, op, body, append([]*ir.Value{op.Named("lowerBound")}, inits...)...)
		case !doesNothing(body) || slices.ContainsFunc(yielded(body), op.Defines):
			return rw.Decline("it runs more than once, and its body does something")
		}
		return rw.Replace(op, yielded(body)...)
	},
}

// refiningSource returns the operand of a tensor.cast that only forgets sizes, if v is one, and nil otherwise.
func refiningSource(v *ir.Value) *ir.Value {
	source := ir.Uncast(v)
	if source == nil || !ir.Is[*ir.TensorType](v.Type()) {
		return nil
	}
	from, to := source.Type().(*ir.TensorType), v.Type().(*ir.TensorType)
	if from == to || from.Unranked || to.Unranked || from.Encoding != to.Encoding ||
		!shapes.KeepsStatic(to.Shape, from.Shape) {
		return nil
	}
	return source
}

// retype gives v another type, and its users a cast back to the old one, made at the insertion point.
func retype(rw *rewrite.Rewriter, cast *ir.OpDef, v *ir.Value, t ir.Type) {
	back := arith.Cast(rw, cast, v, v.Type())
	rw.ReplaceUsesIf(v, back, func(use *ir.Use) bool { return use.Owner() != back.Op() })
	rw.SetType(v, t)
}

var carryUncast = rewrite.Pattern{
	Name:    "ForOpTensorCastFolder",
	Summary: "A tensor that is cast to a vaguer type for the loop is carried in its own type, and cast inside.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		for i, init := range op.Group("initArgs") {
			source := refiningSource(init)
			if source == nil || !op.Result(i).HasOneUse() {
				continue
			}
			cast, end := init.Op().Def(), op.Body().Last()
			rw.SetOperand(op, forControls+i, source)
			rw.AtStart(op.Body())
			retype(rw, cast, op.Body().Arg(1+i), source.Type())
			rw.Before(end)
			rw.SetOperand(end, i, arith.Cast(rw, cast, end.Operand(i), source.Type()))
			rw.After(op)
			retype(rw, cast, op.Result(i), source.Type())
			return rewrite.Applied
		}
		return rw.Decline("no initial value whose result has one use is a tensor.cast that forgets sizes")
	},
}
