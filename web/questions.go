package web

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/irexplorer/irexplorer/internal/panics"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/flow"
	"github.com/irexplorer/irexplorer/snapshots/lanes"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// ask puts a question to the engine within the server's budgets.
func ask[T any](c *call, question func(context.Context) (T, error)) (none T, err error) {
	if c.fault != nil {
		return none, c.fault
	}
	return session.Ask(c.ctx, c.sessions, question)
}

func (c *call) explain(question engine.Question) (engine.Explanation, error) {
	return ask(c, func(ctx context.Context) (engine.Explanation, error) {
		return c.engine.Explain(ctx, c.session.Run(), question)
	})
}

// export asks for a step in another form, such as a test or a rule.
func (c *call) export(form func(context.Context, engine.Run, int) (string, error), step int) (string, error) {
	return ask(c, func(ctx context.Context) (string, error) { return form(ctx, c.session.Run(), step) })
}

func (c *call) runFunction(step int, what check.Call) (engine.Trial, error) {
	return ask(c, func(ctx context.Context) (engine.Trial, error) { return c.engine.Try(ctx, c.trace, step, what) })
}

func (c *call) checkSteps(step int, further time.Duration) error {
	return c.sessions.Background(c.ctx, func(ctx context.Context) error {
		return c.sessions.Checks(c.session).Advance(ctx, step, further)
	})
}

// graph draws a log in a dialect whose syntax is unknown too, as far as its labels tell.
func (c *call) graph(from, step int, op snapshots.OpID) (flow.Graph, error) {
	return ask(c, func(ctx context.Context) (flow.Graph, error) {
		module, _ := c.module(ctx, c.trace, step)
		return flow.Read(c.trace, module, from, step, op), nil
	})
}

func (s *Server) module(ctx context.Context, t *snapshots.Trace, step int) (*ir.Op, error) {
	file, err := s.engine.UnverifiedSnapshot(ctx, t, step)
	if err != nil {
		return nil, err
	}
	return file.Module, nil
}

func (c *call) lanes(from, step int, op snapshots.OpID) (lanes.Lanes, error) {
	request := lanes.Request{Trace: c.trace, From: from, To: step, Op: op, Dialects: c.engine.Dialects()}
	const mostAncestors = 8 // each is parsed
	for id := c.session.Info().Parent; id != "" && len(request.Ancestors) < mostAncestors; {
		parent, err := c.sessions.Get(c.ctx, id)
		if err != nil {
			break // it has been deleted, or has expired
		}
		request.Ancestors = append(request.Ancestors, parent.Trace())
		id = parent.Info().Parent
	}
	return ask(c, func(ctx context.Context) (answer lanes.Lanes, err error) {
		request.Parse = func(t *snapshots.Trace, step int) (*ir.Op, error) { return c.module(ctx, t, step) }
		err = panics.Catch(func() error {
			answer, err = lanes.Describe(ctx, request)
			return err
		})
		// The analysis bears with much that is not valid in the middle of another compiler's pass, but not with all.
		for _, n := range []int{from, step} {
			if _, panicked := errors.AsType[*panics.Error](err); panicked {
				_, invalid := c.engine.Snapshot(ctx, request.Trace, n)
				err = cmp.Or(invalid, err)
			}
		}
		return answer, err
	})
}
