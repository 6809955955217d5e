// Package check tells whether the steps of a Trace keep the program's meaning. It runs each function that a step
// changed, before and after, on seeded inputs, and requires that the outcome after refines the one before. That is
// testing and not proof.
//
// Start with [Checker.Step]. outline.go cuts the changed functions out of a snapshot, inputs.go chooses what to run them
// on, and compare.go runs them.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A Kind is one of the verdicts.
type Kind string

// The verdicts.
const (
	Same       Kind = "same"
	Differs    Kind = "differs"
	NotChecked Kind = "not checked"
	Unchanged  Kind = "unchanged"
)

// A Verdict is what the check found of one step.
type Verdict struct {
	Kind Kind `json:"verdict"`
	// Inputs is on how many the step was the same. It is 0 for a step that changed no code that could run.
	Inputs int `json:"inputs,omitempty"`
	// Reason is what differs, or why the step was not checked.
	Reason string `json:"reason,omitempty"`

	// The rest is set for a step that differs: the function, the smallest input found, and the outcomes, a line each.
	Function string   `json:"function,omitempty"`
	Input    []string `json:"input,omitempty"`
	Before   []string `json:"before,omitempty"`
	After    []string `json:"after,omitempty"`
	// Args is the input as [Run] takes it.
	Args []string `json:"-"`
}

func (v Verdict) String() string {
	switch {
	case v.Kind != Same:
		return string(v.Kind) + ": " + v.Reason
	case v.Inputs == 0:
		return "same: no code that can run has changed"
	case v.Inputs == 1:
		return "same on 1 input"
	}
	return fmt.Sprintf("same on %d inputs", v.Inputs)
}

func notChecked(format string, args ...any) Verdict {
	return Verdict{Kind: NotChecked, Reason: fmt.Sprintf(format, args...)}
}

// and joins the verdicts on two parts of a step.
func (v Verdict) and(other Verdict) Verdict {
	switch {
	case v.Kind == Differs || v.Kind == NotChecked && other.Kind != Differs:
		return v
	case other.Kind == Same:
		other.Inputs += v.Inputs
	}
	return other
}

// The defaults of [Options].
const (
	DefaultInputs = 48
	DefaultFuel   = 200_000
)

// Options say how hard to look. A zero takes its default.
type Options struct {
	// Inputs is how many to try on a function, unless it has so few that all are tried.
	Inputs int
	// Fuel bounds one run, as in [interp.Config].
	Fuel int64
	Seed uint64
}

// A Checker checks the steps of one Trace, which may still be growing. It is safe for many goroutines, and works for
// one at a time.
type Checker struct {
	trace    *snapshots.Trace
	dialects *ir.Registry
	options  Options
	turn     chan struct{} // full while a step is being checked

	first, latest *outline
	plans         *lru.Cache[string, *plan]
	// modules has, by their text, the latest excerpts: what one step leaves is what the next starts from.
	modules *lru.Cache[string, *module]
}

// New returns a Checker. It does no work until it is asked.
func New(trace *snapshots.Trace, dialects *ir.Registry, options Options) *Checker {
	options.Inputs, options.Fuel = cmp.Or(options.Inputs, DefaultInputs), cmp.Or(options.Fuel, DefaultFuel)
	c := &Checker{trace: trace, dialects: dialects, options: options, turn: make(chan struct{}, 1)}
	c.plans, _ = lru.New[string, *plan](4) // It fails only for a size below 1.
	c.modules, _ = lru.New[string, *module](3)
	return c
}

// Step checks step n, and fails only if ctx ends. Steps are cheapest in rising order.
func (c *Checker) Step(ctx context.Context, n int) (Verdict, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return Verdict{}, ctx.Err()
	}
	verdict := c.step(ctx, n)
	if ctx.Err() != nil {
		c.modules.Purge() // Their last outcomes were cut short.
		return Verdict{}, ctx.Err()
	}
	return verdict, nil
}

func (c *Checker) step(ctx context.Context, n int) Verdict {
	if n < 1 || n > c.trace.Len() {
		return notChecked("there is no step %d", n)
	}
	if !c.trace.Step(n).Changed {
		if c.latest != nil && c.latest.step == n-1 {
			unchanged := *c.latest
			unchanged.step, c.latest = n, &unchanged
		}
		return Verdict{Kind: Same}
	}
	if c.first == nil {
		c.first = outlineOf(c.trace, 0)
		c.latest = c.first
	}
	before := c.latest
	if before.step != n-1 {
		before = outlineOf(c.trace, n-1)
	}
	after, changed := before.next(c.trace)
	c.latest = after

	verdict := Verdict{Kind: Same}
	for _, name := range changed {
		if verdict = verdict.and(c.part(ctx, before, after, name)); verdict.Kind == Differs {
			break
		}
	}
	return verdict
}

// part checks what a step did to one part of the module.
func (c *Checker) part(ctx context.Context, before, after *outline, name string) Verdict {
	if before.parts[name] == nil && name != looseOps {
		return Verdict{Kind: Same} // It matters only to those that use it, which have changed too.
	}
	sides, err := c.excerpts(before, after, name)
	if err != nil {
		return notChecked("%v", err)
	}
	entries := sides[0].entriesIn(name)
	// In a nested module, the functions whose text has changed are run, or all if none has.
	edited := slices.DeleteFunc(slices.Clone(entries), func(path string) bool {
		return len(entries) == 1 || sides[1].entries[path] != nil && sameText(sides[0].entries[path].op, sides[1].entries[path].op)
	})
	if len(edited) > 0 {
		entries = edited
	}
	verdict := Verdict{Kind: Same}
	for _, path := range entries {
		old, changed := sides[0].entries[path], sides[1].entries[path]
		switch {
		case changed == nil && old.op.IsPublic():
			verdict = verdict.and(notChecked("%s is gone", path))
		case changed != nil:
			own := c.compare(ctx, sides, name, path)
			if own.Kind != Same && !old.op.IsPublic() {
				own = c.throughCallers(ctx, before, after, name, path, own)
			}
			verdict = verdict.and(own)
		}
	}
	return verdict
}

// throughCallers judges a private function that differs or cannot be run by itself. A pass may rely on what its callers
// pass, so it is at fault only if a public function shows it.
func (c *Checker) throughCallers(ctx context.Context, before, after *outline, name string, path string, alone Verdict) Verdict {
	called := false
	for _, caller := range append(before.users(name), name) {
		sides, err := c.excerpts(before, after, caller)
		if err != nil {
			continue
		}
		for _, outer := range sides[0].entriesIn(caller) {
			called = called || outer != path
			if sides[0].entries[outer].op.IsPublic() && sides[1].entries[outer] != nil {
				if verdict := c.compare(ctx, sides, caller, outer); verdict.Kind == Differs {
					return verdict
				}
			}
		}
	}
	if alone.Kind == Differs && called {
		return notChecked("%s is private, and differs only on arguments that no caller was seen to pass", path)
	}
	return alone
}

func (c *Checker) excerpts(before, after *outline, name string) (sides [2]excerpt, err error) {
	for i, o := range [...]*outline{before, after} {
		if sides[i], err = c.excerpt(o, name); err != nil {
			return sides, fmt.Errorf("snapshot %d does not parse: %w", o.step, err)
		}
	}
	return sides, nil
}

func (c *Checker) excerpt(o *outline, name string) (excerpt, error) {
	text, lines := o.cut(name)
	m, cached := c.modules.Get(text)
	if !cached {
		var err error
		if m, err = parse(text, c.dialects); err != nil {
			return excerpt{}, err
		}
		c.modules.Add(text, m)
	}
	return excerpt{m, lines}, nil
}
