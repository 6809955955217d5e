package interp

import (
	"iter"
	"maps"
	"slices"
)

// A buffer keeps its bytes in pages, each made when it is first touched.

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
