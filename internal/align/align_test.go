package align

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCommonSurvivesScatteredErasures(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 5, 60, 5000} {
		a := make([]int, size)
		for i := range a {
			a[i] = random.IntN(size)
		}
		b := slices.DeleteFunc(slices.Clone(a), func(int) bool { return random.IntN(10) == 0 })
		pairs, last := Common(a, b), Pair{-1, -1}
		for _, p := range pairs {
			if p.A <= last.A || p.B <= last.B || a[p.A] != b[p.B] {
				t.Fatalf("size %d: %v follows %v", size, p, last)
			}
			last = p
		}
		if len(pairs) != len(b) {
			t.Errorf("size %d: matched %d of %d", size, len(pairs), len(b))
		}
	}
}

func TestShortestIsALongestCommonSubsequence(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		a, b := make([]int, random.IntN(30)), make([]int, random.IntN(30))
		for _, side := range [][]int{a, b} {
			for i := range side {
				side[i] = random.IntN(3)
			}
		}
		pairs, last := Shortest(a, b), Pair{-1, -1}
		for _, p := range pairs {
			if p.A <= last.A || p.B <= last.B || a[p.A] != b[p.B] {
				t.Fatalf("%v and %v: %v follows %v", a, b, p, last)
			}
			last = p
		}
		if exact := Common(a, b); len(pairs) != len(exact) {
			t.Fatalf("%v and %v: %d pairs, but there are %d", a, b, len(pairs), len(exact))
		}
	}
}
