package tensor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func verifySizes(op *ir.Op) error { return shapes.VerifyDynamicSizes(op, "sizes") }

// Empty is tensor.empty.
var Empty = &ir.OpDef{
	Name:     "tensor.empty",
	Summary:  "A tensor that has a shape and no contents.",
	Operands: []ir.ValueSpec{dynamicSizes},
	Results:  rankedResult,
	Traits:   ir.Pure,
	Format:   "`(` $sizes `)` attr-dict `:` type($result)",
	Verify:   verifySizes,
}

var splat = &ir.OpDef{
	Name:      "tensor.splat",
	Summary:   "A tensor whose elements are all one value.",
	Operands:  []ir.ValueSpec{ir.One("value", ir.AnyType), dynamicSizes},
	Results:   rankedResult,
	Traits:    ir.Pure,
	TypeRules: []ir.TypeRule{shapes.ElementRule("result", "value")},
	Format:    "$value (`[` $sizes^ `]`)? attr-dict `:` type($result)",
	Verify:    verifySizes,
}

var fromElements = &ir.OpDef{
	Name:      "tensor.from_elements",
	Summary:   "A tensor of the given values.",
	Operands:  []ir.ValueSpec{ir.Variadic("elements", ir.AnyType)},
	Results:   []ir.ValueSpec{ir.One("result", shapes.Static(ir.AnyTensor))},
	Traits:    ir.Pure,
	TypeRules: []ir.TypeRule{shapes.ElementRule("result", "elements")},
	Format:    "$elements attr-dict `:` type($result)",
	Verify: func(op *ir.Op) error {
		want := typeOf(op.Result(0)).NumElements()
		return require.That(int64(op.NumOperands()) == want, "needs %d elements, but has %d", want, op.NumOperands())
	},
}

var generate = &ir.OpDef{
	Name:          "tensor.generate",
	Summary:       "A tensor whose elements a region computes from their indices.",
	Operands:      []ir.ValueSpec{dynamicSizes},
	Results:       rankedResult,
	Regions:       []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
	Traits:        ir.RecursiveEffects,
	Terminator:    "tensor.yield",
	Format:        "$sizes $body attr-dict `:` type($result)",
	Verify:        verifySizes,
	VerifyRegions: verifyElementRegion,
}

// verifyElementRegion checks a region that takes an element's indices and yields the element.
func verifyElementRegion(op *ir.Op) error {
	t, yielded := typeOf(op.Result(0)), op.Body().Last().Operand(0)
	return cmp.Or(require.Arguments(op, "the indices of an element", slices.Repeat([]ir.Type{ir.Index}, t.Rank())...),
		require.That(yielded.Type() == t.Elem, "needs its region to yield a value of type %v", t.Elem))
}

var yield = &ir.OpDef{
	Name:     "tensor.yield",
	Summary:  "Ends a region with the element that it computed.",
	Operands: []ir.ValueSpec{ir.One("value", ir.AnyType)},
	Traits:   ir.Pure | ir.Terminator | ir.ReturnLike,
	Parents:  []string{"tensor.generate", "tensor.pad"},
	Format:   "$value attr-dict `:` type($value)",
}

// Extract is tensor.extract.
var Extract = &ir.OpDef{
	Name:      "tensor.extract",
	Summary:   "One element.",
	Operands:  []ir.ValueSpec{sourceTensor, shapes.Indices},
	Results:   []ir.ValueSpec{ir.One("value", ir.AnyType)},
	Traits:    ir.Pure,
	TypeRules: []ir.TypeRule{shapes.ElementRule("source", "value")},
	Format:    "$source `[` $indices `]` attr-dict `:` type($source)",
	Verify:    shapes.VerifyIndices("source"),
}

var insert = &ir.OpDef{
	Name:      "tensor.insert",
	Summary:   "A copy with one element replaced.",
	Operands:  []ir.ValueSpec{ir.One("value", ir.AnyType), destTensor, shapes.Indices},
	Results:   rankedResult,
	Traits:    ir.Pure,
	TypeRules: []ir.TypeRule{likeDest, shapes.ElementRule("dest", "value")},
	Format:    "$value `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
	Verify:    shapes.VerifyIndices("dest"),
}

