package vector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// PoisonIndex is the position, or the entry of a shuffle's mask, that gives poison.
const PoisonIndex = -1

var (
	dynamicPosition = ir.Variadic("dynamic_position", ir.IndexOnly)
	staticPosition  = []ir.AttrSpec{{Name: "static_position", Kind: int64List}}
	scalableRow     = oneDimensional.Where("that is scalable", isScalable)
	scalablePos     = []ir.AttrSpec{{Name: "pos", Kind: ir.IntKind(ir.I64)}}
)

// Extract is vector.extract.
var Extract = &ir.OpDef{
	Name:     "vector.extract",
	Summary:  "The element, or the smaller vector, at a position.",
	Operands: []ir.ValueSpec{ir.One("source", ir.AnyVector), dynamicPosition},
	Results:  []ir.ValueSpec{ir.One("result", ir.AnyType)},
	Attrs:    staticPosition,
	Traits:   ir.Pure,
	Format: "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict `:` type($result) " +
		"`from` type($source)",
	Verify: func(op *ir.Op) error {
		source := typeOf(op.Named("source"))
		if err := verifyPosition(op, source); err != nil {
			return err
		}
		// A vector of one element and that element may stand for each other here.
		single := ir.Type(ir.Vector([]int64{1}, source.Elem))
		want := partAt(op, source)
		if want == single && op.Type() == source.Elem || want == source.Elem && op.Type() == single {
			return nil
		}
		return require.Result(op, want)
	},
}

// Insert is vector.insert.
var Insert = &ir.OpDef{
	Name:      "vector.insert",
	Summary:   "A vector with the element, or the smaller vector, at a position replaced.",
	Operands:  []ir.ValueSpec{ir.One("valueToStore", ir.AnyType), ir.One("dest", ir.AnyVector), dynamicPosition},
	Results:   []ir.ValueSpec{ir.One("result", ir.AnyVector)},
	Attrs:     staticPosition,
	Traits:    ir.Pure,
	TypeRules: ir.SameType("dest", "result"),
	Format: "$valueToStore `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict " +
		"`:` type($valueToStore) `into` type($dest)",
	Verify: func(op *ir.Op) error {
		dest := typeOf(op.Named("dest"))
		if err := verifyPosition(op, dest); err != nil {
			return err
		}
		got, want := op.Named("valueToStore").Type(), partAt(op, dest)
		return require.That(got == want, "needs %v for this position, not %v", want, got)
	},
}

var fromElements = &ir.OpDef{
	Name:     "vector.from_elements",
	Summary:  "A vector made of scalars, in row-major order.",
	Operands: []ir.ValueSpec{ir.Variadic("elements", ir.AnyType)},
	Results:  []ir.ValueSpec{ir.One("dest", fixedVector)},
	Traits:   ir.Pure,
	// The number of elements is checked apart, so that a huge type costs nothing.
	TypeRules: []ir.TypeRule{{From: "dest", To: "elements", Derive: ir.ElemOf}},
	Format:    "$elements attr-dict `:` type($dest)",
	Verify: func(op *ir.Op) error {
		n, want := int64(op.NumOperands()), elementCount(op.Type())
		return require.That(n == want, "has %d elements, but %v needs %d", n, op.Type(), want)
	},
}

// maxElementResults bounds the results that a short text can ask of vector.to_elements.
const maxElementResults = 1 << 16

var toElements = &ir.OpDef{
	Name:    "vector.to_elements",
	Summary: "The scalars of a vector, in row-major order.",
	Operands: []ir.ValueSpec{ir.One("source", ir.AnyVector.Where("of at most 65536 elements", func(t ir.Type) bool {
		return ir.DimsOf(t).NumElements() <= maxElementResults
	}))},
	Results: []ir.ValueSpec{ir.Variadic("elements", ir.AnyType)},
	Traits:  ir.Pure,
	TypeRules: []ir.TypeRule{{From: "source", To: "elements", DeriveAll: func(t ir.Type) []ir.Type {
		return slices.Repeat([]ir.Type{ir.ElemOf(t)}, int(ir.DimsOf(t).NumElements()))
	}}},
	Format: "$source attr-dict `:` type($source)",
}

