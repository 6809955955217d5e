// Package access has what the memory accesses of the memref, affine and vector dialects share.
package access

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// Reduction is how an atomic update, or a parallel loop, combines values.
var Reduction = &ir.Enum{Name: "arith.atomic_rmw_kind", Storage: ir.I64, Cases: ir.Cases(
	"addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf", "mins", "minu",
	"mulf", "muli", "ori", "xori",
)}

// Combines reports whether a [Reduction] works on values of a type.
func Combines(reduction ir.Attr, t ir.Type) bool {
	keyword := Keyword(reduction)
	if strings.HasSuffix(keyword, "f") {
		return ir.Is[*ir.FloatType](t)
	}
	return keyword == "assign" || ir.Is[*ir.IntType](t)
}

// PowerOfTwo is the kind of an alignment of that type.
func PowerOfTwo(t ir.Type) ir.AttrKind {
	return ir.IntKind(t).Where("that is a power of two", func(a ir.Attr) bool {
		n := a.(ir.IntAttr).Int64()
		return n > 0 && n&(n-1) == 0
	})
}

var (
	// Alignment declares what an address is promised to be a multiple of.
	Alignment = ir.AttrSpec{Name: "alignment", Kind: PowerOfTwo(ir.I64), Optional: true}
	// Attrs declares the attributes of a plain load or store.
	Attrs = []ir.AttrSpec{{Name: "nontemporal", Kind: ir.BoolKind, Optional: true, Default: ir.False}, Alignment}
)

// PrefetchAttrs declares the attributes of a prefetch.
func PrefetchAttrs() []ir.AttrSpec {
	locality := ir.IntKind(ir.I32).Where("from 0 to 3", func(a ir.Attr) bool {
		return a.(ir.IntAttr).Value.Uint64() <= 3
	})
	return []ir.AttrSpec{
		{Name: "isWrite", Kind: ir.BoolKind}, {Name: "localityHint", Kind: locality},
		{Name: "isDataCache", Kind: ir.BoolKind},
	}
}

// PrefetchFormat is the syntax that follows a prefetch's address. It needs [PrefetchSyntax] attached.
const PrefetchFormat = "`,` custom<Hints>($isWrite, $localityHint, $isDataCache) attr-dict `:` type($memref)"

// PrefetchSyntax reads and prints "read, locality<3>, data".
var PrefetchSyntax = asm.Directive("Hints",
	func(p *asm.OpParser, _ []string) {
		either := func(attr, no, yes string) {
			if !p.At(no) && !p.At(yes) {
				p.Fail("expected '%s' or '%s'", no, yes)
			}
			p.SetAttr(attr, ir.Bool(p.Keyword() == yes))
		}
		either("isWrite", "read", "write")
		p.Expect(",", "locality", "<")
		p.DeclaredAttr("localityHint")
		p.Expect(">", ",")
		either("isDataCache", "instr", "data")
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		p.Printf("%v, locality<%v>, %v", [...]string{"read", "write"}[op.IntAttr("isWrite")],
			op.IntAttr("localityHint"),
			[...]string{"instr", "data"}[op.IntAttr("isDataCache")])
	})

// ParseTransfer reads the operands of a copy in the background, its attributes, and the types of its memrefs. Each
// memref comes with subscripts, whose operands the function reads; all operands but the memrefs are indices.
func ParseTransfer(p *asm.OpParser, memrefs int, subscripts func(memref int) []asm.Operand) {
	var operands []asm.Operand
	var places []int // of the memrefs among the operands
	p.Commas(func() {
		operands = append(operands, p.Operand())
		if p.At("[") && len(places) < memrefs {
			places = append(places, len(operands)-1)
			operands = append(operands, subscripts(len(places)-1)...)
		}
	})
	p.AttrDict()
	p.Expect(":")
	given, types := p.Types(), slices.Repeat([]ir.Type{ir.Index}, len(operands))
	if len(places) != memrefs || len(given) != memrefs {
		p.FailAt(p.Start(), "expected %d memrefs, each with its subscripts and its type", memrefs)
	}
	for i, place := range places {
		types[place] = given[i]
	}
	p.AddOperands("operands", operands...)
	p.AddTypes("operands", types...)
}
