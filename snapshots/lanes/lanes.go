// Package lanes works out which lane of a warp holds which element of a value.
//
// It reads what a snapshot does, not how it came to be, so any compiler's steps serve. Start with [Describe], which
// picks the values that a step is about. warp.go finds what differs between lanes, and layout.go who holds what.
package lanes

import (
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// Spread tells how the lanes of a warp hold a value.
type Spread string

// The ways to hold a value.
const (
	LaneZero    Spread = "lane 0 only" // it is in a region that the other lanes skip
	Uniform     Spread = "uniform"     // every lane has the same copy
	Distributed Spread = "distributed" // each lane has a part of a larger vector
	PerLane     Spread = "per lane"    // each lane has a value of its own
)

// A Holding is one value as the lanes hold it.
type Holding struct {
	Value  string `json:"value"`
	Type   string `json:"type"`
	Spread Spread `json:"spread"`
	// Whole is the shape of the value as the warp sees it, and Part that of one lane's share. A scalar has neither.
	Whole []int64 `json:"whole,omitempty"`
	Part  []int64 `json:"part,omitempty"`

	layout layout
}

// Owners returns the lanes that hold an element of a distributed value, by its row-major index in Whole, and the
// element's row-major index in their Part.
func (h Holding) Owners(element int64) (owners []int, slot int64) {
	tile, slots := make([]int64, len(h.Whole)), int64(1)
	for d, size := range slices.Backward(h.Whole) {
		tile[d] = element % size / h.Part[d]
		slot += element % size % h.Part[d] * slots
		element, slots = element/size, slots*h.Part[d]
	}
	for lane, held := range h.layout {
		if slices.Equal(held, tile) {
			owners = append(owners, lane)
		}
	}
	return owners, slot
}

// Lanes is who holds what, before and after a step. Size is 0 if the function never had a warp op.
type Lanes struct {
	Function string    `json:"-"` // without the @
	Size     int       `json:"size"`
	Before   []Holding `json:"before"`
	After    []Holding `json:"after"`
	// Shuffles are the offsets of the xor shuffles that lead to the values After, in order: a reduction's butterfly.
	Shuffles []int64 `json:"shuffles"`
}

// A Request names two snapshots of a Trace, and the op to describe, or 0.
type Request struct {
	Trace    *snapshots.Trace
	From, To int
	Op       snapshots.OpID
	// Ancestors are the runs that Trace was forked from, nearest first. Their inputs may still show the warp op.
	Ancestors []*snapshots.Trace
	// Dialects are those that the snapshots are read with.
	Dialects *ir.Registry
	// Parse returns a snapshot's module, with each op's line in its Pos.
	Parse func(t *snapshots.Trace, step int) (*ir.Op, error)

	folder *rewrite.Rewriter
}

// mostHoldings bounds the values on each side.
const mostHoldings = 6

// Describe tells who holds the values of the op. Without one it describes the values that left a warp region or were
// made or erased between the two snapshots, or failing those the function's first vectors.
func Describe(ctx context.Context, r Request) (Lanes, error) {
	r.folder = rewrite.New(ctx, rewrite.Options{})
	before, err := r.read(r.From)
	if err != nil {
		return Lanes{}, err
	}
	after, err := r.read(r.To)
	if err != nil {
		return Lanes{}, err
	}
	was, is := valuesOf(before.ops[r.Op]), valuesOf(after.ops[r.Op])
	if len(was)+len(is) == 0 {
		was, is = changedValues(before, after)
	}
	var lanes Lanes
	if lanes.Before, err = r.describe(was, &lanes); err != nil {
		return Lanes{}, err
	}
	lanes.After, err = r.describe(is, &lanes)
	lanes.Shuffles = butterfly(is)
	return lanes, err
}

// A snapshot is a parsed module whose ops are known by their ids in the Trace.
type snapshot struct {
	module *ir.Op
	ops    map[snapshots.OpID]*ir.Op
	ids    map[*ir.Op]snapshots.OpID
}

func (r Request) read(step int) (snapshot, error) {
	module, err := r.Parse(r.Trace, step)
	if err != nil {
		return snapshot{}, err
	}
	s := snapshot{module, map[snapshots.OpID]*ir.Op{}, map[*ir.Op]snapshots.OpID{}}
	_, total := r.Trace.Rows(step, 0, 0)
	rows, _ := r.Trace.Rows(step, 0, total)
	for op := range module.PreOrder() {
		if line := int(op.Pos.Line); line > 0 && line <= total && s.ops[rows[line-1].Op] == nil {
			if id := rows[line-1].Op; id != 0 {
				s.ops[id], s.ids[op] = op, id
			}
		}
	}
	return s, nil
}

// describe analyses the function of the first value, and notes its name and the size of its warp.
func (r Request) describe(values []*ir.Value, lanes *Lanes) ([]Holding, error) {
	holdings := []Holding{}
	if len(values) == 0 {
		return holdings, nil
	}
	function := functionOf(values[0].Block().Parent())
	original, err := r.original(function)
	if err != nil {
		return nil, err
	}
	w := newWarp(function, r.folder)
	if w.size == 0 && original != nil {
		w.size, w.lane = original.size, counterpart(function, original.lane)
	} else if w.size == 0 && function.Has(ir.FunctionLike) {
		// A fork that has outlived the runs that it came from still notes the size of its warp.
		if size, lane := check.WarpOf(r.Trace, r.Dialects, function); size > 1 {
			w.size, w.lane = size, lane
		}
	}
	if w.size == 0 {
		return holdings, nil
	}
	w.analyse(original)
	lanes.Function, lanes.Size = function.SymbolName(), w.size
	for _, v := range values {
		if function.Contains(v.Block().Parent()) && len(holdings) < mostHoldings {
			holdings = append(holdings, w.holding(v))
		}
	}
	return holdings, nil
}

// original analyses the function as it was in the latest input in which it has a warp op, or returns nil. That input
// may be half distributed, so it learns from those before it in turn.
func (r Request) original(function *ir.Op) (original *warp, err error) {
	for _, t := range slices.Backward(append([]*snapshots.Trace{r.Trace}, r.Ancestors...)) {
		module, err := r.Parse(t, 0)
		if err != nil && t == r.Trace {
			return nil, err
		} else if err != nil {
			continue // a fork may be of an edit that mended it
		}
		if earlier := sameFunction(module, function); earlier != nil && firstWarpOp(earlier) != nil {
			w := newWarp(earlier, r.folder)
			w.analyse(original)
			original = w
		}
	}
	return original, nil
}

// functionOf returns the function that is or holds an op, or else the outermost op.
func functionOf(op *ir.Op) *ir.Op {
	for !op.Has(ir.FunctionLike) && op.Parent() != nil {
		op = op.Parent()
	}
	return op
}

// sameFunction finds in another module the function with the same name, nested in the same symbols.
func sameFunction(module, function *ir.Op) *ir.Op {
	for op := range module.PreOrder() {
		a, b := op, function
		for a != nil && b != nil && a.Name() == b.Name() && a.SymbolName() == b.SymbolName() {
			a, b = a.Parent(), b.Parent()
		}
		if a == nil && b == nil {
			return op
		}
	}
	return nil
}

func firstWarpOp(within *ir.Op) *ir.Op {
	for op := range within.PreOrder() {
		if op.Is(gpu.Warp) {
			return op
		}
	}
	return nil
}
