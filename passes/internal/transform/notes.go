package transform

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A note lists no more than this, so that a script's trace grows with its steps and not with their square.
const (
	maxNotedHandles  = 64
	maxNotedEntities = 200
)

// A step is one run of a transform op.
type step struct {
	op *ir.Op
	// number is the step's place in the trace. It is 0 until the step is recorded, which happens when the first step
	// nested in it begins, or else when it ends.
	number int
	// lost is set once the op has replaced payload that a live handle cannot follow.
	lost *ir.Diagnostic
}

// noteHandles shows the handles beside the running step.
func (s *state) noteHandles() {
	running := s.step
	// An op of a library is in no snapshot, so the page finds it by its place.
	if at, ok := ir.FileLocOf(running.op.Loc()); ok {
		s.rw.Note("script-at", func(rewrite.NoteContext) string { return fmt.Sprintf("%s:%d", at.File, at.Line) })
	}
	s.rw.Note(script.NoteHandles, func(c rewrite.NoteContext) string {
		s.shownVersion = s.version
		if running.number == 0 {
			running.number = c.Step
		}
		text, _ := json.Marshal(s.notedHandles(c)) // Strings and numbers always encode.
		return string(text)
	})
}

// noteOutcome adds what the running step has yet to show. If steps were nested in it, that makes a further step.
func (s *state) noteOutcome(err error) {
	d := diagnosticOf(err)
	// A failure is shown where it arose, and not again by each sequence that it ends.
	failedHere := d != nil && d != s.shownFailure
	if failedHere {
		s.shownFailure = d
		s.rw.Note("diagnostics", func(rewrite.NoteContext) string { return describe(d) })
	}
	if s.step.number != 0 && (failedHere || err == nil && s.version != s.shownVersion) {
		s.noteHandles()
	}
}

func (s *state) notedHandles(c rewrite.NoteContext) []script.NotedHandle {
	var handles []*handle
	for _, f := range s.frames {
		handles = append(handles, f.handles[max(0, len(f.handles)-maxNotedHandles):]...)
	}
	rows := []script.NotedHandle{}
	for _, h := range handles[max(0, len(handles)-maxNotedHandles):] {
		row := script.NotedHandle{Name: h.value.String(), Type: h.value.Type().String()}
		if owner := h.frame.current; owner != nil && sequenceOf(owner) != sequenceOf(s.step.op) &&
			sequenceOf(owner) != nil {
			row.Name += " in @" + sequenceOf(owner).SymbolName()
		}
		if h.invalid != nil {
			row.ConsumedAt = h.invalid.by.number
		} else {
			listPayload(&row, s.head(h), c)
			row.More = max(0, h.size-maxNotedEntities)
		}
		rows = append(rows, row)
	}
	return rows
}

// head returns the entities of a handle that a note lists. It brings the rest up to date only once many have gone.
func (s *state) head(h *handle) payload {
	p := s.tracker.current(h.payload[:min(len(h.payload), 2*maxNotedEntities)])
	if len(p) < min(h.size, maxNotedEntities) {
		p = s.current(h)
	}
	return p[:min(len(p), maxNotedEntities)]
}

func sequenceOf(op *ir.Op) *ir.Op { return op.Enclosing(ir.FunctionLike) }

func listPayload(row *script.NotedHandle, p payload, c rewrite.NoteContext) {
	for _, e := range p {
		switch {
		case e.Op != nil:
			row.Ops = append(row.Ops, c.OpID(e.Op))
		case e.Value != nil:
			row.Values = append(row.Values, e.String())
		default:
			row.Params = append(row.Params, e.String())
		}
	}
}

func describe(d *ir.Diagnostic) string {
	return strings.Join(lists.Map(append([]*ir.Diagnostic{d}, d.Notes...), (*ir.Diagnostic).Error), "\n")
}
