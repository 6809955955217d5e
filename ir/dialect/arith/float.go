package arith

import (
	"math"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

// The floating-point ops.
var (
	AddF = binary("addf", "Adds floats.", floatLike, ir.Commutative, withFastMath)
	subF = binary("subf", "Subtracts floats.", floatLike, 0, withFastMath)
	MulF = binary("mulf", "Multiplies floats.", floatLike, ir.Commutative, withFastMath)
	divF = binary("divf", "Divides floats.", floatLike, 0, withFastMath)
	remF = binary("remf", "The remainder of a float division, with the sign of the dividend.", floatLike, 0,
		withFastMath)
	MaximumF = binary("maximumf", "The larger of two floats, or NaN if either is.", floatLike, ir.Commutative,
		withFastMath)
	MinimumF = binary("minimumf", "The smaller of two floats, or NaN if either is.", floatLike, ir.Commutative,
		withFastMath)
	MaxNumF = binary("maxnumf", "The larger of two floats, ignoring a NaN.", floatLike, ir.Commutative, withFastMath)
	MinNumF = binary("minnumf", "The smaller of two floats, ignoring a NaN.", floatLike, ir.Commutative, withFastMath)
	negF    = declare(&ir.OpDef{
		Name: "negf", Summary: "Flips the sign of a float.", Traits: ir.SameOperandAndResultTypes | ir.Involution,
		Operands: []ir.ValueSpec{ir.One("operand", floatLike)},
		Results:  []ir.ValueSpec{ir.One("result", floatLike)},
	}, "$operand", "type($result)", []option{withFastMath})
)

func addFloats(d *ir.Dialect) {
	add := func(def *ir.OpDef, compute func(x, y apfloat.Float) apfloat.Float, folds ...rewrite.Fold) {
		d.Add(def, scalar.Means(scalar.Floats(compute)), rewrite.Folds(append(folds, scalar.FoldConstants)...))
	}
	one, nan := term.ExactFloat("1.0", 1), term.Float("NaN", apfloat.Float.IsNaN)
	// Only -0.0 is neutral for addition: -0.0 + 0.0 is 0.0.
	add(AddF, apfloat.Float.Add, identity(AddF, term.ExactFloat("-0.0", math.Copysign(0, -1))))
	add(subF, apfloat.Float.Sub, identity(subF, term.ExactFloat("+0.0", 0)))
	eitherZero := term.Float("0.0", apfloat.Float.IsZero)
	careless := term.Flagged(fastMathAttr, noNaNs|noSignedZeros, "without fastmath<nnan,nsz> it may give NaN or -0.0")
	add(MulF, apfloat.Float.Mul, identity(MulF, one),
		fold("FoldTimesZero", "Where NaNs and the sign of zero do not matter, anything times 0.0 is 0.0.",
			apply(MulF)(x, eitherZero).If(careless).Is(eitherZero)))
	add(divF, apfloat.Float.Div, identity(divF, one))
	add(remF, apfloat.Float.Rem)
	add(MaximumF, apfloat.Float.Maximum, selfIsExtreme(MaximumF),
		identity(MaximumF, term.ExactFloat("-infinity", math.Inf(-1))))
	add(MinimumF, apfloat.Float.Minimum, selfIsExtreme(MinimumF),
		identity(MinimumF, term.ExactFloat("+infinity", math.Inf(1))))
	add(MaxNumF, apfloat.Float.MaxNum, selfIsExtreme(MaxNumF), identity(MaxNumF, nan))
	add(MinNumF, apfloat.Float.MinNum, selfIsExtreme(MinNumF), identity(MinNumF, nan))
	MulF.Attach(signsCancel("MulFOfNegF", MulF))
	divF.Attach(signsCancel("DivFOfNegF", divF))
	d.Add(negF, scalar.Means(scalar.Unary(apfloat.Float.Neg)), rewrite.Folds(scalar.FoldConstants))
}

func signsCancel(name string, def *ir.OpDef) ir.Attachment {
	op, negf := apply(def), apply(negF)
	return rewrite.Patterns(pattern(name, "Both operands are negated, and the two signs cancel.",
		op(negf(x), negf(y)).Is(op(x, y).With(term.Kept(fastMathAttr)))))
}
