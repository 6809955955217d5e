package arith

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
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
	zero, ones, constants := scalar.Zero, scalar.AllOnes, scalar.FoldConstants
	d.Add(AndI, scalar.Means(scalar.Ints(apint.Int.And)),
		rewrite.Folds(zero.Absorbs(), ones.Identity(), withComplement(0, "no bit"), andAgain, constants),
		rewrite.Patterns(narrowFirst("AndOfExtUI", extUI), narrowFirst("AndOfExtSI", extSI)))
	d.Add(OrI, scalar.Means(scalar.Ints(apint.Int.Or)),
		rewrite.Folds(zero.Identity(), ones.Absorbs(), withComplement(-1, "every bit"), constants),
		rewrite.Patterns(narrowFirst("OrOfExtUI", extUI), narrowFirst("OrOfExtSI", extSI)))
	d.Add(XOrI, scalar.Means(scalar.Ints(apint.Int.Xor)),
		rewrite.Folds(zero.Identity(), selfCancels, xorTwice, constants),
		rewrite.Patterns(narrowFirst("XOrIOfExtUI", extUI), narrowFirst("XOrIOfExtSI", extSI), invertComparison))

	shifts := rewrite.Folds(zero.Identity(), constants)
	undo := func(x, n apint.Int) apint.Int { return x.ShiftLeft(int(n.Uint64())) }
	d.Add(shLI, scalar.Means(shiftLeft), shifts)
	d.Add(shRUI, scalar.Means(exactly(scalar.Shift(apint.Int.ShiftRightUnsigned), undo)), shifts)
	d.Add(shRSI, scalar.Means(exactly(scalar.Shift(apint.Int.ShiftRightSigned), undo)), shifts)

	lowest := scalar.SpecialInt("the most negative number", apint.Int.IsMinSigned)
	highest := scalar.SpecialInt("the largest signed number", apint.Int.IsMaxSigned)
	extreme := func(def *ir.OpDef, pick func(x, y apint.Int) apint.Int, wins, loses *scalar.Special) {
		d.Add(def, scalar.Means(scalar.Ints(pick)), rewrite.Folds(selfIsExtreme, wins.Absorbs(), loses.Identity(), constants))
	}
	extreme(MaxSI, apint.Int.MaxSigned, highest, lowest)
	extreme(MaxUI, apint.Int.MaxUnsigned, ones, zero)
	extreme(MinSI, apint.Int.MinSigned, lowest, highest)
	extreme(MinUI, apint.Int.MinUnsigned, zero, ones)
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
	if xor := v.DefinedBy(XOrI); xor != nil && scalar.AllOnes.Is(ir.ConstantOf(xor.Operand(1))) {
		return xor.Operand(0)
	}
	return nil
}

func withComplement(result int64, bits string) rewrite.Fold {
	return rewrite.Fold{
		Name:    "FoldComplement",
		Summary: "Of a value and its complement, " + bits + " is set in the result.",
		Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
			if x, y := op.Operand(0), op.Operand(1); Complemented(x) != y && Complemented(y) != x {
				return f.Decline("%v is not the complement of %v", x, y)
			}
			return foldToInt(f, op, result)
		},
	}
}

var andAgain = rewrite.Fold{
	Name:    "FoldRepeatedAnd",
	Summary: "A mask that was applied already changes nothing: (a & b) & b is a & b.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		for i := range 2 {
			if otherOperand(op.Operand(i).DefinedBy(AndI), op.Operand(1-i)) != nil {
				return f.Value(op.Operand(i))
			}
		}
		return f.Decline("neither operand is an arith.andi of the other")
	},
}

var xorTwice = rewrite.Fold{
	Name:    "FoldRepeatedXor",
	Summary: "Flipping the same bits twice gives the original: (a ^ b) ^ b is a.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		for i := range 2 {
			if rest := otherOperand(op.Operand(i).DefinedBy(XOrI), op.Operand(1-i)); rest != nil {
				return f.Value(rest)
			}
		}
		return f.Decline("neither operand is an arith.xori of the other")
	},
}

// beforeBoth returns what a kind of unary op turned into op's two operands, if those have one type.
func beforeBoth(rw *rewrite.Rewriter, op *ir.Op, def *ir.OpDef) (x, y *ir.Value, declined rewrite.Result) {
	for i := range 2 {
		if op.Operand(i).DefinedBy(def) == nil {
			return nil, nil, rw.Decline(notFrom, op.Operand(i), def)
		}
	}
	left, right := op.Operand(0).Op(), op.Operand(1).Op()
	x, y = left.Operand(0), right.Operand(0)
	if x.Type() != y.Type() {
		return nil, nil, rw.Decline("%v and %v have different types", x, y)
	}
	absorb(rw, op, left, right)
	return x, y, declined
}

func narrowFirst(name string, extend *ir.OpDef) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "Both operands were extended, so the op works on the narrow values and its result is extended once.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			x, y, declined := beforeBoth(rw, op, extend)
			if x == nil {
				return declined
			}
			return rw.Replace(op, Cast(rw, extend, Binary(rw, op.Def(), x, y), op.Type()))
		},
	}
}

var invertComparison = rewrite.Pattern{
	Name:    "XOrINotCmpI",
	Summary: "The negation of a comparison is the opposite comparison.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		comparison := op.Operand(0).DefinedBy(CmpI)
		if comparison == nil {
			return rw.Decline(notFrom, op.Operand(0), CmpI)
		}
		if ir.ConstantOf(op.Operand(1)) != ir.True {
			return rw.Decline("%v is not true", op.Operand(1))
		}
		absorb(rw, op, comparison)
		return rw.Replace(op, Compare(rw, PredicateOf(comparison).Inverse(), comparison.Operand(0), comparison.Operand(1)))
	},
}
