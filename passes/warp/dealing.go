package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	affineops "github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const scalableReason = "%v is scalable, so where a lane's elements start is not known"

// deal cuts a value up among the lanes along the dimensions that the target chooses. One that the remaining lanes
// divide takes them all; one that divides them becomes 1 and passes the rest on.
func (r region) deal(v *ir.Value) (share, rewrite.Result) {
	t, ok := v.Type().(*ir.VectorType)
	if !ok || t.Rank() == 0 {
		return share{v, v.Type()}, rewrite.Applied
	}
	dims := r.Dims(v)
	if len(dims) == 0 {
		return share{v, t}, rewrite.Applied
	}
	if t.Scalable != nil {
		return share{}, r.decline(scalableReason, v)
	}
	shape, left := slices.Clone(t.Shape), r.lanes()
	for _, d := range dims {
		switch size := shape[d]; {
		case size%left == 0:
			shape[d] /= left
			return shareOf(v, shape), rewrite.Applied
		case left%size == 0:
			shape[d], left = 1, left/size
		case t.Rank() > 1:
			return share{}, r.decline("%d elements, in dimension %d of %v, do not divide among %d lanes", size, d, v,
				left)
		}
	}
	if t.NumElements() == 1 {
		return share{}, r.decline("the one element of %v does not divide among %d lanes", v, r.lanes())
	}
	return share{}, r.decline("%d elements do not divide among %d lanes, for %v", t.NumElements(), r.lanes(), v)
}

// laneCoordinates computes, for each dimension, which part along it the lane holds. It also returns all that it made,
// for [region.eraseUnused].
func (r region) laneCoordinates(cut layout) (coordinates, scratch []*ir.Value) {
	zero := arith.ConstIndex(r.rw, 0)
	coordinates, scratch = slices.Repeat([]*ir.Value{zero}, len(cut.whole)), []*ir.Value{zero}
	rest, left := r.lane(), cut.lanes
	for d := len(coordinates) - 1; d >= 0 && left > 1; d-- {
		switch parts := cut.parts(d); parts {
		case 1:
		case left:
			coordinates[d], left = rest, 1
		default:
			coordinates[d] = r.apply(affine.Symbol(0).Mod(affine.Const(parts)), rest)
			rest, left = r.apply(affine.Symbol(0).FloorDiv(affine.Const(parts)), rest), left/parts
			scratch = append(scratch, coordinates[d], rest)
		}
	}
	return coordinates, scratch
}

// apply computes an expression over symbols.
func (r region) apply(e affine.Expr, symbols ...*ir.Value) *ir.Value {
	return affineops.ComposedApply(r.rw, affine.NewMap(0, len(symbols), e), symbols)
}

// advance computes index + coordinate * size: where a lane's part starts.
func (r region) advance(index, coordinate *ir.Value, size int64) *ir.Value {
	start := affine.Dim(0).Add(affine.Dim(1).Mul(affine.Const(size)))
	return affineops.ComposedApply(r.rw, affine.NewMap(2, 0, start), []*ir.Value{index, coordinate})
}

// isLane computes whether the lane is the one of that number.
func (r region) isLane(number *ir.Value) *ir.Value {
	return arith.Compare(r.rw, arith.EQ, r.lane(), number)
}
