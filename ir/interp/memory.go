package interp

import (
	"maps"
	"math"

	"github.com/irexplorer/irexplorer/ir"
)

// A Buffer is one allocation. It keeps only the cells that were written, so its size costs nothing.
type Buffer struct {
	Name string
	// Elem is the type of a cell: a memref's element, or a byte.
	Elem     ir.Type
	Size     int64
	readOnly bool

	outside bool // the caller can reach it, by Name
	owner   *run // nil for an argument that no run has copied yet
	freed   bool
	address int64
	cells   map[int64]Value
	initial func(cell int64) Value // nil if uninitialized
}

// A MemRef is a strided view of a buffer.
type MemRef struct {
	ir.AttrBase
	Buffer         *Buffer
	Offset         int64
	Sizes, Strides []int64
	// Packed, if set, is the element type of a view of bytes, which starts Shift bytes into them.
	Packed ir.Type
	Shift  int64
}

// A Pointer is a place in a buffer of bytes. With no buffer, Offset is a bare address; the zero value is null.
type Pointer struct {
	ir.AttrBase
	Buffer *Buffer
	Offset int64
}

// RowMajor returns the strides of contiguous elements.
func RowMajor(sizes []int64) []int64 {
	strides := make([]int64, len(sizes))
	for i := range sizes {
		strides[i] = Count(sizes[i+1:])
	}
	return strides
}

