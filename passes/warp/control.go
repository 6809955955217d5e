package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/scf"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var sinkFor = rule{
	name: "WarpOpScfForOp",
	summary: "All lanes run a loop that ends the region, carrying their shares, and its body becomes a region of " +
		"its own.",
	noun:  "an scf.for",
	takes: is(scf.For),
	last:  turnInsideOut,
}

var sinkIf = rule{
	name:    "WarpOpScfIfOp",
	summary: "All lanes take the branch of an scf.if that ends the region, and each arm becomes a region of its own.",
	noun:    "an scf.if",
	takes:   is(scf.If),
	last:    turnInsideOut,
}

// turnInsideOut moves a loop or branch out of the region, and wraps each of its blocks in a warp op.
func turnInsideOut(r region, op *ir.Op) rewrite.Result {
	leaving, types, result := r.resultShares(op)
	if !result.OK() {
		return result
	}
	needs := copies(op.Operands()...)
	if op.Is(scf.For) {
		for i, t := range types {
			needs[len(needs)-len(types)+i].typ = t
		}
	}
	captures := make([][]*ir.Value, len(op.Regions()))
	for i, inner := range op.Regions() {
		captures[i] = r.captures(inner)
		for _, v := range captures[i] {
			captured, dealt := r.deal(v)
			if !dealt.OK() {
				return dealt
			}
			needs = append(needs, captured)
		}
	}
	yielded := r.yield().Operands()
	r.rw.Loc = op.Loc()
	var outer *ir.Op
	waited := lanesMeet(r.op, after)
	r.takeOut(leaving, needs, func(shares []*ir.Value) []*ir.Value {
		outer = r.rw.Create(&ir.State{Def: op.Def(), Operands: shares[:op.NumOperands()], Types: types,
			Attrs: op.Attrs()})
		shares = shares[op.NumOperands():]
		for i, inner := range op.Regions() {
			if !inner.Empty() {
				r.wrap(inner.Entry(), outer.Region(i), captures[i], shares[:len(captures[i])])
			}
			shares = shares[len(captures[i]):]
		}
		replacements := lists.Map(leaving, func(result int) *ir.Value { return outer.Result(yielded[result].Index()) })
		r.rw.Erase(op)
		return replacements
	})
	if waited && len(types) == 0 { // Otherwise the lanes wait for the results of each new region.
		r.fence(outer, after)
	}
	return rewrite.Applied
}

// resultShares returns which results of the warp op come from op, and the type of a lane's share of each of op's.
func (r region) resultShares(op *ir.Op) (leaving []int, types []ir.Type, result rewrite.Result) {
	types = make([]ir.Type, op.NumResults())
	for i := range r.op.NumResults() {
		if s := r.returned(i); s.value.Op() == op {
			if t := types[s.value.Index()]; t != nil && t != s.typ {
				return nil, nil, r.decline("%v is dealt out in two ways, as %v and as %v", s.value, t, s.typ)
			}
			leaving, types[s.value.Index()] = append(leaving, i), s.typ
		}
	}
	for i, t := range types {
		if t == nil {
			s, dealt := r.deal(op.Result(i))
			types[i] = s.typ
			if !dealt.OK() {
				return nil, nil, dealt
			}
		}
	}
	return leaving, types, rewrite.Applied
}

// captures returns the values of the warp region's own block that a region within it uses.
func (r region) captures(inner *ir.Region) []*ir.Value {
	return slices.DeleteFunc(inner.Captures(), func(v *ir.Value) bool { return v.Block() != r.op.Body() })
}

// wrap fills a region of the op that left with one warp op, which takes over the old block. That block's loop-carried
// arguments and captured values come in as the lanes' shares.
func (r region) wrap(old *ir.Block, into *ir.Region, captured, shares []*ir.Value) {
	types := into.Parent().ResultTypes()
	var args []*ir.Value
	if old.NumArgs() == 0 {
		r.rw.CreateBlock(into)
	} else {
		counter := old.Arg(0)
		body := r.rw.CreateBlock(into, append([]ir.Type{counter.Type()}, types...)...)
		r.rw.ReplaceUses(counter, body.Arg(0))
		r.rw.EraseArgs(old, func(arg *ir.Value) bool { return arg == counter })
		args = body.Args()[1:]
	}
	warp := r.newWarp(append(args, shares...), types)
	r.terminate(scf.Yield, warp.Results()...)
	r.rw.MoveBlock(old, warp.Region(0), nil)
	for _, v := range captured {
		r.rw.ReplaceUsesIf(v, r.rw.AddArg(old, v.Type(), v.Loc()), func(use *ir.Use) bool {
			return warp.Contains(use.Owner())
		})
	}
	end := old.Last()
	r.rw.Before(end)
	r.terminate(gpu.Yield, end.Operands()...)
	r.rw.Erase(end)
	hoistFrom(r.rw, r.hoistUniform(), warp)
}
