package llvm

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
)

// The parts of the formats of calls.
const (
	calleeFormat  = "custom<Callee>($callee) "
	varargFormat  = "(`vararg` `(` $var_callee_type^ `)`)? "
	callEndFormat = "`` custom<Bundles>($op_bundle_tags) attr-dict `:` custom<Types>($arg_attrs, $res_attrs)"
)

// callee reads and prints the symbol or pointer that is called, and the arguments.
var callee = asm.Directive("Callee",
	func(p *asm.OpParser, _ []string) {
		if p.AtOperand() {
			p.AddOperands("callee_operands", p.Operand())
		} else {
			p.DeclaredAttr("callee")
		}
		p.AddOperands("callee_operands", p.OperandList("(", ")")...)
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		if isIndirect(op) {
			p.Value(op.Operand(0))
		} else {
			p.Attr(op.Attr("callee"))
		}
		p.Str("(")
		p.Values(argumentsOf(op))
		p.Str(")")
	})

// callTypes reads and prints the signature, after the type of the pointer if the call goes through one.
var callTypes = asm.Directive("Types",
	func(p *asm.OpParser, _ []string) {
		if p.AttrNamed("callee") == nil && p.AttrNamed("intrin") == nil {
			p.AddTypes("callee_operands", p.Type())
			p.Expect(",")
		}
		s := funclike.ParseSignature(p, false)
		if len(s.Results) > 1 || slices.Contains(s.Results, voidType) {
			p.FailAt(p.Start(), "a call has one result or none, which is written ()")
		}
		p.AddTypes("callee_operands", s.Inputs...)
		p.AddTypes("result", s.Results...)
	},
	func(p *asm.Printer, op *ir.Op, _ []string) {
		if isIndirect(op) {
			p.Printf("%v, ", op.Operand(0).Type())
		}
		s := funclike.Signature{Inputs: ir.TypesOf(argumentsOf(op)), Results: op.ResultTypes()}
		funclike.PrintSignature(p, op, s)
		if op.NumResults() == 0 {
			p.Str(" -> ()")
		}
	})

var bundles = asm.Directive("Bundles", parseBundles, printBundles)

// parseBundles reads ["tag"(%a : i32), ...], if that comes next.
func parseBundles(p *asm.OpParser, _ []string) {
	var tags []ir.Attr
	var sizes []int64
	if p.At("[") {
		p.List("[", "]", func() {
			tags = append(tags, ir.String(p.StringLiteral()))
			p.Expect("(")
			operands := p.Operands()
			if len(operands) > 0 {
				p.Expect(":")
				p.AddOperands(bundleOperands.Name, operands...)
				p.AddTypes(bundleOperands.Name, p.Types()...)
			}
			p.Expect(")")
			sizes = append(sizes, int64(len(operands)))
		})
	}
	p.SetAttr("op_bundle_sizes", ir.DenseInts(ir.I32, sizes))
	if len(tags) > 0 {
		p.SetAttr("op_bundle_tags", ir.Array(tags...))
	}
}

func printBundles(p *asm.Printer, op *ir.Op, _ []string) {
	tags := bundleTags(op)
	if len(tags) == 0 {
		return
	}
	operands, sizes := op.Group(bundleOperands.Name), op.IntsAttr("op_bundle_sizes")
	p.Str(" [")
	p.List(len(tags), func(i int) {
		p.Printf("%v(", tags[i])
		if bundle := operands[:sizes[i]]; len(bundle) > 0 {
			p.Values(bundle)
			p.Str(" : ")
			p.Types(ir.TypesOf(bundle))
		}
		p.Str(")")
		operands = operands[sizes[i]:]
	})
	p.Str("]")
}

func parseClauses(p *asm.OpParser, args []string) {
	for p.Accept("(") {
		if !p.Accept("filter") {
			p.Expect("catch")
		}
		p.AddOperands(args[0], p.Operand())
		p.Expect(":")
		p.AddTypes(args[0], p.Type())
		p.Expect(")")
	}
}

func printClauses(p *asm.Printer, op *ir.Op, _ []string) {
	for _, clause := range op.Operands() {
		if ir.Is[arrayType](clause.Type()) {
			p.Str(" (filter ")
		} else {
			p.Str(" (catch ")
		}
		p.Value(clause)
		p.Printf(" : %v)", clause.Type())
	}
}
