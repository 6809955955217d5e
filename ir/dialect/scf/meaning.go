package scf

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{
		"if": func(m *interp.Machine, op *ir.Op) interp.Value {
			if m.Bool(op.Operand(0)) {
				return interp.Results(m.Enter(op.Region(0))...)
			}
			return interp.Results(m.Enter(op.Region(1))...)
		},
		"index_switch": func(m *interp.Machine, op *ir.Op) interp.Value {
			return interp.Results(m.Enter(op.Region(slices.Index(op.IntsAttr("cases"), m.Int(op.Operand(0))) + 1))...)
		},
		"execute_region": func(m *interp.Machine, op *ir.Op) interp.Value {
			return interp.Results(m.Enter(op.Region(0))...)
		},
		"condition": func(m *interp.Machine, op *ir.Op) interp.Value {
			m.Known(op.Operand(0))
			return nil
		},
		"forall.in_parallel": func(m *interp.Machine, op *ir.Op) interp.Value {
			m.Enter(op.Region(0))
			return nil
		},
		"for": runFor, "while": runWhile, "parallel": runParallel, "forall": runForall,
	})
}

func runFor(m *interp.Machine, op *ir.Op) interp.Value {
	bound := func(i int) apint.Int { return scalar.Int(m.Known(op.Operand(i))) }
	counter, upper, step, carried := bound(0), bound(1), bound(2), m.All(op.Operands()[3:])
	compare, overflows := apint.Int.CompareSigned, apint.Int.AddOverflowsSigned
	if op.Attr("unsignedCmp") != nil {
		compare, overflows = apint.Int.CompareUnsigned, apint.Int.AddOverflowsUnsigned
	}
	if compare(step, apint.New(step.Width(), 0)) <= 0 {
		m.Undefined("its step %v is not positive", step)
	}
	var args []interp.Value
	for ; compare(counter, upper) < 0; counter = counter.Add(step) {
		args = append(args[:0], interp.FromBits(op.Operand(0).Type(), counter))
		args = append(args, carried...)
		carried = m.Enter(op.Region(0), args...)
		if overflows(counter, step) {
			m.Caveat("the counter of an scf.for may be taken not to overflow")
			break
		}
	}
	return interp.Results(carried...)
}

func runWhile(m *interp.Machine, op *ir.Op) interp.Value {
	for carried := m.Operands(op); ; {
		m.Lap()
		passed := m.Enter(op.Region(0), carried...)
		if passed[0] == ir.False {
			return interp.Results(passed[1:]...)
		}
		carried = m.Enter(op.Region(1), passed[1:]...)
	}
}

func runParallel(m *interp.Machine, op *ir.Op) interp.Value {
	totals := m.All(op.Group("initVals"))
	lower, upper := m.Ints(op.Group("lowerBound")), m.Ints(op.Group("upperBound"))
	for counters := range m.Grid(lower, upper, m.Ints(op.Group("step"))) {
		for i, part := range m.Enter(op.Region(0), counters...) {
			totals[i] = m.Reordered(m.Enter(op.Body().Last().Region(i), totals[i], part)[0], 2, 0)
		}
	}
	return interp.Results(totals...)
}

// runForall hands each iteration the shared tensors as the earlier ones left them, which is one of the ways that it
// may run. The ops in its terminator update them in place.
func runForall(m *interp.Machine, op *ir.Op) interp.Value {
	shared := m.All(op.Group("outputs"))
	for counters := range m.Grid(controlsOf(op, 0).In(m), controlsOf(op, 1).In(m), controlsOf(op, 2).In(m)) {
		m.Enter(op.Region(0), append(counters, shared...)...)
		shared = m.All(sharedArgs(op))
	}
	return interp.Results(shared...)
}
