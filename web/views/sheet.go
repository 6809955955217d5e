package views

import (
	"strconv"

	"github.com/irexplorer/irexplorer/snapshots"
)

// A sheet is the part of a listing that is on the page, with how it is drawn.
type sheet struct {
	*Frame
	window[entry]
	split   bool
	virtual bool
	changed bool // the listing has a changed line somewhere
	terse   bool // on a phone, only the lines near a change are shown
	blame   bool
	input   bool // the lines are the user's own text
	foreign bool // or those of another file, which cannot be selected
	// pointedLine is pointed at by its number, and the ops by their first lines.
	pointedLine int
	pointed     map[snapshots.OpID]bool
	hit         int // which match of the search is in focus, from 1
	hits        int
}

// cut takes from a listing the rows to render: all of a short one, and otherwise those around the
// line with the focus key, the selection, the first change with the sought text or the first change.
func (f *Frame) cut(l listing, focus string) *sheet {
	s, sh := f.State, &sheet{Frame: f, split: l.split}
	sh.total = l.length()
	sh.focus, sh.changed = l.firstChange()
	first, last, ranged := l.selection(s.get("lines"))
	if row, ok := l.rowOf(focus); ok {
		sh.focus = row
	} else if ranged {
		sh.focus = first
	} else if row, ok := l.changeWith(s.sought()); ok {
		sh.focus = row
	}

	size := sh.total
	if sh.virtual = sh.total > longListing; sh.virtual {
		size = s.windowSize()
	}
	sh.offset = s.windowStart(sh.focus, size, sh.total)
	sh.rows = l.slice(sh.offset, size)
	for i := range sh.rows {
		sh.rows[i].selected = ranged && first <= sh.offset+i && sh.offset+i <= last
	}
	return sh
}

func (f *Frame) diffListing(whole bool) listing {
	s := f.State
	return newListing(f.Trace.Diff(s.From, s.Step, contextLines), rowsOf(f.Trace, s.Step), s, whole || s.Step == s.From)
}

// cutAtHit is cut with the focus on the current match, given the lines that match the search, if any do.
func (f *Frame) cutAtHit(l listing, hits []int, focus string) *sheet {
	if len(hits) == 0 {
		return f.cut(l, focus)
	}
	hit := (max(number(f.State.query, "hit", 1), 1)-1)%len(hits) + 1
	sh := f.cut(l, "R"+strconv.Itoa(hits[hit-1]))
	sh.hit, sh.hits = hit, len(hits)
	return sh
}

// classes are those of a line's element.
func (sh *sheet) classes(e entry, l line) string {
	s, classes := sh.State, "line"+looks[l.Kind].class
	starts := sh.input || l.Flags&snapshots.Head != 0
	if sh.pointed[l.Op] && starts || l.New > 0 && l.New == sh.pointedLine {
		classes += " pointed"
	}
	if e.selected && !sh.foreign || s.get("lines") == "" && s.Op != 0 && l.Op == s.Op && starts {
		classes += " selected"
	}
	return classes
}

// looks has the sign and the classes of each kind of row.
var looks = map[snapshots.RowKind]struct{ sign, class string }{
	snapshots.Added:     {"+", " added"},
	snapshots.Removed:   {"−", " removed"},
	snapshots.MovedTo:   {"↳", " moved added"},
	snapshots.MovedFrom: {"↱", " moved removed"},
}

func sign(kind snapshots.RowKind) string { return looks[kind].sign }
