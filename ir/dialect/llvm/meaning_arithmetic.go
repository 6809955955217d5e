package llvm

import (
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/library"
	"github.com/irexplorer/irexplorer/ir/dialect/maths"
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
		return m.Undef(ir.ElemOf(op.Type()))
	})
}

// bitwise is the meaning of an op each bit of whose result follows from one bit of each of its first operands. It is
// tried with the bits that were never set all clear and all set, and a bit is known if it comes out the same.
func (f formula) bitwise(operands int) interp.Meaning {
	partly := func(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
		if slices.ContainsFunc(in[operands:], interp.IsIndefinite) {
			return m.Undef(ir.ElemOf(op.Type()))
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
		return interp.FromKnownBits(ir.ElemOf(op.Type()), first, known)
	}
	return func(m *interp.Machine, op *ir.Op) interp.Value { return f.apply(m, op, partly) }
}

// bitwiseOperands is how many operands of an op count bit by bit.
var bitwiseOperands = map[string]int{
	"and": 2, "or": 2, "xor": 2, "shl": 1, "lshr": 1, "ashr": 1, "sext": 1, "zext": 1, "trunc": 1,
}

// A promise says whether operands break a flag of op, which makes its result poison.
type promise = func(op *ir.Op, x, y apint.Int) bool

var twins = sync.OnceValue(func() *ir.Registry { return ir.NewRegistry(arith.Dialect(), maths.Dialect()) })

// like is the formula of an op of the arith or math dialect that computes the same, and names its flags alike.
func like(name string, broken ...promise) formula {
	return byScalar(scalar.MeaningOf(twins().Op(name)), broken...)
}

// byScalar is the formula of a function of package scalar.
func byScalar(compute scalar.Func, broken ...promise) formula {
	return func(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
		if ir.ElemOf(op.Type()) == ppcFloat {
			m.Unsupported("the format of %v is not built in", op.Type())
		}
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

func arithmeticMeanings() map[string]interp.Meaning {
	disjoint := flagged("isDisjoint", func(x, y apint.Int) bool { return !x.And(y).IsZero() })
	notNegative := flagged("nonNeg", func(x, _ apint.Int) bool { return x.IsNegative() })
	notLeast := flagged("is_int_min_poison", func(x, _ apint.Int) bool { return x.IsMinSigned() })
	notZero := flagged("is_zero_poison", func(x, _ apint.Int) bool { return x.IsZero() })
	table := map[string]interp.Meaning{}
	for name, f := range map[string]formula{
		"add": like("arith.addi"), "sub": like("arith.subi"), "mul": like("arith.muli"),
		"udiv": like("arith.divui"), "sdiv": like("arith.divsi"), "urem": like("arith.remui"),
		"srem": byScalar(scalar.Division(apint.Int.RemSigned, true)), // Unlike arith.remsi, it can overflow.
		"and":  like("arith.andi"), "or": like("arith.ori", disjoint), "xor": like("arith.xori"),
		"shl": like("arith.shli"), "lshr": like("arith.shrui"), "ashr": like("arith.shrsi"),
		"sext": like("arith.extsi"), "zext": like("arith.extui", notNegative), "trunc": like("arith.trunci"),
		"fadd": like("arith.addf"), "fsub": like("arith.subf"), "fmul": like("arith.mulf"),
		"fdiv": like("arith.divf"), "frem": like("arith.remf"), "fneg": like("arith.negf"),
		"icmp": compareIntegers, "fcmp": like("arith.cmpf"),
		"sitofp": like("arith.sitofp"), "uitofp": like("arith.uitofp", notNegative),
		"fptosi": like("arith.fptosi"), "fptoui": like("arith.fptoui"),
		"fpext": like("arith.extf"), "fptrunc": like("arith.truncf"),
		"ptrtoint": func(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
			return ir.IntOf(ir.ElemOf(op.Type()), m.Address(in[0].(interp.Pointer)))
		},
		"inttoptr": func(m *interp.Machine, _ *ir.Op, in []interp.Value) interp.Value {
			return m.PointerAt(int64(scalar.Int(in[0]).Uint64()))
		},

		"intr.smin": like("arith.minsi"), "intr.smax": like("arith.maxsi"),
		"intr.umin": like("arith.minui"), "intr.umax": like("arith.maxui"),
		"intr.abs": like("math.absi", notLeast), "intr.ctpop": like("math.ctpop"),
		"intr.ctlz": like("math.ctlz", notZero), "intr.cttz": like("math.cttz", notZero),
		"intr.fabs": like("math.absf"), "intr.copysign": like("math.copysign"),
		"intr.fma": like("math.fma"), "intr.fmuladd": ofLibrary(access.MultiplyAdd),
		"intr.minnum": ofLibrary(library.Extreme(apfloat.Float.MinNum)), "intr.minimum": like("arith.minimumf"),
		"intr.maxnum": ofLibrary(library.Extreme(apfloat.Float.MaxNum)), "intr.maximum": like("arith.maximumf"),
		"intr.ceil": like("math.ceil"), "intr.floor": like("math.floor"), "intr.trunc": like("math.trunc"),
		"intr.round": like("math.round"), "intr.roundeven": like("math.roundeven"),
		"intr.rint": like("math.roundeven"), "intr.nearbyint": like("math.roundeven"),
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

// numberOf returns an integer, or the address of a pointer.
func numberOf(m *interp.Machine, v interp.Value) apint.Int {
	if p, ok := v.(interp.Pointer); ok {
		return apint.New(64, m.Address(p))
	}
	return scalar.Int(v)
}

func compareIntegers(m *interp.Machine, op *ir.Op, in []interp.Value) interp.Value {
	return ir.Bool(arith.PredicateOf(op).Holds(numberOf(m, in[0]), numberOf(m, in[1])))
}
