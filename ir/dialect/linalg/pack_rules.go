package linalg

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/dialect/tensor"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func attachPackRules() {
	folds := rewrite.Folds(packedSplat)
	pack.Attach(folds, rewrite.Patterns(
		skipPackCasts("FoldTensorCastPackOp"), undoPacking, needlessPadding, inferUntiled))
	unpack.Attach(folds, rewrite.Patterns(
		skipPackCasts("FoldTensorCastUnPackOp"), undoPacking, overwrittenDest, sliceOfUnpack, inferUntiled))
}

// retyped returns the tiling of op with a source and a destination of other types, which may fix the sizes of tiles.
func retyped(op *ir.Op, source, dest ir.Type) tiling {
	t := tilingOf(op)
	t.plain, t.packed = ir.Placeholder(dest), ir.Placeholder(source)
	if op.Is(pack) {
		t.plain, t.packed = t.packed, t.plain
	}
	for i, size := range shapeOf(t.packed)[len(t.outer):] {
		if size != ir.Dynamic {
			t.tiles[i] = mixed.Number(size)
		}
	}
	return t
}

// repack replaces op by one with the source and destination, once they are cast to these types.
func repack(rw *rewrite.Rewriter, op *ir.Op, source, dest *ir.Value, sourceType, destType ir.Type) rewrite.Result {
	t := retyped(op, sourceType, destType)
	if err := t.verify(op.Def()); err != nil {
		return rw.Decline(wouldBeInvalid, err)
	}
	state := op.State()
	state.Operands[0], state.Operands[1] = castTo(rw, source, sourceType), castTo(rw, dest, destType)
	state.Types[0] = destType
	repacked := ir.NewOp(state)
	t.tiles.Store(repacked, "inner_tiles", "static_inner_tiles")
	return rw.Replace(op, castTo(rw, rw.Insert(repacked).Result(0), op.Type()))
}

var packedSplat = rewrite.Fold{
	Name:    "FoldPackedSplat",
	Summary: "A constant whose elements are all the same is so in any layout.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		source, _ := f.Constants[0].(*ir.DenseElements)
		if source == nil || source.Splat() == nil || !ir.DimsOf(op.Type()).IsStatic() {
			return f.Decline("%v is not a constant of one value, or the result's shape is dynamic", op.Named("source"))
		}
		if padding := tilingOf(op).padding; padding != nil && f.Constants[2] != source.Splat() {
			return f.Decline("it pads with another value, %v", padding)
		}
		return f.Constant(ir.Dense(op.Type().(ir.ShapedType), source.Splat()))
	},
}

func skipPackCasts(name string) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "Packing can use the tensor behind a cast that only forgets sizes, which may fix the tiles' sizes.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			operands, changed := behindCasts(op, shapes.MorePrecise)
			if !changed {
				return rw.Decline(noVagueOperand)
			}
			return repack(rw, op, operands[0], operands[1], operands[0].Type(), operands[1].Type())
		},
	}
}

var undoPacking = rewrite.Pattern{
	Name:    "FoldPackUnPack",
	Summary: "A pack and an unpack with the same tiles and no padding undo each other.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		opposite := pack
		if op.Is(pack) {
			opposite = unpack
		}
		first := op.Named("source").DefinedBy(opposite)
		if first == nil {
			return rw.Decline("%v is not a %v", op.Named("source"), opposite)
		}
		a, b := tilingOf(first), tilingOf(op)
		switch {
		case first.Named("source").Type() != op.Type():
			return rw.Decline("%v is not of the result's type", first.Named("source"))
		case a.padding != nil || b.padding != nil:
			return rw.Decline("the pack may add padding")
		case !slices.Equal(a.outer, b.outer) || !slices.Equal(a.tiled, b.tiled) || !a.tiles.Equal(b.tiles):
			return rw.Decline("the two differ in their tiles, or in the order of dimensions")
		}
		return rw.Replace(op, first.Named("source"))
	},
}

var needlessPadding = rewrite.Pattern{
	Name:    "DropPaddingValue",
	Summary: "A pack whose tiles divide its source needs no padding value.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		t := tilingOf(op)
		if t.padding == nil {
			return rw.Decline("it has no padding value")
		}
		sizes := slices.Concat(pick(shapeOf(t.plain), t.tiled), t.tiles.Statics())
		if slices.Contains(sizes, ir.Dynamic) || t.leavesPartialTile() {
			return rw.Decline("its tiles are not known to divide %v", t.plain)
		}
		rw.Modify(op, func() { op.SetGroup("padding_value") })
		return rewrite.Applied
	},
}

var inferUntiled = rewrite.Pattern{
	Name:    "InferUntiledSizes",
	Summary: "A dimension that is not cut into tiles has one size in both tensors, so a cast gives it to the other.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		t := tilingOf(op)
		plain, packed := slices.Clone(shapeOf(t.plain)), slices.Clone(shapeOf(t.packed))
		for i, dim := range t.outer {
			if !slices.Contains(t.tiled, dim) {
				size := max(plain[dim], packed[i]) // A dynamic size is negative.
				plain[dim], packed[i] = size, size
			}
		}
		sourceType, destType := withShape(t.packed, packed), withShape(t.plain, plain)
		if op.Is(pack) {
			sourceType, destType = destType, sourceType
		}
		source, dest := op.Named("source"), op.Named("dest")
		if source.Type() == sourceType && dest.Type() == destType {
			return rw.Decline("neither tensor has a size in its type that the other lacks")
		}
		return repack(rw, op, source, dest, sourceType, destType)
	},
}

var overwrittenDest = rewrite.Pattern{
	Name:    "FoldUnPackDest",
	Summary: "An unpack overwrites all of its destination, so that need not be updated first.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		dest := op.Named("dest")
		style, _ := ir.As[ir.DestinationStyle](dest.Op())
		if dest.Index() >= len(style.Inits) {
			return rw.Decline("%v is not an updated copy of another tensor", dest)
		}
		rw.SetNamed(op, "dest", style.Inits[dest.Index()].Value())
		return rewrite.Applied
	},
}

var sliceOfUnpack = rewrite.Pattern{
	Name:    "FoldUnPackSlice",
	Summary: "An unpack can drop the padding that a slice of its result drops.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		whole := op.Result(0)
		if !whole.HasOneUse() || !whole.FirstUse().Owner().Is(tensor.ExtractSlice) {
			return rw.Decline("its only use is not a tensor.extract_slice")
		}
		user := whole.FirstUse().Owner()
		slice, t := mixed.SliceOf(user), tilingOf(op)
		slice.Offsets, slice.Strides = slice.Offsets.Folded(0), slice.Strides.Folded(0)
		if !slice.Offsets.All(0) || !slice.Strides.All(1) || len(shapeOf(user.Result(0))) != len(slice.Sizes) {
			return rw.Decline("%v does not just cut off the ends of dimensions", user)
		}
		packed := t.packedShape(slice.Sizes.Statics(), t.tiles.Statics())
		if slices.Contains(packed, ir.Dynamic) || !slices.Equal(packed, shapeOf(t.packed)) {
			return rw.Decline("%v may drop more than a part of the last tiles", user)
		}
		state := op.State()
		state.Operands[1] = rw.Create(slice.State(tensor.ExtractSlice, user.Type(), t.plain)).Result(0)
		state.Types[0] = user.Type()
		rw.Replace(user, rw.Create(state).Result(0))
		return rw.Erase(op)
	},
}
