package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A base is the memref or tensor that an op reads or writes.
type base struct {
	*interp.Machine
	shape  []int64
	memory *interp.MemRef
	tensor *interp.Array
}

func baseOf(m *interp.Machine, op *ir.Op, writes bool) base {
	tensor, ok := m.Known(op.Named("base")).(*interp.Array)
	if !ok {
		memory := m.MemRef(op.Named("base"))
		return base{Machine: m, shape: memory.Sizes, memory: memory}
	}
	if writes {
		tensor = m.Copy(tensor)
	}
	return base{Machine: m, shape: tensor.Shape, tensor: tensor}
}

// address returns where an element of a memref lies. Programs do run past the end of a row into the next, which works
// once they are lowered, so that is only a breach.
func (b base) address(at []int64) interp.Pointer {
	p := b.memory.At(at)
	if !interp.Within(at, b.shape) {
		if interp.Count(b.shape) == 0 || !b.Fits(p, b.memory.Elem.Size) {
			b.CheckBounds(at, b.shape)
		}
		b.Breach("%v is out of the bounds %v", at, b.shape)
	}
	return p
}

func (b base) read(at []int64) interp.Value {
	if b.memory != nil {
		return b.Read(b.address(at), b.memory.Elem)
	}
	return b.Element(b.tensor, at)
}

func (b base) write(at []int64, v interp.Value) {
	if b.memory != nil {
		b.Write(b.address(at), b.memory.Elem, v)
		return
	}
	b.SetElement(b.tensor, at, v)
}

// visit calls move for each element of the base that the transfer touches, with the vector's position for it.
func (t Transfer) visit(b base, move func(place, at []int64)) {
	start, dims, inBounds := b.Ints(t.Indices()), t.BaseDims(), t.InBounds()
	own, around := t.Mask(), maskAround(t.Op)
	place, maskAt := make([]int64, len(start)), []int64(nil)
	for at := range interp.Positions(interp.ShapeOf(t.VectorType())[:len(dims)]) {
		copy(place, start)
		maskAt = maskAt[:0]
		padded := false
		for dim := range place {
			if i := slices.Index(dims, dim); i >= 0 {
				// The sum may wrap around, so it is not compared.
				padded = padded || !inBounds[i] && place[dim] >= b.shape[dim]-at[i]
				place[dim], maskAt = place[dim]+at[i], append(maskAt, at[i])
			}
		}
		if !padded && isOn(b.Machine, maskAt, own, around) {
			move(place, at)
		}
	}
}

func runTransferRead(m *interp.Machine, op *ir.Op) interp.Value {
	out, padding := m.NewArray(interp.ShapeOf(op.Type())), asArray(m.Get(op.Named("padding"))).Elems
	for i := range out.Elems {
		out.Elems[i] = padding[i%len(padding)]
	}
	b := baseOf(m, op, false)
	Transfer{op}.visit(b, func(place, at []int64) { copy(out.Elems[out.Offset(at):], asArray(b.read(place)).Elems) })
	return out
}

func runTransferWrite(m *interp.Machine, op *ir.Op) interp.Value {
	source, b, element := m.Array(op.Operand(0)), baseOf(m, op, true), ir.ElemOf(op.Named("base").Type())
	m.Spend(int64(len(source.Elems)))
	Transfer{op}.visit(b, func(place, at []int64) {
		b.write(place, valueOf(element, source.Elems[source.Offset(at):][:interp.Count(source.Shape[len(at):])]))
	})
	return b.tensor
}

// An addressing gives the place of a vector's element in the base, from where the access starts and how many elements
// before it were enabled.
type addressing func(b base, op *ir.Op, start, at []int64, enabled int64) []int64

func inPlace(b base, _ *ir.Op, start, at []int64, _ int64) []int64 {
	if len(at) > len(start) {
		b.Unsupported("its vector has more dimensions than its base")
	}
	return movedBy(at, start, len(start))
}

func packed(b base, op *ir.Op, start, _ []int64, enabled int64) []int64 {
	return inPlace(b, op, start, []int64{enabled}, 0)
}

// byOffsets counts in row-major order, so an offset may reach past the end of a row.
func byOffsets(b base, op *ir.Op, start, at []int64, _ int64) []int64 {
	place := inPlace(b, op, start, []int64{b.Number(b.Array(op.Named("offsets")).At(at))}, 0)
	for i := len(place) - 1; i > 0 && b.shape[i] > 0; i-- {
		place[i-1], place[i] = place[i-1]+place[i]/b.shape[i], place[i]%b.shape[i]
	}
	return place
}

func (address addressing) visit(b base, op *ir.Op, move func(place, at []int64)) {
	start, enabled := b.Ints(op.Group("indices")), int64(0)
	for at := range interp.Positions(b.Array(op.Named("mask")).Shape) {
		if isOn(b.Machine, at, op.Named("mask"), maskAround(op)) {
			move(address(b, op, start, at, enabled), at)
			enabled++
		}
	}
}

func maskedRead(address addressing) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		out, b := m.Copy(m.Array(op.Named("pass_thru"))), baseOf(m, op, false)
		address.visit(b, op, func(place, at []int64) { out.Elems[out.Offset(at)] = b.read(place) })
		return out
	}
}

func maskedWrite(address addressing) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		source, b := m.Array(op.Named("valueToStore")), baseOf(m, op, true)
		address.visit(b, op, func(place, at []int64) { b.write(place, source.At(at)) })
		return b.tensor
	}
}

// maskPosition returns the place in a transfer's mask of a position in its vector.
func (t Transfer) maskPosition(at []int64) (place []int64) {
	dims := t.BaseDims()
	for dim := range t.Indices() {
		if i := slices.Index(dims, dim); i >= 0 {
			place = append(place, at[i])
		}
	}
	return place
}

// alignedStart returns where a load or store starts, and holds it to the alignment that it promises.
func alignedStart(m *interp.Machine, op *ir.Op) (*interp.MemRef, []int64) {
	r, at := m.MemRef(op.Named("base")), m.Ints(op.Group("indices"))
	m.PromiseAlignment(r.At(at), op.IntAttr("alignment"))
	return r, at
}

func runTypeCast(m *interp.Machine, op *ir.Op) interp.Value {
	source, t := m.MemRef(op.Operand(0)), op.Type().(*ir.MemRefType)
	elem := interp.EncodingOf(t.Elem)
	if scalars := source.Elem; scalars.Member == nil && elem.Member != nil {
		// Scalars lie side by side, without the padding that the rows of a vector have.
		size := interp.Count(elem.Shape) * scalars.Stride
		member := func(i int64) (int64, *interp.Encoding) { return i * scalars.Stride, scalars }
		elem = &interp.Encoding{Type: t.Elem, Size: size, Stride: size, Shape: elem.Shape, Member: member}
	}
	return &interp.MemRef{Data: source.At(nil), Elem: elem, Sizes: t.Shape, Strides: interp.RowMajor(t.Shape)}
}
