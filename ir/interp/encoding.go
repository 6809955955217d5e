package interp

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
)

// An Encoding is how the values of a type lie in memory.
type Encoding struct {
	Type ir.Type
	// Size is the bytes that an access touches, and Stride those from one element of an array to the next.
	Size, Stride int64
	BigEndian    bool
	// Shape and Member are set for a type whose values are an [Array]. Member places the elements in row-major order.
	Shape  []int64
	Member func(i int64) (offset int64, e *Encoding)
	// packed is set for a vector whose elements are not whole bytes. Each row is packed bit by bit.
	packed bool
}

const wordSize = 8

var (
	byteEncoding = EncodingOf(ir.I8)
	wordEncoding = EncodingOf(ir.I64)
)

// EncodingOf returns how a 64-bit processor holds the elements of a memref, once that is lowered to LLVM. A value whose
// bytes are not known takes a word that stands for it.
func EncodingOf(t ir.Type) *Encoding {
	e := &Encoding{Type: t, Size: wordSize}
	switch t := t.(type) {
	case *ir.IntType, *ir.IndexType, *ir.FloatType:
		e.Size = int64(ir.BitWidth(t)+7) / 8
		e.Stride = powerOfTwoFrom(e.Size)
		return e
	case *ir.ComplexType:
		part := EncodingOf(t.Elem)
		e.Size, e.Shape = 2*part.Stride, pairShape
		e.Member = func(i int64) (int64, *Encoding) { return i * part.Stride, part }
	case *ir.VectorType:
		return VectorEncoding(t, EncodingOf(t.Elem))
	case *ir.MemRefType:
		if !t.Unranked {
			e.Size = int64(descriptorFields(t.Rank())) * wordSize
		}
	}
	e.Stride = e.Size
	return e
}

// VectorEncoding returns how a vector lies in memory: each row is packed, and padded to a power of two.
func VectorEncoding(t *ir.VectorType, elem *Encoding) *Encoding {
	e := &Encoding{Type: t, Shape: ShapeOf(t), BigEndian: elem.BigEndian}
	length, width := int64(1), 8*elem.Size
	if len(e.Shape) > 0 {
		length = e.Shape[len(e.Shape)-1]
	}
	if ir.IsScalar(t.Elem) {
		width = int64(ir.BitWidth(t.Elem))
	}
	rowSize := (Count([]int64{length, width}) + 7) / 8
	rowStride, rows := powerOfTwoFrom(rowSize), Count(e.Shape)/length
	e.Stride, e.packed = Count([]int64{rows, rowStride}), width%8 != 0
	e.Size = e.Stride - rowStride + rowSize
	e.Member = func(i int64) (int64, *Encoding) { return i/length*rowStride + i%length*width/8, elem }
	return e
}

func powerOfTwoFrom(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 1)-1)) }

// Innermost returns the encoding of the numbers that a vector or complex number is made of, if they lie side by side.
func (e *Encoding) Innermost() *Encoding {
	if e.Member == nil || e.packed || Count(e.Shape) == 0 {
		return e
	}
	_, first := e.Member(0)
	if _, isAggregate := e.Type.(AggregateType); isAggregate || first.Size != first.Stride {
		return e
	}
	return first.Innermost()
}

// encode writes a value. The run may be nil if the value points into no buffer.
func (e *Encoding) encode(r *run, v Value, into Bytes) {
	switch v := v.(type) {
	case poison:
		into.fill(poisonByte, 0)
	case ir.IntAttr, ir.FloatAttr:
		if number := Bits(v); e.Size <= wordSize {
			e.encodeWord(number.Uint64(), into)
		} else {
			e.encodeBits(number, apint.New(number.Width(), -1), into)
		}
	case Partial:
		e.encodeBits(v.Bits, v.Known, into)
	case Pointer:
		if e.Size != wordSize && v.Buffer != nil {
			panic("its pointers are not 64 bits wide")
		}
		e.encodeWord(uint64(r.Address(v)), into)
	case token:
		e.encodeWord(v.id, into)
	default:
		e.encodeCompound(r, v, into)
	}
}

func (e *Encoding) encodeWord(word uint64, into Bytes) {
	for i := range into.data {
		into.data[i], into.known[i] = byte(word), 0xff
		word >>= 8
	}
	if e.BigEndian {
		slices.Reverse(into.data)
	}
}

func (e *Encoding) encodeBits(number, known apint.Int, into Bytes) {
	width := 8 * len(into.data)
	number.ZeroExtend(width).AppendBytes(into.data[:0])
	known.Not().ZeroExtend(width).Not().AppendBytes(into.known[:0])
	if e.BigEndian {
		slices.Reverse(into.data)
		slices.Reverse(into.known)
	}
}

