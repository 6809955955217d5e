package arith

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A term is one side of a rule of algebra: a variable, or an op on two terms.
type term struct {
	name string // of the variable, or the op's sign
	// constant is set for a variable that matches only a scalar constant.
	constant bool

	def      *ir.OpDef
	computes wrapping
	sides    [2]*term
}

func operator(def *ir.OpDef, sign string, computes wrapping) func(lhs, rhs *term) *term {
	return func(lhs, rhs *term) *term {
		return &term{name: sign, def: def, computes: computes, sides: [2]*term{lhs, rhs}}
	}
}

func (t *term) String() string {
	if t.def == nil {
		return t.name
	}
	return t.sides[0].asOperand() + " " + t.name + " " + t.sides[1].asOperand()
}

func (t *term) asOperand() string {
	if t.def == nil {
		return t.name
	}
	return "(" + t.String() + ")"
}

// nestedSide returns the side of t that is an op itself.
func (t *term) nestedSide() int {
	if t.sides[0].def != nil {
		return 0
	}
	return 1
}

// merge is the rule that turns two ops, which each apply a constant to one value, into one. Both terms are an op on
// a variable and another op. In after, that other op has two constants, and is computed at once.
func merge(name string, before, after *term) rewrite.Pattern {
	side, constantSide := before.nestedSide(), after.nestedSide()
	nested, merged := before.sides[side], after.sides[constantSide]
	variables := [...]*term{nested.sides[0], nested.sides[1], before.sides[1-side]}
	apply := func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		inner := op.Operand(side).DefinedBy(nested.def)
		if inner == nil {
			return rw.Decline(notFrom, op.Operand(side), nested.def)
		}
		values := [...]*ir.Value{inner.Operand(0), inner.Operand(1), op.Operand(1 - side)}
		for i, v := range values {
			if variables[i].constant && !ir.Is[ir.IntAttr](ir.ConstantOf(v)) {
				return rw.Decline("%v is not a scalar constant", v)
			}
		}
		valueOf := func(variable *term) *ir.Value { return values[slices.Index(variables[:], variable)] }
		a, b := scalar.Int(ir.ConstantOf(valueOf(merged.sides[0]))), scalar.Int(ir.ConstantOf(valueOf(merged.sides[1])))

		// The new op has the same exact result as the old two, and so keeps their promise, if its constant is exact.
		promised := flagsOf(op) & flagsOf(inner)
		flags := merged.computes.kept(promised, a, b)
		if op.Is(SubI) && inner.Is(SubI) && side == 0 {
			// Two subtractions in a row with an inexact unsigned constant always wrap: the result was poison anyway.
			flags |= promised & NoUnsignedWrap
		}
		absorb(rw, op, inner)
		var operands [2]*ir.Value
		operands[constantSide] = Const(rw, scalar.IntResult(op, merged.computes.compute(a, b)))
		operands[1-constantSide] = valueOf(after.sides[1-constantSide])
		return rw.Replace(op, withFlags(rw, after.def, operands[0], operands[1], flags))
	}
	summary := "Two constants become one: " + before.String() + " is " + after.String() + "."
	return rewrite.Pattern{Name: name, Summary: summary, Apply: apply}
}
