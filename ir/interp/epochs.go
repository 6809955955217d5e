package interp

import (
	"fmt"
)

// Any event may change the memory that the outside can reach. So each ends an epoch, and a buffer gets its new contents
// when it is next used.

// freeze returns a copy of a buffer, which keeps its pages when the buffer is reset.
func (m *Machine) freeze(b *Buffer) *Buffer {
	m.refresh(b)
	m.occupy(b.pages * pageElements)
	frozen := *b
	return &frozen
}

// endEpoch lets the outside change all shared memory, and returns what the program had written there.
func (m *Machine) endEpoch() (written map[string]*Buffer) {
	for _, b := range m.dirty {
		if written == nil {
			written = map[string]*Buffer{}
		}
		written[b.Name], b.dirty = m.freeze(b), false
	}
	m.dirty = m.dirty[:0]
	m.epoch++
	return written
}

// refresh gives shared memory what the events since its last use have left in it.
func (r *run) refresh(b *Buffer) {
	if b.shared && b.epoch != r.epoch && !b.freed {
		b.epoch, r.outcome.Invented = r.epoch, true
		r.reset(b, r.World.contents(b.Elem, fmt.Sprint(b.Name, " after ", r.epoch), 0))
	}
}

// overwrite gives new contents to the memory that an event was given.
func (m *Machine) overwrite(arg Value, key string, epochEnded bool) {
	p, _ := arg.(Pointer)
	var elem *Encoding
	var start int64
	if view, ok := arg.(*MemRef); ok {
		p, elem, start = view.Data, view.Elem, view.Data.Offset
	}
	if b := p.Buffer; b != nil && !b.ReadOnly && !b.freed && b.Size > 0 && (!b.shared || !epochEnded) {
		m.reset(b, m.world().contents(elem, key, start))
	}
}
