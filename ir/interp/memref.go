package interp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A MemRef is a strided view of memory. Offset and Strides count elements from Data.
type MemRef struct {
	ir.AttrBase
	Data           Pointer
	Elem           *Encoding
	Offset         int64
	Sizes, Strides []int64
}

// RowMajor returns the strides of contiguous elements.
func RowMajor(sizes []int64) []int64 {
	strides := make([]int64, len(sizes))
	for i := range sizes {
		strides[i] = Count(sizes[i+1:])
	}
	return strides
}

// layOut returns a view with the static parts of t's layout and the least room for the rest, and the elements it spans.
func layOut(t *ir.MemRefType, sizes []int64) (view *MemRef, span int64) {
	layout, ok := t.Layout.(*ir.StridedLayout)
	if a, isMap := t.Layout.(ir.MapAttr); isMap {
		layout, ok = stridesOfMap(a, len(sizes))
	}
	if !ok {
		return &MemRef{Elem: EncodingOf(t.Elem), Sizes: sizes, Strides: RowMajor(sizes)}, Count(sizes)
	}
	view = &MemRef{Elem: EncodingOf(t.Elem), Sizes: sizes, Strides: make([]int64, len(sizes)),
		Offset: max(layout.Offset, 0)}
	span = 1
	for _, dynamic := range [...]bool{false, true} {
		for i := len(sizes) - 1; i >= 0; i-- {
			if stride := layout.Strides[i]; (stride == ir.Dynamic) == dynamic {
				if dynamic {
					stride = span
				}
				view.Strides[i], span = stride, span+max(sizes[i]-1, 0)*max(stride, 0)
			}
		}
	}
	return view, view.Offset + span
}

// stridesOfMap finds the strides of a linear layout map by trying it. Those that vary with its symbols are dynamic.
func stridesOfMap(a ir.MapAttr, rank int) (*ir.StridedLayout, bool) {
	if a.Map.NumResults() != 1 {
		return nil, false
	}
	at := func(dim int, symbol int64) int64 {
		inputs := make([]int64, a.Map.NumInputs())
		for i := range inputs {
			if i >= rank {
				inputs[i] = symbol
			} else if i == dim {
				inputs[i] = 1
			}
		}
		n, _ := a.Map.Result(0).Eval(inputs[:rank], inputs[rank:]) // A map that fails gives strides that overlap.
		return n
	}
	fixed := func(x, y int64) int64 {
		if x != y {
			return ir.Dynamic
		}
		return x
	}
	layout := &ir.StridedLayout{Offset: fixed(at(-1, 1), at(-1, 2))}
	for dim := range rank {
		stride := fixed(at(dim, 1)-at(-1, 1), at(dim, 2)-at(-1, 2))
		if stride == 0 {
			return nil, false
		}
		layout.Strides = append(layout.Strides, stride)
	}
	return layout, true
}

// AllocateMemRef returns a memref with unspecified contents, for the op that is running.
func (m *Machine) AllocateMemRef(t *ir.MemRefType, sizes []int64) *MemRef {
	m.CheckShape(sizes, t)
	view, span := layOut(t, sizes)
	b := m.Allocate(Count([]int64{span, view.Elem.Stride}), HeapAlign)
	b.Elem, b.initial = view.Elem, m.Unspecified()
	view.Data.Buffer = b
	return view
}

// Unspecified returns the contents of a memref that was never written; see [Machine.Uninitialized].
func (m *Machine) Unspecified() Filler {
	if m.Lenient {
		return nil
	}
	return func(_ int64, into Bytes) { into.fill(poisonByte, 0) }
}

// BufferOf returns a new memref that holds a tensor, whose elements are of the given type.
func (m *Machine) BufferOf(a *Array, elem ir.Type) *MemRef {
	view := m.AllocateMemRef(ir.MemRef(a.Shape, elem, nil, nil), a.Shape)
	view.Data.Buffer.Align = outsideAlign
	m.StoreAll(view, a)
	return view
}

// At returns the address of an element, whether or not that is in bounds.
func (r *MemRef) At(at []int64) Pointer {
	element := r.Offset
	for i, n := range at {
		element += n * r.Strides[i]
	}
	return r.Data.Plus(element * r.Elem.Stride)
}

// peek returns an element outside any run.
func (r *MemRef) peek(at []int64) Value {
	p := r.At(at)
	return r.Elem.decode(nil, p.Buffer.peek(p.Offset, r.Elem.Size))
}

// Load returns an element of a memref.
func (m *Machine) Load(r *MemRef, at []int64) Value {
	m.CheckBounds(at, r.Sizes)
	return m.Read(r.At(at), r.Elem)
}

// Store sets an element of a memref.
func (m *Machine) Store(r *MemRef, at []int64, v Value) {
	m.CheckBounds(at, r.Sizes)
	m.Write(r.At(at), r.Elem, v)
}

// Contents returns the elements of a memref as a tensor.
func (m *Machine) Contents(r *MemRef) *Array {
	return m.Build(r.Sizes, func(at []int64) Value { return m.Load(r, at) })
}

