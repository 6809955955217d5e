package tensor

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func attachPadRules() {
	pad.Attach(rewrite.Folds(padToSameType), rewrite.Patterns(noPadding, padOfCast, castOfPad, staticPadding))
}

func widthsOf(op *ir.Op) (low, high mixed.List) {
	return mixed.Of(op, "low", "static_low"), mixed.Of(op, "high", "static_high")
}

var padToSameType = rewrite.Fold{
	Name:    "FoldPad",
	Summary: "Padding that keeps a static shape adds nothing.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if op.Type() != op.Operand(0).Type() || !typeOf(op.Operand(0)).IsStatic() || op.Attr("nofold") != nil {
			return f.Decline("the shape may grow, or the op is marked nofold")
		}
		return f.Value(op.Operand(0))
	},
}

var noPadding = rewrite.Pattern{
	Name:    "FoldStaticZeroPadding",
	Summary: "Padding of width zero is at most a cast.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if low, high := widthsOf(op); !low.All(0) || !high.All(0) || op.Attr("nofold") != nil || !canCast(op.Operand(0).Type(), op.Type()) {
			return rw.Decline("some width is not known to be zero, or the op is marked nofold")
		}
		return rw.Replace(op, castTo(rw, op.Operand(0), op.Type()))
	},
}

// repad makes a copy of a pad, which takes over its region. It is nil if the sizes contradict the old result's.
func repad(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value, low, high mixed.List, known []int64) *ir.Value {
	shape := paddedShape(typeOf(source).Shape, low.Statics(), high.Statics())
	if !canCast(withShape(source, shape), withShape(source, known)) || slices.ContainsFunc(shape, func(n int64) bool { return n < 0 && n != ir.Dynamic }) {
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
		return rw.Decline("the sizes contradict the result's type")
	}
	return rw.Replace(op, castTo(rw, padded, op.Type()))
}

var padOfCast = rewrite.Pattern{
	Name:    "FoldSourceTensorCast",
	Summary: "Padding looks through a cast that only forgets sizes.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source := morePrecise(op.Operand(0))
		if source == nil {
			return rw.Decline("%v is not a cast that only forgets sizes", op.Operand(0))
		}
		low, high := widthsOf(op)
		return replacePad(rw, op, source, low, high)
	},
}

var castOfPad = rewrite.Pattern{
	Name:    "FoldTargetTensorCast",
	Summary: "Padding whose only use is a cast to a more static type gets that type.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if result := op.Result(0); result.HasOneUse() {
			cast := result.FirstUse().Owner()
			if low, high := widthsOf(op); cast.Is(Cast) && refines(cast.Type(), op.Type()) {
				if padded := repad(rw, op, op.Operand(0), low, high, typeOf(cast.Result(0)).Shape); padded != nil {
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
		if slices.Equal(meet(paddedShape(typeOf(op.Operand(0)).Shape, low.Statics(), high.Statics()), old), old) {
			return rw.Decline("no size of the result would become static")
		}
		return replacePad(rw, op, op.Operand(0), low, high)
	},
}
