package memref

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Cast is memref.cast.
var Cast = shapes.Cast("memref.cast", "The same buffer, with more or less of its shape and layout in its type.",
	ir.AnyMemRef, CanCast)

var spaceCast = shapes.Cast("memref.memory_space_cast", "The same buffer, seen from another memory space.",
	ir.AnyMemRef,
	func(from, to ir.Type) bool {
		a, b := from.(*ir.MemRefType), to.(*ir.MemRefType)
		return a.Elem == b.Elem && a.Layout == b.Layout && a.Unranked == b.Unranked && slices.Equal(a.Shape, b.Shape)
	})

var subView = &ir.OpDef{
	Name:     "memref.subview",
	Summary:  "A window on part of a buffer.",
	Operands: mixed.SliceOperands(ir.One("source", strided)),
	Results:  []ir.ValueSpec{ir.One("result", strided)},
	Attrs:    mixed.SliceAttrs(),
	Traits:   ir.Pure | ir.SegmentedOperands,
	Format:   "$source " + mixed.SliceFormat + "attr-dict `:` type($source) `to` type($result)",
	Verify: func(op *ir.Op) error {
		source, result := typeOf(op.Named("source")), typeOf(op.Result(0))
		if err := errors.Join(verifySameSpace(op),
			shapes.VerifySliceOf(op, &source.Shaped, &result.Shaped)); err != nil {
			return err
		}
		full := sliceType(source, mixed.SliceOf(op))
		_, offset, _ := StridesOf(result)
		if _, ok := droppedDims(full, result); !ok || offset != full.Layout.(*ir.StridedLayout).Offset {
			return fmt.Errorf("needs a result with the strides and offset of %v", full)
		}
		return nil
	},
}

var reinterpret = &ir.OpDef{
	Name:     "memref.reinterpret_cast",
	Summary:  "The same memory, with a new offset, sizes and strides.",
	Operands: mixed.SliceOperands(ir.One("source", ir.AnyMemRef)),
	Results:  []ir.ValueSpec{ir.One("result", strided)},
	Attrs:    mixed.SliceAttrs(),
	Traits:   ir.Pure | ir.SegmentedOperands,
	Format: "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) " +
		"`,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) " +
		"`,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` " +
		"type($result)",
	Verify: func(op *ir.Op) error {
		result := typeOf(op.Result(0))
		if err := errors.Join(mixed.VerifySlice(op, 1, result.Rank()), verifySameSpace(op),
			shapes.VerifySameElement(op)); err != nil {
			return err
		}
		s := mixed.SliceOf(op)
		strides, offset, _ := StridesOf(result)
		agrees := func(inType int64, given mixed.Index) bool { return inType == ir.Dynamic || inType == given.Static }
		if !slices.EqualFunc(slices.Concat(result.Shape, strides, []int64{offset}),
			slices.Concat(s.Sizes, s.Strides, s.Offsets), agrees) {
			return fmt.Errorf("needs a result whose type agrees with %v",
				withLayout(result, s.Sizes.Statics(), s.Offsets[0].Static, s.Strides.Statics()))
		}
		return nil
	},
}

var byteView = &ir.OpDef{
	Name:    "memref.view",
	Summary: "Part of a buffer of bytes, seen as elements of any type.",
	Operands: []ir.ValueSpec{ir.One("source", plainRow.Of(ir.Exactly(ir.I8))), ir.One("shift",
		ir.IndexOnly), ir.Variadic("sizes", ir.IndexOnly)},
	Results: []ir.ValueSpec{ir.One("result", ir.RankedMemRef.Where("with no layout", hasNoLayout))},
	Traits:  ir.Pure,
	Format:  "$source `[` $shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)",
	Verify:  func(op *ir.Op) error { return errors.Join(verifySameSpace(op), shapes.VerifyDynamicSizes(op, "sizes")) },
}

func hasNoLayout(t ir.Type) bool { return t.(*ir.MemRefType).Layout == nil }

var reshape = shapes.Reshape("memref.reshape", ir.AnyMemRef, func(op *ir.Op) error {
	return require.That(hasNoLayout(op.Named("source").Type()) && hasNoLayout(op.Type()),
		"needs a source and a result with no layout")
})

var expandShape = shapes.ExpandShape("memref.expand_shape", strided, func(op *ir.Op) error {
	return require.Result(op, expandedType(typeOf(op.Named("source")), typeOf(op.Result(0)).Shape, shapes.GroupsOf(op)))
})

var collapseShape = shapes.CollapseShape("memref.collapse_shape", strided, func(op *ir.Op) error {
	want, ok := collapsedType(typeOf(op.Operand(0)), shapes.GroupsOf(op))
	if !ok {
		return errors.New("cannot merge dimensions that are not contiguous")
	}
	return require.Result(op, want)
})

var transpose = &ir.OpDef{
	Name:     "memref.transpose",
	Summary:  "The same buffer, with its dimensions in another order.",
	Operands: []ir.ValueSpec{ir.One("source", strided)},
	Results:  []ir.ValueSpec{ir.One("result", strided)},
	Attrs:    []ir.AttrSpec{{Name: "permutation", Kind: ir.MapKind}},
	Traits:   ir.Pure,
	Format:   "$source custom<BareMap>($permutation) attr-dict `:` type($source) `to` type($result)",
	Verify: func(op *ir.Op) error {
		source, order := typeOf(op.Operand(0)), op.Attr("permutation").(ir.MapAttr).Map
		if !order.IsPermutation() || order.NumDims() != source.Rank() {
			return fmt.Errorf("needs a permutation of %d dimensions", source.Rank())
		}
		strides, offset, _ := StridesOf(source)
		shape, _ := order.Eval(source.Shape)
		strides, _ = order.Eval(strides)
		if want := withLayout(source, shape, offset, strides); !sameLayout(want, typeOf(op.Result(0))) {
			return require.Result(op, want)
		}
		return nil
	},
}

