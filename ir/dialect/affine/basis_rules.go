package affine

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// unbounded stands for the outermost size of a basis that leaves it out.
var unbounded = mixed.Index{Static: ir.Dynamic}

// sizesOf returns a size for each index of a linearize_index or delinearize_index.
func sizesOf(op *ir.Op) mixed.List {
	sizes := basisOf(op)
	if len(sizes) < len(op.Group("indices")) {
		return append(mixed.List{unbounded}, sizes...)
	}
	return sizes
}

func bounded(sizes mixed.List) mixed.List {
	if len(sizes) > 0 && sizes[0] == unbounded {
		return sizes[1:]
	}
	return sizes
}

func join(rw *rewrite.Rewriter, like *ir.Op, indices []*ir.Value, sizes mixed.List) *ir.Value {
	if len(indices) == 0 {
		return mixed.Number(0).Materialize(rw)
	}
	sizes = bounded(sizes)
	return rw.Create(&ir.State{
		Def: linearizeIndex, Groups: [][]*ir.Value{indices, sizes.Values()}, Types: []ir.Type{ir.Index},
		Attrs: []ir.NamedAttr{sizes.Attr("static_basis"), ir.Named("disjoint", like.Attr("disjoint"))},
	}).Result(0)
}

func split(rw *rewrite.Rewriter, linear *ir.Value, sizes mixed.List) []*ir.Value {
	if len(sizes) == 0 {
		return nil
	}
	return rw.Create(&ir.State{
		Def: DelinearizeIndex, Groups: [][]*ir.Value{{linear}, bounded(sizes).Values()},
		Types: slices.Repeat([]ir.Type{ir.Index}, len(sizes)),
		Attrs: []ir.NamedAttr{bounded(sizes).Attr("static_basis")},
	}).Results()
}

func isDisjoint(op *ir.Op) bool { return op.Attr("disjoint") == ir.Unit }

var staticBasis = rewrite.Fold{
	Name:    "FoldConstantBasis",
	Summary: "Sizes that are constants go into the op.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		basis := basisOf(op).Folded(1)
		if len(basis.Values()) == len(op.Group("basis")) {
			return f.Decline("none of its sizes is a positive constant")
		}
		return f.InPlace(func() { basis.Store(op, "basis", "static_basis") })
	},
}

var knownIndices = rewrite.Fold{
	Name:    "FoldDelinearize",
	Summary: "Splitting into one index does nothing, and splitting a constant by constants gives constants.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if op.NumResults() == 1 {
			return f.Value(op.Named("linear"))
		}
		linear, constant := f.Constants[0].(ir.IntAttr)
		if !constant || op.NumOperands() > 1 || op.NumResults() == 0 {
			return f.Decline("the position or a size is not a constant")
		}
		rest, results := affine.Const(linear.Int64()), make([]rewrite.Folded, op.NumResults())
		for i, size := range slices.Backward(sizesOf(op)) {
			index := rest
			if i > 0 {
				index, rest = rest.Mod(affine.Const(size.Static)), rest.FloorDiv(affine.Const(size.Static))
			}
			n, _ := index.Constant()
			results[i] = mixed.Number(n).Folded()
		}
		return f.Results(results...)
	},
}

var knownPosition = rewrite.Fold{
	Name:    "FoldLinearize",
	Summary: "Joining one index does nothing, and joining constants by constants gives a constant.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		sizes, linear := sizesOf(op), int64(0)
		if len(sizes) == 1 {
			return f.Value(op.Operand(0))
		}
		for i, size := range sizes {
			index, constant := f.Constants[i].(ir.IntAttr)
			if !constant || size.Value != nil {
				return f.Decline("an index or a size is not a constant")
			}
			linear = linear*size.Static + index.Int64()
		}
		return f.Constant(ir.IntOf(ir.Index, linear))
	},
}

