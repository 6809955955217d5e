package tensor

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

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

var gatherOfSplat = rules.Constant("FoldGather",
	"Whatever is gathered from a constant of equal elements is another such constant.",
	"%v is not a constant of equal elements, or the result's shape is dynamic",
	func(op *ir.Op, constants []ir.Attr) ir.Attr { return splatAs(constants[0], op.Type()) })

// numbersIn returns constant indices as numbers, with -1 for each that is not known.
func numbersIn(indices []ir.Attr) []int64 {
	numbers := slices.Repeat([]int64{-1}, len(indices))
	for i, a := range indices {
		if n, ok := a.(ir.IntAttr); ok {
			numbers[i] = n.Int64()
		}
	}
	return numbers
}

var knownElement = rewrite.Fold{
	Name:    "FoldExtract",
	Summary: "An element of a constant, of a list of values, or one that was just inserted, is known.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		source := op.Named("source")
		elements, constant := f.Constants[0].(*ir.DenseElements)
		indices := numbersIn(f.Constants[1:])
		flat, known := shapes.Position(indices, typeOf(source).Shape)
		sparse, isSparse := f.Constants[0].(ir.SparseElements)
		switch maker := source.Op(); {
		case isSparse && known && ir.IsScalar(op.Type()):
			return f.Constant(shapes.SparseElement(sparse, indices...))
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

var extractOfCast = rules.After(Cast).Pattern("ExtractFromTensorCast",
	"An element can be taken from the tensor behind a cast.",
	func(rw *rewrite.Rewriter, op, cast *ir.Op) rewrite.Result {
		if typeOf(cast.Operand(0)).Unranked {
			return rw.Decline("%v is not a cast of a ranked tensor", op.Named("source"))
		}
		rw.SetNamed(op, "source", cast.Operand(0))
		return rewrite.Applied
	})

var extractOfIndexCast = rules.After(arith.IndexCast).Pattern("ExtractElementFromIndexCast",
	"Only the element that is needed is cast, not the whole tensor.",
	func(rw *rewrite.Rewriter, op, cast *ir.Op) rewrite.Result {
		if typeOf(cast.Operand(0)).Unranked {
			return rw.Decline("%v is a cast of a tensor of unknown rank", op.Named("source"))
		}
		element := rw.Value(Extract, typeOf(cast.Operand(0)).Elem, append(cast.Operands(), op.Group("indices")...))
		return rw.Replace(op, arith.Cast(rw, arith.IndexCast, element, op.Type()))
	})

var extractOfGenerate = rules.After(generate).Pattern("ExtractFromTensorGenerate",
	"An element of a generated tensor is computed where it is needed.",
	func(rw *rewrite.Rewriter, op, maker *ir.Op) rewrite.Result {
		if !ir.IsEffectFree(maker) {
			return rw.Decline("the body that generates %v may touch memory", op.Named("source"))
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
	})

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

var insertIntoCast = behindCast.At("dest").Pattern("FoldTensorCastProducerOp",
	"An insertion works on the tensor behind a cast that only forgets, and the cast moves after it.",
	func(rw *rewrite.Rewriter, op *ir.Op, dest *ir.Value) rewrite.Result {
		return shapes.Updated(rw, op, "dest", dest)
	})

var castOfEmpty = rules.After(Empty).On(Cast).Pattern("FoldEmptyTensorWithCastOp",
	"An empty tensor that is cast to a more static type is made with that type.",
	func(rw *rewrite.Rewriter, op, maker *ir.Op) rewrite.Result {
		if !shapes.Refines(op.Type(), maker.Type()) {
			return rw.Decline("it does not add sizes to a tensor.empty")
		}
		var sizes []*ir.Value
		for i, size := range shapes.Sizes(maker) {
			if typeOf(op.Result(0)).Shape[i] == ir.Dynamic {
				sizes = append(sizes, size.Value)
			}
		}
		return rw.Replace(op, rw.Value(Empty, op.Type(), sizes))
	})
