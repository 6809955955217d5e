package arith

import (
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

// Select is arith.select. It has no [scalar.Func], since it takes values of any type and the operand that it does
// not pick may be poison.
var Select = &ir.OpDef{
	Name:    "arith.select",
	Summary: "Picks one of two values by a condition.",
	Operands: []ir.ValueSpec{ir.One("condition", boolLike), ir.One("true_value", ir.AnyType), ir.One("false_value",
		ir.AnyType)},
	Results:   []ir.ValueSpec{ir.One("result", ir.AnyType)},
	Traits:    ir.Pure | ir.Elementwise,
	TypeRules: ir.SameType("result", "true_value", "false_value"),
	Format:    "operands attr-dict `:` custom<Types>(type($condition), type($result))",
	Verify: func(op *ir.Op) error {
		if t := op.Named("condition").Type(); t != ir.I1 && t != BoolsLike(op.Type()) {
			return fmt.Errorf("needs a condition of type i1 or of the result's shape, not %v", t)
		}
		return nil
	},
}

// Choose makes an arith.select.
func Choose(rw *rewrite.Rewriter, condition, ifTrue, ifFalse *ir.Value) *ir.Value {
	return rw.Value(Select, ifTrue.Type(), []*ir.Value{condition, ifTrue, ifFalse})
}

// Not makes the negation of a scalar or statically shaped boolean.
func Not(rw *rewrite.Rewriter, v *ir.Value) *ir.Value {
	return Binary(rw, XOrI, v, Const(rw, scalar.FillInt(v.Type(), 1)))
}

func addSelect(d *ir.Dialect) {
	const redundant = "A choice is itself a select on the same condition, which can go only one way there."
	poison, mask := term.Known("poison", ub.IsPoison), term.Known("a constant of unequal elements", isMixed)
	p, q := term.OfKind[*ir.DenseElements]("a shaped constant"), term.OfKind[*ir.DenseElements]("a shaped constant")
	d.Add(Select, conditionType,
		rewrite.Folds(
			fold("FoldSameChoices", "Both choices are the same value, so the condition does not matter.",
				choose(cond, x, x).Is(x)),
			fold("FoldKnownCondition", "The condition is known, and so is the choice.",
				choose(term.Integer("known to be true", apint.Int.IsOne), x, y).Is(x),
				choose(term.Integer("known to be false", apint.Int.IsZero), x, y).Is(y)),
			fold("FoldPoisonChoice", "One choice is poison, for which any value may stand, so the other serves always.",
				choose(cond, poison, x).Is(x), choose(cond, x, poison).Is(x)),
			fold("FoldTrueOrFalse", "Choosing true or else false gives the condition itself.",
				choose(cond, yes, no).Is(cond)),
			fold("FoldComparedChoices",
				"The condition asks whether the choices are equal, and when they are, either will do.",
				choose(cmpi(x, y).AnyOrder().If(asks(NE)), x, y).Is(x),
				choose(cmpi(x, y).AnyOrder().If(asks(EQ)), x, y).Is(y)),
			fold(scalar.FoldConstants.Name, scalar.FoldConstants.Summary,
				choose(mask, p.Named("p"), q.Named("q")).Is(term.Elementwise("those picked", pick, mask, p, q)))),
		rewrite.Patterns(
			pattern("RedundantSelectFalse", redundant, choose(cond, x, choose(cond, y, z)).Is(choose(cond, x, z))),
			pattern("RedundantSelectTrue", redundant, choose(cond, choose(cond, x, y), z).Is(choose(cond, x, z))),
			pattern("SelectNotCond", "Instead of negating the condition, the choices change places.",
				choose(not(cond), x, y).Is(choose(cond, y, x))),
			pattern("SelectI1ToNot", "Choosing false or else true is negating the condition.",
				choose(cond, no, yes).Is(not(cond))),
			pattern("SelectToExtUI", "Choosing between 1 and 0 is widening the condition, or its negation.",
				choose(cond, one, zero).If(term.Gives(wideInt)).Is(extui(cond)),
				choose(cond, zero, one).If(term.Gives(wideInt)).Is(extui(not(cond))))))
}

func isMixed(a ir.Attr) bool { return scalar.Uniform(a) == nil }

// pick is the meaning of a select on one element.
func pick(in []ir.Attr) ir.Attr {
	if in[0] == ir.True {
		return in[1]
	}
	return in[2]
}

// conditionType reads and prints the type of the result, after that of the condition unless it is i1.
var conditionType = asm.Directive("Types",
	func(p *asm.OpParser, _ []string) {
		condition, t := ir.I1, p.Type()
		if p.Accept(",") {
			condition, t = t, p.Type()
		}
		p.AddTypes("condition", condition)
		p.AddTypes("result", t)
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		if t := op.Named("condition").Type(); t != ir.I1 {
			p.Printf("%v, ", t)
		}
		p.Type(op.Type())
	})
