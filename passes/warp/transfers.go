package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	affineops "github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const (
	nestedElementsReason = "the elements of %v are not those of the vector"
	permutedMaskReason   = "its mask has other dimensions than its vector, or has them in another order"
)

var sinkRead = rule{
	name:       "WarpOpTransferRead",
	summary:    "Each lane reads its own elements, from indices advanced by where they start.",
	noun:       "a vector.transfer_read",
	takes:      is(vector.TransferRead),
	persistent: true,
	yielded: func(r region, result int, op *ir.Op) rewrite.Result {
		read, cut := vector.Transfer{Op: op}, r.layout(result)
		if usable := r.usableOutside(read.Base()); !usable.OK() {
			return usable
		}
		switch {
		case !read.Vector().HasOneUse():
			return r.decline("%v has another use, so the memory would be read twice", read.Vector())
		case read.Mask() != nil && !maskMatchesVector(read):
			return r.decline(permutedMaskReason)
		case !cut.uniform() && read.VectorType().Scalable != nil:
			return r.decline(scalableReason, read.Vector())
		case !cut.uniform() && ir.ElemOf(read.Base().Type()) != read.VectorType().Elem:
			return r.decline(nestedElementsReason, read.Base())
		}
		if writer := r.writerAfter(read); writer != nil {
			const reason = "%v may change %v before the region ends, and a later read would see the new contents; %v"
			return r.decline(reason, writer, read.Base(), departure.WarpReadPastWrite.With(writer))
		}
		operands := copies(op.Operands()[1:]...)
		if read.Mask() != nil {
			operands[len(operands)-1] = shareOf(read.Mask(), cut.part)
		}
		var moved *ir.Value
		var own *box
		if !cut.uniform() && !slices.Contains(read.BaseDims(), vector.Broadcasted) {
			own = boxOf(read, r.op.Result(result).Type())
		}
		r.sink(result, operands, func(shares []*ir.Value) *ir.Value {
			if !cut.uniform() {
				coordinates, scratch := r.laneCoordinates(cut)
				r.advanceAll(shares, read, cut, cut.sharedDims(), coordinates)
				r.eraseUnused(scratch...)
			}
			shares = append([]*ir.Value{read.Base()}, shares...)
			moved = r.rw.Value(vector.TransferRead, r.op.Result(result).Type(), shares, op.Attrs()...)
			return moved
		})
		r.dealt[moved.Op()] = own
		r.fence(moved.Op(), before, after)
		return rewrite.Applied
	},
}

func maskMatchesVector(t vector.Transfer) bool {
	along := t.BaseDims()
	return len(along) > 0 && slices.IsSorted(along) && along[0] != vector.Broadcasted
}

// advanceAll moves a transfer's indices to where the lane's elements start along some dimensions of the vector.
func (r region) advanceAll(indices []*ir.Value, t vector.Transfer, cut layout, dims []int, coordinates []*ir.Value) {
	along := t.BaseDims()
	for _, d := range dims {
		if along[d] != vector.Broadcasted {
			indices[along[d]] = r.advance(indices[along[d]], coordinates[d], cut.part[d])
		}
	}
}

// writerAfter returns an op that may change what read reads, between it and the end of the region, or nil.
func (r region) writerAfter(read vector.Transfer) *ir.Op {
	if !ir.Is[*ir.MemRefType](read.Base().Type()) {
		return nil
	}
	// A read from outside the region may be yielded too. All that holds the region then counts, as it may be a loop.
	end := read.Block().Ancestor(r.yield())
	if end == nil {
		return r.op
	}
	var aliases ir.Aliases
	for op := read.Next(); op != end.Next(); op = op.Next() {
		for inner := range op.PreOrder() {
			if aliases.MayTouch(inner, ir.Writes|ir.Frees, read.Base()) {
				return inner
			}
		}
	}
	return nil
}

