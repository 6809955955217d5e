package engine

import (
	"context"
	"sync"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// Checks holds the verdicts reached so far on a trace's steps. They are not stored: a later release may test harder.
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
	Same           int `json:"same"`
	Differ         int `json:"differ"`
	NotChecked     int `json:"notChecked"`
	Unchanged      int `json:"unchanged,omitempty"`
	FirstDiffering int `json:"firstDiffering,omitempty"` // a step, or 0
}

// Total is the number of steps that have a verdict.
func (t Tally) Total() int { return t.Same + t.Differ + t.NotChecked + t.Unchanged }

// Checks returns a place for the verdicts on a trace's steps, which has none yet.
func (e *Engine) Checks(trace *snapshots.Trace) *Checks {
	checker := check.New(trace, e.Dialects(), check.Options{})
	return &Checks{trace: trace, checker: checker, verdicts: map[int]check.Verdict{}}
}

// Trace returns the trace whose steps are checked.
func (c *Checks) Trace() *snapshots.Trace { return c.trace }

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
	case check.Unchanged:
		c.tally.Unchanged++
	case check.Differs:
		c.tally.Differ++
		if c.tally.FirstDiffering == 0 || step < c.tally.FirstDiffering {
			c.tally.FirstDiffering = step
		}
	}
	return nil
}

// Advance reaches a verdict on one step, and then for about the given time on the earliest that
// have none. So checking goes on only for as long as somebody keeps asking.
func (c *Checks) Advance(ctx context.Context, step int, further time.Duration) error {
	err := c.reach(ctx, step)
	for end := time.Now().Add(further); err == nil && time.Now().Before(end) && c.next() > 0; {
		err = c.reach(ctx, c.next())
	}
	return err
}
