package session

import (
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots"
)

// An Attempt is what one pattern, fold or other rule of a pass says of one op.
type Attempt struct {
	Pass    string `json:"pass"` // as a pipeline spells it
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Matches bool   `json:"matches"`
	Reason  string `json:"reason,omitempty"` // why it does not
}

// Why tries, on the op on a line of a step's text, every rule of the session's passes. The pass that
// takes the next step comes first; a session with no pass is asked about canonicalize.
func (m *Manager) Why(ctx context.Context, s *Session, step, line int) ([]Attempt, error) {
	trace := s.Trace()
	if _, err := OpAt(trace, step, line); err != nil {
		return nil, err
	}
	var attempts []Attempt
	err := m.query(ctx, func(ctx context.Context) error {
		rw := rewrite.New(ctx, rewrite.Options{Explain: true, Disabled: s.Info().Disabled})
		subject := trialOp{manager: m, trace: trace, step: step, line: line}
		for _, text := range passesToAsk(trace, step) {
			pipeline, err := passes.Registry().Parse(text)
			if err != nil || len(pipeline.Stages) == 0 || pipeline.Stages[0].Instance.Rules == nil {
				continue
			}
			op, err := subject.get()
			if err != nil {
				return err
			}
			for _, rule := range pipeline.Stages[0].Instance.Rules(op) {
				if slices.ContainsFunc(attempts, func(a Attempt) bool { return a.Name == rule.Name }) {
					continue
				}
				if op, err = subject.get(); err != nil {
					return err
				}
				var result rewrite.Result
				if err := rw.Run(func() error { result = rw.Try(rule, op); return nil }); err != nil {
					return err
				}
				attempts = append(attempts, Attempt{text, rule.Name, rule.Summary, result.OK(), result.Reason()})
				if result.OK() {
					subject.op = nil
				}
			}
		}
		return nil
	})
	return attempts, err
}

func passesToAsk(trace *snapshots.Trace, step int) []string {
	var texts []string
	if next, ok := passAfter(trace, step); ok {
		texts = append(texts, next.Text)
	}
	for _, pass := range trace.Passes() {
		if !slices.Contains(texts, pass.Text) {
			texts = append(texts, pass.Text)
		}
	}
	if len(texts) == 0 {
		return []string{"canonicalize"}
	}
	return texts
}

// A trialOp is an op of a snapshot to try rules on. A rule that declines leaves it as it was, so the
// snapshot is parsed again only after one that applied.
type trialOp struct {
	manager    *Manager
	trace      *snapshots.Trace
	step, line int
	op         *ir.Op
}

func (t *trialOp) get() (*ir.Op, error) {
	if t.op != nil {
		return t.op, nil
	}
	file, err := t.manager.config.parseSnapshot(t.trace, t.step)
	if err != nil {
		return nil, err
	}
	id, _ := OpAt(t.trace, t.step, t.line)
	head, _ := t.trace.Locate(t.step, id)
	for op := range file.Module.PreOrder() {
		if int(op.Pos.Line) == head.New {
			t.op = op
			return op, nil
		}
	}
	return nil, invalid("line", "there is no op on line %d of step %d", t.line, t.step)
}

// parseSnapshot reads a snapshot again. Each op's Pos is its line in that snapshot.
func (c Config) parseSnapshot(trace *snapshots.Trace, step int) (*asm.File, error) {
	config := asm.Config{Registry: passes.Registry().Dialects(), AllowUnregistered: true, MaxInput: c.MaxInput, MaxNesting: c.MaxDepth}
	file, err := asm.Parse("snapshot", []byte(trace.Text(step)), config)
	if err != nil {
		return nil, invalid("step", "the built-in engine cannot read step %d: %v", step, err)
	}
	return file, nil
}

// query answers a question that needs a parsed snapshot. It takes a place in the queue but no
// worker, so that it does not wait behind long runs.
func (m *Manager) query(ctx context.Context, ask func(context.Context) error) error {
	release, err := m.admit()
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, m.config.RunTime)
	defer cancel()
	return ask(ctx)
}
