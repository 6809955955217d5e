package interp

import (
	"github.com/irexplorer/irexplorer/ir"
)

// keptElements is the size of the largest constant that is kept from one run to the next.
const keptElements = 1 << 12

func runConstant(m *Machine, op *ir.Op) Value {
	return m.Keep(op.Type(), func() Value { return m.Constant(op.Def().Constant(op), op.Type()) })
}

// Keep returns the result of the op that is running, which is the same in every run, and keeps it if it is small.
func (m *Machine) Keep(t ir.Type, compute func() Value) Value {
	if dims := ir.DimsOf(t); dims != nil && (!dims.IsStatic() || dims.NumElements() > keptElements) {
		return compute()
	}
	return Prepared(m, compute)
}

// Constant returns the value of a constant of type t.
func (m *Machine) Constant(a ir.Attr, t ir.Type) Value {
	switch a := a.(type) {
	case poison:
		return m.poison(t)
	case *ir.ArrayAttr:
		if ir.Is[*ir.ComplexType](t) {
			return Pair(a.Elems[0], a.Elems[1])
		}
	case *ir.DenseElements, ir.SparseElements, ir.ResourceElements:
		out, element := m.NewArray(ShapeOf(t)), m.Elements(a)
		for i := range out.Elems {
			out.Elems[i] = element(int64(i))
		}
		return out
	}
	return a
}

// Elements returns the elements of a dense, sparse or resource attribute, by their place in row-major order.
func (m *Machine) Elements(a ir.Attr) func(i int64) Value {
	switch a := a.(type) {
	case *ir.DenseElements:
		if splat := a.Splat(); splat != nil {
			element := elementOf(splat)
			return func(int64) Value { return element }
		}
		return func(i int64) Value { return elementOf(a.At(int(i))) }
	case ir.SparseElements:
		return m.sparseElements(a)
	case ir.ResourceElements:
		const alignmentDigits = 8
		digits, dims := a.Resource.Digits, a.Type.Dims()
		if int64(len(digits)) != alignmentDigits+2*dims.NumElements()*int64(ir.ElementBytes(dims.Elem)) {
			m.Unsupported("the file does not hold the elements of the resource %s", a.Resource.Name)
		}
		m.Spend(int64(len(digits) / 128))
		return m.Elements(ir.DenseFromHex(a.Type, digits[alignmentDigits:]))
	}
	m.Unsupported("the elements of %v are not known", a)
	return nil
}

func elementOf(a ir.Attr) Value {
	if parts, isComplex := a.(*ir.ArrayAttr); isComplex {
		return Pair(parts.Elems[0], parts.Elems[1])
	}
	return a
}

func (m *Machine) sparseElements(a ir.SparseElements) func(i int64) Value {
	dims, listed := a.Type.Dims(), map[int64]Value{}
	whole, at := Array{Shape: dims.Shape}, make([]int64, dims.Rank())
	for i := range int(a.Indices.Type.Dims().Shape[0]) {
		for dim := range at {
			at[dim] = m.Number(a.Indices.At(i*len(at) + dim))
		}
		listed[whole.Offset(at)] = elementOf(a.Values.At(i))
	}
	zero := m.Fill(dims.Elem, Zero)
	return func(i int64) Value {
		if element, ok := listed[i]; ok {
			return element
		}
		return zero
	}
}
