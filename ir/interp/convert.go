package interp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// This file relates values before and after MLIR's standard type conversions: a tensor and its memref, a memref and its
// descriptor, index and i64, a vector and an array of vectors, a complex number and a struct.

// memoryType returns the memref type of a memref or of a tensor's buffer, or nil.
func memoryType(t ir.Type) *ir.MemRefType {
	switch t := t.(type) {
	case *ir.MemRefType:
		return t
	case *ir.TensorType:
		if t.Unranked {
			return ir.UnrankedMemRef(t.Elem, nil)
		}
		if t.Encoding == nil {
			unknown := slices.Repeat([]int64{ir.Dynamic}, t.Rank())
			return ir.MemRef(t.Shape, t.Elem, ir.Strided(ir.Dynamic, unknown), nil)
		}
	}
	return nil
}

// maxLeaves bounds the scalars of the types that are converted scalar by scalar.
const maxLeaves = 1 << 20

// leafTypes appends the types of the scalars in a value of type t.
func leafTypes(list []ir.Type, t ir.Type) []ir.Type {
	switch t := t.(type) {
	case *ir.VectorType:
		return append(list, slices.Repeat([]ir.Type{t.Elem}, int(min(Count(ShapeOf(t)), maxLeaves)))...)
	case *ir.ComplexType:
		return append(list, t.Elem, t.Elem)
	case AggregateType:
		count, typeOf := t.Members()
		for i := int64(0); i < count && len(list) < maxLeaves; i++ {
			list = leafTypes(list, typeOf(i))
		}
		return list
	}
	return append(list, t)
}

func leafTypesOf(types []ir.Type) (list []ir.Type) {
	for _, t := range types {
		list = leafTypes(list, t)
	}
	return list
}

func leaves(list []Value, v Value) []Value {
	a, ok := v.(*Array)
	if !ok {
		return append(list, v)
	}
	for _, element := range a.Elems {
		list = leaves(list, element)
	}
	return list
}

// Related reports whether values of some types stand for one of type t, which they were lowered from.
func Related(t ir.Type, lowered []ir.Type) bool {
	if len(lowered) == 1 && lowered[0] == t {
		return true
	}
	low := leafTypesOf(lowered)
	if memory := memoryType(t); memory != nil {
		return relatedMemory(memory, low)
	}
	high := leafTypes(nil, t)
	return len(lowered) == 1 && len(high) < maxLeaves && (slices.EqualFunc(high, low, sameBits) || repacks(high, low))
}

func relatedMemory(t *ir.MemRefType, low []ir.Type) bool {
	isInt := func(t ir.Type) bool { return ir.Is[*ir.IntType](t) }
	switch {
	case len(low) == 1 && memoryType(low[0]) != nil:
		other := memoryType(low[0])
		return t.Unranked == other.Unranked && slices.Equal(t.Shape, other.Shape) &&
			Related(t.Elem, []ir.Type{other.Elem})
	case t.Unranked:
		return len(low) == 2 && isInt(low[0]) && isAddress(low[1])
	case len(low) == 1:
		return isAddress(low[0]) && t.IsStatic()
	}
	return len(low) == descriptorFields(t.Rank()) && isAddress(low[allocatedField]) && isAddress(low[alignedField]) &&
		!slices.ContainsFunc(low[offsetField:], func(t ir.Type) bool { return !isInt(t) })
}

// sameBits reports whether a scalar is lowered to another with no bit changed.
func sameBits(high, low ir.Type) bool {
	if ir.IsScalar(high) && ir.Is[*ir.IntType](low) {
		return ir.BitWidth(high) == ir.BitWidth(low)
	}
	return high == low || isAddress(low) && (isAddress(high) || ir.Is[*ir.FunctionType](high))
}

// repacks reports whether integers are split into narrower ones, or joined to wider ones.
func repacks(high, low []ir.Type) bool {
	bits := func(types []ir.Type) int {
		if len(types) == 0 || !ir.Is[*ir.IntType](types[0]) || len(slices.Compact(slices.Clone(types))) > 1 {
			return 0
		}
		return len(types) * ir.BitWidth(types[0])
	}
	return bits(high) > 0 && bits(high) == bits(low)
}

// Lower returns the values of the lowered types that stand for one of type t. The types are [Related].
func (m *Machine) Lower(v Value, t ir.Type, lowered []ir.Type) []Value {
	if len(lowered) == 1 && lowered[0] == t {
		return []Value{v}
	}
	memory := memoryType(t)
	if memory == nil || IsIndefinite(v) {
		return m.assemble(v, leafTypes(nil, t), lowered)
	}
	if other, ok := lowered[0].(*ir.TensorType); ok {
		return []Value{m.convertElements(m.tensorIn(v), memory.Elem, other.Elem)}
	}
	view, isView := v.(*MemRef)
	if !isView {
		view = m.BufferOf(v.(*Array), memory.Elem)
	}
	fields := view.fields()
	switch {
	case memoryType(lowered[0]) != nil:
		return []Value{view.holding(ir.ElemOf(lowered[0]))}
	case memory.Unranked:
		e := &Encoding{Size: int64(len(fields)) * wordSize}
		descriptor := Pointer{Buffer: m.Allocate(e.Size, HeapAlign)}
		m.Write(descriptor, e, view)
		fields = []Value{Index(int64(len(view.Sizes))), descriptor}
	case len(leafTypesOf(lowered)) == 1:
		fields = []Value{view.At(nil)}
	}
	return m.assemble(&Array{Elems: fields}, nil, lowered)
}

