package cf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/uses"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const weightsAttr = "branch_weights"

var condBr = &ir.OpDef{
	Name:    "cf.cond_br",
	Summary: "Goes on in one of two blocks, by a condition.",
	Operands: []ir.ValueSpec{
		ir.One("condition", ir.BoolOnly), ir.Variadic("trueDestOperands", ir.AnyType),
		ir.Variadic("falseDestOperands", ir.AnyType),
	},
	Attrs: []ir.AttrSpec{{Name: weightsAttr, Kind: ir.DenseArrayKind(ir.I32), Optional: true}},
	Successors: []ir.SuccessorSpec{
		{Name: "trueDest", Operands: "trueDestOperands"}, {Name: "falseDest", Operands: "falseDestOperands"},
	},
	Traits: ir.Pure | ir.Terminator | ir.SegmentedOperands,
	Format: "$condition (`weights` `(` $branch_weights^ `)`)? `,` " +
		"$trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` " +
		"$falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",
	Verify: func(op *ir.Op) error {
		switch weights := op.IntsAttr(weightsAttr); {
		case len(weights) == 0:
		case len(weights) != 2:
			return fmt.Errorf("needs a weight for each of its 2 successors, but has %d", len(weights))
		case weights[0] == 0 && weights[1] == 0:
			return errors.New("cannot have weights that are all zero")
		}
		return nil
	},
	TakenSuccessor: func(_ *ir.Op, constants []ir.Attr) int {
		return slices.Index([]ir.Attr{ir.True, ir.False}, constants[0])
	},
}

func addConditional(d *ir.Dialect) {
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

var sameConditionAgain = rewrite.Pattern{
	Name:    "SimplifyCondBranchFromCondBranchOnSameCondition",
	Summary: "The branch that led here tested the same condition, so the answer is known.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		edge := earlierTest(op)
		if edge == nil {
			return rw.Decline(noEarlierTest, op.Named("condition"))
		}
		return take(rw, op, edge.Index())
	},
}

var propagateTruth = rewrite.Pattern{
	Name:    "CondBranchTruthPropagation",
	Summary: "In a block that only one way of the branch leads to, the condition is a constant.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		changed := false
		for i, b := range op.Successors() {
			if b.SinglePredecessor() == nil || b == op.Block() {
				continue
			}
			var constant *ir.Value
			for _, use := range uses.Among(op.Named("condition"), b.Ops(),
				func(user *ir.Op) bool { return user.Block() == b }) {
				if constant == nil {
					constant, changed = arith.Const(rw, ir.Bool(i == 0)), true
				}
				rw.SetOperand(use.Owner(), use.Index(), constant)
			}
		}
		if !changed {
			return rw.Decline("no block that only this branch leads to uses %v", op.Named("condition"))
		}
		return rewrite.Applied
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
