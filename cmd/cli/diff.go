package cli

import (
	"io"

	"github.com/spf13/cobra"
)

func (a app) diffCommand() *cobra.Command {
	step, from := stepFlag{last: true}, stepFlag{}
	var context int
	var whole bool
	cmd := &cobra.Command{
		Use:   "diff TRACE --step N [--from M]",
		Short: "Print what a step changed, as a unified diff",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			trace, after, err := openTraceAt(cmd, args[0], step)
			if err != nil {
				return err
			}
			before := max(after-1, 0)
			if cmd.Flags().Changed("from") {
				if before, err = from.in(trace); err != nil {
					return err
				}
			}
			diff := trace.Unified(before, after, context)
			if whole {
				diff = trace.Unfold(diff)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), diff)
			return err
		},
	}
	cmd.Flags().Var(&step, "step", "the step")
	cmd.Flags().Var(&from, "from", "the step to compare with, if not the one before; 0 is the input")
	cmd.Flags().IntVarP(&context, "unified", "U", 3, "lines of context; -1 for all")
	cmd.Flags().BoolVar(&whole, "whole-constants", false, "print large constants in full, as patch needs them")
	return cmd
}
