// Package mem2reg promotes memory slots to SSA values.
//
// It is the construction of Cytron et al., "Efficiently Computing Static Single Assignment Form and the Control
// Dependence Graph" (1991), pruned by liveness, for one slot at a time. analysis.go decides whether a slot can go and
// where it needs block arguments, and promote.go then changes the IR in steps that each leave it valid and of the same
// meaning. After one pass over a region, a slot costs time for its own accesses and frontier only, not for the
// blocks between them.
package mem2reg

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Pass is --mem2reg.
var Pass = &pass.Pass{
	Name:     "mem2reg",
	Summary:  "Turns stack slots into SSA values, with block arguments where control flow merges.",
	Options:  []pass.Option{{Name: "region-simplify", Default: "true", Summary: "Has no effect, as in mlir-opt."}},
	Patterns: func(*ir.Registry) []*rewrite.Pattern { return rules },
	New:      pass.Always(pass.Instance{Local: true, Run: run, Rules: slot.Rules(slot.Allocators, promoteSlot)}),
}

var rules = []*rewrite.Pattern{
	promoteSlot, placeArguments, computeStored, forwardLoad, amend, eraseStore, removeUse, eraseSlot,
}

func run(env *pass.Env, root *ir.Op) error {
	rw := env.Rewriter
	// The stages of a promotion depend on each other, so without one there is none.
	if slices.ContainsFunc(rules, func(rule *rewrite.Pattern) bool { return rw.IsDisabled(rule.Name) }) {
		return nil
	}
	// Promoting a slot that holds the address of another may set that one free, hence the rounds.
	p := &promotion{rw: rw, graphs: map[*ir.Region]*graph{}}
	return slot.InRounds(rw, root, slot.Allocators, func(allocation *ir.Op) ([]*ir.Op, *slot.Obstacle, error) {
		if obstacle := p.analyze(allocation); obstacle != nil {
			return nil, obstacle, nil
		}
		return nil, nil, p.promote()
	})
}

// promoteSlot is a whole promotion as one rule, to ask why a slot stays or to promote one by hand.
var promoteSlot = &rewrite.Pattern{
	Name: "PromoteSlot", Kind: rewrite.KindPromote,
	Summary: "A stack slot that is only loaded and stored becomes SSA values.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		p := &promotion{rw: rw, graphs: map[*ir.Region]*graph{}, asOneStep: true}
		if obstacle := p.analyze(slot.Allocation(op, slot.Allocators)); obstacle != nil {
			return rw.Decline("%v", obstacle)
		}
		if err := p.promote(); err != nil {
			panic(err) // A dialect broke its promise, and a pattern has no way to fail.
		}
		return rewrite.Applied
	},
}
