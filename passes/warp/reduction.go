package warp

import (
	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var sinkReduction = rule{
	name:    "WarpOpReduction",
	summary: "Each lane reduces its own elements, and a butterfly of shuffles combines the lanes' results.",
	noun:    "a vector.reduction",
	takes:   is(vector.Reduction),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		source, t, lanes := op.Named("vector"), vectorType(op.Named("vector")), r.lanes()
		switch {
		case t.Rank() != 1:
			return r.decline("%v has no dimension to share out", source)
		case t.Scalable != nil:
			return r.decline(scalableReason, source)
		case t.Shape[0]%lanes != 0:
			return r.decline("%d elements do not divide among %d lanes, for %v", t.Shape[0], lanes, source)
		case !ir.IsSignlessInt(t.Elem) && !ir.Is[*ir.FloatType](t.Elem):
			return r.decline("a shuffle moves signless integers and floats, not %v", t.Elem)
		case lanes&(lanes-1) != 0:
			const reason = "a butterfly pairs lanes off, so it needs a power of two of them, not %d; %v"
			return r.decline(reason, lanes, departure.OddButterfly.With())
		}
		operands, kind := copies(op.Operands()...), op.Attr("kind")
		operands[0] = shareOf(source, []int64{t.Shape[0] / lanes})
		return r.sink(result, operands, func(shares []*ir.Value) *ir.Value {
			total := r.Reduce(r.rw, shares[0], kind, lanes)
			if len(shares) > 1 {
				total = vector.Combine(r.rw, kind, total, shares[1], nil)
			}
			return total
		})
	},
}
