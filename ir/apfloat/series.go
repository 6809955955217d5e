package apfloat

import (
	"math/big"
	"sync"
)

// A calculator computes elementary functions with a number of bits, by reducing the argument and summing a Taylor
// series. Each formula is arranged so that no two nearly equal numbers are subtracted. Nothing changes its operands.
type calculator struct{ bits uint }

var (
	one = big.NewFloat(1)
	two = big.NewFloat(2)
)

func whole(n int) *big.Float { return big.NewFloat(float64(n)) }

func (c calculator) new() *big.Float                { return new(big.Float).SetPrec(c.bits) }
func (c calculator) add(x, y *big.Float) *big.Float { return c.new().Add(x, y) }
func (c calculator) sub(x, y *big.Float) *big.Float { return c.new().Sub(x, y) }
func (c calculator) mul(x, y *big.Float) *big.Float { return c.new().Mul(x, y) }
func (c calculator) quo(x, y *big.Float) *big.Float { return c.new().Quo(x, y) }

func negated(x *big.Float) *big.Float { return new(big.Float).Neg(x) }

// scaled returns x times 2 to the power n.
func scaled(x *big.Float, n int) *big.Float { return new(big.Float).SetMantExp(x, n) }

// withSignOf returns a size with the sign of x.
func withSignOf(x, size *big.Float) *big.Float {
	if x.Signbit() && size != nil {
		return negated(size)
	}
	return size
}

func exceeds(x *big.Float, limit float64) bool {
	return new(big.Float).Abs(x).Cmp(big.NewFloat(limit)) > 0
}

// odd extends a function of positive numbers by f(-x) = -f(x).
func odd(f func(calculator, *big.Float) *big.Float) func(calculator, *big.Float) *big.Float {
	return func(c calculator, x *big.Float) *big.Float { return withSignOf(x, f(c, new(big.Float).Abs(x))) }
}

// sum adds up a series whose term n, from 1, is the one before times factor and times the fraction ratio(n).
func (c calculator) sum(first, factor *big.Float, ratio func(n int) (above, below int)) *big.Float {
	total, term := c.new().Set(first), c.new().Set(first)
	var number big.Float
	for n := 1; term.Sign() != 0 && term.MantExp(nil) > total.MantExp(nil)-int(c.bits); n++ {
		above, below := ratio(n)
		term.Mul(term, factor)
		if above != 1 {
			term.Mul(term, number.SetInt64(int64(above)))
		}
		term.Quo(term, number.SetInt64(int64(below)))
		total.Add(total, term)
	}
	return total
}

// overOdds is the ratio for the series of atan and atanh, whose terms are divided by 1, 3, 5 and so on.
func overOdds(n int) (above, below int) { return 2*n - 1, 2*n + 1 }

func (c calculator) smallAtan(x *big.Float) *big.Float {
	return c.sum(x, negated(c.mul(x, x)), overOdds)
}
func (c calculator) smallAtanh(x *big.Float) *big.Float { return c.sum(x, c.mul(x, x), overOdds) }

// The constants are computed once. Reducing the largest f128 by π takes as many bits as its exponent.
const (
	fewBits  = 1536
	manyBits = 17 << 10
)

var (
	ln2 = sync.OnceValue(func() *big.Float {
		c := calculator{fewBits}
		return scaled(c.smallAtanh(c.quo(one, whole(3))), 1)
	})
	shortPi = sync.OnceValue(calculator{fewBits}.machin)
	longPi  = sync.OnceValue(calculator{manyBits}.machin)
)

// machin computes π as 16 atan(1/5) - 4 atan(1/239).
func (c calculator) machin() *big.Float {
	atanOfInverse := func(k int) *big.Float {
		return c.sum(c.quo(one, whole(k)), negated(one), func(n int) (int, int) { return 2*n - 1, (2*n + 1) * k * k })
	}
	return c.sub(scaled(atanOfInverse(5), 4), scaled(atanOfInverse(239), 2))
}

// pi returns π to at least so many bits.
func pi(bits uint) *big.Float {
	if bits+16 < fewBits {
		return shortPi()
	}
	return longPi()
}

func (c calculator) sqrt(x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return nil
	}
	return c.new().Sqrt(x)
}

func (c calculator) rsqrt(x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return nil
	}
	return c.quo(one, c.sqrt(x))
}

func (c calculator) cbrt(x *big.Float) *big.Float { return c.exp(c.quo(c.log(x), whole(3))) }

// beyondEveryFormat is a power of e that overflows, and whose inverse underflows, in all formats.
const beyondEveryFormat = 12000

// expm1 halves x until it is small, and then doubles back by e^2x - 1 = (e^x - 1)(e^x + 1).
func (c calculator) expm1(x *big.Float) *big.Float {
	if exceeds(x, beyondEveryFormat) {
		x = withSignOf(x, whole(beyondEveryFormat))
	}
	halvings := max(x.MantExp(nil)+8, 0)
	x = scaled(x, -halvings)
	y := c.sum(x, x, func(n int) (int, int) { return 1, n + 1 })
	for range halvings {
		y.Mul(y, c.add(y, two))
	}
	return y
}

func (c calculator) exp(x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return c.quo(one, c.exp(negated(x)))
	}
	return c.add(one, c.expm1(x))
}

func (c calculator) exp2(x *big.Float) *big.Float { return c.exp(c.mul(x, ln2())) }

func (c calculator) sinh(x *big.Float) *big.Float {
	e := c.expm1(x)
	return scaled(c.add(e, c.quo(e, c.add(e, one))), -1)
}

func (c calculator) cosh(x *big.Float) *big.Float {
	e := c.exp(x)
	return scaled(c.add(e, c.quo(one, e)), -1)
}

