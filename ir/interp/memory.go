package interp

import (
	"math"

	"github.com/irexplorer/irexplorer/ir"
)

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

// SetBytes sets n bytes to an i8.
func (m *Machine) SetBytes(p Pointer, n int64, v Value) {
	m.access(p, n)
	one, bytes := m.Encode(v, byteEncoding), m.room(n)
	bytes.fill(one.data[0], one.known[0])
	m.WriteBytes(p, bytes)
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

// StartWith sets the contents of a buffer that was just allocated.
func (b *Buffer) StartWith(contents Filler) { b.initial = contents }