func (e *Encoding) encodeCompound(r *run, v Value, into Bytes) {
	a, _ := v.(*Array)
	view, isView := v.(*MemRef)
	switch {
	case e.packed:
		into.fill(0, 0)
		for start, row := range e.rows() {
			whole := ir.Int(int(e.rowLength()) * ir.BitWidth(ir.ElemOf(e.Type)))
			row.encode(r, Repack(a.Elems[start:][:e.rowLength()], ir.ElemOf(e.Type), whole)[0],
				e.rowIn(into, start, row))
		}
	case e.Member != nil:
		into.fill(0, 0)
		for i, element := range a.Elems {
			offset, member := e.Member(int64(i))
			member.encode(r, element, into.slice(offset, member.Size))
		}
	case isView && e.Size > wordSize:
		for i, field := range view.fields() {
			wordEncoding.encode(r, field, into.slice(int64(i)*wordSize, wordSize))
		}
	default:
		id := (World{}).dice(FormatAll(v)).next()
		if r != nil {
			if r.objects == nil {
				r.objects = map[uint64]Value{}
			}
			r.objects[id] = v
			r.held += pageElements
		}
		e.encodeWord(id, into)
	}
}

func (e *Encoding) rowLength() int64 { return Count(e.Shape[max(len(e.Shape)-1, 0):]) }

// rows visits the first element of each row of a packed vector, with the encoding of a row as one integer.
func (e *Encoding) rows() func(yield func(int64, *Encoding) bool) {
	row := EncodingOf(ir.Int(int(e.rowLength()) * ir.BitWidth(ir.ElemOf(e.Type))))
	return func(yield func(int64, *Encoding) bool) {
		for start := int64(0); start < Count(e.Shape) && yield(start, row); {
			start += e.rowLength()
		}
	}
}

func (e *Encoding) rowIn(bytes Bytes, start int64, row *Encoding) Bytes {
	offset, _ := e.Member(start)
	return bytes.slice(offset, row.Size)
}

// decode reads a value. Without a run, pointers are bare addresses.
func (e *Encoding) decode(r *run, from Bytes) Value {
	if e.Member != nil {
		return e.decodeArray(r, from)
	}
	if t, ok := e.Type.(*ir.MemRefType); ok && !t.Unranked {
		return viewOf(t, t.Rank(), decodeDescriptor(r, from))
	}
	if ir.IsScalar(e.Type) {
		return e.decodeNumber(e.Type, from)
	}
	word := e.decodeNumber(ir.Int(8*int(e.Size)), from)
	switch {
	case IsIndefinite(word):
		return word
	case isAddress(e.Type):
		return r.PointerAt(int64(Bits(word).Uint64()))
	case r != nil && r.objects[Bits(word).Uint64()] != nil:
		return r.objects[Bits(word).Uint64()]
	}
	return token{id: Bits(word).Uint64()}
}

func (e *Encoding) decodeArray(r *run, from Bytes) Value {
	a := &Array{Shape: e.Shape, Elems: make([]Value, Count(e.Shape))}
	if e.packed {
		for start, row := range e.rows() {
			copy(a.Elems[start:], Repack([]Value{row.decode(r, e.rowIn(from, start, row))}, row.Type,
				ir.ElemOf(e.Type)))
		}
		return a
	}
	for i := range a.Elems {
		offset, member := e.Member(int64(i))
		a.Elems[i] = member.decode(r, from.slice(offset, member.Size))
	}
	return a
}

func (e *Encoding) decodeNumber(t ir.Type, from Bytes) Value {
	whole := true
	for i, known := range from.known {
		if known == 0 && from.data[i] == poisonByte {
			return Poison
		}
		whole = whole && known == 0xff
	}
	if e.BigEndian {
		from = Bytes{slices.Clone(from.data), slices.Clone(from.known)}
		slices.Reverse(from.data)
		slices.Reverse(from.known)
	}
	width := ir.BitWidth(t)
	if whole {
		return FromBits(t, apint.FromBytes(width, from.data))
	}
	return FromKnownBits(t, apint.FromBytes(width, from.data), apint.FromBytes(width, from.known))
}

// decodeDescriptor reads the fields of a memref's descriptor.
func decodeDescriptor(r *run, from Bytes) []Value {
	fields := make([]Value, from.len()/wordSize)
	for i := range fields {
		word := from.slice(int64(i)*wordSize, wordSize)
		fields[i] = wordEncoding.decode(r, word)
		if i < offsetField && !IsIndefinite(fields[i]) {
			fields[i] = r.PointerAt(int64(binary.LittleEndian.Uint64(word.data)))
		}
	}
	return fields
}

// Filler returns the contents of memory that holds an array of such elements, from an offset on. They point into no
// buffer. An element that is nil is not set.
func (e *Encoding) Filler(start int64, element func(i int64) Value) Filler {
	return func(offset int64, into Bytes) {
		one := newBytes(e.Size)
		for i := max(offset-start, 0) / e.Stride; start+i*e.Stride-offset < into.len(); i++ {
			v := element(i)
			if v == nil {
				continue
			}
			e.encode(nil, v, one)
			at := start + i*e.Stride - offset
			into.from(max(at, 0)).copyFrom(one.from(min(max(-at, 0), e.Size)))
		}
	}
}
