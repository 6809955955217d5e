package asm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/work"
	"github.com/irexplorer/irexplorer/ir"
)

// A Parser reads tokens, types and attributes. Literals given to its methods are punctuation or keywords.
type Parser struct {
	lexer
	file   *File
	config Config

	meter     work.Meter
	depth     int
	aliases   map[string]*alias // by name, with its # or !
	expansion expansion
	typeCache map[string]ir.Type // by spelling
	distinct  map[uint64]*ir.DistinctAttr
	resources map[string]*ir.Resource
	lateLocs  []lateLoc
	state     map[*ir.Dialect]any // each dialect knows the type of its own

	scopes
	readAhead
	opParsers    []*OpParser // one for each level of nesting, reused
	opDepth      int
	opNames      map[opName]*ir.OpDef
	dialectStack []string
}

func newParser(f *File, text string, config Config) *Parser {
	return &Parser{
		lexer: lexer{src: text}, file: f, config: config, meter: work.NewMeter(config.Context),
		dialectStack: []string{"builtin"},
		aliases:      map[string]*alias{}, typeCache: map[string]ir.Type{}, distinct: map[uint64]*ir.DistinctAttr{},
		resources: map[string]*ir.Resource{}, state: map[*ir.Dialect]any{}, opNames: map[opName]*ir.OpDef{},
		scopes: scopes{values: map[string]definition{}, forward: map[string][]forwardUse{}},
	}
}

// bailout carries a diagnostic up to Parse.
type bailout struct{ diagnostic *ir.Diagnostic }

func diagnosticAt(pos Pos, severity ir.Severity, format string, args ...any) *ir.Diagnostic {
	return &ir.Diagnostic{
		Severity: severity, Line: int(pos.line), Column: int(pos.column()), Message: fmt.Sprintf(format, args...),
	}
}

func fail(pos Pos, format string, args ...any) {
	panic(bailout{diagnosticAt(pos, ir.Error, format, args...)})
}

// failWithNote is fail with a note about an earlier place.
func failWithNote(pos, earlier Pos, note, format string, args ...any) {
	d := diagnosticAt(pos, ir.Error, format, args...)
	d.Notes = append(d.Notes, diagnosticAt(earlier, ir.Note, "%s", note))
	panic(bailout{d})
}

// Pos is the place of the next token.
func (p *Parser) Pos() Pos {
	if p.tok.kind == tokEOF && p.tok.pos.column() == 1 && p.tok.pos.offset > 0 {
		lineStart := strings.LastIndexByte(p.src[:p.tok.pos.offset-1], '\n') + 1
		return Pos{p.tok.pos.offset - 1, p.tok.pos.line - 1, int32(lineStart)}
	}
	return p.tok.pos
}

// Fail stops the parse with an error at the next token.
func (p *Parser) Fail(format string, args ...any) { fail(p.Pos(), format, args...) }

// FailAt stops the parse with an error at pos.
func (p *Parser) FailAt(pos Pos, format string, args ...any) { fail(pos, format, args...) }

// Missing stops the parse because something was expected after the last token, which is where it points.
func (p *Parser) Missing(what string) {
	pos := p.prevEnd
	if pos.offset == 0 || pos.line == p.tok.pos.line {
		pos = p.Pos()
	}
	fail(pos, "expected %s, found %s", what, p.found())
}

func (p *Parser) found() string {
	const longest = 40
	if p.tok.kind == tokEOF {
		return "the end of the file"
	}
	if len(p.tok.text) > longest {
		return fmt.Sprintf("'%.*s…'", longest, p.tok.text)
	}
	return "'" + p.tok.text + "'"
}

// At reports whether the next token is that literal.
func (p *Parser) At(literal string) bool { return p.tok.text == literal }

// Accept consumes the next token if it is that literal.
func (p *Parser) Accept(literal string) bool {
	if p.tok.text != literal {
		return false
	}
	p.advance()
	return true
}

// Expect consumes the given literals, one after the other.
func (p *Parser) Expect(literals ...string) {
	for _, literal := range literals {
		switch {
		case p.Accept(literal):
		case charClass[literal[0]]&startsWord != 0:
			p.Fail("expected '%s', found %s", literal, p.found())
		default:
			p.Missing("'" + literal + "'")
		}
	}
}

