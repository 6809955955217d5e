package llvm

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A modifier is an attribute that refines an op, with its place in the syntax: before the operands or after them.
type modifier struct {
	attrs         []ir.AttrSpec
	before, after string
}

func prefixFlag(keyword, name string) modifier {
	return modifier{attrs: flags(name), before: "(`" + keyword + "` $" + name + "^)? "}
}

var (
	plain    = modifier{}
	exact    = prefixFlag("exact", "isExact")
	fast     = modifier{attrs: withFastmath}
	wrapping = modifier{attrs: defaulted(overflow, "overflowFlags"), after: " (`overflow` `<` $overflowFlags^ `>`)?"}
)

func binary(name, summary string, kind ir.TypeKind, m modifier, traits ir.Trait) *ir.OpDef {
	return &ir.OpDef{
		Name: "llvm." + name, Summary: summary, Operands: values(kind, "lhs rhs"), Results: values(kind, "res"),
		Attrs: m.attrs, Traits: traits | ir.Pure | ir.SameOperandAndResultTypes,
		Format: m.before + "$lhs `,` $rhs" + m.after + " attr-dict `:` type($res)",
	}
}

// division declares an op that traps on a divisor of zero and, if it is signed, on the least number over -1.
func division(name, summary string, m modifier, signed bool) *ir.OpDef {
	def := binary(name, summary, integers, m, 0)
	if !strings.HasSuffix(name, "rem") {
		def.Traits &^= ir.Speculatable
	}
	def.Trap = func(op *ir.Op) string {
		n, known := integerIn(scalar.Uniform(constantOf(op.Named("rhs"))), ir.ElemOf(op.Type()))
		return scalar.DivisorTrap(op.Named("rhs"), n, known, signed)
	}
	return def
}

var (
	addOp  = binary("add", "Adds integers.", integers, wrapping, ir.Commutative)
	subOp  = binary("sub", "Subtracts integers.", integers, wrapping, 0)
	mulOp  = binary("mul", "Multiplies integers.", integers, wrapping, ir.Commutative)
	udivOp = division("udiv", "Divides unsigned integers.", exact, false)
	sdivOp = division("sdiv", "Divides signed integers, rounding towards zero.", exact, true)
	uremOp = division("urem", "The remainder of an unsigned division.", plain, false)
	sremOp = division("srem", "The remainder of a signed division.", plain, true)
	andOp  = binary("and", "Bitwise and.", integers, plain, 0)
	orOp   = binary("or", "Bitwise or.", integers, prefixFlag("disjoint", "isDisjoint"), 0)
	xorOp  = binary("xor", "Bitwise exclusive or.", integers, plain, 0)
	shlOp  = binary("shl", "Shifts left.", integers, wrapping, 0)
	lshrOp = binary("lshr", "Shifts right, filling with zeros.", integers, exact, 0)
	ashrOp = binary("ashr", "Shifts right, filling with the sign.", integers, exact, 0)
	faddOp = binary("fadd", "Adds floats.", floats, fast, 0)
	fsubOp = binary("fsub", "Subtracts floats.", floats, fast, 0)
	fmulOp = binary("fmul", "Multiplies floats.", floats, fast, 0)
	fdivOp = binary("fdiv", "Divides floats.", floats, fast, 0)
	fremOp = binary("frem", "The remainder of a division of floats.", floats, fast, 0)

	icmpOp = comparison("icmp", "Compares integers or pointers.", ir.AnyOf(integers, pointers), intPredicate, nil)
	fcmpOp = comparison("fcmp", "Compares floats.", floats, floatPredicate, withFastmath)
)

var fnegOp = &ir.OpDef{
	Name: "llvm.fneg", Summary: "Negates a float.", Operands: values(floats, "operand"), Results: values(floats, "res"),
	Attrs: withFastmath, Traits: ir.Pure | ir.SameOperandAndResultTypes, Format: "$operand attr-dict `:` type($res)",
}

