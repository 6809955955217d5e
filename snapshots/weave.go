package snapshots

import (
	"math"
	"sync"
)

// weave is a journal's lines in document order. It never changes once built.
type weave struct {
	journal
	strands []strand
	// positions gives, by LineID, 1 + the line's index in strands, or 0 if it never lived.
	positions func() []int32
}

// strand is what a scan needs to know of a line.
type strand struct {
	id           LineID
	birth, death int32
	flags        LineFlags
}

const immortal = math.MaxInt32

func (s strand) aliveAt(step int32) bool { return s.birth <= step && step < s.death }

// shownAt reports whether the line is in that snapshot when it is printed without locations.
func (s strand) shownAt(step int32) bool { return s.aliveAt(step) && s.flags&LocationOnly == 0 }

// weaveAt returns a weave that reaches step n, or the last one, and the step that it reaches.
// Steps that came later do not force a new weave, so looking at a running Trace stays cheap.
func (t *Trace) weaveAt(n int) (*weave, int32) {
	j := t.view()
	n = j.clamp(n)
	t.weaveMu.Lock()
	defer t.weaveMu.Unlock()
	if t.weave == nil || t.weave.steps.len() < min(n+1, j.steps.len()) {
		t.weave = newWeave(j)
	}
	return t.weave, int32(n)
}

func newWeave(j journal) *weave {
	type link struct {
		next  LineID
		death int32
	}
	links := make([]link, j.lines.len()+1)
	for i, line := range j.lines.all() {
		after := line.after
		links[i+1] = link{next: links[after].next, death: immortal}
		links[after].next = LineID(i + 1)
	}
	for n := range j.steps.len() {
		for _, id := range j.erasedBy(n) {
			links[id].death = min(links[id].death, int32(n))
		}
	}
	w := &weave{journal: j, strands: make([]strand, 0, j.lines.len())}
	for id := links[0].next; id != 0; id = links[id].next {
		if line := j.record(id); line.birth < links[id].death {
			w.strands = append(w.strands, strand{id, line.birth, links[id].death, line.flags})
		}
	}
	w.positions = sync.OnceValue(func() []int32 {
		positions := make([]int32, j.lines.len()+1)
		for i, s := range w.strands {
			positions[s.id] = int32(i + 1)
		}
		return positions
	})
	return w
}

// maxDepth bounds indentation, so that a forged file cannot make a snapshot quadratic in its size.
const maxDepth = 1024

// cursor follows the line number and nesting down one snapshot.
type cursor struct {
	line, level int
}

// advance moves onto a line and returns its depth.
func (c *cursor) advance(flags LineFlags) int {
	c.line++
	if flags&(Opens|Closes|Label) == 0 {
		return min(c.level, maxDepth)
	}
	if flags&Closes != 0 && c.level > 0 {
		c.level--
	}
	depth := c.level
	if flags&Label != 0 && depth > 0 {
		depth--
	}
	if flags&Opens != 0 {
		c.level++
	}
	return min(depth, maxDepth)
}
