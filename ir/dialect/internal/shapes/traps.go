package shapes

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
)

// The functions here are the Trap of ops that touch no memory, but are undefined when sizes or positions do not fit.

// IsWithin reports whether size positions from start are known to lie in a dimension.
func IsWithin(start *ir.Value, size, extent int64) bool {
	n, known := ir.ConstantInt(start)
	return known && n >= 0 && extent != ir.Dynamic && n <= extent-size
}

// IndexTrap is for an op whose "indices" must lie within an operand.
func IndexTrap(operand string) func(*ir.Op) string {
	return func(op *ir.Op) string {
		whole := op.Named(operand)
		for dim, index := range op.Group(Indices.Name) {
			if !IsWithin(index, 1, Of(whole).Shape[dim]) {
				return fmt.Sprintf("the index %v is not known to lie within %v", index, whole)
			}
		}
		return ""
	}
}

// SliceTrap is for an op whose slice must lie within an operand.
func SliceTrap(operand string) func(*ir.Op) string {
	return func(op *ir.Op) string {
		whole := op.Named(operand)
		slice, _ := mixed.SliceOf(op).Folded()
		entries := slices.Concat(slice.Offsets, slice.Sizes, slice.Strides)
		plain := !slices.ContainsFunc(entries, func(x mixed.Index) bool { return x.Static < 0 })
		if !plain || !Of(whole).IsStatic() || slice.Within(Of(whole).Shape) != nil {
			return fmt.Sprintf("its slice is not known to lie within %v", whole)
		}
		if !Of(op.Named("source")).IsStatic() {
			return fmt.Sprintf("%v is not known to have the sizes of the slice", op.Named("source"))
		}
		return ""
	}
}

// SizesTrap is for an op whose dynamic "sizes" must not be negative.
func SizesTrap(op *ir.Op) string {
	for _, size := range op.Group("sizes") {
		if n, known := ir.ConstantInt(size); (!known || n < 0) && !ir.Declares[ir.DimQuery](size.Op()) {
			return fmt.Sprintf("the size %v may be negative", size)
		}
	}
	return ""
}

// CastTrap is for a cast, whose operand must be as the result's type says.
func CastTrap(op *ir.Op) string {
	source := op.Named("source")
	from, to := Of(source), ir.DimsOf(op.Type())
	if to.Unranked || !from.Unranked && KeepsStatic(to.Shape, from.Shape) {
		return ""
	}
	return fmt.Sprintf("%v may not have the shape of %v", source, op.Type())
}

// ShapesTrap is for an op whose shapes must agree, which the verifier has checked only if all is static.
func ShapesTrap(op *ir.Op) string {
	for _, v := range append(op.Operands(), op.Results()...) {
		if !ir.Is[ir.ShapedType](v.Type()) || !Of(v).IsStatic() {
			return "its dynamic sizes may not agree"
		}
	}
	return ""
}

// DataTrap is for an op that takes a shape or positions from the elements of an operand.
func DataTrap(operand string) func(*ir.Op) string {
	return func(op *ir.Op) string { return fmt.Sprintf("the numbers in %v may not fit", op.Named(operand)) }
}
