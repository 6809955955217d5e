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
	Verify: func(op *ir.Op) error {
		if t := op.Named("condition").Type(); t != ir.I1 && t != boolsLike(op.Type()) {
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
	poison := term.Known("poison", ub.IsPoison)
	d.Add(Select, asm.Custom(parseSelect, printSelect),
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
			selectElements),
		rewrite.Patterns(
			pattern("RedundantSelectFalse", redundant, choose(cond, x, choose(cond, y, z)).Is(choose(cond, x, z))),
			pattern("RedundantSelectTrue", redundant, choose(cond, choose(cond, x, y), z).Is(choose(cond, x, z))),
			pattern("SelectNotCond", "Instead of negating the condition, the choices change places.",
				choose(not(cond), x, y).Is(choose(cond, y, x))),
			pattern("SelectI1ToNot", "Choosing false or else true is negating the condition.",
				choose(cond, no, yes).Is(not(cond))),
			pattern("SelectToExtUI", "Choosing between 1 and 0 is widening the condition, or its negation.",
				choose(cond, one, zero).If(givesWideInteger).Is(extui(cond)),
				choose(cond, zero, one).If(givesWideInteger).Is(extui(not(cond))))))
}

func parseSelect(p *asm.OpParser) {
	p.AddOperands("condition", p.Operand())
	for _, name := range [...]string{"true_value", "false_value"} {
		p.Expect(",")
		p.AddOperands(name, p.Operand())
	}
	p.AttrDict()
	p.Expect(":")
	condition, t := ir.I1, p.Type()
	if p.Accept(",") {
		condition, t = t, p.Type()
	}
	p.AddTypes("condition", condition)
	p.AddTypes("result", t)
}

func printSelect(p *asm.Printer, op *ir.Op) {
	p.Str(" ")
	p.Values(op.Operands())
	p.AttrDict(op)
	p.Str(" : ")
	if t := op.Named("condition").Type(); t != ir.I1 {
		p.Type(t)
		p.Str(", ")
	}
	p.Type(op.Type())
}

var selectElements = rewrite.Fold{
	Name:    scalar.FoldConstants.Name,
	Summary: scalar.FoldConstants.Summary,
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		var in [3]*ir.DenseElements
		for i, a := range f.Constants {
			in[i], _ = a.(*ir.DenseElements)
			if in[i] == nil {
				return f.Decline("%v is not a constant vector or tensor", op.Operand(i))
			}
		}
		if in[0].Splat() != nil {
			return f.Decline("the condition is the same for all elements")
		}
		elements := make([]ir.Attr, in[0].Len())
		for i := range elements {
			elements[i] = in[2].At(i)
			if in[0].At(i) == ir.True {
				elements[i] = in[1].At(i)
			}
		}
		return f.Constant(ir.Dense(in[1].Type, elements...))
	},
}

func givesWideInteger(op *ir.Op, _ term.Match) string {
	return unless(ir.IsSignlessInt(op.Type()) && widthOf(op.Type()) > 1, "%v is not an integer type wider than i1",
		op.Type())
}