func (c calculator) tanh(x *big.Float) *big.Float {
	e := c.expm1(scaled(x, 1))
	return c.quo(e, c.add(e, two))
}

// log splits x into a power of two and a number m near 1, whose logarithm is 2 atanh((m - 1) / (m + 1)).
func (c calculator) log(x *big.Float) *big.Float {
	switch x.Sign() {
	case -1:
		return nil
	case 0:
		return c.new().SetInf(true)
	}
	exponent := x.MantExp(nil)
	if !exceeds(scaled(x, -exponent), 0.7) {
		exponent--
	}
	m := scaled(x, -exponent)
	near := scaled(c.smallAtanh(c.quo(c.sub(m, one), c.add(m, one))), 1)
	return c.add(near, c.mul(whole(exponent), ln2()))
}

func logarithm(base int) func(calculator, *big.Float) *big.Float {
	return func(c calculator, x *big.Float) *big.Float {
		if x.Sign() < 0 {
			return nil
		}
		return c.quo(c.log(x), c.log(whole(base)))
	}
}

func (c calculator) log1p(x *big.Float) *big.Float {
	if exceeds(x, 0.25) {
		return c.log(c.add(one, x))
	}
	return scaled(c.smallAtanh(c.quo(x, c.add(two, x))), 1)
}

// onePlusSecant returns 1 + sqrt(1 + x²).
func (c calculator) onePlusSecant(x *big.Float) *big.Float {
	return c.add(one, c.sqrt(c.add(one, c.mul(x, x))))
}

func (c calculator) asinh(x *big.Float) *big.Float {
	return c.log1p(c.add(x, c.quo(c.mul(x, x), c.onePlusSecant(x))))
}

func (c calculator) acosh(x *big.Float) *big.Float {
	t := c.sub(x, one)
	if t.Sign() < 0 {
		return nil
	}
	return c.log1p(c.add(t, c.sqrt(c.mul(t, c.add(t, two)))))
}

func (c calculator) atanh(x *big.Float) *big.Float {
	switch x.Cmp(one) {
	case 1:
		return nil
	case 0:
		return c.new().SetInf(false)
	}
	return scaled(c.log1p(c.quo(scaled(x, 1), c.sub(one, x))), -1)
}

// atan halves the angle until it is small.
func (c calculator) atan(x *big.Float) *big.Float {
	if x.IsInf() {
		return withSignOf(x, scaled(pi(c.bits), -1))
	}
	halvings := 0
	for ; exceeds(x, 0.25); halvings++ {
		x = c.quo(x, c.onePlusSecant(x))
	}
	return scaled(c.smallAtan(x), halvings)
}

func (c calculator) asin(x *big.Float) *big.Float {
	if exceeds(x, 1) {
		return nil
	}
	return c.atan(c.quo(x, c.sqrt(c.mul(c.sub(one, x), c.add(one, x)))))
}

func (c calculator) acos(x *big.Float) *big.Float {
	if exceeds(x, 1) {
		return nil
	}
	return scaled(c.atan(c.sqrt(c.quo(c.sub(one, x), c.add(one, x)))), 1)
}

// shiftedSine returns the sine of x plus so many right angles. It takes the nearest multiple of π/2 from x with as
// many more bits as can cancel.
func (c calculator) shiftedSine(x *big.Float, rightAngles int64) *big.Float {
	wide := calculator{2*c.bits + uint(max(x.MantExp(nil), 0))}
	right := scaled(wide.new().Set(pi(wide.bits)), -1)
	turns, _ := wide.add(wide.quo(x, right), withSignOf(x, big.NewFloat(0.5))).Int(nil)
	rest := c.sub(x, wide.mul(wide.new().SetInt(turns), right))
	turns.Add(turns, big.NewInt(rightAngles))

	first, ratio := rest, func(n int) (int, int) { return 1, 2 * n * (2*n + 1) }
	if turns.Bit(0) == 1 {
		first, ratio = one, func(n int) (int, int) { return 1, 2 * n * (2*n - 1) }
	}
	y := c.sum(first, negated(c.mul(rest, rest)), ratio)
	if turns.Bit(1) == 1 {
		return negated(y)
	}
	return y
}

func (c calculator) sin(x *big.Float) *big.Float { return c.shiftedSine(x, 0) }
func (c calculator) cos(x *big.Float) *big.Float { return c.shiftedSine(x, 1) }
func (c calculator) tan(x *big.Float) *big.Float { return c.quo(c.sin(x), c.cos(x)) }

// tailStart is where the error function changes from its series to the continued fraction of its tail.
const tailStart = 4

// gaussian returns e^(-x²) / √π.
func (c calculator) gaussian(x *big.Float) *big.Float {
	return c.quo(c.exp(negated(c.mul(x, x))), c.sqrt(c.new().Set(pi(c.bits))))
}

func (c calculator) erf(x *big.Float) *big.Float {
	if exceeds(x, tailStart) {
		return c.sub(one, c.erfc(x))
	}
	series := c.sum(x, c.mul(x, x), func(n int) (int, int) { return 2, 2*n + 1 })
	return scaled(c.mul(c.gaussian(x), series), 1)
}

// erfc evaluates Laplace's continued fraction x + (1/2) / (x + (2/2) / (x + ...)) from its far end.
func (c calculator) erfc(x *big.Float) *big.Float {
	switch {
	case !exceeds(x, tailStart):
		return c.sub(one, c.erf(x))
	case x.Sign() < 0:
		return c.sub(two, c.erfc(negated(x)))
	}
	fraction := x
	for n := int(c.bits); n > 0; n-- {
		fraction = c.add(x, c.quo(scaled(whole(n), -1), fraction))
	}
	return c.quo(c.gaussian(x), fraction)
}
