// Package check tells whether the steps of a Trace keep the program's meaning. It runs each function that a step
// changed, before and after, on seeded inputs, and requires that the outcome after refines the one before. That is
// testing and not proof.
//
// Start with [Checker.Step]. history.go finds what each step changed, batches.go groups the steps, judge.go picks the
// functions to run, inputs.go what to run them on, and compare.go runs them. [Runner] runs a function for a user.
package check

import (
	"cmp"
	"context"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
)

// The defaults of [Options].
const (
	DefaultInputs = 48
	DefaultFuel   = 200_000
)

// Options say how hard to look. A zero takes its default, which is less in a huge module.
type Options struct {
	// Inputs is how many to try on a function, unless it has so few that all are tried.
	Inputs int
	// Fuel bounds an ordinary run, as in [interp.Config]. A function that is known to need more gets it.
	Fuel int64
	Seed uint64
	// Each checks every step by itself, even in a large module.
	Each bool
}

func (o Options) orDefaults() Options {
	o.Inputs, o.Fuel = cmp.Or(o.Inputs, DefaultInputs), cmp.Or(o.Fuel, DefaultFuel)
	return o
}

// hugeModule is the number of ops past which each function gets fewer inputs and less fuel by default.
const hugeModule = 10 * largeModule

// A Checker checks the steps of one Trace, which may still be growing. It is safe for many goroutines, and works for
// one at a time.
type Checker struct {
	trace   *snapshots.Trace
	turn    chan struct{} // full while it works
	history *history
	bench   *bench
	// latest has the verdicts on the steps that were last checked together.
	latest map[int]Verdict
}

// New returns a Checker, which reads snapshots with the given dialects. It does no work until it is asked.
func New(trace *snapshots.Trace, dialects *ir.Registry, options Options) *Checker {
	h := newHistory(trace, dialects)
	b := newBench(options, h.at(0), trace.Header().Source)
	if trace.Step(0).Ops > hugeModule {
		b.options.Inputs, b.options.Fuel = cmp.Or(options.Inputs, DefaultInputs/4), cmp.Or(options.Fuel, DefaultFuel/20)
		b.thrifty = options.Fuel == 0
	}
	b.foreign = trace.Header().Inferred
	return &Checker{trace: trace, turn: make(chan struct{}, 1), history: h, bench: b}
}

// working runs a job when it is the caller's turn.
func (c *Checker) working(ctx context.Context, job func() error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	c.history.ctx = ctx
	err := cmp.Or(job(), ctx.Err())
	if err != nil {
		c.latest = nil
		c.bench.forget() // The last runs were cut short.
	}
	return err
}

// Step checks step n, and fails only if ctx ends. Steps are cheapest in rising order.
func (c *Checker) Step(ctx context.Context, n int) (verdict Verdict, err error) {
	if n < 1 || n > c.trace.Len() {
		return notChecked("there is no step %d", n), nil
	}
	if !c.trace.Step(n).Changed {
		return Verdict{Kind: Unchanged}, nil
	}
	err = c.working(ctx, func() error {
		if _, known := c.latest[n]; !known {
			batch, err := c.batchAround(n)
			if err != nil {
				return err
			}
			c.latest = map[int]Verdict{}
			c.bisect(ctx, batch, c.latest)
		}
		verdict = c.latest[n]
		return nil
	})
	if err != nil {
		return Verdict{}, err
	}
	return verdict, nil
}

// All checks every step, on all processors, and reports the verdicts in order. It ends at the first error.
func (c *Checker) All(ctx context.Context, report func(step int, v Verdict) error) error {
	return c.working(ctx, func() error {
		steps := c.trace.Len()
		batches, err := c.batchesUpTo(steps)
		if err != nil {
			return err
		}
		verdicts, stop := c.inParallel(ctx, batches)
		defer stop()
		var current map[int]Verdict
		for n := 1; n <= steps; n++ {
			if len(batches) > 0 && batches[0][0].step == n {
				current, batches, verdicts = <-verdicts[0], batches[1:], verdicts[1:]
			}
			verdict, changed := current[n]
			if !changed {
				verdict = Verdict{Kind: Unchanged}
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err := report(n, verdict); err != nil {
				return err
			}
		}
		return nil
	})
}
