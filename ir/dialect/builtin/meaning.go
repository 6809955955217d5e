package builtin

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{"unrealized_conversion_cast": runConversion})
}

// runConversion knows the standard type conversions. Of any other it can tell only that a value converts to the same
// each time, and that converting back gives the original.
func runConversion(m *interp.Machine, op *ir.Op) interp.Value {
	inputs, types := op.Operands(), op.ResultTypes()
	if slices.Equal(op.OperandTypes(), types) {
		return interp.Forward(m, op)
	}
	if converted, known := m.Recast(m.Operands(op), op.OperandTypes(), types); known {
		return interp.Results(converted...)
	}
	if len(inputs) > 0 {
		inner := inputs[0].DefinedBy(op.Def())
		if inner != nil && slices.Equal(inner.Results(), inputs) && slices.Equal(inner.OperandTypes(), types) {
			return interp.Results(m.All(inner.Operands())...)
		}
	}
	m.Caveat("what " + op.Name() + " does is not known")
	return m.Arbitrary("converted")
}
