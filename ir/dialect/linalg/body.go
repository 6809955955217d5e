package linalg

import (
	"fmt"
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/complexes"
	"github.com/irexplorer/irexplorer/ir/dialect/maths"
)

var (
	unaryFunctions = []string{
		"exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square", "tanh", "erf",
	}
	binaryFunctions = []string{
		"add", "sub", "mul", "div", "div_unsigned", "max_signed", "min_signed", "max_unsigned", "min_unsigned", "powf",
	}
	casts    = &ir.Enum{Name: "linalg.type_fn", Cases: ir.Cases("cast_signed", "cast_unsigned")}
	castAttr = []ir.AttrSpec{{Name: "cast", Kind: casts.Kind(), Optional: true}}
)

// binaryOps has the op that computes each function, for each class of number that has it.
var binaryOps = map[string]struct{ float, integer, boolean, complex string }{
	"add":          {"arith.addf", "arith.addi", "arith.ori", "complex.add"},
	"sub":          {"arith.subf", "arith.subi", "", "complex.sub"},
	"mul":          {"arith.mulf", "arith.muli", "arith.andi", "complex.mul"},
	"div":          {"arith.divf", "arith.divsi", "", "complex.div"},
	"div_unsigned": {"", "arith.divui", "", ""},
	"max_signed":   {"arith.maximumf", "arith.maxsi", "arith.maxsi", ""},
	"min_signed":   {"arith.minimumf", "arith.minsi", "arith.minsi", ""},
	"max_unsigned": {"", "arith.maxui", "", ""},
	"min_unsigned": {"", "arith.minui", "", ""},
	"powf":         {"math.powf", "", "", ""},
}

var scalarOps = sync.OnceValue(func() *ir.Registry {
	return ir.NewRegistry(arith.Dialect(), maths.Dialect(), complexes.Dialect())
})

// A formula gives the element of a named op's output from the elements of all its operands, the output's last.
type formula func(b *builder, x []*ir.Value) *ir.Value

// A builder writes the body of a named op. After an error it goes on, and what it wrote is of no use.
type builder struct {
	block    *ir.Block
	unsigned bool
	// result is the type of the output's elements.
	result ir.Type
	err    error
}

// buildBody fills an empty region for operands of these types, of which there is at least one.
func buildBody(r *ir.Region, operands []ir.Type, unsigned bool, compute formula) error {
	b := &builder{block: ir.NewBlock(), unsigned: unsigned, result: elementOf(operands[len(operands)-1])}
	for _, t := range operands {
		b.block.AddArg(elementOf(t), ir.Unknown)
	}
	r.Append(b.block)
	result := compute(b, b.block.Args())
	b.block.Append(ir.NewOp(&ir.State{Def: yield, Operands: []*ir.Value{result}}))
	if b.err == nil && result.Type() != b.result {
		return fmt.Errorf("computes elements of type %v, but its output holds %v", result.Type(), b.result)
	}
	return b.err
}

func (b *builder) add(def *ir.OpDef, t ir.Type, operands []*ir.Value, attrs ...ir.NamedAttr) *ir.Value {
	op := ir.NewOp(&ir.State{Def: def, Types: []ir.Type{t}, Operands: operands, Attrs: attrs})
	b.block.Append(op)
	return op.Result(0)
}

func (b *builder) op(name string, t ir.Type, operands ...*ir.Value) *ir.Value {
	return b.add(scalarOps().Op(name), t, operands)
}

func (b *builder) constant(value ir.Attr) *ir.Value {
	return b.add(arith.Constant, ir.TypeOf(value), nil, ir.Named("value", value))
}

func (b *builder) refuse(v *ir.Value, format string, args ...any) *ir.Value {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
	return v
}

func (b *builder) unary(function string, x *ir.Value) *ir.Value {
	t := x.Type()
	if !ir.AnyFloat.Allows(t) {
		return b.refuse(x, "can take '%s' of floats only, not of %v", function, t)
	}
	switch function {
	case "abs":
		return b.op("math.absf", t, x)
	case "negf":
		return b.op("arith.negf", t, x)
	case "reciprocal":
		return b.op("arith.divf", t, b.constant(ir.FloatOf(t, 1)), x)
	case "square":
		return b.op("arith.mulf", t, x, x)
	}
	return b.op("math."+function, t, x)
}

func (b *builder) binary(function string, x, y *ir.Value) *ir.Value {
	name, t := "", x.Type()
	switch ops := binaryOps[function]; {
	case t != y.Type():
	case ir.AnyFloat.Allows(t):
		name = ops.float
	case t == ir.I1:
		name = ops.boolean
	case ir.IsSignlessInt(t):
		name = ops.integer
	case ir.Is[*ir.ComplexType](t):
		name = ops.complex
	}
	if name == "" {
		return b.refuse(x, "cannot take '%s' of %v and %v", function, t, y.Type())
	}
	return b.op(name, t, x, y)
}

