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
func ask[T any](ctx context.Context, s *Server, question func(context.Context) (T, error)) (T, error) {
	return session.Ask(ctx, s.sessions, question)
}

// explain asks about the op on a line of a step's text.
func (s *Server) explain(ctx context.Context, found *session.Session, step, line int) (engine.Explanation, error) {
	op, err := engine.OpAt(found.Trace(), step, line)
	if err != nil {
		return engine.Explanation{}, err
	}
	return ask(ctx, s, func(ctx context.Context) (engine.Explanation, error) {
		return s.engine.Explain(ctx, found.Run(), engine.Question{Step: step, Op: op})
	})
}

func (s *Server) runFunction(
	ctx context.Context, found *session.Session, step int, c check.Call,
) (engine.Trial, error) {
	return ask(ctx, s, func(ctx context.Context) (engine.Trial, error) {
		return s.engine.Try(ctx, found.Trace(), step, c)
	})
}

func (s *Server) checkSteps(ctx context.Context, found *session.Session, step int, further time.Duration) error {
	return s.sessions.Background(ctx, func(ctx context.Context) error {
		return s.sessions.Checks(found).Advance(ctx, step, further)
	})
}

// graph draws a log in a dialect whose syntax is unknown too, as far as its labels tell.
func (s *Server) graph(ctx context.Context, t *snapshots.Trace, from, step int, op snapshots.OpID) (flow.Graph, error) {
	return ask(ctx, s, func(ctx context.Context) (flow.Graph, error) {
		module, _ := s.module(ctx, t, step)
		return flow.Read(t, module, from, step, op), nil
	})
}

func (s *Server) module(ctx context.Context, t *snapshots.Trace, step int) (*ir.Op, error) {
	file, err := s.engine.UnverifiedSnapshot(ctx, t, step)
	if err != nil {
		return nil, err
	}
	return file.Module, nil
}

func (s *Server) lanes(
	ctx context.Context, found *session.Session, from, step int, op snapshots.OpID,
) (lanes.Lanes, error) {
	request := lanes.Request{Trace: found.Trace(), From: from, To: step, Op: op, Dialects: s.engine.Dialects()}
	const mostAncestors = 8 // each is parsed
	for id := found.Info().Parent; id != "" && len(request.Ancestors) < mostAncestors; {
		parent, err := s.sessions.Get(ctx, id)
		if err != nil {
			break // it has been deleted, or has expired
		}
		request.Ancestors = append(request.Ancestors, parent.Trace())
		id = parent.Info().Parent
	}
	return ask(ctx, s, func(ctx context.Context) (answer lanes.Lanes, err error) {
		request.Parse = func(t *snapshots.Trace, step int) (*ir.Op, error) { return s.module(ctx, t, step) }
		err = panics.Catch(func() error {
			answer, err = lanes.Describe(ctx, request)
			return err
		})
		// The analysis bears with much that is not valid in the middle of another compiler's pass, but not with all.
		for _, n := range []int{from, step} {
			if _, panicked := errors.AsType[*panics.Error](err); panicked {
				_, invalid := s.engine.Snapshot(ctx, request.Trace, n)
				err = cmp.Or(invalid, err)
			}
		}
		return answer, err
	})
}
