package arith

import (
	"math"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// defineMeanings covers what package scalar does not say.
func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{"select": interp.Select, "maxnumf": runExtreme, "minnumf": runExtreme})
	AddI.Attach(onIntegers(func(x, y uint64) uint64 { return x + y }))
	SubI.Attach(onIntegers(func(x, y uint64) uint64 { return x - y }))
	MulI.Attach(onIntegers(func(x, y uint64) uint64 { return x * y }))
	AddF.Attach(onFloats(
		func(x, y uint64) uint64 { return bits32(f32(x) + f32(y)) },
		func(x, y uint64) uint64 { return bits64(f64(x) + f64(y)) }))
	subF.Attach(onFloats(
		func(x, y uint64) uint64 { return bits32(f32(x) - f32(y)) },
		func(x, y uint64) uint64 { return bits64(f64(x) - f64(y)) }))
	MulF.Attach(onFloats(
		func(x, y uint64) uint64 { return bits32(f32(x) * f32(y)) },
		func(x, y uint64) uint64 { return bits64(f64(x) * f64(y)) }))
	divF.Attach(onFloats(
		func(x, y uint64) uint64 { return bits32(f32(x) / f32(y)) },
		func(x, y uint64) uint64 { return bits64(f64(x) / f64(y)) }))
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

func onIntegers(wrapping interp.Native) ir.Attachment {
	return interp.Natives.Attach(func(op *ir.Op) interp.Native {
		if !ir.IsScalar(op.Type()) || flagsOf(op) != 0 {
			return nil
		}
		return wrapping
	})
}

func onFloats(single, double interp.Native) ir.Attachment {
	byType := map[ir.Type]interp.Native{ir.F32: single, ir.F64: double}
	return interp.Natives.Attach(func(op *ir.Op) interp.Native { return byType[op.Type()] })
}
