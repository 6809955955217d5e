package arith

import (
	"math"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// defineMeanings covers what package scalar does not say.
func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{"select": interp.Select, "maxnumf": runExtreme, "minnumf": runExtreme})
	natives := map[string]func(*ir.Op) interp.Native{
		"arith.addi": onIntegers(func(x, y uint64) uint64 { return x + y }),
		"arith.subi": onIntegers(func(x, y uint64) uint64 { return x - y }),
		"arith.muli": onIntegers(func(x, y uint64) uint64 { return x * y }),
		"arith.addf": onFloats(
			func(x, y uint64) uint64 { return bits32(f32(x) + f32(y)) },
			func(x, y uint64) uint64 { return bits64(f64(x) + f64(y)) }),
		"arith.subf": onFloats(
			func(x, y uint64) uint64 { return bits32(f32(x) - f32(y)) },
			func(x, y uint64) uint64 { return bits64(f64(x) - f64(y)) }),
		"arith.mulf": onFloats(
			func(x, y uint64) uint64 { return bits32(f32(x) * f32(y)) },
			func(x, y uint64) uint64 { return bits64(f64(x) * f64(y)) }),
		"arith.divf": onFloats(
			func(x, y uint64) uint64 { return bits32(f32(x) / f32(y)) },
			func(x, y uint64) uint64 { return bits64(f64(x) / f64(y)) }),
	}
	for _, def := range d.Ops() {
		if native := natives[def.Name]; native != nil {
			def.Attach(interp.Natives.Attach(native))
		}
	}
}

// runExtreme is the meaning of maxnumf and minnumf, which may give either of 0 and -0.
func runExtreme(m *interp.Machine, op *ir.Op) interp.Value {
	return m.Map(append(m.Operands(op), interp.Elementwise(m, op)), func(in []interp.Value) interp.Value {
		return m.EitherZero(in[2], in[0], in[1])
	})
}

func f32(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }
func f64(bits uint64) float64 { return math.Float64frombits(bits) }
func bits32(x float32) uint64 { return uint64(math.Float32bits(x)) }
func bits64(x float64) uint64 { return math.Float64bits(x) }

func onIntegers(wrapping interp.Native) func(*ir.Op) interp.Native {
	return func(op *ir.Op) interp.Native {
		if !ir.IsScalar(op.Type()) || Overflow.Value(op.Attr("overflowFlags")) != 0 {
			return nil
		}
		return wrapping
	}
}

func onFloats(single, double interp.Native) func(*ir.Op) interp.Native {
	return func(op *ir.Op) interp.Native {
		return map[ir.Type]interp.Native{ir.F32: single, ir.F64: double}[op.Type()]
	}
}
