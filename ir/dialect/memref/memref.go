// Package memref is the dialect of buffers: allocating them (alloc.go), reading and writing them (access.go), and
// looking at them in other shapes (view.go, with the arithmetic of strides in layout.go).
package memref

import (
	"sync"

	"github.com/irexplorer/irexplorer/ir"
)

// Dialect returns the memref dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "memref"}
	registerAllocations(d)
	registerAccesses(d)
	registerTransfers(d)
	registerViews(d)
	attachSlots()
	return d
})

func typeOf(v *ir.Value) *ir.MemRefType { return v.Type().(*ir.MemRefType) }