var sinkWrite = rule{
	name:    "WarpOpTransferWrite",
	summary: "Each lane writes its own elements; a write too small to share gets a region of its own.",
	noun:    "a vector.transfer_write",
	takes:   is(vector.TransferWrite),
	last: func(r region, op *ir.Op) rewrite.Result {
		write := vector.Transfer{Op: op}
		if op.NumResults() > 0 {
			return r.decline("it updates a tensor, of which the lanes would each get a different version")
		}
		if usable := r.usableOutside(append(write.Indices(), write.Base())...); !usable.OK() {
			return usable
		}
		r.rw.Loc = op.Loc()
		shared := r.shareWrite(write)
		if shared.OK() || write.Mask() != nil || write.VectorType().NumElements() > r.maxWriteElements {
			return shared
		}
		return r.isolateWrite(write)
	},
}

func (r region) shareWrite(write vector.Transfer) rewrite.Result {
	written, dealt := r.deal(write.Vector())
	dims := r.Dims(write.Vector())
	switch {
	case !dealt.OK():
		return dealt
	case len(dims) == 0:
		return r.decline("%v has no dimension to share out", write.Vector())
	case ir.ElemOf(write.Base().Type()) != write.VectorType().Elem:
		return r.decline(nestedElementsReason, write.Base())
	case write.Mask() != nil && !write.Map().IsMinorIdentity():
		return r.decline(permutedMaskReason)
	}
	r.rw.Concerns(write.Op, 0)
	cut, needs := layoutOf(write.VectorType(), written.typ, r.lanes()), []share{written}
	if write.Mask() != nil {
		needs = append(needs, shareOf(write.Mask(), cut.part))
	}
	r.dealt[write.Op] = boxOf(write, written.typ)
	r.takeOut(nil, needs, func(shares []*ir.Value) []*ir.Value {
		coordinates, indices := slices.Repeat([]*ir.Value{r.lane()}, len(cut.whole)), write.Indices()
		if len(dims) > 1 {
			coordinates = r.delinearizedLane(cut)
		}
		r.advanceAll(indices, write, cut, dims, coordinates)
		r.rw.Modify(write.Op, func() {
			write.SetOperands(slices.Concat(shares[:1], []*ir.Value{write.Base()}, indices, shares[1:]))
		})
		r.rw.Move(write.Op, r.op.Block(), r.rw.Point().Next)
		return nil
	})
	r.fence(write.Op, before, after)
	return rewrite.Applied
}

// delinearizedLane is [region.laneCoordinates] as one op, which is how mlir-opt spells it for a write.
func (r region) delinearizedLane(cut layout) []*ir.Value {
	basis := make([]int64, len(cut.whole))
	for d := range basis {
		basis[d] = cut.parts(d)
	}
	return r.rw.Create(&ir.State{
		Def: affineops.DelinearizeIndex, Operands: []*ir.Value{r.lane()},
		Types: slices.Repeat([]ir.Type{ir.Index}, len(basis)),
		Attrs: []ir.NamedAttr{ir.Named("static_basis", ir.DenseInts(ir.I64, basis))},
	}).Results()
}

// isolateWrite moves a write to a region of its own, so that the ops before it can leave theirs.
func (r region) isolateWrite(write vector.Transfer) rewrite.Result {
	other := write.Prev()
	for other.Is(vector.TransferWrite) {
		other = other.Prev()
	}
	if other == nil {
		return r.decline("it is too small to share among %d lanes, and its region holds only writes already", r.lanes())
	}
	waited := lanesMeet(r.op, after)
	r.takeOut(nil, copies(write.Vector()), func(shares []*ir.Value) []*ir.Value {
		body := r.rw.CreateBlock(r.newWarp(nil, nil).Region(0))
		r.terminate(gpu.Yield)
		r.rw.SetNamed(write.Op, "vector", shares[0])
		r.rw.MoveBefore(write.Op, body.Last())
		return nil
	})
	if waited {
		r.fence(write.Parent(), after)
	}
	return rewrite.Applied
}

// newWarp makes a warp op over the same lanes, with an empty region.
func (r region) newWarp(args []*ir.Value, results []ir.Type) *ir.Op {
	return r.rw.Create(&ir.State{
		Def: gpu.Warp, Operands: append([]*ir.Value{r.lane()}, args...), Types: results,
		Attrs: []ir.NamedAttr{ir.Named("warp_size", r.op.Attr("warp_size"))},
	})
}
