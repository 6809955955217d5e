package interp

import (
	"github.com/irexplorer/irexplorer/ir"
)

// This file makes up the memory that comes from outside.

const (
	// pointeeSize is how many bytes a pointer from outside points to.
	pointeeSize = 1 << 16
	// outsideAlign is the alignment of memory from outside.
	outsideAlign = 1 << 12
)

// pointer returns the start of a buffer of that name or, with none, a bare address.
func (w World) pointer(name string, elem *Encoding, size int64, d *dice) Pointer {
	if name == "" {
		return Pointer{Offset: (1 + d.below(1<<16)) * pointeeSize}
	}
	return Pointer{Buffer: w.buffer(name, elem, size)}
}

func (w World) buffer(name string, elem *Encoding, size int64) *Buffer {
	b := outsideBuffer(name, elem, size)
	b.shared, b.initial = true, w.contents(elem, name, 0)
	return b
}

func outsideBuffer(name string, elem *Encoding, size int64) *Buffer {
	return &Buffer{Name: name, Elem: elem, Size: size, Align: outsideAlign, outside: true}
}

// contents returns what memory from outside holds from an offset on: elements, or mere bytes if elem is nil.
func (w World) contents(elem *Encoding, key string, start int64) Filler {
	base := *w.dice(key)
	diceAt := func(i int64) dice { return base + dice(i)*0x2545f4914f6cdd1d }
	if elem == nil {
		return func(offset int64, into Bytes) { w.bytes(diceAt(offset), into) }
	}
	elem = elem.Innermost()
	w = w.forElements(elem.Type)
	return elem.Filler(start, func(i int64) Value {
		d, left := diceAt(i), int64(1<<16)
		return w.invent(elem.Type, "", &d, &left)
	})
}

// bytes makes up memory that may be read as anything. Wider numbers are small only if most of their bytes are zero, so
// each world has its own width of number. Memory that is all zeros, or all one address, holds empty lists and ranges.
func (w World) bytes(d dice, into Bytes) {
	width := [...]int64{1, 4, 1, 8}[w.Seed%4]
	if w.Style == Equal {
		width = wordSize
	}
	e, numbers := Encoding{Size: width}, w.forElements(ir.I8)
	for at := int64(0); at < into.len(); at += width {
		var word uint64
		switch {
		case w.Style == Equal:
			word = pointeeSize
		case w.Style == Zeros && width == wordSize:
		case width == wordSize && d.below(2) == 0:
			word = uint64(w.pointer("", nil, 0, &d).Offset)
		case numbers.Style == Small:
			word = d.next() % 8
		default:
			word = numbers.integer(8*int(width), &d).Uint64()
		}
		e.encodeWord(word, into.slice(at, min(width, into.len()-at)))
	}
}
