package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// result is what one run of the compiler printed, and how it ended.
type result struct {
	stdout, stderr string
	err            error // nil if it exited with status 0
	exited         bool  // it ended by itself, if perhaps badly
}

// A boundedWriter stops the run once it has had all that it may.
type boundedWriter struct {
	to       io.Writer
	room     int
	overflow func()
}

func (b *boundedWriter) Write(p []byte) (int, error) {
	if len(p) > b.room {
		b.overflow()
	}
	n, err := b.to.Write(p[:min(len(p), b.room)])
	b.room -= n
	return len(p), err
}

// lastWords is how long a process may go on once it is told to stop, and its children may keep its pipes open.
const lastWords = 500 * time.Millisecond

// hugePages has glibc's malloc ask for them, which saves a large run a tenth of its time. The user's own setting wins.
const hugePages = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"

// A command is what one run of the compiler is given.
type command struct {
	args, env []string
	stdin     string
	expected  int               // bytes on stdout
	files     map[string]string // to put in its directory
	stderr    io.Writer         // if set, takes the place of the result's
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
	var stdout, stderr strings.Builder
	stdout.Grow(min(what.expected, c.options.MaxOutput))
	cmd := exec.CommandContext(ctx, c.path, what.args...)
	cmd.Dir, cmd.Stdin = scratch, strings.NewReader(what.stdin)
	cmd.Stdout = &boundedWriter{&stdout, c.options.MaxOutput, overflow}
	cmd.Stderr = &boundedWriter{cmp.Or[io.Writer](what.stderr, &stderr), c.options.MaxOutput, overflow}
	cmd.Env = slices.Concat([]string{hugePages}, cmd.Environ(), what.env)
	err = runAsGroup(cmd)

	r := result{stdout: stdout.String(), stderr: stderr.String()}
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
	reader := logReader{warn: func(string) {}, emit: func(d *dump) error {
		dumps = append(dumps, d)
		return nil
	}}
	if err := reader.read(strings.NewReader(r.stderr)); err != nil {
		return dumps, err.Error()
	}
	return dumps, reader.takeOutput()
}
