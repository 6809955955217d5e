package apfloat

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/irexplorer/irexplorer/ir/apint"
)

// Float is an immutable value of some Format. Two Floats are == exactly when
// their formats and bits are the same, so a NaN equals itself and 0 is not -0.
type Float struct {
	low, high uint64
	format    Format
}

// FromBits returns the value whose encoding is the low bits of bits.
func FromBits(f Format, bits apint.Int) Float {
	bits = bits.ZeroExtend(f.Width())
	x := Float{low: bits.Uint64(), format: f}
	if f.Width() > 64 {
		x.high = bits.ShiftRightUnsigned(64).Uint64()
	}
	return x
}

// FromFloat64 returns the value of the format that is nearest to v.
func FromFloat64(f Format, v float64) Float {
	if f == F32 && !math.IsNaN(v) {
		return Float{low: uint64(math.Float32bits(float32(v))), format: F32}
	}
	x, _ := Float{low: math.Float64bits(v), format: F64}.Convert(f, NearestEven)
	return x
}

// inf returns an infinity or, in a format with none, what overflow gives.
func inf(f Format, negative bool) Float { return f.overflow(negative, NearestEven) }

// NaN returns the quiet NaN with no payload, or zero in a format with none.
func NaN(f Format) Float { return f.nan(false, new(big.Int)) }

// Largest returns the finite value that is farthest from zero.
func Largest(f Format, negative bool) Float { return f.overflow(negative, TowardZero) }

// Format returns the format of x.
func (x Float) Format() Format { return x.format }

// Bits returns the encoding of x.
func (x Float) Bits() apint.Int {
	if x.format.Width() <= 64 {
		return apint.FromUint64(x.format.Width(), x.low)
	}
	bytes := binary.LittleEndian.AppendUint64(nil, x.low)
	return apint.FromBytes(x.format.Width(), binary.LittleEndian.AppendUint64(bytes, x.high))
}

// Float64 returns the float64 that is nearest to x.
func (x Float) Float64() float64 {
	if x.format == F32 {
		return float64(math.Float32frombits(uint32(x.low)))
	}
	wide, _ := x.Convert(F64, NearestEven)
	return math.Float64frombits(wide.low)
}

type class uint8

const (
	finite class = iota // and not zero
	zero
	infinite
	notANumber
)

// field returns count bits of the encoding, at most 64, from bit position up.
func (x Float) field(position, count uint) uint64 {
	if position >= 64 {
		return x.high >> (position - 64) & (1<<count - 1)
	}
	return (x.low>>position | x.high<<(64-position)) & (1<<count - 1)
}

func (x Float) biasedExponent() int {
	l := &layouts[x.format]
	return int(x.field(l.exponentShift(), uint(l.exponent)))
}

func (x Float) class() class {
	l := &layouts[x.format]
	exponent := x.biasedExponent()
	fraction := x.field(0, uint(min(l.fraction, 64))) | x.field(64, uint(max(l.fraction-64, 0)))
	leadingOne := x.field(uint(l.fraction), 1) == 1
	switch {
	case l.storesLeadingOne && exponent != 0 && !leadingOne:
		return notANumber
	case l.specials == ieee && exponent == l.topExponent() && fraction == 0:
		return infinite
	case l.specials == ieee && exponent == l.topExponent(),
		l.specials == nanAllOnes && exponent == l.topExponent() && fraction == 1<<l.fraction-1,
		l.specials == nanNegativeZero && x.low == 1<<(l.width-1):
		return notANumber
	case exponent == 0 && fraction == 0 && !leadingOne && !l.powersOfTwo:
		return zero
	}
	return finite
}

// IsZero reports whether x is 0 or -0.
func (x Float) IsZero() bool { return x.class() == zero }

// IsInf reports whether x is an infinity.
func (x Float) IsInf() bool { return x.class() == infinite }

// IsNaN reports whether x is not a number.
func (x Float) IsNaN() bool { return x.class() == notANumber }

