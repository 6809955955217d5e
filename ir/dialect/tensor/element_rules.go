package tensor

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func attachElementRules() {
	Empty.Attach(rewrite.Patterns(castOfEmpty, shapes.StaticSizes("ReplaceEmptyTensorStaticShapeDims", Cast)))
	generate.Attach(rewrite.Patterns(shapes.StaticSizes("StaticTensorGenerate", Cast)))
	gather.Attach(rewrite.Folds(gatherOfSplat))
	splat.Attach(rewrite.Folds(constantElements))
	fromElements.Attach(rewrite.Folds(constantElements))
	Extract.Attach(rewrite.Folds(knownElement), rewrite.Patterns(extractOfCast, extractOfIndexCast, extractOfGenerate))
	insert.Attach(rewrite.Folds(insertSame), rewrite.Patterns(insertIntoCast))
}

func isNumber(a ir.Attr) bool { return ir.Is[ir.IntAttr](a) || ir.Is[ir.FloatAttr](a) }

var constantElements = rewrite.Fold{
	Name:    "FoldConstantElements",
	Summary: "A tensor of static shape that is made of constants is a constant.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		t := typeOf(op.Result(0))
		if !t.IsStatic() || !ir.IsScalar(t.Elem) ||
			slices.ContainsFunc(f.Constants, func(a ir.Attr) bool { return !isNumber(a) }) {
			return f.Decline("its shape is dynamic, or an element is not a constant number")
		}
		return f.Constant(ir.Dense(t, f.Constants...))
	},
}

var gatherOfSplat = rewrite.Fold{
	Name:    "FoldGather",
	Summary: "Whatever is gathered from a constant of equal elements is another such constant.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		constant := splatAs(f.Constants[0], op.Type())
		if constant == nil {
			return f.Decline("%v is not a constant of equal elements, or the result's shape is dynamic", op.Operand(0))
		}
		return f.Constant(constant)
	},
}

// position returns the row-major place of constant indices within a static shape.
func position(indices []ir.Attr, shape []int64) (int, bool) {
	flat := int64(0)
	for i, a := range indices {
		index, ok := a.(ir.IntAttr)
		if !ok || index.Int64() < 0 || index.Int64() >= shape[i] {
			return 0, false
		}
		flat = flat*shape[i] + index.Int64()
	}
	return int(flat), true
}

// sparseElement returns the number at indices that lie within a sparse constant.
func sparseElement(a ir.SparseElements, indices []ir.Attr) ir.Attr {
	wanted, listed := ir.IntsOf(ir.Array(indices...)), ir.IntsOf(a.Indices)
	for i := range a.Values.Len() {
		if slices.Equal(listed[i*len(wanted):][:len(wanted)], wanted) {
			return a.Values.At(i)
		}
	}
	return ir.DenseFromBytes(ir.Tensor(nil, ir.ElemOf(a.Type), nil),
		strings.Repeat("\x00", ir.ElementBytes(ir.ElemOf(a.Type)))).At(0)
}

var knownElement = rewrite.Fold{
	Name:    "FoldExtract",
	Summary: "An element of a constant, of a list of values, or one that was just inserted, is known.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		source := op.Named("source")
		elements, constant := f.Constants[0].(*ir.DenseElements)
		flat, known := position(f.Constants[1:], typeOf(source).Shape)
		sparse, isSparse := f.Constants[0].(ir.SparseElements)
		switch maker := source.Op(); {
		case isSparse && known && ir.IsScalar(op.Type()):
			return f.Constant(sparseElement(sparse, f.Constants[1:]))
		case constant && (known || elements.Splat() != nil) && isNumber(elements.At(flat)):
			return f.Constant(elements.At(flat))
		case maker.Is(fromElements) && known:
			return f.Value(maker.Operand(flat))
		case maker.Is(insert) && mixed.OfValues(maker.Group("indices")).Equal(mixed.OfValues(op.Group("indices"))):
			return f.Value(maker.Operand(0))
		}
		return f.Decline("the element of %v at these indices is not known", source)
	},
}

