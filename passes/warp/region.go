package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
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
	shares := make([]share, 0, fewResults)
	for _, v := range values {
		shares = append(shares, share{v, v.Type()})
	}
	return shares
}

func (r region) decline(format string, args ...any) rewrite.Result {
	return r.rw.Decline(format, args...)
}

func (r region) lane() *ir.Value { return r.op.Named("laneid") }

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
		if !r.callersAround(r.op).isUniform(v, r.op) {
			const reason = "%v may differ from lane to lane, and the region sees only lane 0's; %v"
			return r.decline(reason, v, departure.WarpLaneValue.With(v))
		}
	}
	return rewrite.Applied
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

// fewResults is how many results a warp op can have before changing them needs scratch space on the heap.
const fewResults = 8

// takeOut has the region yield what an op needs instead of some results, and calls build, just after the warp op, to
// make their replacements from the lanes' shares. A value that is yielded already, at the same type, is not yielded
// again. mlir-opt builds a new warp op instead; this one keeps its identity and its history.
func (r region) takeOut(leaving []int, needs []share, build func(shares []*ir.Value) []*ir.Value) rewrite.Result {
	yield := r.yield()
	dropped := lists.Map(leaving, yield.Operand)
	returns := make([]share, 0, fewResults)
	staying := make([]*ir.Value, 0, fewResults) // these come first in returns
	for i := range r.op.NumResults() {
		if !slices.Contains(leaving, i) {
			returns, staying = append(returns, r.returned(i)), append(staying, r.op.Result(i))
		}
	}
	for _, s := range needs {
		if !slices.Contains(returns, s) {
			returns = append(returns, s)
		}
	}
	moveUses := func(results []ir.Value) {
		for i, result := range staying {
			r.rw.ReplaceUses(result, &results[i])
		}
		shares := lists.Map(needs, func(s share) *ir.Value { return &results[slices.Index(returns, s)] })
		for i, v := range build(shares) {
			r.rw.ReplaceUses(r.op.Result(leaving[i]), v)
			if op := dropped[i].Op(); op != nil && !op.Erased() && dropped[i].Unused() {
				r.rw.ReplaceUses(dropped[i], v) // It has no use, but its history leads on to v.
			}
		}
	}
	r.rw.Modify(yield, func() { yield.SetOperands(lists.Map(returns, func(s share) *ir.Value { return s.value })) })
	r.rw.After(r.op)
	types := lists.Map(returns, func(s share) ir.Type { return s.typ })
	r.rw.Modify(r.op, func() { r.op.ReplaceResults(types, moveUses) })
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
