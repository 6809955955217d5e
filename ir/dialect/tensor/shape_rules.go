package tensor

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func attachShapeRules() {
	reshapes := shapes.Reshapes{Expand: ExpandShape, Collapse: CollapseShape, Cast: Cast}
	Cast.Attach(rewrite.Folds(shapes.SameType), rewrite.Patterns(castChain))
	bitcast.Attach(rewrite.Folds(shapes.SameType), rewrite.Patterns(bitcastChain))
	Dim.Attach(rewrite.Folds(shapes.KnownDim(sizesOf)),
		rewrite.Patterns(dimOfParallelLoop, dimOfSameShape, dimOfReshape))
	rank.Attach(rewrite.Folds(shapes.KnownRank))
	reshape.Attach(rewrite.Folds(simplerReshape))
	ExpandShape.Attach(rewrite.Folds(reshapes.Undone()),
		rewrite.Patterns(reshapes.Twice(), reshapes.ExpandOfCollapse(), staticExpansion, reshapeOfElements))
	CollapseShape.Attach(rewrite.Folds(reshapes.Undone()),
		rewrite.Patterns(reshapes.Twice(), reshapes.CollapseOfExpand(), reshapeOfElements, collapseOfCast))
	Concat.Attach(rewrite.Patterns(concatOfOne, concatInputTypes, concatResultType))
}

func castTo(rw *rewrite.Rewriter, v *ir.Value, t ir.Type) *ir.Value {
	return shapes.CastTo(rw, Cast, v, t)
}

func withShape(v *ir.Value, shape []int64) ir.Type { return typeOf(v).With(shape, typeOf(v).Elem) }

// Refines reports whether precise says all that vague does of a ranked tensor.
func Refines(precise, vague ir.Type) bool {
	p, v := precise.(*ir.TensorType), vague.(*ir.TensorType)
	return !p.Unranked && !v.Unranked && p.Encoding == v.Encoding && shapes.KeepsStatic(v.Shape, p.Shape)
}

// MorePrecise returns the tensor behind v if v is a cast that only forgets sizes, and nil otherwise.
func MorePrecise(v *ir.Value) *ir.Value {
	if cast := v.DefinedBy(Cast); cast != nil && Refines(cast.Operand(0).Type(), v.Type()) {
		return cast.Operand(0)
	}
	return nil
}

// meet returns the shape that has the static sizes of both, which must be compatible.
func meet(a, b []int64) []int64 {
	shape := slices.Clone(a)
	for i, size := range b {
		if size != ir.Dynamic {
			shape[i] = size
		}
	}
	return shape
}

var castChain = rewrite.Pattern{
	Name:    "ChainedTensorCast",
	Summary: "Two casts become one, unless the type between them promises a size that neither end has.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		inner := op.Operand(0).DefinedBy(Cast)
		if inner == nil || !canCast(inner.Operand(0).Type(), op.Type()) {
			return rw.Decline("%v is not a cast of something that could be cast directly", op.Operand(0))
		}
		from, between, to := typeOf(inner.Operand(0)), typeOf(op.Operand(0)), typeOf(op.Result(0))
		if from.Unranked {
			from = to
		} else if to.Unranked {
			to = from
		}
		if !between.Unranked && (from.Unranked || !shapes.KeepsStatic(between.Shape, meet(from.Shape, to.Shape))) {
			return rw.Decline("the type between them, %v, promises more than the two ends", between)
		}
		return rw.Replace(op, rw.Value(Cast, op.Type(), inner.Operands()))
	},
}

var bitcastChain = rewrite.Pattern{
	Name:    "ChainedTensorBitcast",
	Summary: "Two bitcasts become one.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		inner := op.Operand(0).DefinedBy(bitcast)
		if inner == nil || !ir.CompatibleShapes(inner.Operand(0).Type(), op.Type()) {
			return rw.Decline("%v is not a bitcast of a compatible shape", op.Operand(0))
		}
		return rw.Replace(op, rw.Value(bitcast, op.Type(), inner.Operands()))
	},
}

