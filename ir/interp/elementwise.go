package interp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
)

// Elementwise is the meaning of an op that has one in package scalar.
func Elementwise(m *Machine, op *ir.Op) Value { return CostlyElementwise(m, op, 0) }

// CostlyElementwise is Elementwise with more fuel for each element.
func CostlyElementwise(m *Machine, op *ir.Op, fuel int64) Value {
	operands := m.Borrow(op)
	if op.NumResults() == 1 {
		return m.elementwise(op, 0, operands, fuel)
	}
	return Results(m.elementwise(op, 0, operands, fuel), m.elementwise(op, 1, operands, fuel))
}

func (m *Machine) elementwise(op *ir.Op, result int, operands []Value, fuel int64) Value {
	return m.Map(operands, func(in []Value) Value {
		m.Spend(fuel)
		unset := slices.ContainsFunc(in, isPartial)
		if unset {
			in = slices.Clone(in)
			unset = !slices.Contains(in, Poison)
			for i, v := range in {
				if isPartial(v) {
					in[i] = Poison
				}
			}
		}
		out, fault := scalar.Eval(op, result, in)
		if fault != nil && fault.Undefined {
			m.Undefined("%s", fault.Reason)
		}
		if unset {
			return m.Undef(ir.ElemOf(op.Result(result).Type()))
		}
		return m.FastMath(out, in)
	})
}

// Map applies a function to the elements of operands, which are arrays of one shape or stand for every element.
func (m *Machine) Map(operands []Value, compute func(in []Value) Value) Value {
	var shape *Array
	for _, operand := range operands {
		if a, ok := operand.(*Array); ok {
			if shape != nil && !slices.Equal(shape.Shape, a.Shape) {
				m.Undefined("its operands have the shapes %v and %v", shape.Shape, a.Shape)
			}
			shape = a
		}
	}
	effort := m.program.code[m.op.Scratch].effort
	if effort == tooWide {
		m.Unsupported("integers of more than %d bits are not computed", apint.WidestComputed)
	}
	if shape == nil {
		m.Spend(effort)
		return compute(operands)
	}
	out, in := m.NewArray(shape.Shape), slices.Clone(operands)
	for i := range out.Elems {
		m.Spend(1 + effort)
		for j, operand := range operands {
			if a, ok := operand.(*Array); ok {
				in[j] = a.Elems[i]
			}
		}
		out.Elems[i] = compute(in)
	}
	return out
}

// Select is the meaning of an op that picks its second or third operand by its first. What it does not pick may be
// poison.
func Select(m *Machine, op *ir.Op) Value {
	pick := func(in []Value) Value {
		switch condition := in[0].(type) {
		case ir.IntAttr:
			if condition.Value.IsZero() {
				return in[2]
			}
			return in[1]
		case Partial:
			m.Caveat("a choice by an undefined condition may go either way")
			return in[1]
		}
		return Poison
	}
	switch operands := m.Operands(op); {
	case ir.Is[*Array](operands[0]):
		return m.Map(operands, pick)
	case operands[0] == Poison:
		return m.PoisonResults(op)
	default:
		return pick(operands)
	}
}
