package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/scf"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
)

// A raceSearch walks away from an op, up to the barriers, in search of an access that conflicts with one of its own.
type raceSearch struct {
	region
	side    side
	own     []*ir.Op
	aliases ir.Aliases
	// repeating is the loop that the walk has gone round, whose values may differ between the two accesses.
	repeating *ir.Op
	// budget is how many more ops to look at. Past that a barrier is put in, which also ends later searches.
	budget int
	// read is the last that was asked about, on which the run's dependences are.
	read *ir.Op
}

// mayRace reports whether an access within some ops may race with one on a side of op.
func (r region) mayRace(within []*ir.Op, op *ir.Op, s side) bool {
	if lanesMeet(op, s) {
		return false
	}
	search := raceSearch{region: r, side: s, budget: 1 << 16}
	for _, holder := range within {
		for inner := range holder.PreOrder() {
			if search.isAccess(inner) {
				search.own = append(search.own, inner)
			}
		}
	}
	if len(search.own) == 0 {
		return false
	}
	for ; !isKernel(op); op = op.Parent() {
		search.repeating = nil
		if races, fenced := search.along(s.next(op)); races || fenced {
			return races
		}
		if mayRepeat(op) && search.around(op) {
			return true
		}
	}
	// The lanes start a kernel together and are all waited for at its end, but a function may have callers.
	return r.hasCallers(op)
}

// around searches the other iterations of the loop that holds op.
func (s *raceSearch) around(op *ir.Op) bool {
	s.repeating = op.Parent()
	for _, r := range op.Parent().Regions() {
		for b := range r.Blocks() {
			if races, _ := s.along(s.side.first(b)); races {
				return true
			}
		}
	}
	return false
}

// along searches from op to the end of its block, or to a barrier.
func (s *raceSearch) along(op *ir.Op) (races, fenced bool) {
	for ; op != nil; op = s.side.next(op) {
		if op.Is(gpu.Barrier) {
			return false, true
		}
		if lanesMeet(op, !s.side) || len(op.Regions()) == 0 && op.Has(ir.NoEffects) {
			continue
		}
		for other := range op.PreOrder() {
			if s.isAccess(other) &&
				slices.ContainsFunc(s.own, func(own *ir.Op) bool { return s.conflict(own, other) }) {
				return true, false
			}
		}
	}
	return false, false
}

// isAccess reports whether op itself may read or write memory other than the buffers of the lowering.
func (s *raceSearch) isAccess(op *ir.Op) bool {
	effects, known := ir.OwnEffects(op)
	if !known {
		return !op.Is(gpu.Barrier)
	}
	return slices.ContainsFunc(effects, func(e ir.Effect) bool {
		return e.Kind != ir.Allocates && !e.External && !s.buffers[e.On]
	})
}

func (s *raceSearch) conflict(own, other *ir.Op) bool {
	s.budget--
	switch {
	case s.budget < 0:
		return true
	case s.isOnLaneZero(own) && s.isOnLaneZero(other), s.sameShares(own, other):
		return false
	}
	return s.mayOverlap(own, other) && !s.awaits(other, own) && !s.awaits(own, other)
}

// mayOverlap reports whether two accesses may touch one place, and one of them may change it.
func (s *raceSearch) mayOverlap(own, other *ir.Op) bool {
	effects, known := ir.OwnEffects(own)
	if !known {
		effects, known = ir.OwnEffects(other)
		other = own
	}
	return !known || slices.ContainsFunc(effects, func(e ir.Effect) bool {
		kinds := ir.Writes | ir.Frees
		if e.Kind != ir.Reads {
			kinds |= ir.Reads
		}
		return !e.External && (e.On == nil || s.aliases.MayTouch(other, kinds, e.On))
	})
}

// isOnLaneZero reports whether op lies in a warp region, or in the scf.if that one was lowered to.
func (s *raceSearch) isOnLaneZero(op *ir.Op) bool {
	for ; op.Parent() != nil; op = op.Parent() {
		holder := op.Parent()
		if holder.Is(gpu.Warp) {
			return true
		}
		if !holder.Is(scf.If) || op.Block() != holder.Body() {
			continue
		}
		test := holder.Named("condition").DefinedBy(arith.CmpI)
		if test != nil && arith.PredicateOf(test) == arith.EQ && test.Named("lhs") == s.lane() {
			if n, known := ir.ConstantInt(test.Named("rhs")); known && n == 0 {
				return true
			}
		}
	}
	return false
}

// A box is the part of a memref that a transfer moved before it was dealt out, and how the lanes share that.
type box struct {
	base        *ir.Value
	permutation ir.Attr
	whole, part ir.Type
	start       []ir.Sum
}

func boxOf(t vector.Transfer, part ir.Type) *box {
	b := &box{base: t.Base(), permutation: t.Attr("permutation_map"), whole: t.VectorType(), part: part}
	for _, index := range t.Indices() {
		b.start = append(b.start, ir.SumOf(index))
	}
	return b
}

// sameShares reports whether two transfers that this pass has dealt out give each lane the same elements, its own.
func (s *raceSearch) sameShares(own, other *ir.Op) bool {
	a, b := s.dealt[own], s.dealt[other]
	if a == nil || b == nil {
		return false
	}
	varies := func(v *ir.Value) bool {
		return v != nil && s.repeating != nil && (v.Block() == nil || s.repeating.Defines(v))
	}
	if varies(a.base) || slices.ContainsFunc(a.start, func(index ir.Sum) bool { return varies(index.Base) }) {
		return false
	}
	sameShape := a.permutation == b.permutation && a.whole == b.whole && a.part == b.part
	return a.base == b.base && sameShape && slices.Equal(a.start, b.start)
}
