package mixed

import (
	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Materialize returns the index as a value, making a constant if need be.
func (x Index) Materialize(rw *rewrite.Rewriter) *ir.Value {
	if x.Value != nil {
		return x.Value
	}
	return arith.ConstIndex(rw, x.Static)
}

// Folded returns the index as the result of a fold.
func (x Index) Folded() rewrite.Folded {
	if x.Value != nil {
		return rewrite.Folded{Value: x.Value}
	}
	return rewrite.Folded{Constant: ir.IntOf(ir.Index, x.Static)}
}

// OfValues returns a list of values.
func OfValues(values []*ir.Value) List { return lists.Map(values, Dynamic) }

// Store puts the list in an op's operand group and attribute.
func (l List) Store(op *ir.Op, group, attr string) {
	op.SetGroup(group, l.Values()...)
	op.SetAttr(attr, l.Attr(attr).Value)
}
