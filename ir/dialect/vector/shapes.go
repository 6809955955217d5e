package vector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var anyResult = []ir.ValueSpec{ir.One("result", ir.AnyVector)}

// The ops that give their operand another type.
var (
	Broadcast = shapes.Conversion("vector.broadcast",
		"Repeats a scalar or a vector along new leading dimensions and along those of size 1.",
		ir.AnyType, ir.AnyVector, verifyBroadcast)
	ShapeCast = shapes.Conversion("vector.shape_cast", "The same elements, in the same order, in another shape.",
		ir.AnyVector, ir.AnyVector, verifyShapeCast)
	bitCast = shapes.Conversion("vector.bitcast", "The same bits, cut into other elements along the last dimension.",
		ir.AnyVector, ir.AnyVector, verifyBitCast)
	typeCast = shapes.Conversion("vector.type_cast", "Views a memref of scalars as a memref of vectors.",
		shapes.Static(ir.AnyMemRef), ir.RankedMemRef, verifyTypeCast)
)

func verifyBroadcast(op *ir.Op) error {
	const fault = "cannot stretch %v to %v: the elements must agree, and each trailing dimension be the same or 1"
	return require.That(CanBroadcast(op.Operand(0).Type(), op.Type()), fault, op.Operand(0).Type(), op.Type())
}

// CanBroadcast reports whether vector.broadcast can make to of from.
func CanBroadcast(from, to ir.Type) bool {
	target, ok := to.(*ir.VectorType)
	if !ok || !isVector(from) {
		return ok && from == target.Elem
	}
	have, want := dimsOf(from), dimsOf(to)
	return ir.ElemOf(from) == target.Elem && len(have) <= len(want) &&
		slices.EqualFunc(have, want[len(want)-len(have):], func(a, b dim) bool { return a == b || a == unitDim })
}

func verifyShapeCast(op *ir.Op) error {
	switch from, to := typeOf(op.Operand(0)), typeOf(op.Result(0)); {
	case from.NumElements() != to.NumElements():
		return fmt.Errorf("has %d elements in its source, but %d in its result", from.NumElements(), to.NumElements())
	case countScalable(from) != countScalable(to):
		return fmt.Errorf("has %d scalable dimensions in its source, but %d in its result", countScalable(from),
			countScalable(to))
	}
	return sameElements(op, "source", "result")
}

func countScalable(t *ir.VectorType) int {
	return len(slices.DeleteFunc(dimsOf(t), func(d dim) bool { return !d.scalable }))
}

func verifyBitCast(op *ir.Op) error {
	from, to := typeOf(op.Operand(0)), typeOf(op.Result(0))
	outer := max(from.Rank()-1, 0)
	if from.Rank() != to.Rank() || !slices.Equal(from.Shape[:outer], to.Shape[:outer]) {
		return errors.New("may change the size of the last dimension only")
	}
	if rowBits(from) != rowBits(to) {
		return fmt.Errorf("has rows of %d bits in its source, but of %d in its result", rowBits(from), rowBits(to))
	}
	return nil
}

// rowBits is the number of bits in the last dimension of a vector, or in a scalar. An element whose width only a data
// layout knows, such as a pointer, counts as 64.
func rowBits(t ir.Type) int64 {
	bits := int64(64)
	if elem := ir.ElemOf(t); ir.IsScalar(elem) {
		bits = int64(ir.BitWidth(elem))
	}
	if shape := shapeOf(t); len(shape) > 0 {
		return bits * shape[len(shape)-1]
	}
	return bits
}

var transpose = &ir.OpDef{
	Name:     "vector.transpose",
	Summary:  "Reorders the dimensions of a vector.",
	Operands: []ir.ValueSpec{ir.One("vector", ir.AnyVector)},
	Results:  anyResult,
	Attrs:    []ir.AttrSpec{{Name: "permutation", Kind: int64List}},
	Traits:   ir.Pure,
	Format:   "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)",
	Verify: func(op *ir.Op) error {
		source, order := typeOf(op.Operand(0)), op.IntsAttr("permutation")
		if len(order) != source.Rank() || !isPermutation(order) {
			return fmt.Errorf("must name each of the %d dimensions of %v once, not %v", source.Rank(), source, order)
		}
		return require.Result(op, vectorOf(permuted(dimsOf(source), order), source.Elem))
	},
}

