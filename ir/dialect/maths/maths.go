// Package maths is the math dialect: functions beyond basic arithmetic. Go's own package has the shorter name.
package maths

import (
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Dialect returns the math dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "math", Materialize: arith.Materialize}
	addIntegers(d)
	addExact(d)
	addFunctions(d)
	defineMeanings(d)
	return d
})

var (
	intLike   = ir.Like(ir.SignlessIntOrIndex)
	floatLike = ir.Like(ir.AnyFloat)
	folds     = rewrite.Folds(scalar.FoldConstants)
)

// declare returns an elementwise op whose operands and result have one type.
func declare(name, summary string, kind ir.TypeKind, operands ...string) *ir.OpDef {
	def := &ir.OpDef{
		Name: "math." + name, Summary: summary, Results: []ir.ValueSpec{ir.One("result", kind)},
		Traits: ir.Pure | ir.Elementwise | ir.SameOperandAndResultTypes,
		Format: "$" + strings.Join(operands, " `,` $") + " attr-dict `:` type($result)",
	}
	for _, operand := range operands {
		def.Operands = append(def.Operands, ir.One(operand, kind))
	}
	return def
}

// floatOp is declare for an op on floats, which has fastmath flags.
func floatOp(name, summary string, operands ...string) *ir.OpDef {
	def := declare(name, summary, floatLike, operands...)
	def.Attrs = []ir.AttrSpec{{Name: "fastmath", Kind: arith.FastMath.Kind(), Default: arith.FastMath.Attr(0)}}
	def.Format = strings.Replace(def.Format, "attr-dict", fastMathFormat, 1)
	return def
}

const fastMathFormat = "(`fastmath` `` $fastmath^)? attr-dict"

// retyped gives an op its own rules for types, and the syntax that goes with them.
func retyped(def *ir.OpDef, format string, rules ...ir.TypeRule) *ir.OpDef {
	def.Traits &^= ir.SameOperandAndResultTypes
	def.Format, def.TypeRules = format, rules
	return def
}

func addIntegers(d *ir.Dialect) {
	unary := func(name, summary string, compute func(apint.Int) apint.Int) {
		d.Add(declare(name, summary, intLike, "operand"), folds,
			scalar.Means(scalar.Resize(func(x apint.Int, _ int) apint.Int { return compute(x) })))
	}
	count := func(name, summary string, count func(apint.Int) int) {
		unary(name, summary, func(x apint.Int) apint.Int { return apint.New(x.Width(), int64(count(x))) })
	}
	unary("absi", "The absolute value of an integer.", apint.Int.Abs)
	count("ctlz", "Counts the zero bits above the highest one.", apint.Int.LeadingZeros)
	count("cttz", "Counts the zero bits below the lowest one.", apint.Int.TrailingZeros)
	count("ctpop", "Counts the bits that are set.", apint.Int.OnesCount)
	d.Add(declare("ipowi", "Raises a signed integer to a signed power.", intLike, "lhs", "rhs"), folds,
		scalar.Means(integerPower))
}

var zeroToNegativePower = &scalar.Fault{Reason: "it raises 0 to a negative power"}

func integerPower(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
	base, exponent := scalar.Int(in[0]), scalar.Int(in[1])
	power := apint.New(base.Width(), 1)
	switch {
	case !exponent.IsNegative():
	case base.IsZero():
		return nil, zeroToNegativePower
	case base.IsOne() || base.IsAllOnes():
		exponent = exponent.And(power)
	default:
		return scalar.IntResult(op, apint.New(base.Width(), 0)), nil
	}
	for ; !exponent.IsZero(); base, exponent = base.Mul(base), exponent.ShiftRightUnsigned(1) {
		if exponent.Bit(0) {
			power = power.Mul(base)
		}
	}
	return scalar.IntResult(op, power), nil
}

func floats(compute func(x []apfloat.Float) apfloat.Float) scalar.Func {
	return func(_ *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
		return ir.FloatAttr{Value: compute(lists.Map(in, scalar.Float))}, nil
	}
}

// addExact adds the ops on floats that have one right answer in every format.
func addExact(d *ir.Dialect) {
	d.Add(floatOp("absf", "The absolute value of a float.", "operand"), folds,
		scalar.Means(scalar.Unary(apfloat.Float.Abs)))
	d.Add(floatOp("copysign", "The first float with the sign of the second.", "lhs", "rhs"), folds,
		scalar.Means(scalar.Floats(apfloat.Float.CopySign)))
	d.Add(floatOp("fma", "Multiplies and adds, rounding once.", "a", "b", "c"),
		scalar.Means(floats(func(x []apfloat.Float) apfloat.Float { return x[0].FMA(x[1], x[2]) })))
	clamp := floatOp("clampf", "Limits a float to a range.", "value", "min", "max")
	clamp.Format = "$value `to` ` ` `[` $min `,` $max `]` " + fastMathFormat + " `:` type($result)"
	d.Add(clamp, scalar.Means(floats(func(x []apfloat.Float) apfloat.Float {
		return x[0].Minimum(x[2]).Maximum(x[1])
	})))

	round := func(name, summary string, mode apfloat.Rounding, folds ir.Attachment) {
		d.Add(floatOp(name, summary, "operand"), folds,
			scalar.Means(scalar.Unary(func(x apfloat.Float) apfloat.Float { return x.RoundToIntegral(mode) })))
	}
	round("ceil", "Rounds up to a whole number.", apfloat.Upward, folds)
	round("floor", "Rounds down to a whole number.", apfloat.Downward, folds)
	round("round", "Rounds to the nearest whole number, halves away from zero.", apfloat.NearestAway, foldsFrom(nil))
	round("roundeven", "Rounds to the nearest whole number, halves to the even one.", apfloat.NearestEven,
		foldsFrom(nil))
	round("trunc", "Rounds towards zero to a whole number.", apfloat.TowardZero, foldsFrom(nil))

	classify := func(name, class string, test func(apfloat.Float) bool) {
		def := retyped(floatOp(name, "Tells whether a float is "+class+".", "operand"),
			"$operand attr-dict `:` type($operand)",
			ir.TypeRule{From: "operand", To: "result", Derive: arith.BoolsLike})
		def.Results[0].Type = ir.Like(ir.BoolOnly)
		d.Add(def, folds, scalar.Means(func(_ *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
			return ir.Bool(test(scalar.Float(in[0]))), nil
		}))
	}
	classify("isfinite", "neither infinite nor NaN", apfloat.Float.IsFinite)
	classify("isinf", "infinite", apfloat.Float.IsInf)
	classify("isnan", "NaN", apfloat.Float.IsNaN)
	classify("isnormal", "finite, and neither zero nor subnormal", apfloat.Float.IsNormal)
}
