package access

import (
	"math"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

var intReductions = map[string]func(x, y apint.Int) apint.Int{
	"addi": apint.Int.Add, "muli": apint.Int.Mul, "andi": apint.Int.And, "ori": apint.Int.Or, "xori": apint.Int.Xor,
	"maxs": apint.Int.MaxSigned, "maxu": apint.Int.MaxUnsigned, "mins": apint.Int.MinSigned,
	"minu": apint.Int.MinUnsigned,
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

// KeywordFor spells a kind of reduction of the vector or gpu dialect, on numbers of type t, as a [Reduction].
func KeywordFor(kind string, t ir.Type) string {
	switch {
	case (kind == "add" || kind == "mul") && ir.Is[*ir.FloatType](t):
		return kind + "f"
	case strings.HasSuffix(kind, "i"):
		return strings.TrimSuffix(kind, "i")
	case strings.HasSuffix(kind, "f"):
		return kind
	}
	return kind + "i"
}

// Combine computes the [Reduction] of that keyword on two numbers.
func Combine(keyword string, a, b interp.Value) interp.Value {
	switch {
	case keyword == "assign":
		return b
	case interp.IsIndefinite(a) || interp.IsIndefinite(b):
		return interp.Poison
	case ir.Is[ir.FloatAttr](a):
		return ir.FloatAttr{Value: floatReductions[keyword](scalar.Float(a), scalar.Float(b))}
	}
	return ir.IntAttr{Type: ir.TypeOf(a), Value: intReductions[keyword](scalar.Int(a), scalar.Int(b))}
}

// Reduce combines at least one number, for an op that may do so in any order.
func Reduce(m *interp.Machine, keyword string, numbers []interp.Value) interp.Value {
	m.Spend(int64(len(numbers)))
	total := numbers[0]
	for _, n := range numbers[1:] {
		next := Combine(keyword, total, n)
		if keyword == "maxnumf" || keyword == "minnumf" {
			next = m.EitherZero(next, total, n)
		}
		total = next
	}
	x, isFloat := total.(ir.FloatAttr)
	if !isFloat || keyword != "addf" && keyword != "mulf" {
		return total
	}
	if magnitude, exact := partialResults(keyword, numbers); !exact {
		return m.Reordered(total, int64(len(numbers)), magnitude)
	}
	if x.Value.IsZero() {
		// It may start from a zero of its own.
		return m.Either(total, ir.FloatAttr{Value: x.Value.Neg()})
	}
	return total
}

// partialResults bounds the sums or products of some of the floats, and reports whether all of those are exact.
func partialResults(keyword string, floats []interp.Value) (magnitude float64, exact bool) {
	sum, product, whole := 0.0, 1.0, true
	for _, n := range floats {
		x := math.Abs(scalar.Float(n).Float64())
		sum, product, whole = sum+x, product*x, whole && x == math.Trunc(x)
	}
	if magnitude = sum; keyword == "mulf" {
		magnitude = product
	}
	return magnitude, whole && magnitude <= math.Ldexp(1, min(scalar.Float(floats[0]).Format().Precision(), 53))
}

// MultiplyAdd multiplies two floats and adds a third, for an op that may round once or twice.
func MultiplyAdd(m *interp.Machine, in []interp.Value) interp.Value {
	x, y, z := scalar.Float(in[0]), scalar.Float(in[1]), scalar.Float(in[2])
	return m.Either(ir.FloatAttr{Value: x.FMA(y, z)}, ir.FloatAttr{Value: x.Mul(y).Add(z)})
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

// An Address gives the memref and the subscripts of an access in a run. Its methods are the meanings of accesses.
type Address func(m *interp.Machine, op *ir.Op) (*interp.MemRef, []int64)

// Load reads one element.
func (address Address) Load(m *interp.Machine, op *ir.Op) interp.Value { return m.Load(address(m, op)) }

// Store writes the first operand to one element.
func (address Address) Store(m *interp.Machine, op *ir.Op) interp.Value {
	r, at := address(m, op)
	m.Store(r, at, m.Get(op.Operand(0)))
	return nil
}

// LoadVector reads a vector from the last dimensions of a memref. What lanes past the end hold is up to the target.
func (address Address) LoadVector(m *interp.Machine, op *ir.Op) interp.Value {
	r, start := address(m, op)
	if r.Elem.Type == op.Type() {
		return m.Load(r, start)
	}
	m.CheckBounds(start, r.Sizes)
	return m.Build(interp.ShapeOf(op.Type()), func(at []int64) interp.Value {
		place := placeOf(m, r, start, at)
		switch p := r.At(place); {
		case interp.Within(place, r.Sizes):
			return m.Read(p, r.Elem)
		case !m.Fits(p, r.Elem.Size):
			m.Caveat("a vector is loaded past the end of its buffer, which a target need not allow")
		case !m.Comparing || m.Lenient:
			return m.Read(p, r.Elem)
		}
		return m.Uninitialized(r.Elem.Type)
	})
}

// StoreVector is the inverse of [Address.LoadVector].
func (address Address) StoreVector(m *interp.Machine, op *ir.Op) interp.Value {
	r, start := address(m, op)
	a := m.Array(op.Operand(0))
	if r.Elem.Type == op.Operand(0).Type() {
		m.Store(r, start, a)
		return nil
	}
	for at := range interp.Positions(a.Shape) {
		m.Store(r, placeOf(m, r, start, at), a.At(at))
	}
	return nil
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
