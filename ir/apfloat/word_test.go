package apfloat

import (
	"math/rand/v2"
	"testing"

	"github.com/irexplorer/irexplorer/ir/apint"
)

func TestTheQuickWayAgreesWithExactFractions(t *testing.T) {
	r, formats := rand.New(rand.NewPCG(5, 6)), [...]Format{F16, BF16, F32, F64}
	random := func(f Format) Float {
		for {
			// Few bits make ties and exact sums likely.
			if x := FromBits(f, apint.FromUint64(64, r.Uint64()<<r.IntN(f.Precision()))); x.IsFinite() {
				return x
			}
		}
	}
	for i := range 8000 {
		from, to := formats[i%4], formats[i/4%4]
		x, y, z := random(from), random(from), random(from)
		got, gotExact := x.Convert(to, NearestEven)
		if want, exact := to.round(x.rat(), x.IsNegative(), NearestEven); got != want || gotExact != exact {
			t.Fatalf("%v : %v converts to %v (%t), want %v : %v (%t)", x, from, got, gotExact, want, to, exact)
		}
		product := x.rat()
		product.Mul(product, y.rat())
		if want, _ := from.round(product, x.IsNegative() != y.IsNegative(), NearestEven); x.Mul(y) != want {
			t.Fatalf("%v * %v : %v is %v, want %v", x, y, from, x.Mul(y), want)
		}
		if want, _ := from.round(product.Add(product, z.rat()), false, NearestEven); product.Sign() != 0 &&
			x.FMA(y, z) != want {
			t.Fatalf("%v * %v + %v : %v is %v, want %v", x, y, z, from, x.FMA(y, z), want)
		}
	}
}