var scalableInsert = &ir.OpDef{
	Name:      "vector.scalable.insert",
	Summary:   "A scalable vector with a run of elements replaced.",
	Operands:  []ir.ValueSpec{ir.One("valueToStore", oneDimensional), ir.One("dest", scalableRow)},
	Results:   []ir.ValueSpec{ir.One("result", scalableRow)},
	Attrs:     scalablePos,
	Traits:    ir.Pure,
	TypeRules: ir.SameType("dest", "result"),
	Format:    "$valueToStore `,` $dest `[` $pos `]` attr-dict `:` type($valueToStore) `into` type($dest)",
	Verify: func(op *ir.Op) error {
		return cmp.Or(sameElements(op, "valueToStore", "dest"), verifyRunStart(op, op.Named("valueToStore")))
	},
}

var scalableExtract = &ir.OpDef{
	Name:     "vector.scalable.extract",
	Summary:  "A run of elements of a scalable vector.",
	Operands: []ir.ValueSpec{ir.One("source", scalableRow)},
	Results:  []ir.ValueSpec{ir.One("result", oneDimensional)},
	Attrs:    scalablePos,
	Traits:   ir.Pure,
	Format:   "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
	Verify: func(op *ir.Op) error {
		return cmp.Or(sameElements(op, "source", "result"), verifyRunStart(op, op.Result(0)))
	},
}

func registerElements(d *ir.Dialect) {
	d.Add(Extract, mixed.Syntax,
		rewrite.Folds(wholeVector, poisonSource, constantPosition(0), poisonPosition, splatSource, extractConstant,
			extractOfExtract, extractOfInserts, extractOfBroadcast, extractOfShuffle, extractOfShapeCast,
			extractOfSlice, extractOfInsertedSlices, extractOfElements),
		rewrite.Patterns(extractFromBroadcast, extractFromCreateMask, extractAllOfShapeCast, extractFromElements))
	d.Add(Insert, mixed.Syntax,
		rewrite.Folds(wholeVector, constantPosition(1), poisonPosition, insertConstant, insertOverInsert),
		rewrite.Patterns(insertToBroadcast, ofRepeatedScalar("InsertSplatToSplat", 2), insertChainToElements))
	d.Add(fromElements, rewrite.Folds(fromElementsOfVector, fromConstants),
		rewrite.Patterns(fromOneScalar, fromExtracts))
	d.Add(toElements, rewrite.Folds(toElementsOfScalars), rewrite.Patterns(toElementsOfBroadcast))
	d.Add(scalableInsert)
	d.Add(scalableExtract)
}

// An Index is one entry of a position: Value, or Static if that is nil.
type Index = mixed.Index

// PositionOf returns the position of a vector.extract or vector.insert.
func PositionOf(op *ir.Op) mixed.List { return mixed.Of(op, "dynamic_position", "static_position") }

// ExtractAt describes the vector.extract of source at a position.
func ExtractAt(source *ir.Value, position ...Index) *ir.State {
	t := vectorOrScalar(dimsOf(source.Type())[len(position):], typeOf(source).Elem)
	return stateAt(Extract, t, position, source)
}

// InsertAt describes the vector.insert of part into dest at a position.
func InsertAt(part, dest *ir.Value, position ...Index) *ir.State {
	return stateAt(Insert, dest.Type(), position, part, dest)
}

func stateAt(def *ir.OpDef, t ir.Type, position mixed.List, operands ...*ir.Value) *ir.State {
	return &ir.State{
		Def: def, Operands: append(operands, position.Values()...), Types: []ir.Type{t},
		Attrs: []ir.NamedAttr{position.Attr("static_position")},
	}
}

// partAt returns the type of what lies at op's position in whole.
func partAt(op *ir.Op, whole *ir.VectorType) ir.Type {
	return vectorOrScalar(dimsOf(whole)[len(op.IntsAttr("static_position")):], whole.Elem)
}

func verifyPosition(op *ir.Op, whole *ir.VectorType) error {
	static := op.IntsAttr("static_position")
	if len(static) > whole.Rank() {
		return fmt.Errorf("has a position of %d indices, but %v has %d dimensions", len(static), whole, whole.Rank())
	}
	for i, n := range static {
		if n != ir.Dynamic && (n < PoisonIndex || n >= whole.Shape[i]) {
			return fmt.Errorf("has index %d in a dimension of size %d; only -1, for poison, may lie outside", n,
				whole.Shape[i])
		}
	}
	return mixed.Verify(op, "dynamic_position", "static_position")
}

func verifyRunStart(op *ir.Op, run *ir.Value) error {
	pos, n := op.IntAttr("pos"), typeOf(run).Shape[0]
	return require.That(pos%n == 0, "has position %d, which is no multiple of the %d elements that it moves", pos, n)
}
