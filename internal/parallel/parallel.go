// Package parallel spreads independent jobs over the machine's cores, with the outcome of running them in order.
package parallel

import (
	"sync"
	"sync/atomic"

	"github.com/irexplorer/irexplorer/internal/panics"
)

// Each calls job for 0 to n-1, starting them in order, and returns the error of the first that failed. Jobs after a
// failed one may not run. A job's panic is raised again in the caller, as a *panics.Error.
func Each(n int, job func(i int) error) error {
	workers := min(n, Cores())
	if workers <= 1 {
		for i := range n {
			if err := job(i); err != nil {
				return err
			}
		}
		return nil
	}
	var (
		next     atomic.Int64
		group    sync.WaitGroup
		errs     = make([]error, n)
		panicked = make([]*panics.Error, workers)
	)
	for worker := range workers {
		group.Go(func() {
			defer func() {
				if value := recover(); value != nil {
					panicked[worker] = panics.Of(value)
					next.Store(int64(n))
				}
			}()
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				if errs[i] = job(int(i)); errs[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	group.Wait()
	for _, value := range panicked {
		if value != nil {
			panic(value)
		}
	}
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
