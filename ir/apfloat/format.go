// Package apfloat implements the floating-point formats of MLIR, with correctly
// rounded arithmetic and mlir-opt's way of reading and printing literals.
//
// Every operation unpacks its operands to exact numbers, computes exactly and
// rounds once (round.go). f32 and f64 use the hardware where it gives the same bits.
package apfloat

// Format is a floating-point encoding.
type Format uint8

// The formats, named as MLIR's types are. [FormatNamed] finds the rarer ones, from f80 to f4E2M1FN.
const (
	F16 Format = iota
	BF16
	TF32
	F32
	F64
	f80
	F128
	f8E5M2
	f8E4M3
	f8E4M3FN
	f8E5M2FNUZ
	f8E4M3FNUZ
	f8E4M3B11FNUZ
	f8E3M4
	f8E8M0FNU
	f6E2M3FN
	f6E3M2FN
	f4E2M1FN
)

// specials says how a format encodes what is not a finite number.
type specials uint8

const (
	ieee            specials = iota // the top exponent holds infinities and NaNs
	nanAllOnes                      // no infinity; exponent and fraction all ones is NaN
	nanNegativeZero                 // no infinity; the bits of -0 are NaN
	finiteOnly
)

type layout struct {
	name                          string
	width, exponent, fraction     int // bits in all, and in each field
	bias                          int
	specials                      specials
	storesLeadingOne, powersOfTwo bool // powersOfTwo: no sign, zero or subnormal
}

var layouts = [...]layout{
	F16:           {"f16", 16, 5, 10, 15, ieee, false, false},
	BF16:          {"bf16", 16, 8, 7, 127, ieee, false, false},
	TF32:          {"tf32", 19, 8, 10, 127, ieee, false, false},
	F32:           {"f32", 32, 8, 23, 127, ieee, false, false},
	F64:           {"f64", 64, 11, 52, 1023, ieee, false, false},
	f80:           {"f80", 80, 15, 63, 16383, ieee, true, false},
	F128:          {"f128", 128, 15, 112, 16383, ieee, false, false},
	f8E5M2:        {"f8E5M2", 8, 5, 2, 15, ieee, false, false},
	f8E4M3:        {"f8E4M3", 8, 4, 3, 7, ieee, false, false},
	f8E4M3FN:      {"f8E4M3FN", 8, 4, 3, 7, nanAllOnes, false, false},
	f8E5M2FNUZ:    {"f8E5M2FNUZ", 8, 5, 2, 16, nanNegativeZero, false, false},
	f8E4M3FNUZ:    {"f8E4M3FNUZ", 8, 4, 3, 8, nanNegativeZero, false, false},
	f8E4M3B11FNUZ: {"f8E4M3B11FNUZ", 8, 4, 3, 11, nanNegativeZero, false, false},
	f8E3M4:        {"f8E3M4", 8, 3, 4, 3, ieee, false, false},
	f8E8M0FNU:     {"f8E8M0FNU", 8, 8, 0, 127, nanAllOnes, false, true},
	f6E2M3FN:      {"f6E2M3FN", 6, 2, 3, 1, finiteOnly, false, false},
	f6E3M2FN:      {"f6E3M2FN", 6, 3, 2, 3, finiteOnly, false, false},
	f4E2M1FN:      {"f4E2M1FN", 4, 2, 1, 1, finiteOnly, false, false},
}

// FormatNamed returns the format that MLIR spells name, such as "bf16".
func FormatNamed(name string) (Format, bool) {
	for f := range layouts {
		if layouts[f].name == name {
			return Format(f), true
		}
	}
	return 0, false
}

// String returns the name of the format's MLIR type.
func (f Format) String() string { return layouts[f].name }

// Width returns the number of bits in a value.
func (f Format) Width() int { return layouts[f].width }

// Precision returns the number of significant bits, the leading one included.
func (f Format) Precision() int { return layouts[f].fraction + 1 }

// MaxExponent returns the power of two of the largest finite value's leading bit.
func (f Format) MaxExponent() int {
	l := &layouts[f]
	if l.specials == ieee || l.powersOfTwo {
		return l.topExponent() - 1 - l.bias
	}
	return l.topExponent() - l.bias
}

// MinExponent returns the power of two of the smallest normal value.
func (f Format) MinExponent() int {
	if layouts[f].powersOfTwo {
		return -layouts[f].bias
	}
	return 1 - layouts[f].bias
}

// HasInf reports whether the format can hold an infinity.
func (f Format) HasInf() bool { return layouts[f].specials == ieee }

// Covers reports whether f has at least the precision and the range of another format.
func (f Format) Covers(other Format) bool {
	return f.Precision() >= other.Precision() && f.MaxExponent() >= other.MaxExponent() &&
		f.MinExponent() <= other.MinExponent()
}

// hasNaN reports whether the format can hold a NaN.
func (f Format) hasNaN() bool { return layouts[f].specials != finiteOnly }

func (l *layout) topExponent() int { return 1<<l.exponent - 1 }

// exponentShift returns the position of the exponent field.
func (l *layout) exponentShift() uint {
	if l.storesLeadingOne {
		return uint(l.fraction + 1)
	}
	return uint(l.fraction)
}
