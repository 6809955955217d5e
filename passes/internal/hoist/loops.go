// Package hoist moves work that does not change from one iteration to the next out of loops. It knows ops only by
// their interfaces, so it serves every dialect.
//
// Start with loops.go, the simplest of the three passes. motion.go has what they share: above all, that nothing which
// may trap or never end moves to where it would not have run.
package hoist

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Loops is --loop-invariant-code-motion.
var Loops = hoistInvariant.complete(&pass.Pass{
	Name:    "loop-invariant-code-motion",
	Summary: "Moves ops that give the same result in every iteration out of their loop.",
}, fromLoop)

// FromLoop moves the invariant ops of one loop to just before it, each as a step.
func FromLoop(rw *rewrite.Rewriter, loop *ir.Op) { fromLoop(newMotion(rw, loop)) }

func fromLoop(m *motion) {
	pattern := hoistInvariant.in(m)
	for _, body := range m.Bodies {
		var queue []*ir.Op
		for b := range body.Blocks() {
			queue = slices.AppendSeq(queue, b.Ops())
		}
		for i := 0; i < len(queue); i++ {
			op := queue[i]
			if op.ParentRegion() != body || !m.rw.Try(pattern, op).OK() {
				continue
			}
			for result := range op.NumResults() {
				for use := range op.Result(result).Uses() {
					if use.Owner().ParentRegion() == body {
						queue = append(queue, use.Owner())
					}
				}
			}
		}
	}
}

var hoistInvariant = rule{
	name:    "HoistLoopInvariant",
	summary: "An op that has no effect, cannot trap and uses only values from outside the loop runs once, before it.",
	apply: func(m *motion, op *ir.Op) rewrite.Result {
		if invariant := m.checkInvariant(op); !invariant.OK() {
			return invariant
		}
		if culprit := ir.FirstEffectful(op); culprit != nil {
			return m.rw.Decline("%v, and this pass moves only ops that touch no memory", effect{op, culprit})
		}
		if culprit := firstPinned(op); culprit != nil {
			return m.rw.Decline("%v, so this pass leaves it in any loop", trap{op, culprit})
		}
		if harmless := m.checkHarmless(op); !harmless.OK() {
			return harmless
		}
		m.rw.MoveBefore(op, m.loop)
		return rewrite.Applied
	},
}

// firstPinned returns op, or an op within it, that may trap and that mlir-opt leaves even in a loop that runs.
func firstPinned(op *ir.Op) *ir.Op {
	for inner := range op.PreOrder() {
		if !inner.Has(ir.Speculatable) && ir.MayTrap(inner) {
			return inner
		}
	}
	return nil
}
