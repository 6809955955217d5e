package warp

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	affineops "github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const maskSummary = "Each lane makes its own part of a mask, with the bounds lowered by where that part starts."

var sinkCreateMask = rule{
	name:    "WarpOpCreateMask<CreateMaskOp>",
	summary: maskSummary,
	noun:    "a vector.create_mask",
	takes:   is(vector.CreateMask),
	yielded: sinkMask,
}

var sinkConstantMask = rule{
	name:    "WarpOpCreateMask<ConstantMaskOp>",
	summary: maskSummary,
	noun:    "a vector.constant_mask",
	takes:   is(vector.ConstantMask),
	yielded: sinkMask,
}

func sinkMask(r region, result int, op *ir.Op) rewrite.Result {
	bounds, cut := op.Operands(), r.layout(result)
	if usable := r.usableOutside(bounds...); !usable.OK() {
		return usable
	}
	if cut.uniform() {
		return r.sinkCopy(result, op, copies(bounds...))
	}
	if vectorType(op.Result(0)).Scalable != nil {
		return r.decline(scalableReason, op.Result(0))
	}
	return r.sink(result, nil, func([]*ir.Value) *ir.Value {
		for _, size := range op.IntsAttr("mask_dim_sizes") {
			bounds = append(bounds, arith.ConstIndex(r.rw, size))
		}
		coordinates, scratch := r.laneCoordinates(cut)
		lowered := make([]*ir.Value, len(bounds))
		for i, bound := range bounds {
			rest := affine.Symbol(1).Sub(affine.Symbol(0).Mul(affine.Const(cut.part[i])))
			lowered[i] = affineops.ComposedApply(r.rw, affine.NewMap(0, 2, rest), []*ir.Value{coordinates[i], bound})
		}
		r.eraseUnused(append(scratch, bounds[op.NumOperands():]...)...)
		return r.rw.Value(vector.CreateMask, r.op.Result(result).Type(), lowered)
	})
}

var sinkStep = rule{
	name:    "WarpOpStep",
	summary: "Of the vector 0, 1, 2 and so on with one element for each lane, a lane's element is its own number.",
	noun:    "a vector.step",
	takes:   is(vector.Step),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		switch t := vectorType(op.Result(0)); {
		case t.Scalable != nil:
			return r.decline(scalableReason, op.Result(0))
		case t.Shape[0] != r.lanes():
			return r.decline("it has %d elements, not one for each of the %d lanes", t.Shape[0], r.lanes())
		case r.layout(result).uniform():
			return r.sinkCopy(result, op, nil)
		}
		return r.sink(result, nil, func([]*ir.Value) *ir.Value {
			return r.rw.Value(vector.Broadcast, r.op.Result(result).Type(), []*ir.Value{r.lane()})
		})
	},
}
