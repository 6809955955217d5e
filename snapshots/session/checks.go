package session

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// Checks holds the verdicts reached so far on a session's steps. They are not stored: a later release may test harder.
type Checks struct {
	trace   *snapshots.Trace
	checker *check.Checker

	mu       sync.Mutex
	verdicts map[int]check.Verdict
	swept    int // every step up to this one has its verdict
	tally    Tally
}

// A Tally counts verdicts.
type Tally struct {
	Same, Differ, NotChecked int
	FirstDiffering           int // a step, or 0
}

// Total is the number of steps that have a verdict.
func (t Tally) Total() int { return t.Same + t.Differ + t.NotChecked }

// Checks returns what is known of the session's steps. Manager.CheckSteps adds to it.
func (s *Session) Checks() *Checks {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checks == nil || s.checks.trace != s.trace {
		s.checks = &Checks{trace: s.trace, checker: check.New(s.trace, all.Dialects(), check.Options{}), verdicts: map[int]check.Verdict{}}
	}
	return s.checks
}

// Of returns a step's verdict, if it has one yet.
func (c *Checks) Of(step int) (check.Verdict, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	verdict, ok := c.verdicts[step]
	return verdict, ok
}

// Tally counts the verdicts so far.
func (c *Checks) Tally() Tally {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tally
}

// next returns the first step without a verdict, or 0.
func (c *Checks) next() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; c.swept < c.trace.Len(); c.swept++ {
		if _, known := c.verdicts[c.swept+1]; !known {
			return c.swept + 1
		}
	}
	return 0
}

func (c *Checks) reach(ctx context.Context, step int) error {
	if _, known := c.Of(step); known || step < 1 || step > c.trace.Len() {
		return nil
	}
	verdict, err := c.checker.Step(ctx, step)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.verdicts[step]; known {
		return nil
	}
	c.verdicts[step] = verdict
	switch verdict.Kind {
	case check.Same:
		c.tally.Same++
	case check.NotChecked:
		c.tally.NotChecked++
	case check.Differs:
		c.tally.Differ++
		if c.tally.FirstDiffering == 0 || step < c.tally.FirstDiffering {
			c.tally.FirstDiffering = step
		}
	}
	return nil
}

// CheckSteps reaches a verdict on one step, and then for about the given time on the earliest that
// have none. So checking goes on only for as long as somebody keeps asking.
func (m *Manager) CheckSteps(ctx context.Context, s *Session, step int, further time.Duration) error {
	c := s.Checks()
	return m.within(ctx, m.checkers, func(ctx context.Context) error {
		err := c.reach(ctx, step)
		for end := time.Now().Add(further); err == nil && time.Now().Before(end) && c.next() > 0; {
			err = c.reach(ctx, c.next())
		}
		return err
	})
}

// A Trial is a run of one function of a snapshot.
type Trial struct {
	Functions []check.Function // all that could be run
	Function  check.Function
	Args      []string
	check.Execution
}

// Try runs a function of a snapshot, by default the first. Unless there is an argument for each
// parameter it uses examples. With an error, the Trial holds as much as was settled.
func (m *Manager) Try(ctx context.Context, s *Session, step int, function string, args []string) (Trial, error) {
	var t Trial
	err := m.Query(ctx, func(ctx context.Context) (err error) {
		if t.Functions, err = check.Functions(s.Trace(), all.Dialects(), step); err != nil {
			return invalid("step", "%v", err)
		}
		if len(t.Functions) == 0 {
			return invalid("function", "this snapshot has no function with a body")
		}
		t.Function = t.Functions[max(0, slices.IndexFunc(t.Functions, func(f check.Function) bool { return f.Name == function }))]
		if t.Args = args; len(args) != len(t.Function.Params) {
			t.Args = nil
			for _, param := range t.Function.Params {
				t.Args = append(t.Args, param.Example)
			}
		}
		execution, err := check.Run(ctx, s.Trace(), all.Dialects(), step, t.Function.Name, t.Args)
		if err != nil {
			return invalid("args", "%v", err)
		}
		t.Execution = *execution
		return nil
	})
	return t, err
}
