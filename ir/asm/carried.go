package asm

import (
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir"
)

// CarriesOps lets a partial dialect's other ops be read in custom syntax, and printed as they were written. That is
// possible if they use only values that are defined above, define none in their regions, and end with the types of
// their results.
var CarriesOps = ir.NewHook[bool]()

// carriedText is the properties of such an op: all that follows its name, with operandMark for each operand.
type carriedText struct {
	ir.AttrBase
	text string
}

const operandMark = "\x00"

func (c carriedText) Print(w *ir.Text) { w.Quoted(c.text) }
func (c carriedText) String() string   { return ir.Sprint(c) }

func (c carriedText) print(p *Printer, op *ir.Op) {
	for i, piece := range strings.Split(c.text, operandMark) {
		if i > 0 {
			p.Value(op.Operand(i - 1))
		}
		p.Str(piece)
	}
}

// carried reads an op of a dialect that [CarriesOps].
func (o *OpParser) carried() {
	name := o.tok.text
	o.advance()
	shared, _ := o.unregistered.LoadOrStore(name, ir.UnregisteredOp(name))
	o.state.Def = shared.(*ir.OpDef)
	var text ir.Text
	var listed []ir.Type // since the last colon or arrow
	afterArrow := false
	for depth := 0; depth > 0 || !o.atEndOfOp(); {
		if o.tok.pos.offset > o.prevEnd.offset {
			text.Str(" ")
		}
		switch word := o.tok.text; {
		case o.tok.kind == tokEOF:
			fail(o.start, "a bracket of '%s' is never closed", name)
		case o.AtOperand():
			o.state.Operands = append(o.state.Operands, o.definedValue())
			text.Str(operandMark)
		case o.tok.kind == tokBang:
			listed = append(listed, o.Type())
			text.Type(listed[len(listed)-1])
		case o.tok.kind == tokHash:
			text.Attr(o.Attr())
		default:
			if depth == 0 && (word == ":" || word == "->") {
				listed, afterArrow = nil, word == "->"
			}
			if o.tok.kind == tokPunctuation {
				depth += strings.Count("([{", word) - strings.Count(")]}", word)
			}
			if depth < 0 {
				o.Fail("this '%s' closes nothing", word)
			}
			text.Str(word)
			o.advance()
		}
	}
	if !afterArrow {
		// As in `%b = op %a : !type`, where the one type is the result's too.
		named := 0
		for _, r := range o.results {
			named += int(r.count)
		}
		listed = listed[max(len(listed)-named, 0):]
	}
	o.state.Types = append(o.state.Types, listed...)
	o.state.Properties = carriedText{text: string(text.Buf)}
}

func (o *OpParser) definedValue() *ir.Value {
	operand := o.Operand()
	defined, ok := o.values[operand.name]
	if !ok || operand.number >= defined.count {
		fail(operand.pos, "%v is not defined above this op", operand)
	}
	return defined.value(operand.number)
}

var startOfOp = lazy.Regexp(`^(%[^\s,=]+\s*(,\s*%[^\s,=]+\s*)*=|"[^"\n]*"\(|\w+\.\w)`)

func (o *OpParser) atEndOfOp() bool {
	if o.tok.kind == tokEOF || o.tok.kind == tokBlock || o.At("}") || o.At("loc") {
		return true
	}
	if o.tok.pos.line == o.prevEnd.line {
		return false
	}
	inDefaultDialect := o.dialectStack[len(o.dialectStack)-1] + "." + o.tok.text
	return startOfOp().MatchString(o.src[o.tok.pos.offset:]) || o.config.Registry.Op(inDefaultDialect) != nil
}
