package asm

import (
	"maps"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/ir"
)

// AttrSyntax gives a dialect its attributes, by mnemonic. Each function reads what follows #dialect.mnemonic, angle
// brackets included.
var AttrSyntax = ir.NewHook[map[string]func(*Parser) ir.Attr]()

// TypeSyntax is [AttrSyntax] for types.
var TypeSyntax = ir.NewHook[map[string]func(*Parser) ir.Type]()

// An alias is a #name or !name defined at the top level.
type alias struct {
	value ir.Printable
	expansion
}

// An expansion is how large and deep something is once its aliases are written out. Bounding it keeps a small file
// from printing as a huge one.
type expansion struct {
	bytes, depth int
	// chain counts the aliases that lead to it, even those that are printed as aliases again.
	chain int
}

const maxAliasChain = 100_000

func (p *Parser) defineAlias() {
	name := p.tok
	if p.aliases[name.text] != nil {
		p.Fail("the alias %s is defined twice", name.text)
	}
	if strings.Contains(name.text, ".") {
		p.Fail("an alias cannot have a dot in its name, which is for dialects")
	}
	p.advance()
	p.Expect("=")
	outer, defined := p.expansion, &alias{}
	if p.expansion = (expansion{}); name.kind == tokHash {
		defined.value = p.Attr()
	} else {
		defined.value = p.Type()
	}
	defined.expansion = p.expansion
	defined.bytes += int(p.prevEnd.offset - name.pos.offset)
	if defined.chain++; aliasName(defined.value) != "" {
		outer.bytes += defined.bytes
		defined.bytes, defined.depth = 0, 0
	}
	p.aliases[name.text], p.expansion = defined, outer
}

// alias returns the alias of a name, or nil.
func (p *Parser) alias(name string) *alias {
	if p.aliases[name] == nil && p.config.Within != nil {
		return p.config.Within.aliases[name]
	}
	return p.aliases[name]
}

func (p *Parser) useAlias(name token) ir.Printable {
	a := p.alias(name.text)
	if a == nil {
		fail(name.pos, "the alias %s is not defined%s", name.text,
			suggest.Hint(name.text, slices.Sorted(maps.Keys(p.aliases))))
	}
	e := &p.expansion
	e.bytes, e.depth, e.chain = e.bytes+a.bytes, max(e.depth, p.depth+a.depth), max(e.chain, a.chain)
	switch {
	case e.bytes > p.config.MaxInput:
		fail(name.pos, "with its aliases written out, the input is past the limit of %d bytes (--max-input)",
			p.config.MaxInput)
	case e.depth > p.config.MaxNesting || e.chain > maxAliasChain:
		fail(name.pos, "through its aliases, nesting is deeper than the limit of %d levels (--max-nesting)",
			p.config.MaxNesting)
	}
	return a.value
}

// dialectSymbol reads a #... or !...: an alias, something that a built-in dialect parses, or else text to carry along.
func dialectSymbol[T ir.Printable](
	p *Parser, syntax func(d *ir.Dialect, mnemonic string) func(*Parser) T,
) (value T, opaque string) {
	name := p.tok
	end := name.pos.plus(len(name.text))
	hasBody := strings.HasPrefix(p.src[end.offset:], "<")
	dialectName, mnemonic, dotted := strings.Cut(name.text[1:], ".")
	if !dotted && !hasBody {
		p.advance()
		return p.useAlias(name).(T), ""
	}
	p.enter()
	defer p.leave()
	before, d := p.lexer, p.config.Registry.Dialect(dialectName)
	if p.advance(); !dotted && d != nil { // As in #gpu<shuffle_mode xor>.
		p.advance()
		if mnemonic = p.PeekKeyword(); mnemonic != "" {
			p.advance()
		}
	}
	if read := syntax(d, mnemonic); read != nil {
		if value = read(p); !dotted {
			p.Expect(">")
		}
		return value, ""
	}
	if d != nil && !d.Partial {
		fail(name.pos, "the dialect '%s' has no %c%s", dialectName, name.text[0], dialectName+"."+mnemonic)
	}
	p.lexer = before
	p.checkForeign(name.pos, dialectName)
	if hasBody {
		end = p.skipBody(end)
	}
	p.resumeAt(end)
	return value, prettySymbol(dialectName, p.src[int(name.pos.offset)+1+len(dialectName):end.offset])
}

// prettySymbol spells dialect<body> as dialect.body wherever that reads the same, as mlir-opt does.
func prettySymbol(dialect, rest string) string {
	body, dotted := strings.CutPrefix(rest, ".")
	if !dotted {
		body = rest[1 : len(rest)-1]
	}
	body = strings.ReplaceAll(body, "\r\n", "\n")
	tail := strings.TrimLeftFunc(body, func(r rune) bool { return r < 128 && r != '$' && charClass[r]&inWord != 0 })
	if body != "" && body[0] != '_' && charClass[body[0]]&startsWord != 0 && (tail == "" ||
		tail[0] == '<' && tail[len(tail)-1] == '>') {
		return dialect + "." + body
	}
	return dialect + "<" + body + ">"
}

