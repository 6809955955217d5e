package gpu

import (
	"errors"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/dialect/memref"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var (
	workgroupSpace = addressSpaces.Attr(2)
	privateSpace   = addressSpaces.Attr(3)
)

func registerMemory(d *ir.Dialect) {
	d.Add(wait, asyncSyntax, rewrite.Patterns(dropEmptyWaits, simplifyWait))
	d.Add(alloc, asyncSyntax, asm.NamedResults("memref", "asyncToken"), rewrite.Patterns(dimOfAlloc))
	d.Add(dealloc, asyncSyntax)
	d.Add(async(&ir.OpDef{
		Name:     "gpu.memcpy",
		Summary:  "Copies a memref to another, on the host or the device.",
		Operands: []ir.ValueSpec{destination, ir.One("src", ir.RankedMemRef).With(ir.Reads)},
		Format:   "` ` `` $dst `,` $src `:` type($dst) `,` type($src) attr-dict",
		Verify: func(op *ir.Op) error {
			to, from := op.Named("dst").Type(), op.Named("src").Type()
			return require.That(ir.ElemOf(to) == ir.ElemOf(from) && ir.CompatibleShapes(to, from),
				"cannot copy %v to %v", from, to)
		},
	}), asyncSyntax, rewrite.Folds(access.SkipCast), rewrite.Patterns(unreadCopy))
	d.Add(async(&ir.OpDef{
		Name:      "gpu.memset",
		Summary:   "Sets every element of a memref.",
		Operands:  []ir.ValueSpec{destination, ir.One("value", ir.AnyType.Where("but a memref", isNoMemRef))},
		TypeRules: []ir.TypeRule{shapes.ElementRule("dst", "value")},
		Format:    "` ` `` $dst `,` $value `:` type($dst) `,` type($value) attr-dict",
	}), asyncSyntax, rewrite.Folds(access.SkipCast))
	d.Add(hostMemory("gpu.host_register", "Lets the device reach a memref of the host."))
	d.Add(hostMemory("gpu.host_unregister", "Undoes gpu.host_register."))
	d.Add(&ir.OpDef{
		Name:    "gpu.dynamic_shared_memory",
		Summary: "The bytes that a block shares, whose number the launch gives.",
		Results: []ir.ValueSpec{ir.One("resultMemref", ir.RankedMemRef)},
		Traits:  ir.Pure,
		Format:  "attr-dict `:` type($resultMemref)",
		Verify: func(op *ir.Op) error {
			t := op.Type().(*ir.MemRefType)
			return require.That(t.Elem == ir.Int(8) && t.Rank() == 1 && !t.IsStatic() && t.Space == workgroupSpace,
				"must give a memref<?xi8, %v>", workgroupSpace)
		},
	})
	d.Add(&ir.OpDef{
		Name:     "gpu.set_default_device",
		Summary:  "Picks the device for the ops that follow.",
		Operands: []ir.ValueSpec{ir.One("devIndex", ir.Exactly(ir.I32))},
		Format:   "attr-dict $devIndex",
	})
	d.Add(&ir.OpDef{
		Name:     "gpu.printf",
		Summary:  "Prints from a thread, as C's printf does.",
		Operands: []ir.ValueSpec{ir.Variadic("args", ir.AnyOf(ir.AnyInt, ir.IndexOnly, ir.AnyFloat))},
		Attrs:    []ir.AttrSpec{{Name: "format", Kind: ir.StringKind}},
		Effects:  ir.ExternalEffect,
		Format:   "$format attr-dict (`,` $args^ `:` type($args))?",
	})
}

var destination = ir.One("dst", ir.RankedMemRef).With(ir.Writes)

func isNoMemRef(t ir.Type) bool { return !ir.Is[*ir.MemRefType](t) }

func hostMemory(name, summary string) *ir.OpDef {
	unranked := ir.AnyMemRef.Where("of unknown rank", func(t ir.Type) bool { return ir.DimsOf(t).Unranked })
	return &ir.OpDef{
		Name: name, Summary: summary, Operands: []ir.ValueSpec{ir.One("value", unranked)},
		Format: "$value attr-dict `:` type($value)",
	}
}

var alloc = async(&ir.OpDef{
	Name:     "gpu.alloc",
	Summary:  "Allocates a memref on the device.",
	Operands: []ir.ValueSpec{ir.Variadic("sizes", ir.IndexOnly), ir.Variadic("symbolOperands", ir.IndexOnly)},
	Results:  []ir.ValueSpec{ir.One("memref", ir.RankedMemRef).With(ir.Allocates)},
	Attrs:    []ir.AttrSpec{{Name: "hostShared", Kind: ir.UnitKind, Optional: true}},
	Traits:   ir.SegmentedOperands,
	Format: "(`host_shared` $hostShared^)? ` ` `(` $sizes `)` (`` `[` $symbolOperands^ `]`)? " +
		"attr-dict `:` type($memref)",
	Verify: func(op *ir.Op) error {
		t, symbols := op.Result(0).Type().(*ir.MemRefType), 0
		if layout, ok := t.Layout.(ir.MapAttr); ok {
			symbols = layout.Map.NumSymbols()
		}
		if len(op.Group("sizes")) != t.NumDynamic() {
			return errors.New("needs a size for each dynamic dimension")
		}
		return require.That(ir.Is[*ir.StridedLayout](t.Layout) || len(op.Group("symbolOperands")) == symbols,
			"needs a value for each symbol of its layout")
	},
})

var dealloc = async(&ir.OpDef{
	Name:     "gpu.dealloc",
	Summary:  "Frees what gpu.alloc gave.",
	Operands: []ir.ValueSpec{ir.One("memref", ir.RankedMemRef).With(ir.Frees)},
	Format:   "` ` `` $memref attr-dict `:` type($memref)",
})

var dimOfAlloc = rules.After(alloc).On(memref.Dim).Pattern("SimplifyDimOfAllocOp",
	"A size of a memref from gpu.alloc is the one that was asked for.",
	func(rw *rewrite.Rewriter, op, maker *ir.Op) rewrite.Result {
		dim, known := shapes.DimIndex(op)
		if !known || shapes.Sizes(maker)[dim].Value == nil {
			return rw.Decline("%v is not known to be a dynamic dimension", op.Named("index"))
		}
		return rw.Replace(op, shapes.Sizes(maker)[dim].Value)
	})

var unreadCopy = rewrite.Pattern{
	Name:    "EraseTrivialCopyOp",
	Summary: "A copy into a new buffer that is then only freed is not needed.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		dst := op.Named("dst")
		if !ir.IsAllocation(dst) {
			return rw.Decline("%v is not a new buffer", dst)
		}
		for use := range dst.Uses() {
			effects, _ := ir.OwnEffects(use.Owner())
			if use.Owner() != op && (len(effects) != 1 || effects[0].Kind != ir.Frees) {
				return rw.Decline("%v uses %v", use.Owner(), dst)
			}
		}
		awaited := op.Group(dependencies.Name)
		if len(awaited) != op.NumResults() {
			return rw.Decline("it waits for %d tokens, but gives %d", len(awaited), op.NumResults())
		}
		return rw.Replace(op, awaited...)
	},
}
