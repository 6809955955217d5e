package transform

import (
	"errors"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

const matchStructured = "transform.match.structured"

// Interfaces are what transform.structured.match can ask of an op.
var Interfaces = &ir.Enum{
	Name: "transform.match_interface", Storage: ir.I32,
	Cases: ir.Cases("LinalgOp", "TilingInterface", "LoopLikeInterface"),
}

// addStructured adds the ops that MLIR keeps with linalg.
func addStructured(e *extender) {
	e.op(navigation("structured.match", "The ops under one op, itself included, that meet all the conditions.",
		opHandle, opHandle,
		"(`ops` `{` $ops^ `}`)? (`interface` `{` $interface^ `}`)? (`attributes` $op_attrs^)? "+
			"(`filter_result_type` `=` $filter_result_type^)? (`filter_operand_types` `=` $filter_operand_types^)? "+
			"`in` $target",
		optional("ops", stringsKind), optional("interface", Interfaces.Kind()), optional("op_attrs", ir.DictKind),
		optional("filter_result_type", ir.TypeAttrKind),
		optional("filter_operand_types", ir.ArrayKind(ir.TypeAttrKind))), script.Applies)
	e.op(&ir.OpDef{
		Name:     matchStructured,
		Summary:  "Succeeds if an op is a structured linalg op that passes the matchers of the body.",
		Operands: []ir.ValueSpec{ir.One("current", opHandle)},
		Results:  []ir.ValueSpec{ir.Variadic("outputs", anyHandle)},
		Attrs:    []ir.AttrSpec{optional(modeAttr, modes.Kind())},
		Regions:  oneBlock("body"), Terminator: matchStructured + ".yield", Traits: ir.SingleBlock,
		Format: "(`failures` `(` $failure_propagation_mode^ `)`)? $current `:` custom<Types>(type($current), " +
			"type($outputs)) attr-dict-with-keyword regions",
		Effects: navigates, Verify: verifyMatchStructured,
		VerifyRegions: func(op *ir.Op) error {
			return sameKinds("results", op.ResultTypes(), "yielded handles", op.Body().Last().OperandTypes())
		},
	}, matcher, asm.Directive("Types", parseMatchTypes, printMatchTypes))
	e.op(yield(matchStructured+".yield", "Ends a structured matcher, and hands back what it found.", navigates), 0)
	e.op(predicate("rank", "The number of loops of a structured op."), matcher)
	e.op(predicate("num_inputs", "The number of inputs of a structured op."), matcher)
	e.op(predicate("num_inits", "The number of outputs of a structured op."), matcher)
}

// predicate declares a question about the op that the enclosing matcher looks at.
func predicate(name, summary string) *ir.OpDef {
	def := navigation("match.structured."+name, summary, opHandle, parameter, "$target")
	def.Parents = []string{matchStructured}
	def.Verify = func(op *ir.Op) error {
		return require.That(op.Operand(0) == op.Block().Arg(0),
			"must act on %v, the handle of the matcher around it", op.Block().Arg(0))
	}
	return def
}

func verifyMatchStructured(op *ir.Op) error {
	if body := op.Body(); body.NumArgs() != 1 || script.KindOf(body.Arg(0).Type()) != script.Ops {
		return errors.New("needs one block argument, a handle to ops")
	}
	return verifyHolds(op, op.Body().Ops(), script.Matches, "matchers")
}

func parseMatchTypes(p *asm.OpParser, _ []string) {
	if !p.Accept("(") {
		p.AddTypes("current", p.Type())
		return
	}
	p.AddTypes("current", p.Type())
	p.Expect(")")
	if !p.At("->") {
		p.Missing("'->'")
	}
	p.AddTypes("outputs", p.ArrowTypes()...)
}

func printMatchTypes(p *asm.Printer, op *ir.Op, _ []string) {
	if op.NumResults() == 0 {
		p.Type(op.Operand(0).Type())
		return
	}
	p.Signature(op.OperandTypes(), op.ResultTypes())
}
