package interp

import (
	"iter"
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
)

// A Value is what an SSA value holds in a run. A number is an [ir.IntAttr] or [ir.FloatAttr], as in folds. The others
// are [Poison], *[Array], *[MemRef] and [Pointer]; any other attribute stands for itself. Values never change.
type Value = ir.Attr

// Poison is a poison element. A vector of poison is an [Array] of it.
var Poison Value = ub.PoisonAttr{}

// IsPoison reports whether v as a whole is poison.
func IsPoison(v Value) bool { return ub.IsPoison(v) }

// VScale is the factor of every scalable dimension.
const VScale = 2

// Index returns n as an index.
func Index(n int64) Value { return ir.IntOf(ir.Index, n) }

// Results returns the results of an op that may have any number, as a [Meaning] returns them.
func Results(values ...Value) Value { return &tuple{values: values} }

type tuple struct {
	ir.AttrBase
	values []Value
}

// An Array is a vector or tensor in row-major order, or the members of an aggregate.
type Array struct {
	ir.AttrBase
	Shape []int64
	Elems []Value
}

// An AggregateType is a dialect's type whose values are an [Array] of members.
type AggregateType interface {
	Members() (count int64, typeOf func(i int64) ir.Type)
}

// An AddressType is a dialect's type whose values are a [Pointer].
type AddressType interface{ IsAddress() }

// Offset returns the place in Elems of the first element whose position starts with at.
func (a *Array) Offset(at []int64) int64 {
	offset := int64(0)
	for i, size := range a.Shape {
		if offset *= size; i < len(at) {
			offset += at[i]
		}
	}
	return offset
}

// At returns an element.
func (a *Array) At(at []int64) Value { return a.Elems[a.Offset(at)] }

// Element returns an element of a tensor, at a position that may be out of bounds.
func (m *Machine) Element(a *Array, at []int64) Value {
	if m.Lenient && !Within(at, a.Shape) {
		return Poison
	}
	m.CheckBounds(at, a.Shape)
	return a.At(at)
}

// SetElement sets an element of the caller's own tensor, at a position that may be out of bounds.
func (m *Machine) SetElement(a *Array, at []int64, v Value) {
	if !m.Lenient || Within(at, a.Shape) {
		m.CheckBounds(at, a.Shape)
		a.Elems[a.Offset(at)] = v
	}
}

// Within reports whether a position, or the start of one, lies in a shape.
func Within(at, shape []int64) bool {
	for i, n := range at {
		if n < 0 || n >= shape[i] {
			return false
		}
	}
	return true
}

// Count is the number of elements of a shape with no negative size. It saturates.
func Count(shape []int64) int64 {
	if slices.Contains(shape, 0) {
		return 0
	}
	count := int64(1)
	for _, size := range shape {
		if count > math.MaxInt64/size {
			return math.MaxInt64
		}
		count *= size
	}
	return count
}

// Positions visits the positions of a shape in row-major order. The slice is reused.
func Positions(shape []int64) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		at := make([]int64, len(shape))
		for range Count(shape) {
			if !yield(at) {
				return
			}
			for i := len(at) - 1; i >= 0; i-- {
				if at[i]++; at[i] < shape[i] {
					break
				}
				at[i] = 0
			}
		}
	}
}

// ShapeOf returns a new slice with the sizes of a shaped type, scalable ones scaled.
func ShapeOf(t ir.Type) []int64 {
	shape := slices.Clone(ir.DimsOf(t).Shape)
	if v, ok := t.(*ir.VectorType); ok {
		for i := range shape {
			if v.IsScalable(i) {
				shape[i] *= VScale
			}
		}
	}
	return shape
}

// CheckShape stops the run unless a value of that shape can have type t.
func (m *Machine) CheckShape(shape []int64, t ir.Type) {
	fits := func(size, static int64) bool { return size >= 0 && (static == ir.Dynamic || static == size) }
	if !ir.DimsOf(t).Unranked && !slices.EqualFunc(shape, ShapeOf(t), fits) {
		m.Undefined("the shape %v does not fit %v", shape, t)
	}
}

