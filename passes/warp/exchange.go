package warp

import (
	"math/bits"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
)

// A lane cannot write a value before it has computed it. If that takes every element that every lane has read, as
// after a reduction, all those reads are over and the write needs no barrier. This says nothing of the other order, in
// which a lane must also see what the others wrote.

// A laneSet has bit n for the lane whose number is one's own xor n. That is the same for all lanes of a butterfly.
type laneSet uint64

const mostLanesInSet = 64

// seenFrom returns the set of the lane at an offset, in one's own terms.
func (s laneSet) seenFrom(offset int64) (seen laneSet) {
	for ; s != 0; s &= s - 1 {
		seen |= 1 << (int64(bits.TrailingZeros64(uint64(s))) ^ offset)
	}
	return seen
}

// A dependence says on which lanes a read must be over before a value is known: as a whole, and in any one element.
type dependence struct{ whole, element laneSet }

// awaits reports whether an op can write only after all lanes have done a read, in the same iteration of any loop.
func (s *raceSearch) awaits(write, read *ir.Op) bool {
	_, known := ir.OwnEffects(write)
	if !known || len(write.Regions()) > 0 || s.repeating != nil || s.lanes() > mostLanesInSet || !onlyReads(read) {
		return false
	}
	if read != s.read {
		clear(s.dependences)
		s.read, s.dependences[read.Result(0)] = read, dependence{whole: 1}
	}
	return slices.ContainsFunc(write.Operands(), func(v *ir.Value) bool {
		return s.dependenceOf(v).element == s.allLanes()
	})
}

func onlyReads(op *ir.Op) bool {
	return op.NumResults() == 1 && len(op.Regions()) == 0 && writesNothing(op)
}

func (s *raceSearch) allLanes() laneSet { return 1<<s.lanes() - 1 }

// dependenceOf follows the ops that compute a value back to the read. Where it is not sure, there is no dependence.
func (s *raceSearch) dependenceOf(v *ir.Value) dependence {
	d, known := s.dependences[v]
	if !known && v.Op() != nil && v.Index() == 0 && s.budget > 0 {
		s.budget--
		s.dependences[v] = dependence{} // ends a cycle, which unreachable code may have
		d = s.dependenceOfResult(v.Op())
		s.dependences[v] = d
	}
	if t, shaped := v.Type().(ir.ShapedType); !shaped || isOneElement(t) {
		d.element = d.whole
	}
	return d
}

func isOneElement(t ir.Type) bool {
	vector, ok := t.(*ir.VectorType)
	return ok && vector.Scalable == nil && vector.NumElements() == 1
}

func (s *raceSearch) dependenceOfResult(op *ir.Op) (d dependence) {
	switch {
	case op.Is(gpu.Shuffle):
		offset, known := ir.ConstantInt(op.Named("offset"))
		width, _ := ir.ConstantInt(op.Named("width"))
		isXor := op.Attr("mode") == gpu.ShuffleModes.Attr(gpu.ShuffleXor)
		if isXor && known && 0 <= offset && offset < width && s.isExchange(op, width) {
			d = s.dependenceOf(op.Named("value"))
		}
		return dependence{d.whole.seenFrom(offset), d.element.seenFrom(offset)}
	case op.Is(gpu.AllReduce):
		if op.Attr("op") != nil && s.isExchange(op, s.lanes()) && s.dependenceOf(op.Operand(0)).whole != 0 {
			d.whole = s.allLanes()
		}
	case op.Is(vector.Extract):
		d.whole = s.dependenceOf(op.Named("source")).element
		d.element = d.whole
	case op.Is(arith.Select): // It need not compute the value that it does not choose.
		return s.dependenceOf(op.Named("condition"))
	case isElementwise(op), op.Is(vector.Reduction), op.Is(vector.Broadcast), op.Is(vector.ShapeCast):
		for i := range op.NumOperands() {
			operand := s.dependenceOf(op.Operand(i))
			d = dependence{d.whole | operand.whole, d.element | operand.element}
		}
	}
	return d
}

// isExchange reports whether all lanes take part in an op among so many, and every lane has a partner at any offset.
func (s *raceSearch) isExchange(op *ir.Op, width int64) bool {
	return width == s.lanes() && width&(width-1) == 0 && !s.isOnLaneZero(op)
}
