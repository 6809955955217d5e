package cf

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// switchOp is cf.switch. Successor 0 is the default, and successor i+1 that of case i.
var switchOp = control.Switch("cf.switch", "Goes on in one of several blocks, by an integer.", ir.AnyInt,
	"custom<Cases>($case_values, $case_operand_segments)")

func addSwitch(d *ir.Dialect) {
	switchOp.TakenSuccessor = func(op *ir.Op, constants []ir.Attr) int {
		if !ir.Is[ir.IntAttr](constants[0]) {
			return -1
		}
		return slices.Index(control.CaseValues(op), constants[0]) + 1
	}
	d.Add(switchOp, asm.Directive("Cases", parseCases, printCases), rewrite.Patterns(
		onlyDefault, casesLikeDefault, knownSuccessor("SimplifyConstSwitchValue"),
		passThrough("SimplifyPassThroughSwitch"), afterCase, afterDefault))
}

func parseCases(p *asm.OpParser, _ []string) {
	t := p.TypesOf("value")[0]
	if !ir.AnyInt.Allows(t) {
		p.FailAt(p.Start(), "expected an integer type, found %v", t)
	}
	p.Expect("[", "default", ":")
	p.SuccessorWithOperands("defaultOperands")
	var values []ir.Attr
	var sizes []int64
	for p.Accept(",") {
		values = append(values, ir.IntOf(t, p.Int()))
		p.Expect(":")
		sizes = append(sizes, int64(p.SuccessorWithOperands("caseOperands")))
	}
	p.Expect("]")
	control.SetCases(p.SetAttr, values, sizes)
}

func printCases(p *asm.Printer, op *ir.Op, _ []string) {
	p.Str("[")
	p.Newline()
	p.Str("  default: ")
	p.SuccessorWithOperands(op.Successor(0), op.SuccessorOperands(0))
	for i, value := range control.CaseValues(op) {
		p.Str(",")
		p.Newline()
		n := value.(ir.IntAttr).Value
		p.Buf = append(n.AppendDecimal(append(p.Buf, "  "...), n.Width() > 64), ": "...)
		p.SuccessorWithOperands(op.Successor(i+1), op.SuccessorOperands(i+1))
	}
	if op.NumSuccessors() > 1 {
		p.Newline()
	}
	p.Str("]")
}

// dropCases removes the cases that drop picks by successor and value, and reports whether there were any.
func dropCases(rw *rewrite.Rewriter, op *ir.Op, drop func(successor int, value ir.Attr) bool) bool {
	successors := []*ir.Block{op.Successor(0)}
	var values []ir.Attr
	var operands []*ir.Value
	var sizes []int64
	for i, value := range control.CaseValues(op) {
		if !drop(i+1, value) {
			passed := op.SuccessorOperands(i + 1)
			successors, values = append(successors, op.Successor(i+1)), append(values, value)
			operands, sizes = append(operands, passed...), append(sizes, int64(len(passed)))
		}
	}
	if len(successors) == op.NumSuccessors() {
		return false
	}
	rw.Modify(op, func() {
		op.SetSuccessors(successors)
		op.SetGroup("caseOperands", operands...)
		control.SetCases(op.SetAttr, values, sizes)
	})
	return true
}

var onlyDefault = rewrite.Pattern{
	Name:    "SimplifySwitchWithOnlyDefault",
	Summary: "A switch with no cases is a jump to its default.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if op.NumSuccessors() > 1 {
			return rw.Decline("it has cases")
		}
		return take(rw, op, 0)
	},
}

var casesLikeDefault = rewrite.Pattern{
	Name:    "DropSwitchCasesThatMatchDefault",
	Summary: "A case that does what the default does need not be listed.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		dropped := dropCases(rw, op, func(i int, _ ir.Attr) bool {
			return op.Successor(i) == op.Successor(0) && slices.Equal(op.SuccessorOperands(i), op.SuccessorOperands(0))
		})
		return rules.Outcome(rw, dropped, "no case goes to %v with the default's values", op.Successor(0))
	},
}

var afterCase = afterTest("SimplifySwitchFromSwitchOnSameCondition",
	"A case of a switch on the same value led here, so the value is known.",
	func(rw *rewrite.Rewriter, op *ir.Op, edge *ir.Edge) rewrite.Result {
		if edge.Index() == 0 {
			return rw.Decline("the earlier switch came here by its default")
		}
		return take(rw, op, slices.Index(control.CaseValues(op), control.CaseValues(edge.From())[edge.Index()-1])+1)
	})

var afterDefault = afterTest("SimplifySwitchFromDefaultSwitchOnSameCondition",
	"The default of a switch on the same value led here, so the cases of that switch cannot occur.",
	func(rw *rewrite.Rewriter, op *ir.Op, edge *ir.Edge) rewrite.Result {
		excluded := map[ir.Attr]bool{}
		for _, value := range control.CaseValues(edge.From()) {
			excluded[value] = true
		}
		dropped := edge.Index() == 0 && dropCases(rw, op, func(_ int, value ir.Attr) bool { return excluded[value] })
		return rules.Outcome(rw, dropped, "the earlier switch rules out none of the cases")
	})
