package apfloat

import (
	"cmp"
	"math"
	"math/big"
)

// native reports whether float64 arithmetic serves for the format. For f32 it
// rounds twice, which is harmless since float64 has over twice the precision.
func (f Format) native() bool { return f == F32 || f == F64 }

// standIn returns a float64 of the same class and sign as x. When an operand
// is not finite, those alone decide a result.
func (x Float) standIn() float64 {
	v := 1.0
	switch x.class() {
	case zero:
		v = 0
	case infinite:
		v = math.Inf(1)
	case notANumber:
		v = math.NaN()
	case finite:
	}
	if x.IsNegative() {
		return -v
	}
	return v
}

// special returns v in the format of the operands. A NaN is the first NaN
// among them or else the default one, whatever the hardware would choose.
func special(v float64, operands ...Float) Float {
	if !math.IsNaN(v) {
		return FromFloat64(operands[0].format, v)
	}
	for _, x := range operands {
		if x.IsNaN() {
			return x.quiet()
		}
	}
	return NaN(operands[0].format)
}

// arithmetic applies an operation, given in hardware and exact forms.
func arithmetic(x, y Float, hardware func(a, b float64) float64, exact func(z, a, b *big.Rat) *big.Rat) Float {
	if x.format.fitsWord() {
		return special(hardware(x.Float64(), y.Float64()), x, y)
	}
	shape := hardware(x.standIn(), y.standIn())
	if math.IsNaN(shape) || math.IsInf(shape, 0) || y.IsInf() {
		return special(shape, x, y)
	}
	z, _ := x.format.round(exact(new(big.Rat), x.rat(), y.rat()), math.Signbit(shape), NearestEven)
	return z
}

// Add returns x+y, rounded to nearest.
func (x Float) Add(y Float) Float {
	return arithmetic(x, y, func(a, b float64) float64 { return a + b }, (*big.Rat).Add)
}

// Sub returns x-y, rounded to nearest.
func (x Float) Sub(y Float) Float {
	return arithmetic(x, y, func(a, b float64) float64 { return a - b }, (*big.Rat).Sub)
}

// Mul returns x*y, rounded to nearest.
func (x Float) Mul(y Float) Float {
	return arithmetic(x, y, func(a, b float64) float64 { return a * b }, (*big.Rat).Mul)
}

// Div returns x/y, rounded to nearest.
func (x Float) Div(y Float) Float {
	return arithmetic(x, y, func(a, b float64) float64 { return a / b }, (*big.Rat).Quo)
}

// Rem returns the remainder of x/y with the sign of x, as C's fmod does.
func (x Float) Rem(y Float) Float {
	if y.IsInf() && x.IsFinite() {
		return x
	}
	return arithmetic(x, y, math.Mod, func(z, a, b *big.Rat) *big.Rat {
		z.Quo(a, b)
		z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))
		return z.Sub(a, z.Mul(z, b))
	})
}

// FMA returns x*y+z, rounded once.
func (x Float) FMA(y, z Float) Float {
	shape := x.standIn()*y.standIn() + z.standIn()
	if math.IsNaN(shape) || math.IsInf(shape, 0) {
		return special(shape, x, y, z)
	}
	if x.format.fitsWord() {
		if sum, roundedOnce := fuse(x, y, z); roundedOnce {
			return sum
		}
	}
	v := x.rat()
	sum, _ := x.format.round(v.Add(v.Mul(v, y.rat()), z.rat()), math.Signbit(shape), NearestEven)
	return sum
}

// Compare returns -1, 0 or 1 as x is below, equal to or above y. They are not
// ordered if either is NaN.
func (x Float) Compare(y Float) (order int, ordered bool) {
	switch {
	case x.IsNaN() || y.IsNaN():
		return 0, false
	case x.format.fitsWord():
		return cmp.Compare(x.Float64(), y.Float64()), true
	case x.IsInf() || y.IsInf():
		return cmp.Compare(x.standIn(), y.standIn()), true
	}
	return x.rat().Cmp(y.rat()), true
}

// extreme returns the operand that lies in the direction -1 or 1, with -0
// below 0. If just one is NaN, keepNaN says which to return.
func extreme(x, y Float, direction int, keepNaN bool) Float {
	order, ordered := x.Compare(y)
	switch {
	case !ordered && (keepNaN || x.IsNaN() && y.IsNaN()):
		return special(math.NaN(), x, y)
	case x.IsNaN(), order == -direction:
		return y
	case ordered && order == 0 && x.IsNegative() != (direction < 0):
		return y
	}
	return x
}

// Minimum returns the smaller operand, or NaN if either is.
func (x Float) Minimum(y Float) Float { return extreme(x, y, -1, true) }

// Maximum returns the larger operand, or NaN if either is.
func (x Float) Maximum(y Float) Float { return extreme(x, y, 1, true) }

// MinNum returns the smaller operand, ignoring a NaN.
func (x Float) MinNum(y Float) Float { return extreme(x, y, -1, false) }

// MaxNum returns the larger operand, ignoring a NaN.
func (x Float) MaxNum(y Float) Float { return extreme(x, y, 1, false) }
