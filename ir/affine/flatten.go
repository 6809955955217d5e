package affine

import (
	"cmp"
	"math"
	"slices"
)

// simplify returns e as a sum with one term for each dimension, then each
// symbol, then each distinct quotient or product, and last a constant.
func (e Expr) simplify(dims, symbols int) Expr {
	f := flattener{dims: dims, symbols: symbols}
	cancelled := e.cancelSymbols()
	sum := f.flatten(cancelled)
	if f.undefined {
		return e
	}
	plain := f.expr(sum)
	if plain == cancelled || cancelled.IsPureAffine() {
		return plain
	}
	return f.sorted(sum)
}

// Simplify writes each result as a sum in which like terms are collected.
func (m Map) Simplify() Map {
	results := m.Results()
	for i, result := range results {
		results[i] = result.simplify(m.NumDims(), m.NumSymbols())
	}
	return NewMap(m.NumDims(), m.NumSymbols(), results...)
}

// linear holds the constant, then a coefficient for each dimension, symbol and
// local. Coefficients past its end are zero.
type linear []int64

func (l linear) isConstant() bool {
	return !slices.ContainsFunc(l[1:], func(c int64) bool { return c != 0 })
}

// plus returns l + factor*other.
func (l linear) plus(factor int64, other linear) linear {
	sum := make(linear, max(len(l), len(other)))
	copy(sum, l)
	for i, c := range other {
		sum[i] += factor * c
	}
	return sum
}

func unit(index int) linear {
	l := make(linear, index+1)
	l[index] = 1
	return l
}

// flattener turns expressions into linear sums, giving each subexpression that
// is not linear a variable of its own, a local.
type flattener struct {
	dims, symbols int
	locals        []Expr
	undefined     bool // a divisor is not positive
}

func (f *flattener) local(e Expr) linear {
	i := slices.Index(f.locals, e)
	if i < 0 {
		i = len(f.locals)
		f.locals = append(f.locals, e)
	}
	return unit(1 + f.dims + f.symbols + i)
}

func (f *flattener) flatten(e Expr) linear {
	if c, ok := e.Constant(); ok {
		return linear{c}
	}
	switch e.Kind() {
	case KindDim:
		return unit(1 + e.Position())
	case KindSymbol:
		return unit(1 + f.dims + e.Position())
	}
	lhs, rhs := f.flatten(e.LHS()), f.flatten(e.RHS())
	switch kind := e.Kind(); {
	case kind == KindAdd:
		return lhs.plus(1, rhs)
	case kind == KindMod && e.RHS().Kind() != KindConst && f.lacksRemainder(lhs, f.expr(rhs)):
		return linear{0}
	case e.RHS().Kind() != KindConst:
		return f.local(Binary(kind, f.expr(lhs), f.expr(rhs)))
	case kind == KindMul:
		return linear{}.plus(rhs[0], lhs)
	case rhs[0] <= 0:
		f.undefined = true
		return lhs
	case kind == KindMod:
		return lhs.plus(-rhs[0], f.quotient(KindFloorDiv, lhs, rhs[0]))
	default:
		return f.quotient(kind, lhs, rhs[0])
	}
}

// quotient divides after cancelling the common factor.
func (f *flattener) quotient(kind Kind, dividend linear, divisor int64) linear {
	common := divisor
	for _, c := range dividend {
		common = gcd(common, c)
	}
	reduced := make(linear, len(dividend))
	for i, c := range dividend {
		reduced[i] = c / common
	}
	if divisor == common {
		return reduced
	}
	if v, ok := apply(kind, reduced[0], divisor/common); ok && reduced.isConstant() {
		return linear{v}
	}
	return f.local(divide(kind, f.expr(reduced), Const(divisor/common)))
}

func (f *flattener) expr(l linear) Expr {
	sum := Const(0)
	for i, c := range l[1:] {
		switch {
		case c == 0:
		case i < f.dims:
			sum = sum.Add(Dim(i).Mul(Const(c)))
		case i < f.dims+f.symbols:
			sum = sum.Add(Symbol(i - f.dims).Mul(Const(c)))
		default:
			sum = sum.Add(f.locals[i-f.dims-f.symbols].Mul(Const(c)))
		}
	}
	return sum.Add(Const(l[0]))
}

// lacksRemainder reports whether l is x - x mod divisor, for some x.
func (f *flattener) lacksRemainder(l linear, divisor Expr) bool {
	for i, local := range f.locals {
		if at := 1 + f.dims + f.symbols + i; at < len(l) && l[at] == -1 && local.Kind() == KindMod &&
			local.RHS() == divisor {
			if rest := l.plus(1, unit(at)).plus(-1, f.flatten(local.LHS())); rest.isConstant() && rest[0] == 0 {
				return true
			}
		}
	}
	return false
}

// sorted is expr in the order that MLIR gives a sum that is not purely affine: an input, or an operation on one and a
// constant or another input, goes by the position of that input, and other terms follow.
func (f *flattener) sorted(l linear) Expr {
	type term struct {
		position, rank int
		Expr
	}
	var terms []term
	early, late := 0, max(f.dims, f.symbols)
	add := func(e Expr, factor int64) {
		t, lead := term{math.MaxInt, len(terms), e.Mul(Const(factor))}, e
		if e.IsBinary() && !e.RHS().IsBinary() {
			lead = e.LHS()
		}
		switch {
		case lead.Kind() == KindSymbol:
			t.position, t.rank, late = lead.Position(), late, late+1
		case lead.Kind() == KindDim && lead != e && e.RHS().Kind() != KindConst:
			t.position, t.rank = lead.Position(), e.RHS().Position()
		case lead.Kind() == KindDim:
			t.position, t.rank, early = lead.Position(), early-1, early-1
		}
		terms = append(terms, t)
	}
	for i, e := range slices.Concat(Sequence(Symbol, 0, f.symbols), f.locals, Sequence(Dim, 0, f.dims)) {
		if at := 1 + (f.dims+i)%(f.dims+f.symbols+len(f.locals)); at < len(l) && l[at] != 0 {
			add(e, l[at])
		}
	}
	slices.SortStableFunc(terms, func(a, b term) int {
		return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.rank, b.rank))
	})
	sum := Const(0)
	for _, t := range terms {
		sum = sum.Add(t.Expr)
	}
	return sum.Add(Const(l[0]))
}

// cancelSymbols divides by a symbol wherever it is a factor of every term of the dividend.
func (e Expr) cancelSymbols() Expr {
	if !e.IsBinary() {
		return e
	}
	lhs, rhs := e.LHS().cancelSymbols(), e.RHS().cancelSymbols()
	if e.Kind() >= KindMod && rhs.Kind() == KindSymbol {
		if quotient, ok := lhs.over(rhs); ok && e.Kind() == KindMod {
			return Const(0)
		} else if ok {
			return quotient
		}
	}
	return e.rebuild(lhs, rhs)
}

// over returns e/symbol, if that is exact.
func (e Expr) over(symbol Expr) (Expr, bool) {
	switch {
	case e == symbol:
		return Const(1), true
	case !e.IsBinary():
		return e, e.IsConstant(0)
	}
	lhs, leftDivides := e.LHS().over(symbol)
	rhs, rightDivides := e.RHS().over(symbol)
	switch kind := e.Kind(); {
	case (kind == KindAdd || kind == KindMod) && leftDivides && rightDivides:
		return Binary(kind, lhs, rhs), true
	case kind == KindMul && leftDivides:
		return lhs.Mul(e.RHS()), true
	case kind == KindMul && rightDivides:
		return e.LHS().Mul(rhs), true
	}
	return e, false
}
