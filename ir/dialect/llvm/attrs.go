package llvm

import (
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// A marker is the value of a constant that needs no number.
type marker struct {
	ir.AttrBase
	name string
}

var (
	undefined = marker{name: "undef"}
	poison    = marker{name: "poison"}
	zero      = marker{name: "zero"}
)

func (m marker) Print(w *ir.Text) { w.Str("#llvm." + m.name) }
func (m marker) String() string   { return ir.Sprint(m) }

// An expression tells a debugger how to get from a value to a variable. Nothing here runs it, so it is kept as text.
type expression struct {
	ir.AttrBase
	operations string
}

var expressionKind = ir.DialectAttrKind[expression]("llvm.di_expression")

func (e expression) String() string { return ir.Sprint(e) }

func (e expression) Print(w *ir.Text) {
	w.Str("#llvm.di_expression")
	e.PrintBody(w)
}

// PrintBody implements [ir.DialectAttr].
func (e expression) PrintBody(w *ir.Text) {
	if e.operations == "" {
		w.Str("<>")
	} else {
		w.Printf("<[%v]>", e.operations)
	}
}

func parseExpression(p *asm.Parser) ir.Attr {
	var operations []string
	p.Expect("<")
	if p.At("[") {
		p.List("[", "]", func() { operations = append(operations, parseOperation(p)) })
	}
	p.Expect(">")
	return expression{operations: strings.Join(operations, ", ")}
}

func parseOperation(p *asm.Parser) string {
	name := dwarfName("DW_OP_").parse(p).(ir.StringAttr).Value
	if !p.At("(") {
		return name
	}
	var args []string
	p.List("(", ")", func() {
		if p.AtInt() {
			args = append(args, strconv.FormatUint(uint64(p.Int()), 10))
		} else {
			args = append(args, dwarfName("DW_ATE_").parse(p).(ir.StringAttr).Value)
		}
	})
	return name + "(" + strings.Join(args, ", ") + ")"
}

// A constantRange is the integers from lower up to upper, which may wrap around.
type constantRange struct {
	ir.AttrBase
	lower, upper ir.IntAttr
}

func (r constantRange) String() string { return ir.Sprint(r) }

func (r constantRange) Print(w *ir.Text) {
	w.Printf("#llvm.constant_range<%v, %v, %v>", r.lower.Type, r.lower.Value.Big(true), r.upper.Value.Big(true))
}

func parseRange(p *asm.Parser) ir.Attr {
	p.Expect("<")
	t := asm.TypeOf[*ir.IntType](p, "an integer type")
	p.Expect(",")
	lower := parseInteger(p, t)
	p.Expect(",")
	upper := parseInteger(p, t)
	p.Expect(">")
	return constantRange{lower: lower, upper: upper}
}

// parseInteger reads a number whose type is known.
func parseInteger(p *asm.Parser, t ir.Type) ir.IntAttr {
	if ir.BitWidth(t) <= 64 {
		return ir.IntOf(t, p.Int())
	}
	if !p.AtInt() {
		p.Missing("an integer")
	}
	pos := p.Pos()
	n, ok := p.AttrOfType(t).(ir.IntAttr)
	if !ok {
		p.FailAt(pos, "expected an integer")
	}
	return n
}
