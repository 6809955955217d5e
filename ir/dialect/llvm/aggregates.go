package llvm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var withPosition = required(ir.DenseArrayKind(ir.I64), "position")

var extractValueOp = &ir.OpDef{
	Name: "llvm.extractvalue", Summary: "A member of a struct or array.",
	Operands: values(aggregate, "container"), Results: values(anyType, "res"), Attrs: withPosition, Traits: ir.Pure,
	Format: "$container `` $position attr-dict `:` type($container) custom<Member>(type($res))",
	Verify: func(op *ir.Op) error { return verifyMember(op, op.Type()) },
}

var insertValueOp = &ir.OpDef{
	Name: "llvm.insertvalue", Summary: "A struct or array with one member replaced.",
	Operands: []ir.ValueSpec{ir.One("container", aggregate), ir.One("value", anyType)},
	Results:  values(aggregate, "res"), Attrs: withPosition, Traits: ir.Pure,
	TypeRules: ir.SameType("container", "res"),
	Format:    "$value `,` $container `` $position attr-dict `:` type($container) custom<Member>(type($value))",
	Verify:    func(op *ir.Op) error { return verifyMember(op, op.Named("value").Type()) },
}

var extractElementOp = &ir.OpDef{
	Name: "llvm.extractelement", Summary: "An element of a vector.",
	Operands: []ir.ValueSpec{ir.One("vector", anyVector), ir.One("position", ir.SignlessInt)},
	Results:  values(anyType, "res"), Traits: ir.Pure,
	TypeRules: []ir.TypeRule{{From: "vector", To: "res", Derive: ir.ElemOf}},
	Format:    "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)",
}

var insertElementOp = &ir.OpDef{
	Name: "llvm.insertelement", Summary: "A vector with one element replaced.",
	Operands: []ir.ValueSpec{ir.One("vector", anyVector), ir.One("value", anyType), ir.One("position", ir.SignlessInt)},
	Results:  values(anyVector, "res"), Traits: ir.Pure,
	TypeRules: append(ir.SameType("vector", "res"), ir.TypeRule{From: "vector", To: "value", Derive: ir.ElemOf}),
	Format:    "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)",
}

var shuffleOp = &ir.OpDef{
	Name: "llvm.shufflevector", Summary: "A vector of elements picked from two others.",
	Operands: values(anyVector, "v1 v2"), Results: values(anyVector, "res"), Attrs: required(int32List, "mask"),
	Traits: ir.Pure | ir.SameOperandTypes,
	Format: "$v1 `,` $v2 $mask attr-dict `:` type($v1) custom<Shuffled>(type($res))",
	Verify: func(op *ir.Op) error {
		from, mask := op.Named("v1").Type().(*ir.VectorType), op.IntsAttr("mask")
		if from.IsScalable(0) && slices.ContainsFunc(mask, func(i int64) bool { return i != 0 }) {
			return errors.New("can only repeat element 0 of a scalable vector")
		}
		return require.Result(op, shuffledType(from, mask))
	},
}

func shuffledType(from *ir.VectorType, mask []int64) ir.Type {
	return ir.ScalableVector([]int64{int64(len(mask))}, from.Scalable, from.Elem)
}

func verifyMember(op *ir.Op, got ir.Type) error {
	container, position := op.Named("container").Type(), op.IntsAttr("position")
	switch want := memberAt(container, position...); {
	case want == nil:
		return fmt.Errorf("has the position %v, which is outside %v", position, container)
	case want != got:
		return fmt.Errorf("takes the member at %v to be a %v, but it is a %v", position, got, want)
	}
	return nil
}

