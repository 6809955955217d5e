// Package memref is the dialect of buffers: allocating them (alloc.go), reading and writing them (access.go), and
// looking at them in other shapes (view.go, with the arithmetic of strides in layout.go).
package memref

import (
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
)

// Dialect returns the memref dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "memref", Materialize: arith.Materialize}
	registerAllocations(d)
	registerAccesses(d)
	registerViews(d)
	attachInterfaces()
	attachTraps()
	attachSlots()
	defineMeanings(d)
	return d
})

func typeOf(v *ir.Value) *ir.MemRefType { return v.Type().(*ir.MemRefType) }
