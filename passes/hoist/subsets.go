package hoist

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Subsets is --loop-invariant-subset-hoisting.
var Subsets = &pass.Pass{
	Name:     "loop-invariant-subset-hoisting",
	Summary:  "Makes a loop that takes the same part out of a tensor and puts it back each time carry that part instead.",
	Patterns: func(*ir.Registry) []*rewrite.Pattern { return []*rewrite.Pattern{hoistSubset, hoistAssumingInBounds} },
	New: func(pass.Settings) (*pass.Instance, error) {
		run := eachLoop(func(rw *rewrite.Rewriter, loop *ir.Op) { SubsetsFromLoop(rw, loop) })
		return &pass.Instance{Local: true, Run: run, Rules: subsetRules}, nil
	},
}

func loopOf(op *ir.Op) ir.Loop { return ir.LoopOf.Of(op.Def())(op) }

// SubsetsFromLoop hoists each pair of an extraction and an insertion that it can, and returns the loop, which is then
// a new op.
func SubsetsFromLoop(rw *rewrite.Rewriter, loop *ir.Op) *ir.Op {
	if loopOf(loop).Results == nil {
		return loop
	}
	body := loop.Body()                   // It outlives the loops that hold it.
	for i := 0; i < body.NumArgs(); i++ { //nolint:intrange // Each hoist adds an argument.
		c, _ := chainFrom(body.Arg(i))
		for _, first := range c.parts { // A pair's turn comes with whichever of the two the chain meets first.
			taken := slices.IndexFunc(c.parts, func(s subset) bool { return s.inserted == nil && s.equals(first) })
			if taken >= 0 && c.parts[taken].op.Block() == body {
				rw.Try(ruleFor(c.parts[taken]), c.parts[taken].op)
			}
		}
	}
	return body.Parent()
}

// A chain is all that a loop does with a tensor that it carries, from its block argument to the terminator.
type chain struct {
	// parts are in the order of the tensor's versions, and version counts the insertions before each.
	parts    []subset
	versions []int
}

// chainFrom follows a carried tensor. If something else than taking and putting back parts uses it, that is the obstacle.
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
			if c.parts = append(c.parts, parts...); after != nil {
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
	if !ok || s.tensor != use {
		return nil, nil
	}
	if s.inserted != nil {
		after = user.Result(0)
	}
	return []subset{s}, after
}

// carrierOf returns the block argument of which a tensor is a later version.
func carrierOf(v *ir.Value) *ir.Value {
	for v.Op() != nil {
		if s, ok := subsetOf(v.Op()); ok && s.inserted != nil {
			v = s.tensor.Value()
		} else if isLoop(v.Op()) && loopOf(v.Op()).Results != nil {
			v = loopOf(v.Op()).Inits[v.Index()].Value()
		} else {
			break
		}
	}
	return v
}

var hoistSubset = &rewrite.Pattern{
	Name:    "HoistSubsetPair",
	Summary: "A part that is taken out and put back in every iteration is taken before the loop, carried, and put back after.",
	Kind:    rewrite.KindHoist,
	Apply:   hoistPair,
}

// hoistAssumingInBounds is the one rule that follows mlir-opt although it can change a program's meaning. It has a name
// of its own so that its steps say so, and a run can do without it; see docs/differences.md.
var hoistAssumingInBounds = &rewrite.Pattern{
	Name:    "HoistSubsetPairAssumingInBounds",
	Summary: "As in mlir-opt, the loop carries a vector of a tensor of unknown size, which is wrong if the tensor is so small that the read is padded.",
	Kind:    rewrite.KindHoist,
	Apply:   hoistPair,
}

func ruleFor(taken subset) *rewrite.Pattern {
	if static, dynamic := taken.mayPad(); dynamic && !static {
		return hoistAssumingInBounds
	}
	return hoistSubset
}

func subsetRules(op *ir.Op) []*rewrite.Pattern {
	taken, _ := subsetOf(op)
	return inLoops(ruleFor(taken))(op)
}

func hoistPair(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	loop := op.Parent()
	taken, ok := subsetOf(op)
	if !ok || taken.inserted != nil || !isLoop(loop) {
		return rw.Decline("it does not take a part out of a tensor, directly in a loop")
	}
	if static, _ := taken.mayPad(); static {
		return rw.Decline("it may read past the tensor's end, where each iteration must get the padding again")
	}
	carried := carrierOf(taken.tensor.Value())
	if carried.Op() != nil || carried.Block() != op.Block() {
		return rw.Decline("%v is not a tensor that the loop carries", taken.tensor.Value())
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
		case put != nil || other.inserted == nil || !other.equals(taken) || c.versions[i] < c.versions[own] || other.op.Parent() != loop:
			return rw.Decline("%v may touch the same part", other.op)
		default:
			put = other
		}
	}
	if put == nil || put.inserted.Value().Type() != op.Type() {
		return rw.Decline("no part of its type is put back at the same place")
	}
	for _, s := range [...]*subset{&taken, put} {
		for _, use := range s.op.UsesIn(0, s.op.NumOperands()) {
			if use != s.tensor && use != s.inserted && loop.Defines(use.Value()) {
				return rw.Decline("%v is defined inside the loop, so the part may differ in each iteration", use.Value())
			}
		}
	}
	carryPart(rw, loop, slices.Index(loopOf(loop).Carried, carried), taken, *put)
	return rewrite.Applied
}

// carryPart rebuilds a loop with one more carried value: the part of its tensor number i that taken and put touch.
func carryPart(rw *rewrite.Rewriter, loop *ir.Op, i int, taken, put subset) {
	part, body := taken.op.Result(0), loop.Body()
	rw.ReplaceUses(part, rw.AddArg(body, part.Type(), part.Loc()))
	yield := body.Last()
	rw.Modify(yield, func() { yield.SetOperands(append(yield.Operands(), put.inserted.Value())) })
	rw.ReplaceUses(put.op.Result(0), put.tensor.Value())
	rw.MoveBefore(taken.op, loop)
	rw.SetOperand(taken.op, taken.tensor.Index(), loopOf(loop).Inits[i].Value())

	state := loop.State()
	state.Types = append(state.Types, part.Type())
	longer := ir.NewOp(state)
	inits := loop.Def().Operands[len(loop.Def().Operands)-1].Name
	longer.SetGroup(inits, append(longer.Group(inits), part)...)
	rw.Before(loop)
	rw.MoveRegion(loop.Region(0), rw.Insert(longer).Region(0), nil)

	results := longer.Results()
	rw.MoveAfter(put.op, longer)
	rw.SetOperand(put.op, put.inserted.Index(), results[len(results)-1])
	rw.SetOperand(put.op, put.tensor.Index(), results[i])
	results[i] = put.op.Result(0)
	rw.Replace(loop, results...)
}
