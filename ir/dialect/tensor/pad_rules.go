package tensor

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func widthsOf(op *ir.Op) (low, high mixed.List) {
	return mixed.Of(op, "low", "static_low"), mixed.Of(op, "high", "static_high")
}

var padToSameType = rules.Identity("FoldPad", "Padding that keeps a static shape adds nothing.",
	"the shape may grow, or the op is marked nofold",
	func(op *ir.Op) bool { return typeOf(op.Result(0)).IsStatic() && op.Attr("nofold") == nil })

var noPadding = rewrite.Pattern{
	Name:    "FoldStaticZeroPadding",
	Summary: "Padding of width zero is at most a cast.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		low, high := widthsOf(op)
		if !low.All(0) || !high.All(0) || op.Attr("nofold") != nil || !canCast(op.Named("source").Type(), op.Type()) {
			return rw.Decline("some width is not known to be zero, or the op is marked nofold")
		}
		return rw.Replace(op, castTo(rw, op.Named("source"), op.Type()))
	},
}

// repad makes a copy of a pad, which takes over its region. It is nil if the sizes contradict the old result's.
func repad(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value, low, high mixed.List, known []int64) *ir.Value {
	shape := paddedShape(typeOf(source).Shape, low.Statics(), high.Statics())
	if !canCast(withShape(source, shape), withShape(source, known)) || !fitsPadded(op, shape) {
		return nil
	}
	state := op.State()
	state.Operands[0], state.Types[0] = source, withShape(op.Result(0), meet(shape, known))
	padded := ir.NewOp(state)
	low.Store(padded, "low", "static_low")
	high.Store(padded, "high", "static_high")
	rw.MoveRegion(op.Region(0), rw.Insert(padded).Region(0), nil)
	return padded.Result(0)
}

func replacePad(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value, low, high mixed.List) rewrite.Result {
	padded := repad(rw, op, source, low, high, typeOf(op.Result(0)).Shape)
	if padded == nil {
		return rw.Decline(contradiction)
	}
	return rw.Replace(op, castTo(rw, padded, op.Type()))
}

var padOfCast = behindCast.Pattern("FoldSourceTensorCast",
	"Padding looks through a cast that only forgets sizes.",
	func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
		low, high := widthsOf(op)
		return replacePad(rw, op, source, low, high)
	})

var castOfPad = rewrite.Pattern{
	Name:    "FoldTargetTensorCast",
	Summary: "Padding whose only use is a cast to a more static type gets that type.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if result := op.Result(0); result.HasOneUse() {
			cast := result.FirstUse().Owner()
			if low, high := widthsOf(op); cast.Is(Cast) && shapes.Refines(cast.Type(), op.Type()) {
				if padded := repad(rw, op, op.Named("source"), low, high, typeOf(cast.Result(0)).Shape); padded != nil {
					rw.Replace(cast, castTo(rw, padded, cast.Type()))
					return rw.Erase(op)
				}
			}
		}
		return rw.Decline("its only use is not a cast that adds sizes")
	},
}

var staticPadding = rewrite.Pattern{
	Name:    "FoldStaticPadding",
	Summary: "Widths that are constants go into the op, if that makes a size static.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		low, high := widthsOf(op)
		low, high = low.Folded(0), high.Folded(0)
		old := typeOf(op.Result(0)).Shape
		if slices.Equal(meet(paddedShape(typeOf(op.Named("source")).Shape, low.Statics(), high.Statics()), old), old) {
			return rw.Decline("no size of the result would become static")
		}
		return replacePad(rw, op, op.Named("source"), low, high)
	},
}

// paddingValue returns the value that a pad puts everywhere, or nil if its region computes one.
func paddingValue(op *ir.Op) *ir.Value {
	if v := op.Body().Last().Operand(0); !op.Defines(v) || ir.ConstantOf(v) != nil {
		return v
	}
	return nil
}

// fitsPadded reports whether the result of a pad may have a shape.
func fitsPadded(op *ir.Op, shape []int64) bool {
	negative := func(n int64) bool { return n < 0 && n != ir.Dynamic }
	return slices.EqualFunc(shape, typeOf(op.Result(0)).Shape, shapes.Compatible) &&
		!slices.ContainsFunc(shape, negative)
}

const contradiction = "the sizes contradict the result's type"

// An Applier makes the op that evaluates an affine map of one result.
type Applier func(rw *rewrite.Rewriter, m affine.Map, operands []*ir.Value) *ir.Value

