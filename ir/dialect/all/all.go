// Package all assembles the built-in dialects.
//
// A dialect's package exports only the ops that other packages build or match. [ir.Registry.Op] finds any by name.
package all

import (
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/bufferization"
	"github.com/irexplorer/irexplorer/ir/dialect/builtin"
	"github.com/irexplorer/irexplorer/ir/dialect/cf"
	"github.com/irexplorer/irexplorer/ir/dialect/complexes"
	"github.com/irexplorer/irexplorer/ir/dialect/dlti"
	"github.com/irexplorer/irexplorer/ir/dialect/funcs"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/index"
	"github.com/irexplorer/irexplorer/ir/dialect/linalg"
	"github.com/irexplorer/irexplorer/ir/dialect/llvm"
	"github.com/irexplorer/irexplorer/ir/dialect/maths"
	"github.com/irexplorer/irexplorer/ir/dialect/memref"
	"github.com/irexplorer/irexplorer/ir/dialect/scf"
	"github.com/irexplorer/irexplorer/ir/dialect/tensor"
	"github.com/irexplorer/irexplorer/ir/dialect/transform"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Dialects returns the registry of every built-in dialect.
var Dialects = sync.OnceValue(func() *ir.Registry {
	registry := ir.NewRegistry(
		builtin.Dialect(),
		index.Dialect(),
		maths.Dialect(),
		tensor.Dialect(),
		memref.Dialect(),
		affine.Dialect(),
		scf.Dialect(),
		cf.Dialect(),
		arith.Dialect(),
		ub.Dialect(),
		funcs.Dialect(),
		dlti.Dialect(),
		llvm.Dialect(),
		vector.Dialect(),
		gpu.Dialect(),
		bufferization.Dialect(),
		complexes.Dialect(),
		linalg.Dialect(),
		transform.Dialect(),
	)
	tensor.Pad.Attach(rewrite.Patterns(tensor.PadTwice(affine.ComposedApply)))
	return registry
})
