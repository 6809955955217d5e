package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

func (a app) whyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "why PASSES FILE --line L", Short: "Tell what became of an op, or why the passes left it",
	}
	flags := runFlags{app: a}
	flags.define(cmd.Flags())
	line := cmd.Flags().Int("line", 0, "the `line` of the input on which the op starts")
	return a.takingPasses(cmd, func(args passArguments) error {
		if *line < 1 {
			return usagef("say which op, with --line L")
		}
		flags.lit.line = *line
		job, err := flags.prepare(cmd, args)
		if err != nil {
			return err
		}
		return job.why(cmd, *line)
	})
}

func (j *job) why(cmd *cobra.Command, line int) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	run, failure := j.engine.Record(ctx, j.input)
	if run.Trace == nil || ctx.Err() != nil {
		return j.source.fail(failure)
	}
	out, trace := cmd.OutOrStdout(), run.Trace
	op := trace.OpAtInputLine(line)
	if op == 0 {
		return j.whyUnshown(ctx, out, run, line)
	}
	// Where the passes fail, what they did until then is the answer.
	printError(cmd, j.source.fail(failure))
	row, _ := trace.Locate(0, op)
	fmt.Fprintf(out, "%s:%d: %s\n", j.source.name, line, row.Text)
	changed := printFate(out, trace, op)
	if _, stays := trace.Locate(trace.Len(), op); !stays {
		return nil
	}
	answer, err := j.engine.Explain(ctx, run, engine.Question{Step: trace.Len(), Op: op, Lines: engine.InputLines})
	if err == nil {
		printExplanation(out, answer, changed)
	}
	return err
}

// whyUnshown answers for a line on which no op of the snapshots starts.
func (j *job) whyUnshown(ctx context.Context, out io.Writer, run engine.Run, line int) error {
	name := j.engine.UnshownOp(ctx, run, line)
	if name == "" {
		return j.source.fail(&ir.Diagnostic{Line: line, Column: 1, Message: "no op starts on this line"})
	}
	fmt.Fprintf(out, "%s:%d: %s\n", j.source.name, line, name)
	fmt.Fprintln(out, "It only ends its region, and comes and goes with that. Ask about the op that holds the region.")
	return nil
}

// printFate lists the steps that touched an op, and reports whether there were any.
func printFate(out io.Writer, trace *snapshots.Trace, id snapshots.OpID) bool {
	var steps []int
	verbs := map[int][]string{}
	for _, change := range trace.History(id).Changes[1:] {
		if verbs[change.Step] == nil {
			steps = append(steps, change.Step)
		}
		verb := cmp.Or(verbsFor[change.Kind], string(change.Kind))
		verbs[change.Step] = slices.Compact(append(verbs[change.Step], verb))
	}
	for _, n := range steps {
		step := trace.Step(n)
		fmt.Fprintf(out, "  step %d: %s by %s (%s). %s\n", n, strings.Join(verbs[n], " and "), step.Name, step.PassName,
			trace.Summary(step.Name))
	}
	return len(steps) > 0
}

// verbsFor has the kinds of change whose names do not read as verbs.
var verbsFor = map[snapshots.ChangeKind]string{
	snapshots.ChangeReplaces: "put in another op's place", snapshots.ChangeReplacedBy: "replaced",
}

func printExplanation(out io.Writer, answer engine.Explanation, changed bool) {
	switch {
	case len(answer.Attempts) == 0:
		fmt.Fprintln(out, cmp.Or(answer.Note, "It stays: these passes have no rule for this op here."))
		return
	case changed:
		fmt.Fprintln(out, "After that it stays, because:")
	default:
		fmt.Fprintln(out, "It stays as it is, because:")
	}
	for _, a := range answer.Attempts {
		if a.Applies {
			a.Reason = "it would apply now, if the pass ran again"
		}
		fmt.Fprintf(out, "  %s (%s): %s\n", a.Name, a.Pass, a.Reason)
	}
	if answer.Note != "" {
		fmt.Fprintln(out, answer.Note)
	}
}
