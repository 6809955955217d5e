package memref

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// The ops that make buffers.
var (
	Alloc  = allocation("memref.alloc", "A new buffer on the heap.")
	alloca = allocation("memref.alloca", "A new buffer on the stack, which lives until its scope ends.")
)

func allocation(name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Operands: []ir.ValueSpec{ir.Variadic("sizes", ir.IndexOnly), ir.Variadic("symbols", ir.IndexOnly)},
		Results:  []ir.ValueSpec{ir.One("memref", ir.RankedMemRef).With(ir.Allocates)},
		Attrs:    []ir.AttrSpec{access.Alignment},
		Traits:   ir.SegmentedOperands,
		Format:   "`(` $sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)",
		Verify: func(op *ir.Op) error {
			if name == "memref.alloca" && op.Enclosing(ir.AllocationScope) == nil {
				return errors.New("needs a function or another allocation scope around it")
			}
			if got, want := len(op.Group("symbols")), layoutSymbols(typeOf(op.Result(0))); got != want {
				return fmt.Errorf("needs a value for each of the layout's %d symbols, but has %d", want, got)
			}
			return shapes.VerifyDynamicSizes(op, "sizes")
		},
	}
}

func layoutSymbols(t *ir.MemRefType) int {
	switch layout := t.Layout.(type) {
	case ir.MapAttr:
		return layout.Map.NumSymbols()
	case *ir.StridedLayout:
		return (&ir.Shaped{Shape: append(slices.Clone(layout.Strides), layout.Offset)}).NumDynamic()
	}
	return 0
}

var plainRow = ir.RankedMemRef.Where("of rank 1 with no layout", func(t ir.Type) bool {
	return t.(*ir.MemRefType).Rank() == 1 && t.(*ir.MemRefType).Layout == nil
})

var realloc = &ir.OpDef{
	Name:     "memref.realloc",
	Summary:  "A buffer of another size with the same contents, in place of the old.",
	Operands: []ir.ValueSpec{ir.One("source", plainRow).With(ir.Frees), ir.Optional("size", ir.IndexOnly)},
	Results:  []ir.ValueSpec{ir.One("result", plainRow).With(ir.Allocates)},
	Attrs:    []ir.AttrSpec{access.Alignment},
	Format:   "$source (`(` $size^ `)`)? attr-dict `:` type($source) `to` type($result)",
	Verify: func(op *ir.Op) error {
		return errors.Join(verifySameSpace(op), shapes.VerifySameElement(op), shapes.VerifyDynamicSizes(op, "size"))
	},
}

func verifySameSpace(op *ir.Op) error {
	return require.That(typeOf(op.Named("source")).Space == typeOf(op.Result(0)).Space,
		"cannot change the memory space")
}

var dealloc = &ir.OpDef{
	Name:     "memref.dealloc",
	Summary:  "Frees a buffer on the heap.",
	Operands: []ir.ValueSpec{ir.One("memref", ir.AnyMemRef).With(ir.Frees)},
	Format:   "$memref attr-dict `:` type($memref)",
}

var allocaScope = &ir.OpDef{
	Name:       "memref.alloca_scope",
	Summary:    "A region whose stack buffers are freed when it ends.",
	Results:    []ir.ValueSpec{ir.Variadic("results", ir.AnyType)},
	Regions:    []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
	Traits:     ir.AllocationScope | ir.RecursiveEffects,
	Terminator: "memref.alloca_scope.return",
	Format:     "(`->` ` ` `(` type($results)^ `)`)? $body attr-dict",
	Verify:     require.NoArguments,
}

var allocaScopeReturn = control.Yield("memref.alloca_scope.return", "Ends an alloca_scope with its results.", nil,
	"memref.alloca_scope")

var staticMemRef = shapes.Static(ir.AnyMemRef)

// Global is memref.global. Its "initial_value" is missing for a declaration, and [ir.Unit] if it is uninitialized.
var Global = &ir.OpDef{
	Name:    "memref.global",
	Summary: "A buffer that lives as long as the program.",
	Attrs: []ir.AttrSpec{
		{Name: ir.SymbolNameAttr, Kind: ir.SymbolNameKind},
		{Name: ir.VisibilityAttr, Kind: ir.StringKind, Optional: true},
		{Name: "type", Kind: ir.TypeAttrKind.Where("of a static memref", func(a ir.Attr) bool {
			return staticMemRef.Allows(a.(ir.TypeAttr).Type)
		})},
		{Name: "initial_value", Optional: true},
		{Name: "constant", Kind: ir.UnitKind, Optional: true},
		access.Alignment,
	},
	Traits: ir.Symbol,
	Format: "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<Contents>($type, $initial_value) " +
		"attr-dict",
	Verify: func(op *ir.Op) error {
		value, t := op.Attr("initial_value"), ir.DimsOf(op.TypeAttr("type"))
		if value == nil || value == ir.Unit {
			return nil
		}
		if given := ir.DimsOf(ir.TypeOf(value)); given == nil || ir.Is[ir.StringAttr](value) || given.Elem != t.Elem ||
			!slices.Equal(given.Shape, t.Shape) {
			return fmt.Errorf("needs initial elements of type %v", ir.Tensor(t.Shape, t.Elem, nil))
		}
		return nil
	},
}

var globalContents = asm.Directive("Contents",
	func(p *asm.OpParser, _ []string) {
		t := ir.DimsOf(p.DeclaredAttr("type").(ir.TypeAttr).Type)
		if !p.Accept("=") {
			return
		}
		if p.Accept("uninitialized") {
			p.SetAttr("initial_value", ir.Unit)
		} else {
			p.SetAttr("initial_value", p.AttrOfType(ir.Tensor(t.Shape, t.Elem, nil)))
		}
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		p.Type(op.TypeAttr("type"))
		if value := op.Attr("initial_value"); value == ir.Unit {
			p.Str(" = uninitialized")
		} else if value != nil {
			p.Str(" = ")
			p.AttrWithoutType(value)
		}
	})

// GetGlobal is memref.get_global.
var GetGlobal = &ir.OpDef{
	Name:    "memref.get_global",
	Summary: "The buffer of a global.",
	Results: []ir.ValueSpec{ir.One("result", staticMemRef)},
	Attrs:   []ir.AttrSpec{{Name: "name", Kind: ir.FlatSymbolKind}},
	Traits:  ir.Pure,
	Format:  "$name `:` type($result) attr-dict",
	VerifySymbols: func(op *ir.Op) error {
		global, err := require.Symbol(op, op.Attr("name"), Global)
		if err != nil {
			return err
		}
		return require.Result(op, global.TypeAttr("type"))
	},
}

func registerAllocations(d *ir.Dialect) {
	simplify := rewrite.Patterns(shapes.StaticSizes("SimplifyAllocConst", Cast), neverRead)
	d.Add(Alloc, asm.NamedResults("alloc"), simplify)
	d.Add(alloca, asm.NamedResults("alloca"), simplify)
	d.Add(realloc, rewrite.Patterns(neverRead))
	d.Add(dealloc, skipCast)
	d.Add(allocaScope, control.ChoiceFlow(nil), rewrite.Patterns(inlineScope, hoistFromScope))
	d.Add(allocaScopeReturn)
	d.Add(Global, globalContents)
	d.Add(GetGlobal)
}