var bareMap = asm.Directive("BareMap",
	func(p *asm.OpParser, args []string) { p.SetAttr(args[0], ir.MapAttr{Map: p.AffineMap()}) },
	func(p *asm.Printer, op *ir.Op, args []string) {
		p.Buf = op.Attr(args[0]).(ir.MapAttr).Map.Append(p.Buf)
	})

var assumeAlignment = &ir.OpDef{
	Name:     "memref.assume_alignment",
	Summary:  "The same buffer, promised to be aligned.",
	Operands: []ir.ValueSpec{buffer},
	Results:  []ir.ValueSpec{ir.One("result", ir.RankedMemRef)},
	Attrs:    []ir.AttrSpec{{Name: "alignment", Kind: access.PowerOfTwo(ir.I32)}},
	Traits:   ir.Pure | ir.SameOperandAndResultTypes,
	Format:   "$memref `,` $alignment attr-dict `:` type($memref)",
}

var distinctObjects = &ir.OpDef{
	Name:      "memref.distinct_objects",
	Summary:   "The same buffers, promised not to overlap.",
	Operands:  []ir.ValueSpec{ir.Variadic("memrefs", ir.RankedMemRef)},
	Results:   []ir.ValueSpec{ir.Variadic("results", ir.RankedMemRef)},
	Traits:    ir.Pure,
	TypeRules: []ir.TypeRule{{From: "memrefs", To: "results"}},
	Format:    "$memrefs attr-dict `:` type($memrefs)",
	Verify: func(op *ir.Op) error {
		return require.That(op.NumOperands() > 0, "needs at least one operand")
	},
}

var alignedPointer = &ir.OpDef{
	Name:     "memref.extract_aligned_pointer_as_index",
	Summary:  "The address of a buffer, as a number.",
	Operands: []ir.ValueSpec{ir.One("source", ir.AnyMemRef)},
	Results:  []ir.ValueSpec{ir.One("address", ir.IndexOnly)},
	Traits:   ir.Pure,
	Format:   "$source `:` type($source) `->` type($address) attr-dict",
}

// ExtractStridedMetadata is memref.extract_strided_metadata.
var ExtractStridedMetadata = &ir.OpDef{
	Name:     "memref.extract_strided_metadata",
	Summary:  "The base, offset, sizes and strides of a buffer.",
	Operands: []ir.ValueSpec{ir.One("source", strided)},
	Results: []ir.ValueSpec{
		ir.One("base", strided), ir.One("offset", ir.IndexOnly), ir.Variadic("sizes", ir.IndexOnly),
		ir.Variadic("strides", ir.IndexOnly),
	},
	Traits: ir.Pure,
	Format: "$source `:` type($source) `->` type(results) attr-dict",
	Verify: func(op *ir.Op) error {
		source := typeOf(op.Operand(0))
		if want := 2 + 2*source.Rank(); op.NumResults() != want {
			return fmt.Errorf("needs %d results, but has %d", want, op.NumResults())
		}
		return require.Result(op, ir.MemRef(nil, source.Elem, nil, source.Space))
	},
}

func metadataNames(op *ir.Op) []string {
	names := make([]string, op.NumResults())
	names[0], names[1] = "base_buffer", "offset"
	if len(names) > 2 {
		names[2], names[1+len(names)/2] = "sizes", "strides"
	}
	return names
}

func registerViews(d *ir.Dialect) {
	reshapes := shapes.Reshapes{Expand: expandShape, Collapse: collapseShape, Cast: Cast}
	d.Add(Cast, asm.NamedResults("cast"), rewrite.Folds(castOfCast, shapes.SameType))
	d.Add(spaceCast, asm.NamedResults("memspacecast"),
		rewrite.Folds(shapes.SameType, skipInner("FoldMemorySpaceCastChain", spaceCast)))
	d.Add(subView, mixed.Syntax, asm.NamedResults("subview"), rewrite.Folds(sameWindow),
		rewrite.Patterns(staticWindow, windowOfCast, wholeWindow))
	d.Add(reinterpret, mixed.Syntax, asm.NamedResults("reinterpret_cast"),
		rewrite.Folds(skipInner("FoldReinterpretOfView", reinterpret, Cast, subView), reinterpretNothing),
		rewrite.Patterns(reinterpretMetadata, staticReinterpret))
	d.Add(byteView, asm.NamedResults("view"), rewrite.Folds(sameBytes),
		rewrite.Patterns(shapes.StaticSizes("ViewOpShapeFolder", Cast), viewOfCast))
	d.Add(reshape, asm.NamedResults("reshape"))
	d.Add(expandShape, mixed.Syntax, asm.NamedResults("expand_shape"), reshapes.ExpandRules(expandOfCast))
	d.Add(collapseShape, asm.NamedResults("collapse_shape"), reshapes.CollapseRules(collapseOfCast))
	d.Add(transpose, bareMap, asm.NamedResults("transpose"), rewrite.Folds(transposeChain))
	d.Add(assumeAlignment, asm.NamedResults("assume_align"), rewrite.Folds(alignedAlready))
	d.Add(distinctObjects)
	d.Add(alignedPointer, asm.NamedResults("intptr"))
	d.Add(ExtractStridedMetadata, asm.ResultNames(metadataNames), rewrite.Folds(metadataOfCast),
		rewrite.Patterns(knownMetadata))
}
