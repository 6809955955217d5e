package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
)

func (a app) stepsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "steps TRACE [--json]", Short: "List the steps of a trace"}
	asJSON := cmd.Flags().Bool("json", false, "print each step as a JSON object on a line of its own")
	return takingTrace(cmd, func(trace *snapshots.Trace) error {
		err := writeOutput(cmd, "-", func(out io.Writer) error {
			table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
			for s := range trace.Steps(1, trace.Len()) {
				if *asJSON {
					printJSON(out, s)
				} else {
					fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", s.Index, s.PassName, s.Kind, s.Name, subjectOf(s))
				}
			}
			return table.Flush()
		})
		printWarnings(cmd, trace)
		if failure := trace.Status().Failure; failure != nil {
			cmd.PrintErrln("warning: the run stopped early:", failure.Message)
		}
		return err
	})
}

func subjectOf(s snapshots.Step) string {
	subject := strings.Fields(s.Op + " " + s.Value)
	if s.Func != "" {
		subject = append(subject, "in", s.Func)
	}
	if !s.Changed {
		subject = append(subject, "(no change)")
	}
	return strings.Join(subject, " ")
}

// printJSON prints a value on a line of its own.
func printJSON(out io.Writer, value any) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Main reports a write that failed.
}
