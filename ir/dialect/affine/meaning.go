package affine

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	var address access.Address = func(m *interp.Machine, op *ir.Op) (*interp.MemRef, []int64) {
		return m.MemRef(op.Named("memref")), applicationOf(op).in(m)
	}
	interp.Define(d, map[string]interp.Meaning{
		"apply": runMap(slices.Min), "min": runMap(slices.Min), "max": runMap(slices.Max),
		"delinearize_index": runDelinearize, "linearize_index": runLinearize,
		"load": address.Load, "store": address.Store,
		"vector_load": address.LoadVector, "vector_store": address.StoreVector,
		"prefetch": interp.Nothing, "dma_start": runTransfer(dmaStart), "dma_wait": runTransfer(dmaWait),
		"for": runFor, "if": runIf, "parallel": runParallel,
	})
}

// runTransfer makes a transfer an event, as memref.dma_start is, on its memrefs, their subscripts and its counts.
func runTransfer(t transferOp) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		var args []interp.Value
		rest := op.Operands()
		for _, name := range t.maps {
			a := application{Map: mapOf(op, name)}
			args, a.operands, rest = append(args, m.Get(rest[0])), rest[1:][:a.NumInputs()], rest[1+a.NumInputs():]
			args = append(args, lists.Map(a.in(m), interp.Index)...)
		}
		return m.Event(op.Name(), append(args, m.All(rest)...))
	}
}

// in returns the results of the map in a run.
func (a application) in(m *interp.Machine) []int64 {
	inputs, results := m.Ints(a.operands), make([]int64, a.NumResults())
	for i := range results {
		results[i] = evaluate(m, a.Result(i), inputs[:a.NumDims()], inputs[a.NumDims():])
	}
	return results
}

// evaluate refuses to wrap around, since affine expressions are simplified as if integers had no bounds.
func evaluate(m *interp.Machine, e affine.Expr, dims, symbols []int64) int64 {
	if !e.IsBinary() {
		n, _ := e.Eval(dims, symbols)
		return n
	}
	x, y := evaluate(m, e.LHS(), dims, symbols), evaluate(m, e.RHS(), dims, symbols)
	switch e.Kind() {
	case affine.KindAdd:
		return exactSum(m, x, y)
	case affine.KindMul:
		return exactProduct(m, x, y)
	}
	checkDivisor(m, y)
	switch e.Kind() {
	case affine.KindFloorDiv:
		return floorDiv(x, y)
	case affine.KindCeilDiv:
		return apint.New(64, x).CeilDivSigned(apint.New(64, y)).Int64()
	}
	return x - floorDiv(x, y)*y
}

func floorDiv(x, y int64) int64 { return apint.New(64, x).FloorDivSigned(apint.New(64, y)).Int64() }

func exactSum(m *interp.Machine, x, y int64) int64 {
	if apint.New(64, x).AddOverflowsSigned(apint.New(64, y)) {
		m.Unsupported("%d + %d overflows an index", x, y)
	}
	return x + y
}

func exactProduct(m *interp.Machine, x, y int64) int64 {
	if apint.New(64, x).MulOverflowsSigned(apint.New(64, y)) {
		m.Unsupported("%d * %d overflows an index", x, y)
	}
	return x * y
}

func hasPoison(m *interp.Machine, op *ir.Op) bool {
	return slices.ContainsFunc(m.Operands(op), interp.IsIndefinite)
}

func runMap(choose func([]int64) int64) interp.Meaning {
	return func(m *interp.Machine, op *ir.Op) interp.Value {
		a := interp.Prepared(m, func() application { return applicationOf(op) })
		if !hasPoison(m, op) {
			return interp.Index(choose(a.in(m)))
		}
		for i := range a.NumResults() {
			a.checkDivisors(m, a.Result(i), false)
		}
		return interp.Poison
	}
}

// checkDivisors stops the run if an expression divides by poison, or by a number that is not positive.
func (a application) checkDivisors(m *interp.Machine, e affine.Expr, inDivisor bool) {
	switch {
	case inDivisor && (e.Kind() == affine.KindDim || e.Kind() == affine.KindSymbol):
		m.Known(a.operandOf(e))
	case e.IsBinary():
		divides := e.Kind() != affine.KindAdd && e.Kind() != affine.KindMul
		a.checkDivisors(m, e.LHS(), inDivisor)
		a.checkDivisors(m, e.RHS(), inDivisor || divides)
		if divides {
			inputs := make([]int64, len(a.operands))
			for i, v := range a.operands {
				if n, definite := m.Get(v).(ir.IntAttr); definite {
					inputs[i] = n.Int64()
				}
			}
			checkDivisor(m, evaluate(m, e.RHS(), inputs[:a.NumDims()], inputs[a.NumDims():]))
		}
	}
}

