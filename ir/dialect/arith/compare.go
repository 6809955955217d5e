package arith

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

// A Predicate is a comparison of integers.
type Predicate uint64

// The predicates.
const (
	EQ Predicate = iota
	NE
	SLT
	SLE
	SGT
	SGE
	ULT
	ULE
	UGT
	UGE
)

func (p Predicate) String() string { return IntPredicates.Cases[p].Keyword }

// Inverse returns the predicate that holds exactly when p does not.
func (p Predicate) Inverse() Predicate {
	return [...]Predicate{NE, EQ, SGE, SGT, SLE, SLT, UGE, UGT, ULE, ULT}[p]
}

// swapped returns the predicate that means the same with the operands exchanged.
func (p Predicate) swapped() Predicate {
	return [...]Predicate{EQ, NE, SGT, SGE, SLT, SLE, UGT, UGE, ULT, ULE}[p]
}

// The outcomes of comparing two numbers. A predicate is the set of those for which it holds.
const (
	less = 1 << iota
	equal
	greater
	unordered
)

var (
	signedOutcomes = []int{equal, less | greater, less, less | equal, greater, greater | equal}
	floatOutcomes  = [...]int{
		0, equal, greater, greater | equal, less, less | equal, less | greater, less | equal | greater,
		unordered | equal, unordered | greater, unordered | greater | equal, unordered | less, unordered | less | equal,
		unordered | less | greater, unordered, unordered | less | equal | greater,
	}
)

// Holds compares two integers.
func (p Predicate) Holds(x, y apint.Int) bool {
	if p >= ULT {
		return signedOutcomes[p-ULT+SLT]&(less<<(1+x.CompareUnsigned(y))) != 0
	}
	return signedOutcomes[p]&(less<<(1+x.CompareSigned(y))) != 0
}

const predicateAttr = "predicate"

// The predicates of the two comparisons.
var (
	IntPredicates = &ir.Enum{
		Name: "arith.cmpi_predicate", Storage: ir.I64,
		Cases: ir.Cases("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"),
	}
	floatPredicates = &ir.Enum{
		Name: "arith.cmpf_predicate", Storage: ir.I64,
		Cases: ir.Cases("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
			"une", "uno", "true"),
	}
)

// The comparisons.
var (
	CmpI = comparison("cmpi", "Compares integers.", intLike, IntPredicates)
	cmpF = comparison("cmpf", "Compares floats.", floatLike, floatPredicates, withFastMath)
)

func comparison(name, summary string, kind ir.TypeKind, predicates *ir.Enum, options ...option) *ir.OpDef {
	return declare(&ir.OpDef{
		Name: name, Summary: summary, Traits: ir.SameOperandTypes,
		Operands:  []ir.ValueSpec{ir.One("lhs", kind), ir.One("rhs", kind)},
		Results:   []ir.ValueSpec{ir.One("result", boolLike)},
		Attrs:     []ir.AttrSpec{{Name: predicateAttr, Kind: predicates.Kind()}},
		TypeRules: []ir.TypeRule{{From: "lhs", To: "result", Derive: BoolsLike}},
	}, "$predicate `,` $lhs `,` $rhs", "type($lhs)", options)
}

// PredicateOf returns the predicate of an arith.cmpi.
func PredicateOf(op *ir.Op) Predicate { return Predicate(op.IntAttr(predicateAttr)) }

// Compare makes an arith.cmpi.
func Compare(rw *rewrite.Rewriter, p Predicate, lhs, rhs *ir.Value) *ir.Value {
	return rw.Value(CmpI, BoolsLike(lhs.Type()), []*ir.Value{lhs, rhs},
		ir.Named(predicateAttr, IntPredicates.Attr(uint64(p))))
}

func addComparisons(d *ir.Dialect) {
	known, other := term.OfKind[ir.Attr]("a constant"), term.Unknown("x")
	d.Add(CmpI, Compares(PredicateOf),
		rewrite.Folds(CompareWithSelf(CmpI, PredicateOf),
			fold("FoldTestOfBoolean", "Asking whether a boolean is true gives that boolean.",
				cmpi(extsi(x), zero).If(asks(NE), givesTypeOfX).Is(x),
				cmpi(extui(x), zero).If(asks(NE), givesTypeOfX).Is(x),
				cmpi(x, zero).If(givesTypeOfX, asks(NE)).Is(x), cmpi(x, one).If(givesTypeOfX, asks(EQ)).Is(x)),
			fold("FoldConstantToTheRight",
				"The constant moves to the right, where other rules look for it, and the predicate turns round.",
				cmpi(known, other).Is(cmpi(other, known).With(term.Changed(predicateAttr, Predicate.swapped)))),
			scalar.FoldConstants),
		rewrite.Patterns(compareNarrow("CmpIExtSI", extSI), compareNarrow("CmpIExtUI", extUI)))
	p, q := term.OfKind[ir.FloatAttr]("a scalar constant"), term.OfKind[ir.FloatAttr]("a scalar constant")
	nan := term.Known("NaN", func(a ir.Attr) bool { return p.Matches(a) && scalar.Float(a).IsNaN() })
	d.Add(cmpF, scalar.Means(compareFloats), rewrite.Patterns(compareAsIntegers), rewrite.Folds(
		fold(scalar.FoldConstants.Name, "Both operands are known, or one is NaN, which alone decides the comparison.",
			cmpf(p.Named("p"), q.Named("q")).Is(cmpf(p, q)), cmpf(nan, x).AnyOrder().Is(cmpf(nan, nan)))))
}

