// Package cf is the dialect of unstructured control flow: branches between the blocks of a region.
package cf

import (
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var br = control.Branch("cf.br", "Goes on in another block.", ir.AnyType)

var assert = &ir.OpDef{
	Name:     "cf.assert",
	Summary:  "Stops the program with a message unless a condition holds.",
	Operands: []ir.ValueSpec{ir.One("arg", ir.BoolOnly)},
	Attrs:    []ir.AttrSpec{{Name: "msg", Kind: ir.StringKind}},
	Format:   "$arg `,` $msg attr-dict",
	Effects:  ir.ExternalEffect,
}

// Dialect returns the cf dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "cf"}
	d.Add(assert, rewrite.Patterns(assertTrue))
	br.TakenSuccessor = func(*ir.Op, []ir.Attr) int { return 0 }
	d.Add(br, rewrite.Patterns(mergeSuccessor, passThrough("SimplifyPassThroughBr")))
	addConditional(d)
	addSwitch(d)
	defineMeanings(d)
	return d
})

// Jump makes a cf.br.
func Jump(rw *rewrite.Rewriter, to *ir.Block, operands ...*ir.Value) *ir.Op {
	return rw.Create(&ir.State{Def: br, Operands: operands, Successors: []*ir.Block{to}})
}

// take replaces a branch by a jump to one of its successors.
func take(rw *rewrite.Rewriter, op *ir.Op, successor int) rewrite.Result {
	Jump(rw, op.Successor(successor), op.SuccessorOperands(successor)...)
	return rw.Erase(op)
}

var assertTrue = rules.Needless("EraseTrueAssert", "An assertion of something known to be true can never fail.",
	"its condition is not known to be true", func(op *ir.Op) bool { return ir.ConstantOf(op.Operand(0)) == ir.True })

var mergeSuccessor = rewrite.Pattern{
	Name:    "SimplifyBrToBlockWithSinglePred",
	Summary: "Only this branch leads to the block, so the two blocks become one.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		from, to, operands := op.Block(), op.Successor(0), op.Operands()
		switch {
		case to.SinglePredecessor() == nil:
			return rw.Decline("other branches lead to %v too", to)
		case to == from, feedsItself(op):
			return rw.Decline("%v is part of a loop that nothing enters", to)
		case from.SinglePredecessor() != nil && from.SinglePredecessor().Last().Is(op.Def()) && isLong(to):
			return rw.Decline("%v is long, and moves only once if this block first joins the one before it", to)
		}
		rw.Erase(op)
		rw.InlineBlock(to, from, nil, operands...)
		return rewrite.Applied
	},
}

// feedsItself reports whether a branch, the only one into its successor, passes a value that comes from that block's
// arguments. Joining the blocks would define a value in terms of itself. The search is bounded, to keep the pass
// linear; the driver ends on a longer cycle too.
func feedsItself(branch *ir.Op) bool {
	const mostVisited = 128
	to := branch.Successor(0)
	if branch.Block().IsEntry() {
		return false
	}
	if slices.ContainsFunc(branch.Operands(), func(v *ir.Value) bool { return v.Block() == to }) {
		return true
	}
	reached := to.Args()
	for i, visited := 0, 0; i < len(reached); i++ {
		for use := range reached[i].Uses() {
			user := use.Owner()
			for user.ParentRegion() != to.Region() {
				user = user.Parent()
			}
			visited++
			if user == branch || visited == mostVisited {
				return user == branch
			}
			if user.NumResults() > 0 && !slices.Contains(reached, user.Result(0)) {
				reached = append(reached, user.Results()...)
			}
		}
	}
	return false
}

// long is the length from which a block, or a chain of them, is worth handling in the cheapest order.
const long = 64

func isLong(b *ir.Block) bool {
	op := b.First()
	for i := 0; i < long && op != nil; i++ {
		op = op.Next()
	}
	return op != nil
}

// onlyJumps reports whether b holds nothing but a cf.br.
func onlyJumps(b *ir.Block) bool { return b.First().Is(br) }

// skippable reports whether b only hands its arguments on, and is not on the way to an endless loop of such blocks.
func skippable(b *ir.Block) bool {
	if !onlyJumps(b) {
		return false
	}
	for _, arg := range b.Args() {
		if slices.ContainsFunc(arg.Users(), func(user *ir.Op) bool { return user != b.First() }) {
			return false
		}
	}
	return jumpsFrom(b) != nil
}

// jumpsFrom returns the branches of the blocks, from b on, that only jump. It is nil if they never come to an end.
func jumpsFrom(b *ir.Block) (jumps []*ir.Op) {
	for ; onlyJumps(b); b = b.First().Successor(0) {
		if len(jumps) > 0 && jumps[len(jumps)/2] == b.First() {
			return nil
		}
		jumps = append(jumps, b.First())
	}
	return jumps
}

// bypass sends a branch straight on from each successor that can be skipped.
func bypass(rw *rewrite.Rewriter, op *ir.Op) {
	rw.Modify(op, func() {
		op.EditSuccessorOperands(func(i int, passed []*ir.Value) []*ir.Value {
			b := op.Successor(i)
			if !skippable(b) {
				return passed
			}
			var m ir.Mapping
			m.MapAll(b.Args(), passed)
			operands := b.First().Operands()
			for j, v := range operands {
				operands[j] = m.Lookup(v)
			}
			op.SetSuccessor(i, b.First().Successor(0))
			return operands
		})
	})
}

func passThrough(name string) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "A successor does nothing but branch on, so this branch goes straight there.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			if !slices.ContainsFunc(op.Successors(), skippable) {
				return rw.Decline("no successor merely branches on to a block that does something")
			}
			for _, b := range op.Successors() {
				// From its end, the whole chain takes one step for each link.
				if jumps := jumpsFrom(b); len(jumps) > long {
					for _, jump := range slices.Backward(jumps) {
						bypass(rw, jump)
					}
				}
			}
			bypass(rw, op)
			return rewrite.Applied
		},
	}
}

// afterTest is a pattern for a branch in a block whose only edge leaves an op of the same kind on the same value.
func afterTest(name, summary string, apply func(*rewrite.Rewriter, *ir.Op, *ir.Edge) rewrite.Result) rewrite.Pattern {
	return rewrite.Pattern{Name: name, Summary: summary, Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if op.Block().SinglePredecessor() != nil {
			for edge := range op.Block().Edges() {
				if from := edge.From(); from != op && from.Is(op.Def()) && from.Operand(0) == op.Operand(0) {
					return apply(rw, op, edge)
				}
			}
		}
		return rw.Decline("this block is not reached only from another such branch on %v", op.Operand(0))
	}}
}

// knownSuccessor replaces a branch on a constant.
func knownSuccessor(name string) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "The branch tests a constant, so it always goes the same way.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			taken := op.Def().TakenSuccessor(op, []ir.Attr{ir.ConstantOf(op.Operand(0))})
			if taken < 0 {
				return rw.Decline("%v is not a constant", op.Operand(0))
			}
			return take(rw, op, taken)
		},
	}
}
