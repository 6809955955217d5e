package warp

import (
	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var sinkElementwise = rule{
	name:    "WarpOpElementwise",
	summary: "An op that treats each element alone leaves the region, and each lane applies it to its own elements.",
	noun:    "an elementwise op with no other use in the region",
	takes:   func(op *ir.Op) bool { return isElementwise(op) && isOnlyYielded(op) },
	yielded: applyToShares,
}

// copyElementwise comes last, as the op's other users may yet leave. mlir-opt copies at once, and so computes much of a
// softmax twice.
var copyElementwise = rule{
	name:    "WarpOpCopyElementwise",
	summary: "The region still needs an elementwise op that it yields, so each lane applies a copy to its share.",
	noun:    "an elementwise op that the region still needs",
	takes:   func(op *ir.Op) bool { return isElementwise(op) && !isOnlyYielded(op) },
	yielded: applyToShares,
}

func isElementwise(op *ir.Op) bool { return op.Has(ir.Elementwise) && len(op.Regions()) == 0 }

func isOnlyYielded(op *ir.Op) bool {
	for i := range op.NumResults() {
		for use := range op.Result(i).Uses() {
			if !use.Owner().Is(gpu.Yield) {
				return false
			}
		}
	}
	return true
}

func applyToShares(r region, result int, op *ir.Op) rewrite.Result {
	perLane := func(t ir.Type) ir.Type {
		if ir.Is[*ir.VectorType](t) {
			return ir.WithElem(r.op.Result(result).Type(), ir.ElemOf(t))
		}
		return t
	}
	operands := copies(op.Operands()...)
	for i := range operands {
		operands[i].typ = perLane(operands[i].typ)
	}
	types, which := lists.Map(op.ResultTypes(), perLane), r.yield().Operand(result).Index()
	return r.sink(result, operands, func(shares []*ir.Value) *ir.Value {
		return r.rw.Create(&ir.State{Def: op.Def(), Operands: shares, Types: types, Attrs: op.Attrs()}).Result(which)
	})
}

var sinkConstant = rule{
	name:    "WarpOpConstant",
	summary: "A constant whose elements are all the same becomes a smaller one for each lane.",
	noun:    "a constant",
	takes:   is(arith.Constant),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		elements, ok := op.Attr("value").(*ir.DenseElements)
		if !ok || elements.Splat() == nil {
			return r.decline("%v is not a vector of equal elements, so the lanes would need different constants",
				op.Result(0))
		}
		return r.sink(result, nil, func([]*ir.Value) *ir.Value {
			return arith.Const(r.rw, elements.Reshape(r.op.Result(result).Type().(ir.ShapedType)))
		})
	},
}

var sinkBroadcast = rule{
	name:    "WarpOpBroadcast",
	summary: "Each lane receives the source of a broadcast, and repeats it over its own elements.",
	noun:    "a vector.broadcast",
	takes:   is(vector.Broadcast),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		if source := op.Operand(0); !vector.CanBroadcast(source.Type(), r.op.Result(result).Type()) {
			return r.decline(
				"%v varies along a dimension that the lanes share out, so they would need different parts of it",
				source)
		}
		return r.sinkCopy(result, op, copies(op.Operand(0)))
	},
}

var sinkShapeCast = rule{
	name:    "WarpOpShapeCast",
	summary: "The source of a shape cast is dealt out so that each lane gets the same elements, and casts them itself.",
	noun:    "a vector.shape_cast",
	takes:   is(vector.ShapeCast),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		source := op.Operand(0)
		shape, ok := r.layout(result).shareOf(vectorType(source).Shape)
		if !ok {
			return r.decline("a lane's elements of %v do not form a box in %v", op.Result(0), source.Type())
		}
		return r.sinkCopy(result, op, []share{shareOf(source, shape)})
	},
}

func vectorType(v *ir.Value) *ir.VectorType { return v.Type().(*ir.VectorType) }

// shareOf returns a vector with the shape of each lane's part of it.
func shareOf(v *ir.Value, shape []int64) share {
	return share{v, vectorType(v).With(shape, vectorType(v).Elem)}
}
