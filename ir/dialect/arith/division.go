package arith

import (
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// The divisions. All trap on zero, so none is speculatable unless its divisor is known.
var (
	DivUI      = division("divui", "Divides unsigned integers, rounding down.", false, withExact)
	divSI      = division("divsi", "Divides signed integers, rounding towards zero.", true, withExact)
	ceilDivUI  = division("ceildivui", "Divides unsigned integers, rounding up.", false)
	ceilDivSI  = division("ceildivsi", "Divides signed integers, rounding up.", true)
	floorDivSI = division("floordivsi", "Divides signed integers, rounding down.", true)
	RemUI      = division("remui", "The remainder of an unsigned division.", false)
	remSI      = division("remsi", "The remainder of a signed division, with the sign of the dividend.", true)
)

func division(name, summary string, signed bool, options ...option) *ir.OpDef {
	def := binary(name, summary, intLike, 0, options...)
	if !strings.HasPrefix(name, "rem") {
		def.Traits &^= ir.Speculatable
	}
	def.Trap = scalar.DivisionTrap(signed)
	return def
}

func addDivisions(d *ir.Dialect) {
	byOne, constants := scalar.One.Identity(), scalar.FoldConstants
	d.Add(DivUI, scalar.Means(exactly(scalar.Division(apint.Int.DivUnsigned, false), apint.Int.Mul)),
		rewrite.Folds(byOne, divUndoesMul(NoUnsignedWrap), constants))
	d.Add(divSI, scalar.Means(exactly(scalar.Division(apint.Int.DivSigned, true), apint.Int.Mul)),
		rewrite.Folds(byOne, divUndoesMul(NoSignedWrap), constants))
	d.Add(ceilDivUI, scalar.Means(scalar.Division(apint.Int.CeilDivUnsigned, false)), rewrite.Folds(byOne, constants))
	d.Add(ceilDivSI, scalar.Means(scalar.Division(apint.Int.CeilDivSigned, true)),
		rewrite.Folds(byOne, scalar.FoldConstantsUnless(negatesMinimum)))
	d.Add(floorDivSI, scalar.Means(scalar.Division(apint.Int.FloorDivSigned, true)), rewrite.Folds(byOne, constants))
	d.Add(RemUI, scalar.Means(scalar.Division(apint.Int.RemUnsigned, false)), rewrite.Folds(remainderByOne, constants))
	d.Add(remSI, scalar.Means(scalar.Division(apint.Int.RemSigned, false)), rewrite.Folds(remainderByOne, constants))
}

var inexact = &scalar.Fault{Reason: "it is marked exact, but drops a remainder"}

// exactly makes the result of an op that is marked exact poison unless undo leads back to the left operand.
func exactly(meaning scalar.Func, undo func(result, rhs apint.Int) apint.Int) scalar.Func {
	return func(op *ir.Op, in []ir.Attr) (ir.Attr, *scalar.Fault) {
		out, fault := meaning(op, in)
		if fault == nil && op.Attr(exactAttr) != nil && undo(scalar.Int(out), scalar.Int(in[1])) != scalar.Int(in[0]) {
			fault = inexact
		}
		return out, fault
	}
}

// negatesMinimum keeps to mlir-opt, which rounds up by way of absolute values.
func negatesMinimum(_ *ir.Op, in []ir.Attr, _ ir.Attr) string {
	if x, y := scalar.Int(in[0]), scalar.Int(in[1]); x.IsMinSigned() || y.IsMinSigned() && !x.IsZero() {
		return "an operand is the most negative number, which has no absolute value"
	}
	return ""
}

func divUndoesMul(flag uint64) rewrite.Fold {
	return rewrite.Fold{
		Name:    "FoldDivOfMul",
		Summary: "(a * b) / b is a, if the product cannot wrap around.",
		Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
			mul := op.Operand(0).DefinedBy(MulI)
			rest := otherOperand(mul, op.Operand(1))
			switch {
			case rest == nil:
				return f.Decline("%v is not a product with %v in it", op.Operand(0), op.Operand(1))
			case flagsOf(mul)&flag == 0:
				return f.Decline("%v may have wrapped around", op.Operand(0))
			}
			return f.Value(rest)
		},
	}
}

var remainderByOne = rewrite.Fold{
	Name:    "FoldRemainderByOne",
	Summary: "Dividing by 1 leaves no remainder.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if !scalar.One.Is(f.Constants[1]) {
			return f.Decline("%v is not 1", op.Operand(1))
		}
		return foldToInt(f, op, 0)
	},
}
