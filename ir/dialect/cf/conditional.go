package cf

import (
	"errors"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/uses"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var condBr = control.ConditionalBranch("cf.cond_br", "Goes on in one of two blocks, by a condition.", ir.AnyType)

func addConditional(d *ir.Dialect) {
	condBr.Verify = func(op *ir.Op) error {
		if slices.Equal(op.IntsAttr(control.WeightsAttr), []int64{0, 0}) {
			return errors.New("cannot have weights that are all zero")
		}
		return control.VerifyWeights(op)
	}
	condBr.TakenSuccessor = func(_ *ir.Op, constants []ir.Attr) int {
		return slices.Index([]ir.Attr{ir.True, ir.False}, constants[0])
	}
	d.Add(condBr, rewrite.Patterns(
		knownSuccessor("SimplifyConstCondBranchPred"), passThrough("SimplifyPassThroughCondBranch"),
		identicalSuccessors, sameConditionAgain, propagateTruth, avoidUnreachable))
}

var identicalSuccessors = rewrite.Pattern{
	Name:    "SimplifyCondBranchIdenticalSuccessors",
	Summary: "Both ways lead to one block, so the branch is a jump, with selects for the values that differ.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		to, operands, others := op.Successor(0), op.SuccessorOperands(0), op.SuccessorOperands(1)
		if to != op.Successor(1) {
			return rw.Decline("%v and %v are different blocks", to, op.Successor(1))
		}
		elsewhere := func(b *ir.Block) bool { return b != op.Block() }
		if !slices.Equal(operands, others) && slices.ContainsFunc(to.Predecessors(), elsewhere) {
			return rw.Decline("the two ways pass different values, and other blocks lead to %v too", to)
		}
		for i, other := range others {
			if operands[i] != other {
				operands[i] = arith.Choose(rw, op.Named("condition"), operands[i], other)
			}
		}
		Jump(rw, to, operands...)
		return rw.Erase(op)
	},
}

var sameConditionAgain = afterTest("SimplifyCondBranchFromCondBranchOnSameCondition",
	"The branch that led here tested the same condition, so the answer is known.",
	func(rw *rewrite.Rewriter, op *ir.Op, edge *ir.Edge) rewrite.Result { return take(rw, op, edge.Index()) })

var propagateTruth = rewrite.Pattern{
	Name:    "CondBranchTruthPropagation",
	Summary: "In a block that only one way of the branch leads to, the condition is a constant.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		condition, changed := op.Named("condition"), false
		for i, b := range op.Successors() {
			if b.SinglePredecessor() != nil && b != op.Block() {
				within := uses.Among(condition, b.Ops(), func(user *ir.Op) bool { return user.Block() == b })
				changed = control.Assume(rw, within, i == 0) || changed
			}
		}
		return rules.Outcome(rw, changed, "no block that only this branch leads to uses %v", condition)
	},
}

var avoidUnreachable = rewrite.Pattern{
	Name:    "DropUnreachableCondBranch",
	Summary: "One way leads straight to ub.unreachable, so the other is always taken.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		for i, b := range op.Successors() {
			if b.First().Is(ub.Unreachable) {
				return take(rw, op, 1-i)
			}
		}
		return rw.Decline("neither successor starts with ub.unreachable")
	},
}