// StoreAll sets the elements of a memref to those of a tensor.
func (m *Machine) StoreAll(r *MemRef, a *Array) {
	if !slices.Equal(r.Sizes, a.Shape) {
		m.Undefined("it copies the shape %v to %v", a.Shape, r.Sizes)
	}
	i := 0
	for at := range Positions(r.Sizes) {
		m.Write(r.At(at), r.Elem, a.Elems[i])
		i++
	}
}

// CopyMemRef copies the elements of one memref to another, bit for bit.
func (m *Machine) CopyMemRef(from, to *MemRef) {
	if !slices.Equal(from.Sizes, to.Sizes) {
		m.Undefined("it copies the shape %v to %v", from.Sizes, to.Sizes)
	}
	if Overlap(from, to) && !sameView(from, to) {
		m.Caveat("memrefs that overlap may be copied in any order")
	}
	bytes := m.temporary(from.Elem.Size)
	for at := range Positions(from.Sizes) {
		m.read(from.At(at), bytes)
		m.WriteBytes(to.At(at), bytes)
	}
}

// Overlap reports whether the stretches of memory that two views span have a byte in common.
func Overlap(a, b *MemRef) bool {
	if a.Data.Buffer != b.Data.Buffer || Count(a.Sizes) == 0 || Count(b.Sizes) == 0 {
		return false
	}
	aStart, aEnd := a.extent()
	bStart, bEnd := b.extent()
	return aStart < bEnd && bStart < aEnd
}

func (r *MemRef) extent() (start, end int64) {
	start = r.At(nil).Offset
	end = start + r.Elem.Size
	for i, size := range r.Sizes {
		reach := (size - 1) * r.Strides[i] * r.Elem.Stride
		start, end = start+min(reach, 0), end+max(reach, 0)
	}
	return start, end
}

// sameView reports whether two views of one shape have their elements at the same offsets.
func sameView(a, b *MemRef) bool {
	for i, size := range a.Sizes {
		if size > 1 && a.Strides[i]*a.Elem.Stride != b.Strides[i]*b.Elem.Stride {
			return false
		}
	}
	return a.At(nil).Offset == b.At(nil).Offset
}

// The fields of the descriptor that a memref is lowered to. Its sizes follow, and then its strides.
const (
	allocatedField = iota
	alignedField
	offsetField
	firstSizeField
)

func descriptorFields(rank int) int { return firstSizeField + 2*rank }

func (r *MemRef) fields() []Value {
	allocated := r.Data
	if allocated.Buffer != nil {
		allocated.Offset = 0
	}
	fields := []Value{allocatedField: allocated, alignedField: r.Data}
	for _, n := range slices.Concat([]int64{r.Offset}, r.Sizes, r.Strides) {
		fields = append(fields, ir.IntOf(ir.I64, n))
	}
	return fields
}

// viewOf returns the memref that a descriptor stands for. As in lowered code, what the type says goes first.
func viewOf(t *ir.MemRefType, rank int, fields []Value) Value {
	fixed := slices.Repeat([]int64{ir.Dynamic}, 1+2*rank)
	if !t.Unranked {
		copy(fixed[1:], t.Shape)
		if layout, ok := t.Layout.(*ir.StridedLayout); ok {
			fixed[0] = layout.Offset
			copy(fixed[1+rank:], layout.Strides)
		} else if t.Layout == nil {
			fixed[0] = 0
		}
	}
	for i, field := range fields[offsetField:] {
		if fixed[i] == ir.Dynamic && IsIndefinite(field) {
			return Poison
		} else if fixed[i] == ir.Dynamic {
			fixed[i] = Bits(field).Int64()
		}
	}
	data, ok := fields[alignedField].(Pointer)
	if !ok {
		return Poison
	}
	return &MemRef{Data: data, Elem: EncodingOf(t.Elem), Offset: fixed[0], Sizes: fixed[1:][:rank],
		Strides: fixed[1+rank:]}
}

// maxRank bounds the rank that an unranked descriptor may claim.
const maxRank = 64

// Descriptor returns the memref of type t whose descriptor lies at a pointer.
func (m *Machine) Descriptor(t *ir.MemRefType, p Pointer) Value {
	if t.Unranked {
		head := m.ReadBytes(p, 2*wordSize)
		return m.unranked(t, wordEncoding.decode(m.run, head.slice(0, wordSize)), decodeDescriptor(m.run, head)[1])
	}
	return viewOf(t, t.Rank(), decodeDescriptor(m.run, m.ReadBytes(p, EncodingOf(t).Size)))
}

// unranked returns the memref whose ranked descriptor lies at a pointer.
func (m *Machine) unranked(t *ir.MemRefType, rank, descriptor Value) Value {
	p, ok := descriptor.(Pointer)
	if !ok || IsIndefinite(rank) || Bits(rank).Uint64() > maxRank {
		return Poison
	}
	n := int(Bits(rank).Uint64())
	return viewOf(t, n, decodeDescriptor(m.run, m.ReadBytes(p, int64(descriptorFields(n))*wordSize)))
}
