package arith

import (
	"cmp"
	"fmt"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

var fixedIntLike = ir.Like(ir.SignlessInt)

// The casts between integers, and of bits.
var (
	extUI  = cast("extui", "Widens an integer with zeros.", fixedIntLike, fixedIntLike, widens)
	extSI  = cast("extsi", "Widens an integer with its sign.", fixedIntLike, fixedIntLike, widens)
	truncI = cast("trunci", "Drops the high bits of an integer.", fixedIntLike, fixedIntLike, narrows,
		withOverflow)
	IndexCast   = indexCast("index_cast", "Converts between index and a signed integer.")
	indexCastUI = indexCast("index_castui", "Converts between index and an unsigned integer.")
	bitcast     = cast("bitcast", "Reads the same bits as another type.", bitsLike, bitsLike, keepsWidth)

	bitsLike = likeOrMemRef(ir.AnyOf(ir.SignlessInt, ir.AnyFloat))
)

func likeOrMemRef(elem ir.TypeKind) ir.TypeKind {
	return ir.AnyOf(ir.Like(elem), ir.RankedMemRef.Of(elem))
}

func cast(name, summary string, from, to ir.TypeKind, check func(from, to ir.Type) error, options ...option) *ir.OpDef {
	return declare(&ir.OpDef{
		Name: name, Summary: summary, Traits: ir.SameOperandAndResultShapes,
		Operands: []ir.ValueSpec{ir.One("in", from)},
		Results:  []ir.ValueSpec{ir.One("out", to)},
		Verify: func(op *ir.Op) error {
			in, out := op.Operand(0).Type(), op.Type()
			if ir.Is[*ir.TensorType](in) && ir.WithElem(in, ir.ElemOf(out)) != out {
				return fmt.Errorf("may change only the element type, so it cannot make %v of %v", out, in)
			}
			if check == nil {
				return nil
			}
			return check(ir.ElemOf(in), ir.ElemOf(out))
		},
	}, "$in", "type($in) `to` type($out)", options)
}

func indexCast(name, summary string) *ir.OpDef {
	kind := likeOrMemRef(ir.SignlessIntOrIndex)
	return cast(name, summary, kind, kind, func(from, to ir.Type) error {
		return require.That((from == ir.Index) != (to == ir.Index),
			"needs index on exactly one side, not %v and %v", from, to)
	})
}

func widthRule(order int, relation string) func(from, to ir.Type) error {
	return func(from, to ir.Type) error {
		if cmp.Compare(ir.BitWidth(to), ir.BitWidth(from)) != order {
			return fmt.Errorf("needs a result %s its operand's %v, not %v", relation, from, to)
		}
		return nil
	}
}

var widens, narrows, keepsWidth = widthRule(1, "wider than"), widthRule(-1, "narrower than"), widthRule(0, "as wide as")

func addIntCasts(d *ir.Dialect) {
	signed := scalar.Means(scalar.Resize(apint.Int.SignExtend))
	unsigned := scalar.Means(scalar.Resize(apint.Int.ZeroExtend))
	constants := rewrite.Folds(scalar.FoldConstants)
	d.Add(extUI, unsigned, rewrite.Folds(castTwice(extUI)), constants)
	d.Add(extSI, signed, rewrite.Folds(castTwice(extSI)), constants,
		rewrite.Patterns(skipCast("ExtSIOfExtUI", extSI, extUI, extUI)))
	d.Add(truncI, scalar.Means(truncate),
		rewrite.Folds(
			fold("FoldTruncOfExt",
				"The truncation drops all bits that the extension added, so the extension is not needed.",
				append(skipExtension(truncI, extui(x)), skipExtension(truncI, extsi(x))...)...),
			// The one cast drops the bits that the first did, so it may promise only what both promised.
			castTwice(truncI, sharedFlags)),
		constants,
		rewrite.Patterns(extendLess("TruncIExtSIToExtSI", extSI), extendLess("TruncIExtUIToExtUI", extUI),
			truncateSignShift()))
	d.Add(IndexCast, signed, constants, rewrite.Patterns(
		castBack("IndexCastOfIndexCast", IndexCast), skipCast("IndexCastOfExtSI", IndexCast, extSI, IndexCast)))
	d.Add(indexCastUI, unsigned, constants, rewrite.Patterns(
		castBack("IndexCastUIOfIndexCastUI", indexCastUI),
		skipCast("IndexCastUIOfExtUI", indexCastUI, extUI, indexCastUI)))
	d.Add(bitcast, scalar.Means(reinterpret), constants,
		rewrite.Folds(fold("FoldSameType", "A cast to the type that a value has already does nothing.",
			apply(bitcast)(x).If(givesTypeOfX).Is(x))),
		rewrite.Patterns(skipCast("BitcastOfBitcast", bitcast, bitcast, bitcast)))
}

func truncate(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
	x := scalar.Int(in[0])
	y := x.Truncate(widthOf(op.Type()))
	return scalar.IntResult(op, y), lostBits(op, x, y.SignExtend(x.Width()), y.ZeroExtend(x.Width()))
}

func reinterpret(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
	var bits apint.Int
	if x, ok := in[0].(ir.FloatAttr); ok {
		bits = x.Value.Bits()
	} else {
		bits = scalar.Int(in[0])
	}
	if t, ok := ir.ElemOf(op.Type()).(*ir.FloatType); ok {
		return ir.FloatAttr{Value: apfloat.FromBits(t.Format, bits)}, nil
	}
	return scalar.IntResult(op, bits), nil
}

func castTwice(def *ir.OpDef, attrs ...term.Attribute) rewrite.Fold {
	cast := apply(def)
	return fold("FoldCastOfCast", "Two casts of one kind become one, from the first type to the last.",
		cast(cast(x)).Is(cast(x).With(attrs...)))
}

// skipExtension says that a truncation can start from x, which was extended without loss.
func skipExtension(truncation *ir.OpDef, extended *term.Term) []term.Equation {
	cut := apply(truncation)
	return []term.Equation{cut(extended).If(givesTypeOfX).Is(x), cut(extended).If(term.Narrows(x)).Is(cut(x))}
}

func skipCast(name string, outer, inner, result *ir.OpDef) rewrite.Pattern {
	return pattern(name, "One "+result.Name+" does the work of both casts.",
		apply(outer)(apply(inner)(x)).Is(apply(result)(x)))
}

func extendLess(name string, extension *ir.OpDef) rewrite.Pattern {
	return pattern(name, "Extending and then dropping some of the new bits is extending less far.",
		trunci(apply(extension)(x)).If(term.Widens(x)).Is(apply(extension)(x)))
}

func castBack(name string, def *ir.OpDef) rewrite.Pattern {
	lossless := func(op *ir.Op, m term.Match) string {
		between := op.Operand(0).Type()
		return term.Unless(widthOf(between) >= widthOf(op.Type()), "the way through %v drops high bits; %v",
			between, departure.LossyCast.With(m.Value(x)))
	}
	return pattern(name, "A cast there and back gives the original, if no bit is lost on the way.",
		apply(def)(apply(def)(x)).If(givesTypeOfX, lossless).Is(x))
}

func truncateSignShift() rewrite.Pattern {
	by := term.Integer("a constant", func(apint.Int) bool { return true })
	dropsFilled := func(op *ir.Op, m term.Match) string {
		n := widthOf(m.Value(x).Type()) - widthOf(op.Type())
		isN := func(k apint.Int) bool { return k == apint.New(k.Width(), int64(n)) }
		return term.Unless(scalar.Is(m.Constant(by), isN), "%v is not %d, the number of bits dropped", m.Value(by), n)
	}
	// The dropped bits are now zeros, which need not be copies of the sign.
	exact, flags := term.Kept(exactAttr), term.Changed(overflowAttr, func(f uint64) uint64 { return f &^ NoSignedWrap })
	return pattern("TruncIShrSIToTrunciShrUI",
		"The truncation drops just the bits that the shift filled, so it may fill with zeros.",
		trunci(apply(shRSI)(x, by)).If(dropsFilled).Is(trunci(apply(shRUI)(x, by).With(exact)).With(flags)))
}
