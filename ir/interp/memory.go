package interp

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// Bytes is a stretch of memory. A bit that is clear in known was never set, and is clear in data too. A byte with no
// known bit whose data is poisonByte is poison.
type Bytes struct{ data, known []byte }

const poisonByte = 0xff

func newBytes(n int64) Bytes {
	both := make([]byte, 2*n)
	return Bytes{both[:n:n], both[n:]}
}

// BytesOf returns memory that holds a text.
func BytesOf(text string) Bytes { return Bytes{[]byte(text), slices.Repeat([]byte{0xff}, len(text))} }

func (b Bytes) len() int64                 { return int64(len(b.data)) }
func (b Bytes) slice(start, n int64) Bytes { return Bytes{b.data[start:][:n], b.known[start:][:n]} }
func (b Bytes) from(start int64) Bytes     { return Bytes{b.data[start:], b.known[start:]} }

func (b Bytes) copyFrom(source Bytes) int64 {
	copy(b.known, source.known)
	return int64(copy(b.data, source.data))
}

func (b Bytes) fill(data, known byte) {
	for i := range b.data {
		b.data[i], b.known[i] = data, known
	}
}

const (
	pageSize = 64
	// pageElements is what a page counts for in the budget of memory.
	pageElements = 4
	// maxListed is the size of the largest buffer whose pages are in a list rather than a map.
	maxListed = 1 << 22
)

type page struct {
	data, known [pageSize]byte
	written     uint64 // a bit for each byte
	uses        *[pageSize]use
}

func (p *page) bytes() Bytes { return Bytes{p.data[:], p.known[:]} }

// A Filler gives the contents that memory starts with, from an offset on. The same offset always gives the same.
type Filler func(offset int64, into Bytes)

// A Buffer is one allocation. It keeps only the pages that were touched, so its size costs nothing.
type Buffer struct {
	Name string
	// Size is in bytes. The buffer's address is a multiple of Align, and of nothing larger.
	Size, Align int64
	// Elem is how its contents are shown and compared, or nil if they are mere bytes.
	Elem     *Encoding
	ReadOnly bool
	// OnStack is set if the buffer ends with the call that made it.
	OnStack bool

	outside bool // the caller can reach it, by Name
	shared  bool // so can any function that is called
	epoch   int  // how many events its contents have seen, if it is shared
	dirty   bool // it is shared, and was written since the last event
	freed   bool
	address int64
	symbol  *ir.Op // the function whose address this is
	// inGlobal names the global variable that stands in for an argument's buffer.
	inGlobal string

	initial Filler // nil if nothing is set
	listed  []*page
	mapped  map[int64]*page
	pages   int64
}

// A Pointer is a place in a buffer. With no buffer, Offset is a bare address; the zero value is null.
type Pointer struct {
	ir.AttrBase
	Buffer *Buffer
	Offset int64
}

// Plus returns the pointer that is so many bytes further.
func (p Pointer) Plus(bytes int64) Pointer {
	return Pointer{Buffer: p.Buffer, Offset: p.Offset + bytes}
}

// HeapAlign is the alignment that malloc gives.
const HeapAlign = 16

// Allocate returns memory in which nothing is set, for the op that is running.
func (m *Machine) Allocate(size, align int64) *Buffer {
	if size < 0 {
		m.Undefined("it allocates %d bytes", size)
	}
	m.Spend(4)
	name := m.op.Name()
	if m.op.NumResults() > 0 && m.op.Result(0).Name != "" {
		name = "%" + m.op.Result(0).Name
	}
	return &Buffer{Name: name, Size: size, Align: align}
}

// Push makes a buffer end with the call in progress.
func (m *Machine) Push(b *Buffer) {
	m.occupy(pageElements)
	b.OnStack = true
	m.stack = append(m.stack, b)
}

// StackTop returns a mark for RestoreStack.
func (m *Machine) StackTop() int { return len(m.stack) }

