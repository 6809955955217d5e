package asm

import "github.com/irexplorer/irexplorer/ir"

// An Argument is an argument of a region's entry block that the op's own syntax declares.
type Argument struct {
	Type ir.Type
	// Attrs are those that follow the argument of a function.
	Attrs []ir.NamedAttr

	name token
	loc  trailingLoc
}

// IsNamed reports whether the argument has a %name; those of a function's declaration need none.
func (a *Argument) IsNamed() bool { return a.name.text != "" }

// Argument reads the name of an argument whose type the caller will set.
func (p *Parser) Argument() Argument {
	a := Argument{name: p.tok}
	p.take(tokValue, "an argument like %x")
	a.loc = p.optionalTrailingLoc()
	return a
}

// TypedArgument reads %name: type, then attributes if they are allowed, then a location. With attributes, as in a
// function's signature, the name may be missing.
func (p *Parser) TypedArgument(allowAttrs bool) Argument {
	var a Argument
	if p.AtOperand() || !allowAttrs {
		a.name = p.tok
		p.take(tokValue, "an argument like %x")
		p.Expect(":")
	}
	if a.Type = p.Type(); allowAttrs {
		a.Attrs = p.OptionalDict()
	}
	a.loc = p.optionalTrailingLoc()
	return a
}

// Assignments reads (%argument = %operand, ...).
func (p *Parser) Assignments() (args []Argument, operands []Operand) {
	p.List("(", ")", func() {
		args = append(args, p.Argument())
		p.Expect("=")
		operands = append(operands, p.Operand())
	})
	return args, operands
}

func (p *Parser) addArgument(b *ir.Block, a Argument) {
	arg := b.AddArg(a.Type, p.fileLoc(a.name.pos))
	p.applyLoc(a.loc, arg)
	p.define(a.name.text[1:], definition{arg, 1, a.name.pos})
}

func (p *Parser) region(args []Argument) *ir.Region {
	r := &ir.Region{}
	p.enter()
	p.Expect("{")
	p.inRegion(func() {
		if len(args) > 0 && args[0].IsNamed() {
			if p.tok.kind == tokBlock {
				p.Fail("the entry block has no label when the op names its arguments")
			}
			r.Append(ir.NewBlock())
			for _, a := range args {
				p.addArgument(r.Entry(), a)
			}
		}
		for read := 0; !p.At("}"); read++ {
			switch {
			case p.tok.kind == tokBlock:
				p.blockLabel(r)
			case r.Empty():
				r.Append(ir.NewBlock())
			default:
				p.operations(r.Last(), read)
			}
		}
	})
	p.advance()
	p.leave()
	return r
}

func (p *Parser) blockLabel(r *ir.Region) {
	l := p.label(p.tok)
	if l.defined {
		failWithNote(p.tok.pos, l.pos, "it was first defined here", "the block %v is defined twice", l.block)
	}
	l.defined, l.pos = true, p.tok.pos
	r.Append(l.block)
	if p.advance(); p.At("(") {
		p.List("(", ")", func() { p.addArgument(l.block, p.TypedArgument(false)) })
	}
	p.Expect(":")
}
