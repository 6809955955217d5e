package arith

import (
	"math"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// The floating-point ops.
var (
	AddF     = binary("addf", "Adds floats.", floatLike, ir.Commutative, withFastMath)
	subF     = binary("subf", "Subtracts floats.", floatLike, 0, withFastMath)
	MulF     = binary("mulf", "Multiplies floats.", floatLike, ir.Commutative, withFastMath)
	divF     = binary("divf", "Divides floats.", floatLike, 0, withFastMath)
	remF     = binary("remf", "The remainder of a float division, with the sign of the dividend.", floatLike, 0, withFastMath)
	MaximumF = binary("maximumf", "The larger of two floats, or NaN if either is.", floatLike, ir.Commutative, withFastMath)
	MinimumF = binary("minimumf", "The smaller of two floats, or NaN if either is.", floatLike, ir.Commutative, withFastMath)
	MaxNumF  = binary("maxnumf", "The larger of two floats, ignoring a NaN.", floatLike, ir.Commutative, withFastMath)
	MinNumF  = binary("minnumf", "The smaller of two floats, ignoring a NaN.", floatLike, ir.Commutative, withFastMath)
	negF     = declare(&ir.OpDef{
		Name: "negf", Summary: "Flips the sign of a float.", Traits: ir.SameOperandAndResultTypes | ir.Involution,
		Operands: []ir.ValueSpec{ir.One("operand", floatLike)},
		Results:  []ir.ValueSpec{ir.One("result", floatLike)},
	}, "$operand", "type($result)", []option{withFastMath})
)

func exactFloat(description string, v float64) *scalar.Special {
	return scalar.SpecialFloat(description, func(x apfloat.Float) bool {
		y, exact := apfloat.FromFloat64(apfloat.F64, v).Convert(x.Format(), apfloat.NearestEven)
		return exact && x == y
	})
}

func addFloats(d *ir.Dialect) {
	add := func(def *ir.OpDef, compute func(x, y apfloat.Float) apfloat.Float, folds ...rewrite.Fold) {
		d.Add(def, scalar.Means(scalar.Floats(compute)), rewrite.Folds(append(folds, scalar.FoldConstants)...))
	}
	one, nan := exactFloat("1.0", 1).Identity(), scalar.SpecialFloat("NaN", apfloat.Float.IsNaN).Identity()
	// Only -0.0 is neutral for addition: -0.0 + 0.0 is 0.0.
	add(AddF, apfloat.Float.Add, exactFloat("-0.0", math.Copysign(0, -1)).Identity())
	add(subF, apfloat.Float.Sub, exactFloat("+0.0", 0).Identity())
	add(MulF, apfloat.Float.Mul, one, timesZero)
	add(divF, apfloat.Float.Div, one)
	add(remF, apfloat.Float.Rem)
	add(MaximumF, apfloat.Float.Maximum, selfIsExtreme, exactFloat("-infinity", math.Inf(-1)).Identity())
	add(MinimumF, apfloat.Float.Minimum, selfIsExtreme, exactFloat("+infinity", math.Inf(1)).Identity())
	add(MaxNumF, apfloat.Float.MaxNum, selfIsExtreme, nan)
	add(MinNumF, apfloat.Float.MinNum, selfIsExtreme, nan)
	MulF.Attach(rewrite.Patterns(signsCancel("MulFOfNegF")))
	divF.Attach(rewrite.Patterns(signsCancel("DivFOfNegF")))
	d.Add(negF, rewrite.Folds(scalar.FoldConstants), scalar.Means(func(_ *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
		return ir.FloatAttr{Value: scalar.Float(in[0]).Neg()}, nil
	}))
}

var timesZero = rewrite.Fold{
	Name:    "FoldTimesZero",
	Summary: "Where NaNs and the sign of zero do not matter, anything times 0.0 is 0.0.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		switch {
		case !scalar.IsFloat(f.Constants[1], apfloat.Float.IsZero):
			return f.Decline("%v is not 0.0", op.Operand(1))
		case !hasFastMath(op, noNaNs|noSignedZeros):
			return f.Decline("without fastmath<nnan,nsz> the product may be NaN or -0.0")
		}
		return f.Value(op.Operand(1))
	},
}

func signsCancel(name string) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "Both operands are negated, and the two signs cancel.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			x, y, declined := beforeBoth(rw, op, negF)
			if x == nil {
				return declined
			}
			return rw.Replace(op, Binary(rw, op.Def(), x, y, ir.Named(fastMathAttr, op.Attr(fastMathAttr))))
		},
	}
}
