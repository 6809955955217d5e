// Package control has what the conditionals, loops and branches of several dialects share: their flow of values
// (regions.go), their syntax (syntax.go), and the declarations of branches (branches.go).
package control

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Yield declares a terminator that hands all its operands to the op that holds it, which may be limited to parents.
func Yield(name, summary string, verify func(*ir.Op) error, parents ...string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Verify: verify, Parents: parents,
		Operands: []ir.ValueSpec{ir.Variadic("operands", ir.AnyType)},
		Traits:   ir.Pure | ir.Terminator | ir.ReturnLike,
		Format:   "attr-dict ($operands^ `:` type($operands))?",
	}
}

// Inline moves a block's ops, less its terminator, to just before next. It returns that terminator's operands.
func Inline(rw *rewrite.Rewriter, b *ir.Block, next *ir.Op, args ...*ir.Value) []*ir.Value {
	terminator := b.Last()
	rw.InlineBlock(b, next.Block(), next, args...)
	values := terminator.Operands()
	rw.Erase(terminator)
	return values
}

// ReplaceByRegion puts the body of one of op's regions in its place.
func ReplaceByRegion(rw *rewrite.Rewriter, op *ir.Op, r *ir.Region, args ...*ir.Value) rewrite.Result {
	if r.Empty() {
		return rw.Erase(op)
	}
	return rw.Replace(op, Inline(rw, r.Entry(), op, args...)...)
}

// ChoiceFlow is the flow of an op that runs one of its regions, once. Chosen, which may be nil, returns that region,
// or nil if the constant, which is the op's first operand, does not decide.
func ChoiceFlow(chosen func(op *ir.Op, constant ir.Attr) *ir.Region) ir.Attachment {
	return ir.RegionFlow.Attach(func(op, from *ir.Op, constants []ir.Attr) []ir.Transfer {
		if from != op {
			return []ir.Transfer{{Sources: from.UsesIn(0, from.NumOperands()), Targets: op.Results()}}
		}
		regions := op.Regions()
		if chosen != nil && len(constants) > 0 && chosen(op, constants[0]) != nil {
			regions = []*ir.Region{chosen(op, constants[0])}
		}
		transfers := make([]ir.Transfer, len(regions))
		for i, r := range regions {
			if !r.Empty() {
				transfers[i].To = r
			}
		}
		return transfers
	})
}

// carried returns the last operands of a loop or its terminator, one for each result of the loop.
func carried(loop, from *ir.Op) []*ir.Use {
	return from.UsesIn(from.NumOperands()-loop.NumResults(), loop.NumResults())
}

// CountedFlow is the flow of a loop with one counter, which carries its last operands to its results: first into the
// body, and then out of the loop.
func CountedFlow(op, from *ir.Op, _ []ir.Attr) []ir.Transfer {
	sources := carried(op, from)
	return []ir.Transfer{
		{To: op.Region(0), Sources: sources, Targets: op.Body().Args()[1:]}, {Sources: sources, Targets: op.Results()},
	}
}

// CountedLoop describes such a loop.
func CountedLoop(op *ir.Op, runs, ends bool) ir.Loop {
	return ir.Loop{
		Bodies: op.Regions(), Counters: op.Body().Args()[:1], Runs: runs, Ends: ends,
		Inits: carried(op, op), Carried: op.Body().Args()[1:], Yielded: carried(op, op.Body().Last()),
		Results: op.Results(),
	}
}

// Assume gives some uses of a condition the constant that it is known to be there, and reports whether there were any.
func Assume(rw *rewrite.Rewriter, uses []*ir.Use, truth bool) bool {
	if len(uses) == 0 {
		return false
	}
	constant := arith.Const(rw, ir.Bool(truth))
	for _, use := range uses {
		rw.SetOperand(use.Owner(), use.Index(), constant)
	}
	return true
}
