package distribution

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// A warpReader parses the snapshots of a trace as it needs them, and keeps its first error.
type warpReader struct {
	ctx     context.Context
	manager *session.Manager
	trace   *snapshots.Trace
	parsed  map[int]*asm.File
	err     error
}

// function returns the function of a name in a snapshot, or with "" the module; or nil.
func (w *warpReader) function(step int, name string) *ir.Op {
	if w.parsed[step] == nil && w.err == nil {
		if w.err = w.ctx.Err(); w.err == nil {
			w.parsed[step], w.err = w.manager.Engine().Snapshot(w.trace, step)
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

// resultsOn returns the results of the ops that start on some lines of a snapshot.
func (w *warpReader) resultsOn(step int, lines map[int]bool) (values []*ir.Value) {
	if module := w.function(step, ""); module != nil {
		for op := range module.PreOrder() {
			if lines[int(op.Pos.Line)] {
				values = append(values, op.Results()...)
			}
		}
	}
	return values
}

func (w *warpReader) resultsOf(step int, op snapshots.OpID) []*ir.Value {
	if row, ok := w.trace.Locate(step, op); ok {
		return w.resultsOn(step, map[int]bool{row.New: true})
	}
	return nil
}

// newcomers returns the most telling values on a diff's added lines: those whose op has left a warp
// region, or else those that a region has begun to yield, or else all.
func (w *warpReader) newcomers(from, to int) []*ir.Value {
	added := map[int]bool{}
	for _, row := range w.trace.Diff(from, to, 0) {
		added[row.New] = row.Old == 0
	}
	values := w.resultsOn(to, added)
	if len(values) == 0 {
		return nil
	}
	earlier := map[string]*ir.Value{}
	for v := range results(w.function(from, functionName(values[0]))) {
		earlier[v.Name] = v
	}
	var left, yielded []*ir.Value
	for _, v := range values {
		switch was := earlier[v.Name]; {
		case was != nil && isWarpResult(was) && !isWarpResult(v):
			left = append(left, v)
		case was == nil && isWarpResult(v):
			yielded = append(yielded, v)
		}
	}
	if len(left) > 0 {
		return left
	}
	if len(yielded) > 0 {
		return yielded
	}
	return values
}

// forerunners returns what some values were in an earlier snapshot, inside their warp region if they came from one.
func (w *warpReader) forerunners(step int, values []*ir.Value) (earlier []*ir.Value) {
	for _, v := range values[:min(len(values), mostHoldings)] {
		function := w.function(step, functionName(v))
		was := resultNamed(function, v.Name)
		if was == nil && isWarpResult(v) {
			was = resultNamed(function, yieldedAs(v).Name)
		} else if was != nil && isWarpResult(was) && !isWarpResult(v) {
			was = yieldedAs(was)
		}
		if was != nil {
			earlier = append(earlier, was)
		}
	}
	return earlier
}

func (w *warpReader) describe(step int, values []*ir.Value) []Holding {
	var holdings []Holding
	for _, v := range values[:min(len(values), mostHoldings)] {
		h := w.holding(step, v)
		h.Value, h.Type = v.String(), ir.Sprint(v.Type())
		holdings = append(holdings, h)
	}
	return holdings
}

func isWarpResult(v *ir.Value) bool { return v.DefinedBy(gpu.Warp) != nil }

// yieldedAs returns the value inside a warp op that becomes one of its results.
func yieldedAs(result *ir.Value) *ir.Value { return result.Op().Body().Last().Operand(result.Index()) }

func shapeOf(t ir.Type) []int64 {
	if vector, ok := t.(*ir.VectorType); ok {
		return vector.Shape
	}
	return nil
}

func inWarpRegion(v *ir.Value) bool {
	for op := v.Block().Parent(); op != nil; op = op.Parent() {
		if op.Is(gpu.Warp) {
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
		if isWarpResult(v) {
			return resultHolding(v), true
		}
		id, _ := engine.OpAt(w.trace, step, int(v.Op().Pos.Line))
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
	h := Holding{Spread: Distributed, Whole: shapeOf(yieldedAs(result).Type()), Part: shapeOf(result.Type())}
	if slices.Equal(h.Whole, h.Part) {
		h.Spread = Uniform
	}
	return h
}

// results yields the results of all ops in a function, which may be nil.
func results(function *ir.Op) iter.Seq[*ir.Value] {
	return func(yield func(*ir.Value) bool) {
		if function == nil {
			return
		}
		for op := range function.PreOrder() {
			for i := range op.NumResults() {
				if !yield(op.Result(i)) {
					return
				}
			}
		}
	}
}

func resultNamed(function *ir.Op, name string) *ir.Value {
	for v := range results(function) {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// warpOf returns the warp size and the name of the lane id in a value's function. Only the input is sure to show them.
func (w *warpReader) warpOf(v *ir.Value) (size int, lane string) {
	if function := w.function(0, functionName(v)); function != nil {
		for op := range function.PreOrder() {
			if op.Is(gpu.Warp) {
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
	case op.Is(gpu.Warp):
		return resultHolding(v).Spread == Distributed
	}
	seen[v] = true
	return len(op.Regions()) > 0 || op.DialectName() == "gpu" ||
		slices.ContainsFunc(op.Operands(), func(operand *ir.Value) bool { return varies(operand, lane, seen) })
}

// butterfly returns the offsets of the shuffles by which the last scalar among the values was reduced.
func butterfly(values []*ir.Value) (offsets []int64) {
	isShuffle := func(v *ir.Value) bool {
		return v.DefinedBy(gpu.Shuffle) != nil && strings.Contains(ir.Sprint(v.Op().Attr("mode")), "xor")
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
