package arith

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// defineMeanings covers the ops that have no meaning in package scalar.
func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{"select": interp.Select})
}
