package access

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// SkipCast folds away the memref.cast through which an op reaches a buffer.
var SkipCast = rewrite.Fold{
	Name:    "FoldMemRefCast",
	Summary: "An access through a cast can use the buffer that was cast.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		first := max(op.Def().OperandIndex("memref"), 0) // A value that is stored comes before, and must keep its type.
		for i := first; i < op.NumOperands(); i++ {
			source := ir.Uncast(op.Operand(i))
			if source != nil && ir.RankedMemRef.Allows(source.Type()) {
				return f.InPlace(func() { op.SetOperand(i, source) })
			}
		}
		return f.Decline("no operand is a cast of a memref of known rank")
	},
}
