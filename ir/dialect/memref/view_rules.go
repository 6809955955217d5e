package memref

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// describe lists the sizes, strides and offset of a type, which is nil if it has no strides.
func describe(t *ir.MemRefType) []int64 {
	strides, offset, ok := StridesOf(t)
	if !ok {
		return nil
	}
	return slices.Concat(t.Shape, strides, []int64{offset})
}

// morePrecise returns the buffer behind v if v is a cast that only forgets, and nil otherwise.
func morePrecise(v *ir.Value) *ir.Value {
	cast := v.DefinedBy(Cast)
	if cast == nil {
		return nil
	}
	if from, to := describe(typeOf(cast.Operand(0))), describe(typeOf(v)); from == nil || to == nil ||
		!shapes.KeepsStatic(to, from) {
		return nil
	}
	return cast.Operand(0)
}

var behindCast = rules.Behind("a cast that only forgets", morePrecise)

var castOfCast = rules.After(Cast).Fold("FoldCastOfCast",
	"Two casts become one.",
	func(f *rewrite.Folding, op, inner *ir.Op) rewrite.Result {
		if typeOf(inner.Operand(0)).Unranked || !CanCast(inner.Operand(0).Type(), op.Type()) {
			return f.Decline("%v is not a cast of a ranked buffer that could be cast directly", op.Operand(0))
		}
		return rules.ReadInstead(f, op, inner.Operand(0))
	})

// skipInner folds an op that would give the same result on what its operand was made from.
func skipInner(name string, skipped ...*ir.OpDef) rewrite.Fold {
	return rules.After(skipped...).Fold(name,
		"An op that overrides all that the one before it did can start from that one's source.",
		func(f *rewrite.Folding, op, inner *ir.Op) rewrite.Result {
			if inner.Is(subView) && !mixed.SliceOf(inner).Offsets.All(0) {
				return f.Decline("%v is not known to start at 0", op.Named("source"))
			}
			return rules.ReadInstead(f, op, inner.Named("source"))
		})
}

var sameWindow = rules.Identity("FoldSubView", "A subview of everything is the buffer itself.",
	"it is not known to cover all of its source", func(op *ir.Op) bool {
		s, inner := mixed.SliceOf(op), op.Named("source").DefinedBy(subView)
		return s.IsWhole(typeOf(op.Named("source")).Shape) ||
			inner != nil && s.Offsets.All(0) && s.Strides.All(1) && s.Sizes.Equal(mixed.SliceOf(inner).Sizes)
	})

// rewindow replaces a subview by one of another source or slice, which drops the same dimensions.
func rewindow(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value, s mixed.Slice) rewrite.Result {
	if err := s.Within(typeOf(source).Shape); err != nil {
		return rw.Decline("the subview then %v", err)
	}
	dropped, _ := droppedDims(sliceType(typeOf(op.Named("source")), mixed.SliceOf(op)), typeOf(op.Result(0)))
	full := sliceType(typeOf(source), s)
	strides, offset, _ := StridesOf(full)
	t := withLayout(full, shapes.Without(full.Shape, dropped), offset, shapes.Without(strides, dropped))
	if !CanCast(t, op.Type()) {
		return rw.Decline("%v could not be cast to the old type", t)
	}
	return rw.Replace(op, rw.Value(Cast, op.Type(), rw.Create(s.State(subView, t, source)).Results()))
}

var staticWindow = shapes.StaticSlice(func(rw *rewrite.Rewriter, op *ir.Op, s mixed.Slice) rewrite.Result {
	return rewindow(rw, op, op.Named("source"), s)
})

var windowOfCast = behindCast.Pattern("SubViewOpMemRefCastFolder",
	"A subview looks through a cast that only forgets, and so gets a more precise type.",
	func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
		return rewindow(rw, op, source, mixed.SliceOf(op))
	})

var wholeWindow = rewrite.Pattern{
	Name:    "TrivialSubViewOpFolder",
	Summary: "A subview of everything is at most a cast.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source := op.Named("source")
		if !mixed.SliceOf(op).IsWhole(typeOf(source).Shape) || !CanCast(source.Type(), op.Type()) {
			return rw.Decline("it is not known to cover all of %v, in the same rank", source)
		}
		return rw.Replace(op, shapes.CastTo(rw, Cast, source, op.Type()))
	},
}

var reinterpretNothing = rules.Identity("FoldReinterpretCast",
	"Giving a buffer the static offset, sizes and strides that it has does nothing.", "its type is not fully static",
	func(op *ir.Op) bool { return !slices.Contains(describe(typeOf(op.Result(0))), ir.Dynamic) })

// refined returns the sizes, strides and offset in list, with those that a type knows as numbers.
func refined(list mixed.List, t *ir.MemRefType) mixed.List {
	for i, n := range describe(t) {
		if n != ir.Dynamic {
			list[i] = mixed.Number(n)
		}
	}
	return list
}

func metadataOf(op *ir.Op) []*ir.Value { return append(op.Results()[2:], op.Result(1)) }

var reinterpretMetadata = rules.After(ExtractStridedMetadata).Pattern("ReinterpretCastOpExtractStridedMetadataFolder",
	"A buffer that is rebuilt from its own offset, sizes and strides is that buffer.",
	func(rw *rewrite.Rewriter, op, parts *ir.Op) rewrite.Result {
		source, s := parts.Operand(0), mixed.SliceOf(op)
		given := refined(slices.Concat(s.Sizes, s.Strides, s.Offsets), typeOf(op.Result(0)))
		if given.Equal(refined(mixed.OfValues(metadataOf(parts)), typeOf(source))) {
			return rw.Replace(op, shapes.CastTo(rw, Cast, source, op.Type()))
		}
		rw.SetNamed(op, "source", source)
		return rewrite.Applied
	})

