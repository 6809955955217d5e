package apfloat

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Parse reads a decimal literal as mlir-opt does: to the nearest float64
// first, even for a wider format, and from there to the nearest value of f.
func Parse(f Format, decimal string) (Float, error) {
	v, err := strconv.ParseFloat(decimal, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return Float{}, fmt.Errorf("%q is not a floating-point number", decimal)
	}
	return FromFloat64(f, v), nil
}

// String returns the text that Append writes.
func (x Float) String() string { return string(x.Append(nil)) }

// Append appends x as mlir-opt prints it: six significant digits if they tell
// it from its neighbours, else all that the format needs, else its bits in
// hexadecimal, which start with "0x".
func (x Float) Append(buf []byte) []byte {
	if x.IsFinite() {
		if short, ok := x.appendExact(buf); ok {
			return short
		}
		sign := ""
		if x.IsNegative() {
			sign = "-"
		}
		if d := x.decimal(6); d.roundsTo(x.Abs()) {
			return fmt.Appendf(buf, "%s%s.%s%se%+03d", sign, d.digits[:1], d.digits[1:], zeros(7-len(d.digits)),
				d.magnitude())
		}
		precision := 2 + x.format.Precision()*59/196
		if text := x.decimal(precision).natural(precision); strings.Contains(text, ".") {
			return append(append(buf, sign...), text...)
		}
	}
	return fmt.Appendf(buf, "0x%X", x.Bits().Big(false))
}

// appendExact is the fast path for values that six digits spell exactly.
func (x Float) appendExact(buf []byte) ([]byte, bool) {
	if !x.format.native() && !x.IsZero() {
		return nil, false
	}
	// Such a multiple of 1/256 has at most 14 digits, all of which a float64 keeps.
	v := x.Float64()
	if math.Abs(v) >= 1e6 || v*256 != math.Trunc(v*256) {
		return nil, false
	}
	var scratch [32]byte
	shortest := strconv.AppendFloat(scratch[:0], math.Abs(v), 'e', -1, 64)
	if bytes.IndexByte(shortest, 'e') > len("1.23456") {
		return nil, false
	}
	return strconv.AppendFloat(buf, v, 'e', 6, 64), true
}

// decimal is the positive number digits * 10^exponent. The last digit is not 0.
type decimal struct {
	digits   string
	exponent int
}

// decimal returns |x| in at most precision digits. Like LLVM it first cuts off
// most of the excess and only then rounds, so the last digit may be one too low.
func (x Float) decimal(precision int) decimal {
	n, binary := x.unpack()
	trailing := n.TrailingZeroBits()
	n.Rsh(n, trailing)
	exponent := 0
	binary += int(trailing)
	if binary >= 0 {
		n.Lsh(n, uint(binary))
	} else {
		n.Mul(n, power(5, -binary))
		exponent = binary
	}
	// 196/59 is just above log2(10).
	if excess := (n.BitLen() - (precision*196+58)/59) * 59 / 196; excess > 0 {
		n.Quo(n, power(10, excess))
		exponent += excess
	}
	if excess := len(n.String()) - precision; excess > 0 {
		n, _ = NearestAway.divide(false, n, power(10, excess))
		exponent += excess
	}
	all := n.String()
	digits := strings.TrimRight(all, "0")
	return decimal{digits, exponent + len(all) - len(digits)}
}

func power(base, n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(n)), nil)
}

func zeros(n int) string { return strings.Repeat("0", n) }

// magnitude returns the power of ten of the first digit.
func (d decimal) magnitude() int { return d.exponent + len(d.digits) - 1 }

func (d decimal) roundsTo(x Float) bool {
	text := d.digits + "e" + strconv.Itoa(d.exponent)
	if x.format.native() {
		v, err := strconv.ParseFloat(text, x.format.Width())
		return err == nil && v == x.Float64()
	}
	v, _ := new(big.Rat).SetString(text)
	y, _ := x.format.round(v, false, NearestEven)
	return x == y
}

// natural spells d without an exponent, unless that needs over three zeros of padding.
func (d decimal) natural(precision int) string {
	const maxPadding = 3
	point := d.magnitude() + 1
	switch {
	case d.exponent > maxPadding || point > precision || d.magnitude() < -maxPadding:
		return fmt.Sprintf("%s.%s%sE%+d", d.digits[:1], d.digits[1:], zeros(max(2-len(d.digits), 0)), d.magnitude())
	case d.exponent >= 0:
		return d.digits + zeros(d.exponent)
	case point > 0:
		return d.digits[:point] + "." + d.digits[point:]
	}
	return "0." + zeros(-point) + d.digits
}
