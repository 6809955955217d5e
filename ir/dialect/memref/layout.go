package memref

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
)

// StridesOf returns the strides and offset of a ranked memref, in elements, any of which may be [ir.Dynamic]. It
// reports false if the layout cannot be put that way. The slice is the caller's own.
func StridesOf(t *ir.MemRefType) (strides []int64, offset int64, ok bool) {
	switch layout := t.Layout.(type) {
	case *ir.StridedLayout:
		return slices.Clone(layout.Strides), layout.Offset, true
	case ir.MapAttr:
		if layout.Map.NumResults() != 1 {
			return nil, 0, false
		}
		strides = make([]int64, t.Rank())
		ok = addTerms(layout.Map.Simplify().Result(0), 1, strides, &offset)
		return strides, offset, ok
	}
	return rowMajor(t.Shape), 0, !t.Unranked
}

func rowMajor(shape []int64) []int64 {
	strides, stride := make([]int64, len(shape)), int64(1)
	for i, size := range slices.Backward(shape) {
		strides[i] = stride
		if size == 0 {
			size = ir.Dynamic
		}
		stride = shapes.Mul(stride, size)
	}
	return strides
}

// addTerms adds factor times e to the strides and the offset, if e is linear in the dimensions.
func addTerms(e affine.Expr, factor int64, strides []int64, offset *int64) bool {
	value := func(e affine.Expr) int64 {
		if n, ok := e.Constant(); ok {
			return n
		}
		return ir.Dynamic
	}
	switch {
	case e.Kind() == affine.KindDim:
		strides[e.Position()] = shapes.Add(strides[e.Position()], factor)
	case e.Kind() == affine.KindAdd:
		return addTerms(e.LHS(), factor, strides, offset) && addTerms(e.RHS(), factor, strides, offset)
	case !e.IsBinary():
		*offset = shapes.Add(*offset, shapes.Mul(factor, value(e)))
	case e.Kind() != affine.KindMul:
		return false
	case e.RHS().IsSymbolicOrConstant():
		return addTerms(e.LHS(), shapes.Mul(factor, value(e.RHS())), strides, offset)
	default:
		return addTerms(e.RHS(), shapes.Mul(factor, value(e.LHS())), strides, offset)
	}
	return true
}

var strided = ir.RankedMemRef.Where("with strides", func(t ir.Type) bool {
	_, _, ok := StridesOf(t.(*ir.MemRefType))
	return ok
})

// withLayout returns a type like t with another shape and strided layout.
func withLayout(t *ir.MemRefType, shape []int64, offset int64, strides []int64) *ir.MemRefType {
	return ir.MemRef(shape, t.Elem, ir.Strided(offset, strides), t.Space)
}

// sameLayout reports whether two memrefs have the same shape, elements, space, strides and offset, however spelled.
func sameLayout(a, b *ir.MemRefType) bool {
	aStrides, aOffset, _ := StridesOf(a)
	bStrides, bOffset, _ := StridesOf(b)
	return withLayout(a, a.Shape, aOffset, aStrides) == withLayout(b, b.Shape, bOffset, bStrides)
}

// sliceType is the type of a subview that drops no dimension.
func sliceType(source *ir.MemRefType, s mixed.Slice) *ir.MemRefType {
	strides, offset, _ := StridesOf(source)
	for i := range strides {
		offset = shapes.Add(offset, shapes.Mul(s.Offsets[i].Static, strides[i]))
		strides[i] = shapes.Mul(strides[i], s.Strides[i].Static)
	}
	return withLayout(source, s.Sizes.Statics(), offset, strides)
}

// droppedDims says which dimensions of size 1 full loses to become reduced, going by strides as well as sizes.
func droppedDims(full, reduced *ir.MemRefType) ([]bool, bool) {
	fullStrides, _, _ := StridesOf(full)
	strides, _, ok := StridesOf(reduced)
	dropped, next := make([]bool, full.Rank()), reduced.Rank()-1
	for i, size := range slices.Backward(full.Shape) {
		switch {
		case ok && next >= 0 && size == reduced.Shape[next] && fullStrides[i] == strides[next]:
			next--
		case size == 1:
			dropped[i] = true
		default:
			return nil, false
		}
	}
	return dropped, next < 0
}

func isIdentity(t *ir.MemRefType) bool {
	return t.Layout == nil || t.Layout == ir.Strided(0, []int64{1})
}

func expandedType(source *ir.MemRefType, shape []int64, groups shapes.Groups) *ir.MemRefType {
	if isIdentity(source) {
		return ir.MemRef(shape, source.Elem, nil, source.Space)
	}
	sourceStrides, offset, _ := StridesOf(source)
	return withLayout(source, shape, offset, expandedStrides(sourceStrides, shape, groups))
}

func expandedStrides(collapsed, shape []int64, groups shapes.Groups) []int64 {
	strides := slices.Repeat([]int64{1}, len(shape))
	for i, group := range groups {
		stride := collapsed[i]
		for _, dim := range slices.Backward(group) {
			strides[dim], stride = stride, shapes.Mul(stride, shape[dim])
		}
	}
	return strides
}

// collapsedType reports false if the dimensions of a group are known not to be contiguous.
func collapsedType(source *ir.MemRefType, groups shapes.Groups) (*ir.MemRefType, bool) {
	shape := groups.Collapse(source.Shape)
	if isIdentity(source) {
		return ir.MemRef(shape, source.Elem, nil, source.Space), true
	}
	sourceStrides, offset, _ := StridesOf(source)
	strides := make([]int64, len(groups))
	for i, group := range groups {
		inner := group // A dimension of size 1 has a stride that means nothing.
		for len(inner) > 1 && source.Shape[inner[len(inner)-1]] == 1 {
			inner = inner[:len(inner)-1]
		}
		strides[i] = sourceStrides[inner[len(inner)-1]]
		if len(inner) > 1 && source.Shape[inner[len(inner)-1]] == ir.Dynamic {
			strides[i] = ir.Dynamic
		}
		stride := strides[i]
		for _, dim := range slices.Backward(group[1:]) {
			stride = shapes.Mul(stride, source.Shape[dim])
			if source.Shape[dim-1] != 1 && !shapes.Compatible(stride, sourceStrides[dim-1]) {
				return nil, false
			}
		}
	}
	return withLayout(source, shape, offset, strides), true
}

// CanCast reports whether memref.cast may turn one memref type into another.
func CanCast(from, to ir.Type) bool {
	a, b := from.(*ir.MemRefType), to.(*ir.MemRefType)
	if a.Elem != b.Elem || a.Space != b.Space || a.Unranked && b.Unranked || !ir.CompatibleShapes(a, b) {
		return false
	}
	if a.Unranked || b.Unranked || a.Layout == b.Layout {
		return true
	}
	aStrides, aOffset, aOK := StridesOf(a)
	bStrides, bOffset, bOK := StridesOf(b)
	for i := 0; aOK && bOK && i < a.Rank(); i++ {
		if a.Shape[i] != 1 && b.Shape[i] != 1 && !shapes.Compatible(aStrides[i], bStrides[i]) {
			return false
		}
	}
	return aOK && bOK && shapes.Compatible(aOffset, bOffset)
}
