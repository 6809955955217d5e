package apfloat

import (
	"math/big"

	"github.com/irexplorer/irexplorer/ir/apint"
)

// Rounding says which neighbour stands for a number that a format cannot hold.
type Rounding uint8

// The rounding modes, in the order of the arith dialect's enumeration.
const (
	NearestEven Rounding = iota
	Downward
	Upward
	TowardZero
	NearestAway
)

// divide returns the rounded quotient of two magnitudes, for a result of the given sign.
func (mode Rounding) divide(negative bool, numerator, denominator *big.Int) (quotient *big.Int, exact bool) {
	quotient, rest := new(big.Int).QuoRem(numerator, denominator, new(big.Int))
	if rest.Sign() == 0 {
		return quotient, true
	}
	var up bool
	switch half := rest.Lsh(rest, 1).Cmp(denominator); mode {
	case NearestEven:
		up = half > 0 || half == 0 && quotient.Bit(0) == 1
	case NearestAway:
		up = half >= 0
	case Downward:
		up = negative
	case Upward:
		up = !negative
	case TowardZero:
	}
	if up {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient, false
}

// round returns the value of the format that stands for v. A zero v gets the sign negativeZero.
func (f Format) round(v *big.Rat, negativeZero bool, mode Rounding) (x Float, exact bool) {
	l := &layouts[f]
	if v.Sign() == 0 {
		return f.zero(negativeZero), !l.powersOfTwo
	}
	negative := v.Sign() < 0
	numerator, denominator := new(big.Int).Abs(v.Num()), v.Denom()
	exponent := numerator.BitLen() - denominator.BitLen()
	if n, d := scale(numerator, denominator, -exponent); n.Cmp(d) < 0 {
		exponent--
	}
	exponent = max(exponent, f.MinExponent())
	n, d := scale(numerator, denominator, l.fraction-exponent)
	significand, exact := mode.divide(negative, n, d)
	if significand.BitLen() > f.Precision() {
		significand.Rsh(significand, 1)
		exponent++
	}
	switch {
	case exponent > f.MaxExponent():
		return f.overflow(negative, mode), false
	case significand.BitLen() < f.Precision():
		return f.pack(negative, 0, significand), exact
	}
	x = f.pack(negative, exponent+l.bias, significand)
	if x.IsNaN() {
		return f.overflow(negative, mode), false
	}
	return x, exact
}

// scale multiplies a fraction by 2^n.
func scale(numerator, denominator *big.Int, n int) (_, _ *big.Int) {
	if n >= 0 {
		return new(big.Int).Lsh(numerator, uint(n)), denominator
	}
	return numerator, new(big.Int).Lsh(denominator, uint(-n))
}

// overflow returns what stands for a number beyond the format's range.
func (f Format) overflow(negative bool, mode Rounding) Float {
	l := &layouts[f]
	saturates := !f.hasNaN() || mode == TowardZero || mode == Downward && !negative || mode == Upward && negative
	switch {
	case saturates && l.specials == nanAllOnes:
		return f.pack(negative, f.MaxExponent()+l.bias, big.NewInt(-2))
	case saturates:
		return f.pack(negative, f.MaxExponent()+l.bias, big.NewInt(-1))
	case f.HasInf():
		return f.pack(negative, l.topExponent(), new(big.Int))
	}
	return f.nan(negative, new(big.Int))
}

// Convert returns x in another format, and whether nothing was lost.
func (x Float) Convert(to Format, mode Rounding) (_ Float, exact bool) {
	if x.format == to {
		return x, true
	}
	if mode == NearestEven && x.IsFinite() && x.format.fitsWord() && to.fitsWord() {
		return x.convertInWord(to)
	}
	switch x.class() {
	case infinite:
		return inf(to, x.IsNegative()), to.HasInf()
	case notANumber:
		if !x.format.HasInf() {
			return to.nan(x.IsNegative() && layouts[x.format].specials == nanAllOnes, new(big.Int)), to.hasNaN()
		}
		n, d := scale(x.fraction(), big.NewInt(1), to.Precision()-x.format.Precision())
		payload, exact := TowardZero.divide(false, n, d)
		return to.nan(x.IsNegative(), payload), exact && to.HasInf()
	default:
		y, exact := to.round(x.rat(), x.IsNegative(), mode)
		return y, exact && y.IsNegative() == x.IsNegative()
	}
}

// FromInt returns the value of the format that is nearest to v.
func FromInt(f Format, v apint.Int, signed bool) Float {
	if n := v.Int64(); v.FitsInt64() && (signed || n >= 0) && -1<<53 <= n && n <= 1<<53 {
		return FromFloat64(f, float64(n))
	}
	x, _ := f.round(new(big.Rat).SetInt(v.Big(signed)), false, NearestEven)
	return x
}

// Int returns x rounded towards zero, and whether that is a number that fits the width.
func (x Float) Int(width int, signed bool) (_ apint.Int, fits bool) {
	if !x.IsFinite() {
		return apint.New(width, 0), false
	}
	v := x.rat()
	whole := new(big.Int).Quo(v.Num(), v.Denom())
	n := apint.FromBig(width, whole)
	return n, n.Big(signed).Cmp(whole) == 0
}

// RoundToIntegral returns the whole number that mode picks for x.
func (x Float) RoundToIntegral(mode Rounding) Float {
	switch x.class() {
	case notANumber:
		return x.quiet()
	case zero, infinite:
		return x
	default:
		v := x.Abs().rat()
		whole, _ := mode.divide(x.IsNegative(), v.Num(), v.Denom())
		y, _ := x.format.round(v.SetInt(whole), false, mode)
		return y.CopySign(x)
	}
}
