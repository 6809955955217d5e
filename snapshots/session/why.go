package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
)

// Why tries, on the op on a line of a step's text, every rule of the session's passes. The pass that
// takes the next step comes first; a session with no pass is asked about canonicalize.
func (m *Manager) Why(ctx context.Context, s *Session, step, line int) ([]pass.Attempt, error) {
	trace := s.Trace()
	id, err := OpAt(trace, step, line)
	if err != nil {
		return nil, err
	}
	pipeline, err := passes.Registry().Parse(passesToAsk(trace, step))
	if err != nil {
		return nil, invalid("pipeline", "only built-in passes can be asked: %v", err)
	}
	var attempts []pass.Attempt
	err = m.query(ctx, func(ctx context.Context) error {
		file, err := m.config.parseSnapshot(trace, step)
		if err != nil {
			return err
		}
		head, _ := trace.Locate(step, id)
		if op := file.OpAt(head.New); op != nil {
			attempts, err = pipeline.Explain(ctx, op)
		}
		return err
	})
	// Several passes erase dead ops; the first one's answer does for all.
	seen := map[string]bool{}
	attempts = slices.DeleteFunc(attempts, func(a pass.Attempt) bool {
		repeated := seen[a.Name]
		seen[a.Name] = true
		return repeated
	})
	for i, a := range attempts {
		if slices.Contains(s.Info().Disabled, a.Name) {
			attempts[i].Applies, attempts[i].Reason = false, "it is disabled in this run"
		}
	}
	return attempts, err
}

func passesToAsk(trace *snapshots.Trace, step int) string {
	var texts []string
	if next, ok := passAfter(trace, step); ok {
		texts = append(texts, next.Text)
	}
	for _, p := range trace.Passes() {
		if !slices.Contains(texts, p.Text) {
			texts = append(texts, p.Text)
		}
	}
	return cmp.Or(strings.Join(texts, ","), "canonicalize")
}

// parseSnapshot reads a snapshot again. Each op's Pos is its line in that snapshot.
func (c Config) parseSnapshot(trace *snapshots.Trace, step int) (*asm.File, error) {
	file, err := c.parse("snapshot", trace.Text(step))
	if err != nil {
		return nil, invalid("step", "the built-in engine cannot read step %d: %v", step, err)
	}
	return file, nil
}

// query answers a question that needs a parsed snapshot. Questions have turns of their own, so that
// they neither wait behind long runs nor keep runs out of the queue.
func (m *Manager) query(ctx context.Context, ask func(context.Context) error) error {
	return m.within(ctx, m.askers, ask)
}

// within waits for one of some turns, and then works. Both together have the time of one run.
func (m *Manager) within(ctx context.Context, turns chan struct{}, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, m.config.RunTime, ErrBusy)
	defer cancel()
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	err := work(ctx)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return invalid("step", "that took longer than the limit of %v (--run-time)", m.config.RunTime)
	}
	return err
}
