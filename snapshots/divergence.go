package snapshots

import "slices"

// Divergence returns the first snapshot at which two traces differ, in their text or in the name of
// the step that made it. If one only goes on for longer, that is its first extra step.
func Divergence(a, b *Trace) (step int, found bool) {
	if a.Text(0) != b.Text(0) {
		return 0, true
	}
	x, y := a.view(), b.view()
	common := min(x.lastStep(), y.lastStep())
	for n := 1; n <= common; n++ {
		s, u := x.step(n), y.step(n)
		if s.Kind != u.Kind || s.Name != u.Name || s.Op != u.Op {
			return n, true
		}
		// Different edits may still come to the same text, which is dearer to compare.
		if !slices.Equal(x.edits(n), y.edits(n)) && a.Text(n) != b.Text(n) {
			return n, true
		}
	}
	if x.lastStep() != y.lastStep() {
		return common + 1, true
	}
	return 0, false
}

// edit is an insertion or erasure in terms that two traces have in common.
type edit struct {
	erased      bool
	text, after string
}

func (j *journal) edits(n int) []edit {
	before, at := j.bounds(n)
	var edits []edit
	for id := LineID(before.linesEnd) + 1; id <= LineID(at.linesEnd); id++ {
		e := edit{text: j.lineText(id)}
		if after := j.record(id).after; after != 0 {
			e.after = j.lineText(after)
		}
		edits = append(edits, e)
	}
	for _, id := range j.erasedBy(n) {
		edits = append(edits, edit{erased: true, text: j.lineText(id)})
	}
	return edits
}
