package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// knownPosition returns the position of an extract or insert if each index is a number within the vector, and the part
// has the usual type.
func knownPosition(op *ir.Op) ([]int64, bool) {
	position := op.IntsAttr("static_position")
	return position, !slices.ContainsFunc(position, func(n int64) bool { return n < 0 }) && isRegular(op)
}

// isRegular is false for an extract that swaps a vector of one element and that element.
func isRegular(op *ir.Op) bool {
	return !op.Is(Extract) || rankOf(op.Type())+len(op.IntsAttr("static_position")) == rankOf(op.Named("source").Type())
}

func numbers(position []int64) mixed.List { return mixed.Join(position, nil) }

// extractInstead has op extract from another source, in place.
func extractInstead(f *rewrite.Folding, op *ir.Op, source *ir.Value, position mixed.List) rewrite.Result {
	if len(position) == 0 && source.Type() == op.Type() {
		return f.Value(source)
	}
	return f.InPlace(func() {
		op.SetOperand(0, source)
		position.Store(op, "dynamic_position", "static_position")
	})
}

// throughSource is the fold of an extract at a known position whose source comes from one kind of op.
func throughSource(
	name, summary string, def *ir.OpDef, fold func(f *rewrite.Folding, op, source *ir.Op, at []int64) rewrite.Result,
) rewrite.Fold {
	return rules.After(def).Fold(name, summary, func(f *rewrite.Folding, op, source *ir.Op) rewrite.Result {
		position, known := knownPosition(op)
		if !known {
			return f.Decline(notKnown)
		}
		return fold(f, op, source, position)
	})
}

var wholeVector = rules.Identity("EmptyPosition", "An empty position stands for the whole vector.",
	"it moves only part of the vector", func(op *ir.Op) bool { return len(op.IntsAttr("static_position")) == 0 })

// constantPosition is the fold for an op whose operand at that place is the whole vector, and is followed by indices.
func constantPosition(whole int) rewrite.Fold {
	return rewrite.Fold{
		Name:    "ConstantPosition",
		Summary: "An index that is a constant within the vector becomes part of the op.",
		Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
			position, constants, changed := PositionOf(op), f.Constants[whole+1:], false
			for d, index := range position {
				if index.Value == nil {
					continue
				}
				if n, ok := constants[0].(ir.IntAttr); ok && n.Int64() >= PoisonIndex &&
					n.Int64() < typeOf(op.Operand(whole)).Shape[d] {
					position[d], changed = mixed.Number(n.Int64()), true
				}
				constants = constants[1:]
			}
			if !changed {
				return f.Decline("no index is a constant within the vector")
			}
			return f.InPlace(func() { position.Store(op, "dynamic_position", "static_position") })
		},
	}
}

var poisonPosition = rules.Constant("PoisonIndex", "The index -1 gives poison.", "no index for %v is -1",
	func(op *ir.Op, _ []ir.Attr) ir.Attr {
		return poisonIf(slices.Contains(op.IntsAttr("static_position"), PoisonIndex))
	})

var extractConstant = rewrite.Fold{
	Name:    "ExtractFromConstant",
	Summary: "A known part of a constant is a constant.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		source, constant := f.Constants[0].(*ir.DenseElements)
		position, known := knownPosition(op)
		switch {
		case !constant:
			return f.Decline(notConstant, op.Named("source"))
		case !known:
			return f.Decline(notKnown)
		case source.Splat() != nil:
			return f.Constant(constantOf(op.Type(), source.Splat()))
		}
		start, part := linear(position, shapeOf(source.Type)), make([]ir.Attr, elementCount(op.Type()))
		for i := range part {
			part[i] = source.At(int(start) + i)
		}
		return f.Constant(constantOf(op.Type(), part...))
	},
}

var extractOfExtract = throughSource("ExtractFromExtract",
	"Two extracts in a row become one, with their positions joined.", Extract,
	func(f *rewrite.Folding, op, source *ir.Op, position []int64) rewrite.Result {
		outer, known := knownPosition(source)
		if !known {
			return f.Decline("the position of %v is not known", source)
		}
		return extractInstead(f, op, source.Named("source"), numbers(slices.Concat(outer, position)))
	})

