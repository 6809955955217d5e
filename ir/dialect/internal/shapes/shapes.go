// Package shapes has the reasoning about shapes, and the parts of op definitions, that tensors and memrefs share.
package shapes

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

// Mul multiplies sizes or strides, any of which may be dynamic. Zero times anything is zero.
func Mul(a, b int64) int64 {
	switch {
	case a == 0 || b == 0:
		return 0
	case a == ir.Dynamic || b == ir.Dynamic:
		return ir.Dynamic
	}
	return a * b
}

// Add adds sizes or offsets, any of which may be dynamic.
func Add(a, b int64) int64 {
	if a == ir.Dynamic || b == ir.Dynamic {
		return ir.Dynamic
	}
	return a + b
}

// Compatible reports whether two sizes may be the same.
func Compatible(a, b int64) bool { return a == b || a == ir.Dynamic || b == ir.Dynamic }

// Of returns the shape of a value that has one.
func Of(v *ir.Value) *ir.Shaped { return ir.DimsOf(v.Type()) }

// Static narrows a kind of shaped type to those whose sizes are all known.
func Static(kind ir.TypeKind) ir.TypeKind {
	return kind.Where("of static shape", func(t ir.Type) bool { return ir.DimsOf(t).IsStatic() })
}

// Position returns the row-major place of indices, if they lie within a static shape.
func Position(indices, shape []int64) (flat int, within bool) {
	for dim, index := range indices {
		if index < 0 || index >= shape[dim] {
			return 0, false
		}
		flat = flat*int(shape[dim]) + int(index)
	}
	return flat, true
}

// SparseElement returns the number at indices that lie within a sparse constant.
func SparseElement(a ir.SparseElements, indices ...int64) ir.Attr {
	listed, elem := ir.IntsOf(a.Indices), ir.ElemOf(a.Type)
	for i := range a.Values.Len() {
		if slices.Equal(listed[i*len(indices):][:len(indices)], indices) {
			return a.Values.At(i)
		}
	}
	return ir.DenseFromBytes(ir.Tensor(nil, elem, nil), strings.Repeat("\x00", ir.ElementBytes(elem))).At(0)
}

// ElementRule gives group to the element type of group from.
func ElementRule(from, to string) ir.TypeRule {
	return ir.TypeRule{From: from, To: to, Derive: ir.ElemOf}
}

// Indices declares the indices of an access.
var Indices = ir.Variadic("indices", ir.IndexOnly)

// VerifyIndices returns the check that an access has an index for each dimension of an operand.
func VerifyIndices(operand string) func(*ir.Op) error {
	return func(op *ir.Op) error {
		_, got := op.OperandRange(op.Def().OperandIndex(Indices.Name))
		want := Of(op.Named(operand)).Rank()
		return require.That(got == want, "needs an index for each of %d dimensions, but has %d", want, got)
	}
}

// VerifyDynamicSizes checks that an operand group has a size for each dynamic dimension of the result.
func VerifyDynamicSizes(op *ir.Op, group string) error {
	got, want := len(op.Group(group)), Of(op.Result(0)).NumDynamic()
	return require.That(got == want, "needs a size for each of %d dynamic dimensions, but has %d", want, got)
}

// VerifySameElement checks that the first operand and the result have one element type.
func VerifySameElement(op *ir.Op) error {
	from, to := Of(op.Named("source")).Elem, Of(op.Result(0)).Elem
	return require.That(from == to, "cannot change the element type from %v to %v", from, to)
}

// Dim declares tensor.dim or memref.dim.
func Dim(name string, source ir.TypeKind) *ir.OpDef {
	hasDims := func(t ir.Type) bool { return ir.DimsOf(t).Unranked || ir.DimsOf(t).Rank() > 0 }
	def := &ir.OpDef{
		Name:    name,
		Summary: "The size of one dimension.",
		Operands: []ir.ValueSpec{ir.One("source", source.Where("that has a dimension", hasDims)), ir.One("index",
			ir.IndexOnly)},
		Results: []ir.ValueSpec{ir.One("size", ir.IndexOnly)},
		Traits:  ir.NoEffects,
		Format:  "attr-dict $source `,` $index `:` type($source)",
		Trap: func(op *ir.Op) string {
			if _, ok := DimIndex(op); !ok {
				return fmt.Sprintf("%v may have no dimension %v", op.Named("source"), op.Named("index"))
			}
			return ""
		},
	}
	def.Attach(ir.Implements(func(op *ir.Op) ir.DimQuery {
		return ir.DimQuery{Source: op.Named("source"), Dim: op.Named("index")}
	}))
	return def
}