// NewArray returns an array for the caller to fill.
func (m *Machine) NewArray(shape []int64) *Array {
	if slices.ContainsFunc(shape, func(size int64) bool { return size < 0 }) {
		m.Undefined("the shape %v has a negative size", shape)
	}
	count := Count(shape)
	if count > m.Memory {
		m.stop(Exhausted, "the shape %v is more than the budget of %d elements", shape, m.Memory)
	}
	m.Spend(count)
	return &Array{Shape: shape, Elems: make([]Value, count)}
}

// Build returns the array whose elements a function gives. The function must not keep or change the position.
func (m *Machine) Build(shape []int64, element func(at []int64) Value) *Array {
	a, i := m.NewArray(shape), 0
	for at := range Positions(shape) {
		a.Elems[i] = element(at)
		i++
	}
	return a
}

// Copy returns an array that the caller may change.
func (m *Machine) Copy(a *Array) *Array {
	m.Spend(int64(len(a.Elems) / 4))
	return &Array{Shape: a.Shape, Elems: slices.Clone(a.Elems)}
}

// Fill returns a value of type t whose scalars a function gives. One whose shape is not static is poison.
func (m *Machine) Fill(t ir.Type, scalar func(ir.Type) Value) Value {
	switch t := t.(type) {
	case *ir.VectorType, *ir.TensorType:
		if !ir.DimsOf(t).IsStatic() {
			return Poison
		}
		return m.Build(ShapeOf(t), func([]int64) Value { return m.Fill(ir.ElemOf(t), scalar) })
	case AggregateType:
		count, typeOf := t.Members()
		return m.Build([]int64{count}, func(at []int64) Value { return m.Fill(typeOf(at[0]), scalar) })
	}
	return scalar(t)
}

// Uninitialized returns a value that was never set.
func (m *Machine) Uninitialized(t ir.Type) Value {
	return m.Fill(t, func(t ir.Type) Value {
		if m.Lenient && ir.IsScalar(t) {
			return FromBits(t, apint.New(ir.BitWidth(t), 0x5b5b5b5b5b5b5b5b))
		}
		return Poison
	})
}

// constant returns the value of a constant of type t.
func (m *Machine) constant(a ir.Attr, t ir.Type) Value {
	switch a := a.(type) {
	case ub.PoisonAttr:
		return m.Fill(t, func(ir.Type) Value { return Poison })
	case *ir.DenseElements:
		out, splat := m.NewArray(ShapeOf(a.Type)), a.Splat()
		for i := range out.Elems {
			if out.Elems[i] = splat; splat == nil {
				out.Elems[i] = a.At(i)
			}
		}
		return out
	case ir.SparseElements, ir.ResourceElements:
		m.Unsupported("its elements are not dense")
	}
	return a
}

// Bits returns the bits of a number.
func Bits(number Value) apint.Int {
	if x, ok := number.(ir.FloatAttr); ok {
		return x.Value.Bits()
	}
	return number.(ir.IntAttr).Value
}

// FromBits returns the number of type t that has these bits.
func FromBits(t ir.Type, bits apint.Int) Value {
	if f, ok := t.(*ir.FloatType); ok {
		return ir.FloatAttr{Value: apfloat.FromBits(f.Format, bits)}
	}
	return ir.IntAttr{Type: t, Value: bits}
}

// Repack reads the bits of numbers of one type as numbers of another, least significant first. A number is poison if
// any of its bits is.
func Repack(numbers []Value, from, to ir.Type) []Value {
	have, want := ir.BitWidth(from), ir.BitWidth(to)
	out := make([]Value, len(numbers)*have/want)
	wide := max(have, want)
	for i := range out {
		bits := apint.New(wide, 0)
		for j := i * want / have; j*have < (i+1)*want && out[i] == nil; j++ {
			if IsPoison(numbers[j]) {
				out[i] = Poison
			} else if part, shift := Bits(numbers[j]).ZeroExtend(wide), j*have-i*want; shift >= 0 {
				bits = bits.Or(part.ShiftLeft(shift))
			} else {
				bits = bits.Or(part.ShiftRightUnsigned(-shift))
			}
		}
		if out[i] == nil {
			out[i] = FromBits(to, bits.Truncate(want))
		}
	}
	return out
}