func sizesOf(maker *ir.Op) mixed.List {
	switch maker.Def() {
	case generate, Empty:
		return shapes.Sizes(maker)
	case ExtractSlice:
		if sizes := mixed.SliceOf(maker).Sizes; len(sizes) == typeOf(maker.Result(0)).Rank() {
			return sizes
		}
	}
	return nil
}

// updatedTensor returns the operand of which v is the updated copy, or nil.
func updatedTensor(v *ir.Value) *ir.Value {
	if style, _ := ir.As[ir.DestinationStyle](v.Op()); v.Index() < len(style.Inits) {
		return style.Inits[v.Index()].Value()
	}
	return nil
}

var dimOfParallelLoop = rewrite.Pattern{
	Name:    "DimOfForallOp",
	Summary: "A result of an scf.forall has the sizes of its shared output.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		result := op.Named("source")
		if !ir.Declares[ir.Loop](result.Op()) || updatedTensor(result) == nil {
			return rw.Decline("%v is not a result of scf.forall", result)
		}
		rw.SetOperand(op, 0, updatedTensor(result))
		return rewrite.Applied
	},
}

var dimOfSameShape = rewrite.Pattern{
	Name:    "DimOfCastOp",
	Summary: "A size can be asked of the tensor that was cast, or updated.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source := op.Named("source")
		same := ir.Uncast(source)
		if same == nil && !ir.Declares[ir.Loop](source.Op()) {
			same = updatedTensor(source)
		}
		if same == nil || !Dim.Operands[0].Type.Allows(same.Type()) {
			return rw.Decline("%v is neither a cast nor an insertion", op.Named("source"))
		}
		rw.SetNamed(op, "source", same)
		return rewrite.Applied
	},
}

var dimOfReshape = rewrite.Pattern{
	Name:    "DimOfReshapeOp",
	Summary: "A size of a reshaped tensor is an element of the shape.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		maker := op.Named("source").DefinedBy(reshape)
		if maker == nil {
			return rw.Decline("%v is not a tensor.reshape", op.Named("source"))
		}
		size := rw.Value(Extract, typeOf(maker.Named("shape")).Elem,
			[]*ir.Value{maker.Named("shape"), op.Named("index")})
		if size.Type() != ir.Index {
			size = arith.Cast(rw, arith.IndexCast, size, ir.Index)
		}
		return rw.Replace(op, size)
	},
}

// splatAs returns a constant splat in another static type, or nil if a is none.
func splatAs(a ir.Attr, t ir.Type) ir.Attr {
	if elements, ok := a.(*ir.DenseElements); ok && elements.Splat() != nil && ir.DimsOf(t).IsStatic() {
		return elements.Reshape(t.(ir.ShapedType))
	}
	return nil
}

var simplerReshape = rewrite.Fold{
	Name: "FoldTensorReshape",
	Summary: "A reshape of a splat is a splat, one of a reshape starts earlier, and one to the same shape does " +
		"nothing.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		source := op.Named("source")
		if constant := splatAs(f.Constants[0], op.Type()); constant != nil {
			return f.Constant(constant)
		}
		if inner := source.DefinedBy(reshape); inner != nil {
			return f.InPlace(func() { op.SetOperand(0, inner.Named("source")) })
		}
		if source.Type() != op.Type() || typeOf(source).Unranked ||
			typeOf(source).Rank() > 1 && !isOwnShape(op.Named("shape"), source) {
			return f.Decline("the new shape is not known to be that of %v", source)
		}
		return f.Value(source)
	},
}

// isOwnShape reports whether a tensor of sizes lists those of source.
func isOwnShape(sizes, source *ir.Value) bool {
	list := sizes.DefinedBy(fromElements)
	for i := 0; list != nil && i < list.NumOperands(); i++ {
		dim := list.Operand(i).DefinedBy(Dim)
		asked := dim != nil && dim.Named("source") == source && mixed.Dynamic(dim.Named("index")).Is(int64(i))
		if !asked && !mixed.Dynamic(list.Operand(i)).Is(typeOf(source).Shape[i]) {
			return false
		}
	}
	return list != nil
}

