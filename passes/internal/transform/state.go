package transform

import (
	"fmt"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// The limits of a script.
const (
	maxEntities = 1 << 22 // in one handle
	maxDepth    = 512     // of sequences that run within each other
)

type entity = script.Entity

// A payload is what one handle points to. Once a handle has it, it is not changed in place.
type payload []entity

func ofOps(ops ...*ir.Op) payload {
	return lists.Map(ops, func(op *ir.Op) entity { return entity{Op: op} })
}

func ofValues(values ...*ir.Value) payload {
	return lists.Map(values, func(v *ir.Value) entity { return entity{Value: v} })
}

func (p payload) ops() []*ir.Op { return lists.Map(p, func(e entity) *ir.Op { return e.Op }) }

func number(n int64) entity { return entity{Param: ir.IntOf(ir.I64, n)} }

func (p payload) distinct() payload {
	seen := make(map[entity]bool, len(p))
	return lists.Filter(p, func(e entity) bool {
		isFirst := !seen[e]
		seen[e] = true
		return isFirst
	})
}

// A handle is a value of the script while its block runs.
type handle struct {
	value   *ir.Value
	frame   *frame
	payload payload
	// stale is set while payload lists something that was replaced or erased.
	stale bool
	// size is the length of payload once it is up to date.
	size int
	// shadows is the handle of the same value in an outer frame. A sequence may run within itself, as an action.
	shadows *handle
	// invalid says why the handle may no longer be used, or is nil.
	invalid *invalidation
}

// A frame is a block of the script that is running.
type frame struct {
	handles []*handle
	// current is the op that the block has reached.
	current *ir.Op
}

// state is a run of a script.
type state struct {
	env    *pass.Env
	rw     *rewrite.Rewriter
	passes *pass.Registry
	// root and trailing are the arguments of a top-level op that has no operands.
	root     *ir.Op
	trailing []payload
	// ownHandlesOnly makes consuming a handle leave the others alone.
	ownHandlesOnly bool

	behaviours map[string]behaviour
	canonical  *rewrite.PatternSet // made on first use

	frames  []*frame
	handles map[*ir.Value]*handle
	// holders counts how often each handle, stale or not, points to each op and value.
	holders map[entity]map[*handle]int
	tracker tracker
	// step is the innermost transform op that is running.
	step *step
	// version counts the changes to handles. The last notes showed shownVersion and shownFailure.
	version, shownVersion int
	shownFailure          *ir.Diagnostic
}

// newState returns a state with no handles.
func newState(env *pass.Env, passes *pass.Registry, root *ir.Op) *state {
	s := &state{
		env: env, rw: env.Rewriter, passes: passes, root: root, behaviours: behaviours(),
		handles: map[*ir.Value]*handle{}, holders: map[entity]map[*handle]int{},
	}
	s.tracker = tracker{
		state: s, replacements: map[*ir.Value]*ir.Value{}, successors: map[entity]entity{},
		bodyMovedTo: map[*ir.Op]*ir.Op{},
	}
	return s
}

// payloadOf returns what a value of the script points to now.
func (s *state) payloadOf(v *ir.Value) payload { return s.current(s.handles[v]) }

func (s *state) current(h *handle) payload {
	if h.stale {
		h.payload, h.stale = s.tracker.current(h.payload), false
	}
	return h.payload
}

func (s *state) payloadsOf(values []*ir.Value) []payload { return lists.Map(values, s.payloadOf) }

// bind gives values of the innermost frame their payloads, which must fit their types.
func (s *state) bind(values []*ir.Value, payloads []payload) error {
	f := s.frames[len(s.frames)-1]
	for i, v := range values {
		if len(payloads[i]) > maxEntities {
			return tooMany(v)
		}
		h := &handle{value: v, frame: f, payload: s.tracker.current(payloads[i]), shadows: s.handles[v]}
		h.size = len(h.payload)
		for _, e := range h.payload {
			if !script.Allows(v.Type(), e) {
				return withEntity(diagnoseValue(v, ir.Error, "%v is of type %v, so it cannot point to %v", v, v.Type(),
					e), e, "this is the payload")
			}
			s.hold(h, e, 1)
		}
		f.handles, s.handles[v] = append(f.handles, h), h
		s.version++
	}
	return nil
}

func tooMany(v *ir.Value) error {
	return diagnoseValue(v, ir.Error, "%v would point to more than the limit of %d entities", v, maxEntities)
}

func (s *state) hold(h *handle, e entity, times int) {
	if e.Param != nil {
		return
	}
	if s.holders[e] == nil {
		s.holders[e] = map[*handle]int{}
	}
	s.holders[e][h] += times
}

// enter starts a block of the script with these arguments. The caller defers leave, even if it fails.
func (s *state) enter(b *ir.Block, args []payload) error {
	s.frames = append(s.frames, &frame{})
	if len(s.frames) > maxDepth {
		return b.Parent().Errorf("runs deeper within other sequences than the limit of %d", maxDepth)
	}
	return s.bind(b.Args(), args)
}

func (s *state) leave() {
	for _, h := range s.frames[len(s.frames)-1].handles {
		for _, e := range s.tracker.current(h.payload) {
			delete(s.holders[e], h)
		}
		if h.shadows == nil {
			delete(s.handles, h.value)
		} else {
			s.handles[h.value] = h.shadows
		}
	}
	s.frames = s.frames[:len(s.frames)-1]
}

// gather appends each of more to the result at its position. Unless flatten is set, each must be one entity; gather
// returns the position of the first that is not, or -1.
func gather(results, more []payload, flatten bool) int {
	for i, p := range more {
		if !flatten && len(p) != 1 {
			return i
		}
		if len(results[i]) <= maxEntities { // Past that, binding it fails.
			results[i] = append(results[i], p...)
		}
	}
	return -1
}

func diagnoseValue(v *ir.Value, severity ir.Severity, format string, args ...any) *ir.Diagnostic {
	if v.Op() != nil {
		return v.Op().Diagnose(severity, format, args...)
	}
	if loc, ok := ir.FileLocOf(v.Loc()); ok {
		return &ir.Diagnostic{
			Severity: severity, File: loc.File, Line: int(loc.Line), Column: int(loc.Column),
			Message: fmt.Sprintf(format, args...),
		}
	}
	return v.Block().Parent().Diagnose(severity, format, args...)
}

// withEntity adds a note at an op or a value.
func withEntity(d *ir.Diagnostic, e entity, format string, args ...any) *ir.Diagnostic {
	switch {
	case e.Op != nil:
		return d.WithNote(e.Op, format, args...)
	case e.Value != nil:
		d.Notes = append(d.Notes, diagnoseValue(e.Value, ir.Note, format, args...))
	}
	return d
}
