package llvm

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

func printType(w *ir.Text, t dialectType) {
	w.Str("!llvm.")
	t.printBare(w)
}

func printNested(w *ir.Text, types ...ir.Type) {
	w.List(len(types), func(i int) {
		if t, ok := types[i].(dialectType); ok {
			t.printBare(w)
		} else {
			w.Type(types[i])
		}
	})
}

func (t keywordType) printBare(w *ir.Text) { w.Str(t.keyword) }

func (t pointerType) printBare(w *ir.Text) {
	w.Str("ptr")
	if t.space != 0 {
		w.Printf("<%v>", t.space)
	}
}

func (t arrayType) printBare(w *ir.Text) {
	w.Printf("array<%v x ", t.length)
	printNested(w, t.elem)
	w.Str(">")
}

func (t *structType) printBare(w *ir.Text) {
	w.Str("struct<")
	if t.named {
		w.Quoted(t.name)
		if t.body != enclosingBody {
			w.Str(", ")
		}
	}
	if t.packed {
		w.Str("packed ")
	}
	switch t.body {
	case opaqueBody:
		w.Str("opaque")
	case listedBody:
		w.Str("(")
		printNested(w, t.fields...)
		w.Str(")")
	}
	w.Str(">")
}

func (t *functionType) printBare(w *ir.Text) {
	w.Str("func<")
	printNested(w, t.result)
	w.Str(" (")
	printNested(w, t.params...)
	if t.variadic && len(t.params) > 0 {
		w.Str(", ")
	}
	if t.variadic {
		w.Str("...")
	}
	w.Str(")>")
}

func (t *targetType) printBare(w *ir.Text) {
	w.Str("target<")
	w.Quoted(t.name)
	for _, param := range t.types {
		w.Printf(", %v", param)
	}
	for _, n := range t.numbers {
		w.Printf(", %v", n)
	}
	w.Str(">")
}

func (t pointerType) Print(w *ir.Text)   { printType(w, t) }
func (t arrayType) Print(w *ir.Text)     { printType(w, t) }
func (t *structType) Print(w *ir.Text)   { printType(w, t) }
func (t *functionType) Print(w *ir.Text) { printType(w, t) }
func (t *targetType) Print(w *ir.Text)   { printType(w, t) }
func (t keywordType) Print(w *ir.Text)   { printType(w, t) }

func (t pointerType) String() string   { return ir.Sprint(t) }
func (t arrayType) String() string     { return ir.Sprint(t) }
func (t *structType) String() string   { return ir.Sprint(t) }
func (t *functionType) String() string { return ir.Sprint(t) }
func (t *targetType) String() string   { return ir.Sprint(t) }
func (t keywordType) String() string   { return ir.Sprint(t) }

// A typeParser reads the dialect's types.
type typeParser struct {
	dialect    *ir.Dialect
	byMnemonic map[string]func(*asm.Parser) ir.Type
}

// namedStructs is what one parse knows of named structs.
type namedStructs struct {
	open []string
	seen map[string]*structType
}

func typeSyntax(d *ir.Dialect) map[string]func(*asm.Parser) ir.Type {
	tp := &typeParser{dialect: d}
	tp.byMnemonic = map[string]func(*asm.Parser) ir.Type{
		"ptr": parsePointer, "array": tp.array, "struct": tp.structure, "func": tp.function, "target": tp.target,
	}
	for _, keyword := range []string{"void", "token", "label", "metadata", "ppc_fp128", "x86_amx"} {
		tp.byMnemonic[keyword] = func(*asm.Parser) ir.Type { return keywordType{keyword: keyword} }
	}
	return tp.byMnemonic
}

// nested reads a type within another, which must be valid in that role.
func (tp *typeParser) nested(p *asm.Parser, role string, valid func(ir.Type) bool) (t ir.Type) {
	pos := p.Pos()
	if read := tp.byMnemonic[p.PeekKeyword()]; read != nil {
		p.Keyword()
		p.Nested(func() { t = read(p) })
	} else {
		t = p.Type()
	}
	if !valid(t) {
		p.FailAt(pos, "%v cannot be %s", t, role)
	}
	return t
}

func parsePointer(p *asm.Parser) ir.Type {
	if !p.Accept("<") {
		return pointer
	}
	if p.AtType() {
		p.Fail("pointers no longer say what they point to; write !llvm.ptr")
	}
	pos, space := p.Pos(), p.Int()
	if space < 0 || space > math.MaxUint32 {
		p.FailAt(pos, "an address space must fit 32 bits")
	}
	p.Expect(">")
	return pointerType{space: uint32(space)}
}

func (tp *typeParser) array(p *asm.Parser) ir.Type {
	p.Expect("<")
	if p.At("?") {
		p.Fail("an array needs a fixed length")
	}
	n := p.Dimension()
	p.ExpectX()
	elem := tp.nested(p, "the element of an array", isStorable)
	p.Expect(">")
	return arrayType{length: n, elem: elem}
}

func (tp *typeParser) structure(p *asm.Parser) ir.Type {
	t := &structType{}
	p.Expect("<")
	if !p.AtString() {
		tp.fields(p, t)
		return ir.Unique(t)
	}
	pos, structs := p.Pos(), asm.DialectState[namedStructs](p, tp.dialect)
	t.name, t.named = p.StringLiteral(), true
	if slices.Contains(structs.open, t.name) {
		p.Expect(">")
		t.body = enclosingBody
		return ir.Unique(t)
	}
	if !p.Accept(",") {
		p.FailAt(pos, "a struct may leave out its fields only within itself")
	}
	if p.Accept("opaque") {
		p.Expect(">")
		t.body = opaqueBody
	} else {
		structs.open = append(structs.open, t.name)
		tp.fields(p, t)
		structs.open = structs.open[:len(structs.open)-1]
	}
	if earlier := structs.seen[t.name]; earlier != nil && !t.sameBody(earlier) {
		p.FailAt(pos, "this name was given to %v before", earlier)
	}
	if structs.seen == nil {
		structs.seen = map[string]*structType{}
	}
	structs.seen[t.name] = ir.Unique(t)
	return structs.seen[t.name]
}

func (tp *typeParser) fields(p *asm.Parser, t *structType) {
	t.packed = p.Accept("packed")
	p.List("(", ")", func() { t.fields = append(t.fields, tp.nested(p, "the field of a struct", isStorable)) })
	p.Expect(">")
}

func isResult(t ir.Type) bool    { return !ir.Is[*functionType](t) }
func isParameter(t ir.Type) bool { return isResult(t) && t != voidType }

func (tp *typeParser) function(p *asm.Parser) ir.Type {
	p.Expect("<")
	t := &functionType{result: tp.nested(p, "the result of a function", isResult)}
	p.List("(", ")", func() {
		if t.variadic {
			p.Fail("'...' must be the last parameter")
		}
		t.variadic = p.Accept("...")
		if !t.variadic {
			t.params = append(t.params, tp.nested(p, "the parameter of a function", isParameter))
		}
	})
	p.Expect(">")
	return ir.Unique(t)
}

func (tp *typeParser) target(p *asm.Parser) ir.Type {
	p.Expect("<")
	t := &targetType{name: p.StringLiteral()}
	for p.Accept(",") {
		if p.AtInt() || len(t.numbers) > 0 {
			t.numbers = append(t.numbers, p.Int())
		} else {
			t.types = append(t.types, tp.nested(p, "the parameter of a target's type", isResult))
		}
	}
	p.Expect(">")
	return ir.Unique(t)
}
