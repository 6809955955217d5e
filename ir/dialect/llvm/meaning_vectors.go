package llvm

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func vectorMeanings() map[string]interp.Meaning {
	return map[string]interp.Meaning{
		"intr.masked.load": maskedLoad(inPlace), "intr.masked.gather": maskedLoad(byPointers),
		"intr.masked.store": maskedStore(inPlace), "intr.masked.scatter": maskedStore(byPointers),
		"intr.masked.expandload": maskedLoad(packed), "intr.masked.compressstore": maskedStore(packed),
		"intr.matrix.multiply": runMatrixMultiply, "intr.matrix.transpose": runMatrixTranspose,
		"intr.matrix.column.major.load": runMatrixLoad, "intr.matrix.column.major.store": runMatrixStore,
		"intr.vector.extract": func(m *interp.Machine, op *ir.Op) interp.Value {
			whole, start := m.Array(op.Operand(0)), runStart(op, op.Type())
			return eachElement(m, op.Type(), func(i int64) interp.Value {
				if start+i >= whole.Shape[0] {
					return interp.Poison
				}
				return whole.Elems[start+i]
			})
		},
		"intr.vector.insert": func(m *interp.Machine, op *ir.Op) interp.Value {
			whole, part := m.Copy(m.Array(op.Named("dstvec"))), op.Named("srcvec")
			start := runStart(op, part.Type())
			if start+m.Array(part).Shape[0] > whole.Shape[0] {
				return m.PoisonResults(op)
			}
			copy(whole.Elems[start:], m.Array(part).Elems)
			return whole
		},
		"intr.vector.interleave2": func(m *interp.Machine, op *ir.Op) interp.Value {
			return eachElement(m, op.Type(), func(i int64) interp.Value {
				return m.Array(op.Operand(int(i % 2))).Elems[i/2]
			})
		},
		"intr.vector.deinterleave2": func(m *interp.Machine, op *ir.Op) interp.Value {
			half := func(first int64) interp.Value {
				both := m.Array(op.Operand(0)).Elems
				return eachElement(m, memberAt(op.Type(), first), func(i int64) interp.Value { return both[first+2*i] })
			}
			return interp.Pair(half(0), half(1))
		},
		"intr.get.active.lane.mask": func(m *interp.Machine, op *ir.Op) interp.Value {
			base, bound := scalar.Int(m.Known(op.Operand(0))).Uint64(), scalar.Int(m.Known(op.Operand(1))).Uint64()
			return eachElement(m, op.Type(), func(i int64) interp.Value {
				return ir.Bool(base < bound && uint64(i) < bound-base)
			})
		},
		"intr.vscale": func(_ *interp.Machine, op *ir.Op) interp.Value { return ir.IntOf(op.Type(), interp.VScale) },
	}
}

func eachElement(m *interp.Machine, t ir.Type, element func(i int64) interp.Value) interp.Value {
	return m.Build(interp.ShapeOf(t), func(at []int64) interp.Value { return element(at[0]) })
}

// runStart returns where a run of elements starts. For a scalable run, op's position is scaled.
func runStart(op *ir.Op, run ir.Type) int64 {
	if run.(*ir.VectorType).IsScalable(0) {
		return op.IntAttr("pos") * interp.VScale
	}
	return op.IntAttr("pos")
}

// An addressing gives the address of element i of a vector, before which so many were enabled.
type addressing func(data interp.Value, stride, i, enabled int64) interp.Value

func inPlace(data interp.Value, stride, i, _ int64) interp.Value {
	if p, ok := data.(interp.Pointer); ok {
		return p.Plus(i * stride)
	}
	return data
}

func packed(data interp.Value, stride, _, enabled int64) interp.Value {
	return inPlace(data, stride, enabled, 0)
}

func byPointers(data interp.Value, _, i, _ int64) interp.Value { return data.(*interp.Array).Elems[i] }

// visit calls move for each element that a mask enables.
func (address addressing) visit(
	m *interp.Machine, elem typedAccess, data, mask *ir.Value, move func(int, interp.Pointer),
) {
	enabled := int64(0)
	for i, on := range m.Array(mask).Elems {
		if m.Number(on) == 0 {
			continue
		}
		p, ok := address(m.Get(data), elem.Stride, int64(i), enabled).(interp.Pointer)
		if !ok {
			m.Undefined("it depends on %v, which is poison", data)
		}
		move(i, p)
		enabled++
	}
}

func maskedLoad(address addressing) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		out, elem := m.PoisonResults(op).(*interp.Array), accessOf(m, op, ir.ElemOf(op.Type()))
		if op.NumOperands() > 2 {
			copy(out.Elems, m.Array(op.Operand(2)).Elems)
		}
		address.visit(m, elem, op.Operand(0), op.Operand(1), func(i int, p interp.Pointer) {
			out.Elems[i] = m.Read(p, elem.Encoding)
		})
		return out
	}
}

func maskedStore(address addressing) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		source, elem := m.Array(op.Operand(0)), accessOf(m, op, ir.ElemOf(op.Operand(0).Type()))
		address.visit(m, elem, op.Operand(1), op.Operand(2), func(i int, p interp.Pointer) {
			m.Write(p, elem.Encoding, source.Elems[i])
		})
		return nil
	}
}

// A matrix is held column by column.
func runMatrixMultiply(m *interp.Machine, op *ir.Op) interp.Value {
	left, right := m.Array(op.Operand(0)).Elems, m.Array(op.Operand(1)).Elems
	rows, inner := op.IntAttr("lhs_rows"), op.IntAttr("lhs_columns")
	add, multiply := "addi", "muli"
	if ir.Is[*ir.FloatType](ir.ElemOf(op.Type())) {
		add, multiply = "addf", "mulf"
	}
	products := make([]interp.Value, inner)
	return eachElement(m, op.Type(), func(i int64) interp.Value {
		for k := range inner {
			products[k] = access.Combine(multiply, left[k*rows+i%rows], right[i/rows*inner+k])
		}
		return access.Reduce(m, add, products)
	})
}

func runMatrixTranspose(m *interp.Machine, op *ir.Op) interp.Value {
	source, rows, columns := m.Array(op.Operand(0)).Elems, op.IntAttr("rows"), op.IntAttr("columns")
	return eachElement(m, op.Type(), func(i int64) interp.Value { return source[i%columns*rows+i/columns] })
}

// matrixElement returns the address of element i of a matrix. Operand first has the first, and the next operand the
// distance between columns.
func matrixElement(m *interp.Machine, op *ir.Op, first int, elem typedAccess, i int64) interp.Pointer {
	rows := op.IntAttr("rows")
	return pointerIn(m, op.Operand(first)).Plus((i/rows*m.Int(op.Operand(first+1)) + i%rows) * elem.Stride)
}

func runMatrixLoad(m *interp.Machine, op *ir.Op) interp.Value {
	elem := accessOf(m, op, ir.ElemOf(op.Type()))
	return eachElement(m, op.Type(), func(i int64) interp.Value {
		return m.Read(matrixElement(m, op, 0, elem, i), elem.Encoding)
	})
}

func runMatrixStore(m *interp.Machine, op *ir.Op) interp.Value {
	elem := accessOf(m, op, ir.ElemOf(op.Operand(0).Type()))
	for i, element := range m.Array(op.Operand(0)).Elems {
		m.Write(matrixElement(m, op, 1, elem, int64(i)), elem.Encoding, element)
	}
	return nil
}
