package llvm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// withAliasInfo declares the metadata that any access to memory may have.
var withAliasInfo = slices.Concat(
	optional(ir.ArrayKind(recordKind("access_group")), "access_groups"),
	optional(ir.ArrayKind(recordKind("alias_scope")), "alias_scopes noalias_scopes"),
	optional(ir.ArrayKind(recordKind("tbaa_tag")), "tbaa"))

var withAccess = slices.Concat(withAlign, flags("volatile_"), optional(ir.StringKind, "syncscope"), withAliasInfo)

const (
	volatileSyntax = "(`volatile` $volatile_^)? "
	scopeSyntax    = " (`syncscope` `(` $syncscope^ `)`)? "
	atomicSyntax   = " (`atomic`" + scopeSyntax + "$ordering^)? "
)

var allocaOp = &ir.OpDef{
	Name: "llvm.alloca", Summary: "Reserves a slot on the stack.",
	Operands: values(ir.SignlessInt, "arraySize"),
	Results:  []ir.ValueSpec{ir.One("res", anyPointer).With(ir.Allocates)},
	Attrs:    slices.Concat(required(ir.TypeAttrKind, "elem_type"), withAlign, flags("inalloca")),
	Format: "(`inalloca` $inalloca^)? $arraySize `x` $elem_type `` custom<Attrs>(attr-dict) `:` " +
		"functional-type(operands, results)",
}

var loadOp = &ir.OpDef{
	Name: "llvm.load", Summary: "Reads a value from memory.",
	Operands: values(anyPointer, "addr"), Results: values(loadable, "res"),
	Attrs: slices.Concat(defaulted(ordering, "ordering"), flags("nontemporal invariant invariantGroup"),
		dereferenceable.attrs, withAccess),
	Format: volatileSyntax + "$addr" + atomicSyntax +
		"(`invariant` $invariant^)? (`invariant_group` $invariantGroup^)?" +
		dereferenceable.after + " attr-dict `:` type($addr) `->` type($res)",
	Effects: accessEffects(ir.Reads, 0),
	Verify:  func(op *ir.Op) error { return verifyAtomicAccess(op, op.Type(), "release") },
}

var storeOp = &ir.OpDef{
	Name: "llvm.store", Summary: "Writes a value to memory.",
	Operands: []ir.ValueSpec{ir.One("value", loadable), ir.One("addr", anyPointer)},
	Attrs:    slices.Concat(defaulted(ordering, "ordering"), flags("nontemporal invariantGroup"), withAccess),
	Format: volatileSyntax + "$value `,` $addr" + atomicSyntax +
		"(`invariant_group` $invariantGroup^)? attr-dict `:` type($value) `,` type($addr)",
	Effects: accessEffects(ir.Writes, 1),
	Verify:  func(op *ir.Op) error { return verifyAtomicAccess(op, op.Named("value").Type(), "acquire") },
}

// The orderings that checks name.
const (
	unordered = 1
	monotonic = 2
)

// accessEffects lets an access that is volatile, or that orders others, touch any memory.
func accessEffects(kind ir.EffectKind, address int) func(*ir.Op) ([]ir.Effect, bool) {
	return func(op *ir.Op) ([]ir.Effect, bool) {
		effects := []ir.Effect{{Kind: kind, On: op.Operand(address)}}
		if isVolatile(op) || op.IntAttr("ordering") > unordered {
			effects = append(effects, ir.Effect{Kind: ir.Writes}, ir.Effect{Kind: ir.Reads})
		}
		return effects, true
	}
}

// isVolatile serves for loads, stores and the memory intrinsics.
func isVolatile(op *ir.Op) bool {
	return op.Attr("volatile_") != nil || op.Attr("isVolatile") == ir.True
}

func verifyAtomicAccess(op *ir.Op, t ir.Type, forbidden string) error {
	if op.IntAttr("ordering") == 0 {
		return require.That(op.Attr("syncscope") == nil, "has a syncscope, but is not atomic")
	}
	if order := keywordOf(op, "ordering"); order == forbidden || order == "acq_rel" {
		return fmt.Errorf("cannot have the ordering '%s'", order)
	}
	if op.Attr("alignment") == nil {
		return errors.New("is atomic, so it needs an alignment")
	}
	return verifyAtomicType(op, t)
}

