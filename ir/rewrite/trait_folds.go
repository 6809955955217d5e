package rewrite

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

var constantsLast = Fold{
	Name:    "ConstantsLast",
	Summary: "The order of the operands does not matter, so constants go last, where other rules look for them.",
	Apply: func(f *Folding, op *ir.Op) Result {
		first := slices.IndexFunc(f.Constants, func(a ir.Attr) bool { return a != nil })
		if first < 0 || !slices.Contains(f.Constants[first:], nil) {
			return f.Decline("no constant comes before another kind of operand")
		}
		return f.InPlace(func() {
			operands := make([]*ir.Value, 0, op.NumOperands())
			for _, constant := range [...]bool{false, true} {
				for i, a := range f.Constants {
					if (a != nil) == constant {
						operands = append(operands, op.Operand(i))
					}
				}
			}
			for i, v := range operands {
				if op.Operand(i) != v {
					op.SetOperand(i, v)
				}
			}
		})
	},
}

var idempotent = Fold{
	Name:    "Idempotent",
	Summary: "Applying this op to its own result, or to one value twice, changes nothing.",
	Apply: func(f *Folding, op *ir.Op) Result {
		x := op.Operand(0)
		switch {
		case op.NumOperands() == 1 && x.DefinedBy(op.Def()) == nil:
			return f.Decline("%v does not come from the same kind of op", x)
		case op.NumOperands() > 1 && op.Operand(1) != x:
			return f.Decline("%v and %v are different values", x, op.Operand(1))
		}
		return f.Value(x)
	},
}

var involution = Fold{
	Name:    "Involution",
	Summary: "Applying this op twice gives the original value back.",
	Apply: func(f *Folding, op *ir.Op) Result {
		inner := op.Operand(0).DefinedBy(op.Def())
		if inner == nil {
			return f.Decline("%v does not come from the same kind of op", op.Operand(0))
		}
		return f.Value(inner.Operand(0))
	},
}