var extractOfCast = rewrite.Pattern{
	Name:    "ExtractFromTensorCast",
	Summary: "An element can be taken from the tensor behind a cast.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		cast := op.Named("source").DefinedBy(Cast)
		if cast == nil || typeOf(cast.Operand(0)).Unranked {
			return rw.Decline("%v is not a cast of a ranked tensor", op.Named("source"))
		}
		rw.SetNamed(op, "source", cast.Operand(0))
		return rewrite.Applied
	},
}

var extractOfIndexCast = rewrite.Pattern{
	Name:    "ExtractElementFromIndexCast",
	Summary: "Only the element that is needed is cast, not the whole tensor.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		cast := op.Named("source").DefinedBy(arith.IndexCast)
		if cast == nil || typeOf(cast.Operand(0)).Unranked {
			return rw.Decline("%v is not an arith.index_cast", op.Named("source"))
		}
		element := rw.Value(Extract, typeOf(cast.Operand(0)).Elem, append(cast.Operands(), op.Group("indices")...))
		return rw.Replace(op, arith.Cast(rw, arith.IndexCast, element, op.Type()))
	},
}

var extractOfGenerate = rewrite.Pattern{
	Name:    "ExtractFromTensorGenerate",
	Summary: "An element of a generated tensor is computed where it is needed.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		maker := op.Named("source").DefinedBy(generate)
		if maker == nil || !ir.IsEffectFree(maker) {
			return rw.Decline("%v is not a tensor.generate whose body touches no memory", op.Named("source"))
		}
		for inner := range maker.PreOrder() {
			if ir.Declares[ir.Arbitrary](inner) {
				return rw.Decline("%v may give another value each time; %v", inner, departure.RepeatedFreeze.With())
			}
		}
		var m ir.Mapping
		body := maker.Body()
		m.MapAll(body.Args(), op.Group("indices"))
		for inner := body.First(); inner != body.Last(); inner = inner.Next() {
			rw.Clone(inner, &m)
		}
		return rw.Replace(op, m.Lookup(body.Last().Operand(0)))
	},
}

var insertSame = rewrite.Fold{
	Name:    "FoldInsert",
	Summary: "Putting into a splat the constant that it has everywhere changes nothing.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if dest, ok := f.Constants[1].(*ir.DenseElements); !ok || f.Constants[0] == nil ||
			dest.Splat() != f.Constants[0] {
			return f.Decline("%v is not known to hold %v everywhere", op.Named("dest"), op.Named("value"))
		}
		return f.Constant(f.Constants[1])
	},
}

var insertIntoCast = rewrite.Pattern{
	Name:    "FoldTensorCastProducerOp",
	Summary: "An insertion works on the tensor behind a cast that only forgets, and the cast moves after it.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		dest := MorePrecise(op.Named("dest"))
		if dest == nil {
			return rw.Decline("%v is not a cast that only forgets sizes", op.Named("dest"))
		}
		state := op.State()
		state.Operands[op.NamedUse("dest").Index()] = dest
		state.Types[0] = dest.Type()
		return rw.Replace(op, castTo(rw, rw.Create(state).Result(0), op.Type()))
	},
}

var castOfEmpty = rewrite.Pattern{
	Name:    "FoldEmptyTensorWithCastOp",
	Summary: "An empty tensor that is cast to a more static type is made with that type.",
	Root:    Cast,
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		maker := op.Operand(0).DefinedBy(Empty)
		if maker == nil || !Refines(op.Type(), maker.Type()) {
			return rw.Decline("it does not add sizes to a tensor.empty")
		}
		var sizes []*ir.Value
		for i, size := range shapes.Sizes(maker) {
			if typeOf(op.Result(0)).Shape[i] == ir.Dynamic {
				sizes = append(sizes, size.Value)
			}
		}
		return rw.Replace(op, rw.Value(Empty, op.Type(), sizes))
	},
}
