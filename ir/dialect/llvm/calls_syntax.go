package llvm

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
)

// callKeywords names the enum attributes whose keywords start a call.
func callKeywords(def *ir.OpDef) []string {
	return slices.DeleteFunc([]string{"CConv", "TailCallKind"}, func(name string) bool {
		return def.AttrSpec(name) == nil
	})
}

// parseCall reads llvm.call, llvm.invoke or llvm.call_intrinsic.
func parseCall(p *asm.OpParser) {
	parseKeywords(p, callKeywords(p.Def()))
	indirect := false
	switch {
	case p.Def().AttrSpec("intrin") != nil:
		p.DeclaredAttr("intrin")
	case p.AtOperand():
		indirect = true
		p.AddOperands("callee_operands", p.Operand())
	default:
		p.DeclaredAttr("callee")
	}
	p.AddOperands("callee_operands", p.OperandList("(", ")")...)
	if len(p.Def().Successors) > 0 {
		p.Expect("to")
		p.SuccessorWithOperands("normalDestOperands")
		p.Expect("unwind")
		p.SuccessorWithOperands("unwindDestOperands")
	}
	if p.Def().AttrSpec("var_callee_type") != nil && p.Accept("vararg") {
		p.Expect("(")
		p.DeclaredAttr("var_callee_type")
		p.Expect(")")
	}
	parseBundles(p, nil)
	p.AttrDict()
	p.Expect(":")
	if indirect {
		p.AddTypes("callee_operands", p.Type())
		p.Expect(",")
	}
	s := funclike.ParseSignature(p, false)
	if len(s.Results) > 1 || slices.Contains(s.Results, voidType) {
		p.FailAt(p.Start(), "a call has one result or none, which is written ()")
	}
	p.AddTypes("callee_operands", s.Inputs...)
	p.AddTypes("result", s.Results...)
}

func printCall(p *asm.Printer, op *ir.Op) {
	printKeywords(p, op, callKeywords(op.Def()))
	p.Str(" ")
	if isIndirect(op) {
		p.Value(op.Operand(0))
	} else {
		p.Attr(cmp.Or(op.Attr("intrin"), op.Attr("callee")))
	}
	args := argumentsOf(op)
	p.Str("(")
	p.Values(args)
	p.Str(")")
	for i, keyword := range []string{" to ", " unwind "}[:op.NumSuccessors()] {
		p.Str(keyword)
		p.SuccessorWithOperands(op.Successor(i), op.SuccessorOperands(i))
	}
	if t := op.TypeAttr("var_callee_type"); t != nil {
		p.Printf(" vararg(%v)", t)
	}
	printBundles(p, op, nil)
	p.AttrDict(op, "callee", "intrin", "var_callee_type", "CConv", "TailCallKind", "op_bundle_tags", funclike.ArgAttrs,
		funclike.ResultAttrs)
	p.Str(" : ")
	if isIndirect(op) {
		p.Printf("%v, ", op.Operand(0).Type())
	}
	funclike.PrintSignature(p, op, funclike.Signature{Inputs: ir.TypesOf(args), Results: op.ResultTypes()})
	if op.NumResults() == 0 {
		p.Str(" -> ()")
	}
}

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
