package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
)

// A Change tells how to go on from a session. At most one of Source, Apply, Disabled and Probe may be set.
type Change struct {
	Step     *int     `json:"step"`     // to go on from; the last if nil
	Pipeline string   `json:"pipeline"` // to run from there; with Apply, the pass whose pattern it is
	Source   *string  `json:"source"`   // takes the place of that step's text
	Apply    *Apply   `json:"apply"`
	Disabled []string `json:"disabled"` // if not nil, the whole run is repeated without these patterns
	Probe    []int    `json:"probe"`    // if not nil, another compiler's run is repeated with these passes opened
	Fork     bool     `json:"fork"`     // leaves the session as it is, even where it could be extended
}

// Apply names one pattern, and the op to apply it to.
type Apply struct {
	Line    int    `json:"line"` // of the step's text, from 1
	Pattern string `json:"pattern"`
}

// Continue applies a change. Passes that the owner adds at the end extend the session itself;
// anything else makes a fork, so no step is ever lost. It does not wait for the run.
func (m *Manager) Continue(ctx context.Context, owner, id string, c Change) (*Session, error) {
	s, err := m.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	info := s.Info()
	step := info.Steps
	again := c.Disabled != nil || c.Probe != nil
	switch {
	case c.Source != nil && c.Apply != nil, again && (c.Source != nil || c.Apply != nil):
		return nil, invalid("change", "source, apply, disabled and probe exclude each other")
	case again:
		return m.rerun(ctx, owner, s, c)
	case c.Step != nil:
		step = *c.Step
		if err := checkStep(step, info.Steps); err != nil {
			return nil, err
		}
	case info.State == Running:
		return nil, ErrRunning
	}
	if c.Source == nil && c.Apply == nil && !c.Fork {
		if strings.TrimSpace(c.Pipeline) == "" {
			return nil, invalid("pipeline", "name a pass to run")
		}
		if step == info.Steps && !s.shared && s.OwnedBy(owner) {
			if extended, err := m.extend(ctx, s, c.Pipeline); extended || err != nil {
				return s, err
			}
		}
	}
	return m.fork(ctx, owner, s, step, c)
}

func checkStep(step, last int) error {
	if step < 0 || step > last {
		return invalid("step", "there is no step %d: the last is %d", step, last)
	}
	return nil
}

// create records snapshot 0 of a new session, stores it and starts its run. Where there are actions
// they take the pipeline's place, and a leading one by hand is done now, so that a refusal makes no session.
func (m *Manager) create(ctx context.Context, s *Session, in Input, actions []action) (*Session, error) {
	release, err := m.admit()
	if err != nil {
		return nil, err
	}
	launched := false
	defer func() {
		if !launched {
			release()
		}
	}()
	in.Name = cmp.Or(in.Name, defaultName)
	r, err := m.begin(in)
	if err != nil {
		return nil, err
	}
	if actions == nil {
		actions = []action{{Pipeline: in.Pipeline}}
	}
	d := &s.details
	d.Name, d.Pipeline, d.Disabled, d.Compiler, d.Probe = in.Name, r.builder.Trace().Header().Pipeline, in.Disabled, in.Compiler, in.Probe
	d.Actions, d.Libraries = actions, in.Libraries
	if actions[0].Pattern != "" {
		if err := m.work(ctx, r, actions[:1], func() {}); err != nil {
			return nil, invalid("apply", "%v", err)
		}
		actions = actions[1:]
	}
	s.trace, d.State = r.firstView(), Running
	if !r.isOutside() && !slices.ContainsFunc(actions, action.hasWork) {
		r.builder.Finish(nil)
		s.idle, d.State = r, Done
		return s, m.insert(ctx, s)
	}
	if err := m.insert(ctx, s); err != nil {
		return nil, err
	}
	m.launch(s, r, actions, release)
	launched = true
	return s, nil
}

func (a action) hasWork() bool { return strings.TrimSpace(a.Pipeline) != "" }

// extend runs more passes at the end of a session. It reports false if that session cannot go on.
func (m *Manager) extend(ctx context.Context, s *Session, pipeline string) (extended bool, err error) {
	version, d := s.stored()
	if d.State != Done || d.Actions == nil || d.Compiler != "" || s.Trace().Header().Inferred {
		return false, nil
	}
	whole, err := m.joinPipelines(d.Pipeline, pipeline)
	if err != nil {
		return false, err
	}
	release, err := m.admit()
	if err != nil {
		return false, err
	}
	defer func() {
		if !extended {
			release()
		}
	}()
	r := m.takeRecording(ctx, s, d.Actions)
	if r == nil {
		return false, ctx.Err()
	}
	added := action{Pipeline: pipeline}
	d.State, d.Pipeline, d.Actions = Running, whole, append(slices.Clip(d.Actions), added)
	// A request to cancel may have come just as the last run ended.
	if err := m.store.SetStopping(ctx, s.id, false); err != nil {
		return false, err
	}
	if err := m.update(context.WithoutCancel(ctx), s, version, d, nil, time.Now()); err != nil {
		return false, err
	}
	r.builder.Reopen(whole)
	m.launch(s, r, []action{added}, release)
	return true, nil
}

