package apint

import (
	"math/big"
	"math/bits"
)

// And returns x&y.
func (x Int) And(y Int) Int {
	if x.FitsInt64() && y.FitsInt64() {
		return Int{low: x.low & y.low, width: x.width}
	}
	return viaBig(x, y, true, (*big.Int).And)
}

// Or returns x|y.
func (x Int) Or(y Int) Int {
	if x.FitsInt64() && y.FitsInt64() {
		return Int{low: x.low | y.low, width: x.width}
	}
	return viaBig(x, y, true, (*big.Int).Or)
}

// Xor returns x^y.
func (x Int) Xor(y Int) Int {
	if x.FitsInt64() && y.FitsInt64() {
		return Int{low: x.low ^ y.low, width: x.width}
	}
	return viaBig(x, y, true, (*big.Int).Xor)
}

// Not flips every bit.
func (x Int) Not() Int { return x.Xor(New(x.Width(), -1)) }

// ShiftAmount reads x as an unsigned shift count, and reports whether it is
// below the width.
func (x Int) ShiftAmount() (int, bool) {
	if !x.FitsUint64() || x.Uint64() >= uint64(x.width) {
		return x.Width(), false
	}
	return int(x.Uint64()), true
}

// ShiftLeft returns x<<n.
func (x Int) ShiftLeft(n int) Int {
	if x.width <= 64 {
		return New(x.Width(), x.low<<n)
	}
	z := x.Big(true)
	return FromBig(x.Width(), z.Lsh(z, uint(min(n, x.Width()))))
}

// ShiftRightSigned returns x>>n, filled with the sign.
func (x Int) ShiftRightSigned(n int) Int {
	if x.FitsInt64() {
		return Int{low: x.low >> n, width: x.width}
	}
	z := x.Big(true)
	return FromBig(x.Width(), z.Rsh(z, uint(n)))
}

// ShiftRightUnsigned returns x>>n, filled with zeros.
func (x Int) ShiftRightUnsigned(n int) Int {
	if x.FitsUint64() {
		return FromUint64(x.Width(), x.Uint64()>>n)
	}
	z := x.Big(false)
	return FromBig(x.Width(), z.Rsh(z, uint(n)))
}

// Bit reports whether bit i, counted from the least significant, is set.
func (x Int) Bit(i int) bool { return x.ShiftRightSigned(i).low&1 == 1 }

// LeadingZeros counts the zero bits above the highest set one.
func (x Int) LeadingZeros() int {
	switch {
	case x.IsNegative():
		return 0
	case x.FitsInt64():
		return x.Width() - bits.Len64(uint64(x.low))
	}
	return x.Width() - x.Big(true).BitLen()
}

// TrailingZeros counts the zero bits below the lowest set one.
func (x Int) TrailingZeros() int {
	switch {
	case x.IsZero():
		return x.Width()
	case x.low != 0:
		return bits.TrailingZeros64(uint64(x.low))
	}
	return int(x.Big(true).TrailingZeroBits())
}

// OnesCount counts the set bits.
func (x Int) OnesCount() int {
	if x.IsNegative() {
		return x.Width() - x.Not().OnesCount()
	}
	if x.FitsInt64() {
		return bits.OnesCount64(uint64(x.low))
	}
	count := 0
	for _, b := range []byte(x.magnitude) {
		count += bits.OnesCount8(b)
	}
	return count
}
