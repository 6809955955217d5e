package snapshots

import (
	"context"
	"iter"
	"slices"
	"sync"
	"unsafe"
)

// Trace is the record of a run. It is safe to read from many goroutines while it is being written.
// A method that takes a step's index treats one out of range as the nearest that exists.
type Trace struct {
	mu      sync.Mutex
	header  Header
	journal journal
	done    bool
	failure *Failure
	changed chan struct{} // closed at the next change; nil while nobody waits

	weaveMu sync.Mutex
	weave   *weave
}

// Status tells how far a Trace has come.
type Status struct {
	Steps    int
	HasInput bool     // snapshot 0 is complete
	Done     bool     // finished, whether or not it failed
	Failure  *Failure // why it stopped early, or nil
	Warnings []string
}

func (t *Trace) update(change func(*Trace)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(t)
	t.wake()
}

func (t *Trace) wake() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// view returns the steps that have ended so far.
func (t *Trace) view() journal {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.journal
}

// Header returns what the Trace was made from.
func (t *Trace) Header() Header {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.header
}

// Len returns the number of steps so far. The snapshots are 0 to Len.
func (t *Trace) Len() int { return t.Status().Steps }

// Status returns how far the Trace has come.
func (t *Trace) Status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status()
}

func (t *Trace) status() Status {
	j := &t.journal
	return Status{Steps: j.lastStep(), HasInput: j.steps.len() > 0, Done: t.done, Failure: t.failure, Warnings: slices.Clip(j.warnings)}
}

// Watch returns the status, and a channel that is closed when the Trace next changes in any way.
func (t *Trace) Watch() (Status, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.status(), t.changed
}

// Wait blocks until snapshot n exists, the Trace is done, or ctx is.
func (t *Trace) Wait(ctx context.Context, n int) (Status, error) {
	for {
		status, changed := t.Watch()
		if status.Done || status.HasInput && status.Steps >= n {
			return status, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return status, ctx.Err()
		}
	}
}

// Step returns step n. Step 0 stands for the input, and has only Ops. Do not modify its Events.
func (t *Trace) Step(n int) Step {
	j := t.view()
	if j.steps.len() == 0 {
		return Step{}
	}
	return j.step(j.clamp(n))
}

// Steps yields the steps from first to last, as far as they exist.
func (t *Trace) Steps(first, last int) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		j := t.view()
		for n := max(first, 1); n <= min(last, j.lastStep()); n++ {
			if !yield(j.step(n)) {
				return
			}
		}
	}
}

func (j *journal) clamp(n int) int { return max(0, min(n, j.lastStep())) }

// Passes returns the passes that have begun, in order.
func (t *Trace) Passes() []Pass {
	j := t.view()
	passes := slices.Clone(j.passes)
	last := j.lastStep()
	for i := len(passes) - 1; i >= 0; i-- {
		passes[i].Last, last = last, passes[i].First-1
	}
	return passes
}

// Summary returns the sentence that describes the steps of a name, or "".
func (t *Trace) Summary(name string) string {
	for _, s := range t.view().summaries {
		if s.name == name {
			return s.text
		}
	}
	return ""
}

// MaxOp returns the highest op id in use, so that the writer of a fork can choose new ones.
func (t *Trace) MaxOp() OpID {
	j := t.view()
	var highest OpID
	for _, line := range j.lines.all() {
		highest = max(highest, line.op)
	}
	for _, e := range j.events.all() {
		highest = max(highest, e.Op, e.Other)
	}
	return highest
}

// Size estimates the bytes of memory that the Trace takes once it has been viewed.
func (t *Trace) Size() int {
	j := t.view()
	size := len(t.Header().Source) + j.text.bytes() + j.locations.bytes() + j.values.bytes() + j.noteData.bytes() +
		j.lines.bytes() + j.erased.bytes() + j.steps.bytes() + j.events.bytes() + cap(j.notes)*int(unsafe.Sizeof(noteRecord{})) +
		j.lines.len()*int(unsafe.Sizeof(strand{}))
	for _, dump := range j.dumps {
		size += len(dump)
	}
	return size
}

// Fork starts a new Trace that shares this one's steps up to n, with their line and op ids. The
// pipeline is that of the new Trace.
func (t *Trace) Fork(n int, pipeline string) *Builder {
	j, h := t.view(), t.Header()
	h.Pipeline = pipeline
	return resume(h, j.prefix(j.clamp(n)))
}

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
