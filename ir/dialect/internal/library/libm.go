package library

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/dialect/maths"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A Formula computes a number from others, which are definite.
type Formula func(m *interp.Machine, in []interp.Value) interp.Value

// mathOps has an op of each kind in the math dialect, to ask its meaning by.
var mathOps = sync.OnceValue(func() map[string]*ir.Op {
	ops := map[string]*ir.Op{}
	for _, def := range maths.Dialect().Ops() {
		ops[strings.TrimPrefix(def.Name, "math.")] = ir.NewOp(&ir.State{Def: def})
	}
	return ops
})

// Math returns what an op of the math dialect computes on floats. The op, LLVM's intrinsic and C's function are one.
func Math(name string) Formula {
	inexact := slices.Contains(maths.Inexact(), name)
	return func(m *interp.Machine, in []interp.Value) interp.Value {
		out, _ := scalar.Eval(mathOps()[name], 0, in)
		if inexact {
			m.Spend(maths.Effort(ir.TypeOf(out)))
			return m.Approximately(out, 0)
		}
		return out
	}
}

// Exp10 raises ten to a power.
func Exp10(m *interp.Machine, in []interp.Value) interp.Value {
	return Math("powf")(m, []interp.Value{ir.FloatOf(ir.TypeOf(in[0]), 10), in[0]})
}

// Ldexp multiplies a float by a power of two.
func Ldexp(m *interp.Machine, in []interp.Value) interp.Value {
	exponent := min(max(m.Number(in[1]), math.MinInt16), math.MaxInt16)
	return ir.FloatOf(ir.TypeOf(in[0]), math.Ldexp(scalar.Float(in[0]).Float64(), int(exponent)))
}

// Extreme returns the formula of a maximum or minimum that ignores a NaN, and takes 0 and -0 as equal.
func Extreme(pick func(x, y apfloat.Float) apfloat.Float) Formula {
	return func(m *interp.Machine, in []interp.Value) interp.Value {
		return m.EitherZero(ir.FloatAttr{Value: pick(scalar.Float(in[0]), scalar.Float(in[1]))}, in[0], in[1])
	}
}

func mathFunctions() map[string]function {
	table := map[string]function{}
	// Each function is there for double, and with the suffix f for float.
	add := func(name, signature string, formula Formula) {
		run := func(c call) interp.Value {
			if slices.ContainsFunc(c.args, interp.IsIndefinite) {
				return interp.Poison
			}
			return formula(c.Machine, c.args)
		}
		table[name], table[name+"f"] = function{signature, run}, function{strings.ReplaceAll(signature, "d", "f"), run}
	}
	for name := range strings.FieldsSeq(`acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1
		log log10 log1p log2 rsqrt sin sinh sqrt tan tanh ceil floor round roundeven trunc`) {
		add(name, "d:d", Math(name))
	}
	add("fabs", "d:d", Math("absf"))
	add("rint", "d:d", Math("roundeven"))
	add("nearbyint", "d:d", Math("roundeven"))
	add("exp10", "d:d", Exp10)
	add("pow", "dd:d", Math("powf"))
	add("atan2", "dd:d", Math("atan2"))
	add("copysign", "dd:d", Math("copysign"))
	add("fma", "ddd:d", Math("fma"))
	add("ldexp", "di:d", Ldexp)
	add("scalbn", "di:d", Ldexp)
	add("fmax", "dd:d", Extreme(apfloat.Float.MaxNum))
	add("fmin", "dd:d", Extreme(apfloat.Float.MinNum))
	add("fmod", "dd:d", inFloat64(math.Mod))
	add("remainder", "dd:d", inFloat64(math.Remainder))
	add("fdim", "dd:d", inFloat64(math.Dim))
	add("hypot", "dd:d", func(m *interp.Machine, in []interp.Value) interp.Value {
		return m.Approximately(inFloat64(math.Hypot)(m, in), 0)
	})
	roundings := map[string]string{"lround": "round", "llround": "round", "lrint": "roundeven", "llrint": "roundeven"}
	for name, rounding := range roundings {
		add(name, "d:i", func(m *interp.Machine, in []interp.Value) interp.Value {
			if n, fits := scalar.Float(Math(rounding)(m, in)).Int(64, true); fits {
				return interp.FromBits(ir.I64, n)
			}
			return m.Undef(ir.I64)
		})
	}
	for _, letter := range [...]string{"d", "f"} {
		suffix := strings.Trim(letter, "d")
		table["frexp"+suffix] = function{letter + "p:" + letter, func(c call) interp.Value {
			fraction, exponent := math.Frexp(c.float(0))
			c.Write(c.pointer(1), interp.EncodingOf(ir.I32), ir.IntOf(ir.I32, int64(exponent)))
			return ir.FloatOf(c.inputs[0], fraction)
		}}
		table["modf"+suffix] = function{letter + "p:" + letter, func(c call) interp.Value {
			whole := math.Trunc(c.float(0))
			c.Write(c.pointer(1), interp.EncodingOf(c.inputs[0]), ir.FloatOf(c.inputs[0], whole))
			if math.IsInf(whole, 0) {
				return ir.FloatOf(c.inputs[0], math.Copysign(0, whole))
			}
			return ir.FloatOf(c.inputs[0], math.Copysign(c.float(0)-whole, whole))
		}}
	}
	return table
}

func (c call) float(i int) float64 {
	if interp.IsIndefinite(c.args[i]) {
		c.Undefined("its argument %d is %s", i, interp.Format(c.args[i]))
	}
	return scalar.Float(c.args[i]).Float64()
}

func inFloat64(compute func(x, y float64) float64) Formula {
	return func(_ *interp.Machine, in []interp.Value) interp.Value {
		return ir.FloatOf(ir.TypeOf(in[0]), compute(scalar.Float(in[0]).Float64(), scalar.Float(in[1]).Float64()))
	}
}
