package hoist

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	affineops "github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/tensor"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
)

// A subset is an op that takes a box out of a tensor, or puts one in.
type subset struct {
	op *ir.Op
	// inserted is nil for an extraction.
	tensor, inserted        *ir.Use
	offsets, sizes, strides []position
	// layout is how the box's dimensions appear in the value, or nil if in order.
	layout ir.Attr
}

// A position is a value, which may be nil, plus a number.
type position struct {
	base *ir.Value
	plus int64
}

func positionOf(v *ir.Value) (p position) {
	for {
		if n, ok := ir.ConstantInt(v); ok {
			return position{plus: p.plus + n}
		}
		n, ok := constantAdded(v.Op())
		if !ok {
			return position{v, p.plus}
		}
		v, p.plus = v.Op().Operand(0), p.plus+n
	}
}

// constantAdded returns the number that op, which may be nil, adds to its first operand, if that is all it does.
func constantAdded(op *ir.Op) (int64, bool) {
	switch {
	case op.Is(arith.AddI):
		return ir.ConstantInt(op.Operand(1))
	case op.Is(arith.SubI):
		n, ok := ir.ConstantInt(op.Operand(1))
		return -n, ok
	case op.Is(affineops.Apply) && op.NumOperands() == 1:
		if e := op.Attr("map").(ir.MapAttr).Map.Result(0); e.Kind() == affine.KindAdd && !e.LHS().IsBinary() {
			return e.RHS().Constant()
		}
	}
	return 0, false
}

func positionsOf(op *ir.Op, group string) (positions []position) {
	values := op.Group(group)
	for _, n := range op.IntsAttr("static_" + group) {
		if n != ir.Dynamic {
			positions = append(positions, position{plus: n})
		} else {
			positions, values = append(positions, positionOf(values[0])), values[1:]
		}
	}
	return positions
}

func subsetOf(op *ir.Op) (s subset, ok bool) {
	switch s.op = op; op.Def() {
	case tensor.ExtractSlice, vector.TransferRead:
		s.tensor = op.Use(0)
	case tensor.InsertSlice, vector.TransferWrite:
		s.inserted, s.tensor = op.Use(0), op.Use(1)
	default:
		return s, false
	}
	if op.DialectName() == "tensor" {
		s.offsets, s.sizes, s.strides = positionsOf(op, "offsets"), positionsOf(op, "sizes"), positionsOf(op, "strides")
		return s, true
	}
	t := vector.Transfer{Op: op}
	for _, index := range t.Indices() {
		s.offsets, s.sizes, s.strides = append(s.offsets, positionOf(index)), append(s.sizes, position{plus: 1}), append(s.strides, position{plus: 1})
	}
	for i, dim := range t.BaseDims() {
		if dim >= 0 {
			s.sizes[dim].plus = t.VectorType().Shape[i]
		}
	}
	s.layout = op.Attr("permutation_map")
	return s, t.Mask() == nil && t.VectorType().Scalable == nil && ir.Is[*ir.TensorType](t.Base().Type())
}

// mayPad reports whether s is a read that may run past its tensor's end: in a dimension whose size is in the type, and
// in one whose size is not.
func (s subset) mayPad() (static, dynamic bool) {
	if !s.op.Is(vector.TransferRead) {
		return false, false
	}
	t := vector.Transfer{Op: s.op}
	shape, inBounds := ir.DimsOf(t.Base().Type()).Shape, t.InBounds()
	for i, dim := range t.BaseDims() {
		switch {
		case dim < 0 || inBounds[i]:
		case shape[dim] == ir.Dynamic:
			dynamic = true
		case s.offsets[dim].base != nil || s.offsets[dim].plus+s.sizes[dim].plus > shape[dim]:
			static = true
		}
	}
	return static, dynamic
}

func (s subset) equals(other subset) bool {
	return s.layout == other.layout && slices.Equal(s.offsets, other.offsets) && slices.Equal(s.sizes, other.sizes) &&
		slices.Equal(s.strides, other.strides)
}

// isApartFrom reports whether two boxes are known to share no element.
func (s subset) isApartFrom(other subset) bool {
	endsBefore := func(a, b subset, dim int) bool {
		size, stride := a.sizes[dim], a.strides[dim]
		return a.offsets[dim].base == b.offsets[dim].base && size.base == nil && stride.base == nil && stride.plus > 0 &&
			b.strides[dim].base == nil && b.strides[dim].plus > 0 && a.offsets[dim].plus+size.plus*stride.plus <= b.offsets[dim].plus
	}
	for dim := range s.offsets {
		if endsBefore(s, other, dim) || endsBefore(other, s, dim) {
			return true
		}
	}
	return false
}
