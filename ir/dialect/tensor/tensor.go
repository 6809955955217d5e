// Package tensor is the dialect of immutable arrays: making them and reading their elements (elements.go), taking and
// replacing parts (slices.go), and changing their shapes (shape.go).
package tensor

import (
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
)

// Dialect returns the tensor dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "tensor", Materialize: arith.Materialize}
	registerElements(d)
	registerSlices(d)
	registerShapes(d)
	attachInterfaces()
	attachTraps()
	defineMeanings(d)
	return d
})

func typeOf(v *ir.Value) *ir.TensorType { return v.Type().(*ir.TensorType) }

var (
	rankedResult = []ir.ValueSpec{ir.One("result", ir.RankedTensor)}
	sourceTensor = ir.One("source", ir.RankedTensor)
	destTensor   = ir.One("dest", ir.RankedTensor)
	dynamicSizes = ir.Variadic("sizes", ir.IndexOnly)
	likeDest     = ir.TypeRule{From: "dest", To: "result"}
)
