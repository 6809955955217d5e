package session

import (
	"context"

	"github.com/irexplorer/irexplorer/internal/parallel"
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

// A place in the queue is held from before an input is parsed, which can be dear, until its run is over.
type place struct{ queue turns }

// admit takes a place, or refuses at once.
func (m *Manager) admit() (*place, error) {
	select {
	case m.places <- struct{}{}:
		return &place{m.places}, nil
	default:
		return nil, ErrBusy
	}
}

// leave gives the place up, unless it has been handed on.
func (p *place) leave() {
	if p.queue != nil {
		p.queue.giveBack()
	}
}

// handOn returns the place for another to leave.
func (p *place) handOn() *place {
	next := *p
	p.queue = nil
	return &next
}

// work waits for a worker, and then performs the actions within the time limit.
func (m *Manager) work(ctx context.Context, r *engine.Recording, actions []engine.Action, started func()) error {
	if err := m.workers.take(ctx); err != nil {
		return err
	}
	started()
	ctx, cancel := context.WithTimeoutCause(ctx, m.config.RunTime, m.config.timeLimit())
	defer cancel()
	_, err := perform(ctx, m, m.workers.giveBack, func(ctx context.Context) (struct{}, error) {
		parallel.Background()
		return struct{}{}, r.Perform(ctx, actions)
	})
	return err
}

// begin has the engine read an input, within the time of one run.
func (m *Manager) begin(ctx context.Context, in engine.Input) (*engine.Recording, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, m.config.RunTime, m.config.timeLimit())
	defer cancel()
	return perform(ctx, m, func() {}, func(ctx context.Context) (*engine.Recording, error) {
		return m.engine.Begin(ctx, in)
	})
}

// Ask puts a question to the engine, within a Manager's budgets. Questions have turns of their own, so that they
// neither wait behind long runs nor keep runs out of the queue.
func Ask[T any](ctx context.Context, m *Manager, question func(context.Context) (T, error)) (T, error) {
	return inTurn(ctx, m, m.questions, question)
}

// Background is [Ask] for work that nobody waits for, such as checking steps. It has fewer turns.
func (m *Manager) Background(ctx context.Context, do func(context.Context) error) error {
	_, err := inTurn(ctx, m, m.background, func(ctx context.Context) (struct{}, error) { return struct{}{}, do(ctx) })
	return err
}

// inTurn waits for a turn, and then works. Both together have the time of one run.
func inTurn[T any](ctx context.Context, m *Manager, t turns, do func(context.Context) (T, error)) (none T, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, m.config.RunTime, m.config.timeLimit())
	defer cancel()
	if t.take(ctx) != nil {
		return none, ErrBusy
	}
	return perform(ctx, m, t.giveBack, do)
}