var selectOp = &ir.OpDef{
	Name: "llvm.select", Summary: "Picks one of two values by a condition.",
	Operands: slices.Concat(values(booleans, "condition"), values(anyType, "trueValue falseValue")),
	Results:  values(anyType, "res"), Attrs: withFastmath, Traits: ir.Pure,
	TypeRules: ir.SameType("res", "trueValue", "falseValue"),
	Format:    "operands attr-dict `:` type($condition) `,` type($res)",
}

var freezeOp = &ir.OpDef{
	Name: "llvm.freeze", Summary: "Turns undef or poison into some fixed value.",
	Operands: values(anyType, "val"), Results: values(anyType, "res"), Traits: ir.Pure | ir.SameOperandAndResultTypes,
	Format: "$val attr-dict `:` type($val)",
}

func comparison(name, summary string, kind ir.TypeKind, predicates *ir.Enum, more []ir.AttrSpec) *ir.OpDef {
	return &ir.OpDef{
		Name: "llvm." + name, Summary: summary, Operands: values(kind, "lhs rhs"), Results: values(booleans, "res"),
		Attrs: append(required(predicates.Kind(), "predicate"), more...), Traits: ir.Pure | ir.SameOperandTypes,
		TypeRules: []ir.TypeRule{{From: "lhs", To: "res", Derive: arith.BoolsLike}},
		Format:    "custom<Quoted>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)",
	}
}

func registerArithmetic(d *ir.Dialect) {
	for _, def := range []*ir.OpDef{
		addOp, subOp, mulOp, udivOp, sdivOp, uremOp, sremOp, andOp, xorOp, lshrOp, ashrOp,
		faddOp, fsubOp, fmulOp, fdivOp, fremOp, fnegOp, selectOp, freezeOp,
	} {
		d.Add(def)
	}
	d.Add(orOp, rewrite.Folds(
		ofConstants("OrConstants", "The bitwise or of two constants is a constant.", scalar.Ints(apint.Int.Or))))
	d.Add(shlOp, rewrite.Folds(ofConstants("ShlConstants", "A constant shifted by a constant is a constant.",
		scalar.Shift(apint.Int.ShiftLeft))))
	quoted := asm.Directive("Quoted",
		func(p *asm.OpParser, args []string) { p.DeclaredAttr(args[0]) },
		func(p *asm.Printer, op *ir.Op, args []string) { p.Quoted(keywordOf(op, args[0])) })
	d.Add(icmpOp, quoted, rewrite.Folds(compareEqualities))
	d.Add(fcmpOp, quoted)
}

// ofConstants folds an op on two constant integers, by what it computes.
func ofConstants(name, summary string, compute scalar.Func) rewrite.Fold {
	return rewrite.Fold{Name: name, Summary: summary, Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		x, knownX := integerIn(constantAt(f.Constants, op, 0), op.Type())
		y, knownY := integerIn(constantAt(f.Constants, op, 1), op.Type())
		if !knownX || !knownY {
			return f.Decline("its operands are not both constant integers")
		}
		out, fault := compute(op, []ir.Attr{intAttr(x), intAttr(y)})
		if fault != nil {
			return f.Decline("%s", fault.Reason)
		}
		return f.Constant(out)
	}}
}

var compareEqualities = rewrite.Fold{
	Name: "ICmpKnownEquality", Summary: "A value equals itself, and a stack slot is never at null.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		predicate, lhs, rhs := keywordOf(op, "predicate"), op.Operand(0), op.Operand(1)
		answer := func(holds bool) rewrite.Result { return f.Constant(scalar.Fill(op.Type(), ir.Bool(holds))) }
		switch {
		case predicate != "eq" && predicate != "ne":
			return f.Decline("it tests for order, not equality")
		case lhs == rhs:
			return answer(predicate == "eq")
		case lhs.Op().Is(allocaOp) && rhs.Op().Is(zeroOp), lhs.Op().Is(zeroOp) && rhs.Op().Is(allocaOp):
			return answer(predicate == "ne")
		}
		return f.Decline("%v and %v may or may not be equal", lhs, rhs)
	},
}
