package snapshots

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// Text returns snapshot n.
func (t *Trace) Text(n int) string { return t.Unfold(t.FoldedText(n)) }

// TextWithLocations returns snapshot n with each op's location.
func (t *Trace) TextWithLocations(n int) string { return t.Unfold(t.foldedText(n, true)) }

// FoldedText returns snapshot n with its large constants in short form. A parser reads those with [Trace.Constant].
func (t *Trace) FoldedText(n int) string { return t.foldedText(n, false) }

func (t *Trace) foldedText(n int, locations bool) string {
	var b strings.Builder
	for line := range t.printed(n, locations) {
		b.Write(line)
	}
	return b.String()
}

// Dump returns the exact text that another compiler printed for snapshot n, which may be only the
// function that the pass ran on. It returns "" if the snapshot is not from a dump.
func (t *Trace) Dump(n int) string { return t.Unfold(t.Step(n).Dump) }

// WriteText writes snapshot n, with each op's location if asked.
func (t *Trace) WriteText(out io.Writer, n int, locations bool) error {
	b := bufio.NewWriterSize(out, 64<<10)
	for line := range t.printed(n, locations) {
		if err := t.constants.Write(b, stringView(line)); err != nil {
			return err
		}
	}
	return b.Flush()
}

// printed yields the lines of snapshot n, each good until the next.
func (t *Trace) printed(n int, locations bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		w, step := t.weaveAt(n)
		h := t.Header()
		// The lines of a dump already hold whatever locations it was printed with.
		locations := locations && !h.Inferred
		file := ir.String(h.Name).String()
		var c cursor
		var line []byte
		for _, s := range w.strands {
			if !s.aliveAt(step) || s.flags&LocationOnly != 0 && !locations {
				continue
			}
			line = appendIndented(line[:0], c.advance(s.flags), w.lineText(s.id))
			if locations && s.flags&Tail != 0 {
				line = appendLocation(line, file, w.line(s.id).Loc)
			}
			if line = append(line, '\n'); !yield(line) {
				return
			}
		}
	}
}

func appendIndented(b []byte, depth int, text string) []byte {
	if text == "" {
		return b
	}
	for range depth {
		b = append(b, "  "...)
	}
	return append(b, text...)
}

func appendLocation(b []byte, file string, loc Location) []byte {
	switch {
	case loc.Text != "":
		return fmt.Appendf(b, " loc(%s)", loc.Text)
	case loc.Line > 0:
		return fmt.Appendf(b, " loc(%s:%d:%d)", file, loc.Line, loc.Column)
	default:
		return append(b, " loc(unknown)"...)
	}
}

// Lines yields the lines of snapshot n in the order of [Trace.TextWithLocations].
func (t *Trace) Lines(n int) iter.Seq2[LineID, Line] {
	return func(yield func(LineID, Line) bool) {
		w, step := t.weaveAt(n)
		for _, s := range w.strands {
			if s.aliveAt(step) && !yield(s.id, w.line(s.id)) {
				return
			}
		}
	}
}

// EditsBetween reports whether all that step n changed lies between two lines. It costs what the step changed.
func (t *Trace) EditsBetween(n int, first, last LineID) bool {
	w, step := t.weaveAt(n)
	positions := w.positions()
	if first < 1 || last < 1 || int(max(first, last)) >= len(positions) || positions[first] == 0 ||
		positions[first] > positions[last] {
		return false
	}
	outside := func(id LineID) bool {
		return positions[id] != 0 && (positions[id] <= positions[first] || positions[id] >= positions[last])
	}
	before, at := w.bounds(int(step))
	for id := before.linesEnd + 1; id <= at.linesEnd; id++ {
		if outside(LineID(id)) {
			return false
		}
	}
	return !slices.ContainsFunc(w.erasedBy(int(step)), outside)
}

// Between returns the text of snapshot n from one of its lines to a later one. It costs what lies between them.
func (t *Trace) Between(n int, first, last LineID) (lines []string) {
	w, step := t.weaveAt(n)
	positions := w.positions()
	for _, s := range w.strands[positions[first]-1 : positions[last]] {
		if s.shownAt(step) {
			lines = append(lines, w.lineText(s.id))
		}
	}
	return lines
}

// Rows returns at most limit rows of snapshot n after skipping offset, and how many lines it has in all.
func (t *Trace) Rows(n, offset, limit int) (rows []Row, total int) {
	return t.find(n, offset, limit, nil)
}

// Search returns the first rows of snapshot n that contain query, at most limit, and how many do.
func (t *Trace) Search(n int, query string, limit int) (rows []Row, total int) {
	return t.find(n, 0, limit, func(w *weave, id LineID) bool { return strings.Contains(w.lineText(id), query) })
}

// Locate returns the first row of an op in snapshot n, if it is there.
func (t *Trace) Locate(n int, op OpID) (Row, bool) {
	rows, _ := t.find(n, 0, 1, func(w *weave, id LineID) bool { return op != 0 && w.record(id).op == op })
	if len(rows) == 0 {
		return Row{}, false
	}
	return rows[0], true
}

// find returns a page of the rows of snapshot n that match, or of all if matches is nil, and how many there are.
func (t *Trace) find(n, offset, limit int, matches func(*weave, LineID) bool) (rows []Row, total int) {
	w, step := t.weaveAt(n)
	var c cursor
	for _, s := range w.strands {
		if !s.shownAt(step) {
			continue
		}
		depth := c.advance(s.flags)
		if matches == nil || matches(w, s.id) {
			if total++; total > offset && len(rows) < limit {
				rows = append(rows, w.row(place{s, c.line, c.line, depth}, Context))
			}
		}
	}
	return rows, total
}

// SearchSteps returns, in order, the steps that add or remove a line containing query.
func (t *Trace) SearchSteps(query string) []int {
	w, last := t.weaveAt(immortal)
	hit := make([]bool, last+1)
	for _, s := range w.strands {
		if s.flags&LocationOnly != 0 || !strings.Contains(w.lineText(s.id), query) {
			continue
		}
		for _, n := range [...]int32{s.birth, s.death} {
			if n <= last {
				hit[n] = true
			}
		}
	}
	var steps []int
	for n := 1; n < len(hit); n++ {
		if hit[n] {
			steps = append(steps, n)
		}
	}
	return steps
}
