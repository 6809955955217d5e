package builtin

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{"unrealized_conversion_cast": runConversion})
}

// runConversion can tell nothing of a converted value but that it is the same each time, and that converting back
// gives the original.
func runConversion(m *interp.Machine, op *ir.Op) interp.Value {
	inputs, types := op.Operands(), op.ResultTypes()
	if slices.Equal(op.OperandTypes(), types) {
		return interp.Forward(m, op)
	}
	if len(inputs) > 0 {
		if inner := inputs[0].DefinedBy(op.Def()); inner != nil && slices.Equal(inner.Results(), inputs) && slices.Equal(inner.OperandTypes(), types) {
			return interp.Results(m.All(inner.Operands())...)
		}
	}
	m.Caveat("what " + op.Name() + " does is not known")
	return m.Arbitrary("converted")
}