// Raise is the inverse of Lower.
func (m *Machine) Raise(values []Value, lowered []ir.Type, t ir.Type) Value {
	if len(lowered) == 1 && lowered[0] == t {
		return values[0]
	}
	memory := memoryType(t)
	if memory == nil || len(values) == 1 && IsIndefinite(values[0]) {
		return m.assemble(values[0], leafTypesOf(lowered), []ir.Type{t})[0]
	}
	if other, ok := lowered[0].(*ir.TensorType); ok && ir.Is[*ir.TensorType](t) {
		return m.convertElements(values[0].(*Array), other.Elem, memory.Elem)
	}
	var view Value
	switch fields := leaves(nil, &Array{Elems: values}); {
	case ir.Is[*ir.TensorType](lowered[0]):
		view = m.BufferOf(values[0].(*Array), ir.ElemOf(lowered[0])).holding(memory.Elem)
	case memoryType(lowered[0]) != nil:
		view = values[0].(*MemRef).holding(memory.Elem)
	case memory.Unranked:
		view = m.unranked(memory, fields[0], fields[1])
	case len(fields) == 1:
		bare, _ := layOut(memory, memory.Shape)
		bare.Data = fields[0].(Pointer).Plus(-bare.Offset * bare.Elem.Stride)
		view = bare
	default:
		view = viewOf(memory, memory.Rank(), fields)
	}
	if ir.Is[*ir.TensorType](t) && !IsIndefinite(view) {
		return m.tensorIn(view)
	}
	return view
}

func (m *Machine) tensorIn(v Value) *Array {
	if view, ok := v.(*MemRef); ok {
		return m.Contents(view)
	}
	return v.(*Array)
}

// holding returns the view with another type for its elements.
func (r *MemRef) holding(elem ir.Type) *MemRef {
	view := *r
	view.Elem = EncodingOf(elem)
	return &view
}

func (m *Machine) convertElements(a *Array, from, to ir.Type) *Array {
	have := leafTypes(nil, from)
	return m.Build(a.Shape, func(at []int64) Value { return m.assemble(a.At(at), have, []ir.Type{to})[0] })
}

// assemble deals the scalars of v, whose types are given if they may need repacking, into values of other types.
func (m *Machine) assemble(v Value, have, types []ir.Type) []Value {
	scalars := leaves(nil, v)
	if want := leafTypesOf(types); len(have) != len(want) && repacks(have, want) {
		scalars = Repack(scalars, have[0], want[0])
	}
	values := make([]Value, len(types))
	for i, t := range types {
		values[i] = m.Fill(t, func(t ir.Type) Value {
			if len(scalars) == 0 {
				return Poison // v as a whole was.
			}
			next := scalars[0]
			scalars = scalars[1:]
			return m.retype(next, t)
		})
	}
	return values
}

func (m *Machine) retype(scalar Value, t ir.Type) Value {
	switch scalar := scalar.(type) {
	case ir.IntAttr, ir.FloatAttr:
		return FromBits(t, Bits(scalar).SignExtend(ir.BitWidth(t)))
	case ir.SymbolRef:
		if isAddress(t) {
			return m.AddressOf(scalar)
		}
	case Pointer:
		if function := scalar.Function(); function != nil && !isAddress(t) {
			return ir.SymbolRef{Name: function.SymbolName()}
		}
	}
	return scalar
}

// Recast returns values of some types as values of others, if a standard conversion relates them.
func (m *Machine) Recast(values []Value, from, to []ir.Type) ([]Value, bool) {
	const (
		unrelated = iota
		lowers
		raises
	)
	direction := Prepared(m, func() int {
		switch {
		case len(from) == 1 && Related(from[0], to):
			return lowers
		case len(to) == 1 && Related(to[0], from):
			return raises
		}
		return unrelated
	})
	switch {
	case direction == lowers:
		return m.Lower(values[0], from[0], to), true
	case direction == raises:
		return []Value{m.Raise(values, from, to[0])}, true
	case len(from) == 1 && len(to) == 1 && isNarrowIndex(ir.ElemOf(from[0]), ir.ElemOf(to[0])):
		return m.assemble(values[0], nil, to), true
	}
	return nil, false
}

// isNarrowIndex reports whether one type is index and the other the integer of a target with narrower addresses.
func isNarrowIndex(a, b ir.Type) bool {
	return a == ir.Index && ir.Is[*ir.IntType](b) || b == ir.Index && ir.Is[*ir.IntType](a)
}
