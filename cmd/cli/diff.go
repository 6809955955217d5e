package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
)

func (a app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "diff TRACE --step N [--from M]", Short: "Print what a step changed, as a unified diff"}
	step, from, flags := stepFlag{last: true}, stepFlag{}, cmd.Flags()
	flags.Var(&step, "step", "the step")
	flags.Var(&from, "from", "the step to compare with, if not the one before; 0 is the input")
	context := flags.IntP("unified", "U", 3, "lines of context; -1 for all")
	whole := flags.Bool("whole-constants", false, "print large constants in full, as patch needs them")
	return takingTrace(cmd, func(trace *snapshots.Trace) error {
		after, err := step.in(trace)
		before := max(after-1, 0)
		if err == nil && flags.Changed("from") {
			before, err = from.in(trace)
		}
		if err != nil {
			return err
		}
		diff := trace.Unified(before, after, *context)
		if *whole {
			diff = trace.Unfold(diff)
		}
		fmt.Fprint(cmd.OutOrStdout(), diff)
		return nil
	})
}
