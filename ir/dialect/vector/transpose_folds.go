package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// keepsOrder reports whether a transpose moves only dimensions of size 1, and so no element.
func keepsOrder(transpose *ir.Op) bool {
	dims := dimsOf(transpose.Operand(0).Type())
	return slices.IsSorted(slices.DeleteFunc(slices.Clone(transpose.IntsAttr("permutation")), func(d int64) bool {
		return dims[d] == unitDim
	}))
}

func transposed(rw *rewrite.Rewriter, v *ir.Value, order []int64) *ir.Value {
	t := vectorOf(permuted(dimsOf(v.Type()), order), typeOf(v).Elem)
	return rw.Value(transpose, t, []*ir.Value{v}, ir.Named("permutation", ir.DenseInts(ir.I64, order)))
}

var transposeNothing = rules.Identity("TransposeIdentity",
	"A transpose that changes neither the shape nor the order of the elements does nothing.",
	"it moves elements", keepsOrder)

var transposeOfMask = rules.After(CreateMask, ConstantMask).Pattern("FoldTransposeCreateMask",
	"A transposed mask is a mask with its bounds reordered.",
	func(rw *rewrite.Rewriter, op, mask *ir.Op) rewrite.Result {
		order := op.IntsAttr("permutation")
		switch {
		case len(order) == 0:
			return rw.Decline("the mask has no dimension")
		case mask.Is(CreateMask):
			return become(rw, op, CreateMask, permuted(mask.Operands(), order)...)
		}
		return becomeConstantMask(rw, op, permuted(mask.IntsAttr("mask_dim_sizes"), order))
	})

var transposeOfShapeCast = rules.After(ShapeCast).Pattern("FoldTransposeShapeCast",
	"A shape cast and a transpose that only moves dimensions of size 1 become one shape cast.",
	func(rw *rewrite.Rewriter, op, cast *ir.Op) rewrite.Result {
		if !keepsOrder(op) {
			return rw.Decline("it moves elements")
		}
		return become(rw, op, ShapeCast, cast.Operand(0))
	})

var transposeTwice = rules.After(transpose).Pattern("TransposeFolder",
	"Two transposes in a row become one.",
	func(rw *rewrite.Rewriter, op, first *ir.Op) rewrite.Result {
		return rw.Replace(op,
			transposed(rw, first.Operand(0), permuted(first.IntsAttr("permutation"), op.IntsAttr("permutation"))))
	})

var transposeOfElements = rules.After(fromElements).Pattern("FoldTransposeFromElements",
	"The transpose of a vector made of scalars is made of them in another order.",
	func(rw *rewrite.Rewriter, op, source *ir.Op) rewrite.Result {
		elements, shape, order := source.Operands(), shapeOf(source.Type()), op.IntsAttr("permutation")
		for position := range interp.Positions(shape) {
			elements[linear(permuted(position, order), shapeOf(op.Type()))] = source.Operand(
				int(linear(position, shape)))
		}
		return become(rw, op, fromElements, elements...)
	})

var transposeOfBroadcast = rules.After(Broadcast).Pattern("FoldTransposeBroadcast",
	"A transpose that only reorders dimensions along which a broadcast repeats becomes part of the broadcast.",
	func(rw *rewrite.Rewriter, op, broadcast *ir.Op) rewrite.Result {
		source, order := broadcast.Operand(0), op.IntsAttr("permutation")
		dims := dimsOf(source.Type())
		for i, d := range dims {
			if at := i + len(order) - len(dims); d != unitDim && (order[at] != int64(at) ||
				!isPermutation(order[:at])) {
				return rw.Decline("it moves dimension %d of %v, or moves another past it", i, source)
			}
		}
		return become(rw, op, Broadcast, source)
	})
