package cf

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// defineMeanings leaves out the branches, which run by their TakenSuccessor.
func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{
		"assert": func(m *interp.Machine, op *ir.Op) interp.Value {
			if !m.Bool(op.Operand(0)) {
				m.Abort("%q", op.StringAttr("msg"))
			}
			return nil
		},
	})
}
