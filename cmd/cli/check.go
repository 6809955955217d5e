package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

func (a app) checkCommand() *cobra.Command {
	var options check.Options
	var list, asJSON bool
	cmd := &cobra.Command{
		Use:   "check TRACE",
		Short: "Name the first step that changes what the program does",
		Long:  "Runs each changed function before and after each step, on seeded inputs. This is testing, not proof.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.Inputs < 1 || options.Fuel < 1 {
				return usagef("--inputs and --fuel must be at least 1")
			}
			// Left alone, they follow the size of the module.
			if !cmd.Flags().Changed("inputs") {
				options.Inputs = 0
			}
			if !cmd.Flags().Changed("fuel") {
				options.Fuel = 0
			}
			trace, err := openTrace(cmd, args[0])
			if err != nil {
				return err
			}
			report := checkReport{out: cmd.OutOrStdout(), list: list, asJSON: asJSON, counts: map[check.Kind]int{}}
			progress := progressReporter(cmd, "checking")
			checker := check.New(trace, a.passes.Dialects(), options)
			err = checker.All(cmd.Context(), func(n int, verdict check.Verdict) error {
				progress(n, trace.Len())
				return report.add(trace.Step(n), verdict)
			})
			if err != nil {
				return err
			}
			return report.finish(trace.Len())
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&list, "all", false, "print the verdict on every step")
	flags.BoolVar(&asJSON, "json", false, "print every verdict as a line of JSON")
	flags.BoolVar(&options.Each, "each", false, "check each step by itself, even in a large module")
	flags.IntVar(&options.Inputs, "inputs", check.DefaultInputs, "try so many `inputs` on each function")
	flags.Int64Var(&options.Fuel, "fuel", check.DefaultFuel, "give up a run after so many `operations`")
	flags.Uint64Var(&options.Seed, "seed", 0, "try other inputs")
	return cmd
}

// A checkReport prints verdicts as they come.
type checkReport struct {
	out          io.Writer
	list, asJSON bool
	counts       map[check.Kind]int
	together     int
}

func (r *checkReport) add(step snapshots.Step, verdict check.Verdict) error {
	r.counts[verdict.Kind]++
	if verdict.Together != nil {
		r.together++
	}
	if r.asJSON {
		encoder := json.NewEncoder(r.out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(struct {
			Step int    `json:"step"`
			Pass string `json:"pass"`
			Name string `json:"name"`
			check.Verdict
		}{step.Index, step.PassName, step.Name, verdict})
	}
	// Of the steps that differ or are not checked, the first is always told.
	first := r.counts[verdict.Kind] == 1 && (verdict.Kind == check.Differs || verdict.Kind == check.NotChecked)
	if !r.list && !first {
		return nil
	}
	_, err := io.WriteString(r.out, describeVerdict(step, verdict))
	return err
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
		if _, err := fmt.Fprintln(r.out, summary); err != nil {
			return err
		}
	}
	switch {
	case r.counts[check.Differs] > 0:
		return errReported
	case r.counts[check.NotChecked] > 0 && r.counts[check.Same] == 0:
		return statusError(statusNothingChecked)
	}
	return nil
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
