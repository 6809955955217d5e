package apfloat

import "math"

// The formats that programs mostly compute in go through float64, which is far faster than exact fractions.

// viaFloat64 reports whether a format is laid out as IEEE 754 has it, and float64 holds all its values.
func (f Format) viaFloat64() bool { return f == F16 || f == BF16 || f == F32 || f == F64 }

// widen returns a finite number of such a format.
func (x Float) widen() float64 {
	if x.format == F64 {
		return math.Float64frombits(x.low)
	}
	l := &layouts[x.format]
	significand, biased := x.low&(1<<l.fraction-1), x.biasedExponent()
	if biased > 0 {
		significand |= 1 << l.fraction
	}
	v := math.Ldexp(float64(significand), max(biased, 1)-l.bias-l.fraction)
	if x.IsNegative() {
		return -v
	}
	return v
}

// narrow rounds a finite number to the nearest of such a format, and reports whether nothing was lost.
func (f Format) narrow(v float64) (_ Float, exact bool) {
	if f == F64 {
		return Float{low: math.Float64bits(v), format: f}, true
	}
	l := &layouts[f]
	exponent := max(math.Ilogb(v), f.MinExponent())
	units := math.Ldexp(math.Abs(v), l.fraction-exponent)
	// The leading one adds 1 to the exponent's field, and so does a carry out of the fraction.
	bits := uint64(exponent-f.MinExponent())<<l.fraction + uint64(math.RoundToEven(units))
	infinity := uint64(l.topExponent()) << l.fraction
	x := Float{low: min(bits, infinity), format: f}
	if math.Signbit(v) {
		x.low |= 1 << (l.width - 1)
	}
	return x, bits < infinity && units == math.RoundToEven(units)
}

// fuse returns x*y+z for finite numbers of such a format, or false if float64 would round it twice.
func fuse(x, y, z Float) (Float, bool) {
	if x.format == F64 {
		return FromFloat64(F64, math.FMA(x.widen(), y.widen(), z.widen())), true
	}
	product, addend := float64(x.widen()*y.widen()), z.widen()
	sum := product + addend
	rounded, _ := x.format.narrow(sum)
	return rounded, sum-product == addend && sum-addend == product
}
