package memref

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
)

var dmaStart = &ir.OpDef{
	Name:     "memref.dma_start",
	Summary:  "Starts copying elements in the background.",
	Operands: []ir.ValueSpec{ir.Variadic("operands", ir.AnyType)},
	Verify: func(op *ir.Op) error {
		_, err := splitTransfer(op)
		return err
	},
}

var dmaWait = &ir.OpDef{
	Name:     "memref.dma_wait",
	Summary:  "Waits for a copy in the background to finish.",
	Operands: []ir.ValueSpec{ir.One("tag", ir.RankedMemRef), shapes.Indices, ir.One("count", ir.IndexOnly)},
	Format:   "$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)",
	Verify:   shapes.VerifyIndices("tag"),
}

// A transfer is the operands of a dma_start. Source, target and tag are each a memref and then its indices.
type transfer struct{ source, target, count, tag, stride []*ir.Value }

func splitTransfer(op *ir.Op) (t transfer, err error) {
	rest := op.Operands()
	notIndex := func(v *ir.Value) bool { return v.Type() != ir.Index }
	indices := func(what string, n int) (taken []*ir.Value) {
		if len(rest) < n || slices.ContainsFunc(rest[:n], notIndex) {
			err = errors.Join(err, fmt.Errorf("needs %d operands of type index for %s", n, what))
			return nil
		}
		taken, rest = rest[:n], rest[n:]
		return taken
	}
	address := func(what string) []*ir.Value {
		if err != nil || len(rest) == 0 || !ir.RankedMemRef.Allows(rest[0].Type()) {
			err = errors.Join(err, fmt.Errorf("needs a memref as its %s", what))
			return nil
		}
		base := rest[0]
		rest = rest[1:]
		return append([]*ir.Value{base}, indices("its "+what, typeOf(base).Rank())...)
	}
	t.source, t.target, t.count, t.tag = address("source"), address("target"), indices("the number of elements",
		1), address("tag")
	t.stride = indices("the stride", min(2*len(rest), 2))
	if len(rest) > 0 && err == nil {
		err = errors.New("has too many operands")
	}
	return t, err
}

var dmaStartSyntax = asm.Custom(
	func(p *asm.OpParser) {
		var memrefs []int // positions among the operands
		add := func(operands ...asm.Operand) { p.AddOperands("operands", operands...) }
		address := func() {
			memrefs = append(memrefs, len(p.OperandsOf("operands")))
			add(p.Operand())
			add(p.OperandList("[", "]")...)
		}
		address()
		p.Expect(",")
		address()
		p.Expect(",")
		add(p.Operand())
		p.Expect(",")
		address()
		if p.Accept(",") {
			add(p.Operands()...)
		}
		p.AttrDict()
		p.Expect(":")
		given := p.Types()
		if len(given) != len(memrefs) {
			p.FailAt(p.Start(), "expected the types of the source, the target and the tag")
		}
		types := slices.Repeat([]ir.Type{ir.Index}, len(p.OperandsOf("operands")))
		for i, at := range memrefs {
			types[at] = given[i]
		}
		p.AddTypes("operands", types...)
	},
	func(p *asm.Printer, op *ir.Op) {
		t, _ := splitTransfer(op) // It is verified.
		address := func(values []*ir.Value, after string) {
			p.Value(values[0])
			p.Str("[")
			p.Values(values[1:])
			p.Str("]" + after)
		}
		p.Str(" ")
		address(t.source, ", ")
		address(t.target, ", ")
		p.Values(t.count)
		p.Str(", ")
		address(t.tag, "")
		if len(t.stride) > 0 {
			p.Str(", ")
			p.Values(t.stride)
		}
		p.AttrDict(op)
		p.Printf(" : %v, %v, %v", t.source[0].Type(), t.target[0].Type(), t.tag[0].Type())
	})
