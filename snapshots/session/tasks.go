package session

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/irexplorer/irexplorer/internal/panics"
	"github.com/irexplorer/irexplorer/internal/work"
)

// A task is a piece of the engine's work that is going on: a parse, a run or a question.
type task struct {
	work.Account
	stop  context.CancelCauseFunc
	ended chan struct{}
}

// tasks are those of one Manager.
type tasks struct {
	gate   work.Gate
	mu     sync.Mutex
	active []*task // oldest first
}

// patience is how long a task that has been stopped is waited for.
const patience = 500 * time.Millisecond

// A strandedError is the cause of a task that has been stopped but has not ended, in some computation that cannot be
// interrupted. It still owns whatever it was given.
type strandedError struct{ error }

func (e strandedError) Unwrap() error { return e.error }

// perform carries out a task, and returns soon after ctx ends, the server closes or memory runs out, whatever the task
// does. Done is called once it has really ended, so that a stranded one still counts against its budget.
func perform[T any](ctx context.Context, m *Manager, done func(), do func(context.Context) (T, error)) (T, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(m.lifetime, func() { stop(errShutdown) })()
	t := &task{Account: work.Account{Gate: &m.tasks.gate}, stop: stop, ended: make(chan struct{})}
	m.tasks.add(t)
	var answer T
	var err error
	go func() {
		defer close(t.ended)
		defer done()
		defer m.tasks.remove(t)
		err = panics.Catch(func() (err error) {
			answer, err = do(work.WithAccount(ctx, &t.Account))
			return err
		})
	}()
	select {
	case <-t.ended:
	case <-ctx.Done():
		select {
		case <-t.ended:
		case <-time.After(patience):
			var nothing T
			return nothing, strandedError{context.Cause(ctx)}
		}
	}
	if bug, ok := err.(*panics.Error); ok { //nolint:errorlint // One that is wrapped has been logged by the engine.
		m.config.Log.Error("the engine panicked", "cause", bug.Value, "stack", bug.Stack)
	}
	if err != nil && ctx.Err() != nil {
		return answer, context.Cause(ctx)
	}
	return answer, err
}

func (ts *tasks) add(t *task) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.active = append(ts.active, t)
}

func (ts *tasks) remove(t *task) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.active = slices.DeleteFunc(ts.active, func(other *task) bool { return other == t })
}

// greediest returns the task that has taken the most memory, or among equals the newest, or nil.
func (ts *tasks) greediest() (found *task) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range ts.active {
		if found == nil || t.Spent.Load() >= found.Spent.Load() {
			found = t
		}
	}
	return found
}
