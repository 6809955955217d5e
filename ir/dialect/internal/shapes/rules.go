package shapes

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// CastTo returns v as a value of type t, through a new cast op if it is of another.
func CastTo(rw *rewrite.Rewriter, cast *ir.OpDef, v *ir.Value, t ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	return rw.Value(cast, t, []*ir.Value{v})
}

// SameType folds an op that changes nothing when its result has the type of its first operand.
var SameType = rules.Identity("FoldSameType", "A cast to the type that a value already has does nothing.", "", nil)

// Refines reports whether precise says all that vague does of a ranked tensor.
func Refines(precise, vague ir.Type) bool {
	p, v := precise.(*ir.TensorType), vague.(*ir.TensorType)
	return !p.Unranked && !v.Unranked && p.Encoding == v.Encoding && KeepsStatic(v.Shape, p.Shape)
}

// MorePrecise returns the tensor behind v if v is a cast that only forgets sizes, and nil otherwise.
func MorePrecise(v *ir.Value) *ir.Value {
	if source := ir.Uncast(v); source != nil && ir.AnyTensor.Allows(v.Type()) && Refines(source.Type(), v.Type()) {
		return source
	}
	return nil
}

// Updated replaces an op that updates a tensor by one that updates a [MorePrecise] one, and a cast of its result.
func Updated(rw *rewrite.Rewriter, op *ir.Op, dest string, precise *ir.Value) rewrite.Result {
	state := op.State()
	state.Operands[op.NamedUse(dest).Index()], state.Types[0] = precise, precise.Type()
	return rw.Replace(op, CastTo(rw, op.Named(dest).Op().Def(), rw.Create(state).Result(0), op.Type()))
}

// KnownRank folds a rank op.
var KnownRank = rules.Constant("FoldRank", "The rank is a constant when the type gives it.",
	"the rank of %v is not known", func(op *ir.Op, _ []ir.Attr) ir.Attr {
		if Of(op.Operand(0)).Unranked {
			return nil
		}
		return ir.IntOf(ir.Index, int64(Of(op.Operand(0)).Rank()))
	})

// KnownDim folds a dim op by its operand's type, or by the sizes that sizesOf finds in the op that made the operand.
func KnownDim(sizesOf func(maker *ir.Op) mixed.List) rewrite.Fold {
	return rewrite.Fold{
		Name:    "FoldDim",
		Summary: "A size is known when the type gives it, or the op that made the value was told it.",
		Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
			index, constant := f.Constants[1].(ir.IntAttr)
			source, dim := op.Named("source"), index.Int64()
			if !constant || dim < 0 || dim >= int64(Of(source).Rank()) {
				return f.Decline("%v is not known to be a dimension of %v", op.Named("index"), source)
			}
			if size := Of(source).Shape[dim]; size != ir.Dynamic {
				return f.Results(mixed.Number(size).Folded())
			}
			if source.Op() != nil {
				if sizes := sizesOf(source.Op()); sizes != nil {
					return f.Results(sizes[dim].Folded())
				}
			}
			return f.Decline("that size of %v is dynamic, and the op that made it does not name it", source)
		},
	}
}

// ReadSize replaces a dim op of a [Reshape] by an op that reads that element of the shape.
func ReadSize(rw *rewrite.Rewriter, op *ir.Op, read *ir.OpDef, reshape *ir.Op) rewrite.Result {
	size := rw.Value(read, Of(reshape.Named("shape")).Elem, []*ir.Value{reshape.Named("shape"), op.Named("index")})
	return rw.Replace(op, CastTo(rw, arith.IndexCast, size, ir.Index))
}

// Sizes returns the sizes of an op's result from its type and its operand group "sizes".
func Sizes(op *ir.Op) mixed.List { return mixed.Join(Of(op.Result(0)).Shape, op.Group("sizes")) }

// SliceSizes returns the sizes of the result of an op that takes a slice.
func SliceSizes(op *ir.Op) mixed.List {
	sizes := mixed.SliceOf(op).Sizes
	dropped, _ := DroppedDims(sizes.Statics(), Of(op.Result(0)).Shape)
	return Without(sizes, dropped)
}

// StaticSizes is the pattern that moves the constants among an op's "sizes" into its result's type.
func StaticSizes(name string, cast *ir.OpDef) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "A size that is a constant goes into the type, and a cast gives back the old type.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			sizes := Sizes(op).Folded(0)
			if len(sizes.Values()) == len(op.Group("sizes")) {
				return rw.Decline("none of its sizes is a constant that a type can hold")
			}
			state := op.State()
			state.Types[0] = op.Type().(ir.ShapedType).With(sizes.Statics(), ir.ElemOf(op.Type()))
			static := ir.NewOp(state)
			static.SetGroup("sizes", sizes.Values()...)
			rw.Insert(static)
			for i, r := range op.Regions() {
				rw.MoveRegion(r, static.Region(i), nil)
			}
			return rw.Replace(op, CastTo(rw, cast, static.Result(0), op.Type()))
		},
	}
}
