package snapshots

import (
	"fmt"

	"github.com/irexplorer/irexplorer/internal/align"
)

// RowKind tells what a diff did to a row.
type RowKind uint8

// The kinds of row.
const (
	Context   RowKind = iota // in both snapshots
	Removed                  // in the old one only
	Added                    // in the new one only
	MovedFrom                // where a moved op was
	MovedTo                  // where it is now
	Folded                   // stands for Count unchanged lines, starting at Old and New
)

func (k RowKind) String() string {
	return [...]string{"context", "removed", "added", "moved-from", "moved-to", "folded"}[k]
}

// Row is a line as a view shows it.
type Row struct {
	Kind     RowKind
	Old, New int // line numbers from 1, or 0 on the side where the line is absent
	Depth    int // levels of indentation, of two spaces each
	Text     string
	Op       OpID
	Flags    LineFlags
	Birth    int // the step that wrote this version of the line
	Count    int // of a Folded row
}

// place is a line with its position: a Row that has not yet paid for its text.
type place struct {
	strand
	old, new, depth int
}

func (w *weave) row(p place, kind RowKind) Row {
	return Row{
		Kind: kind, Old: p.old, New: p.new, Depth: p.depth,
		Text: w.lineText(p.id), Op: w.record(p.id).op, Flags: p.flags, Birth: int(p.birth),
	}
}

// Diff returns the rows that lead from one snapshot to another, in either direction. Unchanged
// lines further than context from a change are folded, unless context is negative. A line whose
// indentation alone changes is unchanged, and has its new depth.
func (t *Trace) Diff(from, to, context int) []Row {
	w, last := t.weaveAt(max(from, to))
	oldStep, newStep := int32(max(0, min(from, int(last)))), int32(max(0, min(to, int(last))))
	if context < 0 || context > len(w.strands) {
		context = len(w.strands)
	}
	d := differ{weave: w, context: context}
	var before, after cursor
	for _, s := range w.strands {
		inOld, inNew := s.shownAt(oldStep), s.shownAt(newStep)
		switch {
		case inOld && inNew:
			if len(d.removed)+len(d.added) > 0 {
				d.endHunk()
			}
			before.advance(s.flags)
			depth := after.advance(s.flags)
			d.unchanged(place{s, before.line, after.line, depth})
		case inOld:
			depth := before.advance(s.flags)
			d.removed = append(d.removed, place{s, before.line, 0, depth})
		case inNew:
			depth := after.advance(s.flags)
			d.added = append(d.added, place{s, 0, after.line, depth})
		}
	}
	d.endHunk()
	d.fold()
	markMoves(d.rows)
	return d.rows
}

// differ turns a scan of the weave into rows.
type differ struct {
	*weave
	context int
	rows    []Row

	removed, added []place // the hunk being gathered

	trailing int     // unchanged lines still to show after the last change
	held     int     // unchanged lines met since those
	first    place   // the first of them
	recent   []place // a ring of the last context of them
	oldest   int     // where the ring starts
}

func (d *differ) unchanged(p place) {
	if d.trailing > 0 {
		d.trailing--
		d.rows = append(d.rows, d.row(p, Context))
		return
	}
	if d.held == 0 {
		d.first = p
	}
	d.held++
	if len(d.recent) < d.context {
		d.recent = append(d.recent, p)
	} else if d.context > 0 {
		d.recent[d.oldest] = p
		if d.oldest++; d.oldest == d.context {
			d.oldest = 0
		}
	}
}

// release shows the lines held back, folding all but the last few.
func (d *differ) release() {
	if hidden := d.held - len(d.recent); hidden > 0 {
		d.rows = append(d.rows,
			Row{Kind: Folded, Old: d.first.old, New: d.first.new, Depth: d.first.depth, Count: hidden})
	}
	for i := range d.recent {
		d.rows = append(d.rows, d.row(d.recent[(d.oldest+i)%len(d.recent)], Context))
	}
	d.held, d.recent, d.oldest = 0, d.recent[:0], 0
}

