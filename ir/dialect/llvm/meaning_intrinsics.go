package llvm

import (
	"math"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/library"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func intrinsicMeanings() map[string]interp.Meaning {
	table := map[string]interp.Meaning{
		"intr.frexp":  both(fractionOf, exponentOf),
		"intr.sincos": both(ofLibrary(library.Math("sin")), ofLibrary(library.Math("cos"))),
		"intr.is.constant": func(m *interp.Machine, _ *ir.Op) interp.Value {
			m.Caveat("llvm.intr.is.constant may answer either way")
			return ir.False
		},
		"intr.stepvector": func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.Build(interp.ShapeOf(op.Type()), func(at []int64) interp.Value {
				return ir.IntOf(ir.ElemOf(op.Type()), at[0])
			})
		},
	}
	for _, formulas := range []map[string]formula{floatIntrinsics(), integerIntrinsics()} {
		for name, f := range formulas {
			table["intr."+name] = f.meaning
		}
	}
	for name := range strings.FieldsSeq("sadd uadd ssub usub smul umul") {
		o := overflowing(name)
		wrapped := ofIntegers(func(x []apint.Int) apint.Int { return o.compute(x[0], x[1]) })
		table["intr."+name+".with.overflow"] = both(wrapped,
			func(_ *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value {
				return ir.Bool(o.overflows(scalar.Int(in[0]), scalar.Int(in[1])))
			})
	}
	for name := range strings.FieldsSeq(`add mul and or xor smin smax umin umax
		fadd fmul fmin fmax fminimum fmaximum`) {
		table["intr.vector.reduce."+name] = reduce(reductions[name])
	}
	return table
}

// both is the meaning of an op whose result is a struct of two members.
func both(first, second formula) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		return interp.Pair(first.meaning(m, op), second.meaning(m, op))
	}
}

// reduce combines a vector's elements in order, after the starting value if there is one.
func reduce(reduction string) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		last := op.NumOperands() - 1
		numbers := slices.Concat(m.Operands(op)[:last], m.Array(op.Operand(last)).Elems)
		if last == 0 {
			return m.FastMath(access.Reduce(m, reduction, numbers), numbers)
		}
		total := numbers[0]
		for _, n := range numbers[1:] {
			total = access.Combine(reduction, total, n)
		}
		return m.FastMath(total, numbers)
	}
}

