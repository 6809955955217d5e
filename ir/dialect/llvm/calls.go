package llvm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

var (
	bundleOperands = ir.ValueSpec{
		Name: "op_bundle_operands", Type: anyType, Arity: ir.ZeroOrMore, Parts: "op_bundle_sizes",
	}
	withBundles = slices.Concat(required(int32List, "op_bundle_sizes"),
		optional(ir.ArrayKind(ir.StringKind), "op_bundle_tags"))
	withCallee = slices.Concat(optional(ir.FlatSymbolKind, "callee"), optional(functionTypeKind, "var_callee_type"),
		defaulted(convention, "CConv"), withBundles, funclike.SignatureAttrs())
)

var callOp = &ir.OpDef{
	Name: "llvm.call", Summary: "Calls a function, by name or through a pointer.",
	Operands: []ir.ValueSpec{ir.Variadic("callee_operands", anyType), bundleOperands},
	Results:  []ir.ValueSpec{ir.Optional("result", anyType)}, Traits: ir.SegmentedOperands,
	Attrs: slices.Concat(withCallee, withFastmath, defaulted(tailCall, "TailCallKind"), withAliasInfo,
		optional(recordKind("memory_effects"), "memory_effects"),
		flags("convergent no_unwind will_return no_inline always_inline inline_hint")),
	Format: "`` custom<Keywords>($CConv, $TailCallKind) " + calleeFormat + varargFormat + callEndFormat,
	Verify: verifyCall, VerifySymbols: verifyCallee,
}

var invokeOp = &ir.OpDef{
	Name: "llvm.invoke", Summary: "Calls a function, and goes on at another block if it throws.",
	Operands: []ir.ValueSpec{
		ir.Variadic("callee_operands", anyType), ir.Variadic("normalDestOperands", anyType),
		ir.Variadic("unwindDestOperands", anyType), bundleOperands,
	},
	Results: []ir.ValueSpec{ir.Optional("result", anyType)},
	Successors: []ir.SuccessorSpec{
		{Name: "normalDest", Operands: "normalDestOperands"}, {Name: "unwindDest", Operands: "unwindDestOperands"},
	},
	Attrs: append(slices.Clip(withCallee), control.Weights), Traits: ir.Terminator | ir.SegmentedOperands,
	Format: "`` custom<Keywords>($CConv) " + calleeFormat +
		"`to`" + control.Destination("normalDest", "normalDestOperands") +
		"`unwind`" + control.Destination("unwindDest", "unwindDestOperands") + varargFormat + callEndFormat,
	Verify: func(op *ir.Op) error {
		if !op.Successor(1).First().Is(landingPadOp) {
			return errors.New("must unwind to a block that starts with llvm.landingpad")
		}
		return cmp.Or(verifyCall(op), control.VerifyWeights(op))
	},
}

var callIntrinsicOp = &ir.OpDef{
	Name: "llvm.call_intrinsic", Summary: "Calls one of LLVM's intrinsics by name.",
	Operands: []ir.ValueSpec{ir.Variadic("callee_operands", anyType), bundleOperands},
	Results:  []ir.ValueSpec{ir.Optional("result", anyType)}, Traits: ir.SegmentedOperands,
	Attrs:  slices.Concat(required(ir.StringKind, "intrin"), withFastmath, withBundles, funclike.SignatureAttrs()),
	Format: "$intrin `(` $callee_operands `)` " + callEndFormat,
	Verify: func(op *ir.Op) error {
		if !strings.HasPrefix(op.StringAttr("intrin"), "llvm.") {
			return errors.New("needs a name that starts with 'llvm.'")
		}
		return verifyBundles(op)
	},
}

var landingPadOp = &ir.OpDef{
	Name: "llvm.landingpad", Summary: "Receives an exception.",
	Operands: []ir.ValueSpec{ir.Variadic("clauses", anyType)}, Results: values(anyType, "res"), Attrs: flags("cleanup"),
	Format: "(`cleanup` $cleanup^)? `` custom<Clauses>($clauses) attr-dict `:` type($res)",
	Verify: func(op *ir.Op) error {
		if function := op.Enclosing(ir.FunctionLike); function.Is(funcOp) && function.Attr("personality") == nil {
			return errors.New("must be in a function that has a personality")
		}
		return require.That(op.NumOperands() > 0 || op.Attr("cleanup") != nil, "needs a clause, or 'cleanup'")
	},
}

