package linalg

import (
	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	exprs "github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/tensor"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func attachFillRules() {
	fill.Attach(rewrite.Patterns(
		rooted(tensor.Concat, concatOfFills), rooted(copyOp, copyOfFill), rooted(tensor.Extract, elementOfFill),
		rooted(pack, packOfFill), rooted(tensor.Pad, padOfFill),
		rooted(tensor.CollapseShape, reshapeOfFill), rooted(tensor.ExpandShape, reshapeOfFill),
		rooted(tensor.InsertSlice, paddingIntoFill), rooted(transpose, transposeOfFill)))
}

const notFilled = "%v is not a linalg.fill"

// filling returns the value that every element of v was set to, or nil.
func filling(v *ir.Value) *ir.Value {
	if op := v.DefinedBy(fill); op != nil {
		return op.Named("inputs")
	}
	return nil
}

func sameScalar(a, b *ir.Value) bool {
	return a == b || a != nil && b != nil && ir.ConstantOf(a) != nil && ir.ConstantOf(a) == ir.ConstantOf(b)
}

// paddingOf returns what a tensor.pad yields, if it does nothing else. Otherwise it is nil.
func paddingOf(pad *ir.Op) *ir.Value {
	if !pad.Region(0).HasOneBlock() || !ir.IsEffectFree(pad) {
		return nil
	}
	return pad.Body().Last().Operand(0)
}

// sum adds indices, in one affine.apply.
func sum(rw *rewrite.Rewriter, terms ...mixed.Index) mixed.Index {
	total, values := exprs.Const(0), []*ir.Value(nil)
	for _, term := range terms {
		if n, ok := term.Constant(); ok {
			total = total.Add(exprs.Const(n))
		} else {
			total, values = total.Add(exprs.Symbol(len(values))), append(values, term.Value)
		}
	}
	if n, ok := total.Constant(); ok {
		return mixed.Number(n)
	}
	return mixed.Dynamic(affine.ComposedApply(rw, exprs.NewMap(0, len(values), total), values))
}

var ofFill = rules.Behind("a linalg.fill", filling)

var elementOfFill = ofFill.Pattern("FoldFillWithTensorExtract",
	"Any element of a filled tensor is the value that it was filled with.",
	func(rw *rewrite.Rewriter, op *ir.Op, value *ir.Value) rewrite.Result { return rw.Replace(op, value) })

var transposeOfFill = ofFill.Pattern("FoldFillWithTranspose", "A transpose of a filled tensor is a fill.",
	func(rw *rewrite.Rewriter, op *ir.Op, value *ir.Value) rewrite.Result {
		return rw.Replace(op, spread(rw, fill, value, op.Named("outputs")))
	})

var copyOfFill = rewrite.Pattern{
	Name:    "FoldFillWithCopy",
	Summary: "A copy of a filled tensor is a fill, and the output of a copy need not be filled first.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		output := op.Named("outputs")
		if value := filling(op.Named("inputs")); value != nil && value.Type() == elementOf(output.Type()) {
			return rw.Replace(op, spread(rw, fill, value, output))
		}
		if filling(output) == nil {
			return rw.Decline("neither operand is a linalg.fill of the output's element type")
		}
		rw.SetNamed(op, "outputs", output.Op().Named("outputs"))
		return rewrite.Applied
	},
}

var packOfFill = ofFill.Pattern("FoldFillWithPack",
	"A pack of a filled tensor is a fill, if it pads with the same value.",
	func(rw *rewrite.Rewriter, op *ir.Op, value *ir.Value) rewrite.Result {
		t := tilingOf(op)
		switch {
		case t.padding != nil && !sameScalar(t.padding, value):
			return rw.Decline("it pads with %v, not with %v", t.padding, value)
		case !t.packed.HasOneUse():
			return rw.Decline("%v has other uses", t.packed)
		}
		return rw.Replace(op, spread(rw, fill, value, t.packed))
	})

var reshapeOfFill = ofFill.Pattern("FoldFillWithTensorReshape",
	"A reshape of a filled tensor is a fill of the reshaped output.",
	func(rw *rewrite.Rewriter, op *ir.Op, value *ir.Value) rewrite.Result {
		reshape := op.State()
		reshape.Operands[0] = op.Operand(0).Op().Named("outputs")
		return rw.Replace(op, spread(rw, fill, value, rw.Create(reshape).Result(0)))
	})