func ofLibrary(f library.Formula) formula {
	return func(m *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value { return f(m, in) }
}

func floatIntrinsics() map[string]formula {
	rounded := func(round formula) formula {
		toInteger := like("arith.fptosi")
		return func(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
			return toInteger(m, op, []interp.Value{round(m, op, in)})
		}
	}
	toEven, away := rounded(like("math.roundeven")), rounded(like("math.round"))
	table := map[string]formula{
		"pow": ofLibrary(library.Math("powf")), "powi": ofLibrary(library.Math("fpowi")),
		"exp10": ofLibrary(library.Exp10), "ldexp": ofLibrary(library.Ldexp), "is.fpclass": isOfClass,
		"lrint": toEven, "llrint": toEven, "lround": away, "llround": away,
	}
	for name := range strings.FieldsSeq(`sqrt exp exp2 log log2 log10
		sin cos tan asin acos atan atan2 sinh cosh tanh`) {
		table[name] = ofLibrary(library.Math(name))
	}
	return table
}

func fractionOf(_ *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value {
	fraction, _ := math.Frexp(scalar.Float(in[0]).Float64())
	return ir.FloatOf(ir.TypeOf(in[0]), fraction)
}

func exponentOf(_ *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
	_, exponent := math.Frexp(scalar.Float(in[0]).Float64())
	return ir.IntOf(ir.ElemOf(memberAt(op.Type(), 1)), int64(exponent))
}

// isOfClass tests a mask whose bits stand for a signalling and a quiet NaN, and then for the numbers from -inf up to
// +inf.
func isOfClass(_ *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
	x, bit := scalar.Float(in[0]), 7
	switch {
	case x.IsNaN():
		if quiet := x.Bits().Bit(x.Format().Precision() - 2); quiet {
			return ir.Bool(op.IntAttr("bit")&2 != 0)
		}
		return ir.Bool(op.IntAttr("bit")&1 != 0)
	case x.IsInf():
		bit = 9
	case x.IsNormal():
		bit = 8
	case x.IsZero():
		bit = 6
	}
	if x.IsNegative() {
		bit = 11 - bit
	}
	return ir.Bool(op.IntAttr("bit")>>bit&1 != 0)
}

func ofIntegers(compute func(x []apint.Int) apint.Int) formula {
	return func(_ *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value {
		return intAttr(compute(lists.Map(in, scalar.Int)))
	}
}

// A checked operation is its wrapped result, and whether that overflowed.
type checked struct {
	compute   func(x, y apint.Int) apint.Int
	overflows func(x, y apint.Int) bool
}

func overflowing(name string) checked {
	return map[string]checked{
		"sadd": {apint.Int.Add, apint.Int.AddOverflowsSigned}, "uadd": {apint.Int.Add, apint.Int.AddOverflowsUnsigned},
		"ssub": {apint.Int.Sub, apint.Int.SubOverflowsSigned}, "usub": {apint.Int.Sub, apint.Int.SubOverflowsUnsigned},
		"smul": {apint.Int.Mul, apint.Int.MulOverflowsSigned}, "umul": {apint.Int.Mul, apint.Int.MulOverflowsUnsigned},
	}[name]
}

// saturating is an operation that gives the end of the range that it would pass.
func saturating(name string) formula {
	o := overflowing(name)
	return ofIntegers(func(x []apint.Int) apint.Int {
		switch {
		case !o.overflows(x[0], x[1]):
			return o.compute(x[0], x[1])
		case name == "usub":
			return apint.New(x[0].Width(), 0)
		}
		return limitBeyond(x[0], name != "uadd")
	})
}

// limitBeyond returns the end of the range of x that lies away from zero.
func limitBeyond(x apint.Int, signed bool) apint.Int {
	switch {
	case !signed:
		return apint.New(x.Width(), -1)
	case x.IsNegative():
		return apint.MinSigned(x.Width())
	}
	return apint.MaxSigned(x.Width())
}

func saturatingShift(signed bool) formula {
	return func(_ *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value {
		x := scalar.Int(in[0])
		by, inRange := scalar.Int(in[1]).ShiftAmount()
		if !inRange {
			return interp.Poison
		}
		shifted := x.ShiftLeft(by)
		if signed && shifted.ShiftRightSigned(by) == x || !signed && shifted.ShiftRightUnsigned(by) == x {
			return intAttr(shifted)
		}
		return intAttr(limitBeyond(x, signed))
	}
}

func integerIntrinsics() map[string]formula {
	threeWay := func(compare func(x, y apint.Int) int) formula {
		return func(_ *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
			return ir.IntOf(ir.ElemOf(op.Type()), int64(compare(scalar.Int(in[0]), scalar.Int(in[1]))))
		}
	}
	return map[string]formula{
		"sadd.sat": saturating("sadd"), "uadd.sat": saturating("uadd"), "ssub.sat": saturating("ssub"),
		"usub.sat": saturating("usub"),
		"scmp":     threeWay(apint.Int.CompareSigned), "ucmp": threeWay(apint.Int.CompareUnsigned),
		"sshl.sat": saturatingShift(true), "ushl.sat": saturatingShift(false),
		"bitreverse": reversed(1), "bswap": reversed(8), "fshl": funnel(true), "fshr": funnel(false),
	}
}

// reversed puts an integer's groups of so many bits in the opposite order.
func reversed(group int) formula {
	return ofIntegers(func(x []apint.Int) apint.Int {
		width := x[0].Width()
		out := apint.New(width, 0)
		for at := 0; at+group <= width; at += group {
			out = out.Or(x[0].ShiftRightUnsigned(at).Truncate(group).ZeroExtend(width).ShiftLeft(width - group - at))
		}
		return out
	})
}

func funnel(left bool) formula {
	return ofIntegers(func(x []apint.Int) apint.Int {
		width := x[0].Width()
		joined := x[0].ZeroExtend(2 * width).ShiftLeft(width).Or(x[1].ZeroExtend(2 * width))
		by := int(x[2].RemUnsigned(apint.New(width, int64(width))).Uint64())
		if left {
			by = width - by
		}
		return joined.ShiftRightUnsigned(by).Truncate(width)
	})
}
