package linalg

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/tensor"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// spread makes an op that puts the elements of its input, as they are, into a tensor: a fill, a transpose or a
// broadcast. The list is the permutation or the dimensions.
func spread(rw *rewrite.Rewriter, def *ir.OpDef, input, output *ir.Value, list ...int64) *ir.Value {
	state := &ir.State{
		Def: def, Groups: [][]*ir.Value{{input}, {output}}, Types: []ir.Type{output.Type()}, Regions: []*ir.Region{{}},
	}
	for _, spec := range def.Attrs {
		state.Attrs = append(state.Attrs, ir.Named(spec.Name, ir.DenseInts(ir.I64, list)))
	}
	elem := elementOf(output.Type())
	body := ir.NewBlock(elem, elem)
	body.Append(ir.NewOp(&ir.State{Def: yield, Operands: []*ir.Value{body.Arg(0)}}))
	state.Regions[0].Append(body)
	return rw.Create(state).Result(0)
}

func sizeOf(rw *rewrite.Rewriter, v *ir.Value, dim int) mixed.Index {
	if size := shapeOf(v)[dim]; size != ir.Dynamic {
		return mixed.Number(size)
	}
	return mixed.Dynamic(rw.Value(tensor.Dim, ir.Index, []*ir.Value{v, arith.ConstIndex(rw, int64(dim))}))
}

func sizesOf(rw *rewrite.Rewriter, v *ir.Value) mixed.List {
	sizes := make(mixed.List, len(shapeOf(v)))
	for dim := range sizes {
		sizes[dim] = sizeOf(rw, v, dim)
	}
	return sizes
}

// emptyLike makes a tensor of some sizes, with the elements and the encoding of another's type.
func emptyLike(rw *rewrite.Rewriter, like *ir.Value, sizes mixed.List) *ir.Value {
	return rw.Value(tensor.Empty, withShape(like, sizes.Statics()), sizes.Values())
}

var sameOrder = rewrite.Fold{
	Name:    "FoldIdentityTranspose",
	Summary: "A transpose that keeps the order of the dimensions is its input.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if !slices.IsSorted(op.IntsAttr("permutation")) {
			return f.Decline("it changes the order of the dimensions")
		}
		if op.NumResults() == 0 || op.Type() != op.Named("inputs").Type() {
			return f.Decline("it writes to a memref, or changes the type")
		}
		return f.Value(op.Named("inputs"))
	},
}

var transposeTwice = rules.After(transpose).At("inputs").Pattern("FoldTransposeWithTranspose",
	"Two transposes become one.",
	func(rw *rewrite.Rewriter, op, first *ir.Op) rewrite.Result {
		both := pick(first.IntsAttr("permutation"), op.IntsAttr("permutation"))
		return rw.Replace(op, spread(rw, transpose, first.Named("inputs"), op.Named("outputs"), both...))
	})

var transposeFirst = rewrite.Pattern{
	Name:    "SwapTransposeWithBroadcast",
	Summary: "A transpose moves before a broadcast, where it has fewer elements to move.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		wide := op.Named("inputs")
		if wide.DefinedBy(broadcast) == nil || !wide.HasOneUse() {
			return rw.Decline("%v is not a broadcast that only this op uses", wide)
		}
		narrow, added := wide.Op().Named("inputs"), wide.Op().IntsAttr("dimensions")
		permutation := op.IntsAttr("permutation")
		kept := others(len(permutation), added)
		var order []int64
		for _, dim := range permutation {
			if position := slices.Index(kept, dim); position >= 0 {
				order = append(order, int64(position))
			}
		}
		transposed := spread(rw, transpose, narrow, emptyLike(rw, narrow, pick(sizesOf(rw, narrow), order)), order...)
		moved := pick(inverse(permutation), added)
		return rw.Replace(op, spread(rw, broadcast, transposed, op.Named("outputs"), moved...))
	},
}

var broadcastTwice = rules.After(broadcast).At("inputs").Pattern("FoldBroadcasts",
	"Two broadcasts become one.",
	func(rw *rewrite.Rewriter, op, first *ir.Op) rewrite.Result {
		added := op.IntsAttr("dimensions")
		kept := others(len(shapeOf(op.Result(0))), added)
		both := slices.Concat(added, pick(kept, first.IntsAttr("dimensions")))
		slices.Sort(both)
		return rw.Replace(op, spread(rw, broadcast, first.Named("inputs"), op.Named("outputs"), both...))
	})