func checkDivisor(m *interp.Machine, n int64) {
	if n <= 0 {
		m.Undefined("it divides by %d, which is not positive", n)
	}
}

// innerBasis returns the bounds of all indices but the first, whose own is only a promise.
func innerBasis(m *interp.Machine, op *ir.Op, indices int) (basis []int64, outer int64) {
	basis, outer = basisOf(op).In(m), math.MaxInt64
	if len(basis) > 0 && slices.Min(basis) <= 0 {
		m.Undefined("its basis %v is not positive", basis)
	}
	if len(basis) == indices {
		return basis[1:], basis[0]
	}
	return basis, outer
}

func runDelinearize(m *interp.Machine, op *ir.Op) interp.Value {
	basis, outer := innerBasis(m, op, op.NumResults())
	if hasPoison(m, op) {
		return m.PoisonResults(op)
	}
	rest, results := m.Int(op.Operand(0)), make([]interp.Value, op.NumResults())
	for i, size := range slices.Backward(basis) {
		results[i+1], rest = interp.Index(rest-floorDiv(rest, size)*size), floorDiv(rest, size)
	}
	if results[0] = interp.Index(rest); outer != math.MaxInt64 && (rest < 0 || rest >= outer) {
		return m.PoisonResults(op)
	}
	return interp.Results(results...)
}

func runLinearize(m *interp.Machine, op *ir.Op) interp.Value {
	if hasPoison(m, op) {
		return interp.Poison
	}
	indices := m.Ints(op.Group("indices"))
	basis, outer := innerBasis(m, op, len(indices))
	beyond := indices[0] < 0 || outer != math.MaxInt64 && indices[0] >= outer
	if isDisjoint(op) && (beyond || !interp.Within(indices[1:], basis)) {
		return interp.Poison
	}
	if beyond && outer != math.MaxInt64 {
		m.Caveat("an affine.linearize_index may be taken to stay within its outer bound")
	}
	linear := indices[0]
	for i, size := range basis {
		linear = exactSum(m, exactProduct(m, linear, size), indices[i+1])
	}
	return interp.Index(linear)
}

func runFor(m *interp.Machine, op *ir.Op) interp.Value {
	lower, upper := slices.Max(boundOf(op, "lower").in(m)), slices.Min(boundOf(op, "upper").in(m))
	carried := m.All(op.Group("inits"))
	for counter := range m.Grid([]int64{lower}, []int64{upper}, []int64{op.IntAttr("step")}) {
		carried = m.Enter(op.Region(0), append(counter, carried...)...)
	}
	return interp.Results(carried...)
}

func runIf(m *interp.Machine, op *ir.Op) interp.Value {
	set, taken := conditionOf(op), 0
	for i, n := range (application{set.Map(), op.Operands()}).in(m) {
		if n < 0 || n > 0 && set.IsEquality(i) {
			taken = 1
		}
	}
	return interp.Results(m.Enter(op.Region(taken))...)
}

func runParallel(m *interp.Machine, op *ir.Op) interp.Value {
	bounds := func(side string, choose func([]int64) int64) (chosen []int64) {
		candidates := parallelBound(op, side).in(m)
		for _, n := range op.IntsAttr(side + "BoundsGroups") {
			chosen, candidates = append(chosen, choose(candidates[:n])), candidates[n:]
		}
		return chosen
	}
	kinds, totals := op.Attr("reductions").(*ir.ArrayAttr).Elems, make([]interp.Value, op.NumResults())
	for i := range totals {
		totals[i] = access.Neutral(access.Keyword(kinds[i]), op.Result(i).Type())
	}
	for counters := range m.Grid(bounds("lower", slices.Max), bounds("upper", slices.Min), op.IntsAttr("steps")) {
		for i, part := range m.Enter(op.Region(0), counters...) {
			totals[i] = access.Reduce(m, access.Keyword(kinds[i]), []interp.Value{totals[i], part})
		}
	}
	return interp.Results(totals...)
}