var extractOfInserts = rules.After(Insert, transpose).Fold("ExtractFromInsertTransposeChain",
	"An extract looks through transposes, and inserts at other places, to where its elements came from.",
	func(f *rewrite.Folding, op, _ *ir.Op) rewrite.Result {
		position, known := knownPosition(op)
		if !known {
			return f.Decline(notKnown)
		}
		// The dimensions that the result keeps are marked -1, -2 and so on, to follow them through transposes.
		var kept []int64
		for d := range rankOf(op.Type()) {
			kept = append(kept, int64(-1-d))
		}
		source, position, blocker := traceElements(op.Named("source"), slices.Concat(position, kept))
		depth := len(position) - len(kept)
		switch {
		case blocker != nil:
			return f.Decline("%v may replace only some of the elements", blocker)
		case !slices.Equal(position[depth:], kept):
			return f.Decline("the elements are not one part of %v, in the same order", source)
		}
		return extractInstead(f, op, source, numbers(position[:depth]))
	})

// traceElements follows the elements at a position, whose negative entries stand for whole dimensions, back through
// transposes and inserts. If it meets an insert that may overlap them in part, it returns that.
func traceElements(v *ir.Value, position []int64) (origin *ir.Value, at []int64, blocker *ir.Op) {
	for seen := map[*ir.Value]bool{}; !seen[v]; {
		op := v.Op()
		seen[v] = true
		if op.Is(transpose) {
			before := make([]int64, len(position))
			for d, from := range op.IntsAttr("permutation") {
				before[from] = position[d]
			}
			v, position = op.Operand(0), before
			continue
		}
		if !op.Is(Insert) {
			return v, position, nil
		}
		inserted, known := knownPosition(op)
		switch head := position[:len(inserted)]; {
		case known && slices.Equal(head, inserted):
			return op.Named("valueToStore"), position[len(inserted):], nil
		case !known || slices.EqualFunc(head, inserted, func(a, b int64) bool { return a < 0 || a == b }):
			return v, position, op
		}
		v = op.Named("dest")
	}
	return v, position, v.Op() // A graph region may have a cycle.
}

// dimsBefore returns the leading dimensions of v, if its others are those of part.
func dimsBefore(v *ir.Value, part ir.Type) ([]dim, bool) {
	dims, depth := dimsOf(v.Type()), rankOf(v.Type())-rankOf(part)
	return dims[:max(depth, 0)], depth >= 0 && slices.Equal(dims[depth:], dimsOf(part))
}

var extractOfBroadcast = rules.After(Broadcast).Fold("ExtractFromBroadcast",
	"A part of a broadcast that its source has too is taken from the source.",
	func(f *rewrite.Folding, op, broadcast *ir.Op) rewrite.Result {
		if !isRegular(op) {
			return f.Decline("it takes a vector of one element for that element")
		}
		source := broadcast.Operand(0)
		if source.Type() == op.Type() {
			return f.Value(source)
		}
		have, ends := dimsBefore(source, op.Type())
		if !ends {
			return f.Decline("the part repeats elements of %v", source)
		}
		position := PositionOf(op)
		position = position[len(position)-len(have):]
		for d := range position {
			if have[d] == unitDim {
				position[d] = mixed.Number(0)
			}
		}
		return extractInstead(f, op, source, position)
	})

var extractOfShuffle = throughSource("ExtractFromShuffle",
	"An element of a shuffle is taken from the vector that it came from.", shuffle,
	func(f *rewrite.Folding, op, shuffle *ir.Op, position []int64) rewrite.Result {
		first := typeOf(shuffle.Named("v1"))
		if first.Rank() != 1 || len(position) != 1 {
			return f.Decline("%v does not shuffle single elements of rows", shuffle)
		}
		row := shuffle.IntsAttr("mask")[position[0]]
		if row < first.Shape[0] {
			return extractInstead(f, op, shuffle.Named("v1"), numbers([]int64{row}))
		}
		return extractInstead(f, op, shuffle.Named("v2"), numbers([]int64{row - first.Shape[0]}))
	})

var extractOfShapeCast = throughSource("ExtractFromShapeCast",
	"A part of a shape cast that its source has too is taken from the source.", ShapeCast,
	func(f *rewrite.Folding, op, cast *ir.Op, position []int64) rewrite.Result {
		source := cast.Operand(0)
		have, ends := dimsBefore(source, op.Type())
		if !ends {
			return f.Decline("%v does not end in the dimensions of the part", source)
		}
		if isScalable(vectorOf(have, ir.I1)) {
			return f.Decline(scalableUnknown, source)
		}
		number := linear(position, shapeOf(cast.Type())[:len(position)])
		return extractInstead(f, op, source, numbers(delinearized(number, shapeOf(source.Type())[:len(have)])))
	})