var (
	gather = atCoordinates("gather", "The elements or slices at a list of coordinates.", "$source",
		func(op *ir.Op) error { return verifyGather(op, "gather_dims", op.Named("source"), op.Result(0)) },
		sourceTensor)
	scatter = atCoordinates("scatter", "A copy with the elements or slices at a list of coordinates replaced.",
		"$source `into` $dest", verifyScatter, sourceTensor, destTensor)
)

// atCoordinates declares an op on some tensors and a list of coordinates. Its format starts with head.
func atCoordinates(name, summary, head string, verify func(*ir.Op) error, tensors ...ir.ValueSpec) *ir.OpDef {
	dims, unique := name+"_dims", ir.AttrSpec{Name: "unique", Kind: ir.UnitKind, Optional: true}
	return &ir.OpDef{
		Name: "tensor." + name, Summary: summary, Results: rankedResult, Traits: ir.Pure, Verify: verify,
		Operands: append(tensors, ir.One("coordinates", ir.RankedTensor.Of(ir.SignlessIntOrIndex))),
		Attrs:    []ir.AttrSpec{{Name: dims, Kind: mixed.StaticKind}, unique},
		Format: head + " `[` $coordinates `]` `" + dims + "` `(` $" + dims + " `)` (`unique` $unique^)? attr-dict " +
			"`:` functional-type(operands, results)",
	}
}

func verifyScatter(op *ir.Op) error {
	return cmp.Or(require.That(op.Attr("unique") != nil, "needs its coordinates to be marked 'unique'"),
		verifyGather(op, "scatter_dims", op.Named("dest"), op.Named("source")))
}

func verifyGather(op *ir.Op, attr string, whole, parts *ir.Value) error {
	dims, t, positions := op.IntsAttr(attr), typeOf(whole), typeOf(op.Named("coordinates")).Shape
	if len(dims) == 0 || len(positions) == 0 || positions[len(positions)-1] != int64(len(dims)) {
		return fmt.Errorf("needs as many '%s' as the last dimension of the coordinates has elements", attr)
	}
	full, picked := slices.Clone(t.Shape), make([]bool, t.Rank())
	for i, dim := range dims {
		if dim < 0 || dim >= int64(t.Rank()) || i > 0 && dim <= dims[i-1] {
			return fmt.Errorf("needs '%s' to be rising dimensions of %v", attr, t)
		}
		full[dim], picked[dim] = 1, true
	}
	batch := positions[:len(positions)-1]
	want := t.With(slices.Concat(batch, full), t.Elem)
	reduced := t.With(slices.Concat(batch, shapes.Without(full, picked)), t.Elem)
	if got := parts.Type(); got != want && got != reduced {
		return fmt.Errorf("needs the gathered part to be %v or %v, not %v", want, reduced, got)
	}
	return nil
}

func registerElements(d *ir.Dialect) {
	d.Add(Empty, rewrite.Patterns(castOfEmpty, shapes.StaticSizes("ReplaceEmptyTensorStaticShapeDims", Cast)))
	d.Add(splat, asm.NamedResults("splat"), rewrite.Folds(constantElements))
	d.Add(fromElements, asm.NamedResults("from_elements"), rewrite.Folds(constantElements))
	d.Add(generate, asm.NamedResults("generated"), rewrite.Patterns(shapes.StaticSizes("StaticTensorGenerate", Cast)))
	d.Add(yield)
	d.Add(Extract, asm.NamedResults("extracted"), rewrite.Folds(knownElement),
		rewrite.Patterns(extractOfCast, extractOfIndexCast, extractOfGenerate))
	d.Add(insert, asm.NamedResults("inserted"), rewrite.Folds(insertSame), rewrite.Patterns(insertIntoCast))
	d.Add(gather, asm.NamedResults("gather"), rewrite.Folds(gatherOfSplat))
	d.Add(scatter, asm.NamedResults("scatter"))
}
