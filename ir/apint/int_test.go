package apint

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func sample(r *rand.Rand, width int) Int {
	edges := [...]Int{New(width, 0), New(width, 1), New(width, -1), MinSigned(width), MaxSigned(width), New(width,
		r.Int64())}
	if i := r.IntN(2 * len(edges)); i < len(edges) {
		return edges[i]
	}
	bytes := make([]byte, (width+7)/8)
	for i := range bytes {
		bytes[i] = byte(r.Uint32())
	}
	return FromBytes(width, bytes)
}

func TestAgreesWithBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{1, 2, 8, 31, 32, 33, 63, 64, 65, 128, 200} {
		for range 400 {
			x, y, n := sample(r, width), sample(r, width), r.IntN(width)
			sx, sy, ux, uy := x.Big(true), y.Big(true), x.Big(false), y.Big(false)
			z := func() *big.Int { return new(big.Int) }
			check := func(name string, got Int, want *big.Int) {
				if got.Big(false).Cmp(z().Mod(want, powerOfTwo(got.Width()))) != 0 ||
					got != FromBig(got.Width(), want) {
					t.Fatalf("i%d: %s of %v, %v, %d is %v, want %v", width, name, x, y, n, got, want)
				}
			}
			overflow := func(name string, signed, unsigned bool, op func(z, x, y *big.Int) *big.Int) {
				s, u := op(z(), sx, sy), op(z(), ux, uy)
				if signed != (FromBig(width, s).Big(true).Cmp(s) != 0) ||
					unsigned != (FromBig(width, u).Big(false).Cmp(u) != 0) {
					t.Fatalf("i%d: %s of %v, %v overflows %v, %v", width, name, x, y, signed, unsigned)
				}
			}
			check("sum", x.Add(y), z().Add(ux, uy))
			check("difference", x.Sub(y), z().Sub(ux, uy))
			check("product", x.Mul(y), z().Mul(ux, uy))
			check("signed high half", x.MulHighSigned(y), z().Rsh(z().Mul(sx, sy), uint(width)))
			check("unsigned high half", x.MulHighUnsigned(y), z().Rsh(z().Mul(ux, uy), uint(width)))
			check("xor", x.Xor(y), z().Xor(ux, uy))
			check("left shift", x.ShiftLeft(n), z().Lsh(ux, uint(n)))
			check("signed shift", x.ShiftRightSigned(n), z().Rsh(sx, uint(n)))
			check("unsigned shift", x.ShiftRightUnsigned(n), z().Rsh(ux, uint(n)))
			check("zero extension", x.ZeroExtend(width+n), ux)
			check("sign extension", x.SignExtend(width+n), sx)
			check("bytes", FromBytes(width, x.AppendBytes(nil)), ux)
			check("unsigned order", New(8, int64(x.CompareUnsigned(y))), big.NewInt(int64(ux.Cmp(uy))))
			check("leading zeros", New(32, int64(x.LeadingZeros())), big.NewInt(int64(width-ux.BitLen())))
			check("ones", New(32, int64(x.OnesCount())), big.NewInt(int64(strings.Count(ux.Text(2), "1"))))
			overflow("sum", x.AddOverflowsSigned(y), x.AddOverflowsUnsigned(y), (*big.Int).Add)
			overflow("difference", x.SubOverflowsSigned(y), x.SubOverflowsUnsigned(y), (*big.Int).Sub)
			overflow("product", x.MulOverflowsSigned(y), x.MulOverflowsUnsigned(y), (*big.Int).Mul)
			if !y.IsZero() {
				exact := new(big.Rat).SetFrac(sx, sy)
				check("quotient", x.DivUnsigned(y), z().Quo(ux, uy))
				check("floor", x.FloorDivSigned(y), z().Div(exact.Num(), exact.Denom()))
				check("ceiling", x.CeilDivSigned(y), z().Neg(z().Div(z().Neg(exact.Num()), exact.Denom())))
			}
		}
	}
}

func TestSmallValuesDoNotAllocateAtAnyWidth(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		wide, word := New(1<<24-1, -5), New(64, 7)
		if wide.Not().CompareUnsigned(wide) >= 0 || word.Mul(word).Add(word).Int64() != 56 {
			t.Error("wrong result")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
