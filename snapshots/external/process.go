package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// result is what one run of the compiler printed, and how it ended.
type result struct {
	stdout, stderr []byte
	err            error // nil if it exited with status 0
	exited         bool  // it ended by itself, if perhaps badly
}

// boundedBuffer stops the run once it is full. It keeps parts, since growing one slice would copy it many times.
type boundedBuffer struct {
	parts    [][]byte
	room     int
	overflow func()
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(p) > b.room {
		b.overflow()
	}
	if kept := min(len(p), b.room); kept > 0 {
		b.parts, b.room = append(b.parts, bytes.Clone(p[:kept])), b.room-kept
	}
	return len(p), nil
}

// lastWords is how long a process may go on once it is told to stop, and its children may keep its pipes open.
const lastWords = 500 * time.Millisecond

// A command is what one run of the compiler is given.
type command struct {
	args, env []string
	stdin     string
	files     map[string]string // to put in its directory
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
		if err != nil {
			return err
		}
	}
	return nil
}

// run starts the compiler with no shell, in a directory of its own.
// Neither the directory nor any process that the compiler started outlasts the call.
func (c *Compiler) run(ctx context.Context, what command) result {
	scratch, err := os.MkdirTemp("", "explorer-compiler-")
	if err != nil {
		return result{err: err}
	}
	defer os.RemoveAll(scratch)
	if err := writeFiles(scratch, what.files); err != nil {
		return result{err: err}
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, stopTimer := context.WithTimeoutCause(ctx, c.options.Timeout,
		fmt.Errorf("%s did not finish within the limit of %v, and was stopped", c.Name(), c.options.Timeout))
	defer stopTimer()
	overflow := func() {
		stop(fmt.Errorf("%s printed more than the limit of %d bytes, and was stopped", c.Name(), c.options.MaxOutput))
	}
	stdout := boundedBuffer{room: c.options.MaxOutput, overflow: overflow}
	stderr := stdout

	cmd := exec.CommandContext(ctx, c.path, what.args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = scratch, strings.NewReader(what.stdin), &stdout, &stderr
	cmd.Env = append(cmd.Environ(), what.env...)
	err = runAsGroup(cmd)

	r := result{stdout: bytes.Join(stdout.parts, nil), stderr: bytes.Join(stderr.parts, nil)}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		r.err = context.Cause(ctx)
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		r.exited = true
	case !errors.As(err, &exit):
		r.err = fmt.Errorf("cannot run %s: %w", c.Name(), err)
	case exit.Exited():
		r.exited, r.err = true, fmt.Errorf("%s failed (%w)", c.Name(), err)
	default:
		r.exited, r.err = true, fmt.Errorf("%s crashed (%w)", c.Name(), err)
	}
	return r
}

// dumps splits what the run wrote to stderr. It also returns the text after the last dump.
func (r result) dumps() (dumps []*dump, rest string) {
	reader := logReader{emit: func(d *dump) error {
		dumps = append(dumps, d)
		return nil
	}}
	if err := reader.read(bytes.NewReader(r.stderr)); err != nil {
		return dumps, err.Error()
	}
	return dumps, reader.takeOutput()
}
