// Package datalayout answers how types lie in memory, from the attributes of the dlti dialect. Start with [At].
package datalayout

import (
	"iter"
	"math"
	"math/bits"

	"github.com/irexplorer/irexplorer/ir"
)

// A Layout is the data layout in force at some op. The zero value is MLIR's default.
type Layout struct{ at *ir.Op }

// At returns the layout that op and the ops around it give; the innermost entry counts. It costs nothing until
// it is asked.
func At(op *ir.Op) Layout { return Layout{op} }

// A Footprint is the room that a value takes in memory.
type Footprint struct {
	// Bits is the size, without the padding that follows the value in an array.
	Bits int64
	// Align is the alignment that the ABI asks for, in bytes.
	Align int64
}

// MaxSize is the size in bytes of the largest type that has a [Footprint], so that sums of sizes cannot overflow.
const MaxSize = math.MaxInt64 >> 8

// Size is the number of bytes that a load or store touches.
func (f Footprint) Size() int64 { return (f.Bits + 7) / 8 }

// Stride is the distance in bytes between the elements of an array.
func (f Footprint) Stride() int64 { return AlignUp(f.Size(), f.Align) }

// Repeat is the footprint of n values in a row. It reports false past [MaxSize].
func (f Footprint) Repeat(n int64) (Footprint, bool) {
	if n < 0 || n > 0 && f.Stride() > MaxSize/n {
		return Footprint{}, false
	}
	return Footprint{Bits: 8 * n * f.Stride(), Align: f.Align}, true
}

// AlignUp rounds an offset up to a multiple of align.
func AlignUp(offset, align int64) int64 { return (offset + align - 1) / align * align }

// Sized is a dialect's type that knows its own footprint.
type Sized interface {
	Footprint(l Layout) (Footprint, bool)
}

func (l Layout) entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for op := l.at; op != nil; op = op.Parent() {
			spec, _ := op.Attr(SpecName).(*Table)
			for i := 0; spec != nil && i < len(spec.Entries); i++ {
				if !yield(spec.Entries[i]) {
					return
				}
			}
		}
	}
}

func (l Layout) lookup(key ir.Attr) ir.Attr {
	for e := range l.entries() {
		if e.Key == key {
			return e.Value
		}
	}
	return nil
}

// BigEndian reports whether the most significant byte of a number comes first.
func (l Layout) BigEndian() bool { return l.lookup(ir.String(Endianness)) == ir.String("big") }

// Entry returns the i-th number that the layout gives for exactly this type, which is a size or an alignment in bits.
func (l Layout) Entry(t ir.Type, i int) (int64, bool) {
	return numberAt(l.lookup(ir.TypeAttr{Type: t}), i)
}

func numberAt(value ir.Attr, i int) (int64, bool) {
	n, isInt := value.(ir.IntAttr)
	if list, ok := value.(*ir.DenseElements); ok && i < list.Len() {
		n, isInt = list.At(i).(ir.IntAttr)
	}
	if !isInt || n.Int64() < 8 || n.Int64() > ir.MaxIntWidth {
		return 0, false
	}
	return n.Int64(), true
}

// Of returns the footprint of a type. It reports false if that is not known, or not fixed.
func (l Layout) Of(t ir.Type) (Footprint, bool) {
	switch t := t.(type) {
	case *ir.IntType:
		return l.integer(int64(t.Width)), true
	case *ir.IndexType:
		if width, ok := l.Entry(t, 0); ok {
			return l.integer(width), true
		}
		return l.integer(64), true
	case *ir.FloatType:
		f := Footprint{Bits: int64(t.Format.Width())}
		f.Align = powerOfTwoFrom(f.Size())
		if align, ok := l.Entry(t, 0); ok {
			f.Align = align / 8
		}
		return f, true
	case *ir.ComplexType:
		part, _ := l.Of(t.Elem)
		return part.Repeat(2)
	case *ir.VectorType:
		return l.vector(t)
	case Sized:
		return t.Footprint(l)
	}
	return Footprint{}, false
}

// integer takes the alignment of the narrowest entry that is wide enough, or else of the widest.
func (l Layout) integer(width int64) Footprint {
	f := Footprint{Bits: width, Align: 4}
	if width < 64 {
		f.Align = powerOfTwoFrom(f.Size())
	}
	best := int64(-1)
	for e := range l.entries() {
		key, _ := e.Key.(ir.TypeAttr)
		t, isInt := key.Type.(*ir.IntType)
		if !isInt {
			continue
		}
		w := int64(t.Width)
		if align, ok := numberAt(e.Value, 0); ok && (best < width && w > best || w >= width && w < best) {
			best, f.Align = w, align/8
		}
	}
	return f
}

// vector pads the innermost dimension to a power of two.
func (l Layout) vector(t *ir.VectorType) (Footprint, bool) {
	elem, ok := l.Of(t.Elem)
	f := Footprint{Bits: 8 * elem.Size(), Align: 1}
	for i, n := range t.Shape {
		if i == len(t.Shape)-1 {
			n = powerOfTwoFrom(n)
		}
		if ok {
			f, ok = f.Repeat(n)
		}
	}
	f.Align = powerOfTwoFrom(f.Size())
	return f, ok && t.Scalable == nil
}

func powerOfTwoFrom(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 1)-1)) }
