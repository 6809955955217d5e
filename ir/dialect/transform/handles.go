package transform

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// addHandles adds the ops that regroup handles, and those that show them.
func addHandles(e *extender) {
	cast := navigation("cast", "The same ops under another type of handle, which they must fit.", opHandle, opHandle,
		"")
	cast.Format = "$target attr-dict `:` type($target) `to` type($result)"
	e.op(cast, script.Applies, rewrite.Folds(sameHandle))
	e.op(&ir.OpDef{
		Name: "transform.merge_handles", Summary: "One handle to all that several point to.",
		Operands: []ir.ValueSpec{ir.Variadic("handles", anyHandle)},
		Results:  []ir.ValueSpec{ir.One("result", anyHandle)},
		Attrs:    []ir.AttrSpec{flag("deduplicate")}, Traits: ir.SameOperandAndResultTypes,
		Format: "(`deduplicate` $deduplicate^)? $handles attr-dict `:` type($result)", Effects: handlesOnly,
	}, matcher|script.RepeatsHandles, rewrite.Folds(sameHandle))
	e.op(&ir.OpDef{
		Name: "transform.split_handle", Summary: "A handle of its own to each thing that one points to.",
		Operands: []ir.ValueSpec{ir.One("handle", anyHandle)},
		Results:  []ir.ValueSpec{ir.Variadic("results", anyHandle)},
		Attrs: []ir.AttrSpec{
			{Name: "pass_through_empty_handle", Kind: ir.BoolKind, Default: ir.True},
			{Name: "fail_on_payload_too_small", Kind: ir.BoolKind, Default: ir.True},
			optional("overflow_result", i64Kind),
		},
		Format: "$handle " + functionalType, Effects: handlesOnly,
		Verify: func(op *ir.Op) error {
			if n := op.IntAttr("overflow_result"); op.Attr("overflow_result") != nil && (n < 0 ||
				n >= int64(op.NumResults())) {
				return fmt.Errorf("has no result #%d to take the overflow", n)
			}
			return sameKinds("results", op.ResultTypes(), "the operand",
				slices.Repeat(op.OperandTypes(), op.NumResults()))
		},
	}, script.Applies)
	e.op(&ir.OpDef{
		Name: "transform.replicate", Summary: "Repeats what handles point to, once for each op of another.",
		Operands:  []ir.ValueSpec{ir.One("pattern", opHandle), ir.Variadic("handles", anyHandle)},
		Results:   []ir.ValueSpec{ir.Variadic("replicated", anyHandle)},
		TypeRules: []ir.TypeRule{{From: "handles", To: "replicated"}},
		Format:    "`num` `(` $pattern `)` $handles attr-dict `:` type($pattern) `,` type($handles)",
		Effects:   handlesOnly,
	}, script.Applies)
	count := navigation("num_associations", "Counts what a handle points to.", anyHandle, parameter, "$target")
	count.Verify = func(op *ir.Op) error {
		holdsCount := script.Allows(op.Type(), script.Entity{Param: ir.IntOf(ir.I64, 0)})
		return require.That(holdsCount, "gives an i64, which %v cannot hold", op.Type())
	}
	e.op(count, matcher|script.ProducesParams)
	e.op(&ir.OpDef{
		Name: "transform.param.constant", Summary: "A parameter that holds one attribute.",
		Results: []ir.ValueSpec{ir.One("param", parameter)}, Attrs: []ir.AttrSpec{{Name: "value", Kind: ir.AnyAttr}},
		Format: "$value attr-dict `->` type($param)", Effects: handlesOnly,
	}, matcher|script.ProducesParams)

	// Printing counts as a write, so that no pass takes it for dead.
	e.op(&ir.OpDef{
		Name: "transform.print", Summary: "Prints ops, or the whole payload.",
		Operands: []ir.ValueSpec{ir.Optional("target", opHandle)},
		Attrs: []ir.AttrSpec{
			optional("name", ir.StringKind), flag("assume_verified"), flag("use_local_scope"), flag("skip_regions"),
		},
		Format: "$target attr-dict (`:` type($target)^)?", Effects: rewrites,
	}, matcher)
	e.op(&ir.OpDef{
		Name: "transform.debug.emit_remark_at", Summary: "Puts a remark at each op or value.",
		Operands: []ir.ValueSpec{ir.One("at", ir.AnyOf(opHandle, valueHandle))},
		Attrs:    []ir.AttrSpec{{Name: "message", Kind: ir.StringKind}},
		Format:   "$at `,` $message attr-dict `:` type($at)", Effects: navigates,
	}, matcher)
	e.op(&ir.OpDef{
		Name: "transform.debug.emit_param_as_remark", Summary: "Shows a parameter in a remark.",
		Operands: []ir.ValueSpec{ir.One("param", parameter), ir.Optional("anchor", opHandle)},
		Attrs:    []ir.AttrSpec{optional("message", ir.StringKind)},
		Format:   "$param (`,` $message^)? (`at` $anchor^)? attr-dict `:` type($param) (`,` type($anchor)^)?",
		Effects:  navigates,
	}, matcher)
}

var sameHandle = rules.Identity("SameHandle",
	"A cast or merge that gives its one operand back unchanged is that operand.",
	"it merges several handles, or drops duplicates",
	func(op *ir.Op) bool { return op.NumOperands() == 1 && op.Attr("deduplicate") == nil })
