// Package llvm is the llvm dialect: LLVM IR as MLIR spells it, with its debug information.
//
// Each file declares a family of ops. Metadata attributes are all one type, whose kinds metadata.go lists. The files
// named slot_* tell mem2reg and sroa what each op does to a stack slot.
package llvm

import (
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// Dialect returns the llvm dialect. Intrinsics that it does not declare are carried in generic form.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{
		Name: "llvm", Partial: true, Materialize: materialize,
		Enums: []*ir.Enum{linkage, convention, tailCall, fastmath, framePointer, unwindTable},
	}
	asm.TypeSyntax.AttachTo(d, typeSyntax(d))
	asm.AttrSyntax.AttachTo(d, attrSyntax())
	registerConstants(d)
	registerArithmetic(d)
	registerCasts(d)
	registerAggregates(d)
	registerMemory(d)
	registerControl(d)
	registerCalls(d)
	registerSymbols(d)
	registerIntrinsics(d)
	attachInterfaces()
	attachPromotion()
	attachSplitting()
	defineMeanings(d)
	return d
})

func attachInterfaces() {
	gepOp.Attach(ir.Views("base"))
	freezeOp.Attach(ir.Implements(func(*ir.Op) ir.Arbitrary { return ir.Arbitrary{} }))
	family{
		addOp, subOp, mulOp, andOp, orOp, xorOp, icmpOp, selectOp, sextOp, zextOp, truncOp, bitcastOp, ptrToIntOp,
	}.attach(ir.PassesPoisonOn)
	neverPoison := ir.Implements(func(*ir.Op) ir.PoisonFlow { return ir.PoisonFlow{} })
	family{freezeOp, undefOp, zeroOp, addressOfOp}.attach(neverPoison)
}

// A family is some ops that get the same treatment.
type family []*ir.OpDef

func (f family) attach(attachment ir.Attachment) {
	for _, def := range f {
		def.Attach(attachment)
	}
}

// values declares single operands or results of one kind, whose names have spaces between.
func values(kind ir.TypeKind, names string) []ir.ValueSpec {
	return lists.Map(strings.Fields(names), func(name string) ir.ValueSpec { return ir.One(name, kind) })
}

// required declares attributes of one kind.
func required(kind ir.AttrKind, names string) []ir.AttrSpec {
	declare := func(name string) ir.AttrSpec { return ir.AttrSpec{Name: name, Kind: kind} }
	return lists.Map(strings.Fields(names), declare)
}

func optional(kind ir.AttrKind, names string) []ir.AttrSpec {
	specs := required(kind, names)
	for i := range specs {
		specs[i].Optional = true
	}
	return specs
}

func flags(names string) []ir.AttrSpec { return optional(ir.UnitKind, names) }

// defaulted declares an enum attribute whose default is its case 0.
func defaulted(e *ir.Enum, name string) []ir.AttrSpec {
	return []ir.AttrSpec{{Name: name, Kind: e.Kind(), Default: e.Attr(0)}}
}

var (
	int32Kind    = ir.IntKind(ir.I32)
	int64Kind    = ir.IntKind(ir.I64)
	int32List    = ir.DenseArrayKind(ir.I32)
	anyArray     = ir.ArrayKind(ir.AnyAttr)
	withAlign    = optional(int64Kind, "alignment")
	withFastmath = defaulted(fastmath, "fastmathFlags")
)

// keywords is the directive custom<Keywords>($a, $b), for enum attributes whose first case goes without saying.
var keywords = asm.Directive("Keywords", parseKeywords, printKeywords)

// parseKeywords sets each enum attribute from its keyword if that comes next, and else to its case 0.
func parseKeywords(p *asm.OpParser, names []string) {
	for _, name := range names {
		e := p.Def().AttrSpec(name).Kind.Enum
		value, ok := e.Lookup(p.PeekKeyword())
		if ok && p.PeekKeyword() != "" {
			p.Keyword()
		}
		p.SetAttr(name, e.Attr(value))
	}
}

// printKeywords writes the keyword of each enum attribute that is not at its case 0. Only a function leaves
// that of its linkage out too.
func printKeywords(p *asm.Printer, op *ir.Op, names []string) {
	for _, name := range names {
		if op.IntAttr(name) != 0 || name == "linkage" && !op.Has(ir.FunctionLike) {
			p.Str(" " + keywordOf(op, name))
		}
	}
}
