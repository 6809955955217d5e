package interp

import (
	"cmp"

	"github.com/irexplorer/irexplorer/ir"
)

// addresses gives buffers their addresses, when a program first asks for them. The upper half of an address tells the
// buffer. For memory from outside it follows from the name, and so outlasts rewrites. For the program's own
// allocations it starts with localTag, by which comparisons know that the rest is arbitrary.
type addresses struct {
	exposed    map[int64]*Buffer // by the upper half of their address
	globals    map[*ir.Op]*Buffer
	undeclared map[ir.SymbolRef]*Buffer
	far        map[int64]*Buffer // by the addresses in them that are not nearby
	// objects has the values in memory whose bytes are not known, by the numbers that stand for them there.
	objects map[uint64]Value
}

const (
	localTag = 0x6a
	// nearby is how far from the start of a buffer an address still tells that buffer.
	nearby = 1 << 29
)

func isLocalAddress(address int64) bool { return address>>54 == localTag<<2 }

// Address returns a pointer as a number.
func (r *run) Address(p Pointer) int64 {
	b := p.Buffer
	if b == nil {
		return p.Offset
	}
	if b.address == 0 {
		r.expose(b)
	}
	if p.Offset > nearby || p.Offset < -nearby {
		if r.far == nil {
			r.far = map[int64]*Buffer{}
		}
		r.far[b.address+p.Offset] = b
		r.held++
	}
	return b.address + p.Offset
}

func (r *run) expose(b *Buffer) {
	if r.exposed == nil {
		r.exposed = map[int64]*Buffer{}
	}
	var upper int64
	if b.outside {
		for d := (World{}).dice(b.Name); upper == 0 || r.exposed[upper] != nil; {
			upper = int64(d.next()>>36 | 1<<30)
		}
	} else {
		upper = localTag<<24 + int64(len(r.exposed))
	}
	r.held += pageElements // It is kept when it is freed, so that a use after that is noticed.
	r.exposed[upper], b.address = b, upper<<32+b.Align
}

// PointerAt is the inverse of Address. Outside a run, r is nil and every address is bare.
func (r *run) PointerAt(address int64) Pointer {
	if r != nil {
		if b := cmp.Or(r.far[address], r.exposed[(address+1<<31)>>32]); b != nil {
			return Pointer{Buffer: b, Offset: address - b.address}
		}
	}
	return Pointer{Offset: address}
}
