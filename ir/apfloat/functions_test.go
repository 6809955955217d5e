package apfloat

import (
	"math"
	"math/rand/v2"
	"testing"
)

func wide(v float64) Float { return FromFloat64(F64, v) }

// The right values are from a decimal computation with 60 digits.
func TestFunctionsAtTheirExtremes(t *testing.T) {
	for name, c := range map[string]struct {
		got  Float
		want float64
	}{
		"exp near overflow":  {Exp.Of(wide(709.5)), 1.3549863193146328e308},
		"exp near underflow": {Exp.Of(wide(-745)), 5e-324},
		"exp of much":        {Exp.Of(wide(1e300)), math.Inf(1)},
		"cosh near overflow": {Cosh.Of(wide(709.5)), 6.774931596573164e307},
		"log of a subnormal": {Log.Of(wide(1e-310)), -713.8013788281542},
		"log10 of a power":   {Log10.Of(wide(1e22)), 22},
		"log1p of -1":        {Log1p.Of(wide(-1)), math.Inf(-1)},
		"sin of 1e22":        {Sin.Of(wide(1e22)), -0.8522008497671888},
		"sin of π":           {Sin.Of(wide(math.Pi)), 1.2246467991473532e-16},
		"acos of -1":         {Acos.Of(wide(-1)), math.Pi},
		"acos of 0":          {Acos.Of(wide(0)), math.Pi / 2},
		"odd power":          {wide(-2).Pow(wide(-1073)), -1e-323},
		"power of -1":        {wide(-1).Pow(wide(1e300)), 1},
		"cube root":          {Cbrt.Of(wide(-27)), -3},
		"atan2 on the left":  {Atan2(wide(-1), wide(-1)), -3 * math.Pi / 4},
	} {
		if got := c.got.Float64(); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// Go's library is an independent judge of the formulas, though a rough one. A narrower format must round the widest's
// result, which shows that the spare bits suffice.
func TestFunctionsAgreeAcrossFormats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i, f := range []Function{
		Acos, Acosh, Asin, Asinh, Atan, Atanh, Cbrt, Cos, Cosh, Erf, Erfc, Exp, Exp2, Expm1, Log, Log10, Log1p, Log2,
		Rsqrt, Sin, Sinh, Tan, Tanh,
	} {
		for range 60 {
			x := float64(float32(math.Ldexp(random.Float64()*2-1, random.IntN(14)-6)))
			got, rough := f.Of(wide(x)).Float64(), f.rough(x)
			if math.IsNaN(got) != math.IsNaN(rough) || math.Abs(got-rough) > 1e-11*math.Abs(rough) {
				t.Errorf("function %d at %v: got %v, and Go has %v", i, x, got, rough)
			}
			widest := f.Of(FromFloat64(F128, x))
			for _, format := range []Format{F32, F64} {
				want, _ := widest.Convert(format, NearestEven)
				if got := f.Of(FromFloat64(format, x)); got != want && !want.IsNaN() {
					t.Errorf("function %d at %v in %v: got %v, want %v", i, x, format, got, want)
				}
			}
		}
	}
}

func TestConversionInAWordIsTheExactOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		from, to := Format(random.IntN(len(layouts))), Format(random.IntN(len(layouts)))
		if !from.fitsWord() || !to.fitsWord() {
			continue
		}
		encoding := random.Uint64() >> (64 - from.Width())
		x := Float{low: encoding &^ (1<<random.IntN(from.Precision()) - 1), format: from}
		if !x.IsFinite() {
			continue
		}
		got, gotExact := x.convertInWord(to)
		if want, exact := to.round(x.rat(), x.IsNegative(), NearestEven); got != want || gotExact != exact {
			t.Errorf("%v in %v to %v: got %v, %v; want %v, %v", x, from, to, got, gotExact, want, exact)
		}
	}
}
