// Package affine is the dialect of loops, conditions and accesses whose indices are affine maps of values. Which values
// may be a map's dimensions and symbols is decided in operands.go; compose.go simplifies a map along with them.
package affine

import (
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
)

// Dialect returns the affine dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "affine", Materialize: arith.Materialize}
	registerIndexing(d)
	registerAccesses(d)
	registerLoops(d)
	registerConditions(d)
	attachInterfaces()
	defineMeanings(d)
	return d
})

var mapSpec = ir.AttrSpec{Name: "map", Kind: ir.MapKind}

func mapOf(op *ir.Op, attr string) affine.Map { return op.Attr(attr).(ir.MapAttr).Map }
