package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

func (a app) importCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "import LOG|DIR -o TRACE",
		Short: "Make a trace from the IR dumps of any MLIR compiler",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if output == "" {
				return usagef("name the trace to write with -o")
			}
			if err := refuseOverwrite(cmd, output, args[0]); err != nil {
				return err
			}
			b := snapshots.NewBuilder(snapshots.Header{Name: args[0]})
			err := importDumps(cmd, b, args[0])
			if err != nil {
				err = fmt.Errorf("cannot import %s: %w", args[0], err)
			}
			// A log that ends in a failure keeps its steps so far.
			if !b.Trace().Status().HasInput {
				return err
			}
			b.Finish(err)
			return errors.Join(err, writeTrace(cmd, b.Trace(), output))
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the trace file to write")
	return cmd
}

func importDumps(cmd *cobra.Command, b *snapshots.Builder, path string) error {
	if path == "-" {
		return external.Import(cmd.Context(), b, cmd.InOrStdin())
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return external.ImportDir(cmd.Context(), b, os.DirFS(path))
	}
	read, report := 0, progressReporter(cmd, "importing")
	return external.Import(cmd.Context(), b, io.TeeReader(f, writerFunc(func(p []byte) {
		read += len(p)
		report(read, int(info.Size()))
	})))
}
