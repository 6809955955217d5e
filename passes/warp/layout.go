package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A layout says which lane holds which element of a value. Unless every lane has a copy, the vector is cut into equal
// boxes, which go to the lanes in row-major order.
type layout struct {
	lanes int64
	// whole is the shape of the vector, and part that of what a lane holds. A scalar has neither.
	whole, part []int64
}

func layoutOf(whole, part ir.Type, lanes int64) layout {
	if t, ok := whole.(*ir.VectorType); ok {
		return layout{lanes, t.Shape, part.(*ir.VectorType).Shape}
	}
	return layout{lanes: lanes}
}

// uniform reports whether every lane has a copy of the whole value.
func (l layout) uniform() bool { return slices.Equal(l.whole, l.part) }

// parts is the number of ways that the lanes split a dimension.
func (l layout) parts(d int) int64 { return l.whole[d] / l.part[d] }

func (l layout) sharedDims() (dims []int) {
	for d := range l.whole {
		if l.parts(d) > 1 {
			dims = append(dims, d)
		}
	}
	return dims
}

// shareOf returns the share that gives each lane the same elements when the vector has another shape, if there is one.
//
// An element's row-major number has digits that pick its lane and digits that pick its slot. The other shape must cut
// the same digits into dimensions so that, within each, those of the lane come first.
func (l layout) shareOf(shape []int64) ([]int64, bool) {
	type digit struct {
		radix     int64
		picksLane bool
	}
	var digits []digit
	for d := range l.whole {
		for _, next := range [...]digit{{l.parts(d), true}, {l.part[d], false}} {
			if last := len(digits) - 1; last >= 0 && digits[last].picksLane == next.picksLane {
				digits[last].radix *= next.radix
			} else if next.radix > 1 {
				digits = append(digits, next)
			}
		}
	}
	share := slices.Clone(shape)
	for d := range share {
		for _, picksLane := range [...]bool{true, false} {
			if share[d] == 1 || digits[0].picksLane != picksLane {
				continue
			}
			taken := share[d]
			if picksLane {
				taken = min(taken, digits[0].radix)
			}
			if digits[0].radix%taken != 0 || share[d]%taken != 0 {
				return nil, false
			}
			if picksLane {
				share[d] /= taken
			}
			digits[0].radix /= taken
			if digits[0].radix == 1 {
				digits = digits[1:]
			}
		}
	}
	return share, true
}
