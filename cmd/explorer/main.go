// Explorer shows what MLIR passes do, one change at a time. Run `explorer --help` for its commands.
package main

import (
	"os"

	"github.com/irexplorer/irexplorer/cmd/cli"
	"github.com/irexplorer/irexplorer/passes"
)

func main() { os.Exit(cli.Main(passes.Registry(), os.Args[1:])) }
