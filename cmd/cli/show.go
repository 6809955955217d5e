package cli

import (
	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
)

func (a app) showCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show TRACE --step N|last", Short: "Print the module as it stood after a step"}
	step := stepFlag{last: true}
	cmd.Flags().Var(&step, "step", "the step; 0 is the input")
	locations := cmd.Flags().Bool("locations", false, "print each op's location")
	module := cmd.Flags().Bool("module", false,
		"for another compiler's trace, print the whole module with the names that diffs use, not the dump's exact text")
	return takingTrace(cmd, func(trace *snapshots.Trace) error {
		n, err := step.in(trace)
		if err != nil {
			return err
		}
		if dump := trace.Dump(n); dump != "" && !*module {
			return writeOutput(cmd, "-", writing(dump))
		}
		return trace.WriteText(cmd.OutOrStdout(), n, *locations)
	})
}
