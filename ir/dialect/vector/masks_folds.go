package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// maskValue returns [ir.True] or [ir.False] if all elements of a mask are known to be that, and nil otherwise.
func maskValue(mask *ir.Value) ir.Attr {
	switch op := mask.Op(); {
	case op.Is(ConstantMask):
		sizes := op.IntsAttr("mask_dim_sizes")
		if slices.EqualFunc(sizes, maskDims(mask.Type()), func(size int64, d dim) bool { return size == d.size }) {
			return ir.True
		} else if sizes[0] == 0 {
			return ir.False
		}
	case op.Is(CreateMask):
		for _, bound := range op.Operands() {
			if n, known := ir.ConstantInt(bound); known && n <= 0 {
				return ir.False
			}
		}
	}
	return splatOf(ir.ConstantOf(mask))
}

// becomeConstantMask replaces op by the mask with those bounds, which need not lie within it.
func becomeConstantMask(rw *rewrite.Rewriter, op *ir.Op, bounds []int64) rewrite.Result {
	sizes := make([]int64, len(bounds))
	if slices.Min(bounds) > 0 {
		for i, d := range maskDims(op.Type()) {
			sizes[i] = min(bounds[i], d.size)
		}
	}
	return rw.Replace(op,
		rw.Value(ConstantMask, op.Type(), nil, ir.Named("mask_dim_sizes", ir.DenseInts(ir.I64, sizes))))
}

var uniformMask = rewrite.Fold{
	Name:    "UniformMask",
	Summary: "A mask that is all set, or all clear, is a plain constant.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		value := maskValue(op.Result(0))
		if value == nil {
			return f.Decline("only some of its elements are set")
		}
		return f.Constant(constantOf(op.Type(), value))
	},
}

var knownBounds = rewrite.Pattern{
	Name:    "CreateMaskFolder",
	Summary: "A mask whose bounds are all known is a constant mask.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		var bounds []int64
		for i, d := range maskDims(op.Type()) {
			bound, constant := ir.ConstantInt(op.Operand(i))
			factor, scaled := vscaleFactor(op.Operand(i))
			switch {
			case constant && (!d.scalable || bound < 0):
				bounds = append(bounds, bound)
			case scaled && factor >= d.size:
				bounds = append(bounds, factor)
			default:
				return rw.Decline("how much of dimension %d the bound %v covers is not known", i, op.Operand(i))
			}
		}
		return becomeConstantMask(rw, op, bounds)
	},
}

// vscaleFactor returns n if v is n * vscale.
func vscaleFactor(v *ir.Value) (int64, bool) {
	if product := v.DefinedBy(arith.MulI); product != nil {
		for i := range 2 {
			if product.Operand(i).DefinedBy(vscale) != nil {
				return ir.ConstantInt(product.Operand(1 - i))
			}
		}
	}
	return 1, v.DefinedBy(vscale) != nil
}

var maskNothing = rewrite.Pattern{
	Name:    "CanonializeEmptyMaskOp",
	Summary: "A vector.mask with no op gives what it yields, or the passthru value where the mask is clear.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		yield, passthru := op.Body().First(), op.Named("passthru")
		switch {
		case !yield.Is(yieldOp):
			return rw.Decline("it masks %v", yield)
		case passthru == nil:
			return rw.Replace(op, yield.Operands()...)
		case maskFor(op.Type()) != op.Named("mask").Type():
			return rw.Decline("the mask has another shape than the result")
		}
		return become(rw, op, arith.Select, op.Named("mask"), yield.Operand(0), passthru)
	},
}

var maskAllSet = rewrite.Pattern{
	Name:    "AllTrueMask",
	Summary: "An op whose mask is all set needs none.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		masked := op.Body().First()
		if masked.Is(yieldOp) || maskValue(op.Named("mask")) != ir.True {
			return rw.Decline("it does not mask an op by a mask that is known to be all set")
		}
		rw.MoveBefore(masked, op)
		return rw.Replace(op, masked.Results()...)
	},
}

var compareSteps = rewrite.Pattern{
	Name:    "StepCompareFolder",
	Summary: "Comparing 0, 1, 2 and so on with a number beyond them all gives the same answer throughout.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		t := typeOf(op.Result(0))
		if t.Scalable != nil {
			return rw.Decline(scalableUnknown, op.Result(0))
		}
		for _, user := range op.Result(0).Users() {
			if !user.Is(arith.CmpI) {
				continue
			}
			if bound, ok := splatOf(ir.ConstantOf(user.Operand(1))).(ir.IntAttr); ok {
				if answer := compareAll(arith.PredicateOf(user), t.Shape[0]-1, bound.Int64()); answer != nil {
					rw.Before(user)
					return rw.Replace(user, arith.Const(rw, constantOf(user.Type(), answer)))
				}
			}
		}
		return rw.Decline("no unsigned comparison of it with a constant has the same answer for every element")
	},
}

// compareAll returns what comparing each of 0 to last with a bound gives, if the bound is so high that all agree.
func compareAll(p arith.Predicate, last, bound int64) ir.Attr {
	switch {
	case bound > last && (p == arith.ULT || p == arith.NE), bound >= last && p == arith.ULE:
		return ir.True
	case bound > last && (p == arith.UGE || p == arith.EQ), bound >= last && p == arith.UGT:
		return ir.False
	}
	return nil
}