// Compares is the meaning of a comparison of integers.
func Compares(predicateOf func(*ir.Op) Predicate) ir.Attachment {
	return scalar.Means(func(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
		return ir.Bool(predicateOf(op).Holds(scalar.Int(in[0]), scalar.Int(in[1]))), nil
	})
}

func compareFloats(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
	outcome := unordered
	if order, ordered := scalar.Float(in[0]).Compare(scalar.Float(in[1])); ordered {
		outcome = less << (1 + order)
	}
	return ir.Bool(floatOutcomes[op.IntAttr(predicateAttr)]&outcome != 0), nil
}

// CompareWithSelf folds a comparison of integers that has one value on both sides.
func CompareWithSelf(def *ir.OpDef, predicateOf func(*ir.Op) Predicate) rewrite.Fold {
	answer := term.Computed("true or false", func(m term.Match, t ir.Type) ir.Attr {
		return scalar.Fill(t, ir.Bool(predicateOf(m.Root()).Holds(apint.Int{}, apint.Int{})))
	})
	return fold("FoldSameOperands", "A value equals itself, which decides the comparison.", apply(def)(x, x).Is(answer))
}

func compareNarrow(name string, extension *ir.OpDef) rewrite.Pattern {
	extend := apply(extension)
	return pattern(name, "Extended values are equal exactly if the originals are.",
		cmpi(extend(x), extend(y)).If(asks(EQ, NE), sameTypes).Is(cmpi(x, y).With(term.Kept(predicateAttr))))
}

var compareAsIntegers = rewrite.Pattern{
	Name:    "CmpFIntToFPConst",
	Summary: "An integer that was converted only to be compared with a constant is compared as an integer.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		convert := op.Operand(0).Op()
		bound, known := ir.ConstantOf(op.Operand(1)).(ir.FloatAttr)
		switch {
		case !convert.Is(siToFP) && !convert.Is(uiToFP):
			return rw.Decline("%v is not a converted integer", op.Operand(0))
		case !known || bound.Value.IsNaN():
			return rw.Decline("%v is not a constant number", op.Operand(1))
		case convertedInexactlyNear(bound.Value, convert):
			return rw.Decline("the conversion rounds integers as large as %v", op.Operand(1))
		}
		holds := floatOutcomes[op.IntAttr(predicateAttr)] &^ unordered
		return rw.Replace(op, compareWithFloat(rw, convert.Operand(0), convert.Is(siToFP), bound.Value, holds))
	},
}

// convertedInexactlyNear reports whether rounding in the conversion could move an integer onto or across bound.
func convertedInexactlyNear(bound apfloat.Float, convert *ir.Op) bool {
	bits, format := widthOf(convert.Operand(0).Type()), bound.Format()
	if convert.Is(siToFP) {
		bits--
	}
	if bits > format.MaxExponent() && (bound.IsInf() || !format.HasInf()) {
		return true
	}
	exponent := math.Ilogb(bound.Float64())
	return widthOf(convert.Operand(0).Type()) > format.Precision() && format.Precision() <= exponent && exponent <= bits
}

// compareWithFloat makes the test of whether comparing x with bound has one of the outcomes in holds.
func compareWithFloat(rw *rewrite.Rewriter, x *ir.Value, signed bool, bound apfloat.Float, holds int) *ir.Value {
	n, fits := bound.Int(widthOf(x.Type()), signed)
	// An integer equal to n is on this side of the bound.
	side := less
	if bound.IsNegative() {
		side = greater
	}
	switch whole := bound.RoundToIntegral(apfloat.TowardZero) == bound; {
	case !fits, !whole && !signed && side == greater:
		return Const(rw, ir.Bool(holds&side != 0))
	case !whole && holds&side != 0:
		holds |= equal
	case !whole:
		holds &^= equal
	}
	at := slices.Index(signedOutcomes, holds)
	if at < 0 {
		return Const(rw, ir.Bool(holds != 0))
	}
	p := Predicate(at)
	if !signed && p >= SLT {
		p += ULT - SLT
	}
	return Compare(rw, p, x, Const(rw, ir.IntAttr{Type: x.Type(), Value: n}))
}
