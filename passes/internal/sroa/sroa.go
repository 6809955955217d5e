// Package sroa is scalar replacement of aggregates: it splits a memory slot into one for each part. What the parts are,
// and how ops reach them, it learns from the hooks of package slot.
package sroa

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Pass is --sroa.
var Pass = &pass.Pass{
	Name:     "sroa",
	Summary:  "Splits stack slots of structs and arrays into a slot for each part that is used.",
	Patterns: func(*ir.Registry) []*rewrite.Pattern { return []*rewrite.Pattern{splitSlot} },
	New:      pass.Always(pass.Instance{Local: true, Run: run, Rules: slot.Rules(slot.Aggregates, splitSlot)}),
}

var splitSlot = &rewrite.Pattern{
	Name: "SplitSlot", Kind: rewrite.KindSplit,
	Summary: "A slot whose parts are only used one at a time becomes a slot for each, which mem2reg can then promote.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		s, obstacle := plan(slot.Allocation(op, slot.Aggregates))
		if obstacle != nil {
			return rw.Decline("%v", obstacle)
		}
		s.apply(rw)
		return rewrite.Applied
	},
}

// run works in rounds, since new slots may be split in turn, and splitting one end of a copy may free the other.
func run(env *pass.Env, root *ir.Op) error {
	rw := env.Rewriter
	return slot.InRounds(rw, root, slot.Aggregates, func(op *ir.Op) (parts []*ir.Op, _ *slot.Obstacle, _ error) {
		s, obstacle := plan(op)
		if obstacle == nil {
			step := splitSlot.On(op)
			step.Group = s.others.Name(s.whole)
			rw.Do(step, func() { parts = s.apply(rw) })
		}
		return parts, obstacle, nil
	})
}

// A split is the plan for one slot.
type split struct {
	allocation *ir.Op
	whole      slot.Slot
	// needed has the parts in the order that the slot's uses first reach them.
	needed    []int64
	isNeeded  map[int64]bool
	accessors []*ir.Op
	confined  []confinement
	others    slot.Removal
}

type confinement struct {
	ptr  *ir.Value
	size int64
}

// Need implements [slot.Plan].
func (s *split) Need(part int64) {
	if !s.isNeeded[part] {
		s.isNeeded[part], s.needed = true, append(s.needed, part)
	}
}

// Confine implements [slot.Plan].
func (s *split) Confine(ptr *ir.Value, size int64) {
	s.confined = append(s.confined, confinement{ptr, size})
}

// plan works out how to split a slot, or returns what prevents it. It changes no IR.
func plan(allocation *ir.Op) (*split, *slot.Obstacle) {
	whole, objection := slot.Aggregates.Of(allocation.Def()).Slot(allocation)
	if objection == "" && whole.Ptr.Unused() {
		objection = "it has no use, which leaves it to the canonicalize pass"
	}
	if objection != "" {
		return nil, &slot.Obstacle{Objection: objection}
	}
	s := &split{allocation: allocation, whole: whole, isNeeded: map[int64]bool{}}
	for use := range whole.Ptr.Uses() {
		if obstacle := s.admit(use); obstacle != nil {
			return nil, obstacle
		}
	}
	for ; len(s.confined) > 0; s.confined = s.confined[1:] {
		next := s.confined[0]
		for use := range next.ptr.Uses() {
			if obstacle := s.admitWithin(use, next.size); obstacle != nil {
				return nil, obstacle
			}
		}
	}
	return s, nil
}

// admit takes in a use of the whole slot.
func (s *split) admit(use *ir.Use) *slot.Obstacle {
	accessor := slot.PartAccessors.Of(use.Owner().Def())
	if accessor == nil || accessor.Parts == nil {
		return s.others.Add(use.Owner())
	}
	objection := accessor.Parts(use, s.whole, s)
	if objection == "" {
		s.accessors = append(s.accessors, use.Owner())
	}
	return s.weigh(use.Owner(), objection)
}

// admitWithin takes in a use of a confined pointer.
func (s *split) admitWithin(use *ir.Use, size int64) *slot.Obstacle {
	accessor := slot.PartAccessors.Of(use.Owner().Def())
	if accessor == nil || accessor.Within == nil {
		return s.others.Add(use.Owner())
	}
	return s.weigh(use.Owner(), accessor.Within(use, size, s))
}

// weigh returns an op's objection, if it has one and cannot go altogether.
func (s *split) weigh(op *ir.Op, objection string) *slot.Obstacle {
	if objection == "" || s.others.Add(op) == nil {
		return nil
	}
	return &slot.Obstacle{Op: op, Objection: objection}
}

// apply splits the slot, and returns the new allocations that may have parts of their own.
func (s *split) apply(rw *rewrite.Rewriter) (allocations []*ir.Op) {
	aggregate, parts := slot.Aggregates.Of(s.allocation.Def()), make(map[int64]slot.Slot, len(s.needed))
	rw.After(s.allocation)
	rw.Loc = s.allocation.Loc()
	for _, i := range s.needed {
		parts[i] = aggregate.Allocate(rw, s.allocation, s.whole, i)
		if op := parts[i].Ptr.Op(); slot.Aggregates.Of(op.Def()) != nil {
			allocations = append(allocations, op)
		}
	}
	for _, op := range s.others.Ops {
		slot.Remove(rw, op)
	}
	for _, op := range s.accessors {
		rw.Before(op)
		rw.Loc = op.Loc()
		slot.PartAccessors.Of(op.Def()).Rewire(rw, op, s.whole, parts)
	}
	if aggregate.Finish != nil {
		for _, i := range s.needed {
			aggregate.Finish(rw, s.whole, i, parts[i])
		}
	}
	rw.Erase(s.allocation)
	return allocations
}
