package asm

import (
	"math"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/internal/work"
	"github.com/irexplorer/irexplorer/ir"
)

// A resultName is %name or %name:count before an op's equals sign.
type resultName struct {
	name  string
	count int32
	pos   Pos
}

// An opName is an op's name as written, with the dialect that it may leave out.
type opName struct{ written, defaultDialect string }

func (p *Parser) operation(into *ir.Block) {
	if p.opDepth == len(p.opParsers) {
		p.opParsers = append(p.opParsers, &OpParser{Parser: p})
	}
	o := p.opParsers[p.opDepth]
	p.opDepth++
	p.meter.Spend(work.OpBytes)
	start := p.tok.pos
	o.reset()
	named := o.resultNames()
	switch o.start = p.Pos(); p.tok.kind {
	case tokWord:
		o.custom()
	case tokString:
		o.generic()
	default:
		p.Missing("an op")
	}
	loc := p.optionalTrailingLoc()
	if o.state.Loc = loc.loc; loc.loc == nil {
		o.state.Loc = p.fileLoc(o.start)
	}
	op := ir.NewOp(&o.state)
	op.Pos = ir.Position{Line: o.start.line, Column: o.start.column()}
	p.applyLoc(loc, op)
	into.Append(op)
	if len(o.results) > 0 && named != op.NumResults() {
		fail(start, "'%s' has %d results, but %d are named", op.Name(), op.NumResults(), named)
	}
	next := 0
	for _, r := range o.results {
		p.define(r.name, definition{op.Result(next), r.count, r.pos})
		next += int(r.count)
	}
	p.opDepth--
}

// resultNames reads what comes before an op's name, and returns how many results that names.
func (o *OpParser) resultNames() (total int) {
	if !o.AtOperand() {
		return 0
	}
	for more := true; more; more = o.Accept(",") {
		r := resultName{pos: o.tok.pos, count: 1}
		if r.name = o.take(tokValue, "a value's name")[1:]; o.Accept(":") {
			count, ok := parseUint(o.tok.text)
			if o.tok.kind != tokInteger || !ok || count < 1 || count > math.MaxInt32 {
				o.Missing("a number of results")
			}
			o.advance()
			r.count = int32(count)
		}
		o.results, total = append(o.results, r), total+int(r.count)
	}
	o.Expect("=")
	return total
}

func (o *OpParser) custom() {
	def := o.customOp(o.tok)
	if def == nil {
		o.carried()
		return
	}
	o.advance()
	o.begin(def)
	o.dialectStack = append(o.dialectStack, def.DefaultDialect)
	if syntax := customSyntax.Of(def); syntax != nil {
		syntax.parse(o)
	} else {
		formatOf(def).parse(o)
	}
	o.dialectStack = o.dialectStack[:len(o.dialectStack)-1]
	o.finish()
}

// OpName reads the name of an op, without quotes.
func (p *Parser) OpName() *ir.OpDef {
	if p.tok.kind != tokWord {
		p.Missing("an op's name")
	}
	def := p.customOp(p.tok)
	if def == nil {
		p.Fail("%s", p.unknownCustomOp(p.tok.text))
	}
	p.advance()
	return def
}

// customOp returns the definition of an op in custom syntax, or nil if its dialect [CarriesOps] like it.
func (p *Parser) customOp(name token) *ir.OpDef {
	key := opName{written: name.text}
	if strings.IndexByte(name.text, '.') < 0 {
		key.defaultDialect = p.dialectStack[len(p.dialectStack)-1]
	}
	if def := p.opNames[key]; def != nil && def.Traits&ir.Unregistered == 0 {
		return def
	}
	full := name.text
	if key.defaultDialect != "" {
		full = key.defaultDialect + "." + full
	}
	def := p.config.Registry.Op(full)
	switch dialect, _, dotted := strings.Cut(name.text, "."); {
	case def == nil && dotted && CarriesOps.OfDialect(p.config.Registry.Dialect(dialect)):
		return nil
	case def == nil:
		fail(name.pos, "%s", p.unknownCustomOp(name.text))
	case !hasSyntax(def):
		fail(name.pos, "'%s' has no custom syntax; write it in generic form, with its name in quotes", full)
	}
	p.opNames[key] = def
	return def
}

