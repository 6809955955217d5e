package asm

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
)

// Type reads a type.
func (p *Parser) Type() ir.Type {
	if p.At("(") {
		p.enter()
		defer p.leave()
		inputs := p.parenthesizedTypes()
		p.Expect("->")
		return ir.Function(inputs, p.resultTypes())
	}
	return p.nonFunctionType()
}

// Types reads one or more types with commas between.
func (p *Parser) Types() []ir.Type { return p.appendTypes(nil) }

func (p *Parser) appendTypes(types []ir.Type) []ir.Type {
	for more := true; more; more = p.Accept(",") {
		types = append(types, p.Type())
	}
	return types
}

// ArrowTypes reads -> type or -> (types) if an arrow comes next.
func (p *Parser) ArrowTypes() []ir.Type {
	if !p.Accept("->") {
		return nil
	}
	return p.resultTypes()
}

// TypeOf reads a type that must be a T, which the description names.
func TypeOf[T ir.Type](p *Parser, description string) T {
	pos := p.Pos()
	t := p.Type()
	if !ir.Is[T](t) {
		fail(pos, "expected %s, found %v", description, t)
	}
	return t.(T)
}

func (p *Parser) parenthesizedTypes() []ir.Type {
	var types []ir.Type
	p.List("(", ")", func() { types = append(types, p.Type()) })
	return types
}

func (p *Parser) resultTypes() []ir.Type {
	if p.At("(") {
		return p.parenthesizedTypes()
	}
	return []ir.Type{p.nonFunctionType()}
}

// AtType reports whether a type comes next.
func (p *Parser) AtType() bool {
	switch p.tok.text {
	case "(", "vector", "tensor", "memref", "complex", "tuple":
		return true
	}
	return p.tok.kind == tokBang || p.tok.kind == tokWord && p.scalarType() != nil
}

// scalarType returns the type that the next word names, or nil.
func (p *Parser) scalarType() ir.Type {
	word := p.tok.text
	switch word {
	case "i32":
		return ir.I32
	case "f32":
		return ir.F32
	case "index":
		return ir.Index
	case "none":
		return ir.None
	}
	for sign, prefix := range [...]string{ir.Signless: "i", ir.Signed: "si", ir.Unsigned: "ui"} {
		if digits, ok := strings.CutPrefix(word, prefix); ok && digits != "" &&
			strings.Trim(digits, "0123456789") == "" {
			width, err := strconv.Atoi(digits)
			if err != nil || width > ir.MaxIntWidth {
				p.Fail("an integer type has at most %d bits", ir.MaxIntWidth)
			}
			return ir.IntWithSign(width, ir.Signedness(sign))
		}
	}
	if format, ok := apfloat.FormatNamed(word); ok {
		return ir.Float(format)
	}
	return nil
}

func (p *Parser) nonFunctionType() ir.Type {
	switch p.tok.text {
	case "vector", "tensor", "memref", "complex", "tuple":
		return p.cachedType()
	}
	if p.tok.kind == tokBang {
		return p.dialectType()
	}
	var t ir.Type
	if p.tok.kind == tokWord {
		t = p.scalarType()
	}
	if t == nil {
		p.Missing("a type")
	}
	p.advance()
	return t
}

// cachedType reads a type with parameters. A module spells the same few many times, so a short type that ends at its
// first > is looked up by its text.
func (p *Parser) cachedType() ir.Type {
	const longest = 48
	start := p.tok.pos
	ahead := p.src[start.offset:min(int(start.offset)+longest, len(p.src))]
	spelling := ahead[:strings.IndexByte(ahead, '>')+1]
	if t := p.typeCache[spelling]; t != nil {
		p.resumeAt(start.plus(len(spelling)))
		return t
	}
	t := p.parametricType()
	if p.prevEnd == start.plus(len(spelling)) && !strings.ContainsAny(spelling, "#!") {
		p.typeCache[spelling] = t
	}
	return t
}

func (p *Parser) parametricType() (t ir.Type) {
	p.enter()
	start, keyword := p.Pos(), p.Keyword()
	p.Expect("<")
	switch keyword {
	case "vector":
		t = p.vectorType(start)
	case "tensor":
		t = p.tensorType()
	case "memref":
		t = p.memRefType(start)
	case "complex":
		t = ir.Complex(p.elementType("a complex number", func(t ir.Type) bool {
			return ir.IsScalar(t) && t != ir.Index
		}))
	default:
		if t = ir.Tuple(); !p.At(">") {
			t = ir.Tuple(p.Types()...)
		}
	}
	p.Expect(">")
	p.leave()
	return t
}

