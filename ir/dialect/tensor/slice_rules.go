package tensor

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var knownSlice = rewrite.Fold{
	Name:    "FoldExtractSlice",
	Summary: "A slice of a splat, of everything, or of what was just inserted there, is known.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		source, s := op.Named("source"), mixed.SliceOf(op)
		switch constant, maker := splatAs(f.Constants[0], op.Type()), source.Op(); {
		case constant != nil:
			return f.Constant(constant)
		case source.Type() == op.Type() && s.IsWhole(typeOf(source).Shape):
			return f.Value(source)
		case maker.Is(InsertSlice) && maker.Named("source").Type() == op.Type() && mixed.SliceOf(maker).Equal(s):
			return f.Value(maker.Named("source"))
		}
		return f.Decline("this part of %v is not known as a value of its own", source)
	},
}

// partType returns the type of a slice that drops the dimensions that part, the old slice of op, does.
func partType(op *ir.Op, part *ir.Value, s mixed.Slice) ir.Type {
	dropped, _ := shapes.DroppedDims(op.IntsAttr("static_sizes"), typeOf(part).Shape)
	return withShape(part, shapes.Without(s.Sizes.Statics(), dropped))
}

func reslice(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value, s mixed.Slice, t ir.Type) rewrite.Result {
	if err := s.Within(typeOf(source).Shape); err != nil {
		return rw.Decline("the slice then %v", err)
	}
	return rw.Replace(op, castTo(rw, rw.Create(s.State(ExtractSlice, t, source)).Result(0), op.Type()))
}

var staticSlice = shapes.StaticSlice(func(rw *rewrite.Rewriter, op *ir.Op, s mixed.Slice) rewrite.Result {
	return reslice(rw, op, op.Named("source"), s, partType(op, op.Result(0), s))
})

var sliceOfCast = behindCast.Pattern("ExtractSliceOpCastFolder",
	"A slice is taken from the tensor behind a cast that only forgets sizes.",
	func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
		if hasConstantIndex(op) {
			return rw.Decline("its constants are yet to be folded")
		}
		return reslice(rw, op, source, mixed.SliceOf(op), op.Type())
	})

func hasConstantIndex(op *ir.Op) bool {
	return slices.ContainsFunc(op.Operands(), func(v *ir.Value) bool {
		return v.Type() == ir.Index && ir.ConstantOf(v) != nil
	})
}

// sizedLike returns op's slice with the static sizes of a shape, for the dimensions that part keeps.
func sizedLike(op *ir.Op, part *ir.Value, shape []int64) mixed.Slice {
	s := mixed.SliceOf(op)
	dropped, _ := shapes.DroppedDims(s.Sizes.Statics(), typeOf(part).Shape)
	for i := range s.Sizes {
		if !dropped[i] {
			if shape[0] != ir.Dynamic {
				s.Sizes[i] = mixed.Number(shape[0])
			}
			shape = shape[1:]
		}
	}
	return s
}

var castOfSlice = rules.After(ExtractSlice).On(Cast).Pattern("TensorCastExtractSlice",
	"A slice that is cast to a more static type is taken with those sizes.",
	func(rw *rewrite.Rewriter, op, slice *ir.Op) rewrite.Result {
		if !shapes.Refines(op.Type(), slice.Type()) {
			return rw.Decline("it does not add sizes to a tensor.extract_slice")
		}
		return reslice(rw, op, slice.Named("source"), sizedLike(slice, op.Operand(0), typeOf(op.Result(0)).Shape),
			op.Type())
	})

var simplerInsertion = rewrite.Fold{
	Name: "FoldInsertSlice",
	Summary: "Inserting everything, nothing, or what was there already needs no op, and an insertion hides an " +
		"earlier one at the same place.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		source, dest, s := op.Named("source"), op.Named("dest"), mixed.SliceOf(op)
		earlier, taken := dest.DefinedBy(InsertSlice), source.DefinedBy(ExtractSlice)
		switch {
		case source.Type() == dest.Type() && s.IsWhole(typeOf(dest).Shape):
			return f.Value(source)
		case earlier != nil && earlier.Named("source").Type() == source.Type() && mixed.SliceOf(earlier).Equal(s):
			return f.InPlace(func() { op.SetOperand(1, earlier.Named("dest")) })
		case taken != nil && taken.Named("source") == dest && mixed.SliceOf(taken).Equal(s),
			slices.ContainsFunc(s.Sizes, func(size mixed.Index) bool { return size.Is(0) }):
			return f.Value(dest)
		}
		return f.Decline("it changes a part of %v", dest)
	},
}

// reinsert replaces an insertion by one of source, cast to type t, into dest.
func reinsert(
	rw *rewrite.Rewriter, op *ir.Op, source *ir.Value, t ir.Type, dest *ir.Value, s mixed.Slice,
) rewrite.Result {
	if err := s.Within(typeOf(dest).Shape); err != nil {
		return rw.Decline("the slice then %v", err)
	}
	if op.Is(InsertSlice) {
		inserted := rw.Create(s.State(InsertSlice, dest.Type(), castTo(rw, source, t), dest))
		return rw.Replace(op, castTo(rw, inserted.Result(0), op.Type()))
	}
	rw.Before(op.Parent()) // Its terminator can hold insertions only.
	source = castTo(rw, source, t)
	rw.Before(op)
	rw.Create(s.State(op.Def(), nil, source, dest))
	return rw.Erase(op)
}

var staticInsertion = rewrite.Pattern{
	Name:    "InsertSliceOpConstantArgumentFolder",
	Summary: "Offsets, sizes and strides that are constants go into the op, and the part is cast to fit.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		s, changed := mixed.SliceOf(op).Folded()
		if !changed {
			return rw.Decline("none of its operands is a constant that it can hold")
		}
		return reinsert(rw, op, op.Named("source"), partType(op, op.Named("source"), s), op.Named("dest"), s)
	},
}

var insertionOfCast = rewrite.Pattern{
	Name:    "InsertSliceOpCastFolder",
	Summary: "An insertion looks through casts that only forget sizes.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source, dest := shapes.MorePrecise(op.Named("source")), shapes.MorePrecise(op.Named("dest"))
		if source == nil && dest == nil || hasConstantIndex(op) {
			return rw.Decline("neither tensor is a cast that only forgets sizes, or constants are yet to be folded")
		}
		source, dest = cmp.Or(source, op.Named("source")), cmp.Or(dest, op.Named("dest"))
		return reinsert(rw, op, source, source.Type(), dest, sizedLike(op, op.Named("source"), typeOf(source).Shape))
	},
}

var castInsertedPart = rewrite.Pattern{
	Name:    "InsertSliceOpSourceCastInserter",
	Summary: "The part that is inserted is cast to the sizes that are constants.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		s := mixed.SliceOf(op)
		s.Sizes = s.Sizes.Folded(0)
		t := partType(op, op.Named("source"), s)
		if t == op.Named("source").Type() {
			return rw.Decline("the type of %v has every size that is a constant", op.Named("source"))
		}
		return reinsert(rw, op, op.Named("source"), t, op.Named("dest"), s)
	},
}
