package hoist

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// AffineLoops is --affine-loop-invariant-code-motion.
var AffineLoops = hoistAffine.complete(&pass.Pass{
	Name:    "affine-loop-invariant-code-motion",
	Summary: "Moves invariant ops out of affine.for loops, loads and stores too if nothing else interferes.",
	Anchor:  "func.func",
}, fromAffineLoop)

// isSequentialAffine holds for affine.for and its like, and not for a parallel loop, which carries no values.
func (m *motion) isSequentialAffine() bool { return m.loop.Has(ir.AffineLoop) && m.Results != nil }

func fromAffineLoop(m *motion) {
	if !m.isSequentialAffine() {
		return
	}
	pattern := hoistAffine.in(m)
	for op := range m.loop.Body().Ops() {
		m.rw.Try(pattern, op)
	}
}

var hoistAffine = rule{
	name:    "HoistAffineInvariant",
	summary: "An op that does the same in every iteration runs once, before the loop.",
	apply: func(m *motion, op *ir.Op) rewrite.Result {
		if !m.isSequentialAffine() {
			return m.rw.Decline("it does not lie directly in an affine.for")
		}
		if invariant := m.checkInvariant(op); !invariant.OK() {
			return invariant
		}
		for inner := range op.PostOrder() {
			if movable := m.checkEffects(op, inner); !movable.OK() {
				return movable
			}
		}
		if harmless := m.checkHarmless(op); !harmless.OK() {
			return harmless
		}
		m.rw.MoveBefore(op, m.loop)
		return rewrite.Applied
	},
}

// checkEffects declines if what inner does to memory keeps op, which is or holds it, in the loop.
func (m *motion) checkEffects(op, inner *ir.Op) rewrite.Result {
	effects, known := ir.OwnEffects(inner)
	if known && len(effects) == 0 {
		return rewrite.Applied
	}
	if !inner.Has(ir.AffineAccess) {
		return m.rw.Decline("%v, and this pass moves no such op but affine loads and stores", effect{op, inner})
	}
	own := effects[0]
	if alone := m.checkAlone(inner, own); !alone.OK() {
		return alone
	}
	switch {
	case own.Kind == ir.Writes:
		return m.checkReached(op, effect{op, inner}, departure.StoreInSkippedLoop)
	case !m.isAllocated(own.On):
		return m.checkReached(op, effect{op, inner}, departure.LoadInSkippedLoop)
	}
	return rewrite.Applied
}

// checkAlone declines if another op of the loop may write what access touches, or read what it writes.
func (m *motion) checkAlone(access *ir.Op, own ir.Effect) rewrite.Result {
	conflicts := ir.Writes | ir.Frees
	if own.Kind == ir.Writes {
		conflicts |= ir.Reads
	}
	const reason = "%v in the loop may touch %v too"
	// mlir-opt sees a conflict only with an op that is given the very same value.
	var unseen *ir.Op
	for _, other := range m.rivals(m.loop.Body(), conflicts, own.On) {
		switch {
		case other == access || !m.loop.Contains(other):
		case slices.Contains(other.Operands(), own.On):
			return m.rw.Decline(reason, other, own.On)
		case unseen == nil:
			unseen = other
		}
	}
	if unseen == nil {
		return rewrite.Applied
	}
	effects, _ := ir.OwnEffects(unseen)
	for _, e := range effects {
		if e.Kind&conflicts != 0 && e.On != nil && m.aliases.MayAlias(e.On, own.On) {
			return m.rw.Decline(reason+"; %v", unseen, own.On, departure.Overlap.With(own.On, e.On))
		}
	}
	return m.rw.Decline(reason+"; %v", unseen, own.On, departure.HiddenWrite.With(unseen, own.On))
}

// isAllocated reports whether the memory of v is known to be there when the loop begins.
func (m *motion) isAllocated(v *ir.Value) bool {
	origin := ir.Origin(v)
	if !ir.IsAllocation(origin) {
		return ir.Declares[ir.GlobalAddress](origin.Op())
	}
	end, free := origin.Block().Ancestor(m.loop), m.firstFree(origin)
	return end != nil && (free == nil || end.IsBefore(free))
}
