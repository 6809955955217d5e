package index

import (
	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

var predicates = &ir.Enum{Name: "index.cmp_predicate", Spaced: true, Cases: arith.IntPredicates.Cases}

func predicateOf(op *ir.Op) arith.Predicate { return arith.Predicate(op.IntAttr("pred")) }

func addComparison(d *ir.Dialect) {
	def := binary("cmp", "Compares indices.", ir.Pure)
	def.Results[0].Type = ir.BoolOnly
	def.Attrs = []ir.AttrSpec{{Name: "pred", Kind: predicates.Kind()}}
	def.Format = "$pred `(` $lhs `,` $rhs `)` attr-dict"
	d.Add(def, rewrite.Folds(compareBounded, arith.CompareWithSelf(def, predicateOf)),
		rewrite.Patterns(compareDifference(def)), arith.Compares(predicateOf))
}

var compareBounded = rules.After(maxS, maxU, minS, minU).Fold("FoldComparisonOfBound",
	"A minimum or maximum with a constant lies in a range, and the comparison has one answer for all of it.",
	func(f *rewrite.Folding, op, extreme *ir.Op) rewrite.Result {
		bound, other := ir.ConstantOf(extreme.Operand(1)), f.Constants[1]
		if !ir.Is[ir.IntAttr](bound) || !ir.Is[ir.IntAttr](other) {
			return f.Decline("%v and %v are not both constants", extreme.Operand(1), op.Operand(1))
		}
		answers := map[ir.Attr]bool{}
		for _, width := range [...]int{narrowWidth, 64} {
			b, c := scalar.Int(bound).Truncate(width), scalar.Int(other).Truncate(width)
			// The answer can change only at c and where the numbers wrap around.
			for _, x := range [...]apint.Int{
				b, c, apint.New(width, 0), apint.New(width, -1), apint.MinSigned(width), apint.MaxSigned(width),
			} {
				reached, _ := scalar.Eval(extreme, 0,
					[]ir.Attr{scalar.IntResult(extreme, x), scalar.IntResult(extreme, b)})
				answers[ir.Bool(predicateOf(op).Holds(scalar.Int(reached), c))] = true
			}
		}
		if len(answers) > 1 {
			return f.Decline("%v can lie on either side of %v", op.Operand(0), op.Operand(1))
		}
		return f.Constant(ir.Bool(answers[ir.True]))
	})

func compareDifference(def *ir.OpDef) rewrite.Pattern {
	x, y, compare := term.Variable("x"), term.Variable("y"), term.Operator(def)
	difference := term.Operator(sub)(x, y)
	equality := func(op *ir.Op, m term.Match) string {
		const reason = "the sign of a difference does not tell which operand is larger; %v"
		return term.Unless(predicateOf(op) <= arith.NE, reason, departure.WrappedDifference.With(m.Value(difference)))
	}
	predicate := term.Kept("pred")
	return term.Pattern("IndexCmpOfSub", "A difference is 0 exactly if its operands are equal.",
		compare(difference, term.Zero).If(equality).Is(compare(x, y).With(predicate)),
		compare(term.Zero, difference).If(equality).Is(compare(y, x).With(predicate)))
}
