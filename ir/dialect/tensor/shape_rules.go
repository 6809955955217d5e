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

func castTo(rw *rewrite.Rewriter, v *ir.Value, t ir.Type) *ir.Value {
	return shapes.CastTo(rw, Cast, v, t)
}

func withShape(v *ir.Value, shape []int64) ir.Type { return typeOf(v).With(shape, typeOf(v).Elem) }

var behindCast = rules.Behind("a cast that only forgets sizes", shapes.MorePrecise)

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

var castChain = rules.After(Cast).Pattern("ChainedTensorCast",
	"Two casts become one, unless the type between them promises a size that neither end has.",
	func(rw *rewrite.Rewriter, op, inner *ir.Op) rewrite.Result {
		if !canCast(inner.Operand(0).Type(), op.Type()) {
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
	})

var bitcastChain = rules.After(bitcast).Pattern("ChainedTensorBitcast",
	"Two bitcasts become one.",
	func(rw *rewrite.Rewriter, op, inner *ir.Op) rewrite.Result {
		if !ir.CompatibleShapes(inner.Operand(0).Type(), op.Type()) {
			return rw.Decline("%v is not a bitcast of a compatible shape", op.Operand(0))
		}
		return rw.Replace(op, rw.Value(bitcast, op.Type(), inner.Operands()))
	})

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

// updatedTensor returns the operand of which v is the updated copy, by a loop or else by another op, or nil.
func updatedTensor(v *ir.Value, byLoop bool) *ir.Value {
	style, _ := ir.As[ir.DestinationStyle](v.Op())
	if v.Index() >= len(style.Inits) || ir.Declares[ir.Loop](v.Op()) != byLoop {
		return nil
	}
	return style.Inits[v.Index()].Value()
}

// dimOf is the pattern that asks for a size of another tensor of the same shape, which sameShape finds.
func dimOf(name, summary, description string, sameShape func(*ir.Value) *ir.Value) rewrite.Pattern {
	return rules.Behind(description, sameShape).Pattern(name, summary,
		func(rw *rewrite.Rewriter, op *ir.Op, same *ir.Value) rewrite.Result {
			if !Dim.Operands[0].Type.Allows(same.Type()) {
				return rw.Decline("%v has no dimension", same)
			}
			rw.SetNamed(op, "source", same)
			return rewrite.Applied
		})
}

var (
	dimOfParallelLoop = dimOf("DimOfForallOp", "A result of an scf.forall has the sizes of its shared output.",
		"a result of scf.forall", func(v *ir.Value) *ir.Value { return updatedTensor(v, true) })
	dimOfSameShape = dimOf("DimOfCastOp", "A size can be asked of the tensor that was cast, or updated.",
		"a cast or an insertion", func(v *ir.Value) *ir.Value { return cmp.Or(ir.Uncast(v), updatedTensor(v, false)) })
)

var dimOfReshape = rules.After(reshape).Pattern("DimOfReshapeOp",
	"A size of a reshaped tensor is an element of the shape.",
	func(rw *rewrite.Rewriter, op, maker *ir.Op) rewrite.Result {
		return shapes.ReadSize(rw, op, Extract, maker)
	})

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
			return rules.ReadInstead(f, op, inner.Named("source"))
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

var reshapeOfElements = rules.After(splat, fromElements).Pattern("FoldReshapeWithElements",
	"A splat or a list of elements is made in the new shape at once.",
	func(rw *rewrite.Rewriter, op, maker *ir.Op) rewrite.Result {
		if !typeOf(op.Named("source")).IsStatic() || !typeOf(op.Result(0)).IsStatic() {
			return rw.Decline("one of the shapes is dynamic")
		}
		return rw.Replace(op, rw.Value(maker.Def(), op.Type(), maker.Operands()))
	})

var collapseOfCast = behindCast.Pattern("FoldCollapseOfCastOp",
	"A collapse looks through a cast that only forgets sizes.",
	func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
		groups := shapes.GroupsOf(op)
		t := withShape(op.Result(0), groups.Collapse(typeOf(source).Shape))
		return rw.Replace(op, castTo(rw, rw.Value(CollapseShape, t, []*ir.Value{source}, groups.Attr()), op.Type()))
	})

var staticExpansion = behindCast.Pattern("ConvertToStaticExpandShape",
	"An expansion of a tensor whose sizes a cast forgot takes its constant sizes into its type.",
	func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
		groups, sizes := shapes.GroupsOf(op), shapes.OutputShape(op)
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
		expanded := shapes.Expand(rw, ExpandShape, input, withShape(op.Result(0), sizes.Statics()), groups, sizes)
		return rw.Replace(op, castTo(rw, expanded, op.Type()))
	})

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
