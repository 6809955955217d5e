package affine

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
)

// An interval holds the values that an expression may take. Only modest bounds are kept, so that nothing here
// overflows.
type interval struct {
	low, high int64
	known     bool
}

func between(low, high int64) interval {
	return interval{low, high, low <= high && low >= math.MinInt32 && high <= math.MaxInt32}
}

func (a application) operandOf(e affine.Expr) *ir.Value {
	if e.Kind() == affine.KindSymbol {
		return a.operands[a.NumDims()+e.Position()]
	}
	return a.operands[e.Position()]
}

// counterOf returns the affine.for whose induction variable e is, or nil.
func (a application) counterOf(e affine.Expr) *ir.Op {
	if e.Kind() == affine.KindDim || e.Kind() == affine.KindSymbol {
		if v := a.operandOf(e); isInductionVariable(v) && v.Block().Parent().Is(For) {
			return v.Block().Parent()
		}
	}
	return nil
}

func constantBound(loop *ir.Op, side string) (int64, bool) {
	if m := mapOf(loop, side+"BoundMap"); m.NumResults() == 1 {
		return m.Result(0).Constant()
	}
	return 0, false
}

// rangeOf bounds an expression by the constant bounds of the loops whose counters it uses.
func (a application) rangeOf(e affine.Expr) interval {
	if n, ok := e.Constant(); ok {
		return between(n, n)
	}
	if loop := a.counterOf(e); loop != nil {
		low, hasLow := constantBound(loop, "lower")
		end, hasEnd := constantBound(loop, "upper")
		if all := between(low, end-1); hasLow && hasEnd && all.known {
			return between(low, all.high-(all.high-low)%loop.IntAttr("step"))
		}
	}
	if !e.IsBinary() {
		return interval{}
	}
	x, y := a.rangeOf(e.LHS()), a.rangeOf(e.RHS())
	at := func(lhs, rhs int64) int64 {
		n, _ := affine.Binary(e.Kind(), affine.Const(lhs), affine.Const(rhs)).Constant()
		return n
	}
	switch positiveDivisor := y.known && y.low == y.high && y.low > 0; {
	case e.Kind() == affine.KindMod && positiveDivisor && (!x.known || x.high-x.low >= y.low ||
		at(x.low, y.low) > at(x.high, y.low)):
		return between(0, y.low-1)
	case !x.known || !y.known || e.Kind() != affine.KindAdd && e.Kind() != affine.KindMul && !positiveDivisor:
		return interval{}
	}
	corners := []int64{at(x.low, y.low), at(x.low, y.high), at(x.high, y.low), at(x.high, y.high)}
	return between(slices.Min(corners), slices.Max(corners))
}

// divisorOf returns a number that always divides e.
func (a application) divisorOf(e affine.Expr) int64 {
	loop := a.counterOf(e)
	if loop == nil {
		return e.LargestKnownDivisor()
	}
	divisor := loop.IntAttr("step")
	for _, start := range mapOf(loop, "lowerBoundMap").Results() {
		for rest := start.LargestKnownDivisor(); rest != 0; {
			divisor, rest = rest, divisor%rest
		}
	}
	return divisor
}

// withRanges simplifies the divisions and remainders in e by what is known of loop counters.
func (a application) withRanges(e affine.Expr) affine.Expr {
	if !e.IsBinary() {
		return e
	}
	e = affine.Binary(e.Kind(), a.withRanges(e.LHS()), a.withRanges(e.RHS()))
	if !e.IsBinary() || e.Kind() == affine.KindAdd || e.Kind() == affine.KindMul {
		return e
	}
	lhs, isMod := e.LHS(), e.Kind() == affine.KindMod
	by, constant := e.RHS().Constant()
	switch value, operand := a.rangeOf(e), a.rangeOf(lhs); {
	case !constant || by <= 0:
		return e
	case !isMod && value.known && value.low == value.high:
		return affine.Const(value.low)
	case isMod && operand.known && operand.low >= 0 && operand.high < by:
		return lhs
	case isMod && a.divisorOf(lhs)%by == 0:
		return affine.Const(0)
	case lhs.Kind() != affine.KindAdd:
		return e
	}
	for _, terms := range [...][2]affine.Expr{{lhs.LHS(), lhs.RHS()}, {lhs.RHS(), lhs.LHS()}} {
		multiple, rest := terms[0], terms[1]
		divisor, small := a.divisorOf(multiple), a.rangeOf(rest)
		switch {
		case a.counterOf(rest) == nil || !small.known || small.low < 0 || small.high >= divisor:
		case e.Kind() == affine.KindFloorDiv && by%divisor == 0:
			return multiple.FloorDiv(e.RHS())
		case isMod && divisor%by == 0:
			return rest.Mod(e.RHS())
		}
	}
	return e
}

func (a application) withResults(results []affine.Expr) application {
	return application{affine.NewMap(a.NumDims(), a.NumSymbols(), results...), a.operands}
}

func (a application) simplifiedByRanges() application {
	return a.withResults(lists.Map(a.Results(), a.withRanges))
}

func (a application) withoutRepeats() application {
	var results []affine.Expr
	for _, e := range a.Results() {
		if !slices.Contains(results, e) {
			results = append(results, e)
		}
	}
	return a.withResults(results)
}

// withoutLosers drops the results that cannot be the greatest, or the least.
func (a application) withoutLosers(greatest bool) application {
	var results []affine.Expr
	for i, e := range a.Results() {
		own, loses := a.rangeOf(e), false
		for j, other := range a.Results() {
			theirs := a.rangeOf(other)
			if i == j || !own.known || !theirs.known {
				continue
			}
			worse, better := own.high, theirs.low
			if !greatest {
				worse, better = -own.low, -theirs.high
			}
			loses = loses || worse < better || worse == better && (own != theirs || j < i)
		}
		if own.known && own.low == own.high {
			e = affine.Const(own.low)
		}
		if !loses {
			results = append(results, e)
		}
	}
	return a.withResults(results)
}
