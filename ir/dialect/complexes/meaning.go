package complexes

import (
	"math/cmplx"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	partAt := func(i int) interp.Meaning {
		return func(m *interp.Machine, op *ir.Op) interp.Value { return partsOf(m.Get(op.Named("complex")))[i] }
	}
	table := map[string]interp.Meaning{
		"create": func(m *interp.Machine, op *ir.Op) interp.Value {
			return interp.Pair(m.Get(op.Named("real")), m.Get(op.Named("imaginary")))
		},
		"re": partAt(0), "im": partAt(1), "eq": compare(true), "neq": compare(false), "bitcast": runBitcast,
	}
	for _, def := range d.Ops() {
		if exact[def.Name] != nil || approximate[def.Name] != nil {
			table[strings.TrimPrefix(def.Name, "complex.")] = runArithmetic
		}
	}
	interp.Define(d, table)
}

func partsOf(v interp.Value) []interp.Value {
	if pair, ok := v.(*interp.Array); ok {
		return pair.Elems
	}
	return []interp.Value{v, v}
}

// operandsOf returns the first and the last operand. It reports false if any part is poison.
func operandsOf(m *interp.Machine, op *ir.Op) (x, y number, ok bool) {
	x, ok = numberOf(partsOf(m.Get(op.Operand(0))))
	last := m.Get(op.Operand(op.NumOperands() - 1))
	if exponent, isWhole := last.(ir.IntAttr); isWhole && ok {
		return x, x.rounded(complex(float64(exponent.Int64()), 0)), true
	}
	y, alsoOK := numberOf(partsOf(last))
	return x, y, ok && alsoOK
}

func compare(equal bool) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		x, y, ok := operandsOf(m, op)
		if !ok {
			return interp.Poison
		}
		return ir.Bool((areEqual(x.re, y.re) && areEqual(x.im, y.im)) == equal)
	}
}

// roundings is about how many the lowering of an approximate op makes.
const roundings = 8

func runArithmetic(m *interp.Machine, op *ir.Op) interp.Value {
	x, y, ok := operandsOf(m, op)
	if !ok {
		return m.PoisonResults(op)
	}
	z := compute(op, x, y)
	var result interp.Value = ir.FloatAttr{Value: z.re}
	if complexKind.Allows(op.Type()) {
		result = interp.Pair(result, ir.FloatAttr{Value: z.im})
	}
	if exact[op.Name()] != nil && !hasFlags(op) {
		return result
	}
	if exact[op.Name()] == nil && x.re.Format().Precision() > 53 {
		m.Unsupported("%s is computed only up to f64", op.Name())
	}
	if !x.isFinite() || !y.isFinite() || !z.isFinite() {
		m.Caveat("lowerings of the complex dialect differ on infinities and NaNs")
		return result
	}
	// An error in an exponent grows with the exponent.
	growth := 1.0
	if op.Is(powi) || op.Name() == "complex.pow" {
		growth += cmplx.Abs(y.complex128())
	}
	roundoff := z.roundoff()
	if op.Is(add) || op.Is(sub) { // With flags, its terms may be added in another order.
		roundoff = max(roundoff, x.roundoff(), y.roundoff())
	}
	// Its steps may be arranged so that extremes overflow on the way.
	return m.Reordered(m.Approximately(result, roundings*growth*roundoff), 1, 0)
}

func runBitcast(m *interp.Machine, op *ir.Op) interp.Value {
	from, to, v := op.Named("operand").Type(), op.Type(), m.Get(op.Named("operand"))
	switch {
	case from == to:
		return v
	case partType(from) != nil:
		return interp.Repack(partsOf(v), partType(from), to)[0]
	}
	parts := interp.Repack([]interp.Value{v}, from, partType(to))
	return interp.Pair(parts[0], parts[1])
}
