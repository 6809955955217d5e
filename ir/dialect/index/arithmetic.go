package index

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

var (
	sub  = binary("sub", "Subtracts indices.", ir.Pure)
	maxS = binary("maxs", "The larger of two signed indices.", ir.Pure|ir.Commutative)
	maxU = binary("maxu", "The larger of two unsigned indices.", ir.Pure|ir.Commutative)
	minS = binary("mins", "The smaller of two signed indices.", ir.Pure|ir.Commutative)
	minU = binary("minu", "The smaller of two unsigned indices.", ir.Pure|ir.Commutative)
)

func binary(name, summary string, traits ir.Trait) *ir.OpDef {
	return &ir.OpDef{
		Name: "index." + name, Summary: summary, Traits: traits, Format: "$lhs `,` $rhs attr-dict",
		Operands: []ir.ValueSpec{ir.One("lhs", ir.IndexOnly), ir.One("rhs", ir.IndexOnly)},
		Results:  []ir.ValueSpec{ir.One("result", ir.IndexOnly)},
	}
}

func addArithmetic(d *ir.Dialect) {
	type operation = func(x, y apint.Int) apint.Int
	associative := func(def *ir.OpDef, compute operation, folds ...rewrite.Fold) {
		d.Add(def, scalar.Means(scalar.Ints(compute)), rewrite.Folds(folds...), rewrite.Patterns(gatherConstants))
	}
	const commutes = ir.Pure | ir.Commutative
	add, mul := binary("add", "Adds indices.", commutes), binary("mul", "Multiplies indices.", commutes)
	associative(add, apint.Int.Add, term.Identity(add, term.Zero))
	associative(mul, apint.Int.Mul, term.Identity(mul, term.One), term.Absorbing(mul, term.Zero))
	associative(binary("and", "Keeps the bits that are set in both indices.", commutes), apint.Int.And)
	associative(binary("or", "Keeps the bits that are set in either index.", commutes), apint.Int.Or)
	associative(binary("xor", "Keeps the bits in which two indices differ.", commutes), apint.Int.Xor)
	associative(maxS, apint.Int.MaxSigned)
	associative(maxU, apint.Int.MaxUnsigned)
	associative(minS, apint.Int.MinSigned)
	associative(minU, apint.Int.MinUnsigned)
	d.Add(sub, scalar.Means(scalar.Ints(apint.Int.Sub)), rewrite.Folds(term.Identity(sub, term.Zero)))

	divide := func(name, summary string, compute operation, overflows bool) {
		def := binary(name, summary, ir.NoEffects)
		def.Trap = func(*ir.Op) string { return "it is a division of the index dialect, which never counts as safe" }
		d.Add(def, scalar.Means(scalar.Division(compute, overflows)))
	}
	divide("divs", "Divides signed indices, rounding towards zero.", apint.Int.DivSigned, true)
	divide("divu", "Divides unsigned indices, rounding down.", apint.Int.DivUnsigned, false)
	divide("ceildivs", "Divides signed indices, rounding up.", apint.Int.CeilDivSigned, true)
	divide("ceildivu", "Divides unsigned indices, rounding up.", apint.Int.CeilDivUnsigned, false)
	divide("floordivs", "Divides signed indices, rounding down.", apint.Int.FloorDivSigned, true)
	divide("rems", "The remainder of a signed division of indices.", apint.Int.RemSigned, false)
	divide("remu", "The remainder of an unsigned division of indices.", apint.Int.RemUnsigned, false)

	shift := func(name, summary string, compute func(apint.Int, int) apint.Int) {
		d.Add(binary(name, summary, ir.Pure), scalar.Means(scalar.Shift(compute)))
	}
	shift("shl", "Shifts an index left.", apint.Int.ShiftLeft)
	shift("shrs", "Shifts an index right, filling with its sign.", apint.Int.ShiftRightSigned)
	shift("shru", "Shifts an index right, filling with zeros.", apint.Int.ShiftRightUnsigned)
}

var gatherConstants = rules.Twice.Pattern("IndexGatherConstants",
	"Two constants applied one after the other are combined first.",
	func(rw *rewrite.Rewriter, op, inner *ir.Op) rewrite.Result {
		constants := []ir.Attr{ir.ConstantOf(inner.Operand(1)), ir.ConstantOf(op.Operand(1))}
		if slices.Contains(constants, nil) {
			return rw.Decline("%v and %v are not both constants", inner.Operand(1), op.Operand(1))
		}
		folded := rw.Evaluate(op, constants)
		if folded == nil || !ir.Is[ir.IntAttr](folded[0].Constant) {
			return rw.Decline("the two constants do not combine to one number at every width of index")
		}
		combined := rw.Create(materialize(folded[0].Constant, ir.Index)).Result(0)
		return rw.Replace(op, rw.Value(op.Def(), ir.Index, []*ir.Value{inner.Operand(0), combined}))
	})
