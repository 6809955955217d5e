package llvm

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

var (
	withLoopHints = optional(recordKind("loop_annotation"), "loop_annotation")
	withWeights   = optional(int32List, "branch_weights")
)

// destination is the syntax of a successor with its operands.
func destination(block, operands string) string {
	return " $" + block + " (`(` $" + operands + "^ `:` type($" + operands + ") `)`)? "
}

var brOp = &ir.OpDef{
	Name: "llvm.br", Summary: "Jumps to a block.",
	Operands:   []ir.ValueSpec{ir.Variadic("destOperands", anyType)},
	Successors: []ir.SuccessorSpec{{Name: "dest", Operands: "destOperands"}},
	Attrs:      withLoopHints, Traits: ir.Pure | ir.Terminator,
	Format: destination("dest", "destOperands") + "attr-dict",
}

var condBrOp = &ir.OpDef{
	Name: "llvm.cond_br", Summary: "Jumps to one of two blocks by a condition.",
	Operands: []ir.ValueSpec{
		ir.One("condition", ir.BoolOnly), ir.Variadic("trueDestOperands", anyType),
		ir.Variadic("falseDestOperands", anyType),
	},
	Successors: []ir.SuccessorSpec{
		{Name: "trueDest", Operands: "trueDestOperands"}, {Name: "falseDest", Operands: "falseDestOperands"},
	},
	Attrs: slices.Concat(withWeights, withLoopHints), Traits: ir.Pure | ir.Terminator | ir.SegmentedOperands,
	Format: "$condition (`weights` `(` $branch_weights^ `)`)? `,`" + destination("trueDest", "trueDestOperands") +
		"`,`" + destination("falseDest", "falseDestOperands") + "attr-dict",
	Verify: verifyWeights,
}

var switchOp = &ir.OpDef{
	Name: "llvm.switch", Summary: "Jumps to the block listed for an integer, or to a default.",
	Operands: []ir.ValueSpec{
		ir.One("value", ir.SignlessInt), ir.Variadic("defaultOperands", ir.AnyType),
		{Name: "caseOperands", Arity: ir.ZeroOrMore, Parts: "case_operand_segments"},
	},
	Successors: []ir.SuccessorSpec{
		{Name: "defaultDestination", Operands: "defaultOperands"},
		{Name: "caseDestinations", Operands: "caseOperands", Variadic: true},
	},
	Attrs: slices.Concat(optional(ir.AttrOfKind[*ir.DenseElements]("dense integers"), "case_values"),
		required(int32List, "case_operand_segments"), withWeights),
	Traits: ir.Pure | ir.Terminator | ir.SegmentedOperands,
	Format: "$value `:` type($value) `,`" + destination("defaultDestination",
		"defaultOperands") + "custom<Cases>($case_values) attr-dict",
	Verify: func(op *ir.Op) error {
		listed := 0
		if cases, ok := op.Attr("case_values").(*ir.DenseElements); ok {
			listed = cases.Len()
			if ir.ElemOf(cases.Type) != op.Named("value").Type() {
				return fmt.Errorf("needs cases of type %v, not %v", op.Named("value").Type(), ir.ElemOf(cases.Type))
			}
		}
		if listed != op.NumSuccessors()-1 {
			return fmt.Errorf("has %d cases, but %d blocks for them", listed, op.NumSuccessors()-1)
		}
		return verifyWeights(op)
	},
}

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
		if got, want := op.OperandTypes(), signatureOf(function).results(); !slices.Equal(got, want) {
			return fmt.Errorf("returns %v, but @%s is declared to return %v", got, function.SymbolName(), want)
		}
		return nil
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

func verifyWeights(op *ir.Op) error {
	if n := len(op.IntsAttr("branch_weights")); n > 0 && n != op.NumSuccessors() {
		return fmt.Errorf("has %d weights for %d successors", n, op.NumSuccessors())
	}
	return nil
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
	if len(cases) > 0 {
		p.SetAttr("case_values", ir.Dense(ir.Vector([]int64{int64(len(cases))}, t), cases...))
	}
	p.SetAttr("case_operand_segments", ir.DenseInts(ir.I32, sizes))
}

func printCases(p *asm.Printer, op *ir.Op, _ []string) {
	cases, _ := op.Attr("case_values").(*ir.DenseElements)
	printSuccessors(p, op, 1, func(i int) {
		p.Str("  ")
		p.Buf = cases.At(i).(ir.IntAttr).Value.AppendDecimal(p.Buf, true)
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
