package memref

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
)

func attachInterfaces() {
	for _, def := range []*ir.OpDef{
		Cast, spaceCast, subView, reinterpret, byteView, reshape, expandShape, collapseShape, transpose,
		assumeAlignment, distinctObjects, ExtractStridedMetadata,
	} {
		def.Attach(ir.Views(def.Operands[0].Name))
	}
	for _, def := range []*ir.OpDef{Alloc, byteView, subView} {
		def.Attach(ir.Implements(sized))
	}
	Cast.Attach(ir.Casts(ir.Cast{Transparent: true}))
	// MLIR counts a reshape as pure, but it reads the shape from memory.
	reshape.Traits &^= ir.NoEffects
	reshape.Operands[reshape.OperandIndex("shape")].Effects = ir.Reads
	GetGlobal.Attach(ir.Implements(globalAddress))
}

func sized(op *ir.Op) ir.Sized {
	var sizes []*ir.Value
	for _, size := range sizesOf(op) {
		sizes = append(sizes, size.Value)
	}
	return ir.Sized{Sizes: sizes}
}

func globalAddress(op *ir.Op) ir.GlobalAddress {
	address := ir.GlobalAddress{Global: op.Attr("name").(ir.SymbolRef)}
	global := ir.LookupSymbol(op, address.Global)
	if global != nil && global.Attr("constant") != nil && hasNoLayout(op.Type()) {
		address.Constant, _ = global.Attr("initial_value").(*ir.DenseElements)
	}
	return address
}

func attachTraps() {
	Cast.Trap = castTrap
	subView.Trap = shapes.SliceTrap("source")
	expandShape.Trap = shapes.ShapesTrap
	reshape.Trap = shapes.DataTrap("shape")
	byteView.Trap = func(op *ir.Op) string { return fmt.Sprintf("it may not lie within %v", op.Named("source")) }
	reinterpret.Trap = shapes.SizesTrap
	collapseShape.Trap = func(op *ir.Op) string {
		source := op.Named("source")
		strides, _, _ := StridesOf(typeOf(source))
		if !hasNoLayout(source.Type()) && (slices.Contains(strides, ir.Dynamic) || !typeOf(source).IsStatic()) {
			return fmt.Sprintf("the dimensions of %v may not be contiguous", source)
		}
		return ""
	}
	assumeAlignment.Trap = func(op *ir.Op) string { return fmt.Sprintf("%v may not be aligned", op.Named("memref")) }
}

func castTrap(op *ir.Op) string {
	if typeOf(op.Result(0)).Unranked || morePrecise(op.Result(0)) != nil {
		return ""
	}
	return fmt.Sprintf("%v may not have the shape and layout of %v", op.Named("source"), op.Type())
}
