package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots/external"
)

const pluginInstructions = `Wrote %s. In that directory, build it against the headers of your compiler's MLIR
(on Debian, libmlir-22-dev and llvm-22-dev):

  c++ -std=c++17 -O1 -shared -fPIC -fno-rtti -I/usr/lib/llvm-22/include ExplorerPlugin.cpp -o ExplorerPlugin.so

Then give --plugin ExplorerPlugin.so beside --compiler.
`

func (a app) pluginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "plugin [DIR]",
		Short: "Write the source of a plugin that makes your compiler report each pattern",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := "."
			if len(args) > 0 {
				dir = args[0]
			}
			if err := os.MkdirAll(dir, 0o750); err != nil {
				return err
			}
			path := filepath.Join(dir, "ExplorerPlugin.cpp")
			if err := os.WriteFile(path, []byte(external.PluginSource()), 0o600); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), pluginInstructions, path)
			return err
		},
	}
}
