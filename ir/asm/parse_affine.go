package asm

import (
	"math"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
)

// affineParser reads expressions over named dimensions and symbols, or over values.
type affineParser struct {
	*Parser
	named map[string]affine.Expr
	// values, if set, collects the operands that stand for dimensions and symbols.
	values        *AffineOperands
	dims, symbols int
}

// AffineOperands are the values in expressions like %i + symbol(%n), in the order they first appear.
type AffineOperands struct {
	Dims, Symbols []Operand

	named map[string]affine.Expr
}

// AffineExpr reads an expression over values, and adds those that are new to operands.
func (p *Parser) AffineExpr(operands *AffineOperands) affine.Expr {
	if operands.named == nil {
		operands.named = map[string]affine.Expr{}
	}
	return (&affineParser{Parser: p, named: operands.named, values: operands}).sum()
}

// AffineMapOfValues reads a list of such expressions between brackets. The operands are the dimensions, then the
// symbols.
func (p *Parser) AffineMapOfValues(open, close string) (affine.Map, []Operand) {
	var operands AffineOperands
	var results []affine.Expr
	p.List(open, close, func() { results = append(results, p.AffineExpr(&operands)) })
	return affine.NewMap(len(operands.Dims), len(operands.Symbols), results...), append(operands.Dims,
		operands.Symbols...)
}

// affineHeader reads (dims)[symbols].
func (p *Parser) affineHeader() *affineParser {
	a := &affineParser{Parser: p, named: map[string]affine.Expr{}}
	declare := func(count *int, expr func(int) affine.Expr) func() {
		return func() {
			if _, taken := a.named[p.tok.text]; taken {
				p.Fail("'%s' is declared twice", p.tok.text)
			}
			a.named[p.take(tokWord, "a name")] = expr(*count)
			*count++
		}
	}
	p.List("(", ")", declare(&a.dims, affine.Dim))
	if p.At("[") {
		p.List("[", "]", declare(&a.symbols, affine.Symbol))
	}
	return a
}

func (p *Parser) mapAttr(Pos, ir.Type) ir.Attr {
	p.Expect("<")
	m := p.AffineMap()
	p.Expect(">")
	return ir.MapAttr{Map: m}
}

// AffineMap reads (dims)[symbols] -> (results).
func (p *Parser) AffineMap() affine.Map {
	a := p.affineHeader()
	var results []affine.Expr
	p.Expect("->")
	p.List("(", ")", func() { results = append(results, a.sum()) })
	return affine.NewMap(a.dims, a.symbols, results...)
}

func (p *Parser) setAttr(Pos, ir.Type) ir.Attr {
	p.Expect("<")
	a := p.affineHeader()
	var constraints []affine.Expr
	var isEquality []bool
	p.Expect(":")
	p.List("(", ")", func() {
		lhs, relation := a.sum(), p.tok.text
		if !p.Accept(">") && !p.Accept("<") && !p.Accept("=") || !p.Accept("=") {
			p.Fail("expected '>=', '<=' or '==', found %s", p.found())
		}
		rhs := a.sum()
		if relation == "<" {
			lhs, rhs = rhs, lhs
		}
		constraints, isEquality = append(constraints, lhs.Sub(rhs)), append(isEquality, relation == "=")
	})
	p.Expect(">")
	if constraints == nil {
		constraints, isEquality = []affine.Expr{affine.Const(0)}, []bool{true}
	}
	return ir.SetAttr{Set: affine.NewSet(a.dims, a.symbols, constraints, isEquality)}
}

// A chain of operators nests as deep as it is long, so it is bounded, but more loosely than brackets.
const termsPerLevel = 16

func (a *affineParser) countTerm(terms *int) {
	if *terms++; *terms > termsPerLevel*a.config.MaxNesting {
		a.Fail("this expression has more than the limit of %d terms (--max-nesting)", termsPerLevel*a.config.MaxNesting)
	}
}

func (a *affineParser) sum() affine.Expr {
	e := a.product()
	for terms := 0; ; a.countTerm(&terms) {
		switch {
		case a.Accept("+"):
			e = e.Add(a.product())
		case a.Accept("-"):
			e = e.Sub(a.product())
		default:
			return e
		}
	}
}

func (a *affineParser) product() affine.Expr {
	e := a.operand()
	for terms := 0; ; a.countTerm(&terms) {
		operator := a.tok
		var apply func(affine.Expr, affine.Expr) affine.Expr
		switch operator.text {
		case "*":
			apply = affine.Expr.Mul
		case "floordiv":
			apply = affine.Expr.FloorDiv
		case "ceildiv":
			apply = affine.Expr.CeilDiv
		case "mod":
			apply = affine.Expr.Mod
		default:
			return e
		}
		a.advance()
		rhs := a.operand()
		if !rhs.IsSymbolicOrConstant() && (operator.text != "*" || !e.IsSymbolicOrConstant()) {
			fail(operator.pos, "this is not affine: '%s' needs a constant or symbolic factor", operator.text)
		}
		e = apply(e, rhs)
	}
}

func (a *affineParser) operand() (e affine.Expr) {
	a.enter()
	defer a.leave()
	switch {
	case a.Accept("("):
		e = a.sum()
		a.Expect(")")
	case a.Accept("-"):
		e = a.operand().Neg()
	case a.tok.kind == tokInteger:
		n, ok := parseUint(a.tok.text)
		if !ok || n > math.MaxInt64 {
			a.Fail("this constant is too large for an index")
		}
		a.advance()
		e = affine.Const(int64(n))
	case a.values != nil && a.AtOperand():
		e = a.value(&a.values.Dims, affine.Dim)
	case a.values != nil && a.Accept("symbol"):
		a.Expect("(")
		e = a.value(&a.values.Symbols, affine.Symbol)
		a.Expect(")")
	case a.tok.kind == tokWord:
		if e = a.named[a.tok.text]; e.IsNil() {
			a.Fail("'%s' is not declared", a.tok.text)
		}
		a.advance()
	default:
		a.Fail("expected an affine expression, found %s", a.found())
	}
	return e
}

func (a *affineParser) value(operands *[]Operand, expr func(int) affine.Expr) affine.Expr {
	operand := a.Operand()
	name := operand.String()
	if _, known := a.named[name]; !known {
		a.named[name] = expr(len(*operands))
		*operands = append(*operands, operand)
	}
	return a.named[name]
}
