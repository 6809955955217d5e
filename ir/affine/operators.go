package affine

// Binary applies the operator of a binary kind.
func Binary(kind Kind, lhs, rhs Expr) Expr {
	switch kind {
	case KindAdd:
		return lhs.Add(rhs)
	case KindMul:
		return lhs.Mul(rhs)
	case KindMod:
		return lhs.Mod(rhs)
	default:
		return divide(kind, lhs, rhs)
	}
}

// Add returns e + other.
func (e Expr) Add(other Expr) Expr {
	if sum, ok := simplifyAdd(e, other); ok {
		return sum
	}
	return commutative(KindAdd, e, other)
}

// Sub returns e - other, which is e + other * -1.
func (e Expr) Sub(other Expr) Expr { return e.Add(other.Neg()) }

// Neg returns e * -1.
func (e Expr) Neg() Expr { return e.Mul(Const(-1)) }

// commutative puts two dimensions, or two symbols, in order of position.
func commutative(kind Kind, lhs, rhs Expr) Expr {
	if lhs.Kind() == rhs.Kind() && lhs.Kind() >= KindDim && lhs.Position() > rhs.Position() {
		lhs, rhs = rhs, lhs
	}
	return binary(kind, lhs, rhs)
}

func simplifyAdd(lhs, rhs Expr) (Expr, bool) {
	a, leftConstant := lhs.Constant()
	b, rightConstant := rhs.Constant()
	switch {
	case leftConstant && rightConstant:
		sum, ok := checkedAdd(a, b)
		return Const(sum), ok
	case leftConstant, lhs.IsSymbolicOrConstant() && !rhs.IsSymbolicOrConstant():
		return rhs.Add(lhs), true
	case rightConstant && b == 0:
		return lhs, true
	}
	base, offset, hasOffset := lhs.withConstant(KindAdd)
	if hasOffset && rightConstant {
		return base.Add(Const(offset + b)), true
	}
	x, m := lhs.term()
	if y, n := rhs.term(); x == y {
		return x.Mul(Const(m + n)), true
	}
	if hasOffset {
		return base.Add(rhs).Add(lhs.RHS()), true
	}
	return simplifyRemainder(lhs, rhs)
}

// term splits e into an expression and its constant factor.
func (e Expr) term() (Expr, int64) {
	if x, factor, ok := e.withConstant(KindMul); ok {
		return x, factor
	}
	return e, 1
}

// simplifyRemainder turns x - (x floordiv q) * q into x mod q.
func simplifyRemainder(lhs, rhs Expr) (Expr, bool) {
	if rhs.Kind() != KindMul {
		return Expr{}, false
	}
	inner, factor := rhs.LHS(), rhs.RHS()
	if factor.IsConstant(-1) && inner.Kind() == KindMul {
		quotient, q := inner.LHS(), inner.RHS()
		if quotient.Kind() == KindFloorDiv && quotient.LHS() == lhs && quotient.RHS() == q {
			return lhs.Mod(q), true
		}
	}
	if inner.Kind() != KindFloorDiv {
		return Expr{}, false
	}
	if x, q, ok := inner.withConstant(KindFloorDiv); ok && q > 0 && x == lhs && factor.IsConstant(-q) {
		return lhs.Mod(inner.RHS()), true
	}
	if lhs.Kind() == KindAdd {
		if tail, ok := simplifyAdd(lhs.RHS(), rhs); ok {
			return lhs.LHS().Add(tail), true
		}
	}
	return Expr{}, false
}

// Mul returns e * other.
func (e Expr) Mul(other Expr) Expr {
	a, leftConstant := e.Constant()
	b, rightConstant := other.Constant()
	switch {
	case leftConstant && rightConstant:
		if product, ok := checkedMul(a, b); ok {
			return Const(product)
		}
		return binary(KindMul, e, other)
	case !e.IsSymbolicOrConstant() && !other.IsSymbolicOrConstant():
		return commutative(KindMul, e, other)
	case leftConstant, !other.IsSymbolicOrConstant():
		return other.Mul(e)
	case rightConstant && b == 1:
		return e
	case rightConstant && b == 0:
		return other
	}
	if x, factor, ok := e.withConstant(KindMul); ok {
		if rightConstant {
			return x.Mul(Const(factor * b))
		}
		return x.Mul(other).Mul(e.RHS())
	}
	return commutative(KindMul, e, other)
}

// FloorDiv returns e floordiv other.
func (e Expr) FloorDiv(other Expr) Expr { return divide(KindFloorDiv, e, other) }

// CeilDiv returns e ceildiv other.
func (e Expr) CeilDiv(other Expr) Expr { return divide(KindCeilDiv, e, other) }

func divide(kind Kind, lhs, rhs Expr) Expr {
	q, ok := rhs.Constant()
	if !ok || q == 0 {
		return binary(kind, lhs, rhs)
	}
	if a, ok := lhs.Constant(); ok {
		if quotient, ok := apply(kind, a, q); ok {
			return Const(quotient)
		}
	}
	if x, factor := lhs.term(); q == 1 || x != lhs && factor%q == 0 {
		return x.Mul(Const(factor / q))
	}
	if kind == KindFloorDiv && lhs.Kind() == KindAdd && (lhs.LHS().multipleOf(q) || lhs.RHS().multipleOf(q)) {
		return lhs.LHS().FloorDiv(rhs).Add(lhs.RHS().FloorDiv(rhs))
	}
	return binary(kind, lhs, rhs)
}

func (e Expr) multipleOf(q int64) bool { return e.LargestKnownDivisor()%q == 0 }

// Mod returns e mod other, which is never negative.
func (e Expr) Mod(other Expr) Expr {
	q, ok := other.Constant()
	if !ok || q < 1 {
		return binary(KindMod, e, other)
	}
	if a, ok := e.Constant(); ok {
		rest, _ := apply(KindMod, a, q)
		return Const(rest)
	}
	switch {
	case e.multipleOf(q):
		return Const(0)
	case e.Kind() == KindAdd && e.LHS().multipleOf(q):
		return e.RHS().Mod(other)
	case e.Kind() == KindAdd && e.RHS().multipleOf(q):
		return e.LHS().Mod(other)
	}
	if x, inner, ok := e.withConstant(KindMod); ok && inner >= 1 && inner%q == 0 {
		return x.Mod(other)
	}
	return binary(KindMod, e, other)
}
