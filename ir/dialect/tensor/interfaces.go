package tensor

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
)

func attachInterfaces() {
	Cast.Attach(ir.Casts(ir.Cast{Transparent: true}))
	ExpandShape.Attach(ir.Casts(ir.Cast{}))
	CollapseShape.Attach(ir.Casts(ir.Cast{}))
	insert.Attach(ir.Updates("dest"))
	ExtractSlice.Attach(ir.Implements(func(op *ir.Op) ir.Subset {
		return mixed.SliceOf(op).Subset(op.NamedUse("source"), nil)
	}))
	InsertSlice.Attach(ir.Updates("dest"), ir.Implements(func(op *ir.Op) ir.Subset {
		return mixed.SliceOf(op).Subset(op.NamedUse("dest"), op.NamedUse("source"))
	}))
	ParallelInsertSlice.Attach(ir.Implements(func(op *ir.Op) ir.ParallelUpdate {
		return ir.ParallelUpdate{Dest: op.NamedUse("dest"), Sequential: InsertSlice}
	}))
}

func attachTraps() {
	Cast.Trap, bitcast.Trap = shapes.CastTrap, shapes.CastTrap
	Empty.Trap, splat.Trap = shapes.SizesTrap, shapes.SizesTrap
	Extract.Trap, insert.Trap = shapes.IndexTrap("source"), shapes.IndexTrap("dest")
	ExtractSlice.Trap, InsertSlice.Trap = shapes.SliceTrap("source"), shapes.SliceTrap("dest")
	ExpandShape.Trap, Concat.Trap = shapes.ShapesTrap, shapes.ShapesTrap
	gather.Trap, scatter.Trap = shapes.DataTrap("coordinates"), shapes.DataTrap("coordinates")
	reshape.Trap = shapes.DataTrap("shape")
	Pad.Trap = shapes.ShapesTrap
}
