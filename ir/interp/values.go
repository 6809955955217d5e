package interp

import (
	"iter"
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
)

// A Value is what an SSA value holds in a run. A number is an [ir.IntAttr] or [ir.FloatAttr], as in folds. The others
// are [Poison], [Partial], *[Array], *[MemRef] and [Pointer]; any other attribute stands for itself. Values never
// change.
type Value = ir.Attr

// Poison is a poison element. A vector of poison is an [Array] of it.
var Poison = Value(poison{})

type poison = ub.PoisonAttr

// VScale is the factor of every scalable dimension.
const VScale = 2

// Index returns n as an index.
func Index(n int64) Value { return ir.IntOf(ir.Index, n) }

// Results returns the results of an op that may have any number, as a [Meaning] returns them.
func Results(values ...Value) Value {
	if len(values) == 1 {
		return values[0]
	}
	return &tuple{values: values}
}

// Pair returns a complex number, or an aggregate of two members.
func Pair(first, second Value) *Array { return &Array{Shape: pairShape, Elems: []Value{first, second}} }

var pairShape = []int64{2}

// Zero returns the number or pointer of type t whose bits are all clear.
func Zero(t ir.Type) Value {
	if ir.IsScalar(t) {
		return FromBits(t, apint.New(ir.BitWidth(t), 0))
	}
	return Pointer{}
}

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

func isAddress(t ir.Type) bool {
	_, ok := t.(AddressType)
	return ok
}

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
	m.CheckBounds(at, a.Shape)
	return a.At(at)
}

// SetElement sets an element of the caller's own tensor, at a position that may be out of bounds.
func (m *Machine) SetElement(a *Array, at []int64, v Value) {
	m.CheckBounds(at, a.Shape)
	a.Elems[a.Offset(at)] = v
}

// CheckBounds stops the run unless a position lies in a shape.
func (m *Machine) CheckBounds(at, shape []int64) {
	if !Within(at, shape) {
		m.Undefined("%v is out of the bounds %v", slices.Clone(at), shape)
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
	m.Spend(count / 4)
	return &Array{Shape: shape, Elems: make([]Value, count)}
}

// Build returns the array whose elements a function gives. The function must not keep or change the position.
func (m *Machine) Build(shape []int64, element func(at []int64) Value) *Array {
	a, i := m.NewArray(shape), 0
	for at := range Positions(shape) {
		m.Spend(1)
		a.Elems[i] = element(at)
		i++
	}
	return a
}

// Copy returns an array that the caller may change.
func (m *Machine) Copy(a *Array) *Array {
	m.Spend(int64(len(a.Elems) / 8))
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
	case *ir.ComplexType:
		return Pair(scalar(t.Elem), scalar(t.Elem))
	case AggregateType:
		count, typeOf := t.Members()
		return m.Build([]int64{count}, func(at []int64) Value { return m.Fill(typeOf(at[0]), scalar) })
	}
	return scalar(t)
}
