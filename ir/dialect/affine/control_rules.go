package affine

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func simplerBound(bound application, greatest bool, constants []ir.Attr) application {
	if values, ok := constantResults(withConstants(bound.Map, constants)); ok {
		n := slices.Min(values)
		if greatest {
			n = slices.Max(values)
		}
		return application{Map: affine.NewMap(0, 0, affine.Const(n))}
	}
	return bound.composed().simplifiedByRanges().withoutLosers(greatest).withoutRepeats().canonical()
}

var simplerBounds = rewrite.Fold{
	Name:    "FoldLoopBounds",
	Summary: "A loop's bounds absorb constants and affine.apply ops, and lose the expressions that cannot decide them.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		oldLower, oldUpper := boundOf(op, "lower"), boundOf(op, "upper")
		split := len(oldLower.operands)
		lower := simplerBound(oldLower, true, f.Constants[:split])
		upper := simplerBound(oldUpper, false, f.Constants[split:][:len(oldUpper.operands)])
		if lower.equal(oldLower) && upper.equal(oldUpper) {
			return f.Decline("its bounds are as simple as they can be made")
		}
		return f.InPlace(func() {
			lower.store(op, "lower", "lowerBoundMap")
			upper.store(op, "upper", "upperBoundMap")
		})
	},
}

var knownLoopResults = rewrite.Fold{
	Name:    "AffineForEmptyLoopFolder",
	Summary: "The results of a loop that never runs, or whose body only yields, are known.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		trips, counted := TripCount(op)
		body, inits := op.Body(), op.Group("inits")
		never := counted && trips == 0
		if len(inits) == 0 || !never && body.First() != body.Last() {
			return f.Decline("it has no results, or may run a body that does something")
		}
		results := body.Last().Operands()
		for i, yielded := range results {
			switch isArgument := yielded.Block() == body; {
			case never || yielded == body.Arg(i+1):
				results[i] = inits[i]
			case !counted || yielded == body.Arg(0) || isArgument && trips > 1:
				return f.Decline("result %d depends on how often the loop runs", i)
			case isArgument:
				results[i] = inits[yielded.Index()-1]
			}
		}
		return rules.Values(f, results)
	},
}

var simplerParallelBounds = rewrite.Fold{
	Name:    "FoldParallelBounds",
	Summary: "A parallel loop's bounds absorb constants and affine.apply ops.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		oldLower, oldUpper := parallelBound(op, "lower"), parallelBound(op, "upper")
		lower, upper := oldLower.composed(), oldUpper.composed()
		if lower.equal(oldLower) && upper.equal(oldUpper) {
			return f.Decline("its bounds are as simple as they can be made")
		}
		return f.InPlace(func() {
			op.SetOperands(slices.Concat(lower.operands, upper.operands))
			op.SetAttr("lowerBoundsMap", ir.MapAttr{Map: lower.Map})
			op.SetAttr("upperBoundsMap", ir.MapAttr{Map: upper.Map})
		})
	},
}

var simplerCondition = rewrite.Fold{
	Name:    "FoldCondition",
	Summary: "A condition absorbs constants and affine.apply ops.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		set := conditionOf(op)
		old := application{set.Map(), op.Operands()}
		a := old.canonical()
		if slices.ContainsFunc(old.operands, func(v *ir.Value) bool { return v.DefinedBy(Apply) != nil }) {
			a = old.composed()
		}
		if a.equal(old) {
			return f.Decline("its condition is as simple as it can be made")
		}
		return f.InPlace(func() {
			op.SetOperands(a.operands)
			op.SetAttr("condition", ir.SetAttr{Set: set.WithMap(a.Map)})
		})
	},
}

var emptyElse = rewrite.Pattern{
	Name:    "SimplifyDeadElse",
	Summary: "An else region that does nothing goes.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		otherwise := op.NamedRegion("else").Entry()
		if otherwise == nil || otherwise.First() != otherwise.Last() || op.NumResults() > 0 {
			return rw.Decline("it has no else region, or one that does something")
		}
		rw.EraseBlock(otherwise)
		return rewrite.Applied
	},
}

var knownCondition = rewrite.Pattern{
	Name:    "AlwaysTrueOrFalseIf",
	Summary: "A condition that always holds, or never does, is replaced by the region that runs.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		set := conditionOf(op)
		value, constant := set.Constraints()[0].Constant()
		if len(set.Constraints()) > 1 || !set.IsEquality(0) || !constant || value != 0 && value != 1 {
			return rw.Decline("its condition is neither 0 == 0 nor 1 == 0")
		}
		return control.ReplaceByRegion(rw, op, op.Region(int(value)))
	},
}
