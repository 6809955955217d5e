// Package distribution works out which lane of a warp holds which element of a value, from the snapshots of a session.
// Start with [Describe].
package distribution

import (
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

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

// Describe tells who holds the results of an op in two snapshots. Where the op is absent, or is 0, it
// describes instead the values that the later snapshot gained, and what those were before.
func Describe(ctx context.Context, m *session.Manager, s *session.Session, from, to int, op snapshots.OpID) (lanes Lanes, err error) {
	err = m.Query(ctx, func(ctx context.Context) error {
		w := warpReader{ctx: ctx, manager: m, trace: s.Trace(), parsed: map[int]*asm.File{}}
		before, after := w.resultsOf(from, op), w.resultsOf(to, op)
		if len(after) == 0 {
			after = w.newcomers(from, to)
		}
		if len(before) == 0 && from != to {
			before = w.forerunners(from, after)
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
