package maths

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

type function struct {
	name, summary string
	compute       func(apfloat.Float) apfloat.Float
	folds         ir.Attachment
}

func addFunctions(d *ir.Dialect) {
	always, never := foldsFrom(nil), rewrite.Folds()
	notNegative := foldsFrom(apfloat.Float.IsNegative)
	for _, f := range [...]function{
		{"acos", "The inverse cosine.", apfloat.Acos.Of, always},
		{"acosh", "The inverse hyperbolic cosine.", apfloat.Acosh.Of, always},
		{"asin", "The inverse sine.", apfloat.Asin.Of, always},
		{"asinh", "The inverse hyperbolic sine.", apfloat.Asinh.Of, always},
		{"atan", "The inverse tangent.", apfloat.Atan.Of, always},
		{"atanh", "The inverse hyperbolic tangent.", apfloat.Atanh.Of, always},
		{"cbrt", "The cube root.", apfloat.Cbrt.Of, never},
		{"cos", "The cosine.", apfloat.Cos.Of, always},
		{"cosh", "The hyperbolic cosine.", apfloat.Cosh.Of, always},
		{"erf", "The error function.", apfloat.Erf.Of, always},
		{"erfc", "One minus the error function.", apfloat.Erfc.Of, always},
		{"exp", "Raises e to a power.", apfloat.Exp.Of, always},
		{"exp2", "Raises 2 to a power.", apfloat.Exp2.Of, always},
		{"expm1", "Raises e to a power, and subtracts 1.", apfloat.Expm1.Of, always},
		{"log", "The natural logarithm.", apfloat.Log.Of, notNegative},
		{"log10", "The logarithm to base 10.", apfloat.Log10.Of, notNegative},
		{"log1p", "The natural logarithm of 1 plus a float.", apfloat.Log1p.Of,
			foldsFrom(func(x apfloat.Float) bool { return x.Float64() < -1 })},
		{"log2", "The logarithm to base 2.", apfloat.Log2.Of, notNegative},
		{"rsqrt", "One over the square root.", apfloat.Rsqrt.Of, never},
		{"sin", "The sine.", apfloat.Sin.Of, always},
		{"sinh", "The hyperbolic sine.", apfloat.Sinh.Of, always},
		{"sqrt", "The square root.", apfloat.Float.Sqrt, notNegative},
		{"tan", "The tangent.", apfloat.Tan.Of, always},
		{"tanh", "The hyperbolic tangent.", apfloat.Tanh.Of, always},
	} {
		d.Add(floatOp(f.name, f.summary, "operand"), f.folds, scalar.Means(scalar.Unary(f.compute)))
	}
	d.Add(floatOp("atan2", "The angle of the point whose y and x are the operands.", "lhs", "rhs"), always,
		scalar.Means(scalar.Floats(apfloat.Atan2)))
	d.Add(floatOp("powf", "Raises a float to a power.", "lhs", "rhs"), always,
		scalar.Means(scalar.Floats(apfloat.Float.Pow)))

	sincos := retyped(floatOp("sincos", "The sine and the cosine.", "operand"),
		"$operand "+fastMathFormat+" `:` type($operand)", ir.SameType("operand", "sin", "cos")...)
	sincos.Results = []ir.ValueSpec{ir.One("sin", floatLike), ir.One("cos", floatLike)}
	d.Add(sincos, asm.NamedResults("sin", "cos"),
		scalar.Means(scalar.Unary(apfloat.Sin.Of), scalar.Unary(apfloat.Cos.Of)))

	fpowi := retyped(floatOp("fpowi", "Raises a float to a signed integer power.", "lhs", "rhs"),
		"$lhs `,` $rhs "+fastMathFormat+" `:` type($lhs) `,` type($rhs)", ir.SameType("lhs", "result")...)
	fpowi.Operands[1].Type = intLike
	fpowi.Traits |= ir.SameOperandAndResultShapes
	d.Add(fpowi, scalar.Means(func(_ *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
		x, n := scalar.Float(in[0]), apfloat.FromInt(apfloat.F128, scalar.Int(in[1]), true)
		return ir.FloatAttr{Value: x.Pow(n)}, nil
	}))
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
