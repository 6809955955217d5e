package affine

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// randomExpr builds one expression twice: as written, and through the simplifying operators.
func randomExpr(r *rand.Rand, depth int) (raw, simplified Expr) {
	if depth == 0 {
		leaf := [...]Expr{Dim(0), Dim(1), Symbol(0), Const(r.Int64N(17) - 8)}[r.IntN(4)]
		return leaf, leaf
	}
	kind := [...]Kind{KindAdd, KindAdd, KindAdd, KindMul, KindMul, KindMod, KindFloorDiv, KindCeilDiv}[r.IntN(8)]
	rawLeft, left := randomExpr(r, depth-1)
	rawRight, right := randomExpr(r, r.IntN(depth))
	if kind != KindAdd {
		right = [...]Expr{Symbol(0), Const(1), Const(2), Const(3), Const(4), Const(8)}[r.IntN(6)]
		rawRight = right
	}
	return binary(kind, rawLeft, rawRight), Binary(kind, left, right)
}

func TestSimplifyingKeepsTheValue(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		raw, built := randomExpr(r, 4)
		dims, symbols := []int64{r.Int64N(41) - 20, r.Int64N(41) - 20}, []int64{1 + r.Int64N(6)}
		want, _ := raw.Eval(dims, symbols)
		for _, e := range []Expr{built, built.simplify(2, 1)} {
			if got, ok := e.Eval(dims, symbols); !ok || got != want {
				t.Fatalf("%v is %d at %v%v, but %v is %d", raw, want, dims, symbols, e, got)
			}
		}
	}
}

func TestText(t *testing.T) {
	d0, d1, s0 := Dim(0), Dim(1), Symbol(0)
	for want, got := range map[string]fmt.Stringer{
		"d0 + d1 + 2":                    d1.Add(Const(2)).Add(d0),
		"d0 - d1 * 3":                    d0.Sub(d1.Mul(Const(3))),
		"d0 - (d1 + s0)":                 d0.Sub(d1.Add(s0)),
		"d0 mod 4":                       d0.Sub(d0.FloorDiv(Const(4)).Mul(Const(4))),
		"(d0, d1, d2) -> (d1, d2)":       MinorIdentity(3, 2),
		"(d0)[s0, s1] -> (d0 * s1 + s0)": NewMap(1, 1, d0.Add(s0)).Compose(NewMap(1, 1, d0.Mul(s0))),
		"(d0)[s0] : (d0 - s0 == 0)":      NewSet(1, 1, []Expr{d0.Sub(s0)}, []bool{true}),
	} {
		if got.String() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