// RestoreStack ends the buffers that were pushed since a mark.
func (m *Machine) RestoreStack(top int) {
	for len(m.stack) > top {
		last := len(m.stack) - 1
		m.release(m.stack[last])
		m.held -= pageElements
		m.stack[last], m.stack = nil, m.stack[:last]
	}
}

// Free ends the life of the buffer that a pointer points into.
func (m *Machine) Free(p Pointer) {
	b := p.Buffer
	switch {
	case b == nil:
	case b.freed:
		m.Undefined("%s was freed already", b.Name)
	case b.OnStack:
		m.Undefined("%s is on the stack", b.Name)
	default:
		m.release(b)
	}
}

func (r *run) release(b *Buffer) {
	r.reset(b, nil)
	b.freed = true
}

// reset gives a buffer other contents. A copy of it keeps the old ones.
func (r *run) reset(b *Buffer, initial Filler) {
	r.held -= b.pages*pageElements + int64(len(b.listed)/8)
	b.initial, b.listed, b.mapped, b.pages = initial, nil, nil, 0
}

// pageAt returns a page if it was touched, and otherwise nil.
func (b *Buffer) pageAt(index int64) *page {
	if index < int64(len(b.listed)) {
		return b.listed[index]
	}
	return b.mapped[index]
}

func (b *Buffer) freshPage(index int64) *page {
	p := new(page)
	if b.initial != nil {
		b.initial(index*pageSize, p.bytes().slice(0, min(pageSize, b.Size-index*pageSize)))
	}
	return p
}

func (m *Machine) touch(b *Buffer, index int64) *page {
	if p := b.pageAt(index); p != nil {
		return p
	}
	if b.pages == 0 && b.Size <= maxListed && (!b.outside || b.Size < pointeeSize) {
		b.listed = make([]*page, (b.Size+pageSize-1)/pageSize)
		m.occupy(int64(len(b.listed) / 8))
	} else if b.pages == 0 {
		b.mapped = map[int64]*page{}
	}
	b.pages++
	m.occupy(pageElements)
	m.Spend(pageElements)
	p := b.freshPage(index)
	if b.listed != nil {
		b.listed[index] = p
	} else {
		b.mapped[index] = p
	}
	return p
}

// writtenPages visits the pages that were written, in order.
func (b *Buffer) writtenPages() iter.Seq2[int64, *page] {
	return func(yield func(int64, *page) bool) {
		for index, p := range b.listed {
			if p != nil && p.written != 0 && !yield(int64(index), p) {
				return
			}
		}
		for _, index := range slices.Sorted(maps.Keys(b.mapped)) {
			if p := b.mapped[index]; p.written != 0 && !yield(index, p) {
				return
			}
		}
	}
}

// peek reads bytes outside any run, and changes nothing. What is out of bounds or freed is poison.
func (b *Buffer) peek(offset, n int64) Bytes {
	bytes := newBytes(n)
	if b == nil || b.freed || offset < 0 || offset > b.Size-n {
		bytes.fill(poisonByte, 0)
		return bytes
	}
	for done := int64(0); done < n; {
		at := offset + done
		p := b.pageAt(at / pageSize)
		if p == nil {
			p = b.freshPage(at / pageSize)
		}
		done += bytes.from(done).copyFrom(p.bytes().from(at % pageSize))
	}
	return bytes
}

// firstAddress is the lowest at which there is memory.
const firstAddress = 4096

// otherMemory names the buffer that bare addresses point into.
const otherMemory = "other memory"

// target returns the buffer that a pointer points into. Bare addresses are all in one.
func (m *Machine) target(p Pointer) *Buffer {
	if p.Buffer != nil {
		return p.Buffer
	}
	switch {
	case p.Offset >= 0 && p.Offset < firstAddress:
		m.Undefined("it goes through a null pointer")
	case m.World == nil:
		m.Undefined("nothing is allocated at the address %#x", uint64(p.Offset))
	case m.outcome.Memory[otherMemory] == nil:
		m.outcome.Invented = true
		m.adoptBuffer(m.World.buffer(otherMemory, nil, math.MaxInt64)).epoch = 0
	}
	return m.outcome.Memory[otherMemory]
}

