package gpu

import (
	"fmt"
	"maps"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	type thread = interp.Thread
	along := func(of func(t thread, dim uint64) int64) interp.Meaning {
		return func(m *interp.Machine, op *ir.Op) interp.Value {
			return interp.Index(of(m.Thread(), dimensions.Value(op.Attr("dimension"))))
		}
	}
	inBlock := func(of func(lane, lanes, warpSize int) int) interp.Meaning {
		return func(m *interp.Machine, _ *ir.Op) interp.Value {
			lane, lanes := m.Lane()
			return interp.Index(int64(of(lane, lanes, m.Thread().WarpSize)))
		}
	}
	table := map[string]interp.Meaning{
		"thread_id": along(func(t thread, dim uint64) int64 { return t.ID[dim] }),
		"block_dim": along(func(t thread, dim uint64) int64 { return t.BlockSize[dim] }),
		"global_id": along(func(t thread, dim uint64) int64 {
			return t.Block[dim]*t.BlockSize[dim] + t.ID[dim]
		}),
		"block_id":           along(func(t thread, dim uint64) int64 { return t.Block[dim] }),
		"grid_dim":           along(func(t thread, dim uint64) int64 { return t.Grid[dim] }),
		"cluster_id":         along(func(t thread, dim uint64) int64 { return t.Block[dim] / t.Cluster[dim] }),
		"cluster_dim":        along(func(t thread, dim uint64) int64 { return t.Grid[dim] / t.Cluster[dim] }),
		"cluster_block_id":   along(func(t thread, dim uint64) int64 { return t.Block[dim] % t.Cluster[dim] }),
		"cluster_dim_blocks": along(func(t thread, dim uint64) int64 { return t.Cluster[dim] }),

		"lane_id":       inBlock(func(lane, _, warpSize int) int { return lane % warpSize }),
		"subgroup_id":   inBlock(func(lane, _, warpSize int) int { return lane / warpSize }),
		"subgroup_size": inBlock(func(_, _, warpSize int) int { return warpSize }),
		"num_subgroups": inBlock(func(_, lanes, warpSize int) int { return (lanes + warpSize - 1) / warpSize }),

		"shuffle": runShuffle, "rotate": runRotate, "warp_execute_on_lane_0": runWarp,
		"barrier": func(m *interp.Machine, _ *ir.Op) interp.Value {
			m.Barrier(nil)
			return nil
		},
	}
	maps.Copy(table, launchMeanings())
	maps.Copy(table, matrixMeanings())
	interp.Define(d, table)
	Func.Attach(interp.Locals.Attach(attributedBuffers))
}

// exchange returns this lane's number within its warp of so many, and what each lane of that offers.
func exchange(m *interp.Machine, size int, offer interp.Value, barrier bool) (lane int, offers []interp.Value) {
	wait := m.Exchange
	if barrier {
		wait = m.Barrier
	}
	inBlock, lanes := m.Lane()
	first := inBlock - inBlock%size
	return inBlock - first, wait(offer)[first:min(first+size, lanes)]
}

func runShuffle(m *interp.Machine, op *ir.Op) interp.Value {
	offset := m.Int(op.Named("offset"))
	return valueFrom(m, op, m.Int(op.Named("width")), func(own int64) int64 {
		sources := [...]int64{ShuffleXor: own ^ offset, ShuffleUp: own - offset, ShuffleDown: own + offset,
			ShuffleIdx: offset}
		return sources[ShuffleModes.Value(op.Attr("mode"))]
	})
}

func runRotate(m *interp.Machine, op *ir.Op) interp.Value {
	width := op.IntAttr("width")
	return valueFrom(m, op, width, func(own int64) int64 { return (own + op.IntAttr("offset")) % width })
}

// valueFrom returns op's first operand as another lane has it, and whether that lane is among the first width.
func valueFrom(m *interp.Machine, op *ir.Op, width int64, source func(own int64) int64) interp.Value {
	size := max(m.Thread().WarpSize, int(min(width, interp.MaxBlockSize)))
	lane, offers := exchange(m, size, m.Get(op.Operand(0)), false)
	m.Meet()
	from := source(int64(lane))
	switch {
	case from < 0 || from >= width || int64(lane) >= width:
		return interp.Results(m.Uninitialized(op.Type()), ir.False)
	case from >= int64(len(offers)):
		m.Unsupported("it reads lane %d of %d", from, len(offers))
	case offers[from] == nil:
		m.Undefined("it reads lane %d, which does not run it", from)
	}
	return interp.Results(offers[from], ir.True)
}

// runWarp has a barrier before the region if that has arguments, and one after it if it has results, as its lowering
// does.
func runWarp(m *interp.Machine, op *ir.Op) interp.Value {
	size := int(op.IntAttr("warp_size"))
	if _, lanes := m.Lane(); lanes%size != 0 {
		m.Unsupported("it is for %d lanes, and the function runs on %d", size, lanes)
	}
	inputs := interp.Prepared(m, func() []*ir.Value {
		return slices.Concat(op.Operands()[1:], op.Region(0).Captures())
	})
	lane, offers := exchange(m, size, &interp.Array{Elems: m.All(inputs)}, op.NumOperands() > 1)
	if id := m.Int(op.Operand(0)); id != int64(lane) {
		m.Unsupported("%v is %d on lane %d, so it is not the lane's number", op.Operand(0), id, lane)
	}
	if slices.Contains(offers, nil) {
		m.Unsupported("not every lane runs it")
	}
	var yielded []interp.Value
	if lane == 0 {
		yielded = m.Enter(op.Region(0), gather(m, op.Body(), inputs, offers)...)
	}
	_, offers = exchange(m, size, &interp.Array{Elems: yielded}, op.NumResults() > 0)
	yielded = offers[0].(*interp.Array).Elems
	results := slices.Clone(yielded)
	for i, result := range op.Results() {
		if result.Type() != op.Body().Last().Operand(i).Type() {
			whole, share := yielded[i].(*interp.Array), interp.ShapeOf(result.Type())
			results[i] = m.Build(share, func(at []int64) interp.Value {
				return whole.At(placeIn(whole.Shape, share, lane, at))
			})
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

// TellsLane reports whether an op's result tells the threads of a block apart.
func TellsLane(op *ir.Op) bool { return op.Is(LaneID) || op.Is(threadID) || op.Is(globalID) }
