package external

import (
	"context"
	"os"
)

// A recorderSetup says how a compiler gets the recorder.
type recorderSetup struct {
	plugin  string // "" if the compiler has it built in
	missing string // if it has none: why, and how to get it
}

const includeAdvice = "include the header from `explorer plugin` in it"

// Prepare builds the recorder for this compiler if that is needed and possible. Record does so too.
func (c *Compiler) Prepare(ctx context.Context) error {
	_, err := c.recorder(ctx)
	return err
}

// recorder fails only if it is cancelled.
func (c *Compiler) recorder(ctx context.Context) (recorderSetup, error) {
	select {
	case c.setupLock <- struct{}{}:
		defer func() { <-c.setupLock }()
	case <-ctx.Done():
		return recorderSetup{}, context.Cause(ctx)
	}
	if c.setup == nil {
		setup := c.findRecorder(ctx)
		if ctx.Err() != nil {
			return setup, context.Cause(ctx)
		}
		c.setup = &setup
	}
	return *c.setup, nil
}

func (c *Compiler) findRecorder(ctx context.Context) recorderSetup {
	switch c.options.Plugin {
	case NoPlugin:
		return recorderSetup{missing: "leave out --plugin=" + NoPlugin}
	case "":
	default:
		return recorderSetup{plugin: c.options.Plugin}
	}
	build, err := c.planBuild()
	if err == nil && exists(build.library) {
		return recorderSetup{plugin: build.library}
	}
	var builtIn report
	c.run(ctx, command{env: []string{recorderSwitch}, stderr: &builtIn})
	if builtIn.greetings > 0 {
		return recorderSetup{}
	}
	if err == nil {
		err = build.run(ctx, c)
	}
	if err != nil {
		return recorderSetup{missing: err.Error()}
	}
	return recorderSetup{plugin: build.library}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
