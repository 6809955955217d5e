package arith

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

// The bitwise ops, shifts and integer extremes.
var (
	AndI  = binary("andi", "Keeps the bits that are set in both operands.", intLike, ir.Commutative|ir.Idempotent)
	OrI   = binary("ori", "Keeps the bits that are set in either operand.", intLike, ir.Commutative|ir.Idempotent)
	XOrI  = binary("xori", "Keeps the bits in which the operands differ.", intLike, ir.Commutative)
	shLI  = binary("shli", "Shifts left.", intLike, 0, withOverflow)
	shRUI = binary("shrui", "Shifts right, filling with zeros.", intLike, 0, withExact)
	shRSI = binary("shrsi", "Shifts right, filling with the sign.", intLike, 0, withExact)
	MaxSI = binary("maxsi", "The larger of two signed integers.", intLike, ir.Commutative)
	MaxUI = binary("maxui", "The larger of two unsigned integers.", intLike, ir.Commutative)
	MinSI = binary("minsi", "The smaller of two signed integers.", intLike, ir.Commutative)
	MinUI = binary("minui", "The smaller of two unsigned integers.", intLike, ir.Commutative)
)

func addBitwise(d *ir.Dialect) {
	constants, masked := scalar.FoldConstants, andi(x, y).AnyOrder()
	d.Add(AndI, scalar.Means(scalar.Ints(apint.Int.And)),
		rewrite.Folds(absorbing(AndI, zero), identity(AndI, ones), withComplement(AndI, zero, "no bit"),
			fold("FoldRepeatedAnd", "A mask that was applied already changes nothing.",
				andi(masked, y).AnyOrder().Is(masked)),
			constants),
		rewrite.Patterns(narrowFirst("AndOfExtUI", AndI, extUI), narrowFirst("AndOfExtSI", AndI, extSI)))
	d.Add(OrI, scalar.Means(scalar.Ints(apint.Int.Or)),
		rewrite.Folds(identity(OrI, zero), absorbing(OrI, ones), withComplement(OrI, ones, "every bit"), constants),
		rewrite.Patterns(narrowFirst("OrOfExtUI", OrI, extUI), narrowFirst("OrOfExtSI", OrI, extSI)))
	d.Add(XOrI, scalar.Means(scalar.Ints(apint.Int.Xor)),
		rewrite.Folds(identity(XOrI, zero), selfCancels(XOrI),
			fold("FoldRepeatedXor", "Flipping the same bits twice gives the original.",
				xori(xori(x, y).AnyOrder(), y).AnyOrder().Is(x)),
			constants),
		rewrite.Patterns(narrowFirst("XOrIOfExtUI", XOrI, extUI), narrowFirst("XOrIOfExtSI", XOrI, extSI),
			pattern("XOrINotCmpI", "The negation of a comparison is the opposite comparison.",
				xori(cmpi(x, y), yes).Is(cmpi(x, y).With(term.Changed(predicateAttr, Predicate.Inverse))))))

	shift := func(def *ir.OpDef, meaning scalar.Func) {
		d.Add(def, scalar.Means(meaning), rewrite.Folds(identity(def, zero), constants))
	}
	undo := func(x, n apint.Int) apint.Int { return x.ShiftLeft(int(n.Uint64())) }
	shift(shLI, shiftLeft)
	shift(shRUI, exactly(scalar.Shift(apint.Int.ShiftRightUnsigned), undo))
	shift(shRSI, exactly(scalar.Shift(apint.Int.ShiftRightSigned), undo))

	lowest := term.Integer("the most negative number", apint.Int.IsMinSigned)
	highest := term.Integer("the largest signed number", apint.Int.IsMaxSigned)
	extreme := func(def *ir.OpDef, pick func(x, y apint.Int) apint.Int, wins, loses *term.Term) {
		d.Add(def, scalar.Means(scalar.Ints(pick)),
			rewrite.Folds(selfIsExtreme(def), absorbing(def, wins), identity(def, loses), constants))
	}
	extreme(MaxSI, apint.Int.MaxSigned, highest, lowest)
	extreme(MaxUI, apint.Int.MaxUnsigned, ones, zero)
	extreme(MinSI, apint.Int.MinSigned, lowest, highest)
	extreme(MinUI, apint.Int.MinUnsigned, zero, ones)
}

func withComplement(def *ir.OpDef, result *term.Term, bits string) rewrite.Fold {
	return fold("FoldComplement", "Of a value and its complement, "+bits+" is set in the result.",
		apply(def)(not(x), x).AnyOrder().Is(result))
}

func narrowFirst(name string, def, extension *ir.OpDef) rewrite.Pattern {
	op, extend := apply(def), apply(extension)
	return pattern(name,
		"Both operands were extended, so the op works on the narrow values and its result is extended once.",
		op(extend(x), extend(y)).If(sameTypes).Is(extend(op(x, y))))
}

func selfIsExtreme(def *ir.OpDef) rewrite.Fold {
	return fold("FoldSameOperands", "The larger or smaller of a value and itself is that value.",
		apply(def)(x, x).Is(x))
}

func shiftLeft(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
	n, inRange := scalar.Int(in[1]).ShiftAmount()
	if !inRange {
		return nil, scalar.ShiftTooFar
	}
	x := scalar.Int(in[0])
	y := x.ShiftLeft(n)
	return scalar.IntResult(op, y), lostBits(op, x, y.ShiftRightSigned(n), y.ShiftRightUnsigned(n))
}

// lostBits is the fault of an op whose flags promise that x can be had back from its result, as signed or unsigned.
func lostBits(op *ir.Op, x, signed, unsigned apint.Int) *scalar.Fault {
	if flags := flagsOf(op); flags&NoSignedWrap != 0 && signed != x || flags&NoUnsignedWrap != 0 && unsigned != x {
		return wrapped
	}
	return nil
}

// Complemented returns x if v is x with all bits flipped, and nil otherwise.
func Complemented(v *ir.Value) *ir.Value {
	if xor := v.DefinedBy(XOrI); xor != nil && ones.Matches(ir.ConstantOf(xor.Operand(1))) {
		return xor.Operand(0)
	}
	return nil
}
