package vector

import (
	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// outermost returns the vector.mask that holds op, or else op, and puts the insertion point before it.
func outermost(rw *rewrite.Rewriter, op *ir.Op) *ir.Op {
	if maskAround(op) != nil {
		op = op.Parent()
	}
	rw.Before(op)
	return op
}

// squeezed returns the elements of v, which may be nil, in the shape of like: a scalar or a vector.
func squeezed(rw *rewrite.Rewriter, v *ir.Value, like ir.Type) *ir.Value {
	switch {
	case v == nil:
		return nil
	case isVector(like):
		return rw.Value(ShapeCast, ir.WithElem(like, typeOf(v).Elem), []*ir.Value{v})
	}
	return rw.Create(ExtractAt(v, make([]mixed.Index, typeOf(v).Rank())...)).Result(0)
}

// unlessMasked returns total where the mask, which may be nil, is set, and the accumulator elsewhere.
func unlessMasked(rw *rewrite.Rewriter, mask, total, acc *ir.Value) *ir.Value {
	if mask == nil {
		return total
	}
	return arith.Choose(rw, mask, total, acc)
}

var reduceOneElement = rewrite.Pattern{
	Name:    "ElideSingleElementReduction",
	Summary: "Reducing one element gives that element, combined with the accumulator if there is one.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source, acc := op.Named("vector"), op.Named("acc")
		if elementCount(source.Type()) != 1 {
			return rw.Decline("%v has more than one element", source)
		}
		if isScalable(source.Type()) {
			return rw.Decline(scalableUnknown+"; %v", source, departure.ScalableUnit.With())
		}
		if acc == nil && maskAround(op) != nil {
			return rw.Decline("its mask may leave the one element out; %v", departure.MaskedElement.With())
		}
		root := outermost(rw, op)
		mask := squeezed(rw, maskAround(op), op.Type())
		total := squeezed(rw, source, op.Type())
		if acc != nil {
			total = unlessMasked(rw, mask, Combine(rw, op.Attr("kind"), total, acc, op.Attr("fastmath")), acc)
		}
		return rw.Replace(root, total)
	},
}

var reduceUnitDims = rewrite.Pattern{
	Name:    "ElideUnitDimsInMultiDimReduction",
	Summary: "Reducing only dimensions of size 1 just combines each element with the accumulator.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source, acc := op.Named("source"), op.Named("acc")
		for _, d := range op.IntsAttr("reduction_dims") {
			if dimsOf(source.Type())[d] != unitDim {
				return rw.Decline("it reduces dimension %d of %v, which has more than one element", d, source)
			}
		}
		if combinerOf(op.Attr("kind"), op.Type()) == nil {
			return rw.Decline("no arith op combines %v by %v", op.Type(), op.Attr("kind"))
		}
		root := outermost(rw, op)
		mask := squeezed(rw, maskAround(op), op.Type())
		total := Combine(rw, op.Attr("kind"), acc, squeezed(rw, source, op.Type()), nil)
		return rw.Replace(root, unlessMasked(rw, mask, total, acc))
	},
}

func addIntoContraction(name string, add *ir.OpDef) rewrite.Pattern {
	return rewrite.Pattern{
		Name: name, Root: add,
		Summary: "What is added to a contraction that starts from zero becomes its accumulator.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			for i := range 2 {
				sum := op.Operand(i).DefinedBy(contract)
				if sum != nil && sum.Attr("kind") == addKind && isZero(sum.Named("acc")) {
					operands := []*ir.Value{sum.Operand(0), sum.Operand(1), op.Operand(1 - i)}
					return rw.Replace(op, rw.Value(contract, op.Type(), operands, sum.Attrs()...))
				}
			}
			return rw.Decline("neither operand is a vector.contract that adds to zero")
		},
	}
}

// isZero holds for 0 and +0.0, and their splats.
func isZero(v *ir.Value) bool {
	a := ir.ConstantOf(v)
	isPlusZero := func(x apfloat.Float) bool { return x.IsZero() && !x.IsNegative() }
	return scalar.Is(a, apint.Int.IsZero) || scalar.IsFloat(a, isPlusZero)
}
