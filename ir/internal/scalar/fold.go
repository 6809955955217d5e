package scalar

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Uniform returns a constant's only element: itself if it is a scalar, or that of a splat. It is nil for other
// dense elements.
func Uniform(a ir.Attr) ir.Attr {
	if dense, ok := a.(*ir.DenseElements); ok {
		return dense.Splat()
	}
	return a
}

// Is reports whether a, which may be nil, is an integer or a splat of one that passes a test.
func Is(a ir.Attr, test func(apint.Int) bool) bool {
	n, ok := Uniform(a).(ir.IntAttr)
	return ok && test(n.Value)
}

// IsFloat is [Is] for floats.
func IsFloat(a ir.Attr, test func(apfloat.Float) bool) bool {
	x, ok := Uniform(a).(ir.FloatAttr)
	return ok && test(x.Value)
}

// Fill returns the constant of type t whose elements all are the one given, or nil if t's shape is not static.
func Fill(t ir.Type, element ir.Attr) ir.Attr {
	shaped, ok := t.(ir.ShapedType)
	switch {
	case !ok:
		return element
	case !shaped.Dims().IsStatic():
		return nil
	}
	return ir.Dense(shaped, element)
}

// FillInt returns the constant of type t whose elements all are n, or nil if t's shape is not static.
func FillInt(t ir.Type, n int64) ir.Attr { return Fill(t, ir.IntOf(ir.ElemOf(t), n)) }

// FoldConstants computes an op whose operands are constants, by its meaning.
var FoldConstants = FoldConstantsUnless(nil)

// FoldConstantsUnless is [FoldConstants], but declines if veto gives a reason for some element.
func FoldConstantsUnless(veto func(op *ir.Op, in []ir.Attr, out ir.Attr) string) rewrite.Fold {
	return rewrite.Fold{
		Name:    "FoldConstants",
		Summary: "The operands are known, so the result is computed now.",
		Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
			if !HasMeaning(op.Def()) {
				return f.Decline("it does not compute its result from operands")
			}
			if op.NumResults() == 1 && slices.ContainsFunc(f.Constants, ub.IsPoison) {
				return f.Constant(ub.PoisonAttr{})
			}
			if i := slices.IndexFunc(f.Constants, isOpaque); i >= 0 {
				return f.Decline("%v is not a constant whose numbers are known", op.Operand(i))
			}
			if isTooWide(op.Result(0).Type()) || op.NumOperands() > 0 && isTooWide(op.Operand(0).Type()) {
				return f.Decline("integers of more than %d bits are not computed", apint.WidestComputed)
			}
			var results [2]rewrite.Folded
			for i, compute := range meanings.Of(op.Def()) {
				out, reason := folding{f, op, compute, veto}.all(op.Result(i).Type(), f.Constants)
				if out == nil {
					return f.Decline("%s", reason)
				}
				results[i].Constant = out
			}
			return f.Results(results[:op.NumResults()]...)
		},
	}
}

func isTooWide(t ir.Type) bool {
	elem, ok := ir.ElemOf(t).(*ir.IntType)
	return ok && elem.Width > apint.WidestComputed
}

func isOpaque(a ir.Attr) bool {
	switch a.(type) {
	case ir.IntAttr, ir.FloatAttr, *ir.DenseElements:
		return false
	}
	return true
}

// folding computes one result of an op. Its methods return a constant, or the reason that there is none.
type folding struct {
	*rewrite.Folding
	op      *ir.Op
	compute Func
	veto    func(op *ir.Op, in []ir.Attr, out ir.Attr) string
}

func (f folding) element(in []ir.Attr) (ir.Attr, string) {
	out, fault := f.compute(f.op, in)
	if out == nil {
		return nil, fault.Reason
	}
	if f.veto != nil {
		if reason := f.veto(f.op, in, out); reason != "" {
			return nil, reason
		}
	}
	return out, ""
}

func (f folding) all(t ir.Type, constants []ir.Attr) (ir.Attr, string) {
	shaped, ok := t.(ir.ShapedType)
	if !ok {
		return f.element(constants)
	}
	if !shaped.Dims().IsStatic() || ir.Is[*ir.MemRefType](t) {
		return nil, "no constant can have the result's type"
	}
	count := min(shaped.Dims().NumElements(), 1)
	if slices.ContainsFunc(constants, func(a ir.Attr) bool { return Uniform(a) == nil }) {
		count = shaped.Dims().NumElements()
	}
	in, out := make([]ir.Attr, len(constants)), make([]ir.Attr, count)
	size := 64 + ir.ElementBytes(shaped.Dims().Elem)
	for i := range out {
		f.Spend(size)
		for j, a := range constants {
			in[j] = a.(*ir.DenseElements).At(i)
		}
		var reason string
		out[i], reason = f.element(in)
		if out[i] == nil {
			return nil, reason
		}
	}
	return ir.Dense(shaped, out...), ""
}
