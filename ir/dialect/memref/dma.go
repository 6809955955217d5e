package memref

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
)

var dmaStart = &ir.OpDef{
	Name:     "memref.dma_start",
	Summary:  "Starts copying elements in the background.",
	Operands: []ir.ValueSpec{ir.Variadic("operands", ir.AnyType)},
	Verify:   verifyTransfer,
}

var dmaWait = &ir.OpDef{
	Name:     "memref.dma_wait",
	Summary:  "Waits for a copy in the background to finish.",
	Operands: []ir.ValueSpec{ir.One("tag", ir.RankedMemRef), shapes.Indices, ir.One("count", ir.IndexOnly)},
	Format:   "$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)",
	Verify:   shapes.VerifyIndices("tag"),
}

// verifyTransfer checks the operands of a dma_start: the source, the target, the number of elements, the tag, and
// perhaps a stride with the number of elements in each. Each memref is followed by its indices.
func verifyTransfer(op *ir.Op) error {
	rest := op.OperandTypes()
	indices := func(what string, n int) error {
		if len(rest) < n || !slices.Equal(rest[:n], slices.Repeat([]ir.Type{ir.Index}, n)) {
			return fmt.Errorf("needs %d operands of type index for its %s", n, what)
		}
		rest = rest[n:]
		return nil
	}
	address := func(what string) error {
		if len(rest) == 0 || !ir.RankedMemRef.Allows(rest[0]) {
			return fmt.Errorf("needs a memref as its %s", what)
		}
		rank := ir.DimsOf(rest[0]).Rank()
		rest = rest[1:]
		return indices(what, rank)
	}
	err := cmp.Or(address("source"), address("target"), indices("number of elements", 1), address("tag"))
	if err == nil && len(rest) > 0 {
		err = indices("stride", 2)
	}
	return cmp.Or(err, require.That(len(rest) == 0, "has too many operands"))
}

func parseTransfer(p *asm.OpParser) {
	var given []int // how many indices each memref has in its brackets
	access.ParseTransfer(p, 3, func(int) []asm.Operand {
		indices := p.OperandList("[", "]")
		given = append(given, len(indices))
		return indices
	})
	for _, t := range p.TypesOf("operands") {
		if memref, ok := t.(*ir.MemRefType); ok {
			if memref.Rank() != given[0] {
				p.FailAt(p.Start(), "expected %d indices for %v, found %d", memref.Rank(), t, given[0])
			}
			given = given[1:]
		}
	}
}

func printTransfer(p *asm.Printer, op *ir.Op) {
	var types []ir.Type
	for rest, before := op.Operands(), " "; len(rest) > 0; rest, before = rest[1:], ", " {
		p.Str(before)
		p.Value(rest[0])
		if t, ok := rest[0].Type().(*ir.MemRefType); ok {
			p.Str("[")
			p.Values(rest[1:][:t.Rank()])
			p.Str("]")
			types, rest = append(types, t), rest[t.Rank():]
		}
	}
	p.AttrDict(op)
	p.Str(" : ")
	p.Types(types)
}
