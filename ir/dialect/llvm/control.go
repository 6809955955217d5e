package llvm

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
)

var loopHints = ir.AttrSpec{Name: "loop_annotation", Kind: recordKind("loop_annotation"), Optional: true}

var (
	brOp     = control.Branch("llvm.br", "Jumps to a block.", anyType, loopHints)
	condBrOp = control.ConditionalBranch("llvm.cond_br", "Jumps to one of two blocks by a condition.",
		anyType, loopHints)
	switchOp = control.Switch("llvm.switch", "Jumps to the block listed for an integer, or to a default.",
		ir.SignlessInt, control.Destination("defaultDestination", "defaultOperands")+"custom<Cases>($case_values)",
		control.Weights)
)

var indirectBrOp = &ir.OpDef{
	Name: "llvm.indirectbr", Summary: "Jumps to the block at an address.",
	Operands: []ir.ValueSpec{
		ir.One("addr", anyPointer), {Name: "succOperands", Arity: ir.ZeroOrMore, Parts: "indbr_operand_segments"},
	},
	Successors: []ir.SuccessorSpec{{Name: "successors", Operands: "succOperands", Variadic: true}},
	Attrs:      required(int32List, "indbr_operand_segments"), Traits: ir.Pure | ir.Terminator,
	Format: "$addr `:` type($addr) `,` custom<Targets>() attr-dict",
}

var returnOp = &ir.OpDef{
	Name: "llvm.return", Summary: "Leaves the function.",
	Operands: []ir.ValueSpec{ir.Optional("arg", anyType)}, Traits: ir.Pure | ir.Terminator | ir.ReturnLike,
	Format: "attr-dict ($arg^ `:` type($arg))?",
	Verify: func(op *ir.Op) error {
		function := op.Enclosing(ir.FunctionLike)
		if !function.Is(funcOp) {
			return nil
		}
		return funclike.VerifyReturn(op, function, signatureOf(function).results())
	},
}

var unreachableOp = &ir.OpDef{
	Name: "llvm.unreachable", Summary: "Marks a place that is never reached.", Traits: ir.Terminator,
	Format: "attr-dict",
}

func registerControl(d *ir.Dialect) {
	d.Add(brOp)
	d.Add(condBrOp)
	d.Add(switchOp, asm.Directive("Cases", parseCases, printCases))
	d.Add(indirectBrOp, asm.Directive("Targets", parseTargets, printTargets))
	d.Add(returnOp)
	d.Add(unreachableOp)
	d.Add(&ir.OpDef{
		Name: "llvm.blocktag", Summary: "Names its block, so that its address can be taken.",
		Attrs: required(recordKind("blocktag"), "tag"), Format: "$tag attr-dict",
	})
}

func parseCases(p *asm.OpParser, _ []string) {
	t := p.TypesOf("value")[0]
	if !ir.IsSignlessInt(t) {
		p.FailAt(p.Start(), "a switch needs a signless integer, not %v", t)
	}
	var cases []ir.Attr
	var sizes []int64
	p.List("[", "]", func() {
		cases = append(cases, parseInteger(p.Parser, t))
		p.Expect(":")
		sizes = append(sizes, int64(p.SuccessorWithOperands("caseOperands")))
	})
	control.SetCases(p.SetAttr, cases, sizes)
}

func printCases(p *asm.Printer, op *ir.Op, _ []string) {
	cases := control.CaseValues(op)
	printSuccessors(p, op, 1, func(i int) {
		p.Str("  ")
		p.Buf = cases[i].(ir.IntAttr).Value.AppendDecimal(p.Buf, true)
		p.Str(": ")
	})
}

func parseTargets(p *asm.OpParser, _ []string) {
	var sizes []int64
	p.List("[", "]", func() { sizes = append(sizes, int64(p.SuccessorWithOperands("succOperands"))) })
	p.SetAttr("indbr_operand_segments", ir.DenseInts(ir.I32, sizes))
}

func printTargets(p *asm.Printer, op *ir.Op, _ []string) { printSuccessors(p, op, 0, func(int) {}) }

// printSuccessors writes the successors from first on in brackets, each on a line that label starts.
func printSuccessors(p *asm.Printer, op *ir.Op, first int, label func(i int)) {
	p.Str("[")
	for i := first; i < op.NumSuccessors(); i++ {
		if i > first {
			p.Str(",")
		}
		p.Newline()
		label(i - first)
		p.SuccessorWithOperands(op.Successor(i), op.SuccessorOperands(i))
	}
	p.Newline()
	p.Str("]")
}