var reshapeOfElements = rewrite.Pattern{
	Name:    "FoldReshapeWithElements",
	Summary: "A splat or a list of elements is made in the new shape at once.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		maker := op.Named("source").Op()
		if !maker.Is(splat) && !maker.Is(fromElements) || !typeOf(op.Named("source")).IsStatic() ||
			!typeOf(op.Result(0)).IsStatic() {
			return rw.Decline("%v is not a splat or a list of elements of static shape", op.Named("source"))
		}
		return rw.Replace(op, rw.Value(maker.Def(), op.Type(), maker.Operands()))
	},
}

var collapseOfCast = rewrite.Pattern{
	Name:    "FoldCollapseOfCastOp",
	Summary: "A collapse looks through a cast that only forgets sizes.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source, groups := MorePrecise(op.Operand(0)), shapes.GroupsOf(op)
		if source == nil {
			return rw.Decline("%v is not a cast that only forgets sizes", op.Operand(0))
		}
		t := withShape(op.Result(0), groups.Collapse(typeOf(source).Shape))
		return rw.Replace(op, castTo(rw, rw.Value(CollapseShape, t, []*ir.Value{source}, groups.Attr()), op.Type()))
	},
}

var staticExpansion = rewrite.Pattern{
	Name:    "ConvertToStaticExpandShape",
	Summary: "An expansion of a tensor whose sizes a cast forgot takes its constant sizes into its type.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source, groups, sizes := MorePrecise(op.Named("source")), shapes.GroupsOf(op), shapes.OutputShape(op)
		if source == nil {
			return rw.Decline("%v is not a cast that only forgets sizes", op.Named("source"))
		}
		folded := sizes.Folded(0)
		for i, group := range groups {
			for _, dim := range group {
				if typeOf(source).Shape[i] != ir.Dynamic {
					sizes[dim] = folded[dim]
				}
			}
		}
		collapsed := groups.Collapse(sizes.Statics())
		if len(sizes.Values()) == op.NumOperands()-1 ||
			!slices.EqualFunc(collapsed, typeOf(source).Shape, shapes.Compatible) {
			return rw.Decline("no size that the cast forgot is split into constants")
		}
		input := rw.Value(Cast, withShape(source, collapsed), op.Operands()[:1])
		expanded := rw.Create(shapes.Expand(ExpandShape, input, withShape(op.Result(0), sizes.Statics()), groups,
			sizes))
		return rw.Replace(op, castTo(rw, expanded.Result(0), op.Type()))
	},
}

var concatOfOne = rewrite.Pattern{
	Name:    "SingleInputConcatOp",
	Summary: "Joining one tensor is at most a cast.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if op.NumOperands() > 1 {
			return rw.Decline("it has several inputs")
		}
		return rw.Replace(op, castTo(rw, op.Operand(0), op.Type()))
	},
}

var concatInputTypes = rewrite.Pattern{
	Name:    "InferConcatOperandTypes",
	Summary: "An input is cast to the sizes that the other inputs show it to have.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		shape, _ := joinedShape(op)
		outcome := rw.Decline("no input tells more of another's sizes")
		for i, input := range op.Operands() {
			shape[op.IntAttr("dim")] = typeOf(input).Shape[op.IntAttr("dim")]
			if t := withShape(input, shape); t != input.Type() {
				rw.SetOperand(op, i, castTo(rw, input, t))
				outcome = rewrite.Applied
			}
		}
		return outcome
	},
}

var concatResultType = rewrite.Pattern{
	Name:    "InferConcatResultTypes",
	Summary: "The result gets the sizes that the inputs give, and a cast gives back the old type.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		shape, _ := joinedShape(op)
		if shapes.KeepsStatic(shape, typeOf(op.Result(0)).Shape) {
			return rw.Decline("the result's type has all the sizes that the inputs give")
		}
		state := op.State()
		state.Types[0] = withShape(op.Result(0), meet(shape, typeOf(op.Result(0)).Shape))
		return rw.Replace(op, castTo(rw, rw.Create(state).Result(0), op.Type()))
	},
}
