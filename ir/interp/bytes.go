package interp

import (
	"slices"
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

// A Filler gives the contents that memory starts with, from an offset on. The same offset always gives the same.
type Filler func(offset int64, into Bytes)

// Filler returns the contents of memory that starts with these bytes.
func (b Bytes) Filler() Filler {
	return func(offset int64, into Bytes) { into.copyFrom(b.from(min(offset, b.len()))) }
}

// Zeroed is the contents of memory whose bits are all clear.
func Zeroed(_ int64, into Bytes) { into.fill(0, 0xff) }

// room returns new bytes, if they fit the budget.
func (m *Machine) room(n int64) Bytes {
	elements := n / pageSize * pageElements
	m.occupy(elements)
	m.held -= elements
	return newBytes(n)
}

// temporary returns n bytes that serve until it is called again.
func (m *Machine) temporary(n int64) Bytes {
	if m.scratch.len() < n {
		m.scratch = m.room(max(n, pageSize))
	}
	return m.scratch.slice(0, n)
}
