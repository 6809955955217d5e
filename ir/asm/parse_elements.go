package asm

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/blob"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
)

// A literal is the inside of dense<...>. Its type comes after it, so it is read twice: for its shape, then its values.
type literal struct {
	start  lexer
	shape  []int64 // nil for a lone element
	tokens int     // how many numbers, booleans and strings it has
}

func (p *Parser) literal() literal {
	l := literal{start: p.lexer}
	l.shape = p.literalShape(&l)
	return l
}

func (p *Parser) literalShape(l *literal) []int64 {
	if !p.At("[") {
		p.skipElement(l)
		return nil
	}
	p.enter()
	var inner []int64
	size := int64(0)
	p.List("[", "]", func() {
		shape := p.literalShape(l)
		if size++; size > 1 && !slices.Equal(shape, inner) {
			p.Fail("the elements of this list differ in shape")
		}
		inner = shape
	})
	p.leave()
	return append([]int64{size}, inner...)
}

func (p *Parser) skipElement(l *literal) {
	switch {
	case p.Accept("("):
		p.enter()
		p.skipElement(l)
		p.Expect(",")
		p.skipElement(l)
		p.Expect(")")
		p.leave()
		return
	case p.At("true") || p.At("false") || p.AtString():
		p.advance()
	case p.AtInt() || p.tok.kind == tokFloat:
		p.number()
	default:
		p.Fail("expected a number, boolean or string, found %s", p.found())
	}
	l.tokens++
}

// elementsType reads the type that follows a literal, unless it is known.
func (p *Parser) elementsType(start Pos, t ir.Type) ir.ShapedType {
	if t == nil {
		p.Expect(":")
		t = p.Type()
	}
	shaped, ok := t.(ir.ShapedType)
	if !ok || !shaped.Dims().IsStatic() {
		fail(start, "elements need a type of static shape, not %v", t)
	}
	return shaped
}

func (p *Parser) denseAttr(start Pos, known ir.Type) ir.Attr {
	var l literal
	if p.Expect("<"); !p.At(">") {
		l = p.literal()
	}
	p.Expect(">")
	return p.elements(l, start, p.elementsType(start, known), true)
}

func (p *Parser) elements(l literal, start Pos, t ir.ShapedType, allowHex bool) *ir.DenseElements {
	dims := t.Dims()
	isNumber := ir.ElementBytes(dims.Elem) >= 0
	if allowHex && isNumber && l.start.tok.kind == tokString {
		return p.hexElements(l.start.tok, t)
	}
	scalar, parts := dims.Elem, int64(1)
	if c, ok := scalar.(*ir.ComplexType); ok {
		scalar, parts = c.Elem, 2
	}
	switch isSplat := l.shape == nil && int64(l.tokens) == parts; {
	case l.shape != nil && !slices.Equal(l.shape, dims.Shape):
		fail(start, "the literal has the shape %v, but its type is %v", l.shape, t)
	case !isSplat && int64(l.tokens) != dims.NumElements()*parts:
		fail(start, "the literal has %d values, which do not fill %v", l.tokens, t)
	}
	// A number of a wide type takes far more room than its text.
	p.expansion.bytes += l.tokens * max(ir.ElementBytes(scalar)-8, 0)
	if max(p.expansion.bytes, l.tokens*ir.ElementBytes(scalar)) > p.config.MaxInput {
		fail(start, "these elements take more than the input limit of %d bytes (--max-input)", p.config.MaxInput)
	}
	after := p.lexer
	defer func() { p.lexer = after }()
	p.lexer = l.start
	var data []byte
	var texts []ir.Attr
	for range l.tokens {
		for p.tok.kind == tokPunctuation && !p.At("-") {
			p.advance()
		}
		switch {
		case isNumber:
			p.meter.Spend(ir.ElementBytes(scalar))
			data = ir.AppendElement(data, p.scalar(scalar))
		case p.AtString():
			texts = append(texts, ir.String(p.StringLiteral()))
		default:
			p.Fail("expected a string as an element of %v, found %s", t, p.found())
		}
	}
	if !isNumber {
		return ir.Dense(t, texts...)
	}
	return ir.DenseFromBytes(t, string(data))
}

// scalar reads a number or boolean of a known type.
func (p *Parser) scalar(t ir.Type) ir.Attr {
	switch truth := p.At("true"); {
	case (truth || p.At("false")) && ir.BitWidth(t) == 1:
		if p.advance(); truth {
			return ir.IntOf(t, 1)
		}
		return ir.IntOf(t, 0)
	case !p.AtInt() && p.tok.kind != tokFloat:
		p.Fail("expected a value of type %v, found %s", t, p.found())
	}
	return p.number().as(t)
}

// hexDigits returns what follows the 0x of a string literal, in upper case. Digits that are so already are not copied.
func (p *Parser) hexDigits(tok token) string {
	digits, prefixed := strings.CutPrefix(unquote(tok.text), "0x")
	digits = p.unfold(digits)
	classes := commonClasses(digits)
	if blob.IsShort(digits) {
		fail(tok.pos, "this constant is in the short form of a diff; `explorer show` and Export give it in full")
	}
	if !prefixed || len(digits)%2 != 0 || classes&isHexDigit == 0 {
		fail(tok.pos, "expected a string of hex digits that starts with 0x")
	}
	if classes&isUpperHex == 0 {
		return strings.ToUpper(digits)
	}
	return digits
}

