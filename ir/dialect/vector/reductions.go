package vector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Kinds is the enum of the ways to combine two elements, which ops keep in their attribute "kind".
var Kinds = &ir.Enum{Name: "vector.kind", Cases: ir.Cases(
	"add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf", "and", "or", "xor", "minimumf", "maximumf",
)}

var (
	addKind      = Kinds.Attr(0)
	requiredKind = ir.AttrSpec{Name: "kind", Kind: Kinds.Kind()}
	defaultKind  = ir.AttrSpec{Name: "kind", Kind: Kinds.Kind(), Default: addKind}
)

// combiners has the op for integers and the op for floats of each of the [Kinds].
var combiners = [...][2]*ir.OpDef{
	{arith.AddI, arith.AddF}, {arith.MulI, arith.MulF},
	{arith.MinUI}, {arith.MinSI}, {1: arith.MinNumF}, {arith.MaxUI}, {arith.MaxSI}, {1: arith.MaxNumF},
	{arith.AndI}, {arith.OrI}, {arith.XOrI}, {1: arith.MinimumF}, {1: arith.MaximumF},
}

// combinerOf returns the arith op that combines two values of type t in one of the [Kinds], or nil if none does.
func combinerOf(kind ir.Attr, t ir.Type) *ir.OpDef {
	switch elem := ir.ElemOf(t); {
	case ir.Is[*ir.FloatType](elem):
		return combiners[Kinds.Value(kind)][1]
	case ir.IsScalar(elem):
		return combiners[Kinds.Value(kind)][0]
	}
	return nil
}

// Combine makes the [combinerOf] of two values, folded if it can be. The fastmath flags may be nil.
func Combine(rw *rewrite.Rewriter, kind ir.Attr, a, b *ir.Value, fastmath ir.Attr) *ir.Value {
	def := combinerOf(kind, a.Type())
	if fastmath == nil || def.AttrSpec("fastmath") == nil {
		return rw.FoldedValue(def, a.Type(), []*ir.Value{a, b})
	}
	return rw.FoldedValue(def, a.Type(), []*ir.Value{a, b}, ir.Named("fastmath", fastmath))
}

func verifyKind(op *ir.Op) error {
	if kind := op.Attr("kind"); combinerOf(kind, op.Type()) == nil {
		return fmt.Errorf("cannot combine elements of type %v by %v", ir.ElemOf(op.Type()), kind)
	}
	return nil
}

// Reduction is vector.reduction.
var Reduction = &ir.OpDef{
	Name:     "vector.reduction",
	Summary:  "Combines all elements of a row, and an accumulator if given, into one.",
	Operands: []ir.ValueSpec{ir.One("vector", ir.AnyVector), ir.Optional("acc", ir.AnyType)},
	Results:  []ir.ValueSpec{ir.One("dest", ir.AnyType)},
	Attrs: []ir.AttrSpec{
		requiredKind, {Name: "fastmath", Kind: arith.FastMath.Kind(), Default: arith.FastMath.Attr(0)},
	},
	Traits:    ir.Pure,
	TypeRules: []ir.TypeRule{{From: "dest", To: "acc"}},
	Format: "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` " +
		"type($dest)",
	Verify: func(op *ir.Op) error {
		source := typeOf(op.Named("vector"))
		if source.Rank() > 1 {
			return fmt.Errorf("reduces one dimension, but %v has %d; use vector.multi_reduction", source, source.Rank())
		}
		return cmp.Or(require.Result(op, source.Elem), verifyKind(op))
	},
}

var multiReduction = &ir.OpDef{
	Name:      "vector.multi_reduction",
	Summary:   "Combines the elements along some dimensions, and an accumulator.",
	Operands:  []ir.ValueSpec{ir.One("source", nonZeroRank), ir.One("acc", ir.AnyType)},
	Results:   []ir.ValueSpec{ir.One("dest", ir.AnyType)},
	Attrs:     []ir.AttrSpec{requiredKind, {Name: "reduction_dims", Kind: int64List}},
	Traits:    ir.Pure,
	TypeRules: ir.SameType("dest", "acc"),
	Format:    "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)",
	Verify: func(op *ir.Op) error {
		source, reduced := typeOf(op.Named("source")), op.IntsAttr("reduction_dims")
		for _, d := range reduced {
			if d < 0 || d >= int64(source.Rank()) {
				return fmt.Errorf("reduces dimension %d, which %v does not have", d, source)
			}
		}
		return require.Result(op, vectorOrScalar(without(dimsOf(source), reduced...), source.Elem))
	},
}

// without leaves out the entries for some dimensions.
func without[T any](entries []T, dropped ...int64) (kept []T) {
	for i, d := range entries {
		if !slices.Contains(dropped, int64(i)) {
			kept = append(kept, d)
		}
	}
	return kept
}

var scan = &ir.OpDef{
	Name:     "vector.scan",
	Summary:  "The running totals along one dimension.",
	Operands: []ir.ValueSpec{ir.One("source", nonZeroRank), ir.One("initial_value", ir.AnyVector)},
	Results:  []ir.ValueSpec{ir.One("dest", nonZeroRank), ir.One("accumulated_value", ir.AnyVector)},
	Attrs: []ir.AttrSpec{
		requiredKind, {Name: "reduction_dim", Kind: ir.IntKind(ir.I64)}, {Name: "inclusive", Kind: ir.BoolKind},
	},
	Traits:    ir.Pure,
	TypeRules: append(ir.SameType("source", "dest"), ir.SameType("initial_value", "accumulated_value")...),
	Format:    "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)",
	Verify: func(op *ir.Op) error {
		source, initial, d := typeOf(op.Named("source")), typeOf(op.Named("initial_value")), op.IntAttr("reduction_dim")
		if d < 0 || d >= int64(source.Rank()) {
			return fmt.Errorf("runs along dimension %d, which %v does not have", d, source)
		}
		if want := vectorOf(without(dimsOf(source), d), source.Elem); !slices.Equal(initial.Shape, want.Shape) ||
			initial.Elem != want.Elem {
			return fmt.Errorf("needs an initial value of type %v, not %v", want, initial)
		}
		return verifyKind(op)
	},
}

func registerReductions(d *ir.Dialect) {
	d.Add(Reduction, maskedBy(sourceMask), rewrite.Patterns(reduceOneElement))
	d.Add(multiReduction, maskedBy(sourceMask), rewrite.Patterns(reduceUnitDims))
	d.Add(scan, asm.NamedResults("dest", "accumulated_value"))
}

func sourceMask(op *ir.Op) ir.Type { return maskFor(op.Operand(0).Type()) }