// takeRecording returns a recorder that stands at the session's last step. For a session from the
// store that means a replay, which serves only if this release still takes the very same steps.
func (m *Manager) takeRecording(ctx context.Context, s *Session, actions []action) *recording {
	s.mu.Lock()
	r := s.idle
	s.idle = nil
	s.mu.Unlock()
	if r != nil {
		return r
	}
	r, err := m.beginAgain(s)
	if err != nil || m.work(ctx, r, actions, func() {}) != nil {
		return nil
	}
	if _, differs := snapshots.Divergence(s.Trace(), r.builder.Trace()); differs {
		return nil
	}
	return r
}

func newFork(owner string, parent *Session, step int, origin string) *Session {
	s := newSession(owner, Info{Parent: parent.id, ParentStep: step, Origin: origin})
	if !parent.shared && parent.OwnedBy(owner) {
		s.root = parent.root
	}
	return s
}

// fork starts a session whose input is a step's text.
func (m *Manager) fork(ctx context.Context, owner string, parent *Session, step int, c Change) (*Session, error) {
	info, trace := parent.Info(), parent.Trace()
	in := Input{Name: info.Name, Pipeline: c.Pipeline, Disabled: info.Disabled, Compiler: info.Compiler, Libraries: parent.Libraries()}
	var actions []action
	origin := fmt.Sprintf("Forked at step %d.", step)
	switch inferred := trace.Header().Inferred; {
	case c.Source != nil:
		in.Source, origin = *c.Source, fmt.Sprintf("Edited at step %d.", step)
	case c.Apply != nil && (inferred || info.Compiler != ""):
		return nil, errOutsidePatterns("apply")
	case inferred:
		in.Source = trace.Text(step)
	default:
		in.Source = trace.TextWithLocations(step)
	}
	if c.Apply != nil {
		byHand, err := m.actionByHand(trace, step, c)
		if err != nil {
			return nil, err
		}
		actions, in.Pipeline = []action{byHand}, ""
		origin = fmt.Sprintf("%s applied by hand at step %d.", byHand.Pattern, step)
	} else if pass, ok := passAfter(trace, step); ok && pass.First <= step && c.Pipeline != "" {
		origin += fmt.Sprintf(" That is in the middle of %s; text holds no worklist, so passes start afresh.", pass.Name)
	}
	return m.create(ctx, newFork(owner, parent, step, origin), in, actions)
}

// passAfter returns the pass that takes the step after the given one.
func passAfter(trace *snapshots.Trace, step int) (snapshots.Pass, bool) {
	for _, pass := range trace.Passes() {
		if pass.First <= step+1 && step+1 <= pass.Last {
			return pass, true
		}
	}
	return snapshots.Pass{}, false
}

func (m *Manager) actionByHand(trace *snapshots.Trace, step int, c Change) (action, error) {
	next, _ := passAfter(trace, step)
	a := action{Pipeline: cmp.Or(c.Pipeline, next.Text, "canonicalize"), Pattern: c.Apply.Pattern}
	if a.Pattern == "" {
		return a, invalid("apply", "name a pattern to apply")
	}
	op, err := OpAt(trace, step, c.Apply.Line)
	if err != nil {
		return a, err
	}
	// The fork's input has locations, whose aliases take lines of their own.
	for _, line := range trace.Lines(step) {
		a.Line++
		if line.Op == op {
			break
		}
	}
	a.Pipeline, err = m.joinPipelines("", a.Pipeline)
	return a, err
}

// rerun repeats a session from its input, without some patterns or with some passes opened.
func (m *Manager) rerun(ctx context.Context, owner string, parent *Session, c Change) (*Session, error) {
	_, d := parent.stored()
	in := Input{Name: d.Name, Source: parent.Source(), Pipeline: cmp.Or(c.Pipeline, d.Pipeline), Disabled: c.Disabled, Compiler: d.Compiler, Probe: c.Probe, Libraries: d.Libraries}
	if c.Disabled != nil && parent.Trace().Header().Inferred {
		return nil, errOutsidePatterns("disabled")
	}
	if c.Probe != nil && d.Compiler == "" {
		return nil, invalid("probe", "only a run of another compiler has passes to open")
	}
	if c.Pipeline != "" {
		d.Actions = nil
	}
	origin := "Run again with every pattern."
	if c.Probe != nil {
		origin = "Run again with passes opened into patterns."
	} else if len(c.Disabled) > 0 {
		origin = "Run again without " + strings.Join(c.Disabled, ", ") + "."
	}
	return m.create(ctx, newFork(owner, parent, 0, origin), in, d.Actions)
}

// OpAt returns the op on a line, from 1, of a step's text.
func OpAt(trace *snapshots.Trace, step, line int) (snapshots.OpID, error) {
	rows, _ := trace.Rows(step, max(line, 1)-1, 1)
	if line < 1 || len(rows) == 0 || rows[0].Op == 0 {
		return 0, invalid("line", "there is no op on line %d of step %d", line, step)
	}
	return rows[0].Op, nil
}
