package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

func (a app) checkCommand() *cobra.Command {
	var options check.Options
	var list bool
	cmd := &cobra.Command{
		Use:   "check TRACE",
		Short: "Name the first step that changes what the program does",
		Long:  "Runs each changed function before and after each step, on seeded inputs. This is testing, not proof.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.Inputs < 1 || options.Fuel < 1 {
				return usagef("--inputs and --fuel must be at least 1")
			}
			trace, err := openTrace(cmd, args[0])
			if err != nil {
				return err
			}
			out, checker, counts := cmd.OutOrStdout(), check.New(trace, a.passes.Dialects(), options), map[check.Kind]int{}
			for step := range trace.Steps(1, trace.Len()) {
				verdict, err := checker.Step(cmd.Context(), step.Index)
				if err != nil {
					return err
				}
				counts[verdict.Kind]++
				// Of the steps that differ or are not checked, the first is always told.
				if first := counts[verdict.Kind] == 1; list || first && verdict.Kind != check.Same {
					fmt.Fprint(out, describeVerdict(step, verdict))
				}
			}
			fmt.Fprintf(out, "%d steps: %d same, %d not checked", trace.Len(), counts[check.Same], counts[check.NotChecked])
			if counts[check.Differs] == 0 {
				fmt.Fprintln(out)
				return nil
			}
			fmt.Fprintf(out, ", %d differing\n", counts[check.Differs])
			return errReported
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&list, "all", false, "print the verdict on every step")
	flags.IntVar(&options.Inputs, "inputs", check.DefaultInputs, "try so many `inputs` on each function")
	flags.Int64Var(&options.Fuel, "fuel", check.DefaultFuel, "give up a run after so many `operations`")
	flags.Uint64Var(&options.Seed, "seed", 0, "try other inputs")
	return cmd
}

func describeVerdict(step snapshots.Step, verdict check.Verdict) string {
	var text strings.Builder
	name := strings.Join(strings.Fields(step.Name+" "+step.Op+" "+step.Value), " ")
	fmt.Fprintf(&text, "step %d (%s: %s) %v\n", step.Index, step.PassName, name, verdict)
	if verdict.Kind == check.Differs {
		section := func(title string, lines ...string) {
			for _, line := range lines {
				fmt.Fprintf(&text, "  %-9s %s\n", title, line)
				title = ""
			}
		}
		section("function:", verdict.Function)
		section("input:", verdict.Input...)
		section("before:", verdict.Before...)
		section("after:", verdict.After...)
	}
	return text.String()
}
