package scf

import (
	"cmp"
	"errors"
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/uses"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// If is scf.if.
var If = &ir.OpDef{
	Name:       "scf.if",
	Summary:    "Runs one of two regions, by a condition.",
	Operands:   []ir.ValueSpec{ir.One("condition", ir.BoolOnly)},
	Results:    anyResults,
	Regions:    []ir.RegionSpec{oneBlock("thenRegion"), {Name: "elseRegion", MaxBlocks: 1}},
	Traits:     ir.RecursiveEffects | ir.RecursivelySpeculatable | ir.SingleBlock,
	Terminator: yieldName,
	Format:     "$condition `` custom<Results>() $thenRegion (`else` $elseRegion^)? attr-dict",
	Verify: func(op *ir.Op) error {
		if op.NumResults() > 0 && op.NamedRegion("elseRegion").Empty() {
			return errors.New("has results, so it needs an else region")
		}
		return verifyYields(op)
	},
}

func addIf(d *ir.Dialect) {
	d.Add(If, control.Syntax, control.ChoiceFlow(chosenBranch), rewrite.Patterns(
		swapBranches, combineIfs, combineNestedIfs, propagateCondition, ifToSelect, dropEmptyElse,
		knownChoice("RemoveStaticCondition", chosenBranch), yieldsCondition), flowPatterns)
}

func chosenBranch(op *ir.Op, condition ir.Attr) *ir.Region {
	if i := slices.Index([]ir.Attr{ir.True, ir.False}, condition); i >= 0 {
		return op.Region(i)
	}
	return nil
}

// newIf makes an scf.if whose regions are empty.
func newIf(rw *rewrite.Rewriter, condition *ir.Value, types []ir.Type) *ir.Op {
	return rw.Create(&ir.State{Def: If, Operands: []*ir.Value{condition}, Types: types})
}

var swapBranches = rewrite.Pattern{
	Name: "FoldNegatedCondition", Kind: rewrite.KindFold,
	Summary: "Instead of negating the condition, the two regions change places.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		condition := arith.Complemented(op.Operand(0))
		switch {
		case condition == nil:
			return rw.Decline("%v is not a negation", op.Operand(0))
		case op.NamedRegion("elseRegion").Empty():
			return rw.Decline("it has no else region")
		}
		then, otherwise := op.NamedRegion("thenRegion").Entry(), op.NamedRegion("elseRegion").Entry()
		rw.MoveBlock(then, op.NamedRegion("elseRegion"), nil)
		rw.MoveBlock(otherwise, op.NamedRegion("thenRegion"), nil)
		rw.SetOperand(op, 0, condition)
		return rewrite.Applied
	},
}

var combineIfs = rewrite.Pattern{
	Name:    "CombineIfs",
	Summary: "Two conditionals in a row on the same condition, or its negation, become one.",
	Apply: func(rw *rewrite.Rewriter, second *ir.Op) rewrite.Result {
		first := second.Prev()
		if !first.Is(If) {
			return rw.Decline("the op before it is no scf.if")
		}
		later := slices.Clone(second.Regions())
		if a, b := first.Operand(0), second.Operand(0); arith.Complemented(a) == b || arith.Complemented(b) == a {
			slices.Reverse(later)
		} else if a != b {
			return rw.Decline("the scf.if before it tests %v, not %v", a, b)
		}
		combined := newIf(rw, first.Operand(0), append(first.ResultTypes(), second.ResultTypes()...))
		for i, r := range later {
			for j, v := range yielded(first.Region(i)) {
				rw.ReplaceUsesIf(first.Result(j), v, func(use *ir.Use) bool {
					return r.Contains(use.Owner().ParentRegion())
				})
			}
			target := combined.Region(i)
			rw.MoveRegion(first.Region(i), target, nil)
			if target.Empty() {
				rw.MoveRegion(r, target, nil)
			} else if end := target.Entry().Last(); !r.Empty() {
				setOperands(rw, end, append(end.Operands(), control.Inline(rw, r.Entry(), end)...))
			}
		}
		rw.Replace(first, combined.Results()[:first.NumResults()]...)
		return rw.Replace(second, combined.Results()[first.NumResults():]...)
	},
}

