// Package hoist moves work that does not change from one iteration to the next out of loops.
//
// Start with loops.go, which decides by effects and speculatability alone and so serves every kind of loop.
package hoist

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Loops is --loop-invariant-code-motion.
var Loops = &pass.Pass{
	Name:     "loop-invariant-code-motion",
	Summary:  "Moves ops that give the same result in every iteration out of their loop.",
	Patterns: func(*ir.Registry) []*rewrite.Pattern { return []*rewrite.Pattern{hoistInvariant} },
	New: func(pass.Settings) (*pass.Instance, error) {
		return &pass.Instance{Local: true, Run: eachLoop(FromLoop), Rules: inLoops(hoistInvariant)}, nil
	},
}

// eachLoop returns a pass that visits loops innermost first.
func eachLoop(hoist func(rw *rewrite.Rewriter, loop *ir.Op)) func(*pass.Env, *ir.Op) error {
	return func(env *pass.Env, root *ir.Op) error {
		for op := range root.PostOrder() {
			if op != root && isLoop(op) {
				hoist(env.Rewriter, op)
			}
		}
		return nil
	}
}

// inLoops offers a pattern the ops that some loop holds.
func inLoops(pattern *rewrite.Pattern) func(*ir.Op) []*rewrite.Pattern {
	return func(op *ir.Op) []*rewrite.Pattern {
		for parent := op.Parent(); parent != nil; parent = parent.Parent() {
			if isLoop(parent) {
				return []*rewrite.Pattern{pattern}
			}
		}
		return nil
	}
}

func isLoop(op *ir.Op) bool { return len(op.Regions()) > 0 && ir.LoopOf.Of(op.Def()) != nil }

// FromLoop moves the invariant ops of one loop to just before it, each as a step.
func FromLoop(rw *rewrite.Rewriter, loop *ir.Op) {
	for _, body := range ir.LoopOf.Of(loop.Def())(loop).Bodies {
		var queue []*ir.Op
		for b := range body.Blocks() {
			for op := range b.Ops() {
				queue = append(queue, op)
			}
		}
		for i := 0; i < len(queue); i++ {
			op := queue[i]
			if op.ParentRegion() != body || !rw.Try(hoistInvariant, op).OK() {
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

const branchesOnPoison = "it branches on %v, which may be poison, and the loop might never have run it"

// poisonousControl returns a condition or loop bound, of op or within it, that may be poison, or nil.
func poisonousControl(op *ir.Op) *ir.Value {
	for inner := range op.PreOrder() {
		var carried []*ir.Use
		if isLoop(inner) {
			carried = loopOf(inner).Inits
		} else if ir.RegionFlow.Of(inner.Def()) == nil {
			continue
		}
		for _, use := range inner.UsesIn(0, inner.NumOperands()) {
			if !slices.Contains(carried, use) && arith.MayBePoison(use.Value()) {
				return use.Value()
			}
		}
	}
	return nil
}

var hoistInvariant = &rewrite.Pattern{
	Name:    "HoistLoopInvariant",
	Summary: "An op that has no effect, cannot trap and uses only values from outside the loop runs once, before it.",
	Kind:    rewrite.KindHoist,
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		loop := op.Parent()
		switch {
		case !isLoop(loop):
			return rw.Decline("it lies within %v, and can leave the loop only along with that", loop)
		case op.Has(ir.Terminator):
			return rw.Decline("it ends the loop's body")
		}
		if varying := firstVarying(op, loop); varying != nil {
			return rw.Decline("%v is defined inside the loop, so it may differ in each iteration", varying)
		}
		if culprit := ir.FirstEffectful(op); culprit != nil {
			return rw.Decline("%v", effect{op, culprit})
		}
		if culprit := ir.FirstTrapping(op); culprit != nil {
			return rw.Decline("%v, and the loop might never have run it", trap{op, culprit})
		}
		if v := poisonousControl(op); v != nil && !loopOf(loop).Runs {
			return rw.Decline(branchesOnPoison, v)
		}
		rw.MoveBefore(op, loop)
		return rewrite.Applied
	},
}

// firstVarying returns a value that op uses, in its regions too, and that the loop, op's parent, defines outside op.
func firstVarying(op, loop *ir.Op) *ir.Value {
	for user := range op.PostOrder() {
		for i := range user.NumOperands() {
			if v := user.Operand(i); v.Block() != nil && v.Block().Parent() == loop {
				return v
			}
		}
	}
	return nil
}
