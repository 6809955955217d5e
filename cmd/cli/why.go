package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
)

func (a app) whyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "why PASSES FILE --line L", Short: "Tell what became of an op, or why the passes left it"}
	return passCommand(cmd, func(f *passFlags) func() error {
		line := f.Int("line", 0, "the `line` of the input on which the op starts")
		return func() error {
			if *line < 1 {
				return usagef("say which op, with --line L")
			}
			return why(cmd, f, *line)
		}
	})
}

func why(cmd *cobra.Command, f *passFlags, line int) error {
	run, err := startRecording(cmd, f)
	if err != nil {
		return err
	}
	op := run.file.OpAt(line)
	if op == nil {
		return run.source.fail(&ir.Diagnostic{Line: line, Column: 1, Message: "no op starts on this line"})
	}
	if err := run.record(cmd, f); err != nil {
		return err
	}
	out, trace := cmd.OutOrStdout(), run.builder.Trace()
	id := trace.OpAtInputLine(line)
	row, _ := trace.Locate(0, id)
	fmt.Fprintf(out, "%s:%d: %s\n", run.source.name, line, row.Text)
	changed := printFate(out, trace, id)
	if op.Erased() {
		return nil
	}
	attempts, err := f.pipeline.Explain(cmd.Context(), op)
	printAttempts(out, attempts, changed)
	return err
}

// printFate lists the steps that touched an op, and reports whether there were any.
func printFate(out io.Writer, trace *snapshots.Trace, id snapshots.OpID) bool {
	var steps []int
	verbs := map[int][]string{}
	for _, change := range trace.History(id).Changes[1:] {
		if verbs[change.Step] == nil {
			steps = append(steps, change.Step)
		}
		verbs[change.Step] = slices.Compact(append(verbs[change.Step], verb(change.Kind)))
	}
	for _, n := range steps {
		step := trace.Step(n)
		fmt.Fprintf(out, "  step %d: %s by %s (%s). %s\n", n, strings.Join(verbs[n], " and "), step.Name, step.PassName, trace.Summary(step.Name))
	}
	return len(steps) > 0
}

func verb(kind snapshots.ChangeKind) string {
	switch kind {
	case snapshots.ChangeReplaces:
		return "put in another op's place"
	case snapshots.ChangeReplacedBy:
		return "replaced"
	}
	return string(kind)
}

func printAttempts(out io.Writer, attempts []pass.Attempt, changed bool) {
	switch {
	case len(attempts) == 0:
		fmt.Fprintln(out, "It stays: these passes have no rule for this op here.")
	case changed:
		fmt.Fprintln(out, "After that it stays, because:")
	default:
		fmt.Fprintln(out, "It stays as it is, because:")
	}
	for _, a := range attempts {
		if a.Applies {
			a.Reason = "it would apply now, if the pass ran again"
		}
		fmt.Fprintf(out, "  %s (%s): %s\n", a.Name, a.Pass, a.Reason)
	}
}