// Fits reports whether so many bytes at a pointer may be accessed.
func (m *Machine) Fits(p Pointer, n int64) bool {
	return p.Offset >= 0 && p.Offset <= m.target(p).Size-n
}

// access returns the buffer in which n bytes are about to be read or written.
func (m *Machine) access(p Pointer, n int64) *Buffer {
	m.Spend(1 + n/16)
	b := m.target(p)
	switch {
	case b.freed:
		m.Undefined("%s has been freed", b.Name)
	case n < 0 || p.Offset < 0 || p.Offset > b.Size-n:
		m.Undefined("%d bytes at offset %d are out of the bounds of %s, whose size is %d", n, p.Offset, b.Name, b.Size)
	}
	m.refresh(b)
	return b
}

func (m *Machine) read(p Pointer, into Bytes) {
	b := m.access(p, into.len())
	for done := int64(0); done < into.len(); {
		at := p.Offset + done
		held, start := m.touch(b, at/pageSize), at%pageSize
		n := into.from(done).copyFrom(held.bytes().from(start))
		if m.pause != nil {
			m.noteRead(b, held, start, n)
		}
		done += n
	}
}

// WriteBytes sets bytes.
func (m *Machine) WriteBytes(p Pointer, bytes Bytes) {
	b := m.access(p, bytes.len())
	if b.ReadOnly {
		m.Undefined("%s is constant", b.Name)
	}
	if b.shared && !b.dirty {
		b.dirty = true
		m.dirty = append(m.dirty, b)
	}
	for done := int64(0); done < bytes.len(); {
		at := p.Offset + done
		held, start := m.touch(b, at/pageSize), at%pageSize
		if m.pause != nil {
			m.noteWrite(b, held, start, bytes.from(done))
		}
		n := held.bytes().from(start).copyFrom(bytes.from(done))
		held.written |= math.MaxUint64 >> (pageSize - n) << start
		done += n
	}
}

// ReadBytes returns n bytes.
func (m *Machine) ReadBytes(p Pointer, n int64) Bytes {
	m.access(p, n)
	bytes := m.room(n)
	m.read(p, bytes)
	return bytes
}

// room returns new bytes, if they fit the budget.
func (m *Machine) room(n int64) Bytes {
	elements := n / pageSize * pageElements
	m.occupy(elements)
	m.held -= elements
	return newBytes(n)
}

// SetBytes sets n bytes to an i8.
func (m *Machine) SetBytes(p Pointer, n int64, v Value) {
	m.access(p, n)
	one, bytes := m.Encode(v, byteEncoding), m.room(n)
	bytes.fill(one.data[0], one.known[0])
	m.WriteBytes(p, bytes)
}

// temporary returns n bytes that serve until it is called again.
func (m *Machine) temporary(n int64) Bytes {
	if m.scratch.len() < n {
		m.scratch = m.room(max(n, pageSize))
	}
	return m.scratch.slice(0, n)
}

// Read returns the value that lies at a pointer.
func (m *Machine) Read(p Pointer, e *Encoding) Value {
	bytes := m.temporary(e.Size)
	m.read(p, bytes)
	if m.Lenient {
		for i, known := range bytes.known {
			if known != 0 || bytes.data[i] != poisonByte {
				bytes.data[i], bytes.known[i] = bytes.data[i]|ordinaryByte&^known, 0xff
			}
		}
	}
	return e.decode(m.run, bytes)
}

// Write puts a value at a pointer.
func (m *Machine) Write(p Pointer, e *Encoding, v Value) {
	bytes := m.temporary(e.Size)
	e.encode(m.run, v, bytes)
	m.WriteBytes(p, bytes)
}

