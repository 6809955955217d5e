package web

import (
	"context"
	"time"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// ask puts a question to the engine within the server's budgets.
func ask[T any](ctx context.Context, s *Server, question func(context.Context) (T, error)) (answer T, err error) {
	err = s.sessions.Query(ctx, func(ctx context.Context) error {
		answer, err = question(ctx)
		return err
	})
	return answer, err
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
	ctx context.Context, found *session.Session, step int, function string, args []string,
) (engine.Trial, error) {
	return ask(ctx, s, func(ctx context.Context) (engine.Trial, error) {
		return s.engine.Try(ctx, found.Trace(), step, function, args)
	})
}

func (s *Server) checkSteps(ctx context.Context, found *session.Session, step int, further time.Duration) error {
	return s.sessions.Background(ctx, func(ctx context.Context) error {
		return s.sessions.Checks(found).Advance(ctx, step, further)
	})
}
