package interp

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
)

// A Partial is a number or pointer of which only the Known bits were ever set; the others are zero in Bits. With none
// it is LLVM's undef. Unlike poison, it does not spoil the bits beside it.
type Partial struct {
	ir.AttrBase
	Bits, Known apint.Int
}

func isPartial(v Value) bool {
	_, ok := v.(Partial)
	return ok
}

// IsIndefinite reports whether v as a whole is poison or has bits that were never set.
func IsIndefinite(v Value) bool {
	switch v.(type) {
	case Partial, poison:
		return true
	}
	return false
}

// ordinaryByte is what a lenient run finds in a byte that was never set.
const ordinaryByte = 0x5b

// Undef returns a value whose bits were never set.
func (m *Machine) Undef(t ir.Type) Value {
	return m.Fill(t, func(t ir.Type) Value {
		switch {
		case m.Lenient && ir.IsScalar(t):
			return FromBits(t, apint.New(ir.BitWidth(t), ordinaryByte*0x0101010101010101))
		case m.Lenient && isAddress(t):
			return Pointer{Offset: ordinaryByte * 0x0101010101010101}
		case ir.IsScalar(t):
			return Partial{Bits: apint.New(ir.BitWidth(t), 0), Known: apint.New(ir.BitWidth(t), 0)}
		}
		return Partial{Bits: apint.New(64, 0), Known: apint.New(64, 0)}
	})
}

// Uninitialized returns the unspecified contents of a tensor or memref, which MLIR's passes may take for poison.
func (m *Machine) Uninitialized(t ir.Type) Value {
	if m.Lenient {
		return m.Undef(t)
	}
	return m.poison(t)
}

func (m *Machine) poison(t ir.Type) Value { return m.Fill(t, func(ir.Type) Value { return Poison }) }

// Bits returns the bits of a number.
func Bits(number Value) apint.Int {
	if x, ok := number.(ir.FloatAttr); ok {
		return x.Value.Bits()
	}
	return number.(ir.IntAttr).Value
}

// FromBits returns the number of type t that has these bits.
func FromBits(t ir.Type, bits apint.Int) Value {
	if f, ok := t.(*ir.FloatType); ok {
		return ir.FloatAttr{Value: apfloat.FromBits(f.Format, bits)}
	}
	return ir.IntAttr{Type: t, Value: bits}
}

// KnownBits returns the bits of a number that is not poison, and which of them were set.
func KnownBits(number Value) (bits, known apint.Int) {
	if p, ok := number.(Partial); ok {
		return p.Bits, p.Known
	}
	bits = Bits(number)
	return bits, apint.New(bits.Width(), -1)
}

// FromKnownBits is the inverse of [KnownBits].
func FromKnownBits(t ir.Type, bits, known apint.Int) Value {
	if known.IsAllOnes() {
		return FromBits(t, bits)
	}
	return Partial{Bits: bits.And(known), Known: known}
}

// Repack reads the bits of numbers of one type as numbers of another, least significant first. A number is poison if
// any of its bits is.
func Repack(numbers []Value, from, to ir.Type) []Value {
	have, want := ir.BitWidth(from), ir.BitWidth(to)
	out, wide := make([]Value, len(numbers)*have/want), max(have, want)
	shifted := func(part apint.Int, by int) apint.Int {
		if by >= 0 {
			return part.ZeroExtend(wide).ShiftLeft(by).Truncate(want)
		}
		return part.ZeroExtend(wide).ShiftRightUnsigned(-by).Truncate(want)
	}
	for i := range out {
		bits, known := apint.New(want, 0), apint.New(want, 0)
		for j := i * want / have; j*have < (i+1)*want; j++ {
			if numbers[j] == Poison {
				out[i] = Poison
				break
			}
			part, set := KnownBits(numbers[j])
			bits, known = bits.Or(shifted(part, j*have-i*want)), known.Or(shifted(set, j*have-i*want))
		}
		if out[i] == nil {
			out[i] = FromKnownBits(to, bits, known)
		}
	}
	return out
}