// IsFinite reports whether x is neither an infinity nor a NaN.
func (x Float) IsFinite() bool { return x.class() <= zero }

// IsNormal reports whether x is finite, and neither zero nor subnormal.
func (x Float) IsNormal() bool {
	return x.class() == finite && (x.biasedExponent() != 0 || layouts[x.format].powersOfTwo)
}

// IsNegative reports whether the sign bit is set, as it is for -0.
func (x Float) IsNegative() bool {
	return !layouts[x.format].powersOfTwo && x.field(uint(x.format.Width()-1), 1) == 1
}

// Neg flips the sign. A format with no negative numbers gives NaN.
func (x Float) Neg() Float {
	switch l := &layouts[x.format]; {
	case l.powersOfTwo:
		return NaN(x.format)
	case l.specials == nanNegativeZero && x.class() != finite:
	case l.width > 64:
		x.high ^= 1 << (l.width - 65)
	default:
		x.low ^= 1 << (l.width - 1)
	}
	return x
}

// Abs clears the sign.
func (x Float) Abs() Float { return x.withSign(false) }

// CopySign returns x with the sign of y.
func (x Float) CopySign(y Float) Float { return x.withSign(y.IsNegative()) }

func (x Float) withSign(negative bool) Float {
	if x.IsNegative() != negative {
		return x.Neg()
	}
	return x
}

// fraction returns the fraction field, which is the payload of a NaN.
func (x Float) fraction() *big.Int {
	return x.Bits().Truncate(layouts[x.format].fraction).Big(false)
}

// unpack returns the significand and exponent of a finite |x| = significand * 2^exponent.
func (x Float) unpack() (significand *big.Int, exponent int) {
	l := &layouts[x.format]
	significand = x.fraction()
	if x.IsNormal() || l.storesLeadingOne && x.low>>63 == 1 {
		significand.SetBit(significand, l.fraction, 1)
	}
	return significand, max(x.biasedExponent()-l.bias, x.format.MinExponent()) - l.fraction
}

// rat returns the exact value of a finite x.
func (x Float) rat() *big.Rat {
	significand, exponent := x.unpack()
	if x.IsNegative() {
		significand.Neg(significand)
	}
	if exponent >= 0 {
		return new(big.Rat).SetInt(significand.Lsh(significand, uint(exponent)))
	}
	return new(big.Rat).SetFrac(significand, powerOfTwo(-exponent))
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// pack assembles a value from its fields. Bits of significand above the fraction are ignored.
func (f Format) pack(negative bool, biasedExponent int, significand *big.Int) Float {
	l := &layouts[f]
	bits := apint.FromBig(l.fraction, significand).Big(false)
	if l.storesLeadingOne && biasedExponent != 0 {
		bits.SetBit(bits, l.fraction, 1)
	}
	bits.Or(bits, new(big.Int).Lsh(big.NewInt(int64(biasedExponent)), l.exponentShift()))
	return FromBits(f, apint.FromBig(l.width, bits)).withSign(negative)
}

// zero returns 0 or -0, or the nearest that the format has.
func (f Format) zero(negative bool) Float {
	return Float{format: f}.withSign(negative && !layouts[f].powersOfTwo)
}

// nan returns a quiet NaN, with the payload if the format has room for one.
func (f Format) nan(negative bool, payload *big.Int) Float {
	switch l := &layouts[f]; l.specials {
	case ieee:
		return f.pack(negative, l.topExponent(), payload.SetBit(payload, l.fraction-1, 1))
	case nanAllOnes:
		return f.pack(negative && !l.powersOfTwo, l.topExponent(), big.NewInt(-1))
	case nanNegativeZero:
		return Float{low: 1 << (l.width - 1), format: f}
	default:
		return Float{format: f}
	}
}

func (x Float) quiet() Float { return x.format.nan(x.IsNegative(), x.fraction()) }
