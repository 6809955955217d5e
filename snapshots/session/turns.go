package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// turns lets so many pieces of work go on at once.
type turns chan struct{}

// take waits for a turn, which must then be given back.
func (t turns) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t turns) giveBack() { <-t }

// admit takes a place in the queue, or refuses at once. It covers parsing too, which can be dear.
func (m *Manager) admit() (release func(), err error) {
	select {
	case m.places <- struct{}{}:
		return m.places.giveBack, nil
	default:
		return nil, ErrBusy
	}
}

// work waits for a worker, and then performs the actions within the time limit.
func (m *Manager) work(ctx context.Context, r *engine.Recording, actions []engine.Action, started func()) error {
	if err := m.workers.take(ctx); err != nil {
		return err
	}
	defer m.workers.giveBack()
	started()
	limit := fmt.Errorf("the run took longer than the limit of %v (--run-time)", m.config.RunTime)
	ctx, cancel := context.WithTimeoutCause(ctx, m.config.RunTime, limit)
	defer cancel()
	return r.Perform(ctx, actions)
}

// Query puts a question to the engine, within the budgets. Questions have turns of their own, so that they neither
// wait behind long runs nor keep runs out of the queue.
func (m *Manager) Query(ctx context.Context, ask func(context.Context) error) error {
	return m.within(ctx, m.questions, ask)
}

// Background is Query for work that nobody waits for, such as checking steps. It has fewer turns.
func (m *Manager) Background(ctx context.Context, work func(context.Context) error) error {
	return m.within(ctx, m.background, work)
}

// within waits for a turn, and then works. Both together have the time of one run.
func (m *Manager) within(ctx context.Context, t turns, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, m.config.RunTime, ErrBusy)
	defer cancel()
	if err := t.take(ctx); err != nil {
		return err
	}
	defer t.giveBack()
	err := work(ctx)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return engine.Invalid("step", "that took longer than the limit of %v (--run-time)", m.config.RunTime)
	}
	return err
}
