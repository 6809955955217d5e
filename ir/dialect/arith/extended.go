package arith

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

var (
	addUIExtended = extended("addui_extended", "Adds unsigned integers, and gives the carry too.", "sum",
		ir.One("overflow", boolLike),
		"type($sum) `,` type($overflow)", ir.TypeRule{From: "sum", To: "overflow", Derive: BoolsLike})
	mulSIExtended = extendedProduct("mulsi_extended", "Gives both halves of a signed product.")
	mulUIExtended = extendedProduct("mului_extended", "Gives both halves of an unsigned product.")
)

func extended(name, summary, first string, second ir.ValueSpec, types string, rule ir.TypeRule) *ir.OpDef {
	return declare(&ir.OpDef{
		Name: name, Summary: summary, Traits: ir.Commutative,
		Operands:  []ir.ValueSpec{ir.One("lhs", intLike), ir.One("rhs", intLike)},
		Results:   []ir.ValueSpec{ir.One(first, intLike), second},
		TypeRules: append(ir.SameType("lhs", "rhs", first), rule),
	}, "$lhs `,` $rhs", types, nil)
}

func extendedProduct(name, summary string) *ir.OpDef {
	return extended(name, summary, "low", ir.One("high", intLike), "type($lhs)", ir.TypeRule{From: "lhs", To: "high"})
}

func addExtended(d *ir.Dialect) {
	carry := func(_ *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
		return ir.Bool(scalar.Int(in[0]).AddOverflowsUnsigned(scalar.Int(in[1]))), nil
	}
	low, halves := scalar.Ints(apint.Int.Mul), asm.NamedResults("low", "high")
	isNegative := cmpi(x, zero).With(term.Fixed(predicateAttr, IntPredicates.Attr(uint64(SLT))))
	d.Add(addUIExtended, scalar.Means(scalar.Ints(apint.Int.Add), carry), asm.NamedResults("sum", "overflow"),
		rewrite.Folds(nothingCarried(addUIExtended, zero, x), scalar.FoldConstants),
		rewrite.Patterns(firstResultOnly("AddUIExtendedToAddI", addUIExtended, AddI)))
	d.Add(mulSIExtended, scalar.Means(low, scalar.Ints(apint.Int.MulHighSigned)), halves,
		rewrite.Folds(nothingCarried(mulSIExtended, zero, zero), scalar.FoldConstants),
		rewrite.Patterns(firstResultOnly("MulSIExtendedToMulI", mulSIExtended, MulI),
			pattern("MulSIExtendedRHSOne", "Times 1, the low half is the operand and the high half its sign.",
				apply(mulSIExtended)(x, one).If(term.Gives(ir.Like(wideInt))).Is(x, extsi(isNegative)))))
	d.Add(mulUIExtended, scalar.Means(low, scalar.Ints(apint.Int.MulHighUnsigned)), halves,
		rewrite.Folds(nothingCarried(mulUIExtended, zero, zero), nothingCarried(mulUIExtended, one, x),
			scalar.FoldConstants),
		rewrite.Patterns(firstResultOnly("MulUIExtendedToMulI", mulUIExtended, MulI)))
}

func nothingCarried(def *ir.OpDef, constant, first *term.Term) rewrite.Fold {
	return fold("FoldNothingCarried",
		"With "+constant.Name+" on the right, the first result is an operand and the second is 0.",
		apply(def)(x, constant).Is(first, zero))
}

func firstResultOnly(name string, def, plain *ir.OpDef) rewrite.Pattern {
	return pattern(name, "Nothing uses the second result, so the ordinary op will do.",
		apply(def)(x, y).Is(apply(plain)(x, y), nil))
}
