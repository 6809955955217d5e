package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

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
	err = m.Query(ctx, func(ctx context.Context) error {
		file, err := m.ParseSnapshot(trace, step)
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
