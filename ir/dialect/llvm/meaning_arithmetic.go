package llvm

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/library"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A formula computes one element of op's result from elements that are not poison.
type formula func(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value

func (f formula) meaning(m *interp.Machine, op *ir.Op) interp.Value { return f.apply(m, op, nil) }

// apply computes each element. If an operand has bits that were never set, the result has none that are, unless partly
// can tell more.
func (f formula) apply(m *interp.Machine, op *ir.Op, partly formula) interp.Value {
	return m.Map(m.Borrow(op), func(in []interp.Value) interp.Value {
		switch {
		case !slices.ContainsFunc(in, interp.IsIndefinite):
			return m.FastMath(f(m, op, in), in)
		case slices.Contains(in, interp.Poison):
			return interp.Poison
		case partly != nil:
			return partly(m, op, in)
		case isAggregate(op.Type()):
			return interp.Poison
		}
		return m.Undef(scalarOf(op.Type()))
	})
}

// bitwise is the meaning of an op each bit of whose result follows from one bit of each of its first operands. It is
// tried with the bits that were never set all clear and all set, and a bit is known if it comes out the same.
func (f formula) bitwise(operands int) interp.Meaning {
	partly := func(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
		if slices.ContainsFunc(in[operands:], interp.IsIndefinite) {
			return m.Undef(scalarOf(op.Type()))
		}
		var first, known apint.Int
		for choice := range 1 << operands {
			tried := slices.Clone(in)
			for i := range operands {
				bits, set := interp.KnownBits(in[i])
				if choice>>i&1 == 1 {
					bits = bits.Or(set.Not())
				}
				tried[i] = intAttr(bits)
			}
			out := f(m, op, tried)
			if out == interp.Poison {
				return out
			}
			if choice == 0 {
				first, known = scalar.Int(out), apint.New(scalar.Int(out).Width(), -1)
			}
			known = known.And(first.Xor(scalar.Int(out)).Not())
		}
		return interp.FromKnownBits(scalarOf(op.Type()), first, known)
	}
	return func(m *interp.Machine, op *ir.Op) interp.Value { return f.apply(m, op, partly) }
}

// bitwiseOperands is how many operands of an op count bit by bit.
var bitwiseOperands = map[string]int{
	"and": 2, "or": 2, "xor": 2, "shl": 1, "lshr": 1, "ashr": 1, "sext": 1, "zext": 1, "trunc": 1,
}

type (
	intFunc = func(x, y apint.Int) apint.Int
	// A promise says whether operands break a flag of op, which makes its result poison.
	promise = func(op *ir.Op, x, y apint.Int) bool
)

// byScalar is the formula of a function of package scalar.
func byScalar(compute scalar.Func, broken ...promise) formula {
	return func(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
		out, fault := compute(op, in)
		if fault != nil && fault.Undefined {
			m.Undefined("%s", fault.Reason)
		}
		if fault != nil || len(broken) > 0 && broken[0](op, scalar.Int(in[0]), scalar.Int(in[len(in)-1])) {
			return interp.Poison
		}
		return out
	}
}

func flagged(flag string, breaks func(x, y apint.Int) bool) promise {
	return func(op *ir.Op, x, y apint.Int) bool {
		return op.Attr(flag) != nil && op.Attr(flag) != ir.False && breaks(x, y)
	}
}

func wraps(signed, unsigned func(x, y apint.Int) bool) promise {
	return func(op *ir.Op, x, y apint.Int) bool {
		flags := op.IntAttr("overflowFlags")
		return flags&1 != 0 && signed(x, y) || flags&2 != 0 && unsigned(x, y)
	}
}

// losesBits tells whether shifting one way and then back changes a number.
func losesBits(there, back func(x apint.Int, n int) apint.Int) func(x, y apint.Int) bool {
	return func(x, y apint.Int) bool { return back(there(x, int(y.Uint64())), int(y.Uint64())) != x }
}

func leaves(remainder intFunc) promise {
	return flagged("isExact", func(x, y apint.Int) bool { return !remainder(x, y).IsZero() })
}

func truncationWraps(op *ir.Op, x, _ apint.Int) bool {
	changedBy := func(extend func(apint.Int, int) apint.Int) func(x, y apint.Int) bool {
		return func(x, _ apint.Int) bool { return extend(x.Truncate(ir.BitWidth(scalarOf(op.Type()))), x.Width()) != x }
	}
	return wraps(changedBy(apint.Int.SignExtend), changedBy(apint.Int.ZeroExtend))(op, x, x)
}

func arithmeticMeanings() map[string]interp.Meaning {
	type (
		n = apint.Int
		x = apfloat.Float
	)
	ints := func(compute intFunc, broken ...promise) formula { return byScalar(scalar.Ints(compute), broken...) }
	floats := func(compute func(a, b x) x) formula { return byScalar(scalar.Floats(compute)) }
	float := func(compute func(x) x) formula {
		return func(_ *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value {
			return ir.FloatAttr{Value: compute(scalar.Float(in[0]))}
		}
	}
	rounded := func(mode apfloat.Rounding) formula { return float(func(a x) x { return a.RoundToIntegral(mode) }) }
	unary := func(compute func(n) n, broken ...promise) formula {
		return byScalar(scalar.Resize(func(a n, _ int) n { return compute(a) }), broken...)
	}
	count := func(compute func(n) int) formula {
		return unary(func(a n) n {
			return apint.New(a.Width(), int64(compute(a)))
		}, flagged("is_zero_poison", func(a, _ n) bool { return a.IsZero() }))
	}
	table := map[string]interp.Meaning{}
	for name, f := range map[string]formula{
		"add":  ints(n.Add, wraps(n.AddOverflowsSigned, n.AddOverflowsUnsigned)),
		"sub":  ints(n.Sub, wraps(n.SubOverflowsSigned, n.SubOverflowsUnsigned)),
		"mul":  ints(n.Mul, wraps(n.MulOverflowsSigned, n.MulOverflowsUnsigned)),
		"udiv": byScalar(scalar.Division(n.DivUnsigned, false), leaves(n.RemUnsigned)),
		"sdiv": byScalar(scalar.Division(n.DivSigned, true), leaves(n.RemSigned)),
		"urem": byScalar(scalar.Division(n.RemUnsigned, false)), "srem": byScalar(scalar.Division(n.RemSigned, true)),
		"and": ints(n.And), "xor": ints(n.Xor),
		"or": ints(n.Or, flagged("isDisjoint", func(a, b n) bool { return !a.And(b).IsZero() })),
		"shl": byScalar(scalar.Shift(n.ShiftLeft),
			wraps(losesBits(n.ShiftLeft, n.ShiftRightSigned), losesBits(n.ShiftLeft, n.ShiftRightUnsigned))),
		"lshr": byScalar(scalar.Shift(n.ShiftRightUnsigned),
			flagged("isExact", losesBits(n.ShiftRightUnsigned, n.ShiftLeft))),
		"ashr": byScalar(scalar.Shift(n.ShiftRightSigned),
			flagged("isExact", losesBits(n.ShiftRightSigned, n.ShiftLeft))),
		"sext":  byScalar(scalar.Resize(n.SignExtend)),
		"zext":  byScalar(scalar.Resize(n.ZeroExtend), flagged("nonNeg", func(a, _ n) bool { return a.IsNegative() })),
		"trunc": byScalar(scalar.Resize(n.Truncate), truncationWraps),
		"fadd":  floats(x.Add), "fsub": floats(x.Sub), "fmul": floats(x.Mul), "fdiv": floats(x.Div),
		"frem": floats(x.Rem),
		"fneg": float(x.Neg), "icmp": compareIntegers, "fcmp": compareFloats,
		"sitofp": toFloat(true), "uitofp": toFloat(false), "fptosi": toInteger(true), "fptoui": toInteger(false),
		"fpext": convertFloat, "fptrunc": convertFloat,
		"ptrtoint": func(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
			return ir.IntOf(scalarOf(op.Type()), m.Address(in[0].(interp.Pointer)))
		},
		"inttoptr": func(m *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value {
			return m.PointerAt(int64(scalar.Int(in[0]).Uint64()))
		},

		"intr.smin": ints(n.MinSigned), "intr.smax": ints(n.MaxSigned), "intr.umin": ints(n.MinUnsigned),
		"intr.umax":  ints(n.MaxUnsigned),
		"intr.abs":   unary(n.Abs, flagged("is_int_min_poison", func(a, _ n) bool { return a.IsMinSigned() })),
		"intr.ctpop": count(n.OnesCount), "intr.ctlz": count(n.LeadingZeros), "intr.cttz": count(n.TrailingZeros),
		"intr.fabs": float(x.Abs), "intr.copysign": floats(x.CopySign), "intr.fma": fuse,
		"intr.fmuladd": ofLibrary(access.MultiplyAdd),
		"intr.minnum":  ofLibrary(library.Extreme(x.MinNum)), "intr.maxnum": ofLibrary(library.Extreme(x.MaxNum)),
		"intr.minimum": floats(x.Minimum), "intr.maximum": floats(x.Maximum),
		"intr.ceil": rounded(apfloat.Upward), "intr.floor": rounded(apfloat.Downward),
		"intr.trunc": rounded(apfloat.TowardZero),
		"intr.round": rounded(apfloat.NearestAway), "intr.roundeven": rounded(apfloat.NearestEven),
		"intr.rint": rounded(apfloat.NearestEven), "intr.nearbyint": rounded(apfloat.NearestEven),
	} {
		table[name] = f.meaning
		if operands := bitwiseOperands[name]; operands > 0 {
			table[name] = f.bitwise(operands)
		}
	}
	for _, name := range [...]string{"udiv", "sdiv", "urem", "srem"} {
		divide := table[name]
		table[name] = func(m *interp.Machine, op *ir.Op) interp.Value {
			m.Map(m.Operands(op), func(in []interp.Value) interp.Value {
				if m.Number(in[1]) == 0 && scalar.Int(in[1]).IsZero() {
					m.Undefined("it divides by zero")
				}
				return in[1]
			})
			return divide(m, op)
		}
	}
	return table
}

// holds reports whether a relation such as "le" holds for the result of a comparison.
func holds(relation string, order int) bool {
	switch relation {
	case "eq":
		return order == 0
	case "ne":
		return order != 0
	}
	return relation[0] == 'l' && order < 0 || relation[0] == 'g' && order > 0 || relation[1] == 'e' && order == 0
}

// numberOf returns an integer, or the address of a pointer.
func numberOf(m *interp.Machine, v interp.Value) apint.Int {
	if p, ok := v.(interp.Pointer); ok {
		return apint.New(64, m.Address(p))
	}
	return scalar.Int(v)
}

func compareIntegers(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
	predicate, compare := predicateOf(m, op), apint.Int.CompareUnsigned
	if predicate[0] == 's' {
		compare = apint.Int.CompareSigned
	}
	return ir.Bool(holds(predicate[len(predicate)-2:], compare(numberOf(m, in[0]), numberOf(m, in[1]))))
}

func predicateOf(m *interp.Machine, op *ir.Op) string {
	return interp.Prepared(m, func() string { return keywordOf(op, "predicate") })
}

func compareFloats(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
	order, ordered := scalar.Float(in[0]).Compare(scalar.Float(in[1]))
	switch predicate := predicateOf(m, op); {
	case predicate[0] == '_':
		return ir.Bool(predicate == "_true")
	case !ordered:
		return ir.Bool(predicate[0] == 'u')
	default:
		return ir.Bool(predicate == "ord" || predicate != "uno" && holds(predicate[1:], order))
	}
}

func resultFormat(m *interp.Machine, op *ir.Op) apfloat.Format {
	t, ok := scalarOf(op.Type()).(*ir.FloatType)
	if !ok {
		m.Unsupported("the format of %v is not built in", op.Type())
	}
	return t.Format
}

func toFloat(signed bool) formula {
	return func(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
		if op.Attr("nonNeg") != nil && scalar.Int(in[0]).IsNegative() {
			return interp.Poison
		}
		return ir.FloatAttr{Value: apfloat.FromInt(resultFormat(m, op), scalar.Int(in[0]), signed)}
	}
}

func toInteger(signed bool) formula {
	return func(_ *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
		if n, fits := scalar.Float(in[0]).Int(ir.BitWidth(scalarOf(op.Type())), signed); fits {
			return scalar.IntResult(op, n)
		}
		return interp.Poison
	}
}

func convertFloat(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
	x, _ := scalar.Float(in[0]).Convert(resultFormat(m, op), apfloat.NearestEven)
	return ir.FloatAttr{Value: x}
}

func fuse(_ *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value {
	return ir.FloatAttr{Value: scalar.Float(in[0]).FMA(scalar.Float(in[1]), scalar.Float(in[2]))}
}
