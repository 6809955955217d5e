package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// A Change tells how to go on from a session.
type Change struct {
	engine.Change
	Fork bool `json:"fork"` // leaves the session as it is, even where it could be extended
}

// Continue applies a change. Passes that the owner adds at the end extend the session itself;
// anything else makes a fork, so no step is ever lost. It does not wait for the run.
func (m *Manager) Continue(ctx context.Context, owner, id string, c Change) (*Session, error) {
	s, err := m.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	info := s.Info()
	if c.Step == nil && !c.Repeats() && info.State == Running {
		return nil, ErrRunning
	}
	if err := checkLength("pipeline", c.Pipeline, maxPipeline); err != nil {
		return nil, err
	}
	if c.OnlyAddsPasses() && !c.Fork {
		if strings.TrimSpace(c.Pipeline) == "" {
			return nil, engine.Invalid("pipeline", "name a pass to run")
		}
		if !s.shared && s.OwnedBy(owner) && (c.Step == nil || *c.Step == info.Steps) {
			extended, err := m.extend(ctx, s, c.Pipeline)
			if extended || err != nil {
				return s, err
			}
		}
	}
	fork, err := m.engine.Fork(s.Run(), c.Change)
	if err != nil {
		return nil, err
	}
	return m.Fork(ctx, owner, s, fork)
}

// Fork stores a session that goes on from another, and starts its run.
func (m *Manager) Fork(ctx context.Context, owner string, parent *Session, fork engine.Fork) (*Session, error) {
	child := newSession(owner, Info{Parent: parent.id, ParentStep: fork.Step, Origin: fork.Origin})
	if !parent.shared && parent.OwnedBy(owner) {
		child.root = parent.root
	}
	return m.create(ctx, child, fork.Input)
}

// extend runs more passes at the end of a session. It reports false if that session cannot go on.
func (m *Manager) extend(ctx context.Context, s *Session, pipeline string) (extended bool, err error) {
	version, d := s.stored()
	if d.State != Done || d.Actions == nil || !m.engine.Abilities(s.Run()).Extend {
		return false, nil
	}
	if err := checkLength("pipeline", d.Pipeline+pipeline, maxPipeline); err != nil {
		return false, err
	}
	if pipeline, err = m.engine.JoinPipelines(pipeline); err != nil {
		return false, err
	}
	whole, err := m.engine.JoinPipelines(d.Pipeline, pipeline)
	if err != nil {
		return false, err
	}
	place, err := m.admit()
	if err != nil {
		return false, err
	}
	defer place.leave()
	r := m.takeRecording(ctx, s)
	if r == nil {
		return false, ctx.Err()
	}
	added := engine.Action{Pipeline: pipeline}
	d.State, d.Pipeline, d.Actions = Running, whole, append(slices.Clip(d.Actions), added)
	// A request to cancel may have come just as the last run ended.
	if err := m.store.SetStopping(ctx, s.id, false); err != nil {
		return false, err
	}
	if err := m.update(context.WithoutCancel(ctx), s, version, d, nil, time.Now()); err != nil {
		return false, err
	}
	r.Reopen(whole)
	m.launch(s, r, []engine.Action{added}, place)
	return true, nil
}

// takeRecording returns a recording that stands at the session's last step. For a session from the
// store that means a replay, which serves only if this release still takes the very same steps.
func (m *Manager) takeRecording(ctx context.Context, s *Session) *engine.Recording {
	if r := s.takeIdle(); r != nil {
		return r
	}
	run := s.Run()
	r, err := m.begin(ctx, run.Input)
	if err != nil || m.work(ctx, r, run.Actions, func() {}) != nil {
		return nil
	}
	_, _, differs := snapshots.Divergence(run.Trace, r.Trace(), 0, 0)
	if last := run.Trace.Len(); differs || run.Trace.FoldedText(last) != r.Trace().FoldedText(last) {
		return nil
	}
	return r
}
