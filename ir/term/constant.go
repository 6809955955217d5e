package term

import (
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
}

func (c *Constant) String() string { return c.Description }

// Known returns a term that matches the constants that pass a test. The description is its name too.
func Known(description string, is func(ir.Attr) bool) *Term {
	return &Term{Name: description, Constant: &Constant{Description: description, Is: is}}
}

// Integer is [Known] for integers, and their splats.
func Integer(description string, is func(apint.Int) bool) *Term {
	return Known(description, func(a ir.Attr) bool { return scalar.Is(a, is) })
}

// Float is [Known] for floats, and their splats.
func Float(description string, is func(apfloat.Float) bool) *Term {
	return Known(description, func(a ir.Attr) bool { return scalar.IsFloat(a, is) })
}

// Computed returns a term for a constant that a rule makes.
func Computed(name string, compute func(m Match, t ir.Type) ir.Attr) *Term {
	return &Term{Name: name, Constant: &Constant{Make: compute}}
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
