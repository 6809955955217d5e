package engine

import (
	"context"

	"github.com/irexplorer/irexplorer/snapshots/littest"
)

// Test returns a step as a test for lit and FileCheck.
func (e *Engine) Test(ctx context.Context, run Run, step int) (test string, err error) {
	err = e.shield(func() error {
		test, err = littest.Of(ctx, e.config.Passes, run.Trace, step)
		return err
	})
	if err != nil && ctx.Err() == nil {
		err = Invalid("step", "%v", err)
	}
	return test, err
}
