package transform

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	maps "github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
)

// An affineBound is one side of an affine.for: a map and its operands.
type affineBound struct {
	maps.Map
	operands []*ir.Value
}

func boundOf(loop *ir.Op, side string) affineBound {
	return affineBound{loop.Attr(side + "BoundMap").(ir.MapAttr).Map, loop.Group(side)}
}

func (u unrolling) setBound(loop *ir.Op, side string, b affineBound) {
	u.rw.Modify(loop, func() {
		loop.SetAttr(side+"BoundMap", ir.MapAttr{Map: b.Map})
		loop.SetGroup(side, b.operands...)
	})
}

// planAffine returns the change that unrolls an affine.for, or else what stands in its way.
func (u unrolling) planAffine() (change func(), obstacle string) {
	lower, upper, step := boundOf(u.loop, "lower"), boundOf(u.loop, "upper"), u.loop.IntAttr("step")
	trips, known := affine.TripCount(u.loop)
	leavesRest := u.factor > 1 && (!known || trips%u.factor != 0)
	switch {
	case known && trips < u.factor && u.factor > 1:
		return nil, "it has fewer iterations than that"
	case step > math.MaxInt64/u.factor:
		return nil, "the new step would not fit an index"
	case leavesRest && lower.NumResults()+upper.NumResults() > 2:
		return nil, "a bound is a minimum or maximum, so no map says which iterations are left over"
	}
	return func() {
		if leavesRest {
			rest := u.addRemainder()
			split := lower
			var restart affineBound
			if known {
				split.Map = maps.NewMap(lower.NumDims(), lower.NumSymbols(),
					lower.Result(0).Add(maps.Const((trips-trips%u.factor)*step)))
				restart = split
			} else {
				// Starting no lower than the first loop did keeps the second empty if the bounds are crossed.
				split = u.splitPoint(lower, upper, step)
				restart = affineBound{maps.NewMap(split.NumDims(), split.NumSymbols(), split.Result(0),
					lower.Result(0)), split.operands}
			}
			u.setBound(u.loop, "upper", split)
			u.setBound(rest, "lower", restart)
			if known && trips%u.factor == 1 {
				u.inlineAffine(rest)
			}
		}
		u.rw.SetAttr(u.loop, "step", ir.IntOf(ir.Index, step*u.factor))
		u.repeatBody(func(iv *ir.Value, i int64) *ir.Value {
			return u.applyMap(affineBound{maps.NewMap(1, 0, maps.Dim(0).Add(maps.Const(i*step))), []*ir.Value{iv}})
		})
		if known && trips/u.factor == 1 {
			u.inlineAffine(u.loop)
		}
	}, ""
}

// splitPoint returns where the last whole group of iterations ends. The lower bound's inputs keep their positions in
// it.
func (u unrolling) splitPoint(lower, upper affineBound, step int64) affineBound {
	dims := maps.Sequence(maps.Dim, lower.NumDims(), upper.NumDims())
	symbols := maps.Sequence(maps.Symbol, lower.NumSymbols(), upper.NumSymbols())
	start, end := lower.Result(0), upper.Result(0).Replace(dims, symbols)
	groups := end.Sub(start).CeilDiv(maps.Const(step)).FloorDiv(maps.Const(u.factor))
	return affineBound{
		maps.NewMap(lower.NumDims()+len(dims), lower.NumSymbols()+len(symbols),
			start.Add(groups.Mul(maps.Const(u.factor*step)))),
		slices.Concat(lower.operands[:lower.NumDims()], upper.operands[:len(dims)], lower.operands[lower.NumDims():],
			upper.operands[len(dims):]),
	}
}

func (u unrolling) applyMap(b affineBound) *ir.Value {
	return u.rw.Value(affine.Apply, ir.Index, b.operands, ir.Named("map", ir.MapAttr{Map: b.Map}))
}

func (u unrolling) inlineAffine(loop *ir.Op) {
	lower, iv := boundOf(loop, "lower"), loop.Body().Arg(0)
	u.rw.Before(loop)
	switch start, isConstant := lower.Result(0).Constant(); {
	case iv.Unused():
	case isConstant:
		if function := loop.Enclosing(ir.IsolatedFromAbove); function != nil && function.Has(ir.FunctionLike) {
			u.rw.AtStart(function.Body())
		}
		iv = arith.ConstIndex(u.rw, start)
	case len(lower.operands) == 1 && lower.IsIdentity():
		iv = lower.operands[0]
	default:
		iv = u.applyMap(lower)
	}
	u.inline(loop, iv)
}
