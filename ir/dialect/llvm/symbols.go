package llvm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

var functionTypeKind = ir.TypeAttrKind.Where("of an !llvm.func", func(a ir.Attr) bool {
	return ir.Is[*functionType](a.(ir.TypeAttr).Type)
})

// withLinking declares what every symbol tells the linker.
var withLinking = slices.Concat(defaulted(linkage, "linkage"), defaulted(visibility, "visibility_"),
	optional(unnamedAddr.Kind(), "unnamed_addr"), flags("dso_local"))

var (
	withName      = required(ir.SymbolNameKind, ir.SymbolNameAttr)
	withPlacement = slices.Concat(withAlign, optional(ir.StringKind, "section"), optional(ir.SymbolRefKind, "comdat"))
)

var funcOp = &ir.OpDef{
	Name: "llvm.func", Summary: "A function, or the declaration of one.",
	Attrs: funclike.Attrs(functionTypeKind, slices.Concat(
		withLinking, withPlacement, defaulted(convention, "CConv"),
		flags(`convergent no_inline always_inline inline_hint no_unwind will_return optimize_none arm_streaming
			arm_locally_streaming arm_streaming_compatible arm_new_za arm_in_za arm_out_za arm_inout_za
			arm_preserves_za`),
		optional(ir.StringKind,
			`garbageCollector target_cpu tune_cpu reciprocal_estimates prefer_vector_width fp_contract
			denormal_fp_math denormal_fp_math_f32 instrument_function_entry instrument_function_exit`),
		optional(ir.BoolKind, "no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math"),
		optional(int32List, "work_group_size_hint reqd_work_group_size"),
		optional(int32Kind, "intel_reqd_sub_group_size"),
		optional(ir.FlatSymbolKind, "personality"), optional(anyArray, "passthrough"),
		optional(int64Kind, "function_entry_count"),
		optional(framePointer.Kind(), "frame_pointer"), optional(unwindTable.Kind(), "uwtable_kind"),
		optional(recordKind("memory_effects"), "memory_effects"),
		optional(recordKind("target_features"), "target_features"),
		optional(recordKind("vscale_range"), "vscale_range"), optional(recordKind("vec_type_hint"), "vec_type_hint"),
	)...),
	Regions: []ir.RegionSpec{{Name: "body"}},
	Traits:  ir.IsolatedFromAbove | ir.Symbol | ir.FunctionLike | ir.AllocationScope | ir.AffineScope,
	Verify: func(op *ir.Op) error {
		switch link := keywordOf(op, "linkage"); {
		case link == "common":
			return errors.New("cannot have 'common' linkage")
		case op.Body() == nil && link != "external" && link != "extern_weak":
			return errors.New("has no body, so it needs 'external' or 'extern_weak' linkage")
		case op.Attr("no_inline") != nil && op.Attr("always_inline") != nil:
			return errors.New("cannot be both no_inline and always_inline")
		}
		return funclike.Verify(op, signatureOf(op).params, signatureOf(op).results())
	},
	VerifySymbols: verifyComdat,
}

var globalOp = &ir.OpDef{
	Name: "llvm.mlir.global", Summary: "A global variable or constant.",
	Attrs: slices.Concat(withName, withLinking, withPlacement, required(ir.TypeAttrKind, "global_type"),
		flags("constant thread_local_ externally_initialized"), optional(ir.AnyAttr, "value"),
		[]ir.AttrSpec{{Name: "addr_space", Kind: int32Kind, Default: ir.IntOf(ir.I32, 0)}},
		optional(anyArray, "dbg_exprs target_specific_attrs")),
	Regions: []ir.RegionSpec{{Name: "initializer", MaxBlocks: 1}}, Traits: ir.IsolatedFromAbove | ir.Symbol,
	Format: linkingFormat + "(`constant` $constant^)? $sym_name `` custom<Value>($value) " +
		"(`comdat` `(` $comdat^ `)`)? custom<Rest>(attr-dict) ($initializer^)?",
	Verify: func(op *ir.Op) error {
		t := op.TypeAttr("global_type")
		switch text, isText := op.Attr("value").(ir.StringAttr); {
		case !isCompatible(t) || !isStorable(t) && !ir.Is[*functionType](t):
			return fmt.Errorf("cannot hold a %v", t)
		case isText && t != stringType(text):
			return fmt.Errorf("holds a string, so its type must be %v", stringType(text))
		case keywordOf(op, "linkage") == "appending" && !ir.Is[arrayType](t):
			return errors.New("has 'appending' linkage, so it must be an array")
		case op.Body() != nil && op.Attr("value") != nil:
			return errors.New("cannot have both a value and a region that computes one")
		}
		return nil
	},
	VerifyRegions: func(op *ir.Op) error { return verifyInitializer(op, ir.Exactly(op.TypeAttr("global_type"))) },
	VerifySymbols: verifyComdat,
}

