// Package align finds what two sequences have in common, in time close to linear.
//
// It is a patience diff: elements that occur equally often on both sides are paired in order, the
// longest increasing run of those pairs is kept, and the gaps between are aligned in turn. Small
// gaps get an exact longest common subsequence.
package align

import "sort"

// Pair says that a[A] and b[B] are the same element.
type Pair struct{ A, B int }

const (
	exactCells = 1 << 12 // the largest table that the exact method may fill
	maxRounds  = 16      // of recursion, each of which may scan everything once
)

// Common returns a common subsequence of a and b, as pairs that increase on both sides.
func Common[T comparable](a, b []T) []Pair {
	m := matcher[T]{a: a, b: b, pairs: make([]Pair, 0, min(len(a), len(b)))}
	m.match(Pair{}, Pair{len(a), len(b)}, maxRounds)
	return m.pairs
}

type matcher[T comparable] struct {
	a, b  []T
	pairs []Pair
}

func (m *matcher[T]) match(start, end Pair, rounds int) {
	for start.A < end.A && start.B < end.B && m.a[start.A] == m.b[start.B] {
		m.pairs = append(m.pairs, start)
		start = Pair{start.A + 1, start.B + 1}
	}
	suffix := 0
	for start.A < end.A && start.B < end.B && m.a[end.A-1] == m.b[end.B-1] {
		end = Pair{end.A - 1, end.B - 1}
		suffix++
	}
	switch cells := (end.A - start.A) * (end.B - start.B); {
	case cells == 0:
	case cells <= exactCells:
		m.exact(start, end)
	case rounds > 0:
		anchors := Increasing(m.candidates(start, end))
		for _, anchor := range anchors {
			m.match(start, anchor, rounds-1)
			m.pairs = append(m.pairs, anchor)
			start = Pair{anchor.A + 1, anchor.B + 1}
		}
		if len(anchors) > 0 {
			m.match(start, end, rounds-1)
		}
	}
	for i := range suffix {
		m.pairs = append(m.pairs, Pair{end.A + i, end.B + i})
	}
}

// candidates pairs the nth occurrence of an element in a with its nth in b. It keeps to elements
// that occur equally often on both sides, if there are any.
func (m *matcher[T]) candidates(start, end Pair) []Pair {
	type tally struct{ next, surplus int32 } // next is 1 + the offset of an unpaired occurrence in b
	tallies := make(map[T]tally, end.B-start.B)
	following := make([]int32, end.B-start.B)
	for i := len(following) - 1; i >= 0; i-- {
		t := tallies[m.b[start.B+i]]
		following[i] = t.next
		tallies[m.b[start.B+i]] = tally{int32(i + 1), t.surplus + 1}
	}
	var all, balanced []Pair
	for i := start.A; i < end.A; i++ {
		t, ok := tallies[m.a[i]]
		if !ok {
			continue
		}
		if t.next > 0 {
			all = append(all, Pair{i, start.B + int(t.next) - 1})
			t.next = following[t.next-1]
		}
		t.surplus--
		tallies[m.a[i]] = t
	}
	for _, p := range all {
		if tallies[m.a[p.A]].surplus == 0 {
			balanced = append(balanced, p)
		}
	}
	if len(balanced) > 0 {
		return balanced
	}
	return all
}

// Increasing returns a longest subsequence of pairs in which B increases.
func Increasing(pairs []Pair) []Pair {
	var tops []int // tops[k] ends the best run of length k+1
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		k := sort.Search(len(tops), func(k int) bool { return pairs[tops[k]].B > p.B })
		if k > 0 {
			previous[i] = tops[k-1]
		}
		if k == len(tops) {
			tops = append(tops, i)
		}
		tops[k] = i
	}
	if len(tops) == 0 {
		return nil
	}
	run := make([]Pair, len(tops))
	for k, i := len(run)-1, tops[len(tops)-1]; k >= 0; k, i = k-1, previous[i] {
		run[k] = pairs[i]
	}
	return run
}

func (m *matcher[T]) exact(start, end Pair) {
	a, b := m.a[start.A:end.A], m.b[start.B:end.B]
	width := len(b) + 1
	longest := make([]int16, (len(a)+1)*width) // of a[i:] and b[j:]
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if a[i] == b[j] {
				longest[i*width+j] = longest[(i+1)*width+j+1] + 1
			} else {
				longest[i*width+j] = max(longest[(i+1)*width+j], longest[i*width+j+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			m.pairs = append(m.pairs, Pair{start.A + i, start.B + j})
			i, j = i+1, j+1
		case longest[(i+1)*width+j] >= longest[i*width+j+1]:
			i++
		default:
			j++
		}
	}
}
