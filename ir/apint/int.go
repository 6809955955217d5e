// Package apint implements two's complement integers of any width.
//
// An [Int] has no sign of its own: as in MLIR, each operation says whether it
// reads the bits as signed or unsigned. Binary operations expect operands of
// one width, and wrap around.
package apint

import (
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
)

// WidestComputed is the width past which callers do not compute, since one power or division could take minutes.
const WidestComputed = 1 << 14

// Int is an immutable integer of a fixed bit width. Two Ints are == exactly
// when their widths and bits are the same.
//
// It is stored by its signed value, so that small numbers of either sign cost
// one machine word however wide their type is.
type Int struct {
	low       int64  // the low 64 bits of the signed value
	magnitude string // big-endian absolute value, only if the value does not fit low
	width     uint32
	negative  bool // the sign that goes with magnitude
}

// New returns v, truncated or sign-extended to width bits.
func New(width int, v int64) Int {
	if width < 64 {
		if width == 0 {
			return Int{}
		}
		unused := uint(64 - width)
		v = v << unused >> unused
	}
	return Int{low: v, width: uint32(width)}
}

// FromUint64 returns v, truncated or zero-extended to width bits.
func FromUint64(width int, v uint64) Int {
	if width <= 64 || int64(v) >= 0 {
		return New(width, int64(v))
	}
	return FromBig(width, new(big.Int).SetUint64(v))
}

// FromBig returns v modulo 2^width.
func FromBig(width int, v *big.Int) Int {
	if width <= 64 || v.IsInt64() {
		return New(width, lowBits(v))
	}
	if v.BitLen() >= width {
		modulus := powerOfTwo(width)
		wrapped := new(big.Int).Sub(modulus, big.NewInt(1))
		wrapped.And(wrapped, v)
		if wrapped.Bit(width-1) == 1 {
			wrapped.Sub(wrapped, modulus)
		}
		v = wrapped
		if v.IsInt64() {
			return New(width, v.Int64())
		}
	}
	return Int{low: lowBits(v), magnitude: string(v.Bytes()), width: uint32(width), negative: v.Sign() < 0}
}

// FromBytes reads an unsigned little-endian number and wraps it to width bits.
func FromBytes(width int, littleEndian []byte) Int {
	if len(littleEndian) <= 8 {
		var v uint64
		for i, b := range littleEndian {
			v |= uint64(b) << (8 * i)
		}
		return FromUint64(width, v)
	}
	bigEndian := slices.Clone(littleEndian)
	slices.Reverse(bigEndian)
	return FromBig(width, new(big.Int).SetBytes(bigEndian))
}

// MinSigned returns the most negative number of the width.
func MinSigned(width int) Int { return New(width, 1).ShiftLeft(max(width-1, 0)) }

// MaxSigned returns the largest signed number of the width.
func MaxSigned(width int) Int { return MinSigned(width).Not() }

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// lowBits returns the low 64 bits of v in two's complement.
func lowBits(v *big.Int) int64 {
	var low uint64
	for i, word := range v.Bits() {
		if i*bits.UintSize >= 64 {
			break
		}
		low |= uint64(word) << (i * bits.UintSize)
	}
	if v.Sign() < 0 {
		return -int64(low)
	}
	return int64(low)
}

// Width returns the number of bits.
func (x Int) Width() int { return int(x.width) }

// Int64 returns the signed value, or its low 64 bits if it does not fit.
func (x Int) Int64() int64 { return x.low }

// Uint64 returns the unsigned value, or its low 64 bits if it does not fit.
func (x Int) Uint64() uint64 {
	if x.width < 64 {
		return uint64(x.low) & (1<<x.width - 1)
	}
	return uint64(x.low)
}

// FitsInt64 reports whether Int64 returns the whole signed value.
func (x Int) FitsInt64() bool { return x.magnitude == "" }

// FitsUint64 reports whether Uint64 returns the whole unsigned value.
func (x Int) FitsUint64() bool {
	return x.width <= 64 || !x.IsNegative() && len(x.magnitude) <= 8
}

// Big returns the value, read as signed or unsigned, in a new big.Int.
func (x Int) Big(signed bool) *big.Int {
	v := big.NewInt(x.low)
	if !x.FitsInt64() {
		v.SetBytes([]byte(x.magnitude))
		if x.negative {
			v.Neg(v)
		}
	}
	if !signed && v.Sign() < 0 {
		v.Add(v, powerOfTwo(x.Width()))
	}
	return v
}

// IsZero reports whether no bit is set.
func (x Int) IsZero() bool { return x.low == 0 && x.FitsInt64() }

// IsOne reports whether the unsigned value is 1.
func (x Int) IsOne() bool { return x.Uint64() == 1 && x.FitsInt64() }

// IsAllOnes reports whether every bit is set.
func (x Int) IsAllOnes() bool { return x.low == -1 && x.FitsInt64() || x.width == 0 }

// IsNegative reports whether the top bit is set.
func (x Int) IsNegative() bool { return x.negative || x.FitsInt64() && x.low < 0 }

// IsMinSigned reports whether x is the most negative number of its width.
func (x Int) IsMinSigned() bool { return x.IsNegative() && x.TrailingZeros() == x.Width()-1 }

// IsMaxSigned reports whether x is the largest signed number of its width.
func (x Int) IsMaxSigned() bool { return x.Not().IsMinSigned() }

// AppendBytes appends the (width+7)/8 bytes of x, least significant first.
func (x Int) AppendBytes(buf []byte) []byte {
	size := (x.Width() + 7) / 8
	if x.width <= 64 {
		for i := range size {
			buf = append(buf, byte(x.Uint64()>>(8*i)))
		}
		return buf
	}
	bytes := x.Big(false).FillBytes(make([]byte, size))
	slices.Reverse(bytes)
	return append(buf, bytes...)
}

// AppendDecimal appends the value, read as signed or unsigned, in base ten. A value of more than 2^18 bits,
// for which that would take too long, is in hexadecimal after 0x.
func (x Int) AppendDecimal(buf []byte, signed bool) []byte {
	switch {
	case signed && x.FitsInt64():
		return strconv.AppendInt(buf, x.low, 10)
	case !signed && x.FitsUint64():
		return strconv.AppendUint(buf, x.Uint64(), 10)
	}
	v := x.Big(signed)
	if v.BitLen() > 1<<18 {
		return fmt.Appendf(buf, "%#x", v)
	}
	return v.Append(buf, 10)
}

// String returns the signed value in base ten.
func (x Int) String() string { return string(x.AppendDecimal(nil, true)) }

// SignExtend returns the signed value in another width; a smaller one truncates.
func (x Int) SignExtend(width int) Int {
	if width <= 64 || x.FitsInt64() {
		return New(width, x.low)
	}
	return FromBig(width, x.Big(true))
}

// ZeroExtend returns the unsigned value in another width; a smaller one truncates.
func (x Int) ZeroExtend(width int) Int {
	switch {
	case width <= x.Width():
		return x.SignExtend(width)
	case x.FitsUint64():
		return FromUint64(width, x.Uint64())
	}
	return FromBig(width, x.Big(false))
}

// Truncate returns the low width bits.
func (x Int) Truncate(width int) Int { return x.SignExtend(width) }
