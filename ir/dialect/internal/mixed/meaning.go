package mixed

import (
	"github.com/irexplorer/irexplorer/ir/interp"
)

// In returns the numbers of the list in a run.
func (l List) In(m *interp.Machine) []int64 {
	numbers := make([]int64, len(l))
	for i, x := range l {
		if numbers[i] = x.Static; x.Value != nil {
			numbers[i] = m.Int(x.Value)
		}
	}
	return numbers
}

// A Box is a slice in a run.
type Box struct{ Offsets, Sizes, Strides []int64 }

// In returns the numbers of the slice in a run.
func (s Slice) In(m *interp.Machine) Box {
	return Box{s.Offsets.In(m), s.Sizes.In(m), s.Strides.In(m)}
}

// Inside stops the run unless the box lies in a shape.
func (b Box) Inside(m *interp.Machine, shape []int64) Box {
	for i, size := range b.Sizes {
		first, stride := b.Offsets[i], b.Strides[i]
		fits := size == 0 && first >= 0 && first <= shape[i]
		if size > 0 && first >= 0 && first < shape[i] {
			fits = stride == 0 || size-1 <= max((shape[i]-1-first)/stride, -first/stride)
		}
		if !fits {
			m.Undefined("%d elements from %d in steps of %d are out of the bounds %v", size, first, stride, shape)
		}
	}
	return b
}

// Place returns where a position in the box lies in the whole.
func (b Box) Place(at []int64) []int64 {
	place := make([]int64, len(at))
	for i, n := range at {
		place[i] = b.Offsets[i] + n*b.Strides[i]
	}
	return place
}
