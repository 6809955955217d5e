package shapes

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// StaticSlice returns the pattern that puts the constant operands of an op's slice into the op. Reslice replaces the
// op by one that takes s, or declines.
func StaticSlice(reslice func(rw *rewrite.Rewriter, op *ir.Op, s mixed.Slice) rewrite.Result) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    "OpWithOffsetSizesAndStridesConstantArgumentFolder",
		Summary: "Offsets, sizes and strides that are constants go into the op and its type.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			s, changed := mixed.SliceOf(op).Folded()
			if !changed {
				return rw.Decline("none of its operands is a constant that it can hold")
			}
			return reslice(rw, op, s)
		},
	}
}
