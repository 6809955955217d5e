package access

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

var intReductions = map[string]func(x, y apint.Int) apint.Int{
	"addi": apint.Int.Add, "muli": apint.Int.Mul, "andi": apint.Int.And, "ori": apint.Int.Or, "xori": apint.Int.Xor,
	"maxs": apint.Int.MaxSigned, "maxu": apint.Int.MaxUnsigned, "mins": apint.Int.MinSigned, "minu": apint.Int.MinUnsigned,
}

var floatReductions = map[string]func(x, y apfloat.Float) apfloat.Float{
	"addf": apfloat.Float.Add, "mulf": apfloat.Float.Mul, "maximumf": apfloat.Float.Maximum,
	"maxnumf": apfloat.Float.MaxNum, "minimumf": apfloat.Float.Minimum, "minnumf": apfloat.Float.MinNum,
}

// Keyword spells a [Reduction].
func Keyword(reduction ir.Attr) string {
	keyword, _ := Reduction.Keywords(Reduction.Value(reduction))
	return keyword
}

// Combine computes the [Reduction] of that keyword on two numbers.
func Combine(keyword string, a, b interp.Value) interp.Value {
	switch {
	case keyword == "assign":
		return b
	case interp.IsPoison(a) || interp.IsPoison(b):
		return interp.Poison
	case ir.Is[ir.FloatAttr](a):
		return ir.FloatAttr{Value: floatReductions[keyword](scalar.Float(a), scalar.Float(b))}
	}
	return ir.IntAttr{Type: ir.TypeOf(a), Value: intReductions[keyword](scalar.Int(a), scalar.Int(b))}
}

// Reduce combines at least one number, for an op that may do so in any order.
func Reduce(m *interp.Machine, keyword string, numbers []interp.Value) interp.Value {
	m.Spend(int64(len(numbers)))
	if orderMatters(keyword, numbers) {
		m.Caveat("a reduction may combine its floats in any order")
	}
	total := numbers[0]
	for _, n := range numbers[1:] {
		total = Combine(keyword, total, n)
	}
	return total
}

// orderMatters is false if all the numbers are integers whose every partial result is exact.
func orderMatters(keyword string, numbers []interp.Value) bool {
	sum, product := 0.0, 1.0
	for _, n := range numbers {
		f, isFloat := n.(ir.FloatAttr)
		if !isFloat {
			return false
		}
		x, exact := math.Abs(f.Value.Float64()), math.Ldexp(1, min(f.Value.Format().Precision(), 53))
		sum, product = sum+x, product*max(x, 1)
		if x != math.Trunc(x) || keyword == "addf" && sum > exact || keyword == "mulf" && product > exact {
			return true
		}
	}
	return false
}

// Neutral returns the number of type t that the [Reduction] of that keyword starts from.
func Neutral(keyword string, t ir.Type) interp.Value {
	if ir.Is[*ir.FloatType](t) {
		return ir.FloatOf(t, map[string]float64{
			"mulf": 1, "maximumf": math.Inf(-1), "minimumf": math.Inf(1), "maxnumf": math.NaN(), "minnumf": math.NaN(),
		}[keyword])
	}
	switch keyword {
	case "maxs":
		return interp.FromBits(t, apint.MinSigned(ir.BitWidth(t)))
	case "mins":
		return interp.FromBits(t, apint.MaxSigned(ir.BitWidth(t)))
	}
	return ir.IntOf(t, map[string]int64{"muli": 1, "andi": -1, "minu": -1}[keyword])
}

// LoadVector reads a vector of type t from the last dimensions of a memref.
func LoadVector(m *interp.Machine, r *interp.MemRef, start []int64, t ir.Type) interp.Value {
	if r.Buffer.Elem == t {
		return m.Load(r, start)
	}
	return m.Build(interp.ShapeOf(t), func(at []int64) interp.Value { return m.Load(r, placeOf(m, r, start, at)) })
}

// StoreVector is the inverse of [LoadVector].
func StoreVector(m *interp.Machine, r *interp.MemRef, start []int64, v *ir.Value) {
	a := m.Array(v)
	if r.Buffer.Elem == v.Type() {
		m.Store(r, start, a)
		return
	}
	for at := range interp.Positions(a.Shape) {
		m.Store(r, placeOf(m, r, start, at), a.At(at))
	}
}

func placeOf(m *interp.Machine, r *interp.MemRef, start, at []int64) []int64 {
	place, skipped := slices.Clone(start), len(start)-len(at)
	for i, n := range at {
		if i+skipped >= 0 {
			place[i+skipped] += n
		} else if n > 0 {
			m.Undefined("the vector has more dimensions than the bounds %v", r.Sizes)
		}
	}
	return place
}
