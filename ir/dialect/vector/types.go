package vector

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
)

var (
	nonZeroRank    = ir.AnyVector.Where("of at least one dimension", func(t ir.Type) bool { return rankOf(t) > 0 })
	oneDimensional = ir.AnyVector.Where("of one dimension", func(t ir.Type) bool { return rankOf(t) == 1 })
	fixedVector    = ir.AnyVector.Where("of fixed size", func(t ir.Type) bool { return !isScalable(t) })
	maskVector     = nonZeroRank.Of(ir.BoolOnly)

	int64List  = ir.DenseArrayKind(ir.I64)
	int64Array = ir.ArrayKind(ir.IntKind(ir.I64))
)

// A dim is one dimension of a vector.
type dim struct {
	size     int64
	scalable bool
}

var unitDim = dim{size: 1}

// dimsOf returns the dimensions of a vector type, and none for any other type.
func dimsOf(t ir.Type) []dim {
	v, ok := t.(*ir.VectorType)
	if !ok {
		return nil
	}
	dims := make([]dim, v.Rank())
	for i, size := range v.Shape {
		dims[i] = dim{size, v.IsScalable(i)}
	}
	return dims
}

func vectorOf(dims []dim, elem ir.Type) *ir.VectorType {
	shape, scalable := make([]int64, len(dims)), make([]bool, len(dims))
	for i, d := range dims {
		shape[i], scalable[i] = d.size, d.scalable
	}
	return ir.ScalableVector(shape, scalable, elem)
}

// vectorOrScalar is vectorOf, but gives the element itself if there is no dimension.
func vectorOrScalar(dims []dim, elem ir.Type) ir.Type {
	if len(dims) == 0 {
		return elem
	}
	return vectorOf(dims, elem)
}

// typeOf returns the type of a value that is known to be a vector.
func typeOf(v *ir.Value) *ir.VectorType { return v.Type().(*ir.VectorType) }

// shapeOf returns the sizes of a vector type, and none for any other type. The result must not be changed.
func shapeOf(t ir.Type) []int64 {
	if v, ok := t.(*ir.VectorType); ok {
		return v.Shape
	}
	return nil
}

func rankOf(t ir.Type) int { return len(shapeOf(t)) }

func isVector(t ir.Type) bool { return ir.Is[*ir.VectorType](t) }

func isScalable(t ir.Type) bool { return isVector(t) && t.(*ir.VectorType).Scalable != nil }

func maskFor(t ir.Type) ir.Type { return ir.WithElem(t, ir.I1) }

// sameElements checks that two named values have one element type.
func sameElements(op *ir.Op, first, second string) error {
	if a, b := ir.ElemOf(op.Named(first).Type()), ir.ElemOf(op.Named(second).Type()); a != b {
		return fmt.Errorf("needs one element type, but '%s' has %v and '%s' has %v", first, a, second, b)
	}
	return nil
}

func isPermutation(order []int64) bool { return countsUp(slices.Sorted(slices.Values(order)), 0) }

// permuted returns the list whose item i is items[order[i]].
func permuted[T any](items []T, order []int64) []T {
	return lists.Map(order, func(from int64) T { return items[from] })
}
