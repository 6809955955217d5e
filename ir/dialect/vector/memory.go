package vector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/dialect/memref"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var (
	verifyIndexCount = shapes.VerifyIndices("base")
	fixedMask        = maskVector.Where("and that is not scalable", func(t ir.Type) bool { return !isScalable(t) })
	offsetVector     = ir.One("offsets", nonZeroRank.Of(ir.AnyOf(ir.AnyInt, ir.IndexOnly)))
	readBase         = ir.One("base", ir.RankedMemRef).With(ir.Reads)
	writtenBase      = ir.One("base", ir.RankedMemRef).With(ir.Writes)
)

var load = &ir.OpDef{
	Name:     "vector.load",
	Summary:  "Reads a box of a memref into a vector.",
	Operands: []ir.ValueSpec{readBase, indices},
	Results:  anyResult,
	Attrs:    access.Attrs,
	Format:   "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
	Verify:   func(op *ir.Op) error { return verifyPlainAccess(op, typeOf(op.Result(0))) },
}

var store = &ir.OpDef{
	Name:     "vector.store",
	Summary:  "Writes a vector to a box of a memref.",
	Operands: []ir.ValueSpec{ir.One("valueToStore", ir.AnyVector), writtenBase, indices},
	Attrs:    access.Attrs,
	Format:   "$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)",
	Verify:   func(op *ir.Op) error { return verifyPlainAccess(op, typeOf(op.Named("valueToStore"))) },
}

// The ops that read or write where a mask is set.
var (
	maskedLoadOp = maskedLoad("vector.maskedload",
		"Reads the elements whose mask is set, and takes the others from a vector.", maskVector)
	expandLoad = maskedLoad("vector.expandload", "Reads consecutive elements into the places whose mask is set.",
		fixedMask)
	maskedStoreOp = maskedStore("vector.maskedstore", "Writes the elements whose mask is set.", maskVector)
	compressStore = maskedStore("vector.compressstore", "Writes the elements whose mask is set to consecutive places.",
		fixedMask)
)

func maskedLoad(name, summary string, mask ir.TypeKind) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary,
		Operands:  []ir.ValueSpec{readBase, indices, ir.One("mask", mask), ir.One("pass_thru", nonZeroRank)},
		Results:   []ir.ValueSpec{ir.One("result", nonZeroRank)},
		Attrs:     []ir.AttrSpec{access.Alignment},
		TypeRules: ir.SameType("result", "pass_thru"),
		Format: "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` " +
			"type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
		Verify: verifyMaskedAccess,
	}
}

func maskedStore(name, summary string, mask ir.TypeKind) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary,
		Operands: []ir.ValueSpec{writtenBase, indices, ir.One("mask", mask), ir.One("valueToStore", nonZeroRank)},
		Attrs:    []ir.AttrSpec{access.Alignment},
		Format: "$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` type($base) `,` type($mask) `,` " +
			"type($valueToStore)",
		Verify: verifyMaskedAccess,
	}
}

var gather = &ir.OpDef{
	Name:    "vector.gather",
	Summary: "Reads each element whose mask is set from its own offset.",
	Operands: []ir.ValueSpec{
		transferBase.With(ir.Reads), indices, offsetVector, ir.One("mask", maskVector),
		ir.One("pass_thru", nonZeroRank),
	},
	Results:   []ir.ValueSpec{ir.One("result", nonZeroRank)},
	Attrs:     []ir.AttrSpec{access.Alignment},
	TypeRules: ir.SameType("result", "pass_thru"),
	Format: "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $pass_thru attr-dict `:` " +
		"type($base) `,` type($offsets) `,` type($mask) `,` type($pass_thru) `into` type($result)",
	Verify: verifyMaskedAccess,
}

var scatter = &ir.OpDef{
	Name:    "vector.scatter",
	Summary: "Writes each element whose mask is set to its own offset.",
	Operands: []ir.ValueSpec{
		transferBase.With(ir.Writes), indices, offsetVector, ir.One("mask", maskVector),
		ir.One("valueToStore", nonZeroRank),
	},
	Results: []ir.ValueSpec{ir.Optional("result", ir.RankedTensor)},
	Attrs:   []ir.AttrSpec{access.Alignment},
	Format: "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $valueToStore attr-dict `:` " +
		"type($base) `,` type($offsets) `,` type($mask) `,` type($valueToStore) (`->` type($result)^)?",
	Verify: func(op *ir.Op) error { return cmp.Or(verifyMaskedAccess(op), verifyUpdatedTensor(op)) },
}

func registerMemory(d *ir.Dialect) {
	d.Add(load, rewrite.Folds(baseOfCast))
	d.Add(store, rewrite.Folds(baseOfCast))
	d.Add(maskedLoadOp, rewrite.Folds(baseOfCast), rewrite.Patterns(knownMask("MaskedLoadFolder", load)))
	d.Add(maskedStoreOp, rewrite.Folds(baseOfCast), rewrite.Patterns(knownMask("MaskedStoreFolder", store)))
	d.Add(expandLoad, rewrite.Patterns(knownMask("ExpandLoadFolder", load)))
	d.Add(compressStore, rewrite.Patterns(knownMask("CompressStoreFolder", store)))
	d.Add(gather, maskedBy(resultMask),
		rewrite.Patterns(knownMask("GatherFolder", nil), consecutiveOffsets("FoldContiguousGather", maskedLoadOp)))
	d.Add(scatter,
		rewrite.Patterns(knownMask("ScatterFolder", nil), consecutiveOffsets("FoldContiguousScatter", maskedStoreOp)))
}

func verifyPlainAccess(op *ir.Op, t *ir.VectorType) error {
	base := op.Named("base").Type().(*ir.MemRefType)
	switch {
	case (isScalable(t) || t.NumElements() > 1) && !hasContiguousRows(base):
		return errors.New("needs a memref whose last dimension has stride 1")
	case base.Rank() < t.Rank():
		return fmt.Errorf("cannot move %v to or from %v, which has fewer dimensions", t, base)
	case base.Elem != t.Elem && base.Elem != ir.Type(t):
		return fmt.Errorf("needs a memref of %v or of %v, not of %v", t.Elem, t, base.Elem)
	}
	return verifyIndexCount(op)
}

// verifyMaskedAccess checks the last operand, which is like the vector that op moves, against the base, and against
// the mask and offsets before it.
func verifyMaskedAccess(op *ir.Op) error {
	specs := op.Def().Operands
	moved := specs[len(specs)-1].Name
	for _, spec := range specs[op.Def().OperandIndex("indices")+1:] {
		if t, other := typeOf(op.Named(moved)), typeOf(op.Named(spec.Name)); !slices.Equal(other.Shape, t.Shape) {
			return fmt.Errorf("needs '%s' of the same shape as %v, not %v", spec.Name, t, other)
		}
	}
	return cmp.Or(sameElements(op, "base", moved), verifyIndexCount(op))
}

func hasContiguousRows(t *ir.MemRefType) bool {
	strides, _, ok := memref.StridesOf(t)
	return ok && (len(strides) == 0 || strides[len(strides)-1] == 1)
}

// isContiguous reports whether a memref of static shape is laid out as if it had no layout.
func isContiguous(t *ir.MemRefType) bool {
	strides, offset, ok := memref.StridesOf(t)
	want, _, _ := memref.StridesOf(ir.MemRef(t.Shape, t.Elem, nil, nil))
	return ok && offset == 0 && slices.Equal(strides, want)
}