// fold deals with the lines after the last change, which lead up to nothing.
func (d *differ) fold() {
	if d.context < len(d.strands) {
		d.recent = d.recent[:0]
	}
	d.release()
}

func (d *differ) changed(places []place, kind RowKind) {
	for _, p := range places {
		d.release()
		d.rows = append(d.rows, d.row(p, kind))
		d.trailing = d.context
	}
}

// endHunk emits the hunk, in which lines that were only made again count as unchanged.
func (d *differ) endHunk() {
	i, j := 0, 0
	if len(d.removed) > 0 && len(d.added) > 0 {
		for _, pair := range align.Common(d.texts(d.removed), d.texts(d.added)) {
			d.changed(d.removed[i:pair.A], Removed)
			d.changed(d.added[j:pair.B], Added)
			same := d.added[pair.B]
			same.old = d.removed[pair.A].old
			d.unchanged(same)
			i, j = pair.A+1, pair.B+1
		}
	}
	d.changed(d.removed[i:], Removed)
	d.changed(d.added[j:], Added)
	d.removed, d.added = d.removed[:0], d.added[:0]
}

func (d *differ) texts(places []place) []string {
	texts := make([]string, len(places))
	for i, p := range places {
		texts[i] = d.lineText(p.id)
	}
	return texts
}

// markMoves finds the ops that left one place and came to another.
func markMoves(rows []Row) {
	left := map[OpID]*Row{}
	for i := range rows {
		if r := &rows[i]; r.Kind == Removed && r.Op != 0 && left[r.Op] == nil {
			left[r.Op] = r
		}
	}
	moved := map[OpID]bool{}
	for _, r := range rows {
		was := left[r.Op]
		if r.Kind != Added || was == nil {
			continue
		}
		// The flag is on the later version, whichever way the diff runs.
		later := r
		if was.Birth > r.Birth {
			later = *was
		}
		if later.Flags&Moved != 0 || r.Flags&Head != 0 && was.Text == r.Text {
			moved[r.Op] = true
		}
	}
	for i := range rows {
		switch r := &rows[i]; {
		case r.Kind == Removed && moved[r.Op]:
			r.Kind = MovedFrom
		case r.Kind == Added && moved[r.Op]:
			r.Kind = MovedTo
		}
	}
}

// Unified returns the diff between two snapshots as `diff -u` would, or "" if there is none. Since
// indentation is no change, a region that moved to another depth needs `patch --ignore-whitespace`.
func (t *Trace) Unified(from, to, context int) string {
	rows := t.Diff(from, to, context)
	var out []byte
	oldLines, newLines := 0, 0 // before the hunk
	for len(rows) > 0 {
		if rows[0].Kind == Folded {
			oldLines, newLines, rows = oldLines+rows[0].Count, newLines+rows[0].Count, rows[1:]
			continue
		}
		var body []byte
		oldCount, newCount, changed := 0, 0, false
		for ; len(rows) > 0 && rows[0].Kind != Folded; rows = rows[1:] {
			r, sign := rows[0], byte(' ')
			switch {
			case r.New == 0:
				sign, changed = '-', true
			case r.Old == 0:
				sign, changed = '+', true
			}
			oldCount, newCount = oldCount+min(r.Old, 1), newCount+min(r.New, 1)
			body = append(appendIndented(append(body, sign), r.Depth, r.Text), '\n')
		}
		if changed {
			out = fmt.Appendf(out, "@@ -%s +%s @@\n%s", lineRange(oldLines, oldCount), lineRange(newLines, newCount),
				body)
		}
		oldLines, newLines = oldLines+oldCount, newLines+newCount
	}
	if len(out) == 0 {
		return ""
	}
	return fmt.Sprintf("--- step %d\n+++ step %d\n%s", from, to, out)
}

// lineRange spells count lines that follow so many. An empty range is named by the line before it.
func lineRange(before, count int) string {
	return fmt.Sprintf("%d,%d", before+min(count, 1), count)
}