// cast converts a number to the type of the output's elements.
func (b *builder) cast(x *ir.Value) *ir.Value { return b.convert(x, b.result) }

func (b *builder) convert(x *ir.Value, to ir.Type) *ir.Value {
	from, sign := x.Type(), "si"
	if b.unsigned {
		sign = "ui"
	}
	fromInt, toInt := ir.IsSignlessInt(from), ir.IsSignlessInt(to)
	fromFloat, toFloat := ir.AnyFloat.Allows(from), ir.AnyFloat.Allows(to)
	switch {
	case from == to:
		return x
	case ir.Is[*ir.ComplexType](to):
		return b.toComplex(x, to.(*ir.ComplexType))
	case from == ir.Index && toInt:
		return b.op("arith.index_cast", to, x)
	case fromFloat && toInt:
		return b.op("arith.fpto"+sign, to, x)
	case fromInt && toFloat:
		return b.op("arith."+sign+"tofp", to, x)
	case fromInt && toInt && ir.BitWidth(to) > ir.BitWidth(from):
		return b.op("arith.ext"+sign, to, x)
	case fromInt && toInt:
		return b.op("arith.trunci", to, x)
	case fromFloat && toFloat && ir.BitWidth(to) > ir.BitWidth(from):
		return b.op("arith.extf", to, x)
	case fromFloat && toFloat && ir.BitWidth(to) < ir.BitWidth(from):
		return b.op("arith.truncf", to, x)
	}
	return b.refuse(x, "cannot convert %v to %v", from, to)
}

func (b *builder) toComplex(x *ir.Value, to *ir.ComplexType) *ir.Value {
	if !ir.AnyFloat.Allows(to.Elem) {
		return b.refuse(x, "cannot convert %v to %v", x.Type(), to)
	}
	if from, ok := x.Type().(*ir.ComplexType); ok {
		re, im := b.op("complex.re", from.Elem, x), b.op("complex.im", from.Elem, x)
		return b.op("complex.create", to, b.convert(re, to.Elem), b.convert(im, to.Elem))
	}
	return b.op("complex.create", to, b.convert(x, to.Elem), b.constant(ir.FloatOf(to.Elem, 0)))
}

// arity is the number of arguments of a function of linalg.elementwise.
func arity(function string) int {
	switch {
	case function == "select":
		return 3
	case slices.Contains(unaryFunctions, function):
		return 1
	}
	return 2
}

func applying(function string) formula {
	return func(b *builder, x []*ir.Value) *ir.Value {
		switch arity(function) {
		case 1:
			return b.unary(function, x[0])
		case 2:
			return b.binary(function, x[0], x[1])
		}
		if x[0].Type() != ir.I1 || x[1].Type() != x[2].Type() {
			return b.refuse(x[1], "needs a condition of type i1, and two choices of one type")
		}
		return b.op("arith.select", x[1].Type(), x[:3]...)
	}
}

func converted(b *builder, x []*ir.Value) *ir.Value { return b.cast(x[0]) }

func multiplyAdd(b *builder, x []*ir.Value) *ir.Value {
	return b.binary("add", x[2], b.binary("mul", b.cast(x[0]), b.cast(x[1])))
}

// quantized is multiplyAdd after each factor's zero point is subtracted.
func quantized(b *builder, x []*ir.Value) *ir.Value {
	lhs := b.binary("sub", b.cast(x[0]), b.cast(x[2]))
	rhs := b.binary("sub", b.cast(x[1]), b.cast(x[3]))
	return b.binary("add", x[4], b.binary("mul", lhs, rhs))
}

// pooling combines a window, of which the second operand gives only the shape.
func pooling(function string) formula {
	return func(b *builder, x []*ir.Value) *ir.Value {
		b.unsigned = function == "max_unsigned" || function == "min_unsigned"
		return b.binary(function, x[2], b.cast(x[0]))
	}
}

// random takes two steps of a linear congruential generator, one for each subscript, and scales to a range.
func random(b *builder, x []*ir.Value) *ir.Value {
	low, high, seed := x[0], x[1], x[2]
	number := func(n int64, t ir.Type) *ir.Value { return b.convert(b.constant(ir.IntOf(ir.I64, n)), t) }
	counter := func(loop int64) *ir.Value {
		return b.convert(b.add(index, ir.Index, nil, ir.Named("dim", ir.IntOf(ir.I64, loop))), ir.I32)
	}
	step := func(state, subscript *ir.Value) *ir.Value {
		product := b.binary("mul", b.binary("add", subscript, state), number(1103515245, ir.I32))
		return b.binary("add", product, number(12345, ir.I32))
	}
	offset := number(2147483647, ir.F64)
	column, row := counter(1), counter(0)
	drawn := b.binary("add", offset, b.convert(step(step(seed, row), column), ir.F64))
	scale := b.binary("mul", b.binary("sub", high, low), b.constant(ir.FloatOf(ir.F64, 2.3283064e-10)))
	return b.cast(b.binary("add", b.binary("mul", drawn, scale), low))
}
