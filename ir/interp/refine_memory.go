package interp

import (
	"fmt"
	"maps"
	"slices"
)

// memories compares buffers by their names. If only one side touched one that both have, the other left it as it was.
func (c *comparer) memories(prefix place, before, after map[string]*Buffer, bothHave func(name string) bool) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		old, changed := before[name], after[name]
		switch {
		case old != nil && changed != nil:
		case !bothHave(name):
			continue
		case old == nil:
			old = changed.untouched()
		default:
			changed = old.untouched()
		}
		c.buffers(func() string { return prefix() + name }, old, changed)
	}
}

func (b *Buffer) untouched() *Buffer {
	return &Buffer{Name: b.Name, Size: b.Size, Elem: b.Elem, initial: b.initial}
}

// samePlace reports whether the outside could take two buffers for the same. It cannot tell allocations apart.
func samePlace(a, b *Buffer) bool {
	return a != nil && b != nil && a.outside == b.outside && (!a.outside || a.Name == b.Name)
}

// smallView is how many elements of a view are worth comparing one by one.
const smallView = 1 << 16

func (c *comparer) views(where place, before, after *MemRef) {
	old, changed, count := before.Data.Buffer, after.Data.Buffer, Count(before.Sizes)
	switch {
	case !slices.Equal(before.Sizes, after.Sizes) || count == 0:
		c.elements(where, before.Sizes, after.Sizes, nil, nil)
	case old == nil && changed == nil:
		c.values(where, before.At(nil), after.At(nil))
	case old == nil || changed == nil:
		c.reportAt(where, "was a view of %v and is one of %v", before.Data, after.Data)
	case count <= smallView && (!old.outside || old.ReadOnly) && (!changed.outside || changed.ReadOnly):
		c.elements(where, before.Sizes, after.Sizes, before.peek, after.peek)
	case !samePlace(old, changed):
		mismatch := Mismatch{Place: where()}
		mismatch.sentence = fmt.Sprintf("%s was a view of %s and is one of %s", where(), old.Name, changed.Name)
		if count <= smallView && !changed.outside {
			c.elements(where, before.Sizes, after.Sizes, before.peek, after.peek)
			mismatch.Allowed = "a function may have to return a copy of a memref that it does not own"
		}
		c.report(mismatch)
	case !sameView(before, after):
		const moved = "had offset %d and strides %v, and has %d and %v"
		c.reportAt(where, moved, before.Offset, before.Strides, after.Offset, after.Strides)
	default:
		c.buffers(where, old, changed)
	}
}

func (c *comparer) buffers(where place, before, after *Buffer) {
	if before.freed {
		return
	}
	if after.freed {
		c.reportAt(where, "is now freed")
		return
	}
	var indices []int64
	for _, b := range [...]*Buffer{before, after} {
		for index := range b.writtenPages() {
			indices = append(indices, index)
		}
	}
	slices.Sort(indices)
	elem, next := before.Elem, int64(0)
	for _, index := range slices.Compact(indices) {
		start := index * pageSize
		size := min(pageSize, min(before.Size, after.Size)-start)
		if c.done || size <= 0 {
			return
		}
		old, changed := before.peek(start, size), after.peek(start, size)
		switch {
		case slices.Equal(old.data, changed.data) && slices.Equal(old.known, changed.known):
		case elem == nil:
			c.bytes(where, start, old, changed)
		default:
			for next = max(next, start/elem.Stride); next*elem.Stride < start+size; next++ {
				within := func() string { return fmt.Sprint(where(), " at offset ", next) }
				c.values(within, before.elementAs(elem, next), after.elementAs(elem, next))
			}
		}
	}
}

func (b *Buffer) elementAs(e *Encoding, i int64) Value {
	return e.decode(nil, b.peek(i*e.Stride, e.Size))
}

// bytes compares memory whose type is not known, which starts at a multiple of a word.
func (c *comparer) bytes(where place, start int64, before, after Bytes) {
	for i := int64(0); i < before.len(); i++ {
		if i%wordSize == 0 && i+wordSize <= before.len() {
			old := wordEncoding.decode(nil, before.slice(i, wordSize))
			if !IsIndefinite(old) && refines(old, wordEncoding.decode(nil, after.slice(i, wordSize))) {
				i += wordSize - 1
				continue
			}
		}
		old, changed := byteEncoding.decode(nil, before.slice(i, 1)), byteEncoding.decode(nil, after.slice(i, 1))
		if !refines(old, changed) {
			sentence := fmt.Sprintf("%s at offset %d was %s and is %s", where(), start+i, Format(old), Format(changed))
			c.report(Mismatch{Place: fmt.Sprint(where(), " in word ", (start+i)/wordSize), sentence: sentence})
		}
	}
}
