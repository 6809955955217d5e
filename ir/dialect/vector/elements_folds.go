package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var toElementsOfScalars = rules.After(fromElements, Broadcast).Fold("ToElementsOfScalars",
	"The elements of a vector that was made of scalars are those scalars.",
	func(f *rewrite.Folding, op, source *ir.Op) rewrite.Result {
		if isVector(source.Operand(0).Type()) {
			return f.Decline("%v repeats a vector", source)
		}
		return rules.Values(f, slices.Repeat(source.Operands(), op.NumResults()/source.NumOperands()))
	})

var toElementsOfBroadcast = rules.After(Broadcast).Pattern("ToElementsOfBroadcast",
	"The elements of a broadcast are those of its source, repeated.",
	func(rw *rewrite.Rewriter, op, broadcast *ir.Op) rewrite.Result {
		if !isVector(broadcast.Operand(0).Type()) {
			return rw.Decline("%v repeats a scalar", broadcast)
		}
		scalars, shape := scalarsOf(rw, broadcast.Operand(0)), shapeOf(broadcast.Operand(0).Type())
		var elements []*ir.Value
		for position := range interp.Positions(shapeOf(broadcast.Type())) {
			position = slices.Clone(position[len(position)-len(shape):])
			for d, size := range shape {
				position[d] %= size
			}
			elements = append(elements, scalars[linear(position, shape)])
		}
		return rw.Replace(op, elements...)
	})

var fromElementsOfVector = rules.After(toElements).Fold("FromElementsOfToElements",
	"A vector made again of its own elements, in order, is that vector.",
	func(f *rewrite.Folding, op, split *ir.Op) rewrite.Result {
		if !slices.Equal(split.Results(), op.Operands()) {
			return f.Decline("its operands are not the results of one vector.to_elements, in order")
		}
		return f.Value(split.Operand(0))
	})

var fromConstants = rewrite.Fold{
	Name:    "FromConstants",
	Summary: "A vector made of constants is a constant.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		elements := make([]ir.Attr, op.NumOperands())
		for i, a := range f.Constants {
			if source := op.Operand(i).Op(); a == nil && source != nil && source.Def().Constant != nil {
				a = source.Def().Constant(source) // It may be of another type.
			}
			elements[i] = asElement(a, ir.ElemOf(op.Type()))
			if elements[i] == nil {
				return f.Decline("%v is not a constant number", op.Operand(i))
			}
		}
		return f.Constant(constantOf(op.Type(), elements...))
	},
}

var fromOneScalar = rewrite.Pattern{
	Name:    "FromElementsAsBroadcast",
	Summary: "A vector made of one scalar throughout is a broadcast.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if len(slices.Compact(op.Operands())) > 1 {
			return rw.Decline("its operands are not all the same")
		}
		return become(rw, op, Broadcast, op.Operand(0))
	},
}

var fromExtracts = rules.After(Extract).Pattern("FromElementsToShapeCast",
	"A vector made of all elements of one part of another, in order, is that part in a new shape.",
	func(rw *rewrite.Rewriter, op, first *ir.Op) rewrite.Result {
		if isScalable(first.Named("source").Type()) {
			return rw.Decline(scalableUnknown, first.Named("source"))
		}
		source, start := first.Named("source"), first.IntsAttr("static_position")
		shape := shapeOf(source.Type())
		for i, element := range op.Operands() {
			extract := element.DefinedBy(Extract)
			if extract == nil || extract.Named("source") != source {
				return rw.Decline("%v is not an element of %v", element, source)
			}
			if position, known := knownPosition(extract); !known ||
				linear(position, shape) != linear(start, shape)+int64(i) {
				return rw.Decline("%v is not known to be the next element of %v", element, source)
			}
		}
		depth, count := len(shape), int64(1)
		for depth > 0 && start[depth-1] == 0 && count < elementCount(op.Type()) {
			depth, count = depth-1, count*shape[depth-1]
		}
		if count != elementCount(op.Type()) || count == 1 {
			return rw.Decline("the elements are not one whole part of %v", source)
		}
		return become(rw, op, ShapeCast, rw.CreateOrFold(ExtractAt(source, numbers(start[:depth])...))[0])
	})
