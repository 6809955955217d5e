// Package passes is the table of all built-in passes.
package passes

import (
	"sync"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/passes/internal/canonicalize"
	"github.com/irexplorer/irexplorer/passes/internal/cse"
	"github.com/irexplorer/irexplorer/passes/internal/hoist"
	"github.com/irexplorer/irexplorer/passes/internal/mem2reg"
	"github.com/irexplorer/irexplorer/passes/internal/sccp"
	"github.com/irexplorer/irexplorer/passes/internal/sroa"
	"github.com/irexplorer/irexplorer/passes/internal/transform"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/passes/warp"
)

// Registry returns every built-in pass, in the order that lists show them.
var Registry = sync.OnceValue(func() *pass.Registry {
	return pass.NewRegistry(all.Dialects(),
		canonicalize.Pass,
		canonicalize.Fold,
		canonicalize.SingleFold,
		cse.Pass,
		mem2reg.Pass,
		sroa.Pass,
		sccp.Pass,
		sccp.SymbolDCE,
		hoist.Loops,
		hoist.AffineLoops,
		hoist.Subsets,
		warp.Pass,
		warp.TestPass,
		transform.Interpreter,
		transform.Preload,
	)
})

// ReadLibraries reads files of transform sequences, and the .mlir files of directories, as
// --transform-preload-library does.
func ReadLibraries(paths []string, config asm.Config) ([]*asm.File, error) {
	return transform.ReadLibraries(paths, config)
}
