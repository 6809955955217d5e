// Package affine implements affine expressions, maps and integer sets, which
// are built, simplified and printed exactly as MLIR's are.
//
// All three are immutable and interned, so == compares their structure. Start
// at [Expr]; operators.go has the rules applied as expressions are built, and
// flatten.go the stronger simplifier.
package affine

import (
	"iter"
	"unique"
)

// Kind tells the forms of expression apart.
type Kind uint8

// The kinds of expression. Those up to KindCeilDiv have two operands.
const (
	KindAdd Kind = iota
	KindMul
	KindMod
	KindFloorDiv
	KindCeilDiv
	KindConst
	KindDim
	KindSymbol
)

// Expr is an expression over dimensions and symbols. The zero Expr is no expression.
type Expr struct{ handle unique.Handle[node] }

type node struct {
	lhs, rhs Expr
	value    int64 // a constant, or a position
	divisor  int64 // see LargestKnownDivisor
	kind     Kind
	hasDim   bool
}

// Dim returns the dimension at a position.
func Dim(position int) Expr {
	return Expr{unique.Make(node{kind: KindDim, value: int64(position), divisor: 1, hasDim: true})}
}

// Symbol returns the symbol at a position.
func Symbol(position int) Expr {
	return Expr{unique.Make(node{kind: KindSymbol, value: int64(position), divisor: 1})}
}

// Const returns a constant.
func Const(v int64) Expr {
	return Expr{unique.Make(node{kind: KindConst, value: v, divisor: abs(v)})}
}

// binary returns the expression as given, with no simplification.
func binary(kind Kind, lhs, rhs Expr) Expr {
	left, right := lhs.handle.Value(), rhs.handle.Value()
	divisor := int64(1)
	switch kind {
	case KindAdd, KindMod:
		divisor = gcd(left.divisor, right.divisor)
	case KindMul:
		if product, ok := checkedMul(left.divisor, right.divisor); ok {
			divisor = product
		}
	default:
		if right.kind == KindConst && right.value != 0 && left.divisor%right.value == 0 {
			divisor = abs(left.divisor / right.value)
		}
	}
	hasDim := left.hasDim || right.hasDim
	return Expr{unique.Make(node{kind: kind, lhs: lhs, rhs: rhs, divisor: divisor, hasDim: hasDim})}
}

// IsNil reports whether e is the zero Expr.
func (e Expr) IsNil() bool { return e == Expr{} }

// Kind returns the form of e.
func (e Expr) Kind() Kind { return e.handle.Value().kind }

// IsBinary reports whether e has two operands.
func (e Expr) IsBinary() bool { return e.Kind() <= KindCeilDiv }

// LHS returns the left operand of a binary expression.
func (e Expr) LHS() Expr { return e.handle.Value().lhs }

// RHS returns the right operand of a binary expression.
func (e Expr) RHS() Expr { return e.handle.Value().rhs }

// Position returns the position of a dimension or symbol.
func (e Expr) Position() int { return int(e.handle.Value().value) }

// Constant returns the value of e, if it is a constant.
func (e Expr) Constant() (int64, bool) {
	if n := e.handle.Value(); n.kind == KindConst {
		return n.value, true
	}
	return 0, false
}

// IsConstant reports whether e is the constant v.
func (e Expr) IsConstant(v int64) bool {
	c, ok := e.Constant()
	return ok && c == v
}

// withConstant matches "x kind c".
func (e Expr) withConstant(kind Kind) (x Expr, c int64, ok bool) {
	if e.Kind() != kind {
		return Expr{}, 0, false
	}
	c, ok = e.RHS().Constant()
	return e.LHS(), c, ok
}

// IsSymbolicOrConstant reports whether no dimension occurs in e.
func (e Expr) IsSymbolicOrConstant() bool { return !e.handle.Value().hasDim }

// LargestKnownDivisor returns a number that divides every value of e.
func (e Expr) LargestKnownDivisor() int64 { return e.handle.Value().divisor }

// IsPureAffine reports whether e multiplies and divides only by constants.
func (e Expr) IsPureAffine() bool {
	return e.walk(func(sub Expr) bool {
		return !sub.IsBinary() || sub.Kind() == KindAdd || sub.RHS().Kind() == KindConst
	})
}

// All yields e and its subexpressions, operands first.
func (e Expr) All() iter.Seq[Expr] {
	return func(yield func(Expr) bool) { e.walk(yield) }
}

func (e Expr) walk(yield func(Expr) bool) bool {
	return (!e.IsBinary() || e.LHS().walk(yield) && e.RHS().walk(yield)) && yield(e)
}

// Contains reports whether sub occurs in e.
func (e Expr) Contains(sub Expr) bool {
	return !e.walk(func(x Expr) bool { return x != sub })
}

// Replace substitutes dims[i] for dimension i and symbols[i] for symbol i.
// Those past the end of their list, or given the zero Expr, stay.
func (e Expr) Replace(dims, symbols []Expr) Expr {
	var with []Expr
	switch e.Kind() {
	case KindConst:
	case KindDim:
		with = dims
	case KindSymbol:
		with = symbols
	default:
		return e.rebuild(e.LHS().Replace(dims, symbols), e.RHS().Replace(dims, symbols))
	}
	if len(with) > 0 && e.Position() < len(with) && !with[e.Position()].IsNil() {
		return with[e.Position()]
	}
	return e
}

func (e Expr) rebuild(lhs, rhs Expr) Expr {
	if lhs == e.LHS() && rhs == e.RHS() {
		return e
	}
	return Binary(e.Kind(), lhs, rhs)
}

// Eval returns the value of e in wrapping 64-bit arithmetic. It fails on a
// division by zero and on a modulus that is not positive.
func (e Expr) Eval(dims, symbols []int64) (int64, bool) {
	n := e.handle.Value()
	switch n.kind {
	case KindConst:
		return n.value, true
	case KindDim:
		return dims[n.value], true
	case KindSymbol:
		return symbols[n.value], true
	default:
		a, okA := n.lhs.Eval(dims, symbols)
		b, okB := n.rhs.Eval(dims, symbols)
		v, ok := apply(n.kind, a, b)
		return v, ok && okA && okB
	}
}
