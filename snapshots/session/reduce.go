package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// Reduce forks a session to the smallest input that keeps a fault, or to the best that the time of a run allows.
func (m *Manager) Reduce(ctx context.Context, owner string, s *Session, goal engine.Goal) (*Session, error) {
	if s.Info().State == Running {
		return nil, ErrRunning
	}
	best, err := Ask(ctx, m, func(ctx context.Context) (engine.Reduction, error) {
		return m.engine.Reduce(ctx, s.Run(), goal, nil)
	})
	if errors.Is(err, engine.ErrNoFault) {
		return nil, engine.Invalid("step", "%v", err)
	}
	if best.Source == "" || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	origin := fmt.Sprintf("Reduced to %d ops, keeping %s.", best.Ops, best.Keeps)
	if err != nil {
		origin += " The time ran out, so reducing it again may give less."
	}
	return m.Fork(ctx, owner, s, engine.Fork{Input: best.Stored(), Origin: origin})
}
