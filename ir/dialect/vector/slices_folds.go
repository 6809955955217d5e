package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A box is the elements that a slice covers, with an entry for each dimension of the whole vector.
type box struct{ offsets, sizes []int64 }

// boxOf returns what an op extracts or inserts.
func boxOf(op *ir.Op) box {
	rank, offsets := rankOf(op.Type()), op.IntsAttr("offsets")
	if op.Is(ExtractStridedSlice) {
		return box{slices.Concat(offsets, make([]int64, rank-len(offsets))), shapeOf(op.Type())}
	}
	part := shapeOf(op.Named("valueToStore").Type())
	return box{offsets, slices.Concat(slices.Repeat([]int64{1}, rank-len(part)), part)}
}

// compare reports whether b holds all of other, and whether it holds any.
func (b box) compare(other box) (all, some bool) {
	all, some = true, true
	for d, start := range b.offsets {
		end, from, to := start+b.sizes[d], other.offsets[d], other.offsets[d]+other.sizes[d]
		all, some = all && start <= from && to <= end, some && start < to && from < end
	}
	return all, some
}

// insertHolding returns the insert of a slice, in the chain that makes v, that last wrote all of a box, or nil.
func insertHolding(v *ir.Value, wanted box) *ir.Op {
	seen := map[*ir.Op]bool{} // A graph region may have a cycle.
	for op := v.Op(); op.Is(InsertStridedSlice) && !seen[op]; op = op.Named("dest").Op() {
		seen[op] = true
		if all, some := boxOf(op).compare(wanted); all {
			return op
		} else if some {
			break
		}
	}
	return nil
}

// shifted returns position + sign * offsets.
func shifted(position, offsets []int64, sign int64) []int64 {
	moved := slices.Clone(position)
	for d := range moved {
		moved[d] += sign * offsets[d]
	}
	return moved
}

var sliceOfInsertedSlices = rewrite.Fold{
	Name:    "SliceFromInsertStridedChain",
	Summary: "A slice that lies within an inserted slice is taken from that.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		insert, offsets := insertHolding(op.Operand(0), boxOf(op)), op.IntsAttr("offsets")
		if insert == nil || rankOf(insert.Named("valueToStore").Type()) != rankOf(op.Type()) {
			return f.Decline("no inserted slice of the same rank holds all of it")
		}
		return f.InPlace(func() {
			op.SetOperand(0, insert.Named("valueToStore"))
			op.SetAttr("offsets", ir.IntArray(ir.I64, shifted(offsets, boxOf(insert).offsets, -1)))
		})
	},
}

var sliceOfConstant = rewrite.Fold{
	Name:    "SliceOfConstant",
	Summary: "A slice of a constant is a constant.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		source, constant := f.Constants[0].(*ir.DenseElements)
		if !constant || source.Splat() != nil {
			return f.Decline("%v is not a constant with different elements", op.Operand(0))
		}
		var elements []ir.Attr
		slice := boxOf(op)
		for position := range interp.Positions(slice.sizes) {
			elements = append(elements,
				source.At(int(linear(shifted(position, slice.offsets, 1), shapeOf(source.Type)))))
		}
		return f.Constant(constantOf(op.Type(), elements...))
	},
}

var sliceOfCreateMask = rules.After(CreateMask).Pattern("StridedSliceCreateMaskFolder",
	"A slice of a mask is a mask whose bounds are lower by the offsets.",
	func(rw *rewrite.Rewriter, op, mask *ir.Op) rewrite.Result {
		bounds := mask.Operands()
		for d, offset := range op.IntsAttr("offsets") {
			// Next to the most negative index, the subtraction would wrap around.
			if n, known := ir.ConstantInt(bounds[d]); offset > 0 && (!known || n < 0) {
				bounds[d] = arith.Binary(rw, arith.MaxSI, bounds[d], arith.ConstIndex(rw, 0))
			}
			bounds[d] = arith.Binary(rw, arith.SubI, bounds[d], arith.ConstIndex(rw, offset))
		}
		return become(rw, op, CreateMask, bounds...)
	})

