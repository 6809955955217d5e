package complexes

import (
	"math/cmplx"
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

func arithOp(name string) *ir.OpDef {
	ops := arith.Dialect().Ops()
	return ops[slices.IndexFunc(ops, func(def *ir.OpDef) bool { return def.Name == "arith."+name })]
}

func attachRules() {
	attachParts()
	neg.Traits |= ir.Involution
	conj.Traits |= ir.Involution
	add.Attach(rewrite.Folds(undoes(sub), identity(0)))
	sub.Attach(rewrite.Folds(undoes(add), identity(0)))
	mul.Attach(rewrite.Folds(identity(1)))
	div.Attach(rewrite.Folds(identity(1)))
	exp.Attach(rewrite.Folds(undoes(log)))
	log.Attach(rewrite.Folds(undoes(exp)))
	afterComplex := mergeBitcasts("MergeArithBitcast")
	afterComplex.Root = arithOp("bitcast")
	bitcast.Attach(rewrite.Folds(shapes.SameType), rewrite.Patterns(mergeBitcasts("MergeComplexBitcast"), afterComplex))
}

func hasFlags(op *ir.Op) bool { return arith.FastMath.Value(op.Attr("fastmath")) != 0 }

func allows(op *ir.Op, flags ...string) bool {
	for _, name := range flags {
		if flag, _ := arith.FastMath.Lookup(name); arith.FastMath.Value(op.Attr("fastmath"))&flag == 0 {
			return false
		}
	}
	return true
}

// evaluate computes v if it is at most so many ops away from constants. A rounded result is not exact.
func evaluate(v *ir.Value, depth int) (z number, isExact, ok bool) {
	if parts, isConstant := ir.ConstantOf(v).(*ir.ArrayAttr); isConstant {
		z, ok = numberOf(parts.Elems)
		return z, true, ok
	}
	op := v.Op()
	if depth == 0 || op == nil || exact[op.Name()] == nil && approximate[op.Name()] == nil {
		return z, false, false
	}
	x, xExact, xOK := evaluate(op.Operand(0), depth-1)
	y, yExact, yOK := evaluate(op.Operand(op.NumOperands()-1), depth-1)
	if !xOK || !yOK {
		return z, false, false
	}
	return compute(op, x, y), xExact && yExact && exact[op.Name()] != nil, true
}

// computes reports whether constants show that the result of op is v, as nearly as op is defined.
func computes(op *ir.Op, v *ir.Value) bool {
	got, isExact, known := evaluate(op.Result(0), 2)
	want, _, alsoKnown := evaluate(v, 0)
	if !known || !alsoKnown {
		return false
	}
	return got == want || !isExact && cmplx.Abs(got.complex128()-want.complex128()) <= want.roundoff()
}

func identity(unit float64) rewrite.Fold {
	return rewrite.Fold{
		Name:    "FoldComplexIdentity",
		Summary: "Adding or subtracting 0 changes nothing, nor does multiplying or dividing by 1.",
		Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
			lhs := op.Named("lhs")
			rhs, _, known := evaluate(op.Named("rhs"), 0)
			if !known || !areEqual(rhs.re, rhs.rounded(complex(unit, 0)).re) || !rhs.im.IsZero() {
				return f.Decline("%v is not the constant %v", op.Named("rhs"), unit)
			}
			// Only x + -0 and x - 0 keep every x.
			keepsZeros := unit == 0 && rhs.re == rhs.im && rhs.re.IsNegative() == op.Is(add)
			if keepsZeros || allows(op, "nsz") && (unit == 0 || allows(op, "nnan")) || computes(op, lhs) {
				return f.Value(lhs)
			}
			return f.Decline("it lacks the fastmath flags nsz and nnan; %v", departure.ComplexIdentity.With(lhs))
		},
	}
}

// undone returns what the op before op started from, if op is its inverse, and otherwise nil.
func undone(op *ir.Op, inverse *ir.OpDef) *ir.Value {
	last := op.NumOperands() - 1
	for side := range op.NumOperands() {
		first := op.Operand(side).DefinedBy(inverse)
		if first != nil && (last == 0 || first.Operand(last) == op.Operand(last-side)) {
			return first.Operand(0)
		}
		if !op.Is(add) {
			break
		}
	}
	return nil
}

func undoes(inverse *ir.OpDef) rewrite.Fold {
	return rewrite.Fold{
		Name:    "FoldComplexInverse",
		Summary: "Adding and subtracting one number undo each other, as do the exponential and the logarithm.",
		Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
			start := undone(op, inverse)
			if start == nil {
				return f.Decline("it does not undo a %v", inverse)
			}
			if allows(op, "reassoc", "nsz") && !op.Is(log) || computes(op, start) {
				return f.Value(start)
			}
			return f.Decline("the result may differ from %v; %v", start, departure.ComplexInverse.With())
		},
	}
}

// attachParts gives the rules of taking a number apart and putting it together.
func attachParts() {
	x, y, z := term.Variable("x"), term.Variable("y"), term.Variable("z")
	join, negate := term.Operator(create), term.Operator(neg)
	create.Attach(rewrite.Folds(term.Fold("FoldCreate", "A number made of the two parts of another is that number.",
		join(term.Operator(re)(z), term.Operator(im)(z)).Is(z))))
	constant := term.Known("a constant", func(a ir.Attr) bool { return ir.Is[*ir.ArrayAttr](a) })
	for i, def := range []*ir.OpDef{re, im} {
		part, taken := term.Operator(def), []*term.Term{x, y}[i]
		known := term.Computed("that part", func(m term.Match, _ ir.Type) ir.Attr {
			return m.Constant(constant).(*ir.ArrayAttr).Elems[i]
		})
		def.Attach(
			rewrite.Folds(term.Fold("FoldPart", "A part of a constant, or of a number that was just made, is known.",
				part(constant).Is(known), part(join(x, y)).Is(taken))),
			rewrite.Patterns(term.Pattern("FoldComplexNeg", "A part of a negated number is the negated part.",
				part(negate(join(x, y))).Is(term.Operator(arithOp("negf"))(taken)))))
	}
}

func mergeBitcasts(name string) rewrite.Pattern {
	arithBitcast := arithOp("bitcast")
	return rewrite.Pattern{
		Name:    name,
		Summary: "Two bitcasts, of which one is of a complex number, become one.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			first := op.Operand(0).Op()
			if !first.Is(bitcast) && (!op.Is(bitcast) || !first.Is(arithBitcast)) {
				return rw.Decline("%v is not a bitcast to merge with", op.Operand(0))
			}
			from, to := first.Operand(0).Type(), op.Type()
			switch {
			case partType(from) == nil && partType(to) == nil && from != to:
				return rw.Replace(op, rw.Value(arithBitcast, to, first.Operands()))
			case partType(from) != nil && partType(to) != nil && from != to:
				return rw.Decline("no op casts %v straight to %v", from, to)
			}
			return rw.Replace(op, shapes.CastTo(rw, bitcast, first.Operand(0), to))
		},
	}
}