var aliasOp = &ir.OpDef{
	Name: "llvm.mlir.alias", Summary: "Another name for an address.",
	Attrs: slices.Concat(withName, withLinking, required(ir.TypeAttrKind, "alias_type"),
		flags("thread_local_")),
	Regions:       []ir.RegionSpec{{Name: "initializer", MinBlocks: 1, MaxBlocks: 1}},
	Traits:        ir.IsolatedFromAbove | ir.Symbol,
	Format:        linkingFormat + "$sym_name attr-dict `:` $alias_type $initializer",
	VerifyRegions: func(op *ir.Op) error { return verifyInitializer(op, anyPointer) },
}

var ifuncOp = &ir.OpDef{
	Name: "llvm.mlir.ifunc", Summary: "A function whose address another function picks when the program is loaded.",
	Attrs: slices.Concat(withName, withLinking, required(ir.TypeAttrKind, "i_func_type resolver_type"),
		required(ir.FlatSymbolKind, "resolver"),
		[]ir.AttrSpec{{Name: "address_space", Kind: int32Kind, Default: ir.IntOf(ir.I32, 0)}}),
	Traits: ir.Symbol,
	Format: "`` custom<Keywords>($linkage, $visibility_, $unnamed_addr) $sym_name `:` $i_func_type `,` " +
		"$resolver_type $resolver attr-dict",
}

var comdatSelectorOp = &ir.OpDef{
	Name: "llvm.comdat_selector", Summary: "Says which of several definitions the linker keeps.",
	Attrs: slices.Concat(withName, required(comdatKind.Kind(), "comdat")), Traits: ir.Symbol,
	Format: "$sym_name $comdat attr-dict",
}

func registerSymbols(d *ir.Dialect) {
	d.Add(funcOp, asm.Custom(parseFunc, printFunc), ir.ImplementsIf(overridable))
	d.Add(globalOp, keywords, globalValue, asm.Directive("Rest", parseGlobalRest, printGlobalRest))
	d.Add(aliasOp, keywords)
	d.Add(ifuncOp, keywords)
	d.Add(comdatSelectorOp)
	d.Add(&ir.OpDef{
		Name: "llvm.comdat", Summary: "Holds comdat selectors.", Attrs: withName,
		Regions: []ir.RegionSpec{{Name: "body", MinBlocks: 1, MaxBlocks: 1}},
		Traits:  ir.Symbol | ir.SymbolTable | ir.NoTerminator | ir.SingleBlock, Format: "$sym_name $body attr-dict",
	})
	d.Add(functionList("ctors", "Lists the functions that run when the program starts."))
	d.Add(functionList("dtors", "Lists the functions that run when the program ends."))
	d.Add(&ir.OpDef{
		Name: "llvm.module_flags", Summary: "Facts about the whole module, for the back end and the linker.",
		Attrs: required(ir.ArrayKind(recordKind("mlir.module_flag")), "flags"), Format: "$flags attr-dict",
	})
	d.Add(&ir.OpDef{
		Name: "llvm.linker_options", Summary: "Options for the linker.",
		Attrs: required(ir.ArrayKind(ir.StringKind), "options"), Format: "$options attr-dict",
	})
}

func functionList(name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: "llvm.mlir.global_" + name, Summary: summary,
		Attrs: slices.Concat(required(ir.ArrayKind(ir.FlatSymbolKind), name),
			required(ir.ArrayKind(int32Kind), "priorities"),
			required(anyArray, "data")),
		Format: "`" + name + "` `=` $" + name + " `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
		VerifySymbols: func(op *ir.Op) error {
			functions := op.Attr(name).(*ir.ArrayAttr).Elems
			if len(op.IntsAttr("priorities")) != len(functions) ||
				len(op.Attr("data").(*ir.ArrayAttr).Elems) != len(functions) {
				return errors.New("needs a priority and data for each function")
			}
			for _, ref := range functions {
				if _, err := require.Symbol(op, ref, funcOp); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func signatureOf(function *ir.Op) *functionType {
	return function.TypeAttr(funclike.TypeAttr).(*functionType)
}

func verifyComdat(op *ir.Op) (err error) {
	if ref := op.Attr("comdat"); ref != nil {
		_, err = require.Symbol(op, ref, comdatSelectorOp)
	}
	return err
}

func verifyInitializer(op *ir.Op, result ir.TypeKind) error {
	if op.Body() == nil {
		return nil
	}
	if last := op.Body().Last(); !last.Is(returnOp) || last.NumOperands() == 0 ||
		!result.Allows(last.Operand(0).Type()) {
		return fmt.Errorf("needs a region that ends by returning %s", result.Name)
	}
	for inner := range op.Body().Ops() {
		if !ir.IsEffectFree(inner) {
			return inner.Errorf("may touch memory, so it cannot be in an initializer")
		}
	}
	return nil
}

func overridable(function *ir.Op) (ir.Overridable, bool) {
	link := keywordOf(function, "linkage")
	return ir.Overridable{}, strings.Contains(link, "weak") || strings.Contains(link, "linkonce")
}
