package check

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/irexplorer/irexplorer/internal/lists"
)

// A batch is the changes that are checked as one: a single step or, in a large module, a pass's steps in one function.

// largeModule is the number of ops past which the steps that a pass makes in one function are first checked together.
const largeModule = 2000

func (c *Checker) isLarge() bool { return !c.bench.options.Each && c.trace.Step(0).Ops > largeModule }

// together reports whether two changes in a row are those of one pass in one function of a large module.
func (c *Checker) together(a, b change) bool {
	alone := func(c change) bool { return len(c.parts) != 1 || c.unreadable != nil }
	return !alone(a) && !alone(b) && a.pass == b.pass && a.parts[0] == b.parts[0] && c.isLarge()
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
