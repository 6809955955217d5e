package arith

import (
	"cmp"
	"strings"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

const roundingAttr = "roundingmode"

var (
	roundingModes = &ir.Enum{
		Name: "arith.rounding_mode", Storage: ir.I32,
		Cases: ir.Cases("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"),
	}
	withRounding = option{
		ir.AttrSpec{Name: roundingAttr, Kind: roundingModes.Kind(), Optional: true}, "($roundingmode^)? ",
	}
	// On a cast, fastmath<none> differs from no flags at all.
	maybeFastMath = option{ir.AttrSpec{Name: fastMathAttr, Kind: FastMath.Kind(), Optional: true}, withFastMath.format}
)

// The casts to and from floats.
var (
	extF   = cast("extf", "Converts a float to a wider format.", floatLike, floatLike, widens, maybeFastMath)
	truncF = cast("truncf", "Rounds a float to a narrower format.", floatLike, floatLike, narrows, withRounding,
		maybeFastMath)
	uiToFP = cast("uitofp", "Converts an unsigned integer to the nearest float.", fixedIntLike, floatLike, nil)
	siToFP = cast("sitofp", "Converts a signed integer to the nearest float.", fixedIntLike, floatLike, nil)
	fpToUI = cast("fptoui", "Converts a float to an unsigned integer, rounding towards zero.", floatLike, fixedIntLike,
		nil)
	fpToSI = cast("fptosi", "Converts a float to a signed integer, rounding towards zero.", floatLike, fixedIntLike,
		nil)

	scalingExtF = scaling(cast("scaling_extf", "Widens a float and multiplies it by a scale.", floatLike, floatLike,
		widens, maybeFastMath))
	scalingTruncF = scaling(cast("scaling_truncf", "Divides a float by a scale and narrows it.", floatLike, floatLike,
		narrows, withRounding, maybeFastMath))
)

// scaling gives a cast a second operand.
func scaling(def *ir.OpDef) *ir.OpDef {
	def.Operands = append(def.Operands, ir.One("scale", floatLike))
	def.Traits &^= ir.SameOperandAndResultShapes
	def.Format = strings.NewReplacer("type($in)", "type($in) `,` type($scale)", "$in ", "$in `,` $scale ").Replace(
		def.Format)
	return def
}

func addFloatCasts(d *ir.Dialect) {
	exact, constants := scalar.FoldConstantsUnless(rounds), rewrite.Folds(scalar.FoldConstants)
	contracts := term.Flagged(fastMathAttr, allowContract, "the narrowing rounds, and a cast lacks fastmath<contract>")
	d.Add(extF, scalar.Means(convertFloat), rewrite.Folds(
		fold("FoldExtOfTrunc", "With fastmath<contract> on both, narrowing and widening again may be skipped.",
			apply(extF)(apply(truncF)(x).If(contracts)).If(givesTypeOfX, contracts).Is(x)),
		exact))
	d.Add(truncF, scalar.Means(convertFloat),
		rewrite.Folds(
			fold("FoldTruncOfExt", "The widening loses nothing, so the narrowing can start from the original.",
				skipExtension(truncF, apply(extF)(x).If(losesNothing))...),
			exact),
		rewrite.Patterns(convertDirectly("TruncFSIToFPToSIToFP", siToFP),
			convertDirectly("TruncFUIToFPToUIToFP", uiToFP)))
	d.Add(uiToFP, scalar.Means(intToFloat(false)), constants)
	d.Add(siToFP, scalar.Means(intToFloat(true)), constants)
	d.Add(fpToUI, scalar.Means(floatToInt(false)), constants)
	d.Add(fpToSI, scalar.Means(floatToInt(true)), constants)
	d.Add(scalingExtF)
	d.Add(scalingTruncF)
}

func formatOf(t ir.Type) apfloat.Format { return ir.ElemOf(t).(*ir.FloatType).Format }

func convertFloat(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
	x, _ := scalar.Float(in[0]).Convert(formatOf(op.Type()), apfloat.Rounding(op.IntAttr(roundingAttr)))
	return ir.FloatAttr{Value: x}, nil
}

func rounds(op *ir.Op, in []ir.Attr, _ ir.Attr) string {
	if _, exact := scalar.Float(in[0]).Convert(formatOf(op.Type()), apfloat.NearestEven); !exact {
		return "the constant would have to be rounded"
	}
	return ""
}

func intToFloat(signed bool) scalar.Func {
	return func(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
		return ir.FloatAttr{Value: apfloat.FromInt(formatOf(op.Type()), scalar.Int(in[0]), signed)}, nil
	}
}

var outOfRange = &scalar.Fault{Reason: "the number does not fit the integer type"}

func floatToInt(signed bool) scalar.Func {
	return func(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
		n, fits := scalar.Float(in[0]).Int(widthOf(op.Type()), signed)
		if !fits {
			return nil, outOfRange
		}
		return scalar.IntResult(op, n), nil
	}
}

func losesNothing(op *ir.Op, _ term.Match) string {
	from, to := formatOf(op.Operand(0).Type()), formatOf(op.Type())
	return term.Unless(to.Covers(from), "%v cannot hold every value of %v", to, from)
}

func convertDirectly(name string, convert *ir.OpDef) rewrite.Pattern {
	roundsOnce := func(op *ir.Op, m term.Match) string {
		via := formatOf(op.Operand(0).Type())
		return cmp.Or(term.Unless(op.Attr(roundingAttr) == nil, "it has a rounding mode of its own"),
			term.Unless(widthOf(m.Value(x).Type()) <= via.Precision(),
				"%v may be rounded to %v first, and rounding twice can give another result; %v",
				m.Value(x), via, departure.DoubleRounding.With()))
	}
	return pattern(name, "An integer is converted straight to the narrow float.",
		apply(truncF)(apply(convert)(x)).If(roundsOnce).Is(apply(convert)(x)))
}