func verifyAtomicType(op *ir.Op, t ir.Type) error {
	if f, ok := datalayout.At(op).Of(t); !ok || isAggregate(t) || f.Bits < 8 || f.Bits&(f.Bits-1) != 0 {
		return fmt.Errorf("cannot access a %v atomically", t)
	}
	return nil
}

func verifyUpdate(op *ir.Op, orderings ...string) error {
	for _, name := range orderings {
		if op.IntAttr(name) < monotonic {
			return fmt.Errorf("needs at least 'monotonic' for '%s'", name)
		}
	}
	return verifyAtomicType(op, op.Named("val").Type())
}

var atomicRMWOp = &ir.OpDef{
	Name: "llvm.atomicrmw", Summary: "Updates memory in one indivisible step, and gives the old value.",
	Operands: []ir.ValueSpec{ir.One("ptr", anyPointer), ir.One("val", loadable)}, Results: values(loadable, "res"),
	Attrs: slices.Concat(required(atomicOperator.Kind(), "bin_op"), required(ordering.Kind(), "ordering"),
		withAccess),
	TypeRules: ir.SameType("val", "res"),
	Format: volatileSyntax + "$bin_op $ptr `,` $val" + scopeSyntax +
		"$ordering attr-dict `:` type($ptr) `,` type($val)",
	Verify: func(op *ir.Op) error {
		operator, kind := keywordOf(op, "bin_op"), ir.SignlessInt
		if operator[0] == 'f' {
			kind = floats
		}
		if operator != "xchg" && !kind.Allows(op.Type()) {
			return fmt.Errorf("needs %s for '%s', not %v", kind.Name, operator, op.Type())
		}
		return verifyUpdate(op, "ordering")
	},
}

var cmpXchgOp = &ir.OpDef{
	Name: "llvm.cmpxchg", Summary: "Replaces a value in memory if it is the expected one, in one indivisible step.",
	Operands: slices.Concat(values(anyPointer, "ptr"), values(ir.AnyOf(ir.SignlessInt, anyPointer), "cmp val")),
	Results:  values(aggregate, "res"),
	Attrs:    slices.Concat(required(ordering.Kind(), "success_ordering failure_ordering"), flags("weak"), withAccess),
	TypeRules: append(ir.SameType("val", "cmp"),
		ir.TypeRule{From: "val", To: "res", Derive: func(t ir.Type) ir.Type { return literalStruct(t, ir.I1) }}),
	Format: "(`weak` $weak^)? " + volatileSyntax + "$ptr `,` $cmp `,` $val" + scopeSyntax +
		"$success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)",
	Verify: func(op *ir.Op) error {
		if order := keywordOf(op, "failure_ordering"); order == "release" || order == "acq_rel" {
			return fmt.Errorf("cannot have the ordering '%s' when it fails", order)
		}
		return verifyUpdate(op, "success_ordering", "failure_ordering")
	},
}

var fenceOp = &ir.OpDef{
	Name: "llvm.fence", Summary: "Orders the accesses to memory around it.",
	Attrs:  slices.Concat(required(ordering.Kind(), "ordering"), optional(ir.StringKind, "syncscope")),
	Format: scopeSyntax + "$ordering attr-dict",
	Verify: func(op *ir.Op) error {
		return require.That(op.IntAttr("ordering") > monotonic,
			"needs the ordering acquire, release, acq_rel or seq_cst")
	},
}

func registerMemory(d *ir.Dialect) {
	d.Add(allocaOp, asm.Directive("Attrs", parseAllocaAttrs, func(p *asm.Printer, op *ir.Op, _ []string) {
		p.AttrDict(op, "elem_type", "inalloca")
	}))
	d.Add(loadOp)
	d.Add(storeOp)
	d.Add(gepOp, asm.Directive("Indices", parseIndices, printIndices), rewrite.Folds(gepOfZero, gepConstantIndices))
	d.Add(atomicRMWOp)
	d.Add(cmpXchgOp)
	d.Add(fenceOp)
}

// parseAllocaAttrs drops an alignment of 0, which means none.
func parseAllocaAttrs(p *asm.OpParser, _ []string) {
	for _, a := range p.OptionalDict() {
		if a != ir.Named("alignment", ir.IntOf(ir.I64, 0)) {
			p.SetAttr(a.Name, a.Value)
		}
	}
}
