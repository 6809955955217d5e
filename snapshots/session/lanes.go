package session

import (
	"context"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
)

const warpOp = "gpu.warp_execute_on_lane_0"

// Spread tells how the lanes of a warp hold a value.
type Spread string

// The ways to hold a value.
const (
	LaneZero    Spread = "lane 0 only" // it is inside a warp region
	Uniform     Spread = "uniform"     // every lane has the same copy
	Distributed Spread = "distributed" // each lane has a part of a larger vector
	PerLane     Spread = "per lane"    // each lane has a value of its own
)

// A Holding is one value as the lanes hold it.
type Holding struct {
	Value, Type string
	Spread      Spread
	// Whole is the shape of the value as the warp sees it, and Part that of one lane's share. A scalar has neither.
	Whole, Part []int64
}

// Owner returns the lane that holds an element of a distributed value, by its row-major index in
// Whole, and the element's row-major index in that lane's Part. Lanes are dealt out in row-major order too.
func (h Holding) Owner(element int64) (lane, slot int64) {
	lanes, slots := int64(1), int64(1)
	for d, size := range slices.Backward(h.Whole) {
		index := element % size
		lane, slot = lane+index/h.Part[d]*lanes, slot+index%h.Part[d]*slots
		element, lanes, slots = element/size, lanes*(size/h.Part[d]), slots*h.Part[d]
	}
	return lane, slot
}

// Lanes is who holds what, before and after a step.
type Lanes struct {
	Size          int
	Before, After []Holding
	// Shuffles are the offsets of the xor shuffles that lead to the values After, in order: a reduction's butterfly.
	Shuffles []int64
}

// mostHoldings bounds the values on each side.
const mostHoldings = 6

// Lanes describes the results of an op in two snapshots. Where the op is absent, or is 0, it
// describes instead the values that only that snapshot has.
func (m *Manager) Lanes(ctx context.Context, s *Session, from, to int, op snapshots.OpID) (lanes Lanes, err error) {
	err = m.query(ctx, func(ctx context.Context) error {
		w := warpReader{ctx: ctx, config: m.config, trace: s.Trace(), parsed: map[int]*asm.File{}}
		rows := w.trace.Diff(from, to, 0)
		before, after := w.subjects(from, op, rows, true), w.subjects(to, op, rows, false)
		if op == 0 || len(before) > mostHoldings {
			gone := without(before, after)
			before, after = gone, without(after, before)
		}
		lanes.Shuffles = butterfly(after)
		lanes.Before, lanes.After = w.describe(from, before), w.describe(to, after)
		if values := slices.Concat(before, after); len(values) > 0 {
			lanes.Size, _ = w.warpOf(values[0])
		}
		return w.err
	})
	return lanes, err
}

// A warpReader parses the snapshots of a trace as it needs them, and keeps its first error.
type warpReader struct {
	ctx    context.Context
	config Config
	trace  *snapshots.Trace
	parsed map[int]*asm.File
	err    error
}

// function returns the function of a name in a snapshot, or with "" the module; or nil.
func (w *warpReader) function(step int, name string) *ir.Op {
	if w.parsed[step] == nil && w.err == nil {
		if w.err = w.ctx.Err(); w.err == nil {
			w.parsed[step], w.err = w.config.parseSnapshot(w.trace, step)
		}
	}
	if w.err != nil {
		return nil
	}
	for op := range w.parsed[step].Module.PreOrder() {
		if name == "" || op.Has(ir.Symbol) && op.SymbolName() == name {
			return op
		}
	}
	return nil
}

func functionName(v *ir.Value) string {
	if function := v.Block().Parent(); function.Has(ir.Symbol) {
		return function.SymbolName()
	} else if function = function.Enclosing(ir.Symbol); function != nil {
		return function.SymbolName()
	}
	return ""
}

// subjects returns the results of the selected op, or else of the ops on one side of a diff.
func (w *warpReader) subjects(step int, selected snapshots.OpID, diff []snapshots.Row, old bool) (values []*ir.Value) {
	lines := map[int]bool{}
	if row, ok := w.trace.Locate(step, selected); ok {
		lines[row.New] = true
		diff = nil
	}
	for _, row := range diff {
		if old && row.New == 0 || !old && row.Old == 0 {
			lines[row.Old+row.New] = true
		}
	}
	if module := w.function(step, ""); module != nil {
		for op := range module.PreOrder() {
			if lines[int(op.Pos.Line)] {
				values = append(values, op.Results()...)
			}
		}
	}
	return values
}

// without drops the values that the other side has too, defined by the same kind of op at the same depth.
func without(values, others []*ir.Value) []*ir.Value {
	type likeness struct {
		name, op string
		inside   bool
	}
	of := func(v *ir.Value) likeness { return likeness{v.Name, v.Op().Name(), inWarpRegion(v)} }
	kept := map[likeness]bool{}
	for _, v := range others {
		kept[of(v)] = true
	}
	return slices.DeleteFunc(slices.Clone(values), func(v *ir.Value) bool { return kept[of(v)] })
}

