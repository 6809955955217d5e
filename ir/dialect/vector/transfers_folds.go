package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/dialect/tensor"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// unmasked reports whether neither the op nor a vector.mask around it has a mask.
func (t Transfer) unmasked() bool { return t.Mask() == nil && maskAround(t.Op) == nil }

func (t Transfer) allInBounds() bool { return !slices.Contains(t.InBounds(), false) }

// sameBox reports whether two transfers pair the same places with the same elements of their vectors.
func (t Transfer) sameBox(other Transfer) bool {
	return t.VectorType() == other.VectorType() && t.Map() == other.Map() && slices.Equal(t.Indices(), other.Indices())
}

// extent returns how far the box reaches along a dimension of the base.
func (t Transfer) extent(baseDim int) dim {
	if d := slices.Index(t.BaseDims(), baseDim); d >= 0 {
		return dimsOf(t.VectorType())[d]
	}
	return unitDim
}

// plain reports whether an element of the vector is one of the base, so that extents count those.
func (t Transfer) plain() bool { return ir.ElemOf(t.Base().Type()) == t.VectorType().Elem }

// coversBase reports whether the box is exactly the whole base.
func (t Transfer) coversBase() bool {
	for d, index := range t.Indices() {
		if !mixed.Dynamic(index).Is(0) || t.extent(d) != (dim{size: ir.DimsOf(t.Base().Type()).Shape[d]}) {
			return false
		}
	}
	return t.plain()
}

// apart reports whether constant indices show that two boxes in one base share no element.
func (t Transfer) apart(other Transfer) bool {
	others := other.Indices()
	for d, index := range t.Indices() {
		a, known := ir.ConstantInt(index)
		b, knownToo := ir.ConstantInt(others[d])
		lower := t.extent(d)
		if b < a {
			a, b, lower = b, a, other.extent(d)
		}
		if known && knownToo && !lower.scalable && b-a >= lower.size {
			return t.plain() && other.plain()
		}
	}
	return false
}

// earlierWrite returns the write whose result is the base. Its Op is nil if there is none.
func (t Transfer) earlierWrite() Transfer { return Transfer{t.Base().DefinedBy(TransferWrite)} }

// earlierWrites visits the chain of writes that made the base, last first, each with the transfer that it feeds.
func (t Transfer) earlierWrites(yield func(user, write Transfer) bool) {
	user, write := t, t.earlierWrite()
	for i := 0; i < mostEarlierWrites && write.Op != nil && yield(user, write); i++ {
		user, write = write, write.earlierWrite()
	}
}

// mostEarlierWrites keeps a long chain, of which each write looks back, from taking quadratic time.
const mostEarlierWrites = 256

var provenInBounds = rewrite.Fold{
	Name:    "TransferInBounds",
	Summary: "A dimension that constant indices and sizes keep within the base is marked as in bounds.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		t := Transfer{op}
		flags := t.InBounds()
		if !slices.Contains(flags, false) {
			return f.Decline("every dimension is marked as in bounds already")
		}
		along := t.BaseDims()
		all := true
		for i, d := range along {
			if d != Broadcasted {
				flags[i] = flags[i] || t.staysWithin(d)
				all = all && flags[i]
			}
		}
		for i, d := range along {
			flags[i] = flags[i] || d == Broadcasted && all
		}
		if !slices.Equal(flags, t.InBounds()) {
			return f.InPlace(func() { op.SetAttr("in_bounds", InBoundsAttr(flags).Value) })
		}
		const reason = "no further dimension is known to stay within %v"
		for i, d := range along {
			if !flags[i] && d != Broadcasted && t.fitsAtLeastSize(d) {
				return f.Decline(reason+"; %v", t.Base(), departure.ScalableInBounds.With())
			}
		}
		return f.Decline(reason, t.Base())
	},
}

var fullMask = rewrite.Fold{
	Name:    "TransferFullMask",
	Summary: "A transfer whose mask is all set needs none.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		if mask := op.Named("mask"); mask == nil || maskValue(mask) != ir.True {
			return f.Decline("it has no mask that is known to be all set")
		}
		return f.InPlace(func() { op.SetGroup("mask") })
	},
}

var readAfterWrite = rewrite.Fold{
	Name:    "ReadAfterWrite",
	Summary: "Reading the box of a tensor that was just written gives the vector written.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		read := Transfer{op}
		if maskAround(op) != nil {
			return f.Decline(withinMask)
		}
		for _, write := range read.earlierWrites {
			// Where a mask is clear the read gives its padding, which may be just what was written.
			padded := read.Mask() != nil && (write.Mask() == nil || write.Mask() == read.Mask()) &&
				splatOf(ir.ConstantOf(write.Vector())) != nil &&
				splatOf(ir.ConstantOf(write.Vector())) == ir.ConstantOf(op.Named("padding"))
			if write.sameBox(read) && write.allInBounds() && (read.unmasked() && write.unmasked() || padded) {
				return f.Value(write.Vector())
			}
			if !write.apart(read) {
				return f.Decline("%v may write some of what it reads, or under another mask", write.Op)
			}
		}
		return f.Decline("%v does not come from a write of the same box", read.Base())
	},
}