// Encode returns the bytes of a value.
func (m *Machine) Encode(v Value, e *Encoding) Bytes {
	bytes := m.room(e.Size)
	e.encode(m.run, v, bytes)
	return bytes
}

// Filler returns the contents of memory that starts with these bytes.
func (b Bytes) Filler() Filler {
	return func(offset int64, into Bytes) { into.copyFrom(b.from(min(offset, b.len()))) }
}

// PromiseAlignment notes a breach unless a pointer is a multiple of align.
func (m *Machine) PromiseAlignment(p Pointer, align int64) {
	name, address := "its address", p.Offset
	if p.Buffer != nil {
		name, address = p.Buffer.Name, p.Buffer.Align+p.Offset
	}
	if align > 1 && address%align != 0 {
		m.Breach("it promises an alignment of %d bytes, and %s has one of %d there", align, name, address&-address)
	}
}

// A Global describes the memory of a symbol.
type Global struct {
	Size, Align int64
	Elem        *Encoding
	ReadOnly    bool
	// Scratch is set if nobody may look at it once the function has returned, as for a GPU's workgroup memory.
	Scratch bool
	// Exported is set if other modules can name it.
	Exported bool
	// Contents may run ops. If it is nil, another module gives them.
	Contents func() Filler
}

// Globals describes the memory of an op that defines a global variable.
var Globals = ir.NewHook[func(m *Machine, op *ir.Op) Global]()

// AddressOf returns the address of a global variable or a function.
func (m *Machine) AddressOf(name ir.SymbolRef) Pointer {
	symbol := m.Lookup(name)
	if symbol == nil {
		m.Unsupported("there is no %v", name)
	}
	b := m.globals[symbol]
	if b != nil {
		return Pointer{Buffer: b}
	}
	b = &Buffer{Name: name.String(), Align: HeapAlign, outside: true, symbol: symbol}
	if m.globals == nil {
		m.globals = map[*ir.Op]*Buffer{}
	}
	m.globals[symbol] = b // first, as the contents may point to it
	if describe := Globals.Of(symbol.Def()); describe != nil {
		m.initialize(b, describe(m, symbol))
	} else if !symbol.Has(ir.FunctionLike) {
		m.Unsupported("what %v stands for is not built in", name)
	}
	return Pointer{Buffer: b}
}

// Undeclared returns the memory of a global variable that the module lacks, as when a log shows a function alone.
func (m *Machine) Undeclared(name ir.SymbolRef, g Global) Pointer {
	if m.undeclared[name] == nil {
		if m.undeclared == nil {
			m.undeclared = map[ir.SymbolRef]*Buffer{}
		}
		m.undeclared[name] = &Buffer{Name: name.String(), Align: outsideAlign, outside: true}
		m.initialize(m.undeclared[name], g)
	}
	return Pointer{Buffer: m.undeclared[name]}
}

func (m *Machine) initialize(b *Buffer, g Global) {
	b.Size, b.Align, b.Elem, b.ReadOnly = g.Size, cmp.Or(g.Align, b.Align), g.Elem, g.ReadOnly
	b.shared, b.symbol = g.Exported && !g.ReadOnly && !g.Scratch, nil
	if !g.Scratch {
		m.outcome.Memory[b.Name] = b
	}
	switch {
	case g.Contents != nil:
		b.initial = g.Contents()
	case m.World == nil:
		m.Unsupported("another module gives the contents of %s", b.Name)
	default:
		b.initial, m.outcome.Invented = m.World.contents(g.Elem, b.Name, 0), true
	}
}

// Function returns the function that a pointer is the address of, or nil.
func (p Pointer) Function() *ir.Op {
	if p.Buffer == nil || p.Offset != 0 {
		return nil
	}
	return p.Buffer.symbol
}

// Zeroed is the contents of memory whose bits are all clear.
func Zeroed(_ int64, into Bytes) { into.fill(0, 0xff) }

// StartWith sets the contents of a buffer that was just allocated.
func (b *Buffer) StartWith(contents Filler) { b.initial = contents }