var sliceOfConstantMask = rules.After(ConstantMask).Pattern("StridedSliceConstantMaskFolder",
	"A slice of a constant mask is a smaller constant mask.",
	func(rw *rewrite.Rewriter, op, mask *ir.Op) rewrite.Result {
		return becomeConstantMask(rw, op, shifted(mask.IntsAttr("mask_dim_sizes"), boxOf(op).offsets, -1))
	})

var sliceOfBroadcast = rules.After(Broadcast).Pattern("StridedSliceBroadcast",
	"A slice of a broadcast is a broadcast of its source, or of a slice of that.",
	func(rw *rewrite.Rewriter, op, broadcast *ir.Op) rewrite.Result {
		source, slice := broadcast.Operand(0), boxOf(op)
		shape := shapeOf(source.Type())
		lead := len(slice.sizes) - len(shape)
		offsets, sizes := slice.offsets[lead:], slices.Clone(slice.sizes[lead:])
		for d, size := range shape {
			if size == 1 {
				offsets[d], sizes[d] = 0, 1
			}
		}
		if given := len(op.IntsAttr("offsets")) - lead; !slices.Equal(sizes, shape) {
			source = rw.Create(SliceOf(source, offsets[:given], sizes[:given])).Result(0)
		}
		return become(rw, op, Broadcast, source)
	})

var sliceToExtract = rewrite.Pattern{
	Name:    "ContiguousExtractStridedSliceToExtract",
	Summary: "A slice that is one whole part of the vector becomes an extract and a shape cast.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source, sizes := op.Operand(0), op.IntsAttr("sizes")
		shape, depth := shapeOf(source.Type()), len(sizes)
		for depth > 0 && sizes[depth-1] == shape[depth-1] {
			depth--
		}
		if isScalable(source.Type()) {
			return rw.Decline(scalableUnknown, source)
		}
		if depth == 0 || depth == len(shape) || slices.Max(sizes[:depth]) > 1 {
			return rw.Decline("it does not take one row of the outer dimensions and all of the inner ones")
		}
		for depth < len(sizes)-1 && sizes[depth] == 1 {
			depth++
		}
		return become(rw, op, ShapeCast,
			rw.Create(ExtractAt(source, numbers(op.IntsAttr("offsets")[:depth])...)).Result(0))
	},
}

var insertOwnSlice = rules.After(ExtractStridedSlice).Pattern("FoldInsertStridedSliceOfExtract",
	"Putting a slice back where it came from changes nothing.",
	func(rw *rewrite.Rewriter, op, slice *ir.Op) rewrite.Result {
		if slice.Operand(0) != op.Named("dest") || slice.Attr("offsets") != op.Attr("offsets") {
			return rw.Decline("%v is not the slice of %v at the same offsets", op.Named("valueToStore"),
				op.Named("dest"))
		}
		return rw.Replace(op, op.Named("dest"))
	})

var insertConstantSlice = rewrite.Pattern{
	Name:    "InsertStridedSliceConstantFolder",
	Summary: "A constant slice inserted into a constant gives a constant.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		part, constantPart := ir.ConstantOf(op.Named("valueToStore")).(*ir.DenseElements)
		dest, constantDest := ir.ConstantOf(op.Named("dest")).(*ir.DenseElements)
		if !constantPart || !constantDest {
			return rw.Decline("its operands are not both constants")
		}
		if !mayCopy(op.Named("dest")) {
			return rw.Decline(tooLargeToCopy, op.Named("dest"))
		}
		elements, slice := elementsOf(dest), boxOf(op)
		for position := range interp.Positions(slice.sizes) {
			elements[linear(shifted(position, slice.offsets, 1), shapeOf(op.Type()))] = part.At(
				int(linear(position, slice.sizes)))
		}
		return rw.Replace(op, arith.Const(rw, constantOf(op.Type(), elements...)))
	},
}
