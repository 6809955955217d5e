package funcs

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/library"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{
		"call": func(m *interp.Machine, op *ir.Op) interp.Value {
			return library.Call(m, op.Attr("callee").(ir.SymbolRef), m.Operands(op))
		},
		"call_indirect": func(m *interp.Machine, op *ir.Op) interp.Value {
			if callee, known := m.Known(op.Operand(0)).(ir.SymbolRef); known {
				return library.Call(m, callee, m.Operands(op)[1:])
			}
			return m.Event(library.IndirectCall, m.Operands(op))
		},
	})
}
