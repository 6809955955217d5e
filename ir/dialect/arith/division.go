package arith

import (
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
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
	constants := scalar.FoldConstants
	divide := func(def *ir.OpDef, meaning scalar.Func, folds ...rewrite.Fold) {
		d.Add(def, scalar.Means(meaning), rewrite.Folds(identity(def, one)), rewrite.Folds(folds...))
	}
	divide(DivUI, exactly(scalar.Division(apint.Int.DivUnsigned, false), apint.Int.Mul),
		divUndoesMul(DivUI, NoUnsignedWrap), constants)
	divide(divSI, exactly(scalar.Division(apint.Int.DivSigned, true), apint.Int.Mul),
		divUndoesMul(divSI, NoSignedWrap), constants)
	divide(ceilDivUI, scalar.Division(apint.Int.CeilDivUnsigned, false), constants)
	divide(ceilDivSI, scalar.Division(apint.Int.CeilDivSigned, true), scalar.FoldConstantsUnless(negatesMinimum))
	divide(floorDivSI, scalar.Division(apint.Int.FloorDivSigned, true), constants)
	d.Add(RemUI, scalar.Means(scalar.Division(apint.Int.RemUnsigned, false)),
		rewrite.Folds(remainderByOne(RemUI), constants))
	d.Add(remSI, scalar.Means(scalar.Division(apint.Int.RemSigned, false)),
		rewrite.Folds(remainderByOne(remSI), constants))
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

func divUndoesMul(def *ir.OpDef, flag uint64) rewrite.Fold {
	cannotWrap := term.Flagged(overflowAttr, flag, "the product may have wrapped around")
	return fold("FoldDivOfMul", "(a * b) / b is a, if the product cannot wrap around.",
		apply(def)(muli(x, y).AnyOrder().If(cannotWrap), y).Is(x))
}

func remainderByOne(def *ir.OpDef) rewrite.Fold {
	return fold("FoldRemainderByOne", "Dividing by 1 leaves no remainder.", apply(def)(x, one).Is(zero))
}
