package apfloat

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/irexplorer/irexplorer/ir/apint"
)

func TestEveryNarrowValueSurvivesFloat64AndText(t *testing.T) {
	for f := range Format(len(layouts)) {
		for bits := 0; f.Width() <= 16 && bits < 1<<f.Width(); bits += 1 + f.Width()/16*36 {
			x := FromBits(f, apint.New(f.Width(), int64(bits)))
			if back := FromFloat64(f, x.Float64()); back != x && (!x.IsNaN() || !back.IsNaN()) {
				t.Fatalf("%v: %#x comes back from float64 as %v", f, bits, back)
			}
			if back, _ := Parse(f, x.String()); x.IsFinite() && back != x {
				t.Fatalf("%v: %#x prints as %v, which reads as %v", f, bits, x, back)
			}
		}
	}
}

func TestExactRoundingAgreesWithTheHardware(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		a, b := math.Float32frombits(r.Uint32()), math.Float32frombits(r.Uint32())
		x, y := FromFloat64(F32, float64(a)), FromFloat64(F32, float64(b))
		if !x.IsFinite() || !y.IsFinite() {
			continue
		}
		wide := func(v Float) Float { return FromFloat64(F128, v.Float64()) }
		for i, op := range []func(x, y Float) Float{Float.Add, Float.Sub, Float.Mul, Float.Div, Float.Rem} {
			if got, _ := op(wide(x), wide(y)).Convert(F32, NearestEven); got != op(x, y) {
				t.Fatalf("operation %d on %v and %v gives %v, want %v", i, x, y, got, op(x, y))
			}
		}
	}
}

// The expected texts are those of mlir-opt 22.
func TestLiterals(t *testing.T) {
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{F32, "0.1", "1.000000e-01"}, {F32, "0.7", "0.699999988"}, {F32, "1234567.0", "0x4996B438"},
		{F32, "-0.0", "-0.000000e+00"},
		{F16, "0.1", "9.997550e-02"}, {F16, "1.0e10", "0x7C00"}, {f80, "0.1", "0.100000000000000005551"},
		{F64, "0.000123456789", "1.23456789E-4"}, {F64, "1.0e-320", "9.999880e-321"},
		{F64, "1.0e400", "0x7FF0000000000000"},
		{f8E4M3FN, "1.0e10", "0x7F"}, {f4E2M1FN, "1.0e10", "6.000000e+00"}, {f8E5M2FNUZ, "-0.0", "0.000000e+00"},
		{f8E8M0FNU, "3.0", "4.000000e+00"}, {f8E8M0FNU, "0.0", "5.877470e-39"},
	} {
		if x, err := Parse(c.format, c.text); err != nil || x.String() != c.want {
			t.Errorf("%s : %v prints as %v (%v), want %s", c.text, c.format, x, err, c.want)
		}
	}
}

func TestRoundingModes(t *testing.T) {
	for mode, want := range map[Rounding]float64{
		NearestEven: -2, NearestAway: -3, Downward: -3, Upward: -2, TowardZero: -2,
	} {
		if got := FromFloat64(BF16, -2.5).RoundToIntegral(mode).Float64(); got != want {
			t.Errorf("mode %d rounds -2.5 to %v, want %v", mode, got, want)
		}
	}
}
