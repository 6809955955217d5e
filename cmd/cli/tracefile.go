package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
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

// takingTrace completes a command whose one argument is a TRACE. Such a command need not look at the errors of what it
// prints, since [Main] does.
func takingTrace(cmd *cobra.Command, run func(*snapshots.Trace) error) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		trace, err := openTrace(cmd, args[0])
		if err != nil {
			return err
		}
		return run(trace)
	}
	return cmd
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
	return f.index, engine.CheckStep(trace, f.index)
}
