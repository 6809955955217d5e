package warp

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var dropDeadResults = rule{
	name:    "WarpOpDeadResult",
	summary: "The region stops yielding what nothing uses, and yields each other value once.",
	whole: func(r region) rewrite.Result {
		var returns []share
		var dropped []*ir.Value
		index := map[share]int{}
		for i := range r.op.NumResults() {
			s := r.returned(i)
			if _, repeated := index[s]; repeated || r.op.Result(i).Unused() {
				dropped = append(dropped, s.value)
			} else {
				index[s], returns = len(returns), append(returns, s)
			}
		}
		if dropped == nil {
			return r.decline("every result has a use, and none repeats another")
		}
		yielded := r.yield().Operands()
		r.setReturns(returns, func(results []ir.Value) {
			for i, old := range r.op.Results() {
				if !old.Unused() {
					r.rw.ReplaceUses(old, &results[index[share{yielded[i], old.Type()}]])
				}
			}
		})
		r.eraseUnused(dropped...)
		return rewrite.Applied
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