// describe tells how values are held. Vectors say the most, so where there are many values, scalars give way.
func (w *warpReader) describe(step int, values []*ir.Value) []Holding {
	if len(values) > 3 {
		last := values[len(values)-1]
		values = slices.DeleteFunc(slices.Clone(values), func(v *ir.Value) bool { return shapeOf(v.Type()) == nil && v != last })
	}
	var holdings []Holding
	for _, v := range values[:min(len(values), mostHoldings)] {
		h := w.holding(step, v)
		h.Value, h.Type = v.String(), ir.Sprint(v.Type())
		holdings = append(holdings, h)
	}
	return holdings
}

func shapeOf(t ir.Type) []int64 {
	if vector, ok := t.(*ir.VectorType); ok {
		return vector.Shape
	}
	return nil
}

func inWarpRegion(v *ir.Value) bool {
	for op := v.Block().Parent(); op != nil; op = op.Parent() {
		if op.Name() == warpOp {
			return true
		}
	}
	return false
}

func (w *warpReader) holding(step int, v *ir.Value) Holding {
	part := shapeOf(v.Type())
	if inWarpRegion(v) {
		return Holding{Spread: LaneZero, Whole: part, Part: part}
	}
	if h, ok := w.dealt(step, v); ok {
		return h
	}
	_, lane := w.warpOf(v)
	if varies(v, lane, map[*ir.Value]bool{}) {
		return Holding{Spread: PerLane, Whole: part, Part: part}
	}
	return Holding{Spread: Uniform, Whole: part, Part: part}
}

// dealt returns how a warp op deals out a value. Once its op has left the region, the text no longer
// says; but it took the name of the warp op's result, so the snapshot before it was made does.
func (w *warpReader) dealt(step int, v *ir.Value) (Holding, bool) {
	for name, function := v.Name, functionName(v); v != nil && v.Op() != nil && !inWarpRegion(v); {
		if v.Op().Name() == warpOp {
			return resultHolding(v), true
		}
		id, _ := OpAt(w.trace, step, int(v.Op().Pos.Line))
		changes := w.trace.History(id).Changes
		if len(changes) == 0 || changes[0].Step == 0 {
			break
		}
		step = changes[0].Step - 1
		v = resultNamed(w.function(step, function), name)
	}
	return Holding{}, false
}

func resultHolding(result *ir.Value) Holding {
	yielded := result.Op().Body().Last().Operand(result.Index())
	h := Holding{Spread: Distributed, Whole: shapeOf(yielded.Type()), Part: shapeOf(result.Type())}
	if slices.Equal(h.Whole, h.Part) {
		h.Spread = Uniform
	}
	return h
}

func resultNamed(function *ir.Op, name string) *ir.Value {
	if function != nil {
		for op := range function.PreOrder() {
			if i := slices.IndexFunc(op.Results(), func(v *ir.Value) bool { return v.Name == name }); i >= 0 {
				return op.Result(i)
			}
		}
	}
	return nil
}

// warpOf returns the warp size and the name of the lane id in a value's function. Only the input is sure to show them.
func (w *warpReader) warpOf(v *ir.Value) (size int, lane string) {
	if function := w.function(0, functionName(v)); function != nil {
		for op := range function.PreOrder() {
			if op.Name() == warpOp {
				return int(op.IntAttr("warp_size")), op.Operand(0).Name
			}
		}
	}
	return 0, ""
}

// varies reports whether a value outside all warp regions may differ between lanes.
func varies(v *ir.Value, lane string, seen map[*ir.Value]bool) bool {
	op := v.Op()
	switch {
	case seen[v]:
		return false
	case v.Name == lane:
		return true
	case op == nil: // Only a function's other arguments are known to be the same on all lanes.
		return !v.Block().IsEntry() || !v.Block().Parent().Has(ir.Symbol)
	case op.Name() == warpOp:
		return resultHolding(v).Spread == Distributed
	}
	seen[v] = true
	return len(op.Regions()) > 0 || strings.HasPrefix(op.Name(), "gpu.") ||
		slices.ContainsFunc(op.Operands(), func(operand *ir.Value) bool { return varies(operand, lane, seen) })
}

// butterfly returns the offsets of the shuffles by which the last scalar among the values was reduced.
func butterfly(values []*ir.Value) (offsets []int64) {
	isShuffle := func(v *ir.Value) bool {
		return v.Op() != nil && v.Op().Name() == "gpu.shuffle" && strings.Contains(ir.Sprint(v.Op().Attr("mode")), "xor")
	}
	for _, v := range slices.Backward(values) {
		for v.Op() != nil {
			i := slices.IndexFunc(v.Op().Operands(), isShuffle)
			if i < 0 {
				break
			}
			shuffle := v.Op().Operand(i).Op()
			offset, constant := ir.ConstantInt(shuffle.Operand(1))
			if !constant || len(offsets) == 10 {
				break
			}
			offsets, v = slices.Insert(offsets, 0, offset), shuffle.Operand(0)
		}
		if len(offsets) > 0 {
			break
		}
	}
	return offsets
}
