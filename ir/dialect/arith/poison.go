package arith

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
)

// MayBePoison reports whether v may be poison although nothing that comes from outside its function is: its arguments,
// and the results of calls and unknown ops. A rule that makes more depend on v must ask first.
func MayBePoison(v *ir.Value) bool {
	budget := 64
	return mayBePoison(v, &budget)
}

func mayBePoison(v *ir.Value, budget *int) bool {
	op := v.Op()
	if *budget--; *budget < 0 {
		return true
	}
	if op == nil {
		holder := v.Block().Parent()
		if describe := ir.LoopOf.Of(holder.Def()); describe != nil {
			loop := describe(holder)
			return len(loop.Bodies) != 1 || slices.Contains(loop.Carried, v) // A counter is not.
		}
		return !v.Block().IsEntry() || !holder.Has(ir.FunctionLike)
	}
	if constant := ir.ConstantOf(v); constant != nil {
		return ub.IsPoison(constant)
	}
	if _, known := ir.OwnEffects(op); !known && len(op.Regions()) == 0 {
		return false
	}
	return !onlyPassesPoisonOn(op) || slices.ContainsFunc(op.Operands(), func(v *ir.Value) bool { return mayBePoison(v, budget) })
}

// onlyPassesPoisonOn reports whether op is known to make no poison of its own.
func onlyPassesPoisonOn(op *ir.Op) bool {
	for _, attr := range op.Attrs() {
		if flags, ok := attr.Value.(ir.EnumAttr); ok && flags.Value != 0 || attr.Name == "isExact" {
			return false
		}
	}
	switch op.Name() {
	case "arith.shli", "arith.shrsi", "arith.shrui", "arith.fptosi", "arith.fptoui":
		return false
	}
	return op.DialectName() == "arith"
}
