// Package complexes is the complex dialect: numbers with a real and an imaginary part. This file declares the ops,
// numbers.go computes them, and rules.go simplifies them.
package complexes

import (
	"errors"
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

// Dialect returns the complex dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "complex", Materialize: materialize}
	asm.AttrSyntax.AttachTo(d, map[string]func(*asm.Parser) ir.Attr{"number": parseNumber})
	d.Add(constant, asm.NamedResults("cst"))
	for _, def := range []*ir.OpDef{
		create, re, im, bitcast, add, sub, mul, div, neg, conj, exp, log,
		part("abs", "The distance of a number from zero."),
		part("angle", "The angle of a number from the real axis."),
		binary("pow", "Raises a number to a complex power."),
		binary("atan2", "The arc tangent of a quotient."),
		powi,
		unary("expm1", "The exponential, less one."),
		unary("log1p", "The natural logarithm of one more than a number."),
		unary("sqrt", "The square root."),
		unary("rsqrt", "One over the square root."),
		unary("sign", "A number divided by its distance from zero."),
		unary("sin", "The sine."),
		unary("cos", "The cosine."),
		unary("tan", "The tangent."),
		unary("tanh", "The hyperbolic tangent."),
		comparison("eq", "Tells whether both parts of two numbers are equal."),
		comparison("neq", "Tells whether two numbers differ in either part."),
	} {
		d.Add(def)
	}
	attachRules()
	defineMeanings(d)
	return d
})

var (
	re   = part("re", "The real part.")
	im   = part("im", "The imaginary part.")
	add  = binary("add", "Adds two numbers.")
	sub  = binary("sub", "Subtracts two numbers.")
	mul  = binary("mul", "Multiplies two numbers.")
	div  = binary("div", "Divides two numbers.")
	neg  = unary("neg", "Negates both parts.")
	conj = unary("conj", "Negates the imaginary part.")
	exp  = unary("exp", "The exponential.")
	log  = unary("log", "The natural logarithm.")
)

func partType(t ir.Type) ir.Type {
	if c, ok := t.(*ir.ComplexType); ok {
		return c.Elem
	}
	return nil
}

var (
	complexKind = ir.TypeKind{Name: "a complex number of floats", Accepts: func(t ir.Type) bool {
		return ir.Is[*ir.FloatType](partType(t))
	}}
	twoOperands = []ir.ValueSpec{ir.One("lhs", complexKind), ir.One("rhs", complexKind)}
	oneResult   = []ir.ValueSpec{ir.One("result", complexKind)}
	fastMath    = []ir.AttrSpec{{Name: "fastmath", Kind: arith.FastMath.Kind(), Default: arith.FastMath.Attr(0)}}
)

const flagsFormat = " (`fastmath` `` $fastmath^)? attr-dict `:` "

func unary(name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: "complex." + name, Summary: summary, Attrs: fastMath, Traits: ir.Pure | ir.SameOperandAndResultTypes,
		Operands: []ir.ValueSpec{ir.One("complex", complexKind)}, Results: oneResult,
		Format: "$complex" + flagsFormat + "type($complex)",
	}
}

func binary(name, summary string) *ir.OpDef {
	def := unary(name, summary)
	def.Operands, def.Format = twoOperands, "$lhs `,` $rhs"+flagsFormat+"type($result)"
	return def
}

// part declares an op that gives a float.
func part(name, summary string) *ir.OpDef {
	def := unary(name, summary)
	def.Traits, def.Results = ir.Pure, []ir.ValueSpec{ir.One("result", ir.AnyFloat)}
	def.TypeRules = []ir.TypeRule{{From: "complex", To: "result", Derive: partType}}
	return def
}

func comparison(name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: "complex." + name, Summary: summary, Traits: ir.Pure, TypeRules: ir.SameType("lhs", "rhs"),
		Operands: twoOperands, Results: []ir.ValueSpec{ir.One("result", ir.BoolOnly)},
		Format: "$lhs `,` $rhs attr-dict `:` type($lhs)",
	}
}

var powi = &ir.OpDef{
	Name:      "complex.powi",
	Summary:   "Raises a number to a whole power.",
	Operands:  []ir.ValueSpec{ir.One("lhs", complexKind), ir.One("rhs", ir.SignlessInt)},
	Results:   oneResult,
	Attrs:     []ir.AttrSpec{{Name: "fastmath", Kind: arith.FastMath.Kind(), Optional: true}},
	Traits:    ir.Pure,
	TypeRules: ir.SameType("lhs", "result"),
	Format:    "$lhs `,` $rhs" + flagsFormat + "type($result) `,` type($rhs)",
}