var inlineAsmOp = &ir.OpDef{
	Name: "llvm.inline_asm", Summary: "A piece of assembly.",
	Operands: []ir.ValueSpec{ir.Variadic("operands", anyType)}, Results: []ir.ValueSpec{ir.Optional("res", anyType)},
	Attrs: slices.Concat(required(ir.StringKind, "asm_string constraints"), flags("has_side_effects is_align_stack"),
		defaulted(tailCall, "tail_call_kind"), optional(asmDialect.Kind(), "asm_dialect"),
		optional(anyArray, "operand_attrs")),
	Format: "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? " +
		"(`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)? (`operand_attrs` `=` " +
		"$operand_attrs^)? attr-dict $asm_string `,` $constraints operands `:` functional-type(operands, results)",
	Effects: func(op *ir.Op) ([]ir.Effect, bool) {
		// Assembly also reaches memory through a clobber, or an operand that is marked with a star.
		constraints := op.StringAttr("constraints")
		if op.Attr("has_side_effects") != nil || strings.Contains(constraints, "~{memory}") ||
			strings.Contains(constraints, "*") {
			return []ir.Effect{{Kind: ir.Writes}, {Kind: ir.Reads}}, true
		}
		return nil, true
	},
}

func registerCalls(d *ir.Dialect) {
	for _, def := range []*ir.OpDef{callOp, invokeOp, callIntrinsicOp} {
		d.Add(def, keywords, callee, bundles, callTypes)
	}
	callOp.Attach(ir.Calls("callee", "callee_operands"))
	d.Add(landingPadOp, asm.Directive("Clauses", parseClauses, printClauses))
	d.Add(inlineAsmOp)
	d.Add(&ir.OpDef{
		Name: "llvm.resume", Summary: "Throws a caught exception on.",
		Operands: values(anyType, "value"), Traits: ir.Terminator, Format: "$value attr-dict `:` type($value)",
	})
	d.Add(&ir.OpDef{
		Name: "llvm.va_arg", Summary: "Takes the next of a function's variable arguments.",
		Operands: values(anyPointer, "arg"), Results: values(anyType, "res"),
		Format: "$arg attr-dict `:` functional-type($arg, $res)",
	})
}

func isIndirect(call *ir.Op) bool { return call.Attr("callee") == nil && call.Attr("intrin") == nil }

// argumentsOf leaves out the pointer through which a call may go.
func argumentsOf(call *ir.Op) []*ir.Value {
	if isIndirect(call) {
		return call.Group("callee_operands")[1:]
	}
	return call.Group("callee_operands")
}

func verifyCall(op *ir.Op) error {
	if target := op.Named("callee_operands"); isIndirect(op) && (target == nil || !anyPointer.Allows(target.Type())) {
		return errors.New("needs a callee, or a pointer as its first operand")
	}
	if t, ok := op.TypeAttr("var_callee_type").(*functionType); ok {
		if !t.variadic {
			return fmt.Errorf("needs a variadic function in vararg(...), not %v", t)
		}
		if err := verifyArguments(op, t); err != nil {
			return err
		}
	}
	return verifyBundles(op)
}

func verifyCallee(op *ir.Op) error {
	if isIndirect(op) {
		return nil
	}
	callee, err := require.Symbol(op, op.Attr("callee"), funcOp, ifuncOp, aliasOp)
	if !callee.Is(funcOp) {
		return err
	}
	if signatureOf(callee).variadic && op.Attr("var_callee_type") == nil {
		return errors.New("calls a variadic function, so it needs vararg(...)")
	}
	return verifyArguments(op, signatureOf(callee))
}

func verifyArguments(call *ir.Op, t *functionType) error {
	args := ir.TypesOf(argumentsOf(call))
	if t.variadic && len(args) > len(t.params) {
		args = args[:len(t.params)]
	}
	if !slices.Equal(args, t.params) || !slices.Equal(call.ResultTypes(), t.results()) {
		return fmt.Errorf("takes its callee to be of type %v, but it is of type %v",
			ir.Function(args, call.ResultTypes()), t)
	}
	return nil
}

func bundleTags(op *ir.Op) []ir.Attr {
	if tags, ok := op.Attr("op_bundle_tags").(*ir.ArrayAttr); ok {
		return tags.Elems
	}
	return nil
}

func verifyBundles(op *ir.Op) error {
	tags, bundles := len(bundleTags(op)), len(op.IntsAttr("op_bundle_sizes"))
	return require.That(tags == bundles, "has %d tags for %d operand bundles", tags, bundles)
}
