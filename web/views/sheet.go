package views

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/irexplorer/irexplorer/snapshots"
)

// A sheet is the part of a listing that is on the page, with how it is drawn.
type sheet struct {
	window[entry]
	split   bool
	virtual bool
	changed bool // the listing has a changed line somewhere
	blame   bool
	input   bool // the lines are the user's own text
	pointed map[snapshots.OpID]bool
	hit     int // which match of the search is in focus, from 1
	hits    int
}

// cut takes from a listing the rows to render: all of a short one, and otherwise those around the
// line with the focus key, the selection, the first change with the sought text or the first change.
func cut(l listing, s State, focus string) *sheet {
	sh := &sheet{split: l.split}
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

func (w *Workspace) diffListing(whole bool) listing {
	s := w.State
	return newListing(w.Trace.Diff(s.From, s.Step, contextLines), rowsOf(w.Trace, s.Step), s, whole || s.Step == s.From)
}

// sheet returns the code of the open view, or nil if it has none.
func (w *Workspace) sheet() *sheet {
	switch w.State.view() {
	case viewDiff, viewLanes:
		return w.placeGaps(cut(w.diffListing(false), w.State, ""))
	case viewModule:
		return w.moduleSheet()
	case viewRun:
		return w.trialSheet()
	case viewInput:
		return w.inputSheet()
	case viewCompare:
		if w.Other != nil {
			return w.comparisonSheet()
		}
	}
	return nil
}

func (w *Workspace) moduleSheet() *sheet {
	var hits []int
	if query := w.State.get("q"); query != "" {
		rows, _ := w.Trace.Search(w.State.Step, query, math.MaxInt)
		for _, row := range rows {
			hits = append(hits, row.New)
		}
	}
	sh := cutAtHit(w.diffListing(true), w.State, hits, "")
	sh.blame = !sh.split
	return sh
}

// cutAtHit is cut with the focus on the current match, given the lines that match the search, if any do.
func cutAtHit(l listing, s State, hits []int, focus string) *sheet {
	if len(hits) == 0 {
		return cut(l, s, focus)
	}
	hit := (max(s.number("hit", 1), 1)-1)%len(hits) + 1
	sh := cut(l, s, "R"+strconv.Itoa(hits[hit-1]))
	sh.hit, sh.hits = hit, len(hits)
	return sh
}

// inputSheet shows the user's own text, each line tied to the op that starts on it.
func (w *Workspace) inputSheet() *sheet {
	source := strings.Split(strings.TrimSuffix(w.Trace.Header().Source, "\n"), "\n")
	var hits []int
	if query := w.State.get("q"); query != "" {
		for i, text := range source {
			if strings.Contains(text, query) {
				hits = append(hits, i+1)
			}
		}
	}
	fetch := func(offset, limit int) []snapshots.Row {
		rows := make([]snapshots.Row, limit)
		for i := range rows {
			rows[i] = snapshots.Row{New: offset + i + 1, Text: strings.TrimSuffix(source[offset+i], "\r")}
		}
		for _, l := range w.Trace.Lines(0) {
			if i := int(l.Loc.Line) - 1 - offset; l.Flags&snapshots.Head != 0 && i >= 0 && i < limit {
				rows[i].Op = cmp.Or(rows[i].Op, l.Op)
			}
		}
		return rows
	}
	whole := entry{right: line{Row: snapshots.Row{Old: 1, New: 1}}, span: len(source)}
	focus := ""
	if w.State.get("lines") == "" {
		focus = "R" + strconv.Itoa(historyOf(w.Trace, cmp.Or(w.State.Op, w.step().OpID)).InputLine)
	}
	sh := cutAtHit(listing{entries: []entry{whole}, fetch: fetch}, w.State, hits, focus)
	sh.input, sh.pointed = true, map[snapshots.OpID]bool{w.step().OpID: w.step().OpID != 0}
	// A history is a scan of the Trace, so only a small one gives one for every line.
	for i := 0; i < len(sh.rows) && w.small(); i++ {
		l := &sh.rows[i].right
		for _, change := range historyOf(w.Trace, l.Op).Changes {
			if change.Kind == snapshots.ChangeErased {
				l.remark = "gone at step " + strconv.Itoa(change.Step) + ", " + w.Trace.Step(change.Step).Name
			}
		}
	}
	return sh
}

// comparisonSheet is the diff from the other run's result to this one's. Their ops are unrelated, so it compares text.
func (w *Workspace) comparisonSheet() *sheet {
	last := w.Trace.Len()
	before, after := w.Other.Trace.Text(w.Other.Trace.Len()), w.Trace.Text(last)
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines) // its own edits always apply

	var rows []snapshots.Row
	oldLine, newLine := 1, 1
	fold := func(count int) {
		if count > 0 {
			rows = append(rows, snapshots.Row{Kind: snapshots.Folded, Old: oldLine, New: newLine, Count: count})
			oldLine, newLine = oldLine+count, newLine+count
		}
	}
	for _, hunk := range unified.Hunks {
		fold(hunk.FromLine - oldLine)
		for _, l := range hunk.Lines {
			text := strings.TrimLeft(l.Content, " ")
			row := snapshots.Row{Old: oldLine, New: newLine, Depth: (len(l.Content) - len(text)) / 2, Text: strings.TrimSuffix(text, "\n")}
			switch l.Kind {
			case udiff.Delete:
				row.Kind, row.New = snapshots.Removed, 0
			case udiff.Insert:
				row.Kind, row.Old = snapshots.Added, 0
			}
			oldLine, newLine = oldLine+min(row.Old, 1), newLine+min(row.New, 1)
			rows = append(rows, row)
		}
	}
	fold(strings.Count(after, "\n") + 1 - newLine)

	s := w.State
	s.From, s.Step = -1, last
	return cut(newListing(rows, rowsOf(w.Trace, last), s, false), s, "")
}

// classes are those of a line's element.
func (sh *sheet) classes(e entry, l line, s State) string {
	classes := "line"
	switch l.Kind {
	case snapshots.Added:
		classes += " added"
	case snapshots.Removed:
		classes += " removed"
	case snapshots.MovedTo:
		classes += " moved added"
	case snapshots.MovedFrom:
		classes += " moved removed"
	}
	starts := sh.input || l.Flags&snapshots.Head != 0
	if sh.pointed[l.Op] && starts {
		classes += " pointed"
	}
	if e.selected || s.get("lines") == "" && s.Op != 0 && l.Op == s.Op && starts {
		classes += " selected"
	}
	return classes
}

func sign(kind snapshots.RowKind) string {
	return [...]string{snapshots.Removed: "−", snapshots.Added: "+", snapshots.MovedFrom: "↱", snapshots.MovedTo: "↳", snapshots.Folded: ""}[kind]
}