func (p *Parser) elementType(container string, valid func(ir.Type) bool) ir.Type {
	pos := p.Pos()
	t := p.Type()
	if !valid(t) {
		fail(pos, "%v cannot be the element type of %s", t, container)
	}
	return t
}

func isBuiltinType(t ir.Type) bool {
	switch t.(type) {
	case *ir.IntType, *ir.IndexType, *ir.FloatType, *ir.NoneType, *ir.ComplexType, *ir.TupleType, *ir.FunctionType,
		ir.ShapedType:
		return true
	}
	return false
}

func (p *Parser) vectorType(start Pos) ir.Type {
	var shape []int64
	var scalable []bool
	for p.tok.kind == tokInteger || p.At("[") {
		scalable = append(scalable, p.Accept("["))
		shape = append(shape, p.dimension())
		if scalable[len(scalable)-1] {
			p.Expect("]")
		}
		p.ExpectX()
	}
	elem := p.elementType("a vector", func(t ir.Type) bool { return ir.IsScalar(t) || !isBuiltinType(t) })
	if slices.Contains(shape, 0) {
		fail(start, "the sizes of a vector must be positive")
	}
	return ir.ScalableVector(shape, scalable, elem)
}

// shape reads *x, or sizes each followed by x.
func (p *Parser) shape() (shape []int64, unranked bool) {
	if p.Accept("*") {
		p.ExpectX()
		return nil, true
	}
	for p.tok.kind == tokInteger || p.At("?") {
		shape = append(shape, p.Dimension())
		p.ExpectX()
	}
	return shape, false
}

// Dimension reads one size of a shape like 4x?x8: a number, or ? for [ir.Dynamic].
func (p *Parser) Dimension() int64 {
	if p.Accept("?") {
		return ir.Dynamic
	}
	return p.dimension()
}

func (p *Parser) dimension() int64 {
	if p.tok.kind == tokInteger && strings.HasPrefix(p.tok.text, "0x") { // As in 0xf32.
		p.resumeAt(p.tok.pos.plus(1))
		return 0
	}
	n, ok := parseUint(p.tok.text)
	if p.tok.kind != tokInteger || !ok || n > math.MaxInt64 {
		p.Fail("expected a size, found %s", p.found())
	}
	p.advance()
	return int64(n)
}

// ExpectX consumes the x between the sizes of a shape, which may be the start of a longer word.
func (p *Parser) ExpectX() {
	if p.tok.kind != tokWord || p.tok.text[0] != 'x' {
		p.Missing("'x'")
	}
	p.resumeAt(p.tok.pos.plus(1))
}

func isTensorElement(t ir.Type) bool {
	return ir.IsScalar(t) || ir.Is[*ir.ComplexType](t) || ir.Is[*ir.VectorType](t) || !isBuiltinType(t)
}

func (p *Parser) tensorType() ir.Type {
	shape, unranked := p.shape()
	elem := p.elementType("a tensor", isTensorElement)
	var encoding ir.Attr
	if p.Accept(",") && !p.At(">") {
		encoding = p.Attr()
	}
	if !unranked {
		return ir.Tensor(shape, elem, encoding)
	}
	if encoding != nil {
		p.Fail("an unranked tensor has no encoding")
	}
	return ir.UnrankedTensor(elem)
}

func (p *Parser) memRefType(start Pos) ir.Type {
	shape, unranked := p.shape()
	elem := p.elementType("a memref", func(t ir.Type) bool { return isTensorElement(t) || ir.Is[*ir.MemRefType](t) })
	var layout, space ir.Attr
	for p.Accept(",") {
		pos, a := p.Pos(), p.Attr()
		rank, isLayout := layoutRank(a)
		switch {
		case space != nil:
			fail(pos, "the memory space comes last in a memref type, and once")
		case !isLayout && !isMemorySpace(a):
			fail(start, "%v cannot be a memory space", a)
		case !isLayout:
			space = a
		case unranked:
			fail(pos, "an unranked memref has no layout")
		case rank != len(shape):
			fail(start, "the layout is for %d dimensions, but the memref has %d", rank, len(shape))
		default:
			layout = a
		}
	}
	if unranked {
		return ir.UnrankedMemRef(elem, space)
	}
	return ir.MemRef(shape, elem, layout, space)
}

func layoutRank(a ir.Attr) (rank int, isLayout bool) {
	switch a := a.(type) {
	case ir.MapAttr:
		return a.Map.NumDims(), true
	case *ir.StridedLayout:
		return len(a.Strides), true
	}
	return 0, false
}

func isMemorySpace(a ir.Attr) bool {
	switch a.(type) {
	case ir.IntAttr, ir.StringAttr, *ir.DictAttr, ir.OpaqueAttr, ir.DialectAttr:
		return true
	}
	return false
}
