package interp

import (
	"math"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
)

// A Leaning picks among the results that an op's documentation allows, such as the last bit of a library function. How
// far a function's outcome moves between leanings is how far a correct rewrite may move it.
type Leaning uint8

// The leanings.
const (
	Nearest Leaning = iota
	Upward
	Downward
	Scattered // up for some results and down for others
)

// lean returns the direction, -1, 0 or 1, in which to move the next inexact result.
func (m *Machine) lean() float64 {
	m.outcome.Inexact = true
	if m.Leaning == Scattered {
		m.choices++
		d := dice(m.choices)
		return float64(2*d.below(2) - 1)
	}
	return [...]float64{Nearest: 0, Upward: 1, Downward: -1}[m.Leaning]
}

// Either returns one of two results that are both right, and usually the first.
func (m *Machine) Either(usual, other Value) Value {
	if usual != other && m.lean() > 0 {
		return other
	}
	return usual
}

// Approximately returns floats that may be off by slack, and at least by a unit in their last place.
func (m *Machine) Approximately(v Value, slack float64) Value {
	switch v := v.(type) {
	case *tuple:
		return Results(m.Approximately(&Array{Elems: v.values}, slack).(*Array).Elems...)
	case *Array:
		moved := m.Copy(v)
		for i, element := range v.Elems {
			moved.Elems[i] = m.Approximately(element, slack)
		}
		return moved
	case ir.FloatAttr:
		direction, x := m.lean(), v.Value.Float64()
		if direction == 0 || !v.Value.IsFinite() {
			return v
		}
		_, exponent := math.Frexp(x)
		format := v.Value.Format()
		if x == 0 || exponent <= format.MinExponent() {
			exponent = format.MinExponent() + 1
		}
		unit := math.Ldexp(1, exponent-min(format.Precision(), 53))
		return ir.FloatAttr{Value: apfloat.FromFloat64(format, x+direction*max(unit, slack))}
	}
	return v
}

// Reordered returns floats that were each combined from some number of terms, in an order that a rewrite may change.
// No partial result was larger than the given magnitude.
func (m *Machine) Reordered(v Value, terms int64, magnitude float64) Value {
	first := v
	if a, ok := v.(*Array); ok && len(a.Elems) > 0 {
		first = a.Elems[0]
	}
	x, isFloat := first.(ir.FloatAttr)
	if !isFloat {
		return v
	}
	m.outcome.Reordered = true
	// Rounding errors mostly cancel, so they grow with the root of their number.
	return m.Approximately(v, math.Ldexp(magnitude*math.Sqrt(float64(terms)), -x.Value.Format().Precision()))
}

// EitherZero returns the greater or lesser of two floats, for an op that takes 0 and -0 as equal.
func (m *Machine) EitherZero(result, a, b Value) Value {
	x, isFloat := a.(ir.FloatAttr)
	if y, alsoFloat := b.(ir.FloatAttr); isFloat && alsoFloat && x != y && x.Value.IsZero() && y.Value.IsZero() {
		return m.Either(result, ir.FloatAttr{Value: result.(ir.FloatAttr).Value.Neg()})
	}
	return result
}

func hasFastMath(op *ir.Op) bool {
	for _, attr := range op.Attrs() {
		flags, ok := attr.Value.(ir.EnumAttr)
		if ok && flags.Value != 0 && (attr.Name == "fastmath" || attr.Name == "fastmathFlags") {
			return true
		}
	}
	return false
}

// FastMath returns one element of the result of the op that is running, as loosely as its fastmath flags have it.
func (m *Machine) FastMath(result Value, operands []Value) Value {
	if !m.program.code[m.op.Scratch].fastMath {
		return result
	}
	magnitude := 0.0
	for _, v := range append(operands[:len(operands):len(operands)], result) {
		if x, ok := v.(ir.FloatAttr); ok && x.Value.IsFinite() {
			magnitude = max(magnitude, math.Abs(x.Value.Float64()))
		} else if ok {
			m.Caveat("fastmath flags let infinities and NaNs be ignored")
		}
	}
	return m.Reordered(result, int64(len(operands)), magnitude)
}
