package cli

import (
	"bufio"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/web/views"
)

func (a app) exportCommand() *cobra.Command {
	var step stepFlag
	var html, test bool
	cmd := &cobra.Command{
		Use:   "export TRACE --html | --test --step N",
		Short: "Print a page that steps offline, or a step as a lit and FileCheck test",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen := cmd.Flags().Changed("step")
			switch {
			case html == test:
				return usagef("give one of --html and --test")
			case test && !chosen:
				return usagef("--test needs --step")
			}
			trace, n, err := openTraceAt(cmd, args[0], step)
			if err != nil {
				return err
			}
			if test {
				text, err := engine.New(engine.Config{Passes: a.passes}).Test(cmd.Context(), engine.RunOf(trace), n)
				if err == nil {
					_, err = io.WriteString(cmd.OutOrStdout(), text)
				}
				return err
			}
			if !chosen {
				n = 1
			}
			if trace.Len() > views.OfflineSteps {
				cmd.PrintErrf("warning: a page holds %d steps; of these %d it has those around step %d (--step)\n", views.OfflineSteps, trace.Len(), n)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			return errors.Join(views.Export(cmd.Context(), out, trace, n), out.Flush())
		},
	}
	cmd.Flags().BoolVar(&html, "html", false, "print one HTML file that needs no server")
	cmd.Flags().BoolVar(&test, "test", false, "print a test that starts from the snapshot before the step")
	cmd.Flags().Var(&step, "step", "the step to test, or at which the page opens")
	return cmd
}