var staticReinterpret = rewrite.Pattern{
	Name:    "ReinterpretCastOpConstantFolder",
	Summary: "An offset, sizes and strides that are constants go into the op and its type.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		s := mixed.SliceOf(op)
		s.Offsets, s.Sizes, s.Strides = s.Offsets.Folded(0), s.Sizes.Folded(0), s.Strides.Folded(math.MinInt64)
		if len(slices.Concat(s.Offsets, s.Sizes, s.Strides).Values()) == op.NumOperands()-1 {
			return rw.Decline("none of its operands is a constant that it can hold")
		}
		t := withLayout(typeOf(op.Result(0)), s.Sizes.Statics(), s.Offsets[0].Static, s.Strides.Statics())
		return rw.Replace(op,
			rw.Value(Cast, op.Type(), rw.Create(s.State(reinterpret, t, op.Named("source"))).Results()))
	},
}

var knownMetadata = rewrite.Pattern{
	Name:    "FoldStridedMetadata",
	Summary: "The offset, sizes and strides that a buffer's type gives are constants.",
	Kind:    rewrite.KindFold,
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		results, known := metadataOf(op), describe(typeOf(op.Operand(0)))
		outcome := rw.Decline("the type of %v gives none of the results that are used", op.Operand(0))
		for i := range results {
			i = (i + len(results) - 1) % len(results)
			if known[i] != ir.Dynamic && !results[i].Unused() { // The offset comes first.
				rw.ReplaceUses(results[i], mixed.Number(known[i]).Materialize(rw))
				outcome = rewrite.Applied
			}
		}
		return outcome
	},
}

// metadataOfCast waits for [knownMetadata], since the cast's type may give more than its source's.
var metadataOfCast = rewrite.Fold{
	Name: access.SkipCast.Name, Summary: access.SkipCast.Summary,
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		known := describe(typeOf(op.Operand(0)))
		for i, result := range metadataOf(op) {
			if known[i] != ir.Dynamic && !result.Unused() {
				return f.Decline("the type of %v gives %v, which is folded first", op.Operand(0), result)
			}
		}
		return access.SkipCast.Apply(f, op)
	},
}

var sameBytes = rules.Identity("FoldView", "A view of the same static type from the first byte is the buffer itself.",
	"it may start later or have another size",
	func(op *ir.Op) bool { return typeOf(op.Result(0)).IsStatic() && mixed.Dynamic(op.Named("shift")).Is(0) })

var viewOfCast = rules.After(Cast).Pattern("ViewOpMemrefCastFolder",
	"A view looks through the cast of an allocation.",
	func(rw *rewrite.Rewriter, op, cast *ir.Op) rewrite.Result {
		if cast.Operand(0).DefinedBy(Alloc) == nil || !hasNoLayout(cast.Operand(0).Type()) {
			return rw.Decline("%v is not a cast of a memref.alloc", op.Named("source"))
		}
		rw.SetNamed(op, "source", cast.Operand(0))
		return rewrite.Applied
	})

var collapseOfCast = behindCast.Pattern("CollapseShapeOpMemRefCastFolder",
	"A collapse looks through a cast that only forgets.",
	func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
		t, ok := collapsedType(typeOf(source), shapes.GroupsOf(op))
		if !ok || !CanCast(t, op.Type()) {
			return rw.Decline("%v cannot be collapsed alike", source)
		}
		collapsed := rw.Value(collapseShape, t, []*ir.Value{source}, shapes.GroupsOf(op).Attr())
		return rw.Replace(op, shapes.CastTo(rw, Cast, collapsed, op.Type()))
	})

var expandOfCast = behindCast.Pattern("ExpandShapeOpMemRefCastFolder",
	"An expansion looks through a cast that only forgets, if its constant sizes make up for that.",
	func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
		groups, sizes := shapes.GroupsOf(op), shapes.OutputShape(op).Folded(0)
		if !slices.Equal(groups.Collapse(sizes.Statics()), typeOf(source).Shape) {
			return rw.Decline("the output shape does not say again what the cast of %v forgets", source)
		}
		t := expandedType(typeOf(source), sizes.Statics(), groups)
		if !CanCast(t, op.Type()) {
			return rw.Decline("%v could not be cast to the old type", t)
		}
		expanded := shapes.Expand(rw, expandShape, source, t, groups, sizes)
		return rw.Replace(op, shapes.CastTo(rw, Cast, expanded, op.Type()))
	})

var transposeChain = rewrite.Fold{
	Name:    "FoldTranspose",
	Summary: "A transpose that keeps the order does nothing, and two become one.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		order := op.Attr("permutation").(ir.MapAttr).Map
		if order.IsIdentity() && op.Type() == op.Operand(0).Type() {
			return f.Value(op.Operand(0))
		}
		inner := op.Operand(0).DefinedBy(transpose)
		if inner == nil {
			return f.Decline("it changes the order or the type, and %v is no transpose", op.Operand(0))
		}
		return f.InPlace(func() {
			op.SetOperand(0, inner.Operand(0))
			op.SetAttr("permutation", ir.MapAttr{Map: order.Compose(inner.Attr("permutation").(ir.MapAttr).Map)})
		})
	},
}

var alignedAlready = rules.Identity("FoldAssumeAlignment", "Promising the same alignment twice adds nothing.",
	"its operand has no such promise yet", func(op *ir.Op) bool {
		inner := op.Operand(0).DefinedBy(assumeAlignment)
		return inner != nil && inner.Attr("alignment") == op.Attr("alignment")
	})
