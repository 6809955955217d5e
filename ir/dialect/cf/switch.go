package cf

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const (
	valuesAttr   = "case_values"
	segmentsAttr = "case_operand_segments"
)

// switchOp is cf.switch. Successor 0 is the default, and successor i+1 that of case i.
var switchOp = &ir.OpDef{
	Name:    "cf.switch",
	Summary: "Goes on in one of several blocks, by an integer.",
	Operands: []ir.ValueSpec{
		ir.One("flag", ir.AnyInt), ir.Variadic("defaultOperands", ir.AnyType),
		{Name: "caseOperands", Arity: ir.ZeroOrMore, Parts: segmentsAttr},
	},
	Attrs: []ir.AttrSpec{
		{Name: valuesAttr, Kind: ir.AttrOfKind[*ir.DenseElements]("dense integers"), Optional: true},
		{Name: segmentsAttr, Kind: ir.DenseArrayKind(ir.I32)},
	},
	Successors: []ir.SuccessorSpec{
		{Name: "defaultDestination", Operands: "defaultOperands"},
		{Name: "caseDestinations", Operands: "caseOperands", Variadic: true},
	},
	Traits: ir.Pure | ir.Terminator | ir.SegmentedOperands,
	Verify: func(op *ir.Op) error {
		count := 0
		if values, ok := op.Attr(valuesAttr).(*ir.DenseElements); ok {
			if t := op.Named("flag").Type(); values.Type.Dims().Elem != t {
				return fmt.Errorf("tests a value of type %v, but its cases are of type %v", t, values.Type.Dims().Elem)
			}
			count = values.Len()
		}
		if count != op.NumSuccessors()-1 {
			return fmt.Errorf("has %d case values for %d case destinations", count, op.NumSuccessors()-1)
		}
		return nil
	},
	TakenSuccessor: func(op *ir.Op, constants []ir.Attr) int {
		if !ir.Is[ir.IntAttr](constants[0]) {
			return -1
		}
		return slices.Index(caseValues(op), constants[0]) + 1
	},
}

func addSwitch(d *ir.Dialect) {
	d.Add(switchOp, asm.Custom(parseSwitch, printSwitch), rewrite.Patterns(
		onlyDefault, casesLikeDefault, knownSuccessor("SimplifyConstSwitchValue"),
		passThrough("SimplifyPassThroughSwitch"),
		afterCase, afterDefault))
}

func caseValues(op *ir.Op) []ir.Attr {
	values := make([]ir.Attr, op.NumSuccessors()-1)
	for i := range values {
		values[i] = op.Attr(valuesAttr).(*ir.DenseElements).At(i)
	}
	return values
}

func denseCases(t ir.Type, values []ir.Attr) ir.Attr {
	if len(values) == 0 {
		return nil
	}
	return ir.Dense(ir.Vector([]int64{int64(len(values))}, t), values...)
}

func parseSwitch(p *asm.OpParser) {
	p.AddOperands("flag", p.Operand())
	p.Expect(":")
	t := asm.TypeOf[*ir.IntType](p.Parser, "an integer type")
	p.AddTypes("flag", t)
	p.Expect(",", "[", "default", ":")
	p.SuccessorWithOperands("defaultOperands")
	var values []ir.Attr
	var sizes []int64
	for p.Accept(",") {
		values = append(values, ir.IntOf(t, p.Int()))
		p.Expect(":")
		sizes = append(sizes, int64(p.SuccessorWithOperands("caseOperands")))
	}
	p.Expect("]")
	p.SetAttr(valuesAttr, denseCases(t, values))
	p.SetAttr(segmentsAttr, ir.DenseInts(ir.I32, sizes))
	p.AttrDict()
}

func printSwitch(p *asm.Printer, op *ir.Op) {
	p.Str(" ")
	p.Value(op.Named("flag"))
	p.Printf(" : %v, [", op.Named("flag").Type())
	p.Newline()
	p.Str("  default: ")
	p.SuccessorWithOperands(op.Successor(0), op.SuccessorOperands(0))
	for i, value := range caseValues(op) {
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
	p.AttrDict(op, valuesAttr, segmentsAttr)
}

// dropCases removes the cases that drop picks by successor and value, and reports whether there were any.
func dropCases(rw *rewrite.Rewriter, op *ir.Op, drop func(successor int, value ir.Attr) bool) bool {
	successors := []*ir.Block{op.Successor(0)}
	var values []ir.Attr
	var operands []*ir.Value
	var sizes []int64
	for i, value := range caseValues(op) {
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
		op.SetAttr(valuesAttr, denseCases(op.Named("flag").Type(), values))
		op.SetAttr(segmentsAttr, ir.DenseInts(ir.I32, sizes))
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
		if !dropCases(rw, op, func(i int, _ ir.Attr) bool {
			return op.Successor(i) == op.Successor(0) && slices.Equal(op.SuccessorOperands(i), op.SuccessorOperands(0))
		}) {
			return rw.Decline("no case goes to %v with the default's values", op.Successor(0))
		}
		return rewrite.Applied
	},
}

var afterCase = rewrite.Pattern{
	Name:    "SimplifySwitchFromSwitchOnSameCondition",
	Summary: "A case of a switch on the same value led here, so the value is known.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		switch edge := earlierTest(op); {
		case edge == nil:
			return rw.Decline(noEarlierTest, op.Named("flag"))
		case edge.Index() == 0:
			return rw.Decline("the earlier switch came here by its default")
		default:
			return take(rw, op, slices.Index(caseValues(op), caseValues(edge.From())[edge.Index()-1])+1)
		}
	},
}

var afterDefault = rewrite.Pattern{
	Name:    "SimplifySwitchFromDefaultSwitchOnSameCondition",
	Summary: "The default of a switch on the same value led here, so the cases of that switch cannot occur.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		edge := earlierTest(op)
		if edge == nil {
			return rw.Decline(noEarlierTest, op.Named("flag"))
		}
		excluded := map[ir.Attr]bool{}
		for _, value := range caseValues(edge.From()) {
			excluded[value] = true
		}
		if edge.Index() != 0 || !dropCases(rw, op, func(_ int, value ir.Attr) bool { return excluded[value] }) {
			return rw.Decline("the earlier switch rules out none of the cases")
		}
		return rewrite.Applied
	},
}
