package interp

import (
	"hash/fnv"
	"math"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
)

// A Style is the kind of numbers that a [World] makes up.
type Style uint8

// The styles. All but Extreme give floats whose sums are exact.
const (
	Small   Style = iota // numbers from 0 to 7, and dynamic sizes that they mostly index
	Zeros                // integers are 0, so loops are empty
	Ones                 // integers are 1
	Equal                // integers and dynamic sizes are all one number
	Near                 // at or next to the world's constants
	Extreme              // at the ends of their range, and anywhere in it
)

// A World makes up whatever a program gets from outside. The same key always gives the same value.
type World struct {
	Seed  uint64
	Style Style
	// Constants are numbers that matter to the program.
	Constants []int64
	// Poisonous is set if events may return poison.
	Poisonous bool
}

// dice is the SplitMix64 generator, which needs no warming up after a poor seed.
type dice uint64

func (d *dice) next() uint64 {
	*d += 0x9e3779b97f4a7c15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (d *dice) below(n int) int64 { return int64(d.next() % uint64(n)) }

func (w World) dice(key string) *dice {
	h, seed := fnv.New64a(), dice(w.Seed)
	h.Write([]byte(key))
	d := dice(h.Sum64() ^ seed.next())
	return &d
}

// Value returns the value of type t under a key, which also names any memory in it, and how many elements it has. It is
// nil if they would be more than limit.
func (w World) Value(t ir.Type, key string, limit int64) (value Value, size int64) {
	left := limit
	if value = w.invent(t, key, w.dice(key), &left); left < 0 {
		return nil, 0
	}
	return value, limit - left
}

func (w World) invent(t ir.Type, key string, d *dice, left *int64) Value {
	array := func(shape []int64, element func(i int64) Value) Value {
		count := Count(shape)
		if count > *left {
			*left = -1
			return Poison
		}
		*left -= count
		a := &Array{Shape: shape, Elems: make([]Value, count)}
		for i := range count {
			a.Elems[i] = element(i)
		}
		return a
	}
	switch t := t.(type) {
	case *ir.IntType, *ir.IndexType:
		return ir.IntAttr{Type: t, Value: w.integer(ir.BitWidth(t), d)}
	case *ir.FloatType:
		return ir.FloatAttr{Value: w.float(t.Format, d)}
	case *ir.VectorType, *ir.TensorType:
		elements := w.forElements(ir.ElemOf(t))
		return array(w.shape(t, d), func(int64) Value { return elements.invent(ir.ElemOf(t), "", d, left) })
	case *ir.MemRefType:
		view, span := layOut(t, w.shape(t, d))
		view.Data = w.pointer(key, view.Elem, Count([]int64{span, view.Elem.Stride}), d)
		return view
	case *ir.ComplexType:
		return Pair(w.invent(t.Elem, key, d, left), w.invent(t.Elem, key, d, left))
	case AggregateType:
		count, typeOf := t.Members()
		return array([]int64{count}, func(i int64) Value { return w.invent(typeOf(i), "", d, left) })
	case AddressType:
		return w.pointer(key, nil, pointeeSize, d)
	}
	return token{id: d.next() % 1000}
}

// A token is a value of a type that the interpreter does not know.
type token struct {
	ir.AttrBase
	id uint64
}

// forElements returns the world for data, in which a mixed-up position shows only if the elements differ.
func (w World) forElements(elem ir.Type) World {
	if w.Style < Near && (elem != ir.Index || w.Style == Equal) {
		w.Style = Small
	}
	return w
}

func (w World) common() int64 { return 1 + w.dice("").below(8) }

func (w World) shape(t ir.Type, d *dice) []int64 {
	shape := ShapeOf(t)
	if ir.DimsOf(t).Unranked {
		shape = []int64{ir.Dynamic, ir.Dynamic, ir.Dynamic}[:1+d.below(3)]
	}
	for i, size := range shape {
		if size != ir.Dynamic {
			continue
		}
		switch near := w.constant(d); {
		case w.Style == Equal:
			shape[i] = w.common()
		case w.Style == Near && near >= 0 && near <= 1024>>min(3*len(shape)-3, 7):
			shape[i] = near
		case w.Style == Extreme:
			shape[i] = d.below(4)
		case ir.Is[*ir.MemRefType](t) && w.Seed%4 == 1:
			shape[i] = 256
		case w.Seed%8 == 3 && len(shape) <= 2:
			shape[i] = 32
		case len(shape) > 3:
			shape[i] = 2 + w.dice("").below(2)*2
		default:
			shape[i] = 4 + w.dice("").below(6)
		}
	}
	return shape
}

func (w World) constant(d *dice) int64 {
	if len(w.Constants) == 0 {
		return d.below(40) - 8
	}
	return w.Constants[d.below(len(w.Constants))]
}

func (w World) integer(width int, d *dice) apint.Int {
	style := w.Style
	if width == 1 || style >= Near && d.below(4) == 0 {
		style = Small
	}
	switch style {
	case Small:
		return apint.New(width, d.below(8))
	case Zeros:
		return apint.New(width, 0)
	case Ones:
		return apint.New(width, 1)
	case Equal:
		return apint.New(width, w.common())
	case Near:
		return apint.New(width, w.constant(d)*[...]int64{1, 1, 1, -1}[d.below(4)]+[...]int64{0, 0, 1, -1}[d.below(4)])
	}
	switch d.below(6) {
	case 0:
		return apint.MinSigned(width).Add(apint.New(width, d.below(3)/2))
	case 1:
		return apint.MaxSigned(width).Sub(apint.New(width, d.below(3)/2))
	case 2:
		return apint.New(width, d.below(3)-2)
	case 3:
		return apint.MinSigned(width).Add(apint.New(width, w.constant(d)*(2*d.below(2)-1)-d.below(2)))
	}
	return randomBits(width, d)
}

func randomBits(width int, d *dice) apint.Int {
	bits := apint.FromUint64(width, d.next())
	for filled := 64; filled < min(width, 1024); filled += 64 {
		bits = bits.ShiftLeft(64).Or(apint.FromUint64(width, d.next()))
	}
	return bits
}

func (w World) float(format apfloat.Format, d *dice) apfloat.Float {
	switch {
	case w.Style != Extreme:
		return apfloat.FromFloat64(format, float64(d.below(24)-8))
	case d.below(3) == 0:
		return apfloat.FromBits(format, randomBits(format.Width(), d))
	case d.below(8) == 0:
		return apfloat.Largest(format, d.below(2) == 0)
	}
	special := [...]float64{0, math.Copysign(0, -1), 1, -1, 0.1, 2.5, math.Inf(1), math.Inf(-1), math.NaN()}
	return apfloat.FromFloat64(format, special[d.below(len(special))])
}
