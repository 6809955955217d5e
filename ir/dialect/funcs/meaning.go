package funcs

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{
		"call": func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.CallSymbol(op.Attr("callee").(ir.SymbolRef), m.All(op.Operands()))
		},
		"call_indirect": func(m *interp.Machine, op *ir.Op) interp.Value {
			if callee, known := m.Known(op.Operand(0)).(ir.SymbolRef); known {
				return m.CallSymbol(callee, m.All(op.Operands()[1:]))
			}
			return interp.Opaque(m, op)
		},
	})
}
