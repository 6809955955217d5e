package apfloat

import (
	"math"
	"math/big"
)

// A Function is a function of real numbers, as C's library has them. Its result is within one unit in the last place
// of the true value in every format, and is all but always the nearest.
//
// Go's float64 functions are that good only after rounding to a much narrower format, so they serve those, and say
// what zeros, infinities and NaNs give. All else is computed with spare bits by series.go, and rounded once.
type Function struct {
	rough func(float64) float64
	// precise takes a finite number other than zero. It returns nil outside the domain.
	precise func(c calculator, x *big.Float) *big.Float
}

// The functions of one float.
var (
	Acos  = Function{math.Acos, calculator.acos}
	Acosh = Function{math.Acosh, calculator.acosh}
	Asin  = Function{math.Asin, calculator.asin}
	Asinh = Function{math.Asinh, odd(calculator.asinh)}
	Atan  = Function{math.Atan, calculator.atan}
	Atanh = Function{math.Atanh, odd(calculator.atanh)}
	Cbrt  = Function{math.Cbrt, odd(calculator.cbrt)}
	Cos   = Function{math.Cos, calculator.cos}
	Cosh  = Function{math.Cosh, calculator.cosh}
	Erf   = Function{math.Erf, odd(calculator.erf)}
	Erfc  = Function{math.Erfc, calculator.erfc}
	Exp   = Function{math.Exp, calculator.exp}
	Exp2  = Function{math.Exp2, calculator.exp2}
	Expm1 = Function{math.Expm1, calculator.expm1}
	Log   = Function{math.Log, calculator.log}
	Log10 = Function{math.Log10, logarithm(10)}
	Log1p = Function{math.Log1p, calculator.log1p}
	Log2  = Function{math.Log2, logarithm(2)}
	Rsqrt = Function{func(x float64) float64 { return 1 / math.Sqrt(x) }, calculator.rsqrt}
	Sin   = Function{math.Sin, calculator.sin}
	Sinh  = Function{math.Sinh, odd(calculator.sinh)}
	Tan   = Function{math.Tan, calculator.tan}
	Tanh  = Function{math.Tanh, odd(calculator.tanh)}
)

// Of returns the function's value at x, in the format of x.
func (f Function) Of(x Float) Float {
	switch {
	case x.format.isNarrow():
		return x.format.fromRough(f.rough(x.Float64()))
	case x.class() != finite:
		return x.format.fromSpecial(f.rough(x.Float64()))
	}
	return x.format.fromPrecise(f.precise(x.format.calculator(), x.big()))
}

// Sqrt returns the square root, which is the nearest in every format.
func (x Float) Sqrt() Float {
	if x.format.Precision() <= F64.Precision() || x.class() != finite {
		return x.format.fromRough(math.Sqrt(x.Float64()))
	}
	return x.format.fromPrecise(x.format.calculator().sqrt(x.big()))
}

// Atan2 returns the angle of the point (x, y), as accurately as a [Function].
func Atan2(y, x Float) Float {
	switch {
	case y.format.isNarrow():
		return y.format.fromRough(math.Atan2(y.Float64(), x.Float64()))
	case x.class() != finite || y.class() != finite:
		return y.format.fromSpecial(math.Atan2(y.baseLike(), x.baseLike()))
	}
	c := y.format.calculator()
	angle := c.atan(c.quo(y.big(), x.big()))
	if x.IsNegative() {
		angle = c.add(angle, withSignOf(y.big(), pi(c.bits)))
	}
	return y.format.fromPrecise(angle)
}

// Pow returns x to the power y, which may be of another format, as accurately as a [Function].
func (x Float) Pow(y Float) Float {
	sign := math.Pow(x.baseLike(), y.exponentLike())
	if x.class() != finite || y.class() != finite || math.IsNaN(sign) {
		return x.format.fromRough(sign)
	}
	if x.format.isNarrow() {
		size := math.Exp(y.Float64() * math.Log(math.Abs(x.Float64())))
		return x.format.fromRough(math.Copysign(size, sign))
	}
	c := x.format.calculator()
	size := c.exp(c.mul(y.big(), c.log(x.Abs().big())))
	return x.format.fromPrecise(withSignOf(big.NewFloat(sign), size))
}

// baseLike returns a float64 with the class and sign of x, and on the same side of 1.
func (x Float) baseLike() float64 {
	if x.class() != finite {
		return x.Float64()
	}
	order, _ := x.Abs().Compare(FromFloat64(x.format, 1))
	return math.Copysign(math.Ldexp(1, order), x.standIn())
}

// exponentLike returns a float64 with the class and sign of x, and that is odd, even or no integer as x is.
func (x Float) exponentLike() float64 {
	if x.class() != finite {
		return x.Float64()
	}
	value, size := x.big(), 0.5
	if value.IsInt() {
		size = 1
		if value.SetMantExp(value, -1).IsInt() {
			size = 2
		}
	}
	return math.Copysign(size, x.standIn())
}

func (f Format) isNarrow() bool { return f.Precision() <= F32.Precision() }

// calculator has spare bits for what cancels, and for the error that a large exponent multiplies.
func (f Format) calculator() calculator { return calculator{bits: uint(2*f.Precision() + 20)} }

// big returns the exact value of a finite x.
func (x Float) big() *big.Float {
	if x.format.native() {
		return big.NewFloat(x.Float64())
	}
	return new(big.Float).SetRat(x.rat())
}

func (f Format) fromRough(v float64) Float {
	if math.IsNaN(v) {
		return NaN(f)
	}
	return FromFloat64(f, v)
}

// fromSpecial takes what a function gives for a zero or an infinity: a whole number, or a multiple of π/4.
func (f Format) fromSpecial(v float64) Float {
	if v == math.Trunc(v) || math.IsNaN(v) {
		return f.fromRough(v)
	}
	c := f.calculator()
	return f.fromPrecise(c.mul(pi(c.bits), big.NewFloat(math.Round(v/(math.Pi/4))/4)))
}

func (f Format) fromPrecise(v *big.Float) Float {
	switch {
	case v == nil:
		return NaN(f)
	case v.IsInf():
		return inf(f, v.Signbit())
	case f == F64:
		nearest, _ := v.Float64()
		return FromFloat64(f, nearest)
	}
	exact, _ := v.Rat(nil)
	x, _ := f.round(exact, v.Signbit(), NearestEven)
	return x
}
