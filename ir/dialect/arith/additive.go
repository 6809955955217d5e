package arith

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

// The ops that wrap around.
var (
	AddI = binary("addi", "Adds integers.", intLike, ir.Commutative, withOverflow)
	SubI = binary("subi", "Subtracts integers.", intLike, 0, withOverflow)
	MulI = binary("muli", "Multiplies integers.", intLike, ir.Commutative, withOverflow)
)

// A wrapping operation is its result, and whether that overflows as signed and as unsigned.
type wrapping struct {
	compute          func(x, y apint.Int) apint.Int
	signed, unsigned func(x, y apint.Int) bool
}

var (
	sum        = wrapping{apint.Int.Add, apint.Int.AddOverflowsSigned, apint.Int.AddOverflowsUnsigned}
	difference = wrapping{apint.Int.Sub, apint.Int.SubOverflowsSigned, apint.Int.SubOverflowsUnsigned}
	product    = wrapping{apint.Int.Mul, apint.Int.MulOverflowsSigned, apint.Int.MulOverflowsUnsigned}

	wrapped = &scalar.Fault{Reason: "it overflows, which its flags rule out"}
)

// kept returns those of flags whose promise holds for x and y.
func (w wrapping) kept(flags uint64, x, y apint.Int) uint64 {
	if flags&NoSignedWrap != 0 && w.signed(x, y) {
		flags &^= NoSignedWrap
	}
	if flags&NoUnsignedWrap != 0 && w.unsigned(x, y) {
		flags &^= NoUnsignedWrap
	}
	return flags
}

func (w wrapping) meaning(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
	x, y := scalar.Int(in[0]), scalar.Int(in[1])
	out := scalar.IntResult(op, w.compute(x, y))
	if flags := flagsOf(op); w.kept(flags, x, y) != flags {
		return out, wrapped
	}
	return out, nil
}

func addAdditive(d *ir.Dialect) {
	const negated = "Adding a value times -1 is subtracting it."
	d.Add(AddI, scalar.Means(sum.meaning),
		rewrite.Folds(identity(AddI, zero),
			fold("FoldAddOfSub", "Adding back what was subtracted gives the original.",
				addi(subi(x, y), y).AnyOrder().Is(x)),
			scalar.FoldConstants),
		rewrite.Patterns(
			merge("AddIAddConstant", addi(addi(x, a), b), addi(x, addi(a, b))),
			merge("AddISubConstantRHS", addi(subi(x, a), b), addi(x, subi(b, a))),
			merge("AddISubConstantLHS", addi(subi(a, x), b), subi(addi(a, b), x)),
			pattern("AddIMulNegativeOneRhs", negated, addi(x, muli(y, ones)).Is(subi(x, y))),
			pattern("AddIMulNegativeOneLhs", negated, addi(muli(y, ones), x).Is(subi(x, y)))))
	d.Add(SubI, scalar.Means(difference.meaning),
		rewrite.Folds(selfCancels(SubI), identity(SubI, zero),
			fold("FoldSubOfAdd", "Subtracting what was added gives the original.",
				subi(addi(x, y).AnyOrder(), y).Is(x)),
			scalar.FoldConstants),
		rewrite.Patterns(
			merge("SubIRHSAddConstant", subi(addi(x, a), b), addi(x, subi(a, b))),
			merge("SubILHSAddConstant", subi(b, addi(x, a)), subi(subi(b, a), x)),
			merge("SubIRHSSubConstantRHS", subi(subi(x, a), b), subi(x, addi(a, b))),
			merge("SubIRHSSubConstantLHS", subi(subi(a, x), b), subi(subi(a, b), x)),
			merge("SubILHSSubConstantRHS", subi(b, subi(x, a)), subi(addi(a, b), x)),
			merge("SubILHSSubConstantLHS", subi(b, subi(a, x)), addi(x, subi(b, a))),
			pattern("SubISubILHSRHSLHS", "(a - b) - a is 0 - b.",
				subi(subi(x, y), x).Is(subi(zero, y).With(sharedFlags)))))
	d.Add(MulI, scalar.Means(product.meaning), asm.ResultNames(vscaleName),
		rewrite.Folds(absorbing(MulI, zero), identity(MulI, one), scalar.FoldConstants),
		rewrite.Patterns(merge("MulIMulIConstant", muli(muli(x, a), b), muli(x, muli(a, b)))))
}

func selfCancels(def *ir.OpDef) rewrite.Fold {
	return fold("FoldSameOperands", "A value cancels itself, which leaves 0.", apply(def)(x, x).Is(zero))
}

// merge turns two ops, which each apply a constant to x, into one.
func merge(name string, before, after *term.Term) rewrite.Pattern {
	inner := after.Op.Operands[1-slices.Index(after.Op.Operands, x)].Op
	w := map[*ir.OpDef]wrapping{AddI: sum, SubI: difference, MulI: product}[inner.Def]
	// The new op has the same exact result as the old two, and so keeps their promise, if its constant is exact.
	flags := func(m term.Match) ir.NamedAttr {
		promised := m.SharedFlags(overflowAttr)
		flags := w.kept(promised, scalar.Int(m.Constant(inner.Operands[0])), scalar.Int(m.Constant(inner.Operands[1])))
		if m.Root().Is(SubI) && m.Root().Operand(0).Op().Is(SubI) {
			// Two subtractions in a row with an inexact unsigned constant always wrap: the result was poison anyway.
			flags |= promised & NoUnsignedWrap
		}
		return ir.Named(overflowAttr, Overflow.Attr(flags))
	}
	return pattern(name, "Two constants, applied one after the other, become one.", before.Is(after.With(flags)))
}

// vscaleName names a multiple of vector.vscale like c4_vscale.
func vscaleName(op *ir.Op) []string {
	for i := range 2 {
		n, ok := ir.ConstantInt(op.Operand(i))
		if other := op.Operand(1 - i).Op(); ok && other != nil && other.Name() == "vector.vscale" {
			return []string{fmt.Sprintf("c%d_vscale", n)}
		}
	}
	return nil
}