var extractOfSlice = throughSource("ExtractFromExtractStrided",
	"A part of a slice is taken from the slice's source, at a shifted position.", ExtractStridedSlice,
	func(f *rewrite.Folding, op, slice *ir.Op, position []int64) rewrite.Result {
		source, depth := slice.Operand(0), len(position)
		if !slices.Equal(shapeOf(source.Type())[depth:], shapeOf(op.Type())) {
			return f.Decline("%v cuts a dimension that the part keeps", slice)
		}
		return extractInstead(f, op, source, numbers(shifted(position, boxOf(slice).offsets, 1)))
	})

var extractOfInsertedSlices = throughSource("ExtractFromInsertStridedChain",
	"A part that lies within an inserted slice is taken from that slice.", InsertStridedSlice,
	func(f *rewrite.Folding, op, _ *ir.Op, position []int64) rewrite.Result {
		kept := shapeOf(op.Type())
		wanted := box{
			slices.Concat(position, make([]int64, len(kept))),
			slices.Concat(slices.Repeat([]int64{1}, len(position)), kept),
		}
		insert := insertHolding(op.Named("source"), wanted)
		if insert == nil || rankOf(insert.Named("valueToStore").Type()) < len(kept) {
			return f.Decline("no inserted slice holds all of the part")
		}
		lead := rankOf(insert.Type()) - rankOf(insert.Named("valueToStore").Type())
		return extractInstead(f, op, insert.Named("valueToStore"),
			numbers(shifted(position, boxOf(insert).offsets, -1)[lead:]))
	})

var extractOfElements = throughSource("ExtractScalarFromFromElements",
	"An element of a vector made of scalars is that scalar.", fromElements,
	func(f *rewrite.Folding, op, source *ir.Op, position []int64) rewrite.Result {
		if isVector(op.Type()) {
			return f.Decline("it extracts a vector")
		}
		return f.Value(source.Operand(int(linear(position, shapeOf(source.Type())))))
	})

var extractFromBroadcast = rules.After(Broadcast).Pattern("ExtractOpFromBroadcast",
	"A part of a broadcast that holds all of its source is a smaller broadcast.",
	func(rw *rewrite.Rewriter, op, broadcast *ir.Op) rewrite.Result {
		if !isRegular(op) || !CanBroadcast(broadcast.Operand(0).Type(), op.Type()) {
			return rw.Decline("the part does not hold all of %v", broadcast.Operand(0))
		}
		return become(rw, op, Broadcast, broadcast.Operand(0))
	})

var extractFromCreateMask = rules.After(CreateMask).Pattern("ExtractOpFromCreateMask",
	"A part of a mask is a smaller mask if its position is within the bounds, and all false if not.",
	func(rw *rewrite.Rewriter, op, mask *ir.Op) rewrite.Result {
		if !isVector(op.Type()) || !isRegular(op) {
			return rw.Decline("it extracts one element")
		}
		position, dims := op.IntsAttr("static_position"), dimsOf(mask.Type())
		outside, unsure := maskValue(op.Named("source")) == ir.False, false
		for d, index := range position {
			if bound, known := ir.ConstantInt(mask.Operand(d)); known && index != ir.Dynamic {
				outside = outside || index >= bound
			} else {
				unsure = unsure || !known || bound < dims[d].size || dims[d].scalable
			}
		}
		switch {
		case outside:
			return rw.Replace(op, arith.Const(rw, constantOf(op.Type(), ir.False)))
		case unsure:
			return rw.Decline("whether the position is within the mask's bounds is not known")
		}
		return become(rw, op, CreateMask, mask.Operands()[len(position):]...)
	})

var extractAllOfShapeCast = rules.After(ShapeCast).Pattern("ExtractFromShapeCastToShapeCast",
	"Extracting all elements of a shape cast is one shape cast.",
	func(rw *rewrite.Rewriter, op, cast *ir.Op) rewrite.Result {
		if !canShapeCast(cast.Operand(0).Type(), op.Type()) {
			return rw.Decline("the part is not a vector of all the elements")
		}
		return become(rw, op, ShapeCast, cast.Operand(0))
	})

var extractFromElements = rules.After(fromElements).Pattern("ExtractFromFromElements",
	"A part of a vector made of scalars is made of some of them.",
	func(rw *rewrite.Rewriter, op, source *ir.Op) rewrite.Result {
		position, known := knownPosition(op)
		if !known || !isVector(op.Type()) {
			return rw.Decline("it does not extract a vector at a known position")
		}
		return become(rw, op, fromElements,
			source.Operands()[linear(position, shapeOf(source.Type())):][:elementCount(op.Type())]...)
	})
