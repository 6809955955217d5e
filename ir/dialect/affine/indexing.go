package affine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// The ops that evaluate a map.
var (
	Apply   = mapOp("affine.apply", "The value of an affine expression.", verifyApply)
	minimum = mapOp("affine.min", "The least of several affine expressions.", verifyExtremum)
	maximum = mapOp("affine.max", "The greatest of several affine expressions.", verifyExtremum)
)

func mapOp(name, summary string, verify func(*ir.Op) error) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Operands: []ir.ValueSpec{ir.Variadic("inputs", ir.IndexOnly)},
		Results:  []ir.ValueSpec{ir.One("result", ir.IndexOnly)},
		Attrs:    []ir.AttrSpec{mapSpec},
		Traits:   ir.Pure,
		Format:   "custom<Applied>($map, $inputs) attr-dict",
		Verify: func(op *ir.Op) error {
			if want := mapOf(op, "map").NumInputs(); op.NumOperands() != want {
				return fmt.Errorf("needs %d operands for its map, but has %d", want, op.NumOperands())
			}
			return verify(op)
		},
	}
}

func verifyApply(op *ir.Op) error {
	m := mapOf(op, "map")
	if m.NumResults() != 1 {
		return errors.New("needs a map with one result")
	}
	for i := m.NumDims(); i < op.NumOperands(); i++ {
		if s, v := scopeAt(op), op.Operand(i); !s.isSymbol(v) && s.isDim(v) {
			return fmt.Errorf("cannot use %v as a symbol, as it is a dimension", v)
		}
	}
	return nil
}

func verifyExtremum(op *ir.Op) error {
	return require.That(mapOf(op, "map").NumResults() > 0, "needs a map with at least one result")
}

var basisSpec = ir.AttrSpec{Name: "static_basis", Kind: mixed.StaticKind}

func basisOf(op *ir.Op) mixed.List { return mixed.Of(op, "basis", "static_basis") }

// DelinearizeIndex is affine.delinearize_index. Its groups are "linear" and "basis", with the attribute "static_basis".
var DelinearizeIndex = &ir.OpDef{
	Name:     "affine.delinearize_index",
	Summary:  "Splits a position in a flat array into one index for each dimension.",
	Operands: []ir.ValueSpec{ir.One("linear", ir.IndexOnly), ir.Variadic("basis", ir.IndexOnly)},
	Results:  []ir.ValueSpec{ir.Variadic("indices", ir.IndexOnly)},
	Attrs:    []ir.AttrSpec{basisSpec},
	Traits:   ir.Pure,
	Format:   "$linear `into` custom<DynamicIndexList>($basis, $static_basis) attr-dict `:` type($indices)",
	Verify: func(op *ir.Op) error {
		if slices.ContainsFunc(op.IntsAttr("static_basis"), func(n int64) bool { return n <= 0 && n != ir.Dynamic }) {
			return errors.New("needs a basis of positive sizes")
		}
		return verifyBasis(op, op.NumResults())
	},
}

// unitOrFalse is a flag that the generic form spells out when it is off.
var unitOrFalse = ir.AttrKind{Name: "a unit attribute or false", Spelling: ir.AsFlag, Accepts: func(a ir.Attr) bool {
	return a == ir.Unit || a == ir.False
}}

var linearizeIndex = &ir.OpDef{
	Name:     "affine.linearize_index",
	Summary:  "Joins one index for each dimension into a position in a flat array.",
	Operands: []ir.ValueSpec{ir.Variadic("indices", ir.IndexOnly), ir.Variadic("basis", ir.IndexOnly)},
	Results:  []ir.ValueSpec{ir.One("linear", ir.IndexOnly)},
	Attrs:    []ir.AttrSpec{basisSpec, {Name: "disjoint", Kind: unitOrFalse, Default: ir.False}},
	Traits:   ir.Pure | ir.SegmentedOperands,
	Format: "(`disjoint` $disjoint^)? ` ` `[` $indices `]` `by` custom<DynamicIndexList>($basis, $static_basis) " +
		"attr-dict " +
		"`:` type($linear)",
	Verify: func(op *ir.Op) error { return verifyBasis(op, len(op.Group("indices"))) },
}

func verifyBasis(op *ir.Op, indices int) error {
	if sizes := len(op.IntsAttr("static_basis")); indices != sizes && indices != sizes+1 {
		return fmt.Errorf("needs %d or %d indices for its basis, but has %d", sizes, sizes+1, indices)
	}
	return mixed.Verify(op, "basis", "static_basis")
}

func registerIndexing(d *ir.Dialect) {
	d.Add(Apply, appliedMap, rewrite.Folds(knownValue), rewrite.Patterns(simplerMap))
	for _, def := range []*ir.OpDef{minimum, maximum} {
		d.Add(def, appliedMap, rewrite.Folds(knownValue),
			rewrite.Patterns(onlyCandidate, repeatedCandidates, nestedExtremum, simplerMap, sortedCandidates))
	}
	d.Add(DelinearizeIndex, mixed.SyntaxIn("(", ")"), rewrite.Folds(staticBasis, knownIndices),
		rewrite.Patterns(undoneJoin, splitByOne, splitOfLastIndex))
	d.Add(linearizeIndex, mixed.SyntaxIn("(", ")"), rewrite.Folds(staticBasis, knownPosition),
		rewrite.Patterns(undoneSplit, leadingZero, joinByOne))
}
