package rewrite

import (
	"context"

	"github.com/irexplorer/irexplorer/internal/work"
	"github.com/irexplorer/irexplorer/ir"
)

// A Kind says what sort of change a step is.
type Kind string

// The kinds of step that the built-in passes make. Stored traces hold these spellings.
const (
	KindPattern       Kind = "pattern"
	KindFold          Kind = "fold"
	KindDead          Kind = "dead"
	KindConstantHoist Kind = "constant-hoist"
	KindConstantMerge Kind = "constant-merge"
	KindCSE           Kind = "cse"
	KindHoist         Kind = "hoist"
	KindSimplify      Kind = "simplify"
	KindPromote       Kind = "promote"
	KindSplit         Kind = "split"
	KindTransform     Kind = "transform"
)

// A Step names one change. The IR is valid before and after it.
type Step struct {
	Kind Kind
	// Name is the same for all steps of one rule, and Summary is that rule's sentence for learners.
	Name, Summary string
	// Op is the op that the step is about, or nil.
	Op *ir.Op
	// Group gathers related steps, like those of one memory slot.
	Group string
	// Nests makes the steps begun within this one steps of their own, with this as their parent; otherwise they are
	// part of it. A step that nests is kept even if it changes nothing.
	Nests bool
}

// A Note is data that a view shows beside a step.
type Note struct {
	Kind string
	// Data is called when the step ends, once new values and blocks have their names, and only if it is recorded.
	Data func(NoteContext) string
}

// A NoteContext lets a note refer to the trace. In a pass that runs on functions side by side, Step is 0 and so is
// the id of an op that the pass made.
type NoteContext struct {
	Step int
	OpID func(*ir.Op) int
}

// Begin opens a step, which [Rewriter.End] closes. If the run was cancelled it does not return, but unwinds to
// [Rewriter.Run]; so a pass need not watch for that.
func (rw *Rewriter) Begin(step Step) {
	select {
	case <-rw.done:
		work.Stop(context.Cause(rw.ctx))
	default:
	}
	rw.step = step
	for _, l := range rw.listeners {
		l.StepBegan(&rw.step)
	}
}

// End closes the innermost open step. One that changed nothing leaves no trace.
func (rw *Rewriter) End() { rw.end(Applied) }

func (rw *Rewriter) end(result Result) {
	for _, l := range rw.listeners {
		if err := l.StepEnded(result); err != nil {
			work.Stop(err)
		}
	}
}

// Do makes change one step, unless the user disabled its name. It reports whether it ran.
func (rw *Rewriter) Do(step Step, change func()) bool {
	if rw.IsDisabled(step.Name) {
		return false
	}
	rw.Begin(step)
	change()
	rw.End()
	return true
}

// Concerns says that the open step is about one result of op, or 0 if it has none, for a pattern that is offered one
// op and works on another.
func (rw *Rewriter) Concerns(op *ir.Op, result int) {
	for _, l := range rw.listeners {
		l.StepConcerns(op, result)
	}
}

// Note attaches data to the open step.
func (rw *Rewriter) Note(kind string, data func(NoteContext) string) {
	for _, l := range rw.listeners {
		l.StepNoted(Note{kind, data})
	}
}

// Run calls pass and returns its error, or the reason that it was stopped.
func (rw *Rewriter) Run(pass func() error) error { return work.Run(pass) }
