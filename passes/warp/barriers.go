package warp

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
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

// fenceForLowering adds the barriers that the lowering's own leave out: around the region's accesses, and between one
// use of a buffer and the next.
func (r region) fenceForLowering() {
	r.fence(r.op, before, after)
	if lanesMeet(r.op, before) == lanesMeet(r.op, after) || !r.mayRunAgain() {
		return
	}
	open := before
	if lanesMeet(r.op, before) {
		open = after
	}
	if !open.next(r.op).Is(gpu.Barrier) {
		r.putBarrier(r.op, open)
	}
}

func (r region) mayRunAgain() bool {
	op := r.op
	for ; !isKernel(op); op = op.Parent() {
		if mayRepeat(op) {
			return true
		}
	}
	return r.hasCallers(op)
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

// isKernel reports whether op holds all the code that the lanes are known to run.
func isKernel(op *ir.Op) bool {
	return op.Has(ir.FunctionLike) || op.Is(gpu.Launch) || op.Parent() == nil
}

// mayRepeat reports whether op may run again, or beside other blocks, before the op around it ends.
func mayRepeat(op *ir.Op) bool {
	return ir.Declares[ir.Loop](op.Parent()) || !op.ParentRegion().HasOneBlock()
}
