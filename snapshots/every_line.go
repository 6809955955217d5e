package snapshots

import "iter"

// EveryLine yields each version of each line, oldest first, with the step that wrote it.
func (t *Trace) EveryLine() iter.Seq2[int, Line] {
	return func(yield func(int, Line) bool) {
		j := t.view()
		for i, record := range j.lines.all() {
			if !yield(int(record.birth), j.line(LineID(i+1))) {
				return
			}
		}
	}
}
