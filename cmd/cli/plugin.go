package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots/external"
)

const pluginInstructions = `Wrote %[1]s and %[2]s to %[3]s.
--compiler builds these by itself where it can. Otherwise, do one of two things.

In a compiler that is linked statically, include the header, and call this before MlirOptMain:

  irexplorer::registerRecorder(registry);

Or build a plugin in that directory, against the headers of your compiler's MLIR
(on Debian, libmlir-22-dev and llvm-22-dev):

  c++ %[4]s %[2]s -o ExplorerPlugin.so

Then give --plugin ExplorerPlugin.so beside --compiler.
`

func (a app) pluginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "plugin [DIR]",
		Short: "Write the recorder's C++, to include in your compiler or build as its plugin",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			if err := os.MkdirAll(dir, 0o750); err != nil {
				return err
			}
			for name, text := range external.Sources() {
				if err := writeOutput(cmd, filepath.Join(dir, name), writing(text)); err != nil {
					return err
				}
			}
			flags := strings.Join(external.PluginFlags("/usr/lib/llvm-22/include"), " ")
			fmt.Fprintf(cmd.OutOrStdout(), pluginInstructions, external.HeaderName, external.PluginName, dir, flags)
			return nil
		},
	}
}
