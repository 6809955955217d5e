package views

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

// Diff is the view of what changed.
func Diff(f *Frame) View {
	sh := diffSheet(f)
	return View{sh.diff(), sh.options(), sh}
}

func diffSheet(f *Frame) *sheet {
	// A failure changes no line, so its op is shown instead.
	if step := f.step(); step.Kind == snapshots.KindFailure && !step.Changed && !f.State.ranged() {
		if row, found := f.Trace.Locate(step.Index, step.OpID); found {
			sh := f.cut(f.diffListing(true), "R"+strconv.Itoa(row.New))
			sh.pointed = map[snapshots.OpID]bool{step.OpID: true}
			return sh
		}
	}
	sh := f.cut(f.diffListing(false), "")
	sh.terse = sh.changed && !sh.virtual
	return sh.withScopes()
}

// Module is the view of the whole snapshot, with who wrote each line.
func Module(f *Frame) View {
	var hits []int
	if query := f.State.get("q"); query != "" {
		rows, _ := f.Trace.Search(f.State.Step, query, math.MaxInt)
		for _, row := range rows {
			hits = append(hits, row.New)
		}
	}
	focus := ""
	if f.State.Op != 0 && f.State.get("lines") == "" {
		row, _ := f.Trace.Locate(f.State.Step, f.State.Op)
		focus = "R" + strconv.Itoa(row.New)
	}
	sh := f.cutAtHit(f.diffListing(true), hits, focus)
	sh.blame = !sh.split
	return View{sh.render(), sh.options(), sh}
}

// Input is the view of the user's own text.
func Input(f *Frame) View {
	sh := inputSheet(f)
	return View{sh.render(), sh.options(), sh}
}

// inputSheet ties each line to the op that starts on it.
func inputSheet(f *Frame) *sheet {
	source := strings.Split(strings.TrimSuffix(f.Trace.FoldedSource(), "\n"), "\n")
	var hits []int
	if query := f.State.get("q"); query != "" {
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
		for _, l := range f.Trace.Lines(0) {
			if i := int(l.Loc.Line) - 1 - offset; l.Flags&snapshots.Head != 0 && i >= 0 && i < limit {
				rows[i].Op = cmp.Or(rows[i].Op, l.Op)
			}
		}
		return rows
	}
	whole := entry{right: line{Row: snapshots.Row{Old: 1, New: 1}}, span: len(source)}
	focus := ""
	if f.State.get("lines") == "" {
		focus = "R" + strconv.Itoa(historyOf(f.Trace, cmp.Or(f.State.Op, f.step().OpID)).InputLine)
	}
	sh := f.cutAtHit(listing{entries: []entry{whole}, fetch: fetch}, hits, focus)
	sh.input, sh.pointed = true, map[snapshots.OpID]bool{f.step().OpID: f.step().OpID != 0}
	// A history is a scan of the Trace, so only a small one gives one for every line.
	for i := 0; i < len(sh.rows) && f.small(); i++ {
		l := &sh.rows[i].right
		for _, change := range historyOf(f.Trace, l.Op).Changes {
			if change.Kind == snapshots.ChangeErased {
				l.remark = "gone at step " + strconv.Itoa(change.Step) + ", " + f.Trace.Step(change.Step).Name
			}
		}
	}
	return sh
}