var readToBroadcast = rules.After(TransferWrite).Pattern("TransferReadAfterWriteToBroadcast",
	"Reading what was just written to a tensor, in another arrangement, is a broadcast and a transpose.",
	func(rw *rewrite.Rewriter, op, earlier *ir.Op) rewrite.Result {
		read, write := Transfer{op}, Transfer{earlier}
		switch {
		case !read.unmasked() || !write.unmasked() || !read.allInBounds() || !write.allInBounds():
			return rw.Decline("the read or the write has a mask, or may be out of bounds")
		case !slices.Equal(read.Indices(), write.Indices()) || !read.plain() || !write.plain() ||
			read.VectorType().Rank() == 0:
			return rw.Decline("it does not read from where %v wrote", write.Op)
		}
		readDims, writeDims := read.BaseDims(), write.BaseDims()
		for d := range read.Indices() {
			if read.extent(d) != write.extent(d) || slices.Contains(readDims, d) != slices.Contains(writeDims, d) {
				return rw.Decline("it reads another box than %v wrote", write.Op)
			}
		}
		order, stretched, next := make([]int64, len(readDims)), dimsOf(op.Type()), 0
		for i, d := range readDims {
			if d == Broadcasted {
				order[i], next = int64(next), next+1
			} else {
				order[i] = int64(len(readDims) - len(writeDims) + slices.Index(writeDims, d))
			}
			stretched[order[i]] = dimsOf(op.Type())[i]
		}
		broadcast := rw.Value(Broadcast, vectorOf(stretched, read.VectorType().Elem), []*ir.Value{write.Vector()})
		return rw.Replace(op, transposed(rw, broadcast, order))
	})

var writeAfterRead = rules.After(TransferRead).Fold("WriteAfterRead",
	"Writing back what was read from a tensor, or all of one tensor over another, gives the tensor that was read.",
	func(f *rewrite.Folding, op, earlier *ir.Op) rewrite.Result {
		read, write := Transfer{earlier}, Transfer{op}
		switch {
		case op.NumResults() == 0:
			return f.Decline("it does not write to a tensor")
		case !read.unmasked() || !write.unmasked():
			return f.Decline("the read or the write has a mask")
		case read.Base() == write.Base() && read.sameBox(write), read.Map() == write.Map() && read.coversBase() &&
			write.coversBase():
			return f.Value(read.Base())
		}
		return f.Decline("it writes neither to where %v read, nor a whole tensor", earlier)
	})

var writeAfterWrite = rewrite.Pattern{
	Name:    "FoldWaw",
	Summary: "A write to a tensor hides an earlier one of the same box.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		write := Transfer{op}
		if maskAround(op) != nil {
			return rw.Decline(withinMask)
		}
		for user, earlier := range write.earlierWrites {
			if earlier.sameBox(write) && earlier.Mask() == write.Mask() {
				rw.SetNamed(user.Op, "base", earlier.Base())
				return rewrite.Applied
			}
			if !earlier.apart(write) || !earlier.Result(0).HasOneUse() {
				return rw.Decline("%v may overlap it in part, or has another use", earlier.Op)
			}
		}
		return rw.Decline("%v does not come from a write of the same box", write.Base())
	},
}

var writeIntoCast = rules.Behind("a tensor.cast that only hides sizes", shapes.MorePrecise).At("base").Pattern(
	"FoldTensorCastProducerOp",
	"A write updates the tensor behind a cast that only hides sizes, and the cast moves after it.",
	func(rw *rewrite.Rewriter, op *ir.Op, base *ir.Value) rewrite.Result {
		if maskAround(op) != nil {
			return rw.Decline(withinMask)
		}
		return shapes.Updated(rw, op, "base", base)
	})

var writeIntoSlice = rules.After(tensor.ExtractSlice).On(tensor.InsertSlice).Pattern("SwapExtractSliceOfTransferWrite",
	"A vector that reaches a slice by way of a scratch tensor is written straight into that slice.",
	func(rw *rewrite.Rewriter, op, extract *ir.Op) rewrite.Result {
		if extract.Named("source").DefinedBy(TransferWrite) == nil {
			return rw.Decline(notFrom, op.Named("source"), "slice of what a vector.transfer_write gave")
		}
		write, from, to := Transfer{extract.Named("source").Op()}, mixed.SliceOf(extract), mixed.SliceOf(op)
		rank := write.VectorType().Rank()
		switch {
		case !extract.Result(0).HasOneUse() || !write.Result(0).HasOneUse():
			return rw.Decline("%v or %v has another use", extract, write.Op)
		case !from.Offsets.All(0) || !from.Strides.All(1) || !to.Strides.All(1) || !from.Sizes.Equal(to.Sizes):
			return rw.Decline("the slices have strides or different sizes, or the first does not start at 0")
		case ir.DimsOf(extract.Type()).Rank() != rank || len(from.Sizes) != rank || !write.unmasked() ||
			!write.coversBase():
			return rw.Decline("%v does not write a whole tensor of the slice's rank", write.Op)
		}
		slice := rw.Create(to.State(tensor.ExtractSlice, extract.Type(), op.Named("dest"))).Result(0)
		operands := append([]*ir.Value{write.Vector(), slice}, write.Indices()...)
		rw.SetNamed(op, "source", rw.Value(TransferWrite, slice.Type(), operands,
			append(slices.Clip(write.Attrs()), InBoundsAttr(make([]bool, rank)))...))
		return rewrite.Applied
	})