// skipBody returns the end of the balanced <...> at pos.
func (p *Parser) skipBody(pos Pos) Pos {
	start := pos
	var closers []byte
	for ; int(pos.offset) < len(p.src); pos.offset++ {
		switch c := p.src[pos.offset]; c {
		case '<', '[', '(', '{':
			closers = append(closers, ">])}"[strings.IndexByte("<[({", c)])
		case '>', ']', ')', '}':
			if closers[len(closers)-1] != c {
				fail(pos, "expected '%c' before this '%c'", closers[len(closers)-1], c)
			}
			if closers = closers[:len(closers)-1]; len(closers) == 0 {
				return pos.plus(1)
			}
		case '-':
			if strings.HasPrefix(p.src[pos.offset:], "->") {
				pos.offset++
			}
		case '"':
			pos.offset = int32(p.scanString(pos)) - 1
		case '\n':
			pos.line, pos.lineStart = pos.line+1, pos.offset+1
		}
	}
	fail(start, "this '<' is never closed")
	return pos
}

func (p *Parser) dialectType() ir.Type {
	t, opaque := dialectSymbol(p, func(d *ir.Dialect, mnemonic string) func(*Parser) ir.Type {
		return TypeSyntax.OfDialect(d)[mnemonic]
	})
	if opaque != "" {
		return ir.OpaqueType{Text: opaque}
	}
	return t
}

func (p *Parser) dialectAttr(t ir.Type) ir.Attr {
	a, opaque := dialectSymbol(p, attrSyntax)
	if opaque == "" {
		return a
	}
	if t = p.optionalType(t); t == ir.None {
		t = nil
	}
	return ir.OpaqueAttr{Text: opaque, Type: t}
}

func attrSyntax(d *ir.Dialect, mnemonic string) func(*Parser) ir.Attr {
	if read := AttrSyntax.OfDialect(d)[mnemonic]; read != nil || d == nil {
		return read
	}
	for _, e := range d.Enums {
		if e.Name == d.Name+"."+mnemonic {
			return func(p *Parser) ir.Attr { return p.enumBody(e) }
		}
	}
	return nil
}

// Enum reads a keyword of an enum, or several flags, and returns the number.
func (p *Parser) Enum(e *ir.Enum) uint64 {
	var value uint64
	for more := true; more; more = e.Separator != "" && p.Accept(strings.TrimSpace(e.Separator)) {
		pos := p.Pos()
		if p.tok.kind != tokWord && !p.AtString() {
			p.Fail("expected %s, found %s", enumChoices(e), p.found())
		}
		keyword := p.KeywordOrString()
		flag, ok := e.Lookup(keyword)
		if !ok {
			fail(pos, "expected %s, found '%s'", enumChoices(e), keyword)
		}
		value |= flag
	}
	return value
}

// atEnum reports whether a keyword of an enum comes next.
func (p *Parser) atEnum(e *ir.Enum) bool {
	_, ok := e.Lookup(strings.Trim(p.tok.text, `"`))
	return ok && p.tok.kind != tokEOF
}

func enumChoices(e *ir.Enum) string {
	keywords := make([]string, len(e.Cases))
	for i, c := range e.Cases {
		keywords[i] = c.Keyword
	}
	return "one of " + strings.Join(keywords, ", ")
}

func (p *Parser) enumBody(e *ir.Enum) ir.Attr {
	if e.Spaced || e.Storage != nil {
		return e.Attr(p.Enum(e))
	}
	p.Expect("<")
	value := p.Enum(e)
	p.Expect(">")
	return e.Attr(value)
}

// AttrOfKind reads an attribute as an op's custom syntax spells one of that kind.
func (p *Parser) AttrOfKind(kind *ir.AttrKind) ir.Attr {
	switch {
	case kind.Spelling == ir.AsFlag:
		return ir.Unit
	case kind.Spelling == ir.AsSymbolName:
		return ir.String(p.SymbolName())
	case p.tok.kind == tokHash:
	case kind.Spelling == ir.AsType:
		return ir.TypeAttr{Type: p.Type()}
	case kind.Spelling == ir.AsList:
		var array denseArray
		p.List("[", "]", func() { array.read(p, kind.Type) })
		return array.attr(kind.Type)
	case kind.Enum != nil:
		return p.enumBody(kind.Enum)
	case kind.Mnemonic != "":
		dialect, mnemonic, _ := strings.Cut(kind.Mnemonic, ".")
		return attrSyntax(p.config.Registry.Dialect(dialect), mnemonic)(p)
	}
	return p.AttrOfType(kind.Type)
}

// atAttrOfKind reports whether [Parser.AttrOfKind] would find its attribute next.
func (p *Parser) atAttrOfKind(kind *ir.AttrKind) bool {
	switch e := kind.Enum; {
	case kind.Spelling == ir.AsSymbolName:
		return p.atSymbol()
	case kind.Spelling == ir.AsList:
		return p.At("[")
	case kind.Spelling == ir.AsType:
		return p.AtType()
	case e != nil && (e.Spaced || e.Storage != nil):
		return p.atEnum(e)
	case e != nil || kind.Mnemonic != "":
		return p.At("<") || p.tok.kind == tokHash
	case kind.Type == ir.None:
		return p.AtString() && kind.Allows(ir.String("")) || p.atSymbol() && kind.Allows(ir.SymbolRef{})
	case kind.Type != nil:
		return p.AtInt() || p.tok.kind == tokFloat || p.At("true") || p.At("false")
	}
	return p.atAttr() && (!p.At("{") || kind.Allows(ir.Dict()))
}