var create = &ir.OpDef{
	Name:     "complex.create",
	Summary:  "Makes a number of its two parts.",
	Operands: []ir.ValueSpec{ir.One("real", ir.AnyFloat), ir.One("imaginary", ir.AnyFloat)},
	Results:  oneResult,
	Traits:   ir.Pure,
	TypeRules: []ir.TypeRule{
		{From: "result", To: "real", Derive: partType}, {From: "result", To: "imaginary", Derive: partType},
	},
	Format: "$real `,` $imaginary attr-dict `:` type($result)",
}

var constant = &ir.OpDef{
	Name:     "complex.constant",
	Summary:  "A constant, as its two parts.",
	Results:  []ir.ValueSpec{ir.One("result", ir.TypeOfKind[*ir.ComplexType]("a complex number"))},
	Attrs:    []ir.AttrSpec{{Name: "value", Kind: ir.ArrayKind(ir.AnyAttr)}},
	Traits:   ir.Pure,
	Format:   "$value attr-dict `:` type($result)",
	Constant: func(op *ir.Op) ir.Attr { return op.Attr("value") },
	Verify: func(op *ir.Op) error {
		return require.That(isConstantOf(op.Attr("value"), op.Type()),
			"needs two numbers of type %v, not %v", partType(op.Type()), op.Attr("value"))
	},
}

func isConstantOf(value ir.Attr, t ir.Type) bool {
	parts, ok := value.(*ir.ArrayAttr)
	if !ok || len(parts.Elems) != 2 || partType(t) == nil {
		return false
	}
	isPart := func(a ir.Attr) bool {
		return (ir.Is[ir.FloatAttr](a) || ir.Is[ir.IntAttr](a)) && ir.TypeOf(a) == partType(t)
	}
	return isPart(parts.Elems[0]) && isPart(parts.Elems[1])
}

func materialize(value ir.Attr, t ir.Type) *ir.State {
	if !isConstantOf(value, t) {
		return arith.Materialize(value, t)
	}
	return &ir.State{Def: constant, Types: []ir.Type{t}, Attrs: []ir.NamedAttr{ir.Named("value", value)}}
}

var bitcast = &ir.OpDef{
	Name:     "complex.bitcast",
	Summary:  "The bits of a complex number as one number, or the reverse.",
	Operands: []ir.ValueSpec{ir.One("operand", ir.AnyType)},
	Results:  []ir.ValueSpec{ir.One("result", ir.AnyType)},
	Traits:   ir.Pure,
	Format:   "$operand attr-dict `:` type($operand) `to` type($result)",
	Verify: func(op *ir.Op) error {
		pair, whole := op.Named("operand").Type(), op.Type()
		if pair == whole {
			return nil
		}
		if partType(pair) == nil {
			pair, whole = whole, pair
		}
		if partType(pair) == nil || !ir.IsScalar(whole) || whole == ir.Index {
			return errors.New("needs a complex number on one side, and an integer or a float on the other")
		}
		return require.That(2*ir.BitWidth(partType(pair)) == ir.BitWidth(whole),
			"needs types of one width, not %v and %v", pair, whole)
	},
}

// numberAttr is #complex.number<:f32 1.0, 0.0>.
type numberAttr struct {
	ir.AttrBase
	re, im ir.FloatAttr
}

func (n numberAttr) ValueType() ir.Type { return ir.Complex(ir.TypeOf(n.re)) }
func (n numberAttr) String() string     { return ir.Sprint(n) }

func (n numberAttr) Print(w *ir.Text) {
	digits := func(x ir.FloatAttr) string {
		text, _, _ := strings.Cut(x.String(), " : ")
		return text
	}
	w.Printf("#complex.number<:%v %v, %v> : %v", ir.TypeOf(n.re), digits(n.re), digits(n.im), n.ValueType())
}

func parseNumber(p *asm.Parser) ir.Attr {
	p.Expect("<", ":")
	t := asm.TypeOf[*ir.FloatType](p, "a float type")
	read := func() ir.FloatAttr {
		x, ok := p.AttrOfType(t).(ir.FloatAttr)
		if !ok {
			p.Fail("expected a float before this")
		}
		return x
	}
	n := numberAttr{re: read()}
	p.Expect(",")
	n.im = read()
	p.Expect(">")
	if p.Accept(":") && p.Type() != n.ValueType() {
		p.Missing("the type " + n.ValueType().String())
	}
	return n
}
