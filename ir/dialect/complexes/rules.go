package complexes

import (
	"fmt"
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

var x, y, z = term.Variable("x"), term.Variable("y"), term.Variable("z")

func attachRules() {
	plus, minus, raise, logarithm := term.Operator(add), term.Operator(sub), term.Operator(exp), term.Operator(log)
	attachParts()
	neg.Traits |= ir.Involution
	conj.Traits |= ir.Involution
	add.Attach(rewrite.Folds(undoes(plus(minus(x, y), y).AnyOrder()), identity(add, 0)))
	sub.Attach(rewrite.Folds(undoes(minus(plus(x, y), y)), identity(sub, 0)))
	mul.Attach(rewrite.Folds(identity(mul, 1)))
	div.Attach(rewrite.Folds(identity(div, 1)))
	exp.Attach(rewrite.Folds(undoes(raise(logarithm(x)))))
	log.Attach(rewrite.Folds(undoes(logarithm(raise(x)))))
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

func identity(def *ir.OpDef, unit float64) rewrite.Fold {
	numberIn := func(a ir.Attr) (number, bool) { return numberOf(a.(*ir.ArrayAttr).Elems) }
	constant := term.Known(fmt.Sprint(unit), func(a ir.Attr) bool {
		if !ir.Is[*ir.ArrayAttr](a) {
			return false
		}
		n, ok := numberIn(a)
		return ok && areEqual(n.re, n.rounded(complex(unit, 0)).re) && n.im.IsZero()
	})
	keepsX := func(op *ir.Op, m term.Match) string {
		n, _ := numberIn(m.Constant(constant))
		// Only x + -0 and x - 0 keep every x.
		keepsZeros := unit == 0 && n.re == n.im && n.re.IsNegative() == op.Is(add)
		allowed := allows(op, "nsz") && (unit == 0 || allows(op, "nnan"))
		return term.Unless(keepsZeros || allowed || computes(op, m.Value(x)),
			"it lacks the fastmath flags nsz and nnan; %v", departure.ComplexIdentity.With(m.Value(x)))
	}
	return term.Fold("FoldComplexIdentity",
		"Adding or subtracting 0 changes nothing, nor does multiplying or dividing by 1.",
		term.Operator(def)(x, constant).If(keepsX).Is(x))
}

// undoes folds an op and its inverse to the x that they start from.
func undoes(both *term.Term) rewrite.Fold {
	keepsX := func(op *ir.Op, m term.Match) string {
		return term.Unless(allows(op, "reassoc", "nsz") && !op.Is(log) || computes(op, m.Value(x)),
			"the result may differ from %v; %v", m.Value(x), departure.ComplexInverse.With())
	}
	return term.Fold("FoldComplexInverse",
		"Adding and subtracting one number undo each other, as do the exponential and the logarithm.",
		both.If(keepsX).Is(x))
}

// attachParts gives the rules of taking a number apart and putting it together.
func attachParts() {
	join, negate := term.Operator(create), term.Operator(neg)
	create.Attach(rewrite.Folds(term.Fold("FoldCreate", "A number made of the two parts of another is that number.",
		join(term.Operator(re)(z), term.Operator(im)(z)).Is(z))))
	constant := term.OfKind[*ir.ArrayAttr]("a constant")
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