// DimIndex returns which dimension a dim op asks for, if that is a constant and the source has it.
func DimIndex(op *ir.Op) (int, bool) {
	n, ok := ir.ConstantInt(op.Named("index"))
	return int(n), ok && n >= 0 && n < int64(Of(op.Named("source")).Rank())
}

// Rank declares tensor.rank or memref.rank.
func Rank(name string, source ir.TypeKind) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  "The number of dimensions.",
		Operands: []ir.ValueSpec{ir.One("source", source)},
		Results:  []ir.ValueSpec{ir.One("rank", ir.IndexOnly)},
		Traits:   ir.Pure,
		Format:   "$source attr-dict `:` type($source)",
	}
}

// Conversion declares a pure op that makes a "result" of another type from a "source".
func Conversion(name, summary string, from, to ir.TypeKind, verify func(*ir.Op) error) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Traits: ir.Pure, Verify: verify,
		Operands: []ir.ValueSpec{ir.One("source", from)},
		Results:  []ir.ValueSpec{ir.One("result", to)},
		Format:   "$source attr-dict `:` type($source) `to` type($result)",
	}
}

// Cast is a [Conversion] within one kind of type, which allowed judges.
func Cast(name, summary string, kind ir.TypeKind, allowed func(from, to ir.Type) bool) *ir.OpDef {
	return Conversion(name, summary, kind, kind, func(op *ir.Op) error {
		from, to := op.Operand(0).Type(), op.Type()
		return require.That(allowed(from, to), "cannot turn %v into %v", from, to)
	})
}

// Reshape declares tensor.reshape or memref.reshape, which take the shape as an operand.
func Reshape(name string, kind ir.TypeKind, verify func(*ir.Op) error) *ir.OpDef {
	shape := kind.Of(ir.SignlessIntOrIndex).Where("of rank 1", func(t ir.Type) bool { return ir.DimsOf(t).Rank() == 1 })
	return &ir.OpDef{
		Name:     name,
		Summary:  "The same elements in a shape that is given as data.",
		Operands: []ir.ValueSpec{ir.One("source", kind), ir.One("shape", shape)},
		Results:  []ir.ValueSpec{ir.One("result", kind)},
		Traits:   ir.Pure,
		Format:   "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
		Verify: func(op *ir.Op) error {
			result := Of(op.Result(0))
			if length := Of(op.Named("shape")).Shape[0]; !result.Unranked && length != int64(result.Rank()) {
				return errors.New("needs a shape whose static length is the rank of the result")
			}
			return errors.Join(VerifySameElement(op), verify(op))
		},
	}
}

// DroppedDims says which dimensions of size 1 must go to turn full into reduced, preferring the later ones.
func DroppedDims(full, reduced []int64) ([]bool, bool) {
	dropped := make([]bool, len(full))
	for i, size := range full {
		switch {
		case len(reduced) > 0 && size == reduced[0]:
			reduced = reduced[1:]
		case size == 1:
			dropped[i] = true
		default:
			return nil, false
		}
	}
	return dropped, len(reduced) == 0
}

// Without returns the entries that are not dropped.
func Without[S ~[]T, T any](entries S, dropped []bool) (kept S) {
	for i, entry := range entries {
		if !dropped[i] {
			kept = append(kept, entry)
		}
	}
	return kept
}

// VerifySliceOf checks op's slice against the whole that it is taken from and the part that it gives.
func VerifySliceOf(op *ir.Op, whole, part *ir.Shaped) error {
	if err := mixed.VerifySlice(op, whole.Rank(), whole.Rank()); err != nil {
		return err
	}
	slice := mixed.SliceOf(op)
	if _, ok := DroppedDims(slice.Sizes.Statics(), part.Shape); !ok || whole.Elem != part.Elem {
		return fmt.Errorf("needs a slice of the shape and elements of %v, less any dimensions of size 1",
			ir.Tensor(slice.Sizes.Statics(), whole.Elem, nil))
	}
	return slice.Within(whole.Shape)
}

// KeepsStatic reports whether every size that from knows, to knows too.
func KeepsStatic(from, to []int64) bool {
	return slices.EqualFunc(from, to, func(a, b int64) bool { return a == ir.Dynamic || b != ir.Dynamic })
}
