package arith

import (
	"cmp"
	"fmt"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var fixedIntLike = ir.Like(ir.SignlessInt)

// The casts between integers, and of bits.
var (
	extUI       = cast("extui", "Widens an integer with zeros.", fixedIntLike, fixedIntLike, widens)
	extSI       = cast("extsi", "Widens an integer with its sign.", fixedIntLike, fixedIntLike, widens)
	truncI      = cast("trunci", "Drops the high bits of an integer.", fixedIntLike, fixedIntLike, narrows, withOverflow)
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
		if (from == ir.Index) == (to == ir.Index) {
			return fmt.Errorf("needs index on exactly one side, not %v and %v", from, to)
		}
		return nil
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
	signed, unsigned := scalar.Means(scalar.Resize(apint.Int.SignExtend)), scalar.Means(scalar.Resize(apint.Int.ZeroExtend))
	constants := rewrite.Folds(scalar.FoldConstants)
	d.Add(extUI, unsigned, rewrite.Folds(castTwice), constants)
	d.Add(extSI, signed, rewrite.Folds(castTwice), constants, rewrite.Patterns(skipCast("ExtSIOfExtUI", extUI, extUI)))
	d.Add(truncI, scalar.Means(truncate), rewrite.Folds(truncateExtended, castTwice), constants, rewrite.Patterns(
		extendLess("TruncIExtSIToExtSI", extSI), extendLess("TruncIExtUIToExtUI", extUI), truncateSignShift))
	d.Add(IndexCast, signed, constants,
		rewrite.Patterns(castBack("IndexCastOfIndexCast"), skipCast("IndexCastOfExtSI", extSI, IndexCast)))
	d.Add(indexCastUI, unsigned, constants,
		rewrite.Patterns(castBack("IndexCastUIOfIndexCastUI"), skipCast("IndexCastUIOfExtUI", extUI, indexCastUI)))
	d.Add(bitcast, scalar.Means(reinterpret), constants, rewrite.Folds(sameType),
		rewrite.Patterns(skipCast("BitcastOfBitcast", bitcast, bitcast)))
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

var sameType = rewrite.Fold{
	Name:    "FoldSameType",
	Summary: "A cast to the type that a value has already does nothing.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if op.Operand(0).Type() != op.Type() {
			return f.Decline("%v is not of type %v", op.Operand(0), op.Type())
		}
		return f.Value(op.Operand(0))
	},
}

var castTwice = rewrite.Fold{
	Name:    "FoldCastOfCast",
	Summary: "Two casts of one kind become one, from the first type to the last.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		inner := op.Operand(0).DefinedBy(op.Def())
		if inner == nil {
			return f.Decline(notFrom, op.Operand(0), op.Def())
		}
		return f.InPlace(func() {
			op.SetOperand(0, inner.Operand(0))
			// The one cast drops the bits that the first did, so it may promise only what both promised.
			if flags := flagsOf(op) & flagsOf(inner); flags != flagsOf(op) {
				op.SetAttr(overflowAttr, Overflow.Attr(flags))
			}
		})
	},
}

var truncateExtended = rewrite.Fold{
	Name:    "FoldTruncOfExt",
	Summary: "The truncation drops all bits that the extension added, so the extension is not needed.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		inner := op.Operand(0).Op()
		if !inner.Is(extUI) && !inner.Is(extSI) {
			return f.Decline("%v is not an extension", op.Operand(0))
		}
		return skipExtension(f, op, inner.Operand(0))
	},
}

// skipExtension makes a truncation start from source, which was extended without loss.
func skipExtension(f *rewrite.Folding, op *ir.Op, source *ir.Value) rewrite.Result {
	switch {
	case source.Type() == op.Type():
		return f.Value(source)
	case widthOf(source.Type()) > widthOf(op.Type()):
		return f.InPlace(func() { op.SetOperand(0, source) })
	}
	return f.Decline("%v is no wider than the result", source)
}

// castOfCast is a pattern on a cast whose operand comes from another kind, or from its own if inner is nil.
func castOfCast(name, summary string, inner *ir.OpDef, apply func(*rewrite.Rewriter, *ir.Op, *ir.Value) rewrite.Result) rewrite.Pattern {
	return rewrite.Pattern{Name: name, Summary: summary, Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		def := cmp.Or(inner, op.Def())
		first := op.Operand(0).DefinedBy(def)
		if first == nil {
			return rw.Decline(notFrom, op.Operand(0), def)
		}
		absorb(rw, op, first)
		return apply(rw, op, first.Operand(0))
	}}
}

func skipCast(name string, inner, result *ir.OpDef) rewrite.Pattern {
	return castOfCast(name, "One "+result.Name+" does the work of both casts.", inner,
		func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
			return rw.Replace(op, Cast(rw, result, source, op.Type()))
		})
}

func extendLess(name string, extend *ir.OpDef) rewrite.Pattern {
	return castOfCast(name, "Extending and then dropping some of the new bits is extending less far.", extend,
		func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
			if widthOf(source.Type()) >= widthOf(op.Type()) {
				return rw.Decline("the result is no wider than %v", source)
			}
			return rw.Replace(op, Cast(rw, extend, source, op.Type()))
		})
}

func castBack(name string) rewrite.Pattern {
	return castOfCast(name, "A cast there and back gives the original, if no bit is lost on the way.", nil,
		func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
			switch between := op.Operand(0).Type(); {
			case source.Type() != op.Type():
				return rw.Decline("%v is not of type %v", source, op.Type())
			case widthOf(between) < widthOf(op.Type()):
				return rw.Decline("the way through %v drops high bits; %v", between, departure.LossyCast.With(source))
			}
			return rw.Replace(op, source)
		})
}

var truncateSignShift = castOfCast("TruncIShrSIToTrunciShrUI",
	"The truncation drops just the bits that the shift filled, so it may fill with zeros.", shRSI,
	func(rw *rewrite.Rewriter, op *ir.Op, source *ir.Value) rewrite.Result {
		shift, dropped := op.Operand(0).Op(), widthOf(source.Type())-widthOf(op.Type())
		if !scalar.Is(ir.ConstantOf(shift.Operand(1)), func(n apint.Int) bool { return n == apint.New(n.Width(), int64(dropped)) }) {
			return rw.Decline("%v is not %d, the number of bits dropped", shift.Operand(1), dropped)
		}
		unsigned := Binary(rw, shRUI, source, shift.Operand(1), ir.Named(exactAttr, shift.Attr(exactAttr)))
		// The dropped bits are now zeros, which need not be copies of the sign.
		return rw.Replace(op, Cast(rw, truncI, unsigned, op.Type(), ir.Named(overflowAttr, Overflow.Attr(flagsOf(op)&^NoSignedWrap))))
	})
