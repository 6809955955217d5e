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

// Effort is the fuel for one inexact function of a float type. Wide ones are computed with many digits.
func Effort(t ir.Type) int64 {
	if ir.BitWidth(t) > 32 {
		return 256
	}
	return 2
}

func defineMeanings(d *ir.Dialect) {
	table := map[string]interp.Meaning{}
	for _, name := range Inexact() {
		table[name] = func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.Approximately(interp.CostlyElementwise(m, op, Effort(ir.ElemOf(op.Type()))), 0)
		}
	}
	interp.Define(d, table)
}
