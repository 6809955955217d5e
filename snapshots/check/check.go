// Package check tells whether the steps of a Trace keep the program's meaning. It runs each function that a step
// changed, before and after, on seeded inputs, and requires that the outcome after refines the one before. That is
// testing and not proof.
//
// Start with [Checker.Step]. history.go finds what each step changed, judge.go picks the functions to run, inputs.go
// what to run them on, and compare.go runs them. [Runner] runs a function for a user.
package check

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/irexplorer/irexplorer/internal/lists"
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

// largeModule is the number of ops past which the steps that a pass makes in one function are first checked together.
const largeModule = 2000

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

// inParallel starts to check batches in order, and returns where the verdicts on each will arrive.
func (c *Checker) inParallel(ctx context.Context, batches [][]change) (verdicts []chan map[int]Verdict, stop func()) {
	results := lists.Map(batches, func([]change) chan map[int]Verdict { return make(chan map[int]Verdict, 1) })
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(batches)); i = taken.Add(1) - 1 {
				found := map[int]Verdict{}
				c.bisect(ctx, batches[i], found)
				results[i] <- found
			}
		})
	}
	return results, func() {
		cancel()
		workers.Wait()
	}
}

func (c *Checker) batchesUpTo(last int) (batches [][]change, err error) {
	if err := c.history.read(last); err != nil {
		return nil, err
	}
	changes := c.history.changes
	for start, end := 0, 1; start < len(changes); end++ {
		if end == len(changes) || !c.together(changes[end-1], changes[end]) {
			batches, start = append(batches, changes[start:end]), end
		}
	}
	return batches, nil
}

// batchAround returns the changes that are checked together with that of step n.
func (c *Checker) batchAround(n int) ([]change, error) {
	h := c.history
	if err := h.read(n); err != nil {
		return nil, err
	}
	start := h.indexOf(n)
	end := start + 1
	for start > 0 && c.together(h.changes[start-1], h.changes[start]) {
		start--
	}
	for ; c.isLarge(); end++ {
		for end == len(h.changes) && h.step < c.trace.Len() {
			if err := h.read(h.step + 1); err != nil {
				return nil, err
			}
		}
		if end == len(h.changes) || !c.together(h.changes[end-1], h.changes[end]) {
			break
		}
	}
	return h.changes[start:end], nil
}

func (c *Checker) isLarge() bool { return !c.bench.options.Each && c.trace.Step(0).Ops > largeModule }

// together reports whether two changes in a row are those of one pass in one function of a large module.
func (c *Checker) together(a, b change) bool {
	alone := func(c change) bool { return len(c.parts) != 1 || c.unreadable != nil }
	return !alone(a) && !alone(b) && a.pass == b.pass && a.parts[0] == b.parts[0] && c.isLarge()
}

// bisect checks changes as one, and looks at their halves only if that differs.
func (c *Checker) bisect(ctx context.Context, batch []change, verdicts map[int]Verdict) {
	if ctx.Err() != nil {
		return
	}
	first, last := batch[0], batch[len(batch)-1]
	verdict := notChecked("%v", first.unreadable)
	if first.unreadable == nil {
		verdict = c.bench.judge(ctx, step{
			before: c.history.at(first.previous), after: c.history.at(last.step), parts: first.parts,
			users:         func(part string) []string { return c.history.users(part, last.step) },
			narrowIndices: assumesNarrowIndices(c.trace.Passes()[first.pass]),
		})
	}
	if len(batch) > 1 && verdict.Kind == Differs {
		c.bisect(ctx, batch[:len(batch)/2], verdicts)
		c.bisect(ctx, batch[len(batch)/2:], verdicts)
		blameLast(batch, verdict, verdicts)
		return
	}
	if len(batch) > 1 {
		verdict.Together = &Steps{First: first.step, Last: last.step}
	}
	for _, change := range batch {
		verdicts[change.step] = verdict
	}
}

// blameLast gives the verdict on changes that differ to the last of them, if none was found to differ by itself.
func blameLast(batch []change, verdict Verdict, verdicts map[int]Verdict) {
	for _, change := range batch {
		if verdicts[change.step].Kind == Differs {
			return
		}
	}
	verdict.Together = &Steps{First: batch[0].step, Last: batch[len(batch)-1].step}
	verdicts[verdict.Together.Last] = verdict
}
