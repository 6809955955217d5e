package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A region is the warp op that a pattern was offered. Its methods are the helpers that all patterns share.
type region struct {
	*run
	rw *rewrite.Rewriter
	op *ir.Op
}

// A share is a value of the region, with the type of what each lane receives of it.
type share struct {
	value *ir.Value
	typ   ir.Type
}

// copies returns the shares that give every lane the whole of each value.
func copies(values ...*ir.Value) []share {
	shares := make([]share, len(values))
	for i, v := range values {
		shares[i] = share{v, v.Type()}
	}
	return shares
}

func (r region) decline(format string, args ...any) rewrite.Result {
	return r.rw.Decline(format, args...)
}

func (r region) lane() *ir.Value { return r.op.Operand(0) }

func (r region) lanes() int64 { return r.op.IntAttr("warp_size") }

func (r region) yield() *ir.Op { return r.op.Body().Last() }

func (r region) returned(i int) share { return share{r.yield().Operand(i), r.op.Result(i).Type()} }

// layout describes result i.
func (r region) layout(i int) layout {
	return layoutOf(r.yield().Operand(i).Type(), r.op.Result(i).Type(), r.lanes())
}

// usableOutside checks that values which the region uses mean the same after it, on every lane.
func (r region) usableOutside(values ...*ir.Value) rewrite.Result {
	for _, v := range values {
		if r.op.Defines(v) {
			return r.decline("%v is defined inside the region", v)
		}
		if r.followsLane(v) {
			return r.decline("%v depends on the lane's number, which within the region is 0", v)
		}
	}
	return rewrite.Applied
}

// followsLane reports whether v is plainly computed from the lane's number. Any other value from outside the region
// is taken to be uniform.
func (r region) followsLane(v *ir.Value) bool {
	const mostValues = 64
	values := append(make([]*ir.Value, 0, mostValues), v)
	for i := 0; i < len(values); i++ {
		op := values[i].Op()
		if values[i] == r.lane() && ir.ConstantOf(r.lane()) == nil || op.Is(gpu.LaneID) {
			return true
		}
		if op != nil && op.Has(ir.NoEffects) && !op.Is(gpu.Shuffle) && !ir.Is[*ir.VectorType](values[i].Type()) {
			for j := range min(op.NumOperands(), mostValues-len(values)) {
				values = append(values, op.Operand(j))
			}
		}
	}
	return false
}

// liveResult returns the first result, from a position on, that has a use and whose yielded value comes from an op that
// passes a filter. It is -1 if there is none.
func (r region) liveResult(from int, passes func(*ir.Op) bool) int {
	yield := r.yield()
	for i := from; i < yield.NumOperands(); i++ {
		if def := yield.Operand(i).Op(); def != nil && !r.op.Result(i).Unused() && passes(def) {
			return i
		}
	}
	return -1
}

// withReturns moves the region to a new warp op with other results, and leaves the insertion point after that. The old
// op stays, empty, until its results are replaced.
func (r region) withReturns(returns []share) *ir.Op {
	values, types := make([]*ir.Value, 0, fewResults), make([]ir.Type, 0, fewResults)
	for _, s := range returns {
		values, types = append(values, s.value), append(types, s.typ)
	}
	yield := r.yield()
	r.rw.Before(r.op)
	moved := r.rw.Create(&ir.State{Def: gpu.Warp, Loc: r.op.Loc(), Operands: r.op.Operands(), Types: types, Attrs: r.op.Attrs()})
	r.rw.MoveRegion(r.op.Region(0), moved.Region(0), nil)
	r.rw.Modify(yield, func() { yield.SetOperands(values) })
	return moved
}

// fewResults is how many results a warp op can have before rebuilding it needs scratch space on the heap.
const fewResults = 8

// withMoreReturns is withReturns for the results that there are, less those that are leaving, and more. It returns the
// index of each of those; a value that is yielded already, at the same type, is not yielded again. The uses of the
// results that stay move to the new op.
func (r region) withMoreReturns(leaving []int, more []share) (moved *ir.Op, indices []int) {
	returns, old := make([]share, 0, fewResults), make([]*ir.Value, 0, fewResults)
	r.order.follow(r.op)
	for i := range r.op.NumResults() {
		if slices.Contains(leaving, i) {
			r.order.remove(len(returns), r.returned(i))
		} else {
			returns, old = append(returns, r.returned(i)), append(old, r.op.Result(i))
		}
	}
	for _, s := range more {
		if !slices.Contains(returns, s) {
			at := r.order.insert(s)
			returns, old = slices.Insert(returns, at, s), slices.Insert(old, at, nil)
		}
	}
	moved, indices = r.withReturns(returns), make([]int, len(more))
	for i, result := range old {
		if result != nil {
			r.rw.ReplaceUses(result, moved.Result(i))
		}
	}
	for i, s := range more {
		indices[i] = slices.Index(returns, s)
	}
	return moved, indices
}

// takeOut has the region yield what an op needs instead of some results, and calls build, just after the warp op, to
// make their replacements from the lanes' shares.
func (r region) takeOut(leaving []int, needs []share, build func(shares []*ir.Value) []*ir.Value) rewrite.Result {
	dropped := make([]*ir.Value, 0, fewResults)
	for _, result := range leaving {
		dropped = append(dropped, r.yield().Operand(result))
	}
	moved, indices := r.withMoreReturns(leaving, needs)
	shares := make([]*ir.Value, len(indices))
	for i, index := range indices {
		shares[i] = moved.Result(index)
	}
	for i, v := range build(shares) {
		r.rw.ReplaceUses(r.op.Result(leaving[i]), v)
	}
	r.rw.Erase(r.op)
	r.eraseUnused(dropped...)
	return rewrite.Applied
}

// sink is takeOut for the op that defines one result.
func (r region) sink(result int, needs []share, build func(shares []*ir.Value) *ir.Value) rewrite.Result {
	r.rw.Loc = r.yield().Operand(result).Loc()
	if leaving := r.yield().Operand(result); leaving.Op() != nil {
		r.rw.Concerns(leaving.Op(), leaving.Index())
	}
	return r.takeOut([]int{result}, needs, func(shares []*ir.Value) []*ir.Value { return []*ir.Value{build(shares)} })
}

// sinkCopy is sink for an op that each lane can run as it is, on its shares of the operands.
func (r region) sinkCopy(result int, op *ir.Op, operands []share) rewrite.Result {
	return r.sink(result, operands, func(shares []*ir.Value) *ir.Value {
		return r.rw.Value(op.Def(), r.op.Result(result).Type(), shares, op.Attrs()...)
	})
}

// eraseUnused erases the ops that define values, last first, where nothing needs them any more.
func (r region) eraseUnused(values ...*ir.Value) {
	for _, v := range slices.Backward(values) {
		if op := v.Op(); op != nil && !op.Erased() && ir.IsTriviallyDead(op) {
			r.rw.Erase(op)
		}
	}
}
