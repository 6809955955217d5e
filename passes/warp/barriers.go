package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/scf"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
)

// Within a warp region lane 0 does everything in order. Outside, the lanes need not keep in step, so two accesses that
// may touch one place from different lanes, of which one writes, need a barrier between them. Each rule that parts
// two accesses puts it there.

// A side is before or after an op.
type side bool

const before, after side = false, true

// next returns the op on that side of another in its block, or nil.
func (s side) next(op *ir.Op) *ir.Op {
	if s == after {
		return op.Next()
	}
	return op.Prev()
}

// first returns the op at which a walk towards that side enters a block.
func (s side) first(b *ir.Block) *ir.Op {
	if s == after {
		return b.First()
	}
	return b.Last()
}

// fence puts a barrier on those sides of op where an access of other lanes may race with one within it.
func (r region) fence(op *ir.Op, sides ...side) {
	for _, s := range sides {
		if r.mayRace([]*ir.Op{op}, op, s) {
			r.putBarrier(op, s)
		}
	}
}

// replaceMeeting puts a barrier after a warp op whose results the lanes no longer wait for, if their waiting kept
// some access within or before it from racing with a later one.
func (r region) replaceMeeting() {
	earlier := []*ir.Op{r.op}
	for op := r.op; !isKernel(op); op = op.Parent() {
		first := op.Prev()
		for ; first != nil && !first.Is(gpu.Barrier) && !lanesMeet(first, after); first = first.Prev() {
			earlier = append(earlier, first)
		}
		if first != nil {
			break
		}
		if mayRepeat(op) {
			earlier = append(earlier, op.Parent())
		}
	}
	if r.mayRace(earlier, r.op, after) {
		r.putBarrier(r.op, after)
	}
}

func (r region) putBarrier(op *ir.Op, s side) {
	defer r.rw.SetPoint(r.rw.Point())
	if s == after {
		r.rw.After(op)
	} else {
		r.rw.Before(op)
	}
	r.Barrier(r.rw)
}

// lanesMeet reports whether op is a warp op on one side of which the lanes wait for each other anyway: before it to
// hand over arguments, or after it to receive results.
func lanesMeet(op *ir.Op, s side) bool {
	if s == after {
		return op.Is(gpu.Warp) && !op.Unused()
	}
	return op.Is(gpu.Warp) && op.Body().NumArgs() > 0
}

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

// isKernel reports whether op holds all the code that the lanes are known to run.
func isKernel(op *ir.Op) bool {
	return op.Has(ir.FunctionLike) || op.Is(gpu.Launch) || op.Parent() == nil
}

// hasCallers reports whether the lanes may run other code before and after a function or a launch.
func (r *run) hasCallers(op *ir.Op) bool {
	if r.called == nil {
		r.called = calledFunctions(op)
	}
	return r.called[op] || !op.IsPublic() || gpu.IsDeviceFunction(op)
}

// calledFunctions returns the functions that are called, or made into a value, anywhere in the module around op.
func calledFunctions(op *ir.Op) map[*ir.Op]bool {
	for op.Parent() != nil {
		op = op.Parent()
	}
	called := map[*ir.Op]bool{}
	for user := range op.PreOrder() {
		if call, ok := ir.As[ir.Call](user); ok {
			called[ir.LookupSymbol(user, call.Callee)] = true
		} else if constant := user.Def().Constant; constant != nil {
			if name, ok := constant(user).(ir.SymbolRef); ok {
				called[ir.LookupSymbol(user, name)] = true
			}
		}
	}
	return called
}

// mayRepeat reports whether op may run again, or beside other blocks, before the op around it ends.
func mayRepeat(op *ir.Op) bool {
	return ir.Declares[ir.Loop](op.Parent()) || !op.ParentRegion().HasOneBlock()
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
