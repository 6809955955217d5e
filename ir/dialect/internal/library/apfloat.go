package library

import (
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// The runner computes in small float types by functions that take the number of a format, and the bits of each float.

// formatNames has the formats in the order of LLVM's APFloatBase::Semantics, with a dash for those that MLIR lacks.
const formatNames = `f16 bf16 f32 f64 f128 - - f8E5M2 f8E5M2FNUZ f8E4M3 f8E4M3FN f8E4M3FNUZ f8E4M3B11FNUZ f8E3M4 tf32
	f8E8M0FNU f6E3M2FN f6E2M3FN f4E2M1FN f80`

func (c call) format(i int) apfloat.Format {
	names, n := strings.Fields(formatNames), c.number(i)
	if n >= 0 && n < int64(len(names)) {
		if format, ok := apfloat.FormatNamed(names[n]); ok {
			return format
		}
	}
	c.Unsupported("the float format %d is not built in", n)
	return 0
}

// encoded returns an argument as a float of the format that the first argument names.
func (c call) encoded(i int) apfloat.Float {
	return apfloat.FromBits(c.format(0), apint.New(64, c.number(i)))
}

func (c call) returnsBits(x apfloat.Float) interp.Value { return c.returns(int64(x.Bits().Uint64())) }

func apfloatFunctions() map[string]function {
	type float = apfloat.Float
	table := map[string]function{
		"printApFloat": {"ii:", func(c call) interp.Value {
			v := c.args[1]
			if !interp.IsIndefinite(v) {
				v = ir.FloatAttr{Value: c.encoded(1)}
			}
			c.Print(Number(c.Machine, v, false))
			return nil
		}},
	}
	add := func(name, signature string, run func(c call) interp.Value) {
		table["_mlir_apfloat_"+name] = function{signature, func(c call) interp.Value {
			for _, arg := range c.args {
				if interp.IsIndefinite(arg) {
					return interp.Poison
				}
			}
			return run(c)
		}}
	}
	for name, compute := range map[string]func(x, y float) float{
		"add": float.Add, "subtract": float.Sub, "multiply": float.Mul, "divide": float.Div, "remainder": float.Rem,
		"maximum": float.Maximum, "minimum": float.Minimum, "maxnum": float.MaxNum, "minnum": float.MinNum,
	} {
		add(name, "iii:i", func(c call) interp.Value { return c.returnsBits(compute(c.encoded(1), c.encoded(2))) })
	}
	for name, test := range map[string]func(float) bool{
		"isfinite": float.IsFinite, "isinfinite": float.IsInf, "isnan": float.IsNaN, "isnormal": float.IsNormal,
	} {
		add(name, "ii:i", func(c call) interp.Value { return ir.Bool(test(c.encoded(1))) })
	}
	add("abs", "ii:i", func(c call) interp.Value { return c.returnsBits(c.encoded(1).Abs()) })
	add("neg", "ii:i", func(c call) interp.Value { return c.returnsBits(c.encoded(1).Neg()) })
	add("fused_multiply_add", "iiii:i", func(c call) interp.Value {
		return c.returnsBits(c.encoded(1).FMA(c.encoded(2), c.encoded(3)))
	})
	add("compare", "iii:i", func(c call) interp.Value {
		const unordered = 3 // after less, equal and greater
		if order, ordered := c.encoded(1).Compare(c.encoded(2)); ordered {
			return c.returns(int64(order + 1))
		}
		return c.returns(unordered)
	})
	add("convert", "iii:i", func(c call) interp.Value {
		x, _ := c.encoded(2).Convert(c.format(1), apfloat.NearestEven)
		return c.returnsBits(x)
	})
	add("convert_to_int", "iiii:i", func(c call) interp.Value {
		if n, fits := c.encoded(3).Int(c.width(), c.number(2) == 0); fits {
			return c.returns(n.Int64())
		}
		return interp.Poison
	})
	add("convert_from_int", "iiii:i", func(c call) interp.Value {
		return c.returnsBits(apfloat.FromInt(c.format(0), apint.New(c.width(), c.number(3)), c.number(2) == 0))
	})
	return table
}

// width returns the width of the integer in a conversion.
func (c call) width() int { return int(min(max(c.number(1), 1), 64)) }
