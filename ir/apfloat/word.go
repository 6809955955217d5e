package apfloat

import (
	"math"
	"math/bits"
)

// This file is the fast path for the formats that fit a machine word.

// fitsWord holds for the formats that are laid out as f64 is, and no wider.
func (f Format) fitsWord() bool { return layouts[f].specials == ieee && layouts[f].width <= 64 }

// convertInWord rounds a finite x to the nearest, without the cost of big numbers.
func (x Float) convertInWord(to Format) (_ Float, exact bool) {
	from, l := &layouts[x.format], &layouts[to]
	significand := x.field(0, uint(from.fraction))
	if x.IsNormal() {
		significand |= 1 << from.fraction
	}
	if significand == 0 {
		return to.zero(x.IsNegative()), true
	}
	unit := max(x.biasedExponent()-from.bias, x.format.MinExponent()) - from.fraction
	exponent := max(unit+bits.Len64(significand)-1, to.MinExponent())
	scaled := math.Ldexp(float64(significand), max(unit+l.fraction-exponent, -64))
	rounded := math.RoundToEven(scaled)
	// The leading one adds itself to the exponent field, and so does a carry from rounding up.
	encoding := uint64(exponent-to.MinExponent())<<l.fraction + uint64(rounded)
	if encoding>>l.fraction >= uint64(l.topExponent()) {
		return inf(to, x.IsNegative()), false
	}
	return Float{low: encoding, format: to}.withSign(x.IsNegative()), rounded == scaled
}

// fuse returns x*y+z for finite numbers that fit a word, or false if float64 would round it twice.
func fuse(x, y, z Float) (Float, bool) {
	if x.format == F64 {
		return FromFloat64(F64, math.FMA(x.Float64(), y.Float64(), z.Float64())), true
	}
	product, addend := float64(x.Float64()*y.Float64()), z.Float64()
	sum := product + addend
	return FromFloat64(x.format, sum), sum-product == addend && sum-addend == product
}
