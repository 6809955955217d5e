package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
)

func (a app) stepsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "steps TRACE [--json]",
		Short: "List the steps of a trace",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			trace, err := openTrace(cmd, args[0])
			if err != nil {
				return err
			}
			list := listSteps
			if asJSON {
				list = listStepsAsJSON
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			if err := list(out, trace); err != nil {
				return err
			}
			if err := out.Flush(); err != nil {
				return err
			}
			printWarnings(cmd, trace)
			if failure := trace.Status().Failure; failure != nil {
				cmd.PrintErrln("warning: the run stopped early:", failure.Message)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each step as a JSON object on a line of its own")
	return cmd
}

func listSteps(out io.Writer, trace *snapshots.Trace) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for s := range trace.Steps(1, trace.Len()) {
		subject := []string{s.Op, s.Value}
		if s.Func != "" {
			subject = append(subject, "in", s.Func)
		}
		if !s.Changed {
			subject = append(subject, "(no change)")
		}
		words := strings.Fields(strings.Join(subject, " "))
		if _, err := fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", s.Index, s.PassName, s.Kind, s.Name,
			strings.Join(words, " ")); err != nil {
			return err
		}
	}
	return table.Flush()
}

func listStepsAsJSON(out io.Writer, trace *snapshots.Trace) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for s := range trace.Steps(1, trace.Len()) {
		if err := encoder.Encode(s); err != nil {
			return err
		}
	}
	return nil
}
