package memref

import (
	"cmp"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var (
	buffer        = ir.One("memref", ir.RankedMemRef)
	atomicType    = ir.AnyOf(ir.SignlessInt, ir.AnyFloat)
	verifyIndices = shapes.VerifyIndices("memref")
)

// Load is memref.load.
var Load = &ir.OpDef{
	Name:      "memref.load",
	Summary:   "Reads one element.",
	Operands:  []ir.ValueSpec{buffer.With(ir.Reads), shapes.Indices},
	Results:   []ir.ValueSpec{ir.One("value", ir.AnyType)},
	Attrs:     access.Attrs,
	TypeRules: []ir.TypeRule{shapes.ElementRule("memref", "value")},
	Format:    "$memref `[` $indices `]` attr-dict `:` type($memref)",
	Verify:    verifyIndices,
}

// Store is memref.store.
var Store = &ir.OpDef{
	Name:      "memref.store",
	Summary:   "Writes one element.",
	Operands:  []ir.ValueSpec{ir.One("value", ir.AnyType), buffer.With(ir.Writes), shapes.Indices},
	Attrs:     access.Attrs,
	TypeRules: []ir.TypeRule{shapes.ElementRule("memref", "value")},
	Format:    "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
	Verify:    verifyIndices,
}

// Copy is memref.copy.
var Copy = &ir.OpDef{
	Name:    "memref.copy",
	Summary: "Copies every element to another buffer.",
	Operands: []ir.ValueSpec{
		ir.One("source", ir.AnyMemRef).With(ir.Reads), ir.One("target", ir.AnyMemRef).With(ir.Writes),
	},
	Traits: ir.SameOperandAndResultShapes,
	Format: "$source `,` $target attr-dict `:` type($source) `to` type($target)",
	Verify: func(op *ir.Op) error {
		return require.That(typeOf(op.Named("source")).Elem == typeOf(op.Named("target")).Elem,
			"needs buffers of one element type")
	},
}

var prefetch = &ir.OpDef{
	Name:     "memref.prefetch",
	Summary:  "Hints that an element will be needed soon.",
	Operands: []ir.ValueSpec{buffer.With(ir.Writes), shapes.Indices},
	Attrs:    access.PrefetchAttrs(),
	Format:   "$memref `[` $indices `]` " + access.PrefetchFormat,
	Verify:   verifyIndices,
}

var atomicUpdate = &ir.OpDef{
	Name:      "memref.atomic_rmw",
	Summary:   "Combines a value into an element atomically, and gives the old element.",
	Operands:  []ir.ValueSpec{ir.One("value", atomicType), buffer.With(ir.Reads | ir.Writes), shapes.Indices},
	Results:   []ir.ValueSpec{ir.One("old", atomicType)},
	Attrs:     []ir.AttrSpec{{Name: "kind", Kind: access.Reduction.Kind()}},
	TypeRules: []ir.TypeRule{shapes.ElementRule("memref", "value"), shapes.ElementRule("memref", "old")},
	Format: "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` " +
		"type($old)",
	Verify: func(op *ir.Op) error {
		combines := access.Combines(op.Attr("kind"), op.Type())
		return cmp.Or(require.That(combines, "has a kind that does not work on %v", op.Type()), verifyIndices(op))
	},
}

var atomicRegion = &ir.OpDef{
	Name:       "memref.generic_atomic_rmw",
	Summary:    "Replaces an element atomically by what a region computes from it.",
	Operands:   []ir.ValueSpec{buffer.With(ir.Reads | ir.Writes), shapes.Indices},
	Results:    []ir.ValueSpec{ir.One("result", atomicType)},
	Regions:    []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
	Terminator: "memref.atomic_yield",
	TypeRules:  []ir.TypeRule{shapes.ElementRule("memref", "result")},
	Format:     "$memref `[` $indices `]` `:` type($memref) $body attr-dict",
	Verify: func(op *ir.Op) error {
		return cmp.Or(require.Arguments(op, "the old element", op.Type()), verifyIndices(op))
	},
	VerifyRegions: func(op *ir.Op) error {
		for inner := range op.Region(0).PostOrder() {
			if !ir.IsEffectFree(inner) {
				return inner.Errorf("may touch memory, which the body of an atomic update must not")
			}
		}
		return nil
	},
}

var atomicYield = &ir.OpDef{
	Name:     "memref.atomic_yield",
	Summary:  "Ends an atomic update with the new element.",
	Operands: []ir.ValueSpec{ir.One("value", ir.AnyType)},
	Traits:   ir.Pure | ir.Terminator | ir.ReturnLike,
	Parents:  []string{"memref.generic_atomic_rmw"},
	Format:   "$value attr-dict `:` type($value)",
	Verify: func(op *ir.Op) error {
		want := op.Parent().Type()
		return require.That(op.Operand(0).Type() == want, "needs a value of type %v", want)
	},
}

var (
	// Dim is memref.dim.
	Dim  = shapes.Dim("memref.dim", ir.AnyMemRef)
	rank = shapes.Rank("memref.rank", ir.AnyMemRef)
)

var skipCast = rewrite.Folds(access.SkipCast)

func registerAccesses(d *ir.Dialect) {
	d.Add(Load, skipCast)
	d.Add(Store, skipCast)
	d.Add(Copy, rewrite.Folds(copyThroughCast), rewrite.Patterns(emptyCopy, selfCopy))
	d.Add(prefetch, access.PrefetchSyntax, skipCast)
	d.Add(atomicUpdate, skipCast)
	d.Add(atomicRegion)
	d.Add(atomicYield)
	d.Add(Dim, asm.NamedResults("dim"), rewrite.Folds(shapes.KnownDim(sizesOf), dimOfCast),
		rewrite.Patterns(dimOfReshape))
	d.Add(rank, rewrite.Folds(shapes.KnownRank))
	d.Add(dmaStart, asm.Custom(parseTransfer, printTransfer), skipCast)
	d.Add(dmaWait, skipCast)
}
