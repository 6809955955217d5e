package maths

import (
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// Inexact names the ops that libraries compute, and whose last bit may be rounded either way.
func Inexact() []string {
	return strings.Fields(`acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fpowi log log10
		log1p log2 powf rsqrt sin sincos sinh tan tanh`)
}

func defineMeanings(d *ir.Dialect) {
	table := map[string]interp.Meaning{}
	for _, name := range Inexact() {
		table[name] = func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.Approximately(interp.Elementwise(m, op), 0)
		}
	}
	interp.Define(d, table)
}
