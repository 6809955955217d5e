package arith

import (
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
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
	x, a, b := &term{name: "x"}, &term{name: "a", constant: true}, &term{name: "b", constant: true}
	add, sub, mul := operator(AddI, "+", sum), operator(SubI, "-", difference), operator(MulI, "*", product)
	d.Add(AddI, scalar.Means(sum.meaning),
		rewrite.Folds(scalar.Zero.Identity(), addUndoesSub, scalar.FoldConstants),
		rewrite.Patterns(
			merge("AddIAddConstant", add(add(x, a), b), add(x, add(a, b))),
			merge("AddISubConstantRHS", add(sub(x, a), b), add(x, sub(b, a))),
			merge("AddISubConstantLHS", add(sub(a, x), b), sub(add(a, b), x)),
			addNegated("AddIMulNegativeOneRhs", 1),
			addNegated("AddIMulNegativeOneLhs", 0),
		))
	d.Add(SubI, scalar.Means(difference.meaning),
		rewrite.Folds(selfCancels, scalar.Zero.Identity(), subUndoesAdd, scalar.FoldConstants),
		rewrite.Patterns(
			merge("SubIRHSAddConstant", sub(add(x, a), b), add(x, sub(a, b))),
			merge("SubILHSAddConstant", sub(b, add(x, a)), sub(sub(b, a), x)),
			merge("SubIRHSSubConstantRHS", sub(sub(x, a), b), sub(x, add(a, b))),
			merge("SubIRHSSubConstantLHS", sub(sub(a, x), b), sub(sub(a, b), x)),
			merge("SubILHSSubConstantRHS", sub(b, sub(x, a)), sub(add(a, b), x)),
			merge("SubILHSSubConstantLHS", sub(b, sub(a, x)), add(x, sub(b, a))),
			subOwnMinuend,
		))
	d.Add(MulI, scalar.Means(product.meaning), asm.ResultNames(vscaleName),
		rewrite.Folds(scalar.Zero.Absorbs(), scalar.One.Identity(), scalar.FoldConstants),
		rewrite.Patterns(merge("MulIMulIConstant", mul(mul(x, a), b), mul(x, mul(a, b)))))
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

var addUndoesSub = rewrite.Fold{
	Name:    "FoldAddOfSub",
	Summary: "Adding back what was subtracted gives the original: (a - b) + b is a.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		for i := range 2 {
			if sub := op.Operand(i).DefinedBy(SubI); sub != nil && sub.Operand(1) == op.Operand(1-i) {
				return f.Value(sub.Operand(0))
			}
		}
		return f.Decline("neither operand is a subtraction of the other")
	},
}

var subUndoesAdd = rewrite.Fold{
	Name:    "FoldSubOfAdd",
	Summary: "Subtracting what was added gives the original: (a + b) - b is a.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if rest := otherOperand(op.Operand(0).DefinedBy(AddI), op.Operand(1)); rest != nil {
			return f.Value(rest)
		}
		return f.Decline("%v is not a sum with %v in it", op.Operand(0), op.Operand(1))
	},
}

func withFlags(rw *rewrite.Rewriter, def *ir.OpDef, lhs, rhs *ir.Value, flags uint64) *ir.Value {
	if flags == 0 {
		return Binary(rw, def, lhs, rhs)
	}
	return Binary(rw, def, lhs, rhs, ir.Named(overflowAttr, Overflow.Attr(flags)))
}

func addNegated(name string, side int) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "Adding a value times -1 is subtracting it.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			mul := op.Operand(side).DefinedBy(MulI)
			if mul == nil || !scalar.AllOnes.Is(ir.ConstantOf(mul.Operand(1))) {
				return rw.Decline("%v is not a multiplication by -1", op.Operand(side))
			}
			absorb(rw, op, mul)
			return rw.Replace(op, Binary(rw, SubI, op.Operand(1-side), mul.Operand(0)))
		},
	}
}

var subOwnMinuend = rewrite.Pattern{
	Name:    "SubISubILHSRHSLHS",
	Summary: "(a - b) - a is 0 - b.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		inner := op.Operand(0).DefinedBy(SubI)
		if inner == nil || inner.Operand(0) != op.Operand(1) {
			return rw.Decline("%v is not a subtraction from %v", op.Operand(0), op.Operand(1))
		}
		zero := scalar.FillInt(op.Type(), 0)
		if zero == nil {
			return rw.Decline("no constant can have the type %v", op.Type())
		}
		absorb(rw, op, inner)
		return rw.Replace(op, withFlags(rw, SubI, Const(rw, zero), inner.Operand(1), flagsOf(op)&flagsOf(inner)))
	},
}
