package hoist

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Subsets is --loop-invariant-subset-hoisting.
var Subsets = hoistSubset.complete(&pass.Pass{
	Name:    "loop-invariant-subset-hoisting",
	Summary: "Makes a loop that takes one part out of a tensor and puts it back each time carry that part instead.",
}, func(m *motion) { SubsetsFromLoop(m.rw, m.loop) })

// A subset is an op that takes a box out of a tensor, or puts one in.
type subset struct {
	op *ir.Op
	ir.Subset
}

func subsetOf(op *ir.Op) (subset, bool) {
	s, ok := ir.As[ir.Subset](op)
	return subset{op, s}, ok
}

func (s subset) equals(other subset) bool {
	return s.Layout == other.Layout && slices.Equal(s.Offsets, other.Offsets) && slices.Equal(s.Sizes, other.Sizes) &&
		slices.Equal(s.Strides, other.Strides)
}

// isApartFrom reports whether two boxes are known to share no element.
func (s subset) isApartFrom(other subset) bool {
	for dim := range s.Offsets {
		if s.endsBefore(other, dim) || other.endsBefore(s, dim) {
			return true
		}
	}
	return false
}

func (s subset) endsBefore(other subset, dim int) bool {
	isPositive := func(n ir.Sum) bool { return n.Base == nil && n.Plus > 0 }
	start, size, stride := s.Offsets[dim], s.Sizes[dim], s.Strides[dim]
	if start.Base != other.Offsets[dim].Base || size.Base != nil || !isPositive(stride) ||
		!isPositive(other.Strides[dim]) {
		return false
	}
	return start.Plus+size.Plus*stride.Plus <= other.Offsets[dim].Plus
}

// SubsetsFromLoop hoists each pair of an extraction and an insertion that it can. The loop is then a new op.
func SubsetsFromLoop(rw *rewrite.Rewriter, loop *ir.Op) {
	if loopOf(loop).Results == nil {
		return
	}
	body := loop.Body()                   // It outlives the loops that hold it.
	for i := 0; i < body.NumArgs(); i++ { //nolint:intrange // Each hoist adds an argument.
		c, _ := chainFrom(body.Arg(i))
		for _, first := range c.parts { // A pair's turn comes with whichever of the two the chain meets first.
			taken := slices.IndexFunc(c.parts, func(s subset) bool { return s.Inserted == nil && s.equals(first) })
			if taken >= 0 && c.parts[taken].op.Block() == body {
				rw.Try(hoistSubset.in(nil), c.parts[taken].op)
			}
		}
	}
}

// A chain is all that a loop does with a tensor that it carries, from its block argument to the terminator.
type chain struct {
	// parts are in the order of the tensor's versions, and version counts the insertions before each.
	parts    []subset
	versions []int
}

// chainFrom follows a carried tensor. If something else than taking and putting back parts uses it, that is the
// obstacle.
func chainFrom(carried *ir.Value) (c chain, obstacle *ir.Op) {
	loop := carried.Block().Parent()
	info := loopOf(loop)
	i := slices.Index(info.Carried, carried)
	if i < 0 || info.Results == nil {
		return chain{}, loop
	}
	for version, v := 0, carried; !v.HasOneUse() || v.FirstUse() != info.Yielded[i]; version++ {
		var next []*ir.Value
		for use := range v.Uses() {
			parts, after := partsAt(use)
			if parts == nil {
				return chain{}, use.Owner()
			}
			c.parts = append(c.parts, parts...)
			if after != nil {
				next = append(next, after)
			}
			c.versions = append(c.versions, slices.Repeat([]int{version}, len(parts))...)
		}
		if len(next) != 1 {
			return chain{}, loop.Body().Last()
		}
		v = next[0]
	}
	return c, nil
}

// partsAt returns the parts that one use of a tensor touches, or nil if it may touch any, and the version after it.
func partsAt(use *ir.Use) (parts []subset, after *ir.Value) {
	user := use.Owner()
	if isLoop(user) {
		inner := loopOf(user)
		if i := slices.Index(inner.Inits, use); i >= 0 {
			if c, obstacle := chainFrom(inner.Carried[i]); obstacle == nil {
				return append([]subset{}, c.parts...), inner.Results[i]
			}
		}
		return nil, nil
	}
	s, ok := subsetOf(user)
	if !ok || s.Tensor != use {
		return nil, nil
	}
	if s.Inserted != nil {
		after = user.Result(0)
	}
	return []subset{s}, after
}

