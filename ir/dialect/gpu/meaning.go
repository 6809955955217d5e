package gpu

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A run is a grid of one block of one warp, whose lanes lie along x.
func defineMeanings(d *ir.Dialect) {
	always := func(n int64) interp.Meaning {
		return func(*interp.Machine, *ir.Op) interp.Value { return interp.Index(n) }
	}
	alongX := func(op *ir.Op) bool {
		dimension, _ := dimensions.Keywords(dimensions.Value(op.Attr("dimension")))
		return dimension == "x"
	}
	number := func(m *interp.Machine, op *ir.Op) interp.Value {
		if lane, _ := m.Lane(); alongX(op) {
			return interp.Index(int64(lane))
		}
		return interp.Index(0)
	}
	size := func(m *interp.Machine, op *ir.Op) interp.Value {
		if _, lanes := m.Lane(); alongX(op) {
			return interp.Index(int64(lanes))
		}
		return interp.Index(1)
	}
	interp.Define(d, map[string]interp.Meaning{
		"lane_id": number, "thread_id": number, "global_id": number, "block_dim": size, "subgroup_size": size,
		"block_id": always(0), "cluster_id": always(0), "cluster_block_id": always(0), "subgroup_id": always(0),
		"grid_dim": always(1), "cluster_dim": always(1), "cluster_dim_blocks": always(1), "num_subgroups": always(1),
		"shuffle": runShuffle, "rotate": runRotate, "warp_execute_on_lane_0": runWarp,
		"barrier": interp.Nothing, // Lanes run in lock-step anyway.
	})
}

func runShuffle(m *interp.Machine, op *ir.Op) interp.Value {
	lane, _ := m.Lane()
	mode, _ := ShuffleModes.Keywords(ShuffleModes.Value(op.Attr("mode")))
	own, offset := int64(lane), m.Int(op.Named("offset"))
	from := map[string]int64{"xor": own ^ offset, "up": own - offset, "down": own + offset, "idx": offset}[mode]
	return valueFrom(m, op, from, m.Int(op.Named("width")))
}

func runRotate(m *interp.Machine, op *ir.Op) interp.Value {
	lane, _ := m.Lane()
	width := op.IntAttr("width")
	return valueFrom(m, op, (int64(lane)+op.IntAttr("offset"))%width, width)
}

// valueFrom returns op's first operand as another lane has it, and whether that lane is among the first width.
func valueFrom(m *interp.Machine, op *ir.Op, from, width int64) interp.Value {
	offers := m.Exchange(m.Get(op.Operand(0)))
	switch lane, lanes := m.Lane(); {
	case from < 0 || from >= width || int64(lane) >= width:
		return interp.Results(m.Uninitialized(op.Type()), ir.False)
	case from >= int64(lanes):
		m.Unsupported("it reads lane %d of %d", from, lanes)
	case offers[from] == nil:
		m.Undefined("it reads lane %d, which does not run it", from)
	}
	return interp.Results(offers[from], ir.True)
}

func runWarp(m *interp.Machine, op *ir.Op) interp.Value {
	lane, lanes := m.Lane()
	if op.IntAttr("warp_size") != int64(lanes) {
		m.Unsupported("it is for %d lanes, and the function runs on %d", op.IntAttr("warp_size"), lanes)
	}
	if id := m.Int(op.Operand(0)); id != int64(lane) {
		m.Unsupported("%v is %d on lane %d, so it is not the lane's number", op.Operand(0), id, lane)
	}
	inputs := slices.Concat(op.Operands()[1:], op.Region(0).Captures())
	offers := m.Exchange(&interp.Array{Elems: m.All(inputs)})
	if slices.Contains(offers, nil) {
		m.Unsupported("not every lane runs it")
	}
	var yielded []interp.Value
	if lane == 0 {
		yielded = m.Enter(op.Region(0), gather(m, op.Body(), inputs, offers)...)
	}
	yielded = m.Exchange(&interp.Array{Elems: yielded})[0].(*interp.Array).Elems
	results := slices.Clone(yielded)
	for i, result := range op.Results() {
		if result.Type() != op.Body().Last().Operand(i).Type() {
			whole, share := yielded[i].(*interp.Array), interp.ShapeOf(result.Type())
			results[i] = m.Build(share, func(at []int64) interp.Value { return whole.At(placeIn(whole.Shape, share, lane, at)) })
		}
	}
	return interp.Results(results...)
}

// gather returns the arguments of a warp region. Each lane offers the inputs: the op's arguments, then its captures.
func gather(m *interp.Machine, body *ir.Block, inputs []*ir.Value, offers []interp.Value) []interp.Value {
	offered := func(lane, i int) interp.Value { return offers[lane].(*interp.Array).Elems[i] }
	args := make([]interp.Value, len(inputs))
	for i, input := range inputs {
		if i >= body.NumArgs() || body.Arg(i).Type() == input.Type() {
			args[i] = offered(0, i)
			for lane := range offers {
				if !interp.Same(args[i], offered(lane, i)) {
					m.Caveat(fmt.Sprintf("the warp region uses %v, which differs between lanes", input))
					break
				}
			}
			continue
		}
		whole := m.NewArray(interp.ShapeOf(body.Arg(i).Type()))
		for lane := range offers {
			share := offered(lane, i).(*interp.Array)
			for at := range interp.Positions(share.Shape) {
				whole.Elems[whole.Offset(placeIn(whole.Shape, share.Shape, lane, at))] = share.At(at)
			}
		}
		args[i] = whole
	}
	return args[:body.NumArgs()]
}

// placeIn returns where a position in a lane's share lies in the whole vector. The shares are dealt in row-major order.
func placeIn(whole, share []int64, lane int, at []int64) []int64 {
	place, rest := slices.Clone(at), int64(lane)
	for i, size := range slices.Backward(share) {
		shares := whole[i] / size
		place[i], rest = place[i]+rest%shares*size, rest/shares
	}
	return place
}
