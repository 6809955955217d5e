package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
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

var transposeNothing = rewrite.Fold{
	Name:    "TransposeIdentity",
	Summary: "A transpose that changes neither the shape nor the order of the elements does nothing.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if op.Operand(0).Type() != op.Type() || !keepsOrder(op) {
			return f.Decline("it changes the shape or moves elements")
		}
		return f.Value(op.Operand(0))
	},
}

var transposeOfMask = rewrite.Pattern{
	Name:    "FoldTransposeCreateMask",
	Summary: "A transposed mask is a mask with its bounds reordered.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		switch mask, order := op.Operand(0).Op(), op.IntsAttr("permutation"); {
		case len(order) > 0 && mask.Is(CreateMask):
			return become(rw, op, CreateMask, permuted(mask.Operands(), order)...)
		case len(order) > 0 && mask.Is(ConstantMask):
			return becomeConstantMask(rw, op, permuted(mask.IntsAttr("mask_dim_sizes"), order))
		}
		return rw.Decline(notFrom, op.Operand(0), "vector.create_mask or vector.constant_mask")
	},
}

var transposeOfShapeCast = rewrite.Pattern{
	Name:    "FoldTransposeShapeCast",
	Summary: "A shape cast and a transpose that only moves dimensions of size 1 become one shape cast.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		cast := op.Operand(0).DefinedBy(ShapeCast)
		if cast == nil {
			return rw.Decline(notFrom, op.Operand(0), ShapeCast.Name)
		}
		if !keepsOrder(op) {
			return rw.Decline("it moves elements")
		}
		return become(rw, op, ShapeCast, cast.Operand(0))
	},
}

var transposeTwice = rewrite.Pattern{
	Name:    "TransposeFolder",
	Summary: "Two transposes in a row become one.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		first := op.Operand(0).DefinedBy(transpose)
		if first == nil {
			return rw.Decline(notFrom, op.Operand(0), transpose.Name)
		}
		return rw.Replace(op,
			transposed(rw, first.Operand(0), permuted(first.IntsAttr("permutation"), op.IntsAttr("permutation"))))
	},
}

var transposeOfElements = rewrite.Pattern{
	Name:    "FoldTransposeFromElements",
	Summary: "The transpose of a vector made of scalars is made of them in another order.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source := op.Operand(0).DefinedBy(fromElements)
		if source == nil {
			return rw.Decline(notFrom, op.Operand(0), fromElements.Name)
		}
		elements, shape, order := source.Operands(), shapeOf(source.Type()), op.IntsAttr("permutation")
		for position := range positions(shape) {
			elements[linear(permuted(position, order), shapeOf(op.Type()))] = source.Operand(
				int(linear(position, shape)))
		}
		return become(rw, op, fromElements, elements...)
	},
}

var transposeOfBroadcast = rewrite.Pattern{
	Name:    "FoldTransposeBroadcast",
	Summary: "A transpose that only reorders dimensions along which a broadcast repeats becomes part of the broadcast.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		broadcast := op.Operand(0).DefinedBy(Broadcast)
		if broadcast == nil {
			return rw.Decline(notFrom, op.Operand(0), Broadcast.Name)
		}
		source, order := broadcast.Operand(0), op.IntsAttr("permutation")
		dims := dimsOf(source.Type())
		for i, d := range dims {
			if at := i + len(order) - len(dims); d != unitDim && (order[at] != int64(at) ||
				!isPermutation(order[:at])) {
				return rw.Decline("it moves dimension %d of %v, or moves another past it", i, source)
			}
		}
		return become(rw, op, Broadcast, source)
	},
}