func registerAggregates(d *ir.Dialect) {
	nothing := func(*asm.Printer, *ir.Op, []string) {}
	member := asm.Directive("Member", func(p *asm.OpParser, args []string) {
		container, position := p.TypesOf("container")[0], ir.IntsOf(p.AttrNamed("position"))
		t := memberAt(container, position...)
		if t == nil {
			p.FailAt(p.Start(), "the position %v is outside %v", position, container)
		}
		p.AddTypes(args[0], t)
	}, nothing)
	shuffled := asm.Directive("Shuffled", func(p *asm.OpParser, args []string) {
		from, mask := p.TypesOf("v1")[0], ir.IntsOf(p.AttrNamed("mask"))
		if !anyVector.Allows(from) || len(mask) == 0 {
			p.FailAt(p.Start(), "a shuffle needs 1-D vectors, and a mask that is not empty")
		}
		p.AddTypes(args[0], shuffledType(from.(*ir.VectorType), mask))
	}, nothing)
	d.Add(extractValueOp, member, rewrite.Folds(extractOfExtract, extractOfConstant, extractOfInsert))
	d.Add(insertValueOp, member)
	d.Add(extractElementOp)
	d.Add(insertElementOp)
	d.Add(shuffleOp, shuffled, rewrite.Folds(shuffleOfOne))
}

// extractFrom makes op take a member of another aggregate.
func extractFrom(f *rewrite.Folding, op *ir.Op, container *ir.Value, position []int64) rewrite.Result {
	return f.InPlace(func() {
		op.SetOperand(0, container)
		op.SetAttr("position", ir.DenseInts(ir.I64, position))
	})
}

var extractOfExtract = rules.Twice.Fold("ExtractValueOfExtract",
	"A member of a member is taken from the outer aggregate at once.",
	func(f *rewrite.Folding, op, inner *ir.Op) rewrite.Result {
		return extractFrom(f, op, inner.Operand(0), slices.Concat(inner.IntsAttr("position"), op.IntsAttr("position")))
	})

var extractOfConstant = rules.Constant("ExtractValueOfConstant", "A member of a constant is a constant.",
	"%v is not a constant with such a member", func(op *ir.Op, constants []ir.Attr) ir.Attr {
		value := constantAt(constants, op, 0)
		for _, i := range op.IntsAttr("position") {
			value = constantMember(value, i)
		}
		return value
	})

// constantMember returns member i of a constant aggregate, or nil.
func constantMember(value ir.Attr, i int64) ir.Attr {
	switch value := value.(type) {
	case marker:
		return value
	case *ir.ArrayAttr:
		if i < int64(len(value.Elems)) {
			return value.Elems[i]
		}
	case *ir.DenseElements:
		if dims := value.Type.Dims(); dims.Rank() == 1 && i < dims.Shape[0] {
			return value.At(int(i))
		}
	case ir.SparseElements:
		if dims := ir.DimsOf(value.ValueType()); dims.Rank() == 1 && ir.IsScalar(dims.Elem) {
			return shapes.SparseElement(value, i)
		}
	}
	return nil
}

var extractOfInsert = rewrite.Fold{
	Name:    "ExtractValueOfInsert",
	Summary: "A member that was inserted is that value, and insertions elsewhere do not matter.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		container, position := op.Operand(0), op.IntsAttr("position")
		seen := map[*ir.Op]bool{} // Unreachable code may have cycles.
		for insert := container.Op(); insert.Is(insertValueOp) && !seen[insert]; insert = container.Op() {
			seen[insert] = true
			at := insert.IntsAttr("position")
			shared := min(len(at), len(position))
			if !slices.Equal(at[:shared], position[:shared]) {
				container = insert.Named("container")
				continue
			}
			if len(at) == len(position) {
				return f.Value(insert.Named("value"))
			}
			inner := insert.Named("value")
			if len(at) > len(position) || !inner.Op().Is(insertValueOp) && constantOf(inner) == nil {
				break
			}
			container, position = insert.Named("value"), position[shared:]
		}
		if container == op.Operand(0) {
			return f.Decline("no insertion into %v gives this member or can be skipped", container)
		}
		return extractFrom(f, op, container, position)
	},
}

var shuffleOfOne = rewrite.Fold{
	Name: "ShuffleSingleElement", Summary: "Picking the only element of a vector gives that vector.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		mask, t := op.IntsAttr("mask"), op.Type().(*ir.VectorType)
		if len(mask) != 1 || t != op.Named("v1").Type() || t.IsScalable(0) || mask[0] < 0 || mask[0] > 1 {
			return f.Decline("it does not pick the only element of an operand")
		}
		return f.Value(op.Operand(int(mask[0])))
	},
}
