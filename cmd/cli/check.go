package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

func (a app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check TRACE",
		Short: "Name the first step that changes what the program does",
		Long:  "Runs each changed function before and after each step, on seeded inputs. This is testing, not proof.",
	}
	options, report, flags := check.Options{}, checkReport{cmd: cmd, counts: map[check.Kind]int{}}, cmd.Flags()
	flags.BoolVar(&report.list, "all", false, "print the verdict on every step")
	flags.BoolVar(&report.asJSON, "json", false, "print every verdict as a line of JSON")
	flags.BoolVar(&options.Each, "each", false, "check each step by itself, even in a large module")
	flags.IntVar(&options.Inputs, "inputs", check.DefaultInputs, "try so many `inputs` on each function")
	flags.Int64Var(&options.Fuel, "fuel", check.DefaultFuel, "give up a run after so many `operations`")
	flags.Uint64Var(&options.Seed, "seed", 0, "try other inputs")
	options.Inputs, options.Fuel = 0, 0 // Left alone, they follow the size of the module.
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if flags.Changed("inputs") && options.Inputs < 1 || flags.Changed("fuel") && options.Fuel < 1 {
			return usagef("--inputs and --fuel must be at least 1")
		}
		return nil
	}
	return takingTrace(cmd, func(trace *snapshots.Trace) error {
		progress := progressReporter(cmd, "checking")
		err := check.New(trace, a.passes.Dialects(), options).All(cmd.Context(), func(n int, v check.Verdict) error {
			progress(n, trace.Len())
			report.add(trace.Step(n), v)
			return nil
		})
		if err != nil {
			return err
		}
		return report.finish(trace.Len())
	})
}

// A checkReport prints verdicts as they come.
type checkReport struct {
	cmd          *cobra.Command
	list, asJSON bool
	counts       map[check.Kind]int
	together     int
}

func (r *checkReport) add(step snapshots.Step, verdict check.Verdict) {
	r.counts[verdict.Kind]++
	if verdict.Together != nil {
		r.together++
	}
	// Of the steps that differ or are not checked, the first is always told.
	first := r.counts[verdict.Kind] == 1 && (verdict.Kind == check.Differs || verdict.Kind == check.NotChecked)
	if r.asJSON {
		printJSON(r.cmd.OutOrStdout(), struct {
			Step int    `json:"step"`
			Pass string `json:"pass"`
			Name string `json:"name"`
			check.Verdict
		}{step.Index, step.PassName, step.Name, verdict})
	} else if r.list || first {
		printVerdict(r.cmd.OutOrStdout(), step, verdict)
	}
}

// statusNothingChecked is the exit status if steps changed the IR and none could be checked.
const statusNothingChecked = 3

func (r *checkReport) finish(steps int) error {
	summary := fmt.Sprintf("%d steps: %d same, %d not checked", steps, r.counts[check.Same], r.counts[check.NotChecked])
	if n := r.counts[check.Unchanged]; n > 0 {
		summary += fmt.Sprintf(", %d unchanged", n)
	}
	if n := r.counts[check.Differs]; n > 0 {
		summary += fmt.Sprintf(", %d differing", n)
	}
	if r.together > 0 {
		summary += fmt.Sprintf("\n%d were checked together with others of their pass and function", r.together)
		summary += "; --each checks them one by one"
	}
	if !r.asJSON {
		fmt.Fprintln(r.cmd.OutOrStdout(), summary)
	}
	switch {
	case r.counts[check.Differs] > 0:
		return errReported
	case r.counts[check.NotChecked] > 0 && r.counts[check.Same] == 0:
		return statusError(statusNothingChecked)
	}
	return nil
}

func printVerdict(out io.Writer, step snapshots.Step, verdict check.Verdict) {
	name := strings.Join(strings.Fields(step.Name+" "+step.Op+" "+step.Value), " ")
	fmt.Fprintf(out, "step %d (%s: %s) %v\n", step.Index, step.PassName, name, verdict)
	if verdict.Kind == check.Differs {
		section := func(title string, lines ...string) {
			for _, line := range lines {
				fmt.Fprintf(out, "  %-9s %s\n", title, line)
				title = ""
			}
		}
		section("function:", verdict.Function)
		section("input:", verdict.Input...)
		section("before:", verdict.Before...)
		section("after:", verdict.After...)
	}
}
