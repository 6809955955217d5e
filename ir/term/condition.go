package term

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A Condition is asked about an op once the whole term has matched. It returns why the rule does not apply, or "".
type Condition func(op *ir.Op, m Match) string

// Unless is the answer of a condition: "" if it holds, and else the reason.
func Unless(holds bool, format string, args ...any) string {
	if holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// SameTypes is the condition that two values have one type.
func SameTypes(x, y *Term) Condition {
	return func(_ *ir.Op, m Match) string {
		return Unless(m.Value(x).Type() == m.Value(y).Type(), "%v and %v have different types", m.Value(x), m.Value(y))
	}
}

// GivesTypeOf is the condition that an op's result has the type of x.
func GivesTypeOf(x *Term) Condition {
	return func(op *ir.Op, m Match) string {
		return Unless(m.Value(x).Type() == op.Type(), "%v is not of type %v", m.Value(x), op.Type())
	}
}

// Gives is the condition that an op's result is of a kind.
func Gives(kind ir.TypeKind) Condition {
	return func(op *ir.Op, _ Match) string {
		return Unless(kind.Allows(op.Type()), "%v is not %s", op.Type(), kind.Name)
	}
}

// Narrows is the condition that the elements of an op's result have fewer bits than those of x.
func Narrows(x *Term) Condition {
	return func(op *ir.Op, m Match) string {
		return Unless(width(op.Result(0)) < width(m.Value(x)), "%v is no wider than the result", m.Value(x))
	}
}

// Widens is the condition that the elements of an op's result have more bits than those of x.
func Widens(x *Term) Condition {
	return func(op *ir.Op, m Match) string {
		return Unless(width(op.Result(0)) > width(m.Value(x)), "the result is no wider than %v", m.Value(x))
	}
}

func width(v *ir.Value) int { return ir.BitWidth(ir.ElemOf(v.Type())) }

// OneOf is the condition that an enum attribute has one of these values.
func OneOf[E ~uint64](attr string, values ...E) Condition {
	return func(op *ir.Op, _ Match) string {
		value := E(op.IntAttr(attr))
		return Unless(slices.Contains(values, value), "the %s of %v is %v", attr, op.Result(0), value)
	}
}

// Flagged is the condition that an attribute has all of these flags. The reason is for an op that lacks one.
func Flagged(attr string, flags uint64, reason string) Condition {
	return func(op *ir.Op, _ Match) string { return Unless(uint64(op.IntAttr(attr))&flags == flags, "%s", reason) }
}
