package tensor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// ExtractSlice is tensor.extract_slice.
var ExtractSlice = &ir.OpDef{
	Name:     "tensor.extract_slice",
	Summary:  "Part of a tensor.",
	Operands: mixed.SliceOperands(sourceTensor),
	Results:  rankedResult,
	Attrs:    mixed.SliceAttrs(),
	Traits:   ir.Pure | ir.SegmentedOperands,
	Format:   "$source " + mixed.SliceFormat + "attr-dict `:` type($source) `to` type($result)",
	Verify: func(op *ir.Op) error {
		return shapes.VerifySliceOf(op, shapes.Of(op.Named("source")), shapes.Of(op.Result(0)))
	},
}

const insertionFormat = "$source `into` $dest " + mixed.SliceFormat + "attr-dict `:` type($source) `into` type($dest)"

// InsertSlice is tensor.insert_slice.
var InsertSlice = &ir.OpDef{
	Name:      "tensor.insert_slice",
	Summary:   "A copy with a part replaced.",
	Operands:  mixed.SliceOperands(sourceTensor, destTensor),
	Results:   rankedResult,
	Attrs:     mixed.SliceAttrs(),
	Traits:    ir.Pure | ir.SegmentedOperands,
	TypeRules: []ir.TypeRule{likeDest},
	Format:    insertionFormat,
	Verify:    verifyInsertion,
}

// ParallelInsertSlice is tensor.parallel_insert_slice.
var ParallelInsertSlice = &ir.OpDef{
	Name:     "tensor.parallel_insert_slice",
	Summary:  "One thread's part of the result of a parallel loop.",
	Operands: mixed.SliceOperands(sourceTensor, destTensor),
	Attrs:    mixed.SliceAttrs(),
	Traits:   ir.SegmentedOperands,
	Parents:  []string{"scf.forall.in_parallel"},
	Format:   insertionFormat,
	Verify:   verifyInsertion,
}

func verifyInsertion(op *ir.Op) error {
	return shapes.VerifySliceOf(op, shapes.Of(op.Named("dest")), shapes.Of(op.Named("source")))
}

// Pad is tensor.pad.
var Pad = &ir.OpDef{
	Name:     "tensor.pad",
	Summary:  "A tensor with a border, whose elements a region computes.",
	Operands: []ir.ValueSpec{sourceTensor, ir.Variadic("low", ir.IndexOnly), ir.Variadic("high", ir.IndexOnly)},
	Results:  rankedResult,
	Attrs: []ir.AttrSpec{
		{Name: "static_low", Kind: mixed.StaticKind}, {Name: "static_high", Kind: mixed.StaticKind},
		{Name: "nofold", Kind: ir.UnitKind, Optional: true},
	},
	Regions:    []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
	Traits:     ir.RecursiveEffects | ir.Speculatable | ir.RecursivelySpeculatable | ir.SegmentedOperands | ir.Tileable,
	Terminator: "tensor.yield",
	Format: "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) " +
		"`high` `` custom<DynamicIndexList>($high, $static_high) $body attr-dict `:` type($source) `to` type($result)",
	Verify: func(op *ir.Op) error {
		source, low, high := typeOf(op.Named("source")), op.IntsAttr("static_low"), op.IntsAttr("static_high")
		if len(low) != source.Rank() || len(high) != source.Rank() {
			return fmt.Errorf("needs a low and a high width for each of %d dimensions", source.Rank())
		}
		want := paddedShape(source.Shape, low, high)
		agrees := func(want, got int64) bool { return want == got || want == ir.Dynamic }
		if !slices.EqualFunc(want, typeOf(op.Result(0)).Shape, agrees) {
			return fmt.Errorf("needs a result like %v, not %v", source.With(want, source.Elem), op.Type())
		}
		return errors.Join(mixed.Verify(op, "low", "static_low"), mixed.Verify(op, "high", "static_high"),
			shapes.VerifySameElement(op))
	},
	VerifyRegions: verifyElementRegion,
}

func paddedShape(shape, low, high []int64) []int64 {
	padded := make([]int64, len(shape))
	for i, size := range shape {
		padded[i] = shapes.Add(size, shapes.Add(low[i], high[i]))
	}
	return padded
}

// Concat is tensor.concat.
var Concat = &ir.OpDef{
	Name:     "tensor.concat",
	Summary:  "Tensors joined along one dimension.",
	Operands: []ir.ValueSpec{ir.Variadic("inputs", ir.RankedTensor)},
	Results:  rankedResult,
	Attrs:    []ir.AttrSpec{{Name: "dim", Kind: ir.IntKind(ir.I64)}},
	Traits:   ir.Pure,
	Format:   "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)",
	Verify: func(op *ir.Op) error {
		result, dim := typeOf(op.Result(0)), op.IntAttr("dim")
		if op.NumOperands() == 0 || dim < 0 || dim >= int64(result.Rank()) {
			return errors.New("needs at least one input, and a dimension that the result has")
		}
		for _, input := range op.Operands() {
			if typeOf(input).Rank() != result.Rank() || typeOf(input).Elem != result.Elem {
				return errors.New("needs inputs of the result's rank and element type")
			}
		}
		if shape, ok := joinedShape(op); !ok || !slices.EqualFunc(shape, result.Shape, shapes.Compatible) {
			return errors.New(
				"needs inputs whose sizes agree with the result, and add up to it in the joined dimension")
		}
		return nil
	},
}

// joinedShape returns what the inputs of a concat tell of its shape, unless they disagree.
func joinedShape(op *ir.Op) ([]int64, bool) {
	shape := slices.Clone(typeOf(op.Operand(0)).Shape)
	for _, input := range op.Operands()[1:] {
		for i, size := range typeOf(input).Shape {
			switch {
			case int64(i) == op.IntAttr("dim"):
				shape[i] = shapes.Add(shape[i], size)
			case !shapes.Compatible(shape[i], size):
				return nil, false
			case size != ir.Dynamic:
				shape[i] = size
			}
		}
	}
	return shape, true
}

func registerSlices(d *ir.Dialect) {
	insertion := rewrite.Patterns(staticInsertion, insertionOfCast, castInsertedPart)
	d.Add(ExtractSlice, mixed.Syntax, asm.NamedResults("extracted_slice"), rewrite.Folds(knownSlice),
		rewrite.Patterns(staticSlice, sliceOfCast, castOfSlice))
	d.Add(InsertSlice, mixed.Syntax, asm.NamedResults("inserted_slice"), rewrite.Folds(simplerInsertion), insertion)
	d.Add(ParallelInsertSlice, mixed.Syntax, insertion)
	d.Add(Pad, mixed.Syntax, asm.NamedResults("padded"), rewrite.Folds(padToSameType),
		rewrite.Patterns(noPadding, padOfCast, castOfPad, orthogonalPads, staticPadding))
	d.Add(Concat, asm.NamedResults("concat"), rewrite.Patterns(concatOfOne, concatInputTypes, concatResultType))
}
