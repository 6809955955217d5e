package asm

import (
	"math"

	"github.com/irexplorer/irexplorer/ir"
)

// Attr reads an attribute.
func (p *Parser) Attr() ir.Attr { return p.AttrOfType(nil) }

// AttrOfType reads an attribute that is written without its type t. If t is nil, a type may follow a colon.
func (p *Parser) AttrOfType(t ir.Type) ir.Attr {
	switch p.tok.kind {
	case tokInteger, tokFloat:
		return p.numberAttr(t)
	case tokString:
		text := p.StringLiteral()
		if t = p.optionalType(t); t == ir.None {
			t = nil
		}
		return ir.StringAttr{Value: text, Type: t}
	case tokHash:
		return p.dialectAttr(t)
	case tokSymbol:
		return p.symbolRef()
	}
	p.enter()
	defer p.leave()
	switch p.tok.text {
	case "-":
		return p.numberAttr(t)
	case "[":
		var elems []ir.Attr
		p.List("[", "]", func() { elems = append(elems, p.Attr()) })
		return ir.Array(elems...)
	case "{":
		return ir.Dict(p.dict()...)
	}
	if read := keywordAttr(p.tok.text); read != nil {
		start := p.Pos()
		p.advance()
		return read(p, start, t)
	}
	if !p.AtType() {
		p.Missing("an attribute")
	}
	return ir.TypeAttr{Type: p.Type()}
}

// An attrReader reads what follows the keyword at start. The type is as for AttrOfType.
type attrReader func(p *Parser, start Pos, t ir.Type) ir.Attr

func keywordAttr(keyword string) attrReader {
	switch keyword {
	case "true":
		return func(*Parser, Pos, ir.Type) ir.Attr { return ir.True }
	case "false":
		return func(*Parser, Pos, ir.Type) ir.Attr { return ir.False }
	case "unit":
		return func(*Parser, Pos, ir.Type) ir.Attr { return ir.Unit }
	case "loc":
		return (*Parser).locAttr
	case "affine_map":
		return (*Parser).mapAttr
	case "affine_set":
		return (*Parser).setAttr
	case "dense":
		return (*Parser).denseAttr
	case "dense_resource":
		return (*Parser).resourceAttr
	case "sparse":
		return (*Parser).sparseAttr
	case "array":
		return (*Parser).denseArrayAttr
	case "strided":
		return (*Parser).stridedAttr
	case "distinct":
		return (*Parser).distinctAttr
	}
	return nil
}

// atAttr reports whether an attribute comes next.
func (p *Parser) atAttr() bool {
	switch p.tok.kind {
	case tokInteger, tokFloat, tokString, tokHash, tokSymbol:
		return true
	}
	return p.At("-") || p.At("[") || p.At("{") || keywordAttr(p.tok.text) != nil || p.AtType()
}

// AttrOf reads an attribute that must be a T, which the description names.
func AttrOf[T ir.Attr](p *Parser, description string) T {
	pos := p.Pos()
	a := p.Attr()
	if !ir.Is[T](a) {
		fail(pos, "expected %s, found %v", description, a)
	}
	return a.(T)
}

func (p *Parser) optionalType(known ir.Type) ir.Type {
	if known == nil && p.Accept(":") {
		return p.Type()
	}
	return known
}

// dict reads {name = value, flag}.
func (p *Parser) dict() []ir.NamedAttr {
	var entries []ir.NamedAttr
	seen := map[string]bool{}
	p.List("{", "}", func() {
		pos := p.Pos()
		if p.tok.kind != tokWord && !p.AtString() {
			p.Missing("an attribute's name")
		}
		name, value := p.KeywordOrString(), ir.Unit
		if name == "" {
			fail(pos, "an attribute's name cannot be empty")
		}
		if seen[name] {
			fail(pos, "'%s' is in this dictionary twice", name)
		}
		if seen[name] = true; p.Accept("=") {
			value = p.Attr()
		}
		entries = append(entries, ir.Named(name, value))
	})
	return entries
}

// OptionalDict reads a dictionary if one comes next.
func (p *Parser) OptionalDict() []ir.NamedAttr {
	if !p.At("{") {
		return nil
	}
	return p.dict()
}

func (p *Parser) symbolRef() ir.Attr {
	ref := ir.SymbolRef{Name: p.SymbolName()}
	if before := p.lexer; p.Accept(":") {
		if !p.Accept(":") {
			p.lexer = before
			return ref
		}
		p.enter()
		ref.Nested = p.symbolRef()
		p.leave()
	}
	return ref
}

func (p *Parser) stridedAttr(Pos, ir.Type) ir.Attr {
	stride := func() int64 {
		if p.Accept("?") {
			return ir.Dynamic
		}
		pos, negative := p.Pos(), p.Accept("-")
		n, ok := parseUint(p.tok.text)
		if p.tok.kind != tokInteger || !ok || n > math.MaxInt64 {
			fail(pos, "expected a 64-bit integer or '?', found %s", p.found())
		}
		if p.advance(); negative {
			return -int64(n)
		}
		return int64(n)
	}
	var strides []int64
	var offset int64
	p.Expect("<")
	p.List("[", "]", func() { strides = append(strides, stride()) })
	if p.Accept(",") {
		p.Expect("offset", ":")
		offset = stride()
	}
	p.Expect(">")
	return ir.Strided(offset, strides)
}

func (p *Parser) distinctAttr(start Pos, t ir.Type) ir.Attr {
	p.Expect("[")
	id, ok := parseUint(p.take(tokInteger, "a number"))
	if !ok {
		fail(start, "the number of a distinct attribute must fit 64 bits")
	}
	p.Expect("]", "<")
	referenced := ir.Unit
	if !p.At(">") {
		referenced = p.AttrOfType(t)
	}
	p.Expect(">")
	if p.distinct[id] == nil {
		p.distinct[id] = &ir.DistinctAttr{Referenced: referenced}
	}
	if earlier := p.distinct[id].Referenced; earlier != referenced {
		fail(start, "distinct[%d] referred to %v before", id, earlier)
	}
	return p.distinct[id]
}
