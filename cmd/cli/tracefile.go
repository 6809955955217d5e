package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
)

// openTrace reads a TRACE argument, which may be "-".
func openTrace(cmd *cobra.Command, path string) (*snapshots.Trace, error) {
	if path == "-" {
		return snapshots.Read(cmd.InOrStdin(), snapshots.DefaultMaxSize)
	}
	trace, err := snapshots.Open(path)
	if errors.Is(err, snapshots.ErrNotTrace) {
		err = fmt.Errorf("%w: make one with `explorer trace` or `explorer import`", err)
	}
	return trace, err
}

// openTraceAt is openTrace for a command that also names one of the trace's steps.
func openTraceAt(cmd *cobra.Command, path string, step stepFlag) (*snapshots.Trace, int, error) {
	trace, err := openTrace(cmd, path)
	if err != nil {
		return nil, 0, err
	}
	n, err := step.in(trace)
	return trace, n, err
}

// saveTrace finishes a trace and writes it to a path, which may be "-". A run that failed keeps its
// steps so far; one that failed before it had an input writes nothing.
func saveTrace(cmd *cobra.Command, b *snapshots.Builder, path string, runErr error) error {
	trace := b.Trace()
	if !trace.Status().HasInput {
		return runErr
	}
	if !trace.Status().Done {
		b.Finish(runErr)
	}
	return errors.Join(runErr, writeTrace(cmd, trace, path))
}

// writeTrace prints a trace's warnings, and writes it to a path, which may be "-".
func writeTrace(cmd *cobra.Command, trace *snapshots.Trace, path string) error {
	printWarnings(cmd, trace)
	return writeOutput(cmd, path, trace.Write)
}

func printWarnings(cmd *cobra.Command, trace *snapshots.Trace) {
	for _, warning := range trace.Status().Warnings {
		cmd.PrintErrln("warning:", warning)
	}
}

// stepFlag is the value of a flag that takes a step's number or "last".
type stepFlag struct {
	index int
	last  bool
}

func (f *stepFlag) Type() string { return "N|last" }

func (f *stepFlag) String() string {
	if f.last {
		return "last"
	}
	return strconv.Itoa(f.index)
}

func (f *stepFlag) Set(text string) error {
	index, err := strconv.Atoi(text)
	if text != "last" && (err != nil || index < 0) {
		return errors.New(`want a step's number, 0 for the input, or "last"`)
	}
	*f = stepFlag{index: index, last: text == "last"}
	return nil
}

// in returns the step that the flag names in a trace.
func (f *stepFlag) in(trace *snapshots.Trace) (int, error) {
	if f.last {
		return trace.Len(), nil
	}
	if f.index > trace.Len() {
		return 0, fmt.Errorf("there is no step %d: the last is %d", f.index, trace.Len())
	}
	return f.index, nil
}
