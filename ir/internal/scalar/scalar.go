// Package scalar says what elementwise ops compute. An op declares its meaning once, for one element, with [Means];
// its constant fold and the interpreter both use that.
package scalar

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
)

// A Func computes one element of one result from an element of each operand. Elements are [ir.IntAttr] or
// [ir.FloatAttr]. Beside a poison fault it may return the value that a fold is to use.
type Func func(op *ir.Op, in []ir.Attr) (ir.Attr, *Fault)

// A Fault is why an op has no ordinary result.
type Fault struct {
	// Undefined is set if running the op is undefined behaviour. Otherwise its result is poison.
	Undefined bool
	// Reason is a clause, like "it divides by zero".
	Reason string
}

// The faults that several dialects share.
var (
	divisionByZero   = &Fault{Undefined: true, Reason: "it divides by zero"}
	DivisionOverflow = &Fault{Undefined: true, Reason: "it divides the most negative number by -1"}
	ShiftTooFar      = &Fault{Reason: "it shifts by the width of its type or more"}

	poisonOperand = &Fault{Reason: "an operand is poison"}
	poisonDivisor = &Fault{Undefined: true, Reason: "it divides by poison"}
)

var meanings = ir.NewHook[[]Func]()

// Means attaches an op's meaning: a function for each result.
func Means(results ...Func) ir.Attachment { return meanings.Attach(results) }

// HasMeaning reports whether [Eval] can run ops of a kind.
func HasMeaning(def *ir.OpDef) bool { return meanings.Of(def) != nil }

// MeaningOf returns the function for the first result of a kind of op that has a meaning.
func MeaningOf(def *ir.OpDef) Func { return meanings.Of(def)[0] }

// Eval computes one element of a result. Operands and the result may be [ub.PoisonAttr]; the fault, if any, says why
// the result is, or why running the op is undefined behaviour.
func Eval(op *ir.Op, result int, in []ir.Attr) (ir.Attr, *Fault) {
	if slices.ContainsFunc(in, ub.IsPoison) {
		return ub.PoisonAttr{}, faultOfPoison(op, in)
	}
	out, fault := meanings.Of(op.Def())[result](op, in)
	if fault != nil {
		return ub.PoisonAttr{}, fault
	}
	return out, nil
}

// faultOfPoison is the fault of an op with a poison operand. A division is undefined if it could be for any value
// in that operand's place.
func faultOfPoison(op *ir.Op, in []ir.Attr) *Fault {
	if op.Def().Trap == nil || len(in) != 2 {
		return poisonOperand
	}
	divisor, known := in[1].(ir.IntAttr)
	if !known {
		return poisonDivisor
	}
	worst := ir.IntAttr{Type: divisor.Type, Value: apint.MinSigned(divisor.Value.Width())}
	if _, fault := meanings.Of(op.Def())[0](op, []ir.Attr{worst, divisor}); fault != nil && fault.Undefined {
		return fault
	}
	return poisonOperand
}

// Int returns the number in an integer element.
func Int(a ir.Attr) apint.Int { return a.(ir.IntAttr).Value }

// Float returns the number in a float element.
func Float(a ir.Attr) apfloat.Float { return a.(ir.FloatAttr).Value }

// IntResult returns n as an element of op's first result.
func IntResult(op *ir.Op, n apint.Int) ir.Attr {
	return ir.IntAttr{Type: ir.ElemOf(op.Type()), Value: n}
}

// Ints is the meaning of a total operation on two integers.
func Ints(compute func(x, y apint.Int) apint.Int) Func {
	return func(op *ir.Op, in []ir.Attr) (ir.Attr, *Fault) {
		return IntResult(op, compute(Int(in[0]), Int(in[1]))), nil
	}
}

// Floats is the meaning of an operation on two floats.
func Floats(compute func(x, y apfloat.Float) apfloat.Float) Func {
	return func(_ *ir.Op, in []ir.Attr) (ir.Attr, *Fault) {
		return ir.FloatAttr{Value: compute(Float(in[0]), Float(in[1]))}, nil
	}
}

// Unary is the meaning of an operation on one float.
func Unary(compute func(apfloat.Float) apfloat.Float) Func {
	return func(_ *ir.Op, in []ir.Attr) (ir.Attr, *Fault) { return ir.FloatAttr{Value: compute(Float(in[0]))}, nil }
}

// Division is the meaning of a quotient or remainder. If it overflows, the most negative number over -1 is undefined.
func Division(compute func(x, y apint.Int) apint.Int, overflows bool) Func {
	return func(op *ir.Op, in []ir.Attr) (ir.Attr, *Fault) {
		switch x, y := Int(in[0]), Int(in[1]); {
		case y.IsZero():
			return nil, divisionByZero
		case overflows && x.DivOverflowsSigned(y):
			return nil, DivisionOverflow
		default:
			return IntResult(op, compute(x, y)), nil
		}
	}
}

// Shift is the meaning of a shift.
func Shift(compute func(x apint.Int, n int) apint.Int) Func {
	return func(op *ir.Op, in []ir.Attr) (ir.Attr, *Fault) {
		n, inRange := Int(in[1]).ShiftAmount()
		if !inRange {
			return nil, ShiftTooFar
		}
		return IntResult(op, compute(Int(in[0]), n)), nil
	}
}

// Resize is the meaning of a cast between integer widths.
func Resize(resize func(x apint.Int, width int) apint.Int) Func {
	return func(op *ir.Op, in []ir.Attr) (ir.Attr, *Fault) {
		return IntResult(op, resize(Int(in[0]), ir.BitWidth(ir.ElemOf(op.Type())))), nil
	}
}

// DivisionTrap is the Trap of an op whose meaning is a [Division].
func DivisionTrap(signed bool) func(op *ir.Op) string {
	return func(op *ir.Op) string {
		divisor := op.Named("rhs")
		n, known := Uniform(ir.ConstantOf(divisor)).(ir.IntAttr)
		return DivisorTrap(divisor, n.Value, known, signed)
	}
}

// DivisorTrap says how a division by a value may trap, given the number that it is if that is known.
func DivisorTrap(divisor *ir.Value, n apint.Int, known, signed bool) string {
	switch {
	case !known && ir.ConstantOf(divisor) != nil:
		return fmt.Sprintf("it divides by %v, which is not one number throughout", divisor)
	case !known:
		return fmt.Sprintf("it divides by %v, which may be zero", divisor)
	case n.IsZero():
		return fmt.Sprintf("it divides by %v, which is zero", divisor)
	case signed && n.IsAllOnes():
		return "it divides by -1, which overflows for the most negative number"
	}
	return ""
}