var undoneJoin = rules.After(linearizeIndex).Pattern("CancelDelinearizeOfLinearizeDisjointExactTail",
	"Splitting by the sizes that disjoint indices were joined by gives those indices back.",
	func(rw *rewrite.Rewriter, op, joined *ir.Op) rewrite.Result {
		if !isDisjoint(joined) {
			return rw.Decline("%v is not marked disjoint", op.Named("linear"))
		}
		indices, from, to := joined.Group("indices"), sizesOf(joined), sizesOf(op)
		n := 0 // of sizes that agree, from the end
		for n < min(len(from), len(to)) && from[len(from)-1-n] != unbounded &&
			from[len(from)-1-n].Equal(to[len(to)-1-n]) {
			n++
		}
		if n == len(to) && n < len(from) {
			n-- // The outermost result takes all that is left.
		}
		if n <= 0 {
			return rw.Decline("the innermost sizes differ")
		}
		kept := len(from) - n
		outer := split(rw, join(rw, joined, indices[:kept], from[:kept]), to[:len(to)-n])
		return rw.Replace(op, append(outer, indices[kept:]...)...)
	})

var splitByOne = rewrite.Pattern{
	Name:    "DropUnitExtentBasis",
	Summary: "The index in a dimension of size 1 is 0.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		sizes := sizesOf(op)
		kept := slices.DeleteFunc(slices.Clone(sizes), func(size mixed.Index) bool { return size.Is(1) })
		if len(kept) == len(sizes) {
			return rw.Decline("none of its sizes is 1")
		}
		zero, indices := mixed.Number(0).Materialize(rw), split(rw, op.Named("linear"), kept)
		for i, size := range sizes {
			if size.Is(1) {
				indices = slices.Insert(indices, i, zero)
			}
		}
		return rw.Replace(op, indices...)
	},
}

var splitOfLastIndex = rules.After(linearizeIndex).Pattern("SplitDelinearizeSpanningLastLinearizeArg",
	"The innermost sizes of a split make up the size of the last index that was joined, so that index is "+
		"split alone.",
	func(rw *rewrite.Rewriter, op, joined *ir.Op) rewrite.Result {
		if !isDisjoint(joined) || len(basisOf(joined)) == 0 {
			return rw.Decline("%v is not a disjoint affine.linearize_index with a basis", op.Named("linear"))
		}
		indices, from, to := joined.Group("indices"), sizesOf(joined), sizesOf(op)
		last, outer := len(from)-1, len(to)
		rest := from[last].Static
		for ; rest > 1 && outer > 0 && to[outer-1].Static > 0 && rest%to[outer-1].Static == 0; outer-- {
			rest /= to[outer-1].Static
		}
		if rest != 1 || len(to)-outer < 2 {
			return rw.Decline("the size of the last index is not the product of two or more innermost sizes")
		}
		high := split(rw, join(rw, joined, indices[:last], from[:last]), to[:outer])
		return rw.Replace(op, append(high, split(rw, indices[last], to[outer:])...)...)
	})

var leadingZero = rewrite.Pattern{
	Name:    "DropLinearizeLeadingZero",
	Summary: "An outermost index of 0 adds nothing.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		indices := op.Group("indices")
		if len(indices) == 0 || !mixed.Dynamic(indices[0]).Is(0) {
			return rw.Decline("its first index is not 0")
		}
		return rw.Replace(op, join(rw, op, indices[1:], sizesOf(op)[1:]))
	},
}

var joinByOne = rewrite.Pattern{
	Name:    "DropLinearizeUnitComponentsIfDisjointOrZero",
	Summary: "An index that must be 0, in a dimension of size 1, adds nothing.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		var indices []*ir.Value
		var sizes mixed.List
		for i, size := range sizesOf(op) {
			if index := op.Operand(i); !size.Is(1) || !isDisjoint(op) && !mixed.Dynamic(index).Is(0) {
				indices, sizes = append(indices, index), append(sizes, size)
			}
		}
		if len(indices) == len(op.Group("indices")) {
			return rw.Decline("no index of a dimension of size 1 is known to be 0")
		}
		return rw.Replace(op, join(rw, op, indices, sizes))
	},
}
