package bufferization

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/memref"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// setFreed gives a dealloc other memrefs to free.
func setFreed(rw *rewrite.Rewriter, op *ir.Op, memrefs, conditions []*ir.Value) rewrite.Result {
	rw.Modify(op, func() {
		op.SetGroup("memrefs", memrefs...)
		op.SetGroup("conditions", conditions...)
	})
	return rewrite.Applied
}

// split returns the memrefs of a dealloc that fail a test, with their conditions, and those that pass it.
func split(op *ir.Op, drop func(buffer, condition *ir.Value) bool) (kept, conditions, dropped []*ir.Value) {
	all := op.Group("conditions")
	for i, buffer := range op.Group("memrefs") {
		if drop(buffer, all[i]) {
			dropped = append(dropped, buffer)
		} else {
			kept, conditions = append(kept, buffer), append(conditions, all[i])
		}
	}
	return kept, conditions, dropped
}

// distinct returns the values without repeats, and where each went.
func distinct(values []*ir.Value) (once []*ir.Value, place map[*ir.Value]int) {
	place = map[*ir.Value]int{}
	for _, v := range values {
		if _, seen := place[v]; !seen {
			place[v], once = len(once), append(once, v)
		}
	}
	return once, place
}

var mergeFreed = rewrite.Pattern{
	Name:    "DeallocRemoveDuplicateDeallocMemrefs",
	Summary: "A memref that is listed twice is freed if either condition holds.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		memrefs := op.Group("memrefs")
		once, place := distinct(memrefs)
		if len(once) == len(memrefs) {
			return rw.Decline("it frees no memref twice")
		}
		merged := make([]*ir.Value, len(once))
		for i, condition := range op.Group("conditions") {
			if earlier := merged[place[memrefs[i]]]; earlier != nil && earlier != condition {
				condition = arith.Binary(rw, arith.OrI, earlier, condition)
			}
			merged[place[memrefs[i]]] = condition
		}
		return setFreed(rw, op, once, merged)
	},
}

var mergeRetained = rewrite.Pattern{
	Name:    "DeallocRemoveDuplicateRetainedMemrefs",
	Summary: "A memref need be retained only once.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		retained := op.Group("retained")
		once, place := distinct(retained)
		if len(once) == len(retained) {
			return rw.Decline("it retains no memref twice")
		}
		merged := rw.Create(&ir.State{
			Def: dealloc, Types: conditionTypes(len(once)),
			Groups: [][]*ir.Value{op.Group("memrefs"), op.Group("conditions"), once},
		})
		results := make([]*ir.Value, len(retained))
		for i, v := range retained {
			results[i] = merged.Result(place[v])
		}
		return rw.Replace(op, results...)
	},
}

var eraseEmptyDealloc = rewrite.Pattern{
	Name:    "EraseEmptyDealloc",
	Summary: "A dealloc with nothing to free spares nothing.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if len(op.Group("memrefs")) > 0 {
			return rw.Decline("it may free %v", op.Named("memrefs"))
		}
		if op.NumResults() == 0 {
			return rw.Erase(op)
		}
		return rw.Replace(op, slices.Repeat([]*ir.Value{arith.Const(rw, ir.Bool(false))}, op.NumResults())...)
	},
}

var dropNeverFreed = rewrite.Pattern{
	Name:    "EraseAlwaysFalseDealloc",
	Summary: "A memref whose condition is false is not freed.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		kept, conditions, dropped := split(op, func(_, condition *ir.Value) bool {
			return ir.ConstantOf(condition) == ir.Bool(false)
		})
		if len(dropped) == 0 {
			return rw.Decline("no condition is the constant false")
		}
		return setFreed(rw, op, kept, conditions)
	},
}

var freeAllocationItself = rewrite.Pattern{
	Name:    "SkipExtractMetadataOfAlloc",
	Summary: "An allocation is its own base buffer.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		memrefs := op.Group("memrefs")
		for i, buffer := range memrefs {
			base := buffer.DefinedBy(memref.ExtractStridedMetadata)
			if base != nil && ir.IsAllocation(base.Operand(0)) {
				memrefs[i] = base.Operand(0)
			}
		}
		if slices.Equal(memrefs, op.Group("memrefs")) {
			return rw.Decline("it frees no base buffer of an allocation")
		}
		return setFreed(rw, op, memrefs, op.Group("conditions"))
	},
}

var dropUnusedAllocation = rewrite.Pattern{
	Name:    "RemoveAllocDeallocPairWhenNoOtherUsers",
	Summary: "A buffer that is only allocated and freed is not needed.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		kept, conditions, dropped := split(op, func(buffer, _ *ir.Value) bool {
			if !buffer.HasOneUse() || !ir.IsAllocation(buffer) || buffer.Op().NumResults() != 1 {
				return false
			}
			effects, _ := ir.OwnEffects(buffer.Op())
			return len(effects) == 1
		})
		if len(dropped) == 0 {
			return rw.Decline("each memref has other uses, or is no allocation")
		}
		setFreed(rw, op, kept, conditions)
		for _, buffer := range dropped {
			rw.Erase(buffer.Op())
		}
		return rewrite.Applied
	},
}