var shuffle = &ir.OpDef{
	Name:     "vector.shuffle",
	Summary:  "Picks rows from two vectors, numbered as if they were joined.",
	Operands: []ir.ValueSpec{ir.One("v1", fixedVector), ir.One("v2", fixedVector)},
	Results:  []ir.ValueSpec{ir.One("vector", nonZeroRank)},
	Attrs:    []ir.AttrSpec{{Name: "mask", Kind: int64List}},
	Traits:   ir.Pure,
	Format:   "operands $mask attr-dict `:` type(operands)",
	Infer: func(s *ir.State) ([]ir.Type, error) {
		mask := ir.IntsOf(ir.Dict(s.Attrs...).Get("mask"))
		if len(mask) == 0 || !isVector(s.Operands[0].Type()) {
			return nil, errors.New("needs two vectors and a mask that is not empty")
		}
		return []ir.Type{shuffledType(typeOf(s.Operands[0]), len(mask))}, nil
	},
	Verify: func(op *ir.Op) error {
		a, b, mask := typeOf(op.Named("v1")), typeOf(op.Named("v2")), op.IntsAttr("mask")
		if a.Rank() != b.Rank() || shuffledType(a, 1) != shuffledType(b, 1) {
			return fmt.Errorf("needs vectors that differ in their first dimension only, not %v and %v", a, b)
		}
		if len(mask) == 0 {
			return errors.New("needs a mask that is not empty")
		}
		for _, row := range mask {
			if rows := rowsOf(a) + rowsOf(b); row < PoisonIndex || row >= rows {
				return fmt.Errorf("picks row %d of %d", row, rows)
			}
		}
		return require.Result(op, shuffledType(a, len(mask)))
	},
}

func shuffledType(t *ir.VectorType, rows int) *ir.VectorType {
	return ir.Vector(append([]int64{int64(rows)}, t.Shape[min(1, t.Rank()):]...), t.Elem)
}

func rowsOf(t *ir.VectorType) int64 {
	if t.Rank() == 0 {
		return 1
	}
	return t.Shape[0]
}

var interleave = &ir.OpDef{
	Name:     "vector.interleave",
	Summary:  "Takes elements from two vectors in turn, along the last dimension.",
	Operands: []ir.ValueSpec{ir.One("lhs", ir.AnyVector), ir.One("rhs", ir.AnyVector)},
	Results:  []ir.ValueSpec{ir.One("result", nonZeroRank)},
	Traits:   ir.Pure | ir.SameOperandTypes,
	Format:   "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)",
	Verify:   func(op *ir.Op) error { return require.Result(op, doubled(op.Operand(0).Type())) },
}

var deinterleave = &ir.OpDef{
	Name:      "vector.deinterleave",
	Summary:   "Splits the last dimension into its even and its odd elements.",
	Operands:  []ir.ValueSpec{ir.One("source", nonZeroRank)},
	Results:   []ir.ValueSpec{ir.One("res1", nonZeroRank), ir.One("res2", nonZeroRank)},
	Traits:    ir.Pure,
	TypeRules: ir.SameType("res1", "res2"),
	Format:    "$source attr-dict `:` type($source) `->` type($res1)",
	Verify: func(op *ir.Op) error {
		if source := op.Operand(0).Type(); doubled(op.Type()) != source {
			return fmt.Errorf("must halve the last dimension of %v, which %v does not", source, op.Type())
		}
		return nil
	},
}

func doubled(t ir.Type) ir.Type {
	dims := dimsOf(t)
	if len(dims) == 0 {
		dims = []dim{unitDim}
	}
	dims[len(dims)-1].size *= 2
	return vectorOf(dims, ir.ElemOf(t))
}

func verifyTypeCast(op *ir.Op) error {
	from, to := op.Operand(0).Type().(*ir.MemRefType), op.Type().(*ir.MemRefType)
	switch {
	case !isContiguous(from) || to.Layout != nil:
		return errors.New("needs memrefs with the identity layout")
	case from.Space != to.Space:
		return errors.New("must keep the memory space")
	case ir.ElemOf(from.Elem) != ir.ElemOf(to.Elem):
		return errors.New("must keep the scalar type")
	case !slices.Equal(slices.Concat(from.Shape, shapeOf(from.Elem)), slices.Concat(to.Shape, shapeOf(to.Elem))):
		return errors.New("must keep the dimensions of the memref and its vectors, taken together")
	}
	return nil
}

func registerShapes(d *ir.Dialect) {
	d.Add(Broadcast, rewrite.Folds(sameType, broadcastOfShapeCast, broadcastNumber, splatSource, poisonSource),
		rewrite.Patterns(broadcastTwice))
	d.Add(ShapeCast, rewrite.Folds(sameType, castTwice, shapeCastOfTranspose, shapeCastConstant, poisonSource),
		rewrite.Patterns(shapeCastOfMask, shapeCastOfBroadcast))
	d.Add(bitCast, rewrite.Folds(sameType, castTwice, bitCastSplat))
	d.Add(transpose, rewrite.Folds(splatSource, poisonSource, transposeNothing), rewrite.Patterns(
		transposeOfMask, transposeOfShapeCast, transposeTwice, ofRepeatedScalar("FoldTransposeSplat", 1),
		transposeOfElements, transposeOfBroadcast))
	d.Add(shuffle, rewrite.Folds(shuffleOneOperand, shuffleConstants),
		rewrite.Patterns(ofRepeatedScalar("ShuffleSplat", 2), shuffleToInterleave, shuffleToBroadcast))
	d.Add(interleave)
	d.Add(deinterleave, asm.NamedResults("res1", "res2"))
	d.Add(typeCast)
}
