package snapshots

import (
	"cmp"
	"iter"
	"slices"
	"sync"
	"unsafe"

	"github.com/irexplorer/irexplorer/internal/blob"
)

// Trace is the record of a run. It is safe to read from many goroutines while it is being written.
// A method that takes a step's index treats one out of range as the nearest that exists.
type Trace struct {
	mu      sync.Mutex
	header  Header
	journal journal
	done    bool
	failure *Failure
	generic *Trace
	// constants are shared with the twin.
	constants *blob.Table
	packer    *packer // set by [Builder.PackAhead]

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

// Generic returns the Trace whose snapshots to parse. For another compiler, whose custom syntax only it can read,
// that is a twin in MLIR's generic form, with the same steps and op ids but no notes. Ops that custom syntax
// leaves out have lines only there. For built-in passes and logs it is t itself.
func (t *Trace) Generic() *Trace {
	t.mu.Lock()
	defer t.mu.Unlock()
	return cmp.Or(t.generic, t)
}

// Len returns the number of steps so far. The snapshots are 0 to Len.
func (t *Trace) Len() int { return t.Status().Steps }

// Status returns how far the Trace has come.
func (t *Trace) Status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	j := &t.journal
	return Status{
		Steps: j.lastStep(), HasInput: j.steps.len() > 0, Done: t.done, Failure: t.failure,
		Warnings: slices.Clip(j.warnings),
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

// Size estimates the bytes of memory that the Trace takes once it has been viewed.
func (t *Trace) Size() int {
	j := t.view()
	owned, _ := t.constants.Bytes()
	shared := len(t.Header().Source) + owned // with the twin
	size := shared + j.text.bytes() + j.locations.bytes() + j.values.bytes() + j.noteData.bytes() +
		j.lines.bytes() + j.erased.bytes() + j.steps.bytes() + j.events.bytes() +
		cap(j.notes)*int(unsafe.Sizeof(noteRecord{})) +
		j.lines.len()*int(unsafe.Sizeof(strand{}))
	for _, dump := range j.dumps {
		size += len(dump)
	}
	if twin := t.Generic(); twin != t {
		size += twin.Size() - shared
	}
	return size
}