func (p *Parser) opHint(name string) string {
	var names []string
	for _, d := range p.config.Registry.Dialects() {
		for _, def := range d.Ops() {
			if strings.HasSuffix(def.Name, "."+name) {
				return suggest.Hint(def.Name, []string{def.Name})
			}
			names = append(names, def.Name)
		}
	}
	return suggest.Hint(name, names)
}

func (o *OpParser) genericOp() *ir.OpDef {
	key := opName{written: o.StringLiteral()}
	if def := o.opNames[key]; def != nil && strings.Contains(key.written, ".") {
		return def
	}
	name := key.written
	def := o.config.Registry.Op(name)
	if def == nil {
		dialectName, _, _ := strings.Cut(name, ".")
		if d := o.config.Registry.Dialect(dialectName); name == "" || strings.Contains(name, "\x00") {
			fail(o.start, "an op's name cannot be empty or hold a null character")
		} else if d != nil && !d.Partial {
			fail(o.start, "the dialect '%s' has no op '%s'%s", dialectName, name, o.opHint(name))
		}
		o.checkForeign(o.start, dialectName)
		shared, _ := o.unregistered.LoadOrStore(name, ir.UnregisteredOp(name))
		def = shared.(*ir.OpDef)
	}
	o.opNames[key] = def
	return def
}

func (o *OpParser) generic() {
	def := o.genericOp()
	o.begin(def)
	s := &o.state
	o.List("(", ")", func() { o.operands = append(o.operands, o.Operand()) })
	if o.At("[") {
		o.advance()
		o.Commas(func() { o.successor() })
		o.Expect("]")
	}
	if o.Accept("<") {
		o.properties(o.Attr())
		o.Expect(">")
	}
	if s.Regions = []*ir.Region{}; o.Accept("(") {
		o.Commas(func() { o.Region() })
		o.Expect(")")
	}
	s.Attrs = append(o.OptionalDict(), s.Attrs...)
	o.Expect(":")
	pos := o.Pos()
	inputs, results := o.signature()
	if len(inputs) != len(o.operands) {
		fail(pos, "the op has %d operands, but its type has %d", len(o.operands), len(inputs))
	}
	for i, operand := range o.operands {
		s.Operands = append(s.Operands, o.resolve(operand, inputs[i]))
	}
	s.Types = append(s.Types, results...)
}

// signature reads a function type without interning it.
func (p *Parser) signature() (inputs, results []ir.Type) {
	if !p.At("(") {
		t := TypeOf[*ir.FunctionType](p, "a function type")
		return t.Inputs, t.Results
	}
	inputs = p.parenthesizedTypes()
	p.Expect("->")
	return inputs, p.resultTypes()
}

func (o *OpParser) properties(a ir.Attr) {
	def := o.state.Def
	if def.Traits&ir.Unregistered != 0 {
		o.state.Properties = a
		return
	}
	dict, ok := a.(*ir.DictAttr)
	if !ok {
		fail(o.start, "the properties of '%s' must be a dictionary, not %v", def.Name, a)
	}
	// As in mlir-opt, a property that the op does not have is dropped.
	o.state.Attrs = slices.DeleteFunc(append(o.state.Attrs, dict.Entries...), func(a ir.NamedAttr) bool {
		return !def.IsInherent(a.Name)
	})
}

// AtOperand reports whether a %name comes next.
func (p *Parser) AtOperand() bool { return p.tok.kind == tokValue }

// Operand reads %name or %name#1.
func (p *Parser) Operand() Operand {
	o := Operand{pos: p.tok.pos}
	if o.name = p.take(tokValue, "a value like %x")[1:]; p.tok.kind == tokHash {
		number, ok := parseUint(p.tok.text[1:])
		if !ok || number > math.MaxInt32 {
			p.Fail("expected the number of a result, found %s", p.found())
		}
		o.number = int32(number)
		p.advance()
	}
	return o
}

// Operands reads operands with commas between, if any come next.
func (p *Parser) Operands() []Operand { return p.appendOperands(nil) }

func (p *Parser) appendOperands(operands []Operand) []Operand {
	for more := p.AtOperand(); more; more = p.Accept(",") {
		operands = append(operands, p.Operand())
	}
	return operands
}

// OperandList reads operands between brackets.
func (p *Parser) OperandList(open, close string) []Operand {
	var operands []Operand
	p.List(open, close, func() { operands = append(operands, p.Operand()) })
	return operands
}
