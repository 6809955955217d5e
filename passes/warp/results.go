package warp

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var dropDeadResults = rule{
	name:    "WarpOpDeadResult",
	summary: "The region stops yielding what nothing uses, and yields each other value once.",
	whole: func(r region) rewrite.Result {
		var repeated, unused []int
		var originals []share
		seen := map[share]bool{}
		for i := range r.op.NumResults() {
			switch s := r.returned(i); {
			case r.op.Result(i).Unused():
				unused = append(unused, i)
			case seen[s]:
				repeated, originals = append(repeated, i), append(originals, s)
			default:
				seen[s] = true
			}
		}
		if repeated == nil && unused == nil {
			return r.decline("every result has a use, and none repeats another")
		}
		return r.takeOut(append(repeated, unused...), originals, func(shares []*ir.Value) []*ir.Value { return shares })
	},
}

var forwardOperand = rule{
	name:    "WarpOpForwardOperand",
	summary: "A value that only passes through the region is used directly.",
	whole: func(r region) rewrite.Result {
		for i := range r.op.NumResults() {
			source := r.yield().Operand(i)
			isArgument := source.Op() == nil && source.Block() == r.op.Body()
			if isArgument {
				source = r.op.Group("args")[source.Index()]
			}
			result := r.op.Result(i)
			if result.Unused() || source.Type() != result.Type() {
				continue
			}
			if isArgument && !r.layout(i).uniform() || r.usableOutside(source).OK() {
				r.rw.Concerns(r.op, i)
				return r.takeOut([]int{i}, nil, func([]*ir.Value) []*ir.Value { return []*ir.Value{source} })
			}
		}
		return r.decline("no result that has a use is a uniform value from outside, at the type that it has there")
	},
}
