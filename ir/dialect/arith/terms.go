package arith

import (
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/term"
)

// The words in which the rules are written.
var (
	x, y, z, cond = term.Variable("x"), term.Variable("y"), term.Variable("z"), term.Variable("cond")
	a, b          = scalarConstant("a"), scalarConstant("b")

	zero, one, ones = term.Zero, term.One, term.AllOnes
	yes, no         = exactAttribute("true", ir.True), exactAttribute("false", ir.False)

	fold, pattern, apply = term.Fold, term.Pattern, term.Operator
	identity, absorbing  = term.Identity, term.Absorbing

	addi, subi, muli, andi, xori = apply(AddI), apply(SubI), apply(MulI), apply(AndI), apply(XOrI)
	extui, extsi, trunci         = apply(extUI), apply(extSI), apply(truncI)
	cmpi, choose                 = apply(CmpI), apply(Select)
)

func scalarConstant(name string) *term.Term {
	t := term.Known("a scalar constant", func(attr ir.Attr) bool { return ir.Is[ir.IntAttr](attr) })
	t.Name = name
	return t
}

func exactAttribute(name string, value ir.Attr) *term.Term {
	return term.Known(name, func(attr ir.Attr) bool { return attr == value })
}

func not(t *term.Term) *term.Term { return xori(t, ones) }

// unless is the answer of a condition: "" if it holds, and else the reason.
func unless(holds bool, format string, args ...any) string {
	if holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// Conditions on the types of x and y.
var (
	sameTypes term.Condition = func(_ *ir.Op, m term.Match) string {
		return unless(m.Value(x).Type() == m.Value(y).Type(), "%v and %v have different types", m.Value(x), m.Value(y))
	}
	givesTypeOfX term.Condition = func(op *ir.Op, m term.Match) string {
		return unless(m.Value(x).Type() == op.Type(), "%v is not of type %v", m.Value(x), op.Type())
	}
	narrowerThanX term.Condition = func(op *ir.Op, m term.Match) string {
		return unless(widthOf(op.Type()) < widthOf(m.Value(x).Type()), "%v is no wider than the result", m.Value(x))
	}
	widerThanX term.Condition = func(op *ir.Op, m term.Match) string {
		return unless(widthOf(op.Type()) > widthOf(m.Value(x).Type()), "the result is no wider than %v", m.Value(x))
	}
)

// kept is an attribute of the op that is replaced.
func kept(name string) term.Attribute {
	return func(m term.Match) ir.NamedAttr { return ir.Named(name, m.Root().Attr(name)) }
}

// promised returns the overflow flags that the two ops of a match share.
func promised(m term.Match) uint64 { return flagsOf(m.Root()) & flagsOf(m.Ops()[1]) }

func sharedFlags(m term.Match) ir.NamedAttr {
	return ir.Named(overflowAttr, Overflow.Attr(promised(m)))
}
