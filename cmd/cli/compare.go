package cli

import (
	"bufio"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

func (a app) compareCommand() *cobra.Command {
	var markdown bool
	cmd := &cobra.Command{
		Use:   "compare OLD NEW [--markdown]",
		Short: "Tell where two traces or logs part, and how their results differ",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var sides [2]engine.Side
			for i, path := range paths {
				trace, err := openTraceOrLog(cmd, path)
				if err != nil {
					return fmt.Errorf("cannot read %s: %w", path, err)
				}
				sides[i] = engine.Side{Label: path, Trace: trace}
			}
			comparison, err := engine.New(engine.Config{Passes: a.passes}).Compare(cmd.Context(), sides[0], sides[1])
			if err != nil {
				return err
			}
			spell := comparison.Text
			if markdown {
				spell = comparison.Markdown
			}
			fmt.Fprint(cmd.OutOrStdout(), spell())
			if !comparison.Same {
				return errReported
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print a comment for a pull request")
	return cmd
}

// openTraceOrLog reads a trace, or imports what `explorer import` takes.
func openTraceOrLog(cmd *cobra.Command, path string) (*snapshots.Trace, error) {
	in, b := cmd.InOrStdin(), snapshots.NewBuilder(snapshots.Header{Name: path})
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	buffered := bufio.NewReader(in)
	start, err := buffered.Peek(16)
	switch info, _ := os.Stat(path); {
	case snapshots.IsTrace(start):
		return snapshots.Read(buffered, snapshots.DefaultMaxSize)
	case err != nil && info != nil && info.IsDir():
		err = external.ImportDir(cmd.Context(), b, os.DirFS(path))
	default:
		err = external.Import(cmd.Context(), b, buffered)
	}
	// The log of a run that failed has steps all the same.
	if !b.Trace().Status().HasInput {
		return nil, err
	}
	b.Finish(err)
	return b.Trace(), nil
}