// unfold returns the digits that a short form stands for, and any other text as it is.
func (p *Parser) unfold(short string) string {
	if p.config.Constant == nil {
		return short
	}
	digits, ok := p.config.Constant(short)
	if !ok {
		return short
	}
	p.meter.Spend(len(digits) / 64) // It takes no memory, but time.
	if p.expansion.bytes += len(digits); p.expansion.bytes > p.config.MaxInput {
		p.Fail("the constants take more than the input limit of %d bytes (--max-input)", p.config.MaxInput)
	}
	return digits
}

func (p *Parser) hexElements(tok token, t ir.ShapedType) *ir.DenseElements {
	digits, dims := p.hexDigits(tok), t.Dims()
	length, n, size := int64(len(digits)/2), dims.NumElements(), int64(ir.ElementBytes(dims.Elem))
	if ir.BitWidth(dims.Elem) != 1 {
		if length != size && (size == 0 || length%size != 0 || length/size != n) {
			fail(tok.pos, "%d bytes do not fill %v", length, t)
		}
		return ir.DenseFromHex(t, digits)
	}
	// Eight booleans share a byte.
	if digits == "00" || digits == "FF" {
		n = 1
	} else if (n-1)/8+1 != length {
		fail(tok.pos, "%d bytes do not fill %v", length, t)
	}
	packed, _ := hex.DecodeString(digits)
	bits := make([]byte, n)
	for i := range bits {
		bits[i] = packed[i/8] >> (i % 8) & 1
	}
	return ir.DenseFromBytes(t, string(bits))
}

func (p *Parser) sparseAttr(start Pos, known ir.Type) ir.Attr {
	var indices, values literal
	p.Expect("<")
	empty := p.At(">")
	if !empty {
		indices = p.literal()
		p.Expect(",")
		values = p.literal()
	}
	p.Expect(">")
	t := p.elementsType(start, known)
	dims := t.Dims()
	indexShape := []int64{1, int64(dims.Rank())}
	if empty {
		indexShape[0] = 0
	} else if indices.shape != nil {
		indexShape = indices.shape
	}
	valueShape := indexShape[:1]
	if values.shape != nil {
		valueShape = values.shape
	}
	sparse := ir.SparseElements{
		Type:    t,
		Indices: p.elements(indices, start, ir.Tensor(indexShape, ir.I64, nil), false),
		Values:  p.elements(values, start, ir.Tensor(valueShape, dims.Elem, nil), true),
	}
	perIndex := len(indexShape) == 2 && indexShape[1] == int64(dims.Rank()) || len(indexShape) == 1 && dims.Rank() == 1
	if !perIndex || !slices.Equal(valueShape, indexShape[:1]) {
		fail(start, "indices of shape %v and values of shape %v do not go with %v", indexShape, valueShape, t)
	}
	for i, index := range ir.IntsOf(sparse.Indices) {
		if index < 0 || index >= dims.Shape[i%dims.Rank()] {
			fail(start, "sparse index %d lies outside %v", i/dims.Rank(), t)
		}
	}
	return sparse
}

func (p *Parser) resourceAttr(start Pos, known ir.Type) ir.Attr {
	p.Expect("<")
	if p.tok.kind != tokWord && !p.AtString() {
		p.Fail("expected the name of a resource, found %s", p.found())
	}
	resource := p.resource(p.KeywordOrString())
	if p.Expect(">"); known == nil {
		p.Expect(":")
		known = p.Type()
	}
	shaped, ok := known.(ir.ShapedType)
	if !ok {
		fail(start, "a dense resource needs a shaped type, not %v", known)
	}
	return ir.ResourceElements{Type: shaped, Resource: resource}
}

func (p *Parser) resource(name string) *ir.Resource {
	if p.resources[name] == nil {
		p.resources[name] = &ir.Resource{Name: name}
	}
	return p.resources[name]
}

func (p *Parser) denseArrayAttr(Pos, ir.Type) ir.Attr {
	p.Expect("<")
	elem := p.elementType("a dense array", func(t ir.Type) bool {
		width := ir.BitWidth(t)
		return ir.IsScalar(t) && t != ir.Index && (width == 1 || width%8 == 0) && (width <= 64 ||
			ir.Is[*ir.FloatType](t))
	})
	var array denseArray
	if !p.At(">") {
		p.Expect(":")
		p.Commas(func() { array.read(p, elem) })
	}
	p.Expect(">")
	return array.attr(elem)
}

type denseArray struct {
	ints   []int64
	floats []apfloat.Float
}

func (a *denseArray) read(p *Parser, elem ir.Type) {
	if ir.BitWidth(elem) == 1 && p.AtInt() {
		p.Fail("expected true or false, found %s", p.found())
	}
	switch value := p.scalar(elem).(type) {
	case ir.FloatAttr:
		a.floats = append(a.floats, value.Value)
	case ir.IntAttr:
		if ir.BitWidth(elem) == 1 {
			a.ints = append(a.ints, int64(value.Value.Uint64()))
		} else {
			a.ints = append(a.ints, value.Int64())
		}
	}
}

func (a *denseArray) attr(elem ir.Type) ir.Attr {
	if a.floats != nil {
		return ir.DenseFloats(elem, a.floats)
	}
	return ir.DenseInts(elem, a.ints)
}
