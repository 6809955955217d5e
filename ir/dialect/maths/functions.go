package maths

import (
	"math"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A function of one float is computed in float64, so an f64 result may differ from the C library's in its last bit.
type function struct {
	name, summary string
	compute       func(float64) float64
	folds         ir.Attachment
}

func addFunctions(d *ir.Dialect) {
	always, never := foldsFrom(nil), rewrite.Folds()
	notNegative := foldsFrom(apfloat.Float.IsNegative)
	for _, f := range [...]function{
		{"acos", "The inverse cosine.", math.Acos, always},
		{"acosh", "The inverse hyperbolic cosine.", math.Acosh, always},
		{"asin", "The inverse sine.", math.Asin, always},
		{"asinh", "The inverse hyperbolic sine.", math.Asinh, always},
		{"atan", "The inverse tangent.", math.Atan, always},
		{"atanh", "The inverse hyperbolic tangent.", math.Atanh, always},
		{"cbrt", "The cube root.", math.Cbrt, never},
		{"cos", "The cosine.", math.Cos, always},
		{"cosh", "The hyperbolic cosine.", math.Cosh, always},
		{"erf", "The error function.", math.Erf, always},
		{"erfc", "One minus the error function.", math.Erfc, always},
		{"exp", "Raises e to a power.", math.Exp, always},
		{"exp2", "Raises 2 to a power.", math.Exp2, always},
		{"expm1", "Raises e to a power, and subtracts 1.", math.Expm1, always},
		{"log", "The natural logarithm.", math.Log, notNegative},
		{"log10", "The logarithm to base 10.", log10, notNegative},
		{"log1p", "The natural logarithm of 1 plus a float.", math.Log1p, foldsFrom(func(x apfloat.Float) bool { return x.Float64() < -1 })},
		{"log2", "The logarithm to base 2.", math.Log2, notNegative},
		{"rsqrt", "One over the square root.", func(x float64) float64 { return 1 / math.Sqrt(x) }, never},
		{"sin", "The sine.", math.Sin, always},
		{"sinh", "The hyperbolic sine.", math.Sinh, always},
		{"sqrt", "The square root.", math.Sqrt, notNegative},
		{"tan", "The tangent.", math.Tan, always},
		{"tanh", "The hyperbolic tangent.", math.Tanh, always},
	} {
		d.Add(floatOp(f.name, f.summary, "operand"), f.folds, scalar.Means(unary(f.compute)))
	}
	d.Add(floatOp("atan2", "The angle of the point whose y and x are the operands.", "lhs", "rhs"), always, scalar.Means(binary(math.Atan2)))
	d.Add(floatOp("powf", "Raises a float to a power.", "lhs", "rhs"), always, scalar.Means(binary(math.Pow)))

	sincos := retyped(floatOp("sincos", "The sine and the cosine.", "operand"),
		"$operand "+fastMathFormat+" `:` type($operand)", ir.SameType("operand", "sin", "cos")...)
	sincos.Results = []ir.ValueSpec{ir.One("sin", floatLike), ir.One("cos", floatLike)}
	d.Add(sincos, asm.NamedResults("sin", "cos"), scalar.Means(unary(math.Sin), unary(math.Cos)))

	fpowi := retyped(floatOp("fpowi", "Raises a float to a signed integer power.", "lhs", "rhs"),
		"$lhs `,` $rhs "+fastMathFormat+" `:` type($lhs) `,` type($rhs)", ir.SameType("lhs", "result")...)
	fpowi.Operands[1].Type = intLike
	fpowi.Traits |= ir.SameOperandAndResultShapes
	d.Add(fpowi, scalar.Means(func(_ *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
		x, n := scalar.Float(in[0]), apfloat.FromInt(apfloat.F64, scalar.Int(in[1]), true)
		return ir.FloatAttr{Value: like(x, math.Pow(x.Float64(), n.Float64()))}, nil
	}))
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole) < 400 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

// like rounds v to the format of x.
func like(x apfloat.Float, v float64) apfloat.Float {
	if math.IsNaN(v) {
		return apfloat.NaN(x.Format())
	}
	return apfloat.FromFloat64(x.Format(), v)
}

func unary(compute func(float64) float64) scalar.Func {
	return floats(func(x []apfloat.Float) apfloat.Float { return like(x[0], compute(x[0].Float64())) })
}

func binary(compute func(x, y float64) float64) scalar.Func {
	return scalar.Floats(func(x, y apfloat.Float) apfloat.Float { return like(x, compute(x.Float64(), y.Float64())) })
}

// foldsFrom folds constants of the two formats that C has functions for, unless they are outside the domain.
func foldsFrom(outside func(apfloat.Float) bool) ir.Attachment {
	return rewrite.Folds(scalar.FoldConstantsUnless(func(_ *ir.Op, in []ir.Attr, _ ir.Attr) string {
		switch x := scalar.Float(in[0]); {
		case x.Format() != apfloat.F32 && x.Format() != apfloat.F64:
			return "the function is computed ahead only for f32 and f64"
		case outside != nil && outside(x):
			return "the operand is outside the function's domain"
		}
		return ""
	}))
}