// layOut returns a view with the static parts of t's layout and the least room for the rest, and the cells it spans.
func layOut(t *ir.MemRefType, sizes []int64) (view *MemRef, span int64) {
	layout, ok := t.Layout.(*ir.StridedLayout)
	if a, isMap := t.Layout.(ir.MapAttr); isMap {
		layout, ok = stridesOfMap(a, len(sizes))
	}
	if !ok {
		return &MemRef{Sizes: sizes, Strides: RowMajor(sizes)}, Count(sizes)
	}
	view, span = &MemRef{Sizes: sizes, Strides: make([]int64, len(sizes)), Offset: max(layout.Offset, 0)}, 1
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

// Allocate returns uninitialized memory for the op that is running.
func (m *Machine) Allocate(elem ir.Type, size int64) *Buffer {
	if size < 0 {
		m.Undefined("it allocates %d elements", size)
	}
	m.Spend(4)
	return &Buffer{Name: "%" + m.op.Result(0).Name, Elem: elem, Size: size, owner: m.run}
}

// AllocateMemRef is Allocate for a memref of the given sizes.
func (m *Machine) AllocateMemRef(t *ir.MemRefType, sizes []int64) *MemRef {
	m.CheckShape(sizes, t)
	view, span := layOut(t, sizes)
	view.Buffer = m.Allocate(t.Elem, span)
	return view
}

// Global returns the memory of a symbol. The first time, it is made with the contents that initial returns; if those
// are nil, the world gives them.
func (m *Machine) Global(name string, elem ir.Type, size int64, readOnly bool, initial func() func(cell int64) Value) *Buffer {
	b := m.outcome.Memory[name]
	if b == nil {
		b = &Buffer{Name: name, Elem: elem, Size: size, readOnly: readOnly, outside: true, owner: m.run}
		m.outcome.Memory[name] = b // first, as the contents may point to it
		if b.initial = initial(); b.initial == nil {
			b.initial, m.outcome.Invented = m.World.contents(elem, name), true
		}
	}
	return b
}

// adopt gives the run its own copy of the memory in a value that comes from outside.
func (m *Machine) adopt(v Value) Value {
	return replaceBuffer(v, func(b *Buffer) *Buffer {
		if b.owner != nil {
			return b
		}
		if m.outcome.Memory[b.Name] == nil {
			own := *b
			own.owner, own.cells = m.run, maps.Clone(b.cells)
			m.outcome.Memory[b.Name] = &own
		}
		return m.outcome.Memory[b.Name]
	})
}

func replaceBuffer(v Value, with func(*Buffer) *Buffer) Value {
	switch v := v.(type) {
	case *MemRef:
		view := *v
		view.Buffer = with(v.Buffer)
		return &view
	case Pointer:
		if v.Buffer != nil {
			return Pointer{Buffer: with(v.Buffer), Offset: v.Offset}
		}
	}
	return v
}

// Free ends the life of a buffer.
func (m *Machine) Free(b *Buffer) {
	if b.freed {
		m.Undefined("%s was freed already", b.Name)
	}
	b.freed = true
}

func (m *Machine) occupy(cells int64) {
	if m.cells += cells; m.cells > m.Memory {
		m.stop(Exhausted, "the budget of %d elements of memory ran out", m.Memory)
	}
}

// at returns a cell, or nil if it is uninitialized.
func (b *Buffer) at(cell int64) Value {
	if v, written := b.cells[cell]; written || b.initial == nil {
		return v
	}
	return b.initial(cell)
}

func (m *Machine) checkAccess(b *Buffer, cell int64) {
	m.Spend(1)
	switch {
	case b.freed:
		m.Undefined("%s has been freed", b.Name)
	case cell < 0 || cell >= b.Size:
		m.Undefined("offset %d is out of the bounds of %s, whose size is %d", cell, b.Name, b.Size)
	}
}

// read returns a cell of a buffer.
func (m *Machine) read(b *Buffer, cell int64) Value {
	m.checkAccess(b, cell)
	if v := b.at(cell); v != nil {
		return m.adopt(v)
	}
	return m.Uninitialized(b.Elem)
}

// write sets a cell of a buffer.
func (m *Machine) write(b *Buffer, cell int64, v Value) {
	if m.checkAccess(b, cell); b.readOnly {
		m.Undefined("%s is constant", b.Name)
	}
	if b.cells == nil {
		b.cells = map[int64]Value{}
	}
	before := len(b.cells)
	b.cells[cell] = v
	m.occupy(int64(len(b.cells) - before))
}

func (r *MemRef) cell(at []int64) int64 {
	cell := r.Offset
	for i, n := range at {
		cell += n * r.Strides[i]
	}
	return cell
}

// peek returns an element that is in bounds, outside any run.
func (r *MemRef) peek(at []int64) Value {
	if r.Packed == nil {
		return orPoison(r.Buffer.at(r.cell(at)))
	}
	bytes := make([]Value, ir.ElementBytes(r.Packed))
	for i := range bytes {
		bytes[i] = orPoison(r.Buffer.at(r.Shift + r.cell(at)*int64(len(bytes)) + int64(i)))
	}
	return Repack(bytes, ir.I8, r.Packed)[0]
}

func orPoison(v Value) Value {
	if v == nil {
		return Poison
	}
	return v
}

// CheckBounds stops the run unless a position lies in a shape.
func (m *Machine) CheckBounds(at, shape []int64) {
	if !Within(at, shape) {
		m.Undefined("%v is out of the bounds %v", at, shape)
	}
}

// Load returns an element of a memref.
func (m *Machine) Load(r *MemRef, at []int64) Value {
	if m.CheckBounds(at, r.Sizes); r.Packed == nil {
		return m.read(r.Buffer, r.cell(at))
	}
	size := int64(ir.ElementBytes(r.Packed))
	return Repack(m.ReadBytes(Pointer{Buffer: r.Buffer, Offset: r.Shift + r.cell(at)*size}, size), ir.I8, r.Packed)[0]
}

// Store sets an element of a memref.
func (m *Machine) Store(r *MemRef, at []int64, v Value) {
	if m.CheckBounds(at, r.Sizes); r.Packed == nil {
		m.write(r.Buffer, r.cell(at), v)
		return
	}
	bytes := Repack([]Value{v}, r.Packed, ir.I8)
	m.WriteBytes(Pointer{Buffer: r.Buffer, Offset: r.Shift + r.cell(at)*int64(len(bytes))}, bytes)
}

// target returns the buffer that a pointer points into. Bare addresses are all in one, which lacks its first page.
func (m *Machine) target(p Pointer) *Buffer {
	if p.Buffer != nil {
		return p.Buffer
	}
	if p.Offset >= 0 && p.Offset < 4096 {
		m.Undefined("it goes through a null pointer")
	}
	return m.Global("other memory", ir.I8, math.MaxInt64, false, func() func(int64) Value { return nil })
}

// ReadBytes returns n bytes.
func (m *Machine) ReadBytes(p Pointer, n int64) []Value {
	bytes := m.NewArray([]int64{n}).Elems
	for i := range bytes {
		bytes[i] = m.read(m.target(p), p.Offset+int64(i))
	}
	return bytes
}

// WriteBytes sets bytes.
func (m *Machine) WriteBytes(p Pointer, bytes []Value) {
	for i, b := range bytes {
		m.write(m.target(p), p.Offset+int64(i), b)
	}
}

// Address returns a pointer as a number. It follows from the buffer's name, and so outlasts most rewrites.
func (m *Machine) Address(p Pointer) int64 {
	b := p.Buffer
	if b == nil {
		return p.Offset
	}
	if b.address == 0 {
		if m.exposed == nil {
			m.exposed = map[int64]*Buffer{}
		}
		for d := (World{}).dice(b.Name); b.address == 0 || m.exposed[b.address>>32] != nil; {
			b.address = int64(d.next()>>34|1<<30) << 32
		}
		m.exposed[b.address>>32] = b
	}
	return b.address + p.Offset
}

// PointerAt is the inverse of Address.
func (m *Machine) PointerAt(address int64) Pointer {
	if b := m.exposed[(address+1<<31)>>32]; b != nil {
		return Pointer{Buffer: b, Offset: address - b.address}
	}
	return Pointer{Offset: address}
}
