package control

import (
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

// The attributes of branches.
const (
	WeightsAttr  = "branch_weights"
	ValuesAttr   = "case_values"
	SegmentsAttr = "case_operand_segments"
)

// Weights declares how likely each successor is.
var Weights = ir.AttrSpec{Name: WeightsAttr, Kind: ir.DenseArrayKind(ir.I32), Optional: true}

// Destination is the format of a successor with its operands.
func Destination(block, operands string) string {
	return " $" + block + " (`(` $" + operands + "^ `:` type($" + operands + ") `)`)? "
}

// Branch declares a jump that passes values of a kind.
func Branch(name, summary string, passed ir.TypeKind, attrs ...ir.AttrSpec) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Attrs: attrs,
		Operands:   []ir.ValueSpec{ir.Variadic("destOperands", passed)},
		Successors: []ir.SuccessorSpec{{Name: "dest", Operands: "destOperands"}},
		Traits:     ir.Pure | ir.Terminator,
		Format:     Destination("dest", "destOperands") + "attr-dict",
	}
}

// ConditionalBranch declares a jump to one of two blocks.
func ConditionalBranch(name, summary string, passed ir.TypeKind, attrs ...ir.AttrSpec) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Attrs: append(attrs, Weights),
		Operands: []ir.ValueSpec{
			ir.One("condition", ir.BoolOnly), ir.Variadic("trueDestOperands", passed),
			ir.Variadic("falseDestOperands", passed),
		},
		Successors: []ir.SuccessorSpec{
			{Name: "trueDest", Operands: "trueDestOperands"}, {Name: "falseDest", Operands: "falseDestOperands"},
		},
		Traits: ir.Pure | ir.Terminator | ir.SegmentedOperands,
		Format: "$condition (`weights` `(` $branch_weights^ `)`)? `,`" + Destination("trueDest", "trueDestOperands") +
			"`,`" + Destination("falseDest", "falseDestOperands") + "attr-dict",
		Verify: VerifyWeights,
	}
}

// VerifyWeights checks that a branch has no weights, or one for each successor.
func VerifyWeights(op *ir.Op) error {
	n := len(op.IntsAttr(WeightsAttr))
	return require.That(n == 0 || n == op.NumSuccessors(), "has %d weights for %d successors", n, op.NumSuccessors())
}

// Switch declares a jump by an integer "value". Successor 0 is the default, and successor i+1 that of case i. Its
// format goes on with cases, which must set the attributes through [SetCases].
func Switch(name, summary string, tested ir.TypeKind, cases string, attrs ...ir.AttrSpec) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary,
		Operands: []ir.ValueSpec{
			ir.One("value", tested), ir.Variadic("defaultOperands", ir.AnyType),
			{Name: "caseOperands", Arity: ir.ZeroOrMore, Parts: SegmentsAttr},
		},
		Attrs: append(attrs, ir.AttrSpec{Name: SegmentsAttr, Kind: ir.DenseArrayKind(ir.I32)},
			ir.AttrSpec{Name: ValuesAttr, Kind: ir.AttrOfKind[*ir.DenseElements]("dense integers"), Optional: true}),
		Successors: []ir.SuccessorSpec{
			{Name: "defaultDestination", Operands: "defaultOperands"},
			{Name: "caseDestinations", Operands: "caseOperands", Variadic: true},
		},
		Traits: ir.Pure | ir.Terminator | ir.SegmentedOperands,
		Format: "$value `:` type($value) `,` " + cases + " attr-dict",
		Verify: verifySwitch,
	}
}

func verifySwitch(op *ir.Op) error {
	count := 0
	if values, ok := op.Attr(ValuesAttr).(*ir.DenseElements); ok {
		if t := op.Named("value").Type(); values.Type.Dims().Elem != t {
			return fmt.Errorf("tests a value of type %v, but its cases are of type %v", t, values.Type.Dims().Elem)
		}
		count = values.Len()
	}
	if count != op.NumSuccessors()-1 {
		return fmt.Errorf("has %d case values for %d case destinations", count, op.NumSuccessors()-1)
	}
	if op.Def().AttrSpec(WeightsAttr) == nil {
		return nil
	}
	return VerifyWeights(op)
}

// CaseValues returns the numbers that a switch lists.
func CaseValues(op *ir.Op) []ir.Attr {
	values := make([]ir.Attr, op.NumSuccessors()-1)
	for i := range values {
		values[i] = op.Attr(ValuesAttr).(*ir.DenseElements).At(i)
	}
	return values
}

// SetCases gives a switch, or its parser, the number of each case and how many operands that passes.
func SetCases(setAttr func(string, ir.Attr), values []ir.Attr, sizes []int64) {
	var dense ir.Attr
	if len(values) > 0 {
		dense = ir.Dense(ir.Vector([]int64{int64(len(values))}, ir.TypeOf(values[0])), values...)
	}
	setAttr(ValuesAttr, dense)
	setAttr(SegmentsAttr, ir.DenseInts(ir.I32, sizes))
}
