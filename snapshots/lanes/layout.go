package lanes

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
)

// A layout cuts a vector into equal tiles. It has, for each lane, the position of its tile in each dimension.
//
// Layouts are first read where the IR states them: at a warp op's types, and at the indices by which lanes read and
// write memory. From there they spread to operands and results, through the ops that keep elements in their places.
type layout [][]int64

func (l layout) whole(part []int64) []int64 {
	whole := slices.Clone(part)
	for _, tile := range l {
		for d, position := range tile {
			whole[d] = max(whole[d], (position+1)*part[d])
		}
	}
	return whole
}

func (l layout) splits(d int) bool {
	return slices.ContainsFunc(l, func(tile []int64) bool { return tile[d] > 0 })
}

// moved returns the layout in a shape of another rank, or nil if a split dimension has no place there.
func (l layout) moved(rank int, place func(d int) int) layout {
	moved := make(layout, len(l))
	for lane, tile := range l {
		moved[lane] = make([]int64, rank)
		for d, position := range tile {
			if position == 0 {
				continue
			}
			if place(d) < 0 {
				return nil
			}
			moved[lane][place(d)] = position
		}
	}
	return moved
}

func shapeOf(v *ir.Value) []int64 {
	if t, ok := v.Type().(*ir.VectorType); ok {
		return t.Shape
	}
	return nil
}

func isVector(v *ir.Value) bool { return shapeOf(v) != nil }

// yieldedAs returns the value inside a warp op that becomes one of its results.
func yieldedAs(result *ir.Value) *ir.Value { return result.Op().Body().Last().Operand(result.Index()) }

// learn gives a vector its layout, and reports whether it had none.
func (w *warp) learn(v *ir.Value, l layout) bool {
	if w.layouts[v] != nil || l == nil || !isVector(v) {
		return false
	}
	w.layouts[v] = l
	return true
}

func (w *warp) seedFromWarpOps() {
	for op := range w.function.PreOrder() {
		if op.Is(gpu.Warp) {
			for _, part := range op.Results() {
				w.learn(part, w.dealt(shapeOf(yieldedAs(part)), shapeOf(part)))
			}
			for i, part := range op.Group("args") {
				w.learn(part, w.dealt(shapeOf(op.Body().Arg(i)), shapeOf(part)))
			}
		}
	}
}

// dealt is the layout of a warp op, whose tiles go to the lanes in row-major order.
func (w *warp) dealt(whole, part []int64) layout {
	l := layout{}
	if slices.Equal(whole, part) {
		return l
	}
	for lane := range int64(w.size) {
		tile := make([]int64, len(whole))
		for d := len(whole) - 1; d >= 0; d-- {
			count := max(whole[d]/part[d], 1)
			tile[d], lane = lane%count, lane/count
		}
		l = append(l, tile)
	}
	return l
}

// inherit takes the layouts of the function's inputs and outputs from its original, since no pass may change those.
func (w *warp) inherit(original *warp) {
	if original == nil {
		return
	}
	boundary := original.boundary()
	for name, values := range w.boundary() {
		for i, v := range values[:min(len(values), len(boundary[name]))] {
			if earlier := boundary[name][i]; earlier.Type() == v.Type() && original.size == w.size {
				w.learn(v, original.layouts[earlier])
			}
		}
	}
}

// boundary lists, by the name of their op, the values that all lanes exchange with code that is not in view.
func (w *warp) boundary() map[string][]*ir.Value {
	values := map[string][]*ir.Value{"": w.function.Body().Args()}
	w.function.Walk(func(op *ir.Op) bool {
		returns := op.Has(ir.ReturnLike) && op.Parent() == w.function
		if returns || op.Has(ir.Unregistered) || op.Attr("callee") != nil || op.Is(vector.Print) {
			outside := func(v *ir.Value) bool { return !w.onLaneZero(v) }
			exchanged := lists.Filter(slices.Concat(op.Operands(), op.Results()), outside)
			values[op.Name()] = append(values[op.Name()], exchanged...)
		}
		return !op.Is(gpu.Warp)
	})
	clear(w.numbers) // they were worked out before it was known what varies
	return values
}

func (w *warp) seedFromMemory() {
	for op := range w.function.PreOrder() {
		if op.Is(vector.TransferRead) || op.Is(vector.TransferWrite) {
			transfer := vector.Transfer{Op: op}
			if w.isUniform(transfer.Vector()) && op.Is(vector.TransferRead) {
				w.learn(transfer.Vector(), layout{})
			} else {
				w.learn(transfer.Vector(), w.accessed(transfer))
			}
		}
	}
}

