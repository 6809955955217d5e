package session

import (
	"context"
	"errors"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
)

// ParseSnapshot reads a snapshot again, within the limits on an input. Call it from a [Manager.Query].
// Each op's Pos is its line in that snapshot.
func (m *Manager) ParseSnapshot(trace *snapshots.Trace, step int) (*asm.File, error) {
	file, err := m.config.parse("snapshot", trace.Text(step))
	if err != nil {
		return nil, invalid("step", "the built-in engine cannot read step %d: %v", step, err)
	}
	return file, nil
}

// Query answers a question that needs a parsed snapshot. Questions have turns of their own, so that
// they neither wait behind long runs nor keep runs out of the queue.
func (m *Manager) Query(ctx context.Context, ask func(context.Context) error) error {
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