// take consumes a token of a kind and returns its text.
func (p *Parser) take(kind tokenKind, what string) string {
	if p.tok.kind != kind {
		p.Missing(what)
	}
	text := p.tok.text
	p.advance()
	return text
}

// PeekKeyword returns the next token if it is a bare word, and "" otherwise.
func (p *Parser) PeekKeyword() string {
	if p.tok.kind != tokWord {
		return ""
	}
	return p.tok.text
}

// Keyword consumes a bare word.
func (p *Parser) Keyword() string { return p.take(tokWord, "a keyword") }

// AtString reports whether the next token is a string literal.
func (p *Parser) AtString() bool { return p.tok.kind == tokString }

// StringLiteral consumes a string literal and returns its value.
func (p *Parser) StringLiteral() string {
	value := unquote(p.take(tokString, "a string"))
	if short, isHex := strings.CutPrefix(value, "0x"); isHex {
		return "0x" + p.unfold(short)
	}
	return value
}

// KeywordOrString consumes a bare word or a string literal.
func (p *Parser) KeywordOrString() string {
	if p.AtString() {
		return p.StringLiteral()
	}
	return p.take(tokWord, "a keyword or a string")
}

// atSymbol reports whether the next token is an @name.
func (p *Parser) atSymbol() bool { return p.tok.kind == tokSymbol }

// SymbolName consumes an @name and returns it without the @.
func (p *Parser) SymbolName() string {
	if !p.atSymbol() {
		p.Fail("expected a symbol name like @f, found %s", p.found())
	}
	name := p.take(tokSymbol, "")[1:]
	if name[0] == '"' {
		return unquote(name)
	}
	return name
}

// AtInt reports whether an integer comes next.
func (p *Parser) AtInt() bool { return p.tok.kind == tokInteger || p.At("-") }

// Int consumes an integer, which may be negative, of at most 64 bits. Those from 2^63 up wrap around.
func (p *Parser) Int() int64 {
	pos := p.Pos()
	negative := p.Accept("-")
	if p.tok.kind != tokInteger {
		p.Fail("expected an integer, found %s", p.found())
	}
	n, ok := parseUint(p.tok.text)
	if !ok || negative && n > 1<<63 {
		fail(pos, "this integer does not fit 64 bits")
	}
	if p.advance(); negative {
		return -int64(n)
	}
	return int64(n)
}

func parseUint(literal string) (uint64, bool) {
	digits, base := splitBase(literal)
	n, err := strconv.ParseUint(digits, base, 64)
	return n, err == nil
}

func splitBase(literal string) (digits string, base int) {
	if digits, isHex := strings.CutPrefix(literal, "0x"); isHex {
		return digits, 16
	}
	return literal, 10
}

// List reads open, items with commas between, and close. There may be no item.
func (p *Parser) List(open, close string, item func()) {
	if p.Expect(open); p.Accept(close) {
		return
	}
	p.Commas(item)
	if !p.Accept(close) {
		p.Missing("',' or '" + close + "'")
	}
}

// Commas reads one or more items with commas between.
func (p *Parser) Commas(item func()) {
	for more := true; more; more = p.Accept(",") {
		item()
	}
}

// enter counts a level of nesting, until leave.
func (p *Parser) enter() {
	if p.depth++; p.depth > p.config.MaxNesting {
		p.Fail("nesting is deeper than the limit of %d levels (--max-nesting)", p.config.MaxNesting)
	}
	p.expansion.depth = max(p.expansion.depth, p.depth)
}

func (p *Parser) leave() { p.depth-- }

// Nested counts a level of nesting while read runs, for a dialect's syntax that calls itself.
func (p *Parser) Nested(read func()) {
	p.enter()
	read()
	p.leave()
}

// DialectState returns a value that lives as long as this parse and that only the given dialect uses, such as the
// named types that it has met.
func DialectState[T any](p *Parser, d *ir.Dialect) *T {
	state, ok := p.state[d].(*T)
	if !ok {
		state = new(T)
		p.state[d] = state
	}
	return state
}
