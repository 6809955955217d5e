package complexes

import (
	"math"
	"math/cmplx"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
)

// A number has two parts of one format.
type number struct{ re, im apfloat.Float }

// numberOf reports false unless there are two parts, and both are floats.
func numberOf(parts []ir.Attr) (number, bool) {
	if len(parts) != 2 {
		return number{}, false
	}
	re, hasRe := parts[0].(ir.FloatAttr)
	im, hasIm := parts[1].(ir.FloatAttr)
	return number{re.Value, im.Value}, hasRe && hasIm
}

func (z number) complex128() complex128 { return complex(z.re.Float64(), z.im.Float64()) }
func (z number) isFinite() bool         { return z.re.IsFinite() && z.im.IsFinite() }

func areEqual(x, y apfloat.Float) bool { return x == y && !x.IsNaN() || x.IsZero() && y.IsZero() }

// rounded returns c in the format of z.
func (z number) rounded(c complex128) number {
	return number{apfloat.FromFloat64(z.re.Format(), real(c)), apfloat.FromFloat64(z.re.Format(), imag(c))}
}

// roundoff is how far a computation in the format of z may stray from a result, for each rounding that it makes.
func (z number) roundoff() float64 {
	return math.Ldexp(cmplx.Abs(z.complex128()), 1-min(z.re.Format().Precision(), 53))
}

// exact has the ops whose every rounding is given. A unary op ignores y.
var exact = map[string]func(x, y number) number{
	"complex.add":  func(x, y number) number { return number{x.re.Add(y.re), x.im.Add(y.im)} },
	"complex.sub":  func(x, y number) number { return number{x.re.Sub(y.re), x.im.Sub(y.im)} },
	"complex.neg":  func(x, _ number) number { return number{x.re.Neg(), x.im.Neg()} },
	"complex.conj": func(x, _ number) number { return number{x.re, x.im.Neg()} },
	"complex.mul": func(x, y number) number {
		return number{x.re.Mul(y.re).Sub(x.im.Mul(y.im)), x.im.Mul(y.re).Add(x.re.Mul(y.im))}
	},
}

func ofOne(f func(complex128) complex128) func(x, _ complex128) complex128 {
	return func(x, _ complex128) complex128 { return f(x) }
}

// approximate has the ops that each lowering computes in its own way. One that gives a float gives the real part.
var approximate = map[string]func(x, y complex128) complex128{
	"complex.div":   func(x, y complex128) complex128 { return x / y },
	"complex.abs":   func(x, _ complex128) complex128 { return complex(cmplx.Abs(x), 0) },
	"complex.angle": func(x, _ complex128) complex128 { return complex(cmplx.Phase(x), 0) },
	"complex.expm1": func(x, _ complex128) complex128 { return 2 * cmplx.Exp(x/2) * cmplx.Sinh(x/2) },
	"complex.rsqrt": func(x, _ complex128) complex128 { return 1 / cmplx.Sqrt(x) },
	"complex.atan2": func(y, x complex128) complex128 { return -1i * cmplx.Log((x+1i*y)/cmplx.Sqrt(x*x+y*y)) },
	"complex.pow":   power,
	"complex.powi":  power,
	"complex.log1p": ofOne(log1p),
	"complex.sign":  ofOne(sign),
	"complex.exp":   ofOne(cmplx.Exp),
	"complex.log":   ofOne(cmplx.Log),
	"complex.sqrt":  ofOne(cmplx.Sqrt),
	"complex.sin":   ofOne(cmplx.Sin),
	"complex.cos":   ofOne(cmplx.Cos),
	"complex.tan":   ofOne(cmplx.Tan),
	"complex.tanh":  ofOne(cmplx.Tanh),
}

func power(x, y complex128) complex128 {
	switch {
	case y == 0 || x == 1:
		return 1
	case x == 0 && (real(y) < 0 || imag(y) != 0 || cmplx.IsNaN(y)):
		return cmplx.NaN()
	}
	return cmplx.Pow(x, y)
}

func log1p(x complex128) complex128 {
	if cmplx.Abs(x) > 0.5 {
		return cmplx.Log(complex(1+real(x), imag(x)))
	}
	return complex(math.Log1p(real(x)*(2+real(x))+imag(x)*imag(x))/2, math.Atan2(imag(x), 1+real(x)))
}

func sign(x complex128) complex128 {
	if x == 0 {
		return x
	}
	return complex(real(x)/cmplx.Abs(x), imag(x)/cmplx.Abs(x))
}

// compute returns the result of an op that is exact or approximate.
func compute(op *ir.Op, x, y number) number {
	if f := exact[op.Name()]; f != nil {
		return f(x, y)
	}
	return x.rounded(approximate[op.Name()](x.complex128(), y.complex128()))
}
