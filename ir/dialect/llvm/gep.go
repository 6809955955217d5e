package llvm

import (
	"fmt"
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const (
	indicesAttr = "rawConstantIndices"
	// dynamicIndex stands in indicesAttr for the next of the operands.
	dynamicIndex = math.MinInt32
	// Indices in the attribute have 29 bits.
	minIndex, maxIndex = -1 << 28, 1<<28 - 1
)

var gepOp = &ir.OpDef{
	Name: "llvm.getelementptr", Summary: "The address of an element or field.",
	Operands: []ir.ValueSpec{ir.One("base", pointers), ir.Variadic("dynamicIndices", integers)},
	Results:  values(pointers, "res"), Traits: ir.Pure,
	Attrs: slices.Concat(required(int32List, indicesAttr), required(ir.TypeAttrKind, "elem_type"),
		defaulted(noWrap, "noWrapFlags")),
	Format: "($noWrapFlags^)? $base `[` custom<Indices>($dynamicIndices, $rawConstantIndices) `]` attr-dict " +
		"`:` functional-type(operands, results) `,` $elem_type",
	Verify: verifyGEP,
}

func indicesOf(gep *ir.Op) mixed.List {
	raw := slices.Clone(gep.IntsAttr(indicesAttr))
	for i, n := range raw {
		if n == dynamicIndex {
			raw[i] = ir.Dynamic
		}
	}
	return mixed.Join(raw, gep.Group("dynamicIndices"))
}

// indexedIn returns the type that an index picks within t, or nil. Only that of a struct need be a number within it.
func indexedIn(t ir.Type, index int64) ir.Type {
	switch t := t.(type) {
	case arrayType:
		return t.elem
	case *ir.VectorType:
		return t.Elem
	}
	return memberAt(t, index)
}

func parseIndices(p *asm.OpParser, args []string) {
	var raw []int64
	for more := !p.At("]"); more; more = p.Accept(",") {
		if p.AtOperand() {
			p.AddOperands(args[0], p.Operand())
			raw = append(raw, dynamicIndex)
			continue
		}
		pos, n := p.Pos(), p.Int()
		if n <= dynamicIndex || n > math.MaxInt32 {
			p.FailAt(pos, "an index written in place must fit 32 bits")
		}
		raw = append(raw, n)
	}
	p.SetAttr(indicesAttr, ir.DenseInts(ir.I32, raw))
}

func printIndices(p *asm.Printer, op *ir.Op, _ []string) { indicesOf(op).Print(p, "", "") }

func verifyGEP(op *ir.Op) error {
	t, dynamic := op.TypeAttr("elem_type"), 0
	for i, n := range op.IntsAttr(indicesAttr) {
		if n == dynamicIndex {
			dynamic++
		}
		if i == 0 {
			continue
		}
		switch inner := indexedIn(t, n); {
		case inner != nil:
			t = inner
		case ir.Is[*structType](t):
			return fmt.Errorf("needs the number of a field of %v for index %d", t, i)
		default:
			return fmt.Errorf("cannot go into %v with index %d", t, i)
		}
	}
	if dynamic != op.NumOperands()-1 {
		return fmt.Errorf("has %d indices as operands, but '%s' has places for %d", op.NumOperands()-1, indicesAttr,
			dynamic)
	}
	return require.That(keywordOf(op, "noWrapFlags") != "inbounds_flag",
		"cannot have 'inbounds_flag' alone; write 'inbounds'")
}

// offsetOf returns how many bytes a getelementptr adds, if its indices are written in place and none is negative.
func offsetOf(l datalayout.Layout, gep *ir.Op) (offset int64, ok bool) {
	var t ir.Type = arrayType{length: 1, elem: gep.TypeAttr("elem_type")}
	for _, n := range gep.IntsAttr(indicesAttr) {
		member, ok := memberSpan(l, t, n)
		offset += member.offset
		if !ok || offset > datalayout.MaxSize {
			return 0, false
		}
		t = indexedIn(t, n)
	}
	return offset, true
}

var gepOfZero = rewrite.Fold{
	Name: "GEPZeroOffset", Summary: "The address of element 0 is the pointer itself.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		raw := op.IntsAttr(indicesAttr)
		if len(raw) != 1 {
			return f.Decline("it does not have exactly one index")
		}
		isZero := raw[0] == 0
		if raw[0] == dynamicIndex {
			n, known := integerIn(constantAt(f.Constants, op, 1), op.Operand(1).Type())
			isZero = known && n.IsZero()
		}
		if !isZero {
			return f.Decline("its index is not known to be 0")
		}
		return f.Value(op.Named("base"))
	},
}

var gepConstantIndices = rewrite.Fold{
	Name: "GEPConstantIndices", Summary: "An index that is a constant is written in place.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		raw, operands, next := slices.Clone(op.IntsAttr(indicesAttr)), []*ir.Value{op.Named("base")}, 0
		for i := range raw {
			if raw[i] != dynamicIndex {
				continue
			}
			next++
			n, known := integerIn(constantAt(f.Constants, op, next), op.Operand(next).Type())
			if known && n.FitsInt64() && n.Int64() >= minIndex && n.Int64() <= maxIndex {
				raw[i] = n.Int64()
			} else {
				operands = append(operands, op.Operand(next))
			}
		}
		if len(operands) == op.NumOperands() {
			return f.Decline("no index operand is a small constant")
		}
		return f.InPlace(func() {
			op.SetOperands(operands)
			op.SetAttr(indicesAttr, ir.DenseInts(ir.I32, raw))
		})
	},
}
