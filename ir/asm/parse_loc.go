package asm

import (
	"math"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// A lateLoc is a trailing location that names an alias defined further down, as mlir-opt prints them.
type lateLoc struct {
	alias token
	on    interface{ SetLoc(ir.Loc) }
}

// A trailingLoc is the loc(...) after an op or argument: a location, or else the name of one yet to come.
type trailingLoc struct {
	loc   ir.Loc
	alias token
}

func (p *Parser) fileLoc(pos Pos) ir.Loc {
	return ir.FileLoc{File: p.file.Name, Line: uint32(pos.line), Column: uint32(pos.column())}
}

func (p *Parser) optionalTrailingLoc() (l trailingLoc) {
	if !p.Accept("loc") {
		return l
	}
	if p.Expect("("); p.tok.kind == tokHash && p.alias(p.tok.text) == nil && !strings.Contains(p.tok.text, ".") {
		l.alias = p.tok
		p.advance()
	} else {
		l.loc = p.loc()
	}
	p.Expect(")")
	return l
}

func (p *Parser) applyLoc(l trailingLoc, on interface{ SetLoc(ir.Loc) }) {
	if l.loc != nil {
		on.SetLoc(l.loc)
	} else if l.alias.text != "" {
		p.lateLocs = append(p.lateLocs, lateLoc{l.alias, on})
	}
}

func (p *Parser) resolveLateLocs() {
	for _, late := range p.lateLocs {
		defined := p.alias(late.alias.text)
		if defined == nil {
			fail(late.alias.pos, "the location %s is never defined", late.alias.text)
		}
		loc, ok := defined.value.(ir.Loc)
		if !ok {
			fail(late.alias.pos, "expected a location, but %s is %v", late.alias.text, defined.value)
		}
		late.on.SetLoc(loc)
	}
}

func (p *Parser) locAttr(Pos, ir.Type) ir.Attr {
	p.Expect("(")
	loc := p.loc()
	p.Expect(")")
	return loc
}

func (p *Parser) loc() ir.Loc {
	p.enter()
	defer p.leave()
	switch {
	case p.tok.kind == tokHash:
		return AttrOf[ir.Loc](p, "a location")
	case p.AtString():
		return p.namedOrFileLoc()
	case p.Accept("unknown"):
		return ir.Unknown
	case p.Accept("callsite"):
		p.Expect("(")
		callee := p.loc()
		if !p.Accept("at") {
			p.Missing("'at'")
		}
		caller := p.loc()
		p.Expect(")")
		return ir.CallSite(callee, caller)
	case !p.Accept("fused"):
		p.Missing("a location")
	}
	var metadata ir.Attr
	if p.Accept("<") {
		metadata = p.Attr()
		p.Expect(">")
	}
	var locs []ir.Loc
	p.List("[", "]", func() { locs = append(locs, p.loc()) })
	return ir.Fuse(metadata, locs...)
}

func (p *Parser) namedOrFileLoc() ir.Loc {
	name := p.StringLiteral()
	if !p.Accept(":") {
		child := ir.Unknown
		if p.Accept("(") {
			child = p.loc()
			p.Expect(")")
		}
		return ir.NamedLoc(name, child)
	}
	loc := ir.FileLoc{File: name, Line: p.lineOrColumn()}
	if !p.Accept(":") {
		return loc
	}
	if loc.Column = p.lineOrColumn(); !p.Accept("to") {
		return loc
	}
	endLine := loc.Line
	if p.tok.kind == tokInteger {
		endLine = p.lineOrColumn()
	}
	p.Expect(":")
	if endColumn := p.lineOrColumn(); endLine != loc.Line || endColumn != loc.Column {
		loc.EndLine, loc.EndColumn = endLine, endColumn
	}
	return loc
}

func (p *Parser) lineOrColumn() uint32 {
	n, ok := parseUint(p.tok.text)
	if p.tok.kind != tokInteger || !ok || n > math.MaxUint32 {
		p.Missing("a line or column number")
	}
	p.advance()
	return uint32(n)
}