// accessed returns the layout of the boxes that the lanes read or write, if those are tiles of one larger box.
func (w *warp) accessed(transfer vector.Transfer) layout {
	part := shapeOf(transfer.Vector())
	l := make(layout, w.size)
	for lane := range l {
		l[lane] = make([]int64, len(part))
	}
	tiles := int64(1)
	for baseDim, index := range transfer.Indices() {
		if w.isUniform(index) {
			continue
		}
		starts, d := w.numbersOf(index).byLane, slices.Index(transfer.BaseDims(), baseDim)
		if starts == nil || d < 0 {
			return nil
		}
		first := slices.Min(starts)
		for lane, start := range starts {
			if (start-first)%part[d] != 0 {
				return nil
			}
			l[lane][d] = (start - first) / part[d]
		}
		span := (slices.Max(starts) - first) / part[d]
		if span < 0 || span >= int64(w.size) {
			return nil
		}
		tiles *= span + 1
	}
	if tiles == 1 || tiles > int64(w.size) {
		return nil
	}
	return l
}

// spreadLayouts follows ops that change a shape only when no other is left, since those may leave a choice.
func (w *warp) spreadLayouts() {
	for w.spread(w.acrossSameShape) || w.spread(w.acrossReshaping) {
	}
}

func (w *warp) spread(across func(op *ir.Op) bool) (learnt bool) {
	ops := slices.Collect(w.function.PreOrder())
	for range 2 {
		for _, op := range ops {
			learnt = across(op) || learnt
		}
		slices.Reverse(ops)
	}
	return learnt
}

func (w *warp) acrossSameShape(op *ir.Op) (learnt bool) {
	link := func(a, b *ir.Value) {
		if slices.Equal(shapeOf(a), shapeOf(b)) {
			learnt = len(w.layouts[a]) > 0 && w.learn(b, w.layouts[a]) || learnt
			learnt = len(w.layouts[b]) > 0 && w.learn(a, w.layouts[b]) || learnt
		}
	}
	for from, to := range handovers(op) {
		link(from, to)
	}
	if op.Is(vector.TransferRead) || op.Is(vector.TransferWrite) {
		if transfer := (vector.Transfer{Op: op}); transfer.Mask() != nil && slices.IsSorted(transfer.BaseDims()) {
			link(transfer.Mask(), transfer.Vector())
		}
	} else if op.Has(ir.Elementwise) && op.NumResults() > 0 {
		for _, v := range slices.Concat(op.Operands(), op.Results()) {
			link(v, op.Result(0))
		}
	}
	return learnt
}

func (w *warp) acrossReshaping(op *ir.Op) (learnt bool) {
	aligned := []*ir.OpDef{
		vector.Broadcast, vector.Extract, vector.Insert, vector.ExtractStridedSlice, vector.InsertStridedSlice,
	}
	if !op.Is(vector.ShapeCast) && !slices.Contains(aligned, op.Def()) {
		return false
	}
	carry := func(from, to *ir.Value) {
		if len(w.layouts[from]) == 0 || w.isUniform(to) {
			return
		}
		source, target := shapeOf(from), shapeOf(to)
		place := func(d int) int { return d + len(target) - len(source) }
		if op.Is(vector.ShapeCast) {
			place = func(d int) int { return castDimension(w.layouts[from], source, target, d) }
		}
		learnt = w.learn(to, w.layouts[from].moved(len(target), place)) || learnt
	}
	for _, operand := range lists.Filter(op.Operands(), isVector) {
		carry(operand, op.Result(0))
		carry(op.Result(0), operand)
	}
	return learnt
}

// castDimension returns where a split dimension lies after a shape cast: behind as many of a lane's elements as before.
// It is -1 if there is no such place, or if a later split dimension would have to share it.
func castDimension(l layout, source, target []int64, d int) int {
	count := func(shape []int64) int64 {
		n := int64(1)
		for _, size := range shape {
			n *= size
		}
		return n
	}
	end := len(target)
	for later := len(source) - 1; later > d; later-- {
		if l.splits(later) {
			end = castDimension(l, source, target, later)
		}
	}
	for place := end - 1; place >= 0; place-- {
		if count(target[:place]) == count(source[:d]) {
			return place
		}
	}
	return -1
}
