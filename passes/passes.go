// Package passes is the table of all built-in passes.
package passes

import (
	"sync"

	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/passes/canonicalize"
	"github.com/irexplorer/irexplorer/passes/cse"
	"github.com/irexplorer/irexplorer/passes/hoist"
	"github.com/irexplorer/irexplorer/passes/mem2reg"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/passes/sccp"
	"github.com/irexplorer/irexplorer/passes/sroa"
	"github.com/irexplorer/irexplorer/passes/transform"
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
