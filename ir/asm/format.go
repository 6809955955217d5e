package asm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir"
)

// An element is one part of a format.
type element struct {
	parse func(*OpParser)
	print func(*Printer, *ir.Op)
	// starts reports whether the element comes next in the text. It is nil if only parsing can tell.
	starts func(*OpParser) bool
	// present reports whether the op has what the element shows. It is nil for a literal.
	present func(*ir.Op) bool
}

type sequence []element

func (s sequence) parse(o *OpParser) {
	for i := range s {
		s[i].parse(o)
	}
}

func (s sequence) print(p *Printer, op *ir.Op) {
	for i := range s {
		s[i].print(p, op)
	}
}

// formatOf compiles a format when it is first needed, so that start-up pays for none.
func formatOf(def *ir.OpDef) sequence {
	if compiled, ok := def.Compiled.Load().(sequence); ok {
		return compiled
	}
	compiled := compileFormat(def)
	def.Compiled.Store(compiled)
	return compiled
}

// CheckFormat reports a fault in an op's format. Formats are compiled on first use, and a faulty one panics then, so
// a dialect's tests call this for each op.
func CheckFormat(def *ir.OpDef) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	if def.Format != "" {
		compileFormat(def)
	}
	return nil
}

var formatToken = lazy.Regexp("`[^`]*`|\\$?[\\w-]+|\\S")

type formatCompiler struct {
	def    *ir.OpDef
	tokens []string
	// shown lists the attributes that attr-dict leaves out.
	shown   []string
	hasDict bool
	// Spaces between elements are decided here, by the rules that mlir-tblgen has.
	wantSpace, afterPunctuation bool
}

func compileFormat(def *ir.OpDef) sequence {
	c := &formatCompiler{def: def, tokens: formatToken().FindAllString(def.Format, -1), wantSpace: true}
	compiled, _ := c.sequence()
	if len(c.tokens) > 0 {
		c.refuse("unexpected %s", c.tokens[0])
	}
	if !c.hasDict {
		c.refuse("it lacks attr-dict")
	}
	for _, rule := range def.TypeRules {
		for _, name := range []string{rule.From, rule.To} {
			if groupIndex(def, name) < 0 && def.AttrSpec(name) == nil {
				c.refuse("a type rule names '%s', which is not declared", name)
			}
		}
	}
	return compiled
}

func (c *formatCompiler) refuse(format string, args ...any) {
	panic(fmt.Sprintf("the format of %s: %s", c.def.Name, fmt.Sprintf(format, args...)))
}

func (c *formatCompiler) next() string {
	if len(c.tokens) == 0 {
		c.refuse("it ends too soon")
	}
	token := c.tokens[0]
	c.tokens = c.tokens[1:]
	return token
}

func (c *formatCompiler) accept(token string) bool {
	if len(c.tokens) == 0 || c.tokens[0] != token {
		return false
	}
	c.next()
	return true
}

func (c *formatCompiler) expect(token string) {
	if got := c.next(); got != token {
		c.refuse("expected %s, found %s", token, got)
	}
}

// sequence compiles elements up to a closing token, and returns the position of the anchor among them, or -1.
func (c *formatCompiler) sequence() (s sequence, anchor int) {
	anchor = -1
	for len(c.tokens) > 0 && c.tokens[0] != ")" && c.tokens[0] != "|" {
		if s = append(s, c.element()); c.accept("^") {
			anchor = len(s) - 1
		}
	}
	return s, anchor
}

func (c *formatCompiler) element() element {
	switch token := c.next(); token {
	case "(":
		return c.optionalGroup()
	case "oilist":
		return c.clauses()
	case "attr-dict", "attr-dict-with-keyword":
		return c.attrDict(token != "attr-dict")
	default:
		if token[0] == '`' {
			return c.literal(strings.Trim(token, "`"))
		}
		e := c.content(token, false)
		if e.print == nil { // A flag shows only through its group.
			e.print = func(*Printer, *ir.Op) {}
			return e
		}
		if show := e.print; c.wantSpace || !c.afterPunctuation {
			e.print = func(p *Printer, op *ir.Op) { p.Str(" "); show(p, op) }
		}
		c.wantSpace, c.afterPunctuation = true, false
		return e
	}
}

func (c *formatCompiler) content(token string, qualified bool) element {
	switch token {
	case "qualified":
		c.expect("(")
		defer c.expect(")")
		return c.content(c.next(), true)
	case "type":
		c.expect("(")
		v := c.values(c.next())
		c.expect(")")
		isAnchor := len(c.tokens) > 0 && c.tokens[0] == "^"
		return typesElement(v, !isAnchor)
	case "functional-type":
		c.expect("(")
		inputs := c.values(c.next())
		c.expect(",")
		defer c.expect(")")
		return signatureElement(inputs, c.values(c.next()))
	case "custom":
		return c.directive()
	case "operands":
		return operandsElement(c.values(token))
	case "regions":
		return regionsElement(c.def, 0, true)
	case "successors":
		return successorsElement(0, true)
	}
	return c.variable(token, qualified)
}

func (c *formatCompiler) variable(token string, qualified bool) element {
	def, name := c.def, strings.TrimPrefix(token, "$")
	if def.OperandIndex(name) >= 0 {
		return operandsElement(c.values(token))
	}
	if spec := def.AttrSpec(name); spec != nil {
		c.shown = append(c.shown, name)
		return attrElement(spec, qualified)
	}
	if i := slices.IndexFunc(def.Regions, func(r ir.RegionSpec) bool { return r.Name == name }); i >= 0 {
		return regionsElement(def, i, def.Regions[i].Variadic)
	}
	i := slices.IndexFunc(def.Successors, func(s ir.SuccessorSpec) bool { return s.Name == name })
	if i < 0 {
		c.refuse("%s is not declared", token)
	}
	return successorsElement(i, def.Successors[i].Variadic)
}

