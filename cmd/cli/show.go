package cli

import (
	"io"

	"github.com/spf13/cobra"
)

func (a app) showCommand() *cobra.Command {
	step := stepFlag{last: true}
	var locations, module bool
	cmd := &cobra.Command{
		Use:   "show TRACE --step N|last",
		Short: "Print the module as it stood after a step",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			trace, n, err := openTraceAt(cmd, args[0], step)
			if err != nil {
				return err
			}
			if dump := trace.Dump(n); dump != "" && !module {
				_, err := io.WriteString(cmd.OutOrStdout(), dump)
				return err
			}
			return trace.WriteText(cmd.OutOrStdout(), n, locations)
		},
	}
	cmd.Flags().Var(&step, "step", "the step; 0 is the input")
	cmd.Flags().BoolVar(&locations, "locations", false, "print each op's location")
	cmd.Flags().BoolVar(&module, "module", false,
		"for another compiler's trace, print the whole module with the names that diffs use, not the dump's exact text")
	return cmd
}