var combineNestedIfs = rewrite.Pattern{
	Name:    "CombineNestedIfs",
	Summary: "A conditional that holds only another becomes one, on both conditions.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		inner := op.Body().First()
		switch {
		case !inner.Is(If) || inner.Next() != op.Body().Last():
			return rw.Decline("its first region does not hold just one scf.if")
		case !doesNothing(op.NamedRegion("elseRegion")) || !doesNothing(inner.NamedRegion("elseRegion")):
			return rw.Decline("an else region does something")
		}
		ifBoth, otherwise := yielded(op.NamedRegion("thenRegion")), yielded(op.NamedRegion("elseRegion"))
		var outerOnly []int
		for i, v := range ifBoth {
			switch {
			case v.Op() != inner:
				outerOnly = append(outerOnly, i)
			case yielded(inner.NamedRegion("elseRegion"))[v.Index()] != otherwise[i]:
				return rw.Decline("the two else regions yield different values for %v", op.Result(i))
			default:
				ifBoth[i] = yielded(inner.NamedRegion("thenRegion"))[v.Index()]
			}
		}
		first, second := op.Named("condition"), inner.Named("condition")
		if ir.MayBePoison(second, op) {
			const reason = "%v may be poison, and would then be branched on; %v"
			return rw.Decline(reason, second, departure.NestedIfOnPoison.With(second, first))
		}
		both := arith.Binary(rw, arith.AndI, first, second)
		results := make([]*ir.Value, op.NumResults())
		for _, i := range outerOnly {
			results[i] = arith.Choose(rw, op.Operand(0), ifBoth[i], otherwise[i])
		}
		combined := newIf(rw, both, op.ResultTypes())
		rw.MoveRegion(inner.NamedRegion("thenRegion"), combined.NamedRegion("thenRegion"), nil)
		setOperands(rw, combined.Body().Last(), ifBoth)
		if len(otherwise) > 0 {
			rw.MoveRegion(op.NamedRegion("elseRegion"), combined.NamedRegion("elseRegion"), nil)
		}
		for i, v := range results {
			results[i] = cmp.Or(v, combined.Result(i))
		}
		return rw.Replace(op, results...)
	},
}

var propagateCondition = rewrite.Pattern{
	Name:    "ConditionPropagation",
	Summary: "Within each region the condition is known, and becomes a constant.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		condition := op.Operand(0)
		if ir.ConstantOf(condition) != nil {
			return rw.Decline("%v is a constant already", condition)
		}
		changed := false
		for i, r := range slices.Backward(op.Regions()) {
			isWithin := func(user *ir.Op) bool { return r.Contains(user.ParentRegion()) }
			changed = control.Assume(rw, uses.Among(condition, r.PreOrder(), isWithin), i == 0) || changed
		}
		return rules.Outcome(rw, changed, "neither region uses the condition")
	},
}

var ifToSelect = rewrite.Pattern{
	Name:    "ConvertTrivialIfToSelect",
	Summary: "A result for which both regions yield values from outside is a select between them.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		ifTrue, ifFalse := yielded(op.NamedRegion("thenRegion")), yielded(op.NamedRegion("elseRegion"))
		outside := func(result *ir.Value) bool {
			return !op.Defines(ifTrue[result.Index()]) && !op.Defines(ifFalse[result.Index()])
		}
		if !slices.ContainsFunc(op.Results(), outside) {
			return rw.Decline("it has no result for which both regions yield values from outside")
		}
		var kept [2][]*ir.Value
		for i, result := range op.Results() {
			switch {
			case !outside(result):
				kept[0], kept[1] = append(kept[0], ifTrue[i]), append(kept[1], ifFalse[i])
			case ifTrue[i] == ifFalse[i]:
				rw.ReplaceUses(result, ifTrue[i])
			default:
				rw.ReplaceUses(result, arith.Choose(rw, op.Operand(0), ifTrue[i], ifFalse[i]))
			}
		}
		for i, r := range op.Regions() {
			setOperands(rw, r.Entry().Last(), kept[i])
		}
		keepResults(rw, op, outside)
		return rewrite.Applied
	},
}

var dropEmptyElse = rewrite.Pattern{
	Name:    "RemoveEmptyElseBranch",
	Summary: "An else region that does nothing and yields nothing goes.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		otherwise := op.NamedRegion("elseRegion")
		if op.NumResults() > 0 || otherwise.Empty() || !doesNothing(otherwise) {
			return rw.Decline("it has no else region that does nothing and yields nothing")
		}
		shorter := rw.Create(op.State())
		rw.MoveRegion(op.NamedRegion("thenRegion"), shorter.NamedRegion("thenRegion"), nil)
		return rw.Erase(op)
	},
}

var yieldsCondition = rewrite.Pattern{
	Name:    "ReplaceIfYieldWithConditionOrValue",
	Summary: "A result that is true in one region and false in the other is the condition, or its negation.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		ifTrue, ifFalse, changed := yielded(op.NamedRegion("thenRegion")), yielded(op.NamedRegion("elseRegion")), false
		for i, result := range op.Results() {
			switch a, b := ir.ConstantOf(ifTrue[i]), ir.ConstantOf(ifFalse[i]); {
			case result.Unused():
				continue
			case a == ir.True && b == ir.False:
				rw.ReplaceUses(result, op.Operand(0))
			case a == ir.False && b == ir.True:
				rw.ReplaceUses(result, arith.Not(rw, op.Operand(0)))
			default:
				continue
			}
			changed = true
		}
		return rules.Outcome(rw, changed, "no result that is used is true in one region and false in the other")
	},
}
