package llvm

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// update replaces what an atomic op's pointer holds, and returns the old value.
func update(m *interp.Machine, op *ir.Op, next func(old interp.Value) interp.Value) (old interp.Value) {
	place := accessOf(m, op, op.Operand(1).Type())
	p := place.pointer(m, op.Operand(0))
	m.Atomically(func() {
		old = m.Read(p, place.Encoding)
		m.Write(p, place.Encoding, next(old))
	})
	return old
}

// reductions names the operators that memref.atomic_rmw has too.
var reductions = map[string]string{
	"xchg": "assign", "add": "addi", "mul": "muli", "and": "andi", "or": "ori", "xor": "xori",
	"max": "maxs", "min": "mins", "smax": "maxs", "smin": "mins", "umax": "maxu", "umin": "minu",
	"fadd": "addf", "fmul": "mulf", "fmax": "maxnumf", "fmin": "minnumf", "fmaximum": "maximumf",
	"fminimum": "minimumf",
}

func runAtomicUpdate(m *interp.Machine, op *ir.Op) interp.Value {
	operator := strings.TrimPrefix(keywordOf(op, "bin_op"), "_")
	return update(m, op, func(old interp.Value) interp.Value {
		return m.Map([]interp.Value{old, m.Get(op.Operand(1))}, func(in []interp.Value) interp.Value {
			switch reduction, shared := reductions[operator]; {
			case shared:
				return access.Combine(reduction, in[0], in[1])
			case slices.ContainsFunc(in, interp.IsIndefinite):
				return interp.Poison
			case operator == "fsub":
				return ir.FloatAttr{Value: scalar.Float(in[0]).Sub(scalar.Float(in[1]))}
			}
			return intAttr(updatedInteger(operator, scalar.Int(in[0]), scalar.Int(in[1])))
		})
	})
}

func updatedInteger(operator string, old, x apint.Int) apint.Int {
	order, zero, one := old.CompareUnsigned(x), apint.New(x.Width(), 0), apint.New(x.Width(), 1)
	switch {
	case operator == "nand":
		return old.And(x).Xor(zero.Sub(one))
	case operator == "uinc_wrap" && order < 0:
		return old.Add(one)
	case operator == "uinc_wrap", operator == "usub_sat" && order < 0:
		return zero
	case operator == "udec_wrap" && (old.IsZero() || order > 0):
		return x
	case operator == "udec_wrap":
		return old.Sub(one)
	case operator == "usub_cond" && order < 0:
		return old
	}
	return old.Sub(x)
}

// runCompareExchange never fails without cause, which even a weak one need not.
func runCompareExchange(m *interp.Machine, op *ir.Op) interp.Value {
	var equal bool
	old := update(m, op, func(old interp.Value) interp.Value {
		if interp.IsIndefinite(old) {
			m.Undefined("it compares poison")
		}
		if equal = numberOf(m, old) == numberOf(m, m.Known(op.Operand(1))); equal {
			return m.Get(op.Operand(2))
		}
		return old
	})
	return interp.Pair(old, ir.Bool(equal))
}