var concatOfFills = rewrite.Pattern{
	Name:    "FoldConcatsOfFill",
	Summary: "Tensors that are filled with one value are joined first, and filled once.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		concat, value := op.State(), filling(op.Operand(0))
		for i, input := range op.Operands() {
			if filling(input) == nil {
				return rw.Decline(notFilled, input)
			}
			if !sameScalar(filling(input), value) {
				return rw.Decline("%v is filled with %v, not with %v", input, filling(input), value)
			}
			concat.Operands[i] = input.Op().Named("outputs")
		}
		return rw.Replace(op, spread(rw, fill, value, rw.Create(concat).Result(0)))
	},
}

var padOfFill = ofFill.Pattern("FoldFillWithPad",
	"A filled tensor that is padded with the same value is a larger fill.",
	func(rw *rewrite.Rewriter, op *ir.Op, value *ir.Value) rewrite.Result {
		if !sameScalar(paddingOf(op), value) {
			return rw.Decline("it does not just pad with %v", value)
		}
		low, high := mixed.Of(op, "low", "static_low"), mixed.Of(op, "high", "static_high")
		sizes := make(mixed.List, len(low))
		for dim, size := range shapeOf(op.Result(0)) {
			sizes[dim] = mixed.Number(size)
			if size == ir.Dynamic {
				sizes[dim] = sum(rw, sizeOf(rw, op.Named("source"), dim), low[dim], high[dim])
			}
			if sizes[dim].Value == nil && sizes[dim].Static < 0 { // No type can hold it.
				sizes[dim] = mixed.Dynamic(sizes[dim].Materialize(rw))
			}
		}
		return rw.Replace(op, castTo(rw, spread(rw, fill, value, emptyLike(rw, op.Result(0), sizes)), op.Type()))
	})

// areApart reports whether two slices are known to share no element.
func areApart(a, b mixed.Slice) bool {
	span := func(s mixed.Slice, dim int) (first, last int64, known bool) {
		offset, size, stride := s.Offsets[dim].Static, s.Sizes[dim].Static, s.Strides[dim].Static
		return offset, offset + (size-1)*stride, offset >= 0 && size >= 0 && stride > 0
	}
	for dim := range a.Offsets {
		aFirst, aLast, aKnown := span(a, dim)
		bFirst, bLast, bKnown := span(b, dim)
		if aKnown && bKnown && (aLast < bFirst || bLast < aFirst) {
			return true
		}
	}
	return false
}

// insertionsSearched bounds the search through a chain of insertions, so that a long one takes linear time.
const insertionsSearched = 64

var paddingIntoFill = rewrite.Pattern{
	Name:    "FoldInsertPadIntoFill",
	Summary: "Padding need not be inserted where the tensor is filled with the same value already.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		padded, slice := op.Named("source"), mixed.SliceOf(op)
		pad := padded.DefinedBy(tensor.Pad)
		if pad == nil || len(shapeOf(padded)) != len(slice.Sizes) {
			return rw.Decline("%v is not a tensor.pad of the same rank as the destination", padded)
		}
		under := op.Named("dest")
		for range insertionsSearched {
			earlier := under.DefinedBy(tensor.InsertSlice)
			if earlier == nil || !areApart(slice, mixed.SliceOf(earlier)) {
				break
			}
			under = earlier.Named("dest")
		}
		if filling(under) == nil || !sameScalar(paddingOf(pad), filling(under)) {
			return rw.Decline("what it overwrites in %v is not known to be the padding of %v", under, padded)
		}
		low := mixed.Of(pad, "low", "static_low")
		for dim, stride := range slice.Strides {
			if !stride.Is(1) && !low[dim].Is(0) {
				return rw.Decline("its stride along dimension %d is not 1; %v", dim, departure.StridedPadding.With())
			}
		}
		for dim, offset := range slice.Offsets {
			slice.Offsets[dim] = sum(rw, low[dim], offset)
		}
		slice.Sizes = sizesOf(rw, pad.Named("source"))
		inserted := rw.Create(slice.State(tensor.InsertSlice, op.Type(), pad.Named("source"), op.Named("dest")))
		return rw.Replace(op, inserted.Result(0))
	},
}
