package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const partialSliceReason = "the lanes share out dimension %d of %v, and the slice covers only part of it"

var sinkExtractSlice = rule{
	name:    "WarpOpExtractStridedSlice",
	summary: "A slice that spans the dimensions that the lanes share out is taken by each lane from its own share.",
	noun:    "a vector.extract_strided_slice",
	takes:   is(vector.ExtractStridedSlice),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		source, cut := op.Operand(0), r.layout(result)
		shape := slices.Clone(vectorType(source).Shape)
		for _, d := range cut.sharedDims() {
			if cut.whole[d] != shape[d] {
				return r.decline(partialSliceReason, d, source)
			}
			shape[d] = cut.part[d]
		}
		offsets := op.IntsAttr("offsets")
		return r.sink(result, []share{shareOf(source, shape)}, func(shares []*ir.Value) *ir.Value {
			return r.rw.Create(vector.SliceOf(shares[0], offsets, cut.part[:len(offsets)])).Result(0)
		})
	},
}

var sinkInsertSlice = rule{
	name: "WarpOpInsertStridedSlice",
	summary: "A slice that spans the dimensions that the lanes share out is dealt out too, and each lane inserts " +
		"its share.",
	noun:  "a vector.insert_strided_slice",
	takes: is(vector.InsertStridedSlice),
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		part, dest, cut := op.Named("valueToStore"), op.Named("dest"), r.layout(result)
		shape := slices.Clone(vectorType(part).Shape)
		lead := len(cut.whole) - len(shape)
		for _, d := range cut.sharedDims() {
			if d < lead || shape[d-lead] != cut.whole[d] {
				return r.decline(partialSliceReason, d, dest)
			}
			shape[d-lead] = cut.part[d]
		}
		return r.sinkCopy(result, op, []share{shareOf(part, shape), shareOf(dest, cut.part)})
	},
}
