package term

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
)

// A Constant is a kind of constant.
type Constant struct {
	// Description completes "%x is not ...".
	Description string
	// Is is asked about constants only.
	Is func(ir.Attr) bool
	// Make, for the right side of a rule, gives the constant of a type, or nil if there is none.
	Make func(m Match, t ir.Type) ir.Attr

	// certain is set if Make never gives nil, so that it need not be tried first.
	certain bool
}

func (c *Constant) String() string { return c.Description }

// Known returns a term that matches the constants that pass a test. The description is its name too.
func Known(description string, is func(ir.Attr) bool) *Term {
	return &Term{Name: description, Constant: &Constant{Description: description, Is: is}}
}

// OfKind is [Known] for the constants that are a T.
func OfKind[T ir.Attr](description string) *Term {
	return Known(description, func(a ir.Attr) bool { return ir.Is[T](a) })
}

// Exactly is [Known] for one attribute.
func Exactly(value ir.Attr) *Term {
	return Known(value.String(), func(a ir.Attr) bool { return a == value })
}

// Integer is [Known] for integers, and their splats.
func Integer(description string, is func(apint.Int) bool) *Term {
	return Known(description, func(a ir.Attr) bool { return scalar.Is(a, is) })
}

// Float is [Known] for floats, and their splats.
func Float(description string, is func(apfloat.Float) bool) *Term {
	return Known(description, func(a ir.Attr) bool { return scalar.IsFloat(a, is) })
}

// ExactFloat is [Float] for one number, in each format that has it. The sign of a zero counts.
func ExactFloat(description string, number float64) *Term {
	return Float(description, func(x apfloat.Float) bool {
		y, exact := apfloat.FromFloat64(apfloat.F64, number).Convert(x.Format(), apfloat.NearestEven)
		return exact && x == y
	})
}

// Computed returns a term for a constant that a rule makes.
func Computed(name string, compute func(m Match, t ir.Type) ir.Attr) *Term {
	return &Term{Name: name, Constant: &Constant{Make: compute}}
}

// certain is [Computed] for a constant that always exists.
func certain(name string, compute func(m Match, t ir.Type) ir.Attr) *Term {
	return &Term{Name: name, Constant: &Constant{Make: compute, certain: true}}
}

// Elementwise is [Computed] from the elements of some matched vectors or tensors, position by position.
func Elementwise(name string, compute func(in []ir.Attr) ir.Attr, operands ...*Term) *Term {
	return certain(name, func(m Match, t ir.Type) ir.Attr {
		in, out := make([]ir.Attr, len(operands)), make([]ir.Attr, ir.DimsOf(t).NumElements())
		for i := range out {
			for j, operand := range operands {
				in[j] = m.Constant(operand).(*ir.DenseElements).At(i)
			}
			out[i] = compute(in)
		}
		return ir.Dense(t.(ir.ShapedType), out...)
	})
}

// evaluated returns a right side in which each op on constants alone is computed at once, by its meaning. Those
// constants must be scalars that the left side matches.
func evaluated(t *Term) *Term {
	if t == nil || t.Op == nil {
		return t
	}
	operands := t.Op.Operands
	for i, operand := range operands {
		operands[i] = evaluated(operand)
	}
	if slices.ContainsFunc(operands, func(operand *Term) bool { return operand.Constant == nil }) {
		return t
	}
	return certain(t.String(), func(m Match, _ ir.Type) ir.Attr {
		in := make([]ir.Attr, len(operands))
		for i, operand := range operands {
			in[i] = m.Constant(operand)
		}
		out, _ := scalar.MeaningOf(t.Op.Def)(m.Root(), in) // The root stands in for the op, whose types it has.
		return out
	})
}

// The commonest integers, which a rule can both match and make.
var (
	Zero    = number("0", 0, apint.Int.IsZero)
	One     = number("1", 1, apint.Int.IsOne)
	AllOnes = number("all ones", -1, apint.Int.IsAllOnes)
)

func number(name string, n int64, is func(apint.Int) bool) *Term {
	t := Integer(name, is)
	t.Constant.Make = func(_ Match, t ir.Type) ir.Attr { return scalar.FillInt(t, n) }
	return t
}

// Matches reports whether a, which may be nil, is of the kind that a constant term stands for.
func (t *Term) Matches(a ir.Attr) bool { return a != nil && t.Constant.Is(a) }
