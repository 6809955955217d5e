package snapshots

import (
	"iter"
	"slices"
	"unsafe"
)

// A list is an append-only sequence kept in chunks, so that growing never copies it and a long trace never needs
// twice its size. A copy of the struct is a view that later appends leave alone.
type list[E any] struct {
	full [][]E // each of chunkLength
	tail []E
}

const chunkLength = 1 << 14

// listOf returns a list that shares the memory of all.
func listOf[E any](all []E) (l list[E]) {
	for len(all) >= chunkLength {
		l.full, all = append(l.full, all[:chunkLength]), all[chunkLength:]
	}
	l.tail = slices.Clip(all)
	return l
}

func (l *list[E]) len() int { return len(l.full)*chunkLength + len(l.tail) }

func (l *list[E]) chunk(i int) []E {
	if i < len(l.full) {
		return l.full[i]
	}
	return l.tail
}

func (l *list[E]) at(i int) *E { return &l.chunk(i / chunkLength)[i%chunkLength] }

func (l *list[E]) add(elements ...E) {
	for len(l.tail)+len(elements) >= chunkLength {
		room := chunkLength - len(l.tail)
		l.full = append(l.full, append(l.tail, elements[:room]...))
		l.tail, elements = make([]E, 0, chunkLength), elements[room:]
	}
	if len(l.tail)+len(elements) > cap(l.tail) {
		// Append would grow by a quarter, and leave four times the chunk as garbage.
		l.tail = append(make([]E, 0, min(2*len(l.tail)+len(elements), chunkLength)), l.tail...)
	}
	l.tail = append(l.tail, elements...)
}

// slice returns elements that must not be changed. They are copied only if they lie in several chunks.
func (l *list[E]) slice(start, end int) []E {
	first, offset := start/chunkLength, start%chunkLength
	if stop := offset + end - start; stop <= chunkLength {
		return l.chunk(first)[offset:stop:stop]
	}
	joined := make([]E, 0, end-start)
	for i := first; len(joined) < end-start; i, offset = i+1, 0 {
		part := l.chunk(i)[offset:]
		joined = append(joined, part[:min(len(part), end-start-len(joined))]...)
	}
	return joined
}

func (l *list[E]) chunks() [][]E { return append(slices.Clip(l.full), l.tail) }

func (l *list[E]) all() iter.Seq2[int, *E] {
	return func(yield func(int, *E) bool) {
		for n, chunk := range l.chunks() {
			for i := range chunk {
				if !yield(n*chunkLength+i, &chunk[i]) {
					return
				}
			}
		}
	}
}

// prefix returns the first n elements. Appending to it leaves l alone.
func (l *list[E]) prefix(n int) list[E] {
	return list[E]{slices.Clip(l.full[:n/chunkLength]), slices.Clip(l.chunk(n / chunkLength)[:n%chunkLength])}
}

func (l *list[E]) bytes() int {
	var element E
	return (len(l.full)*chunkLength + cap(l.tail)) * int(unsafe.Sizeof(element))
}

// arena holds strings end to end.
type arena struct{ list[byte] }

// store appends s and returns where it ends.
func (a *arena) store(s string) int {
	a.add(bytesView(s)...)
	return a.len()
}

// text returns a string that shares the arena's bytes, which never change once published.
func (a *arena) text(start, end int) string { return stringView(a.slice(start, end)) }

func stringView(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// bytesView lends a string's bytes to a reader, which must not change them.
func bytesView(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
