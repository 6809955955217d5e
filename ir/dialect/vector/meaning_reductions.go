package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// reductionOf spells op's kind as package access does.
func reductionOf(op *ir.Op) string {
	kind, _ := Kinds.Keywords(Kinds.Value(op.Attr("kind")))
	return access.KeywordFor(kind, ir.ElemOf(op.Type()))
}

// terms gathers, for each element of an op's result, the numbers that it is reduced from.
type terms struct {
	acc   *interp.Array
	lists [][]interp.Value
}

func termsFrom(acc *interp.Array) terms {
	return terms{acc, lists.Map(acc.Elems, func(start interp.Value) []interp.Value { return []interp.Value{start} })}
}

func (t terms) add(at []int64, term interp.Value) {
	i := t.acc.Offset(at)
	t.lists[i] = append(t.lists[i], term)
}

func (t terms) reduce(m *interp.Machine, op *ir.Op) interp.Value {
	kind := reductionOf(op)
	total := func(numbers []interp.Value) interp.Value { return access.Reduce(m, kind, numbers) }
	return valueOf(op.Type(), lists.Map(t.lists, total))
}

func runReduction(m *interp.Machine, op *ir.Op) interp.Value {
	source, numbers, mask := m.Array(op.Operand(0)), m.All(op.Group("acc")), maskAround(op)
	for at := range interp.Positions(source.Shape) {
		if isOn(m, at, mask) {
			numbers = append(numbers, source.At(at))
		}
	}
	if len(numbers) == 0 {
		return access.Neutral(reductionOf(op), op.Type())
	}
	return m.FastMath(access.Reduce(m, reductionOf(op), numbers), numbers)
}

func runMultiReduction(m *interp.Machine, op *ir.Op) interp.Value {
	source, t, mask := m.Array(op.Operand(0)), termsFrom(asArray(m.Get(op.Named("acc")))), maskAround(op)
	reduced := op.IntsAttr("reduction_dims")
	for at := range interp.Positions(source.Shape) {
		if isOn(m, at, mask) {
			t.add(without(at, reduced...), source.At(at))
		}
	}
	return t.reduce(m, op)
}

func runScan(m *interp.Machine, op *ir.Op) interp.Value {
	source, totals := m.Array(op.Operand(0)), m.Copy(m.Array(op.Operand(1)))
	dim, kind, inclusive := int(op.IntAttr("reduction_dim")), reductionOf(op), op.IntAttr("inclusive") != 0
	scanned := m.Build(source.Shape, func(at []int64) interp.Value {
		total := &totals.Elems[totals.Offset(slices.Concat(at[:dim], at[dim+1:]))]
		switch {
		case inclusive && at[dim] == 0:
			*total = source.At(at)
		case inclusive:
			*total = access.Combine(kind, *total, source.At(at))
		case at[dim] > 0:
			previous := slices.Clone(at)
			previous[dim]--
			*total = access.Combine(kind, *total, source.At(previous))
		}
		return *total
	})
	return interp.Results(scanned, totals)
}

func runFMA(m *interp.Machine, op *ir.Op) interp.Value {
	return m.Map(m.Operands(op), func(in []interp.Value) interp.Value {
		if slices.ContainsFunc(in, interp.IsIndefinite) {
			return interp.Poison
		}
		return access.MultiplyAdd(m, in)
	})
}

// productIn multiplies two numbers after widening them to type t.
func productIn(t ir.Type, a, b interp.Value) interp.Value {
	if interp.IsIndefinite(a) || interp.IsIndefinite(b) {
		return interp.Poison
	}
	if f, isFloat := t.(*ir.FloatType); isFloat {
		x, _ := scalar.Float(a).Convert(f.Format, apfloat.NearestEven)
		y, _ := scalar.Float(b).Convert(f.Format, apfloat.NearestEven)
		return ir.FloatAttr{Value: x.Mul(y)}
	}
	resized := func(n interp.Value) apint.Int { return apint.FromBig(ir.BitWidth(t), scalar.Int(n).Big(true)) }
	return interp.FromBits(t, resized(a).Mul(resized(b)))
}

func runContract(m *interp.Machine, op *ir.Op) interp.Value {
	factors, indexing := [2]*interp.Array{m.Array(op.Operand(0)), m.Array(op.Operand(1))}, indexingMapsOf(op)
	space := make([]int64, indexing[0].NumDims())
	for i, factor := range factors {
		for dim, size := range factor.Shape {
			if e := indexing[i].Result(dim); e.Kind() == affine.KindDim {
				space[e.Position()] = size
			}
		}
	}
	t, mask := termsFrom(asArray(m.Get(op.Named("acc")))), maskAround(op)
	m.NewArray(space) // The products must fit the budget.
	for at := range interp.Positions(space) {
		m.Spend(2)
		place := func(operand int) []int64 {
			place, _ := indexing[operand].Eval(at)
			return place
		}
		if isOn(m, at, mask) {
			t.add(place(2), productIn(ir.ElemOf(op.Type()), factors[0].At(place(0)), factors[1].At(place(1))))
		}
	}
	return t.reduce(m, op)
}

func runOuterProduct(m *interp.Machine, op *ir.Op) interp.Value {
	left, right, acc := m.Array(op.Operand(0)), asArray(m.Get(op.Operand(1))), op.Named("acc")
	kind, mask := reductionOf(op), maskAround(op)
	return m.Build(interp.ShapeOf(op.Type()), func(at []int64) interp.Value {
		product := productIn(ir.ElemOf(op.Type()), left.At(at[:1]), right.At(at[1:]))
		switch {
		case acc == nil:
			return product
		case !isOn(m, at, mask):
			return m.Array(acc).At(at)
		}
		return access.Reduce(m, kind, []interp.Value{product, m.Array(acc).At(at)})
	})
}