// carrierOf returns the block argument of which a tensor is a later version.
func carrierOf(v *ir.Value) *ir.Value {
	for v.Op() != nil {
		if s, ok := subsetOf(v.Op()); ok && s.Inserted != nil {
			v = s.Tensor.Value()
		} else if isLoop(v.Op()) && loopOf(v.Op()).Results != nil {
			v = loopOf(v.Op()).Inits[v.Index()].Value()
		} else {
			break
		}
	}
	return v
}

var hoistSubset = rule{
	name:    "HoistSubsetPair",
	summary: "A part that each iteration takes out and puts back is taken before the loop, and put back after.",
	apply:   hoistPair,
}

func hoistPair(m *motion, op *ir.Op) rewrite.Result {
	rw, loop := m.rw, m.loop
	taken, ok := subsetOf(op)
	if !ok || taken.Inserted != nil {
		return rw.Decline("it does not take a part out of a tensor")
	}
	carried := carrierOf(taken.Tensor.Value())
	if carried.Op() != nil || carried.Block() != op.Block() {
		return rw.Decline("%v is not a tensor that the loop carries", taken.Tensor.Value())
	}
	c, obstacle := chainFrom(carried)
	if obstacle != nil {
		return rw.Decline("%v may use all of %v", obstacle, carried)
	}
	own := slices.IndexFunc(c.parts, func(s subset) bool { return s.op == op })
	var put *subset
	for i := range c.parts {
		switch other := &c.parts[i]; {
		case i == own || other.isApartFrom(taken):
		case put != nil || other.Inserted == nil || !other.equals(taken) || c.versions[i] < c.versions[own] ||
			other.op.Parent() != loop:
			return rw.Decline("%v may touch the same part", other.op)
		default:
			put = other
		}
	}
	if put == nil || put.Inserted.Value().Type() != op.Type() {
		return rw.Decline("no part of its type is put back at the same place")
	}
	for _, s := range [...]*subset{&taken, put} {
		for _, use := range s.op.UsesIn(0, s.op.NumOperands()) {
			if use != s.Tensor && use != s.Inserted && loop.Defines(use.Value()) {
				return rw.Decline("%v is defined inside the loop, so the part may differ in each iteration",
					use.Value())
			}
		}
	}
	if taken.MayPad {
		const reason = "it may read past the end of %v, where each iteration must get the padding again; %v"
		return rw.Decline(reason, carried, departure.PaddedRead.With(carried))
	}
	// The insertion only moves later, but it runs even if the loop does not.
	for _, moved := range [...]*ir.Op{op, put.op} {
		if !ir.MayTrap(moved) {
			continue
		}
		if reached := m.checkReached(op, trap{moved, moved}, departure.SubsetInSkippedLoop); !reached.OK() {
			return reached
		}
	}
	carryPart(rw, loop, slices.Index(m.Carried, carried), taken, *put)
	return rewrite.Applied
}

// carryPart rebuilds a loop with one more carried value: the part of its tensor number i that taken and put touch.
func carryPart(rw *rewrite.Rewriter, loop *ir.Op, i int, taken, put subset) {
	part, body := taken.op.Result(0), loop.Body()
	rw.ReplaceUses(part, rw.AddArg(body, part.Type(), part.Loc()))
	yield := body.Last()
	rw.Modify(yield, func() { yield.SetOperands(append(yield.Operands(), put.Inserted.Value())) })
	rw.ReplaceUses(put.op.Result(0), put.Tensor.Value())
	rw.MoveBefore(taken.op, loop)
	rw.SetOperand(taken.op, taken.Tensor.Index(), loopOf(loop).Inits[i].Value())

	state := loop.State()
	state.Types = append(state.Types, part.Type())
	longer := ir.NewOp(state)
	inits := loop.Def().Operands[len(loop.Def().Operands)-1].Name
	longer.SetGroup(inits, append(longer.Group(inits), part)...)
	rw.Before(loop)
	rw.MoveRegion(loop.Region(0), rw.Insert(longer).Region(0), nil)

	results := longer.Results()
	rw.MoveAfter(put.op, longer)
	rw.SetOperand(put.op, put.Inserted.Index(), results[len(results)-1])
	rw.SetOperand(put.op, put.Tensor.Index(), results[i])
	results[i] = put.op.Result(0)
	rw.Replace(loop, results...)
}
