package affine

import "math"

func abs(v int64) int64 { return max(v, -v) }

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return abs(a)
}

func checkedAdd(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (sum > a) == (b > 0)
}

func checkedMul(a, b int64) (int64, bool) {
	product := a * b
	return product, a == 0 || product/a == b && (a != -1 || b != math.MinInt64)
}

// apply computes a binary operation, and reports whether it is defined.
func apply(kind Kind, a, b int64) (int64, bool) {
	switch {
	case kind == KindAdd:
		return a + b, true
	case kind == KindMul:
		return a * b, true
	case b == 0, b < 0 && kind == KindMod, a == math.MinInt64 && b == -1:
		return 0, false
	}
	quotient, rest := a/b, a%b
	switch {
	case kind == KindMod && rest < 0:
		return rest + b, true
	case kind == KindMod:
		return rest, true
	case kind == KindFloorDiv && rest != 0 && (rest < 0) != (b < 0):
		return quotient - 1, true
	case kind == KindCeilDiv && rest != 0 && (rest < 0) == (b < 0):
		return quotient + 1, true
	}
	return quotient, true
}