// values compiles $group, operands or results.
func (c *formatCompiler) values(token string) values {
	def := c.def
	switch i := groupIndex(def, strings.TrimPrefix(token, "$")); {
	case token == "operands":
		return values{def, 0, len(def.Operands), true}
	case token == "results":
		return values{def, len(def.Operands), len(def.Results), true}
	case i >= 0:
		return values{def, i, 1, false}
	}
	c.refuse("%s is no operand or result", token)
	return values{}
}

func (c *formatCompiler) literal(text string) element {
	nothing := func(*OpParser) {}
	switch text {
	case "", " ":
		c.wantSpace, c.afterPunctuation = false, text == ""
		return element{parse: nothing, print: func(p *Printer, _ *ir.Op) { p.Str(text) }}
	case `\n`:
		c.wantSpace, c.afterPunctuation = false, true
		return element{parse: nothing, print: func(p *Printer, _ *ir.Op) { p.Newline() }}
	}
	tight := "<>(){}[],"
	if c.afterPunctuation {
		tight = ">)}],"
	}
	spelled := text
	if c.wantSpace && (len(text) > 1 || !strings.Contains(tight, text)) {
		spelled = " " + text
	}
	c.wantSpace = len(text) > 1 || !strings.ContainsAny(text, "<({[")
	c.afterPunctuation = charClass[text[0]]&startsWord == 0
	return element{
		parse:  func(o *OpParser) { o.Expect(text) },
		print:  func(p *Printer, _ *ir.Op) { p.Str(spelled) },
		starts: func(o *OpParser) bool { return o.At(text) },
	}
}

func (c *formatCompiler) attrDict(withKeyword bool) element {
	c.hasDict, c.afterPunctuation = true, false
	if withKeyword {
		return element{parse: (*OpParser).AttrDictWithKeyword, print: func(p *Printer, op *ir.Op) {
			p.AttrDictWithKeyword(op, c.shown...)
		}}
	}
	return element{parse: (*OpParser).checkedAttrDict, print: func(p *Printer, op *ir.Op) {
		p.AttrDict(op, c.shown...)
	}}
}

func (c *formatCompiler) optionalGroup() element {
	then, anchor := c.sequence()
	c.expect(")")
	var otherwise sequence
	anchored, inverted := then, false
	if c.accept(":") {
		c.expect("(")
		var otherAnchor int
		if otherwise, otherAnchor = c.sequence(); anchor < 0 {
			anchored, anchor, inverted = otherwise, otherAnchor, true
		}
		c.expect(")")
	}
	if c.expect("?"); anchor < 0 || anchored[anchor].present == nil {
		c.refuse("an optional group needs an anchor")
	}
	present := anchored[anchor].present
	first := slices.IndexFunc(then, func(e element) bool { return e.starts != nil || e.present != nil })
	return element{
		parse: func(o *OpParser) {
			if then[first].parseIfThere(o) {
				then[first+1:].parse(o)
			} else {
				otherwise.parse(o)
			}
		},
		print: func(p *Printer, op *ir.Op) {
			if present(op) != inverted {
				then.print(p, op)
			} else {
				otherwise.print(p, op)
			}
		},
	}
}

func (e *element) parseIfThere(o *OpParser) bool {
	before := o.tok.pos
	if e.starts == nil || e.starts(o) {
		e.parse(o)
	}
	return o.tok.pos != before
}

func (c *formatCompiler) clauses() element {
	var clauses []sequence
	c.expect("(")
	for more := true; more; more = c.accept("|") {
		clause, _ := c.sequence()
		clauses = append(clauses, clause)
	}
	c.expect(")")
	return element{
		parse: func(o *OpParser) {
			seen := make([]bool, len(clauses))
			for {
				i := slices.IndexFunc(clauses, func(clause sequence) bool { return clause[0].starts(o) })
				if i < 0 {
					return
				}
				if seen[i] {
					o.Fail("%s may appear only once", o.found())
				}
				seen[i] = true
				clauses[i].parse(o)
			}
		},
		print: func(p *Printer, op *ir.Op) {
			for _, clause := range clauses {
				if slices.ContainsFunc(clause, func(e element) bool { return e.present != nil && e.present(op) }) {
					clause.print(p, op)
				}
			}
		},
	}
}

func (c *formatCompiler) directive() element {
	c.expect("<")
	name := c.next()
	c.expect(">")
	d, ok := directives.Of(c.def)[name]
	if !ok {
		c.refuse("no directive %s is attached", name)
	}
	var args []string
	var parts sequence
	c.expect("(")
	for depth := 1; depth > 0; {
		switch token := c.next(); {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case token == "attr-dict":
			c.hasDict = true
		case token[0] == '$' && c.def.ResultIndex(token[1:]) >= 0:
			args, parts = append(args, token[1:]), append(parts, typesElement(c.values(token), true))
		case token[0] == '$':
			args, parts = append(args, token[1:]), append(parts, c.variable(token, false))
		}
	}
	return element{
		parse: func(o *OpParser) { d.parse(o, args) },
		print: func(p *Printer, op *ir.Op) { d.print(p, op, args) },
		present: func(op *ir.Op) bool {
			return slices.ContainsFunc(parts, func(e element) bool { return e.present(op) })
		},
	}
}
