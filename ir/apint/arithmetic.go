package apint

import (
	"cmp"
	"math/big"
	"math/bits"
)

// viaBig is the slow path of a binary operation.
func viaBig(x, y Int, signed bool, op func(z, x, y *big.Int) *big.Int) Int {
	z := x.Big(signed)
	return FromBig(x.Width(), op(z, z, y.Big(signed)))
}

// Add returns x+y.
func (x Int) Add(y Int) Int {
	if x.width <= 64 {
		return New(x.Width(), x.low+y.low)
	}
	return viaBig(x, y, true, (*big.Int).Add)
}

// Sub returns x-y.
func (x Int) Sub(y Int) Int {
	if x.width <= 64 {
		return New(x.Width(), x.low-y.low)
	}
	return viaBig(x, y, true, (*big.Int).Sub)
}

// Mul returns x*y.
func (x Int) Mul(y Int) Int {
	if x.width <= 64 {
		return New(x.Width(), x.low*y.low)
	}
	return viaBig(x, y, true, (*big.Int).Mul)
}

// Neg returns -x.
func (x Int) Neg() Int { return New(x.Width(), 0).Sub(x) }

// Abs returns the absolute value; that of the most negative number is itself.
func (x Int) Abs() Int {
	if x.IsNegative() {
		return x.Neg()
	}
	return x
}

// DivSigned returns x/y rounded towards zero. It panics if y is zero.
func (x Int) DivSigned(y Int) Int {
	if x.width <= 64 {
		return New(x.Width(), x.low/y.low)
	}
	return viaBig(x, y, true, (*big.Int).Quo)
}

// RemSigned returns the remainder of DivSigned, which has the sign of x.
func (x Int) RemSigned(y Int) Int {
	if x.width <= 64 {
		return New(x.Width(), x.low%y.low)
	}
	return viaBig(x, y, true, (*big.Int).Rem)
}

// DivUnsigned returns x/y rounded down. It panics if y is zero.
func (x Int) DivUnsigned(y Int) Int {
	if x.width <= 64 {
		return FromUint64(x.Width(), x.Uint64()/y.Uint64())
	}
	return viaBig(x, y, false, (*big.Int).Quo)
}

// RemUnsigned returns the remainder of DivUnsigned.
func (x Int) RemUnsigned(y Int) Int {
	if x.width <= 64 {
		return FromUint64(x.Width(), x.Uint64()%y.Uint64())
	}
	return viaBig(x, y, false, (*big.Int).Rem)
}

// FloorDivSigned returns x/y rounded down. It panics if y is zero.
func (x Int) FloorDivSigned(y Int) Int {
	if x.IsNegative() != y.IsNegative() && !x.RemSigned(y).IsZero() {
		return x.DivSigned(y).Sub(New(x.Width(), 1))
	}
	return x.DivSigned(y)
}

// CeilDivSigned returns x/y rounded up. It panics if y is zero.
func (x Int) CeilDivSigned(y Int) Int {
	if x.IsNegative() == y.IsNegative() && !x.RemSigned(y).IsZero() {
		return x.DivSigned(y).Add(New(x.Width(), 1))
	}
	return x.DivSigned(y)
}

// CeilDivUnsigned returns x/y rounded up. It panics if y is zero.
func (x Int) CeilDivUnsigned(y Int) Int {
	if !x.RemUnsigned(y).IsZero() {
		return x.DivUnsigned(y).Add(New(x.Width(), 1))
	}
	return x.DivUnsigned(y)
}

// MulHighSigned returns the upper half of the signed product of twice the width.
func (x Int) MulHighSigned(y Int) Int {
	w := x.Width()
	return x.SignExtend(2 * w).Mul(y.SignExtend(2 * w)).ShiftRightSigned(w).Truncate(w)
}

// MulHighUnsigned returns the upper half of the unsigned product of twice the width.
func (x Int) MulHighUnsigned(y Int) Int {
	w := x.Width()
	if w == 64 {
		high, _ := bits.Mul64(x.Uint64(), y.Uint64())
		return FromUint64(w, high)
	}
	return x.ZeroExtend(2 * w).Mul(y.ZeroExtend(2 * w)).ShiftRightSigned(w).Truncate(w)
}

// CompareSigned returns -1, 0 or 1 as x is below, equal to or above y.
func (x Int) CompareSigned(y Int) int {
	if x.FitsInt64() && y.FitsInt64() {
		return cmp.Compare(x.low, y.low)
	}
	return x.Big(true).Cmp(y.Big(true))
}

// CompareUnsigned returns -1, 0 or 1 as x is below, equal to or above y.
func (x Int) CompareUnsigned(y Int) int {
	if x.IsNegative() != y.IsNegative() {
		return y.CompareSigned(x)
	}
	return x.CompareSigned(y)
}

// MinSigned returns the smaller of x and y.
func (x Int) MinSigned(y Int) Int { return pick(x.CompareSigned(y) <= 0, x, y) }

// MaxSigned returns the larger of x and y.
func (x Int) MaxSigned(y Int) Int { return pick(x.CompareSigned(y) >= 0, x, y) }

// MinUnsigned returns the smaller of x and y.
func (x Int) MinUnsigned(y Int) Int { return pick(x.CompareUnsigned(y) <= 0, x, y) }

// MaxUnsigned returns the larger of x and y.
func (x Int) MaxUnsigned(y Int) Int { return pick(x.CompareUnsigned(y) >= 0, x, y) }

func pick(first bool, x, y Int) Int {
	if first {
		return x
	}
	return y
}

// AddOverflowsSigned reports whether the signed sum does not fit the width.
func (x Int) AddOverflowsSigned(y Int) bool {
	return x.IsNegative() == y.IsNegative() && x.Add(y).IsNegative() != x.IsNegative()
}

// AddOverflowsUnsigned reports whether the unsigned sum carries out.
func (x Int) AddOverflowsUnsigned(y Int) bool { return x.Add(y).CompareUnsigned(x) < 0 }

// SubOverflowsSigned reports whether the signed difference does not fit the width.
func (x Int) SubOverflowsSigned(y Int) bool {
	return x.IsNegative() != y.IsNegative() && x.Sub(y).IsNegative() != x.IsNegative()
}

// SubOverflowsUnsigned reports whether the unsigned difference is below zero.
func (x Int) SubOverflowsUnsigned(y Int) bool { return x.CompareUnsigned(y) < 0 }

// MulOverflowsSigned reports whether the signed product does not fit the width.
func (x Int) MulOverflowsSigned(y Int) bool {
	return x.MulHighSigned(y) != x.Mul(y).ShiftRightSigned(x.Width())
}

// MulOverflowsUnsigned reports whether the unsigned product does not fit the width.
func (x Int) MulOverflowsUnsigned(y Int) bool { return !x.MulHighUnsigned(y).IsZero() }

// DivOverflowsSigned reports whether x is the most negative number and y is -1.
func (x Int) DivOverflowsSigned(y Int) bool { return y.IsAllOnes() && x.IsMinSigned() }