// PadTwice is the last pattern of [Pad]. It needs an op of another dialect, so whoever joins the two attaches it.
func PadTwice(apply Applier) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    "FoldConsecutiveConstantPadding",
		Summary: "Two paddings with the same value become one, whose widths are their sums.",
		Apply:   apply.joinPads,
	}
}

func (apply Applier) joinPads(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	inner := op.Named("source").DefinedBy(Pad)
	switch {
	case inner == nil || op.Attr("nofold") != nil || inner.Attr("nofold") != nil:
		return rw.Decline("%v is not a tensor.pad, or one of the two is marked nofold", op.Named("source"))
	case paddingValue(op) == nil || paddingValue(op) != paddingValue(inner):
		return rw.Decline("the two do not pad with one and the same value")
	}
	low, high := widthsOf(op)
	innerLow, innerHigh := widthsOf(inner)
	all := func(a, b mixed.List) []int64 {
		return paddedShape(make([]int64, len(a)), a.Folded(0).Statics(), b.Folded(0).Statics())
	}
	if !fitsPadded(op, paddedShape(typeOf(inner.Named("source")).Shape, all(low, innerLow), all(high, innerHigh))) {
		return rw.Decline(contradiction)
	}
	high = apply.sums(rw, high, innerHigh)
	return replacePad(rw, op, inner.Named("source"), apply.sums(rw, low, innerLow), high)
}

func (apply Applier) sums(rw *rewrite.Rewriter, a, b mixed.List) mixed.List {
	total := make(mixed.List, len(a))
	for i := range total {
		x, known := a[i].Constant()
		if y, knownToo := b[i].Constant(); known && knownToo {
			total[i] = mixed.Number(x + y)
			continue
		}
		sum := affine.NewMap(2, 0, affine.Dim(0).Add(affine.Dim(1)))
		total[i] = mixed.Dynamic(apply(rw, sum, []*ir.Value{a[i].Materialize(rw), b[i].Materialize(rw)}))
	}
	return total
}

var orthogonalPads = rewrite.Pattern{
	Name:    "FoldOrthogonalPaddings",
	Summary: "Slicing and padding some dimensions, and then others, becomes one slice and one padding.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		var earlier *ir.Op
		if slice := op.Named("source").DefinedBy(ExtractSlice); slice != nil {
			earlier = slice.Named("source").DefinedBy(Pad)
		}
		if earlier == nil || earlier.Attr("nofold") != nil || earlier.Named("source").DefinedBy(ExtractSlice) == nil {
			return rw.Decline("%v is not a slice of a padded slice, or that is marked nofold", op.Named("source"))
		}
		source := earlier.Named("source").Op().Named("source")
		first, second := mixed.SliceOf(earlier.Named("source").Op()), mixed.SliceOf(op.Named("source").Op())
		firstLow, firstHigh := widthsOf(earlier)
		low, high := widthsOf(op)
		switch a, b := paddingValue(earlier), paddingValue(op); {
		case len(first.Sizes) != len(low) || !first.Strides.All(1) || !second.Strides.All(1) || !firstLow.All(0) ||
			!low.All(0):
			return rw.Decline("a slice drops dimensions or has strides, or a padding is not only at the high end")
		case a == nil || b == nil || ir.ConstantOf(a) == nil || ir.ConstantOf(a) != ir.ConstantOf(b):
			return rw.Decline("the two do not pad with the same constant")
		}
		for i, size := range typeOf(earlier.Result(0)).Shape {
			switch padded := !firstHigh[i].Is(0); {
			case high[i].Is(0) && second.Offsets[i].Is(0) && (!padded || second.Sizes[i].Is(size)):
				second.Offsets[i] = first.Offsets[i]
				if padded {
					second.Sizes[i], high[i] = first.Sizes[i], firstHigh[i]
				}
			case padded || !first.Offsets[i].Is(0):
				return rw.Decline("both cut or pad dimension %d", i)
			}
		}
		if second.Within(typeOf(source).Shape) != nil ||
			!fitsPadded(op, paddedShape(second.Sizes.Statics(), low.Statics(), high.Statics())) {
			return rw.Decline(contradiction)
		}
		slice := rw.Create(second.State(ExtractSlice, withShape(source, second.Sizes.Statics()), source))
		return replacePad(rw, op, slice.Result(0), low, high)
	},
}
