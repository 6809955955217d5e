package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// reduceRun is one `explorer reduce`.
type reduceRun struct {
	runFlags
	cmd                 *cobra.Command
	output, fires, test string
	lastTold            time.Time
}

func (a app) reduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reduce PASSES FILE -o OUT",
		Short: "Shrink an input and its passes while the same crash, error or miscompile stays",
	}
	r, flags := &reduceRun{runFlags: runFlags{app: a}, cmd: cmd}, cmd.Flags()
	r.define(flags)
	flags.StringVarP(&r.output, "output", "o", "", "write the result to this `file`")
	flags.StringVar(&r.fires, "fires", "", "instead, keep the pattern or fold of this `name` applying")
	flags.StringVar(&r.test, "test", "", "instead, keep the files for which this `program` exits with 0")
	return a.takingPasses(cmd, r.run)
}

func (r *reduceRun) run(args passArguments) error {
	switch {
	case r.output == "":
		return usagef("say where the result goes, with -o OUT")
	case r.fires != "" && r.test != "":
		return usagef("give --fires or --test, but not both")
	}
	if err := refuseOverwrite(r.cmd, r.output, cmp.Or(args.file, "-"), r.rules); err != nil {
		return err
	}
	goal := engine.Goal{Fires: r.fires}
	if r.test != "" {
		accepts, remove, err := testProgram(r.test)
		if err != nil {
			return err
		}
		defer remove()
		goal.Accepts = accepts
	}
	r.needsNoPasses = r.test != ""
	job, err := r.prepare(r.cmd, args)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(r.cmd)
	defer stop()
	run, err := job.engine.Record(ctx, job.input)
	if run.Trace == nil || ctx.Err() != nil {
		return job.source.fail(err)
	}
	r.lastTold = time.Now()
	best, err := job.engine.Reduce(ctx, run, goal, r.tell)
	if best.Source == "" {
		return err
	}
	text := job.engine.LitFile(best)
	if failure := writeOutput(r.cmd, r.output, writing(text)); failure != nil {
		return errors.Join(err, failure)
	}
	r.cmd.PrintErrf("reduced %d ops to %d, keeping %s\n", run.Trace.Step(0).Ops-1, best.Ops, best.Keeps)
	if err != nil {
		return fmt.Errorf("%s is the best result so far: %w", r.output, err)
	}
	return nil
}

// tell shows progress, at most once a second.
func (r *reduceRun) tell(best engine.Reduction) {
	if time.Since(r.lastTold) >= time.Second {
		r.lastTold = time.Now()
		r.cmd.PrintErrf("reducing: %d ops left\n", best.Ops)
	}
}

// testProgram returns a test that runs a program on a file with the text. Remove deletes that file.
func testProgram(name string) (accepts func(context.Context, string) bool, remove func(), err error) {
	path, err := exec.LookPath(name)
	if err != nil && !strings.ContainsAny(name, `/\`) {
		path, err = exec.LookPath("." + string(filepath.Separator) + name)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot run the test: %w", err)
	}
	folder, err := os.MkdirTemp("", "explorer-reduce")
	file := filepath.Join(folder, "candidate.mlir")
	accepts = func(ctx context.Context, text string) bool {
		return os.WriteFile(file, []byte(text), 0o600) == nil && exec.CommandContext(ctx, path, file).Run() == nil
	}
	return accepts, func() { _ = os.RemoveAll(folder) }, err // What is left lies among temporary files.
}

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}
