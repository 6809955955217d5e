package affine

import "strconv"

// A Namer appends the name of a dimension or symbol.
type Namer = func(buf []byte, position int, symbol bool) []byte

func defaultName(buf []byte, position int, symbol bool) []byte {
	prefix := byte('d')
	if symbol {
		prefix = 's'
	}
	return strconv.AppendInt(append(buf, prefix), int64(position), 10)
}

// Append appends e as MLIR prints it. A nil name gives d0, s0 and so on.
func (e Expr) Append(buf []byte, name Namer) []byte {
	if name == nil {
		name = defaultName
	}
	switch e.Kind() {
	case KindConst:
		return strconv.AppendInt(buf, e.handle.Value().value, 10)
	case KindDim, KindSymbol:
		return name(buf, e.Position(), e.Kind() == KindSymbol)
	case KindAdd:
		return e.RHS().appendAddend(e.LHS().Append(buf, name), name)
	default:
		if x, factor := e.term(); factor == -1 {
			return x.appendOperand(append(buf, '-'), name)
		}
		buf = append(e.LHS().appendOperand(buf, name), operators[e.Kind()]...)
		return e.RHS().appendOperand(buf, name)
	}
}

var operators = [...]string{KindMul: " * ", KindMod: " mod ", KindFloorDiv: " floordiv ", KindCeilDiv: " ceildiv "}

// appendOperand appends e, in parentheses unless it is a leaf.
func (e Expr) appendOperand(buf []byte, name Namer) []byte {
	if e.IsBinary() {
		return append(e.Append(append(buf, '('), name), ')')
	}
	return e.Append(buf, name)
}

// appendAddend appends " + e", as a subtraction where e is negative.
func (e Expr) appendAddend(buf []byte, name Namer) []byte {
	if c, ok := e.Constant(); ok && c < 0 {
		return strconv.AppendUint(append(buf, " - "...), uint64(-c), 10)
	}
	switch x, factor := e.term(); {
	case factor == -1 && x.Kind() == KindAdd:
		return x.appendOperand(append(buf, " - "...), name)
	case factor == -1:
		return x.Append(append(buf, " - "...), name)
	case factor < -1:
		buf = x.appendOperand(append(buf, " - "...), name)
		return strconv.AppendUint(append(buf, " * "...), uint64(-factor), 10)
	}
	return e.Append(append(buf, " + "...), name)
}

func (e Expr) String() string { return string(e.Append(nil, nil)) }

// appendInputs appends "(d0, d1)[s0]".
func appendInputs(buf []byte, dims, symbols int) []byte {
	buf = append(appendNames(append(buf, '('), dims, false), ')')
	if symbols > 0 {
		buf = append(appendNames(append(buf, '['), symbols, true), ']')
	}
	return buf
}

func appendNames(buf []byte, count int, symbol bool) []byte {
	for i := range count {
		buf = defaultName(appendComma(buf, i), i, symbol)
	}
	return buf
}

func appendComma(buf []byte, index int) []byte {
	if index > 0 {
		return append(buf, ", "...)
	}
	return buf
}

// Append appends m in the form "(d0)[s0] -> (d0 + s0)".
func (m Map) Append(buf []byte) []byte {
	buf = append(appendInputs(buf, m.NumDims(), m.NumSymbols()), " -> ("...)
	for i, result := range m.Results() {
		buf = result.Append(appendComma(buf, i), nil)
	}
	return append(buf, ')')
}

func (m Map) String() string { return string(m.Append(nil)) }

// Append appends s in the form "(d0)[s0] : (d0 - s0 >= 0)".
func (s Set) Append(buf []byte) []byte {
	buf = append(appendInputs(buf, s.NumDims(), s.NumSymbols()), " : ("...)
	for i, constraint := range s.Constraints() {
		buf = constraint.Append(appendComma(buf, i), nil)
		if s.IsEquality(i) {
			buf = append(buf, " == 0"...)
		} else {
			buf = append(buf, " >= 0"...)
		}
	}
	return append(buf, ')')
}

func (s Set) String() string { return string(s.Append(nil)) }
