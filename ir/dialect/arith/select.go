package arith

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Select is arith.select. It has no [scalar.Func], since it takes values of any type and the operand that it does
// not pick may be poison.
var Select = &ir.OpDef{
	Name:      "arith.select",
	Summary:   "Picks one of two values by a condition.",
	Operands:  []ir.ValueSpec{ir.One("condition", boolLike), ir.One("true_value", ir.AnyType), ir.One("false_value", ir.AnyType)},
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
	d.Add(Select, asm.Custom(parseSelect, printSelect),
		rewrite.Folds(selectSame, selectKnown, selectPoison, selectBooleans, selectCompared, selectElements),
		rewrite.Patterns(redundantSelect("RedundantSelectFalse", 2), redundantSelect("RedundantSelectTrue", 1),
			selectNot, selectToNot, selectToExtension))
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

var selectSame = rewrite.Fold{
	Name:    "FoldSameChoices",
	Summary: "Both choices are the same value, so the condition does not matter.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if op.Named("true_value") != op.Named("false_value") {
			return f.Decline("%v and %v are different values", op.Named("true_value"), op.Named("false_value"))
		}
		return f.Value(op.Named("true_value"))
	},
}

var selectKnown = rewrite.Fold{
	Name:    "FoldKnownCondition",
	Summary: "The condition is known, and so is the choice.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		switch scalar.Uniform(f.Constants[0]) {
		case ir.True:
			return f.Value(op.Named("true_value"))
		case ir.False:
			return f.Value(op.Named("false_value"))
		}
		return f.Decline("%v is not known to be true or false", op.Named("condition"))
	},
}

var selectPoison = rewrite.Fold{
	Name:    "FoldPoisonChoice",
	Summary: "One choice is poison, for which any value may stand, so the other serves always.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if i := slices.IndexFunc(f.Constants[1:], ub.IsPoison); i >= 0 {
			return f.Value(op.Operand(2 - i))
		}
		return f.Decline("neither choice is poison")
	},
}

var selectBooleans = rewrite.Fold{
	Name:    "FoldTrueOrFalse",
	Summary: "Choosing true or else false gives the condition itself.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if f.Constants[1] != ir.True || f.Constants[2] != ir.False {
			return f.Decline("the choices are not true and false")
		}
		return f.Value(op.Named("condition"))
	},
}

var selectCompared = rewrite.Fold{
	Name:    "FoldComparedChoices",
	Summary: "The condition asks whether the choices are equal, and when they are, either will do.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		test := op.Named("condition").DefinedBy(CmpI)
		if otherOperand(test, op.Named("true_value")) != op.Named("false_value") || PredicateOf(test) > NE {
			return f.Decline("%v does not ask whether the choices are equal", op.Named("condition"))
		}
		if PredicateOf(test) == NE {
			return f.Value(op.Named("true_value"))
		}
		return f.Value(op.Named("false_value"))
	},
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

func redundantSelect(name string, side int) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "A choice is itself a select on the same condition, which can go only one way there.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			inner := op.Operand(side).DefinedBy(Select)
			if inner == nil || inner.Named("condition") != op.Named("condition") {
				return rw.Decline("%v is not a select on %v", op.Operand(side), op.Named("condition"))
			}
			operands := op.Operands()
			operands[side] = inner.Operand(side)
			absorb(rw, op, inner)
			return rw.Replace(op, rw.Value(Select, op.Type(), operands))
		},
	}
}

var selectNot = rewrite.Pattern{
	Name:    "SelectNotCond",
	Summary: "Instead of negating the condition, the choices change places.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		condition := Complemented(op.Named("condition"))
		if condition == nil {
			return rw.Decline("%v is not a negation", op.Named("condition"))
		}
		return rw.Replace(op, Choose(rw, condition, op.Named("false_value"), op.Named("true_value")))
	},
}

var selectToNot = rewrite.Pattern{
	Name:    "SelectI1ToNot",
	Summary: "Choosing false or else true is negating the condition.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if ir.ConstantOf(op.Named("true_value")) != ir.False || ir.ConstantOf(op.Named("false_value")) != ir.True {
			return rw.Decline("the choices are not false and true")
		}
		return rw.Replace(op, Not(rw, op.Named("condition")))
	},
}

var selectToExtension = rewrite.Pattern{
	Name:    "SelectToExtUI",
	Summary: "Choosing between 1 and 0 is widening the condition, or its negation.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if !ir.IsSignlessInt(op.Type()) || widthOf(op.Type()) <= 1 {
			return rw.Decline("%v is not an integer type wider than i1", op.Type())
		}
		switch a, b := ir.ConstantOf(op.Named("true_value")), ir.ConstantOf(op.Named("false_value")); {
		case scalar.One.Is(a) && scalar.Zero.Is(b):
			return rw.Replace(op, Cast(rw, extUI, op.Named("condition"), op.Type()))
		case scalar.Zero.Is(a) && scalar.One.Is(b):
			return rw.Replace(op, Cast(rw, extUI, Not(rw, op.Named("condition")), op.Type()))
		}
		return rw.Decline("the choices are not 1 and 0")
	},
}
