package vector

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var broadcastOfShapeCast = rules.After(ShapeCast).Fold("BroadcastOfShapeCast",
	"A broadcast needs no shape cast that only adds or drops leading dimensions of size 1.",
	func(f *rewrite.Folding, op, cast *ir.Op) rewrite.Result {
		from, to := dimsOf(cast.Operand(0).Type()), dimsOf(cast.Type())
		common := min(len(from), len(to))
		if !slices.Equal(from[len(from)-common:], to[len(to)-common:]) ||
			!CanBroadcast(cast.Operand(0).Type(), op.Type()) {
			return f.Decline("%v changes more than the broadcast can", cast)
		}
		return rules.ReadInstead(f, op, cast.Operand(0))
	})

var broadcastNumber = rules.Constant("BroadcastOfConstant", "A broadcast of a constant number is a constant.",
	"%v is not a constant number", func(op *ir.Op, constants []ir.Attr) ir.Attr {
		return constantOf(op.Type(), asElement(constants[0], ir.ElemOf(op.Type())))
	})

var broadcastTwice = rules.After(Broadcast).Pattern("BroadcastFolder",
	"Two broadcasts in a row become one.",
	func(rw *rewrite.Rewriter, op, first *ir.Op) rewrite.Result {
		return become(rw, op, Broadcast, first.Operand(0))
	})

var castTwice = rules.Twice.Fold("CastOfCast",
	"Two casts of one kind in a row become one.",
	func(f *rewrite.Folding, op, first *ir.Op) rewrite.Result {
		return rules.ReadInstead(f, op, first.Operand(0))
	})

var shapeCastOfTranspose = rules.After(transpose).Fold("ShapeCastOfTranspose",
	"A shape cast needs no transpose that only moves dimensions of size 1.",
	func(f *rewrite.Folding, op, transpose *ir.Op) rewrite.Result {
		if !keepsOrder(transpose) {
			return f.Decline("%v moves elements", transpose)
		}
		return rules.ReadInstead(f, op, transpose.Operand(0))
	})

var shapeCastConstant = rules.Constant("ShapeCastOfConstant", "A constant in another shape is a constant.", notConstant,
	func(op *ir.Op, constants []ir.Attr) ir.Attr {
		if source, ok := constants[0].(*ir.DenseElements); ok {
			return source.Reshape(typeOf(op.Result(0)))
		}
		return nil
	})

var shapeCastOfMask = rules.After(CreateMask, ConstantMask).Pattern("ShapeCastCreateMaskFolderTrailingOneDim",
	"Dropping a mask's last dimensions, of size 1 and set, gives a mask with fewer bounds.",
	func(rw *rewrite.Rewriter, op, mask *ir.Op) rewrite.Result {
		dims := dimsOf(mask.Type())
		rank := len(dims)
		for rank > 1 && dims[rank-1] == unitDim {
			rank--
		}
		if rank == 0 || !slices.Equal(dims[:rank], dimsOf(op.Type())) {
			return rw.Decline("it does not just drop the last dimensions of size 1")
		}
		if mask.Is(ConstantMask) { // If a dropped size is 0, so are all.
			return becomeConstantMask(rw, op, mask.IntsAttr("mask_dim_sizes")[:rank])
		}
		for _, bound := range mask.Operands()[rank:] {
			if n, _ := ir.ConstantInt(bound); n != 1 {
				return rw.Decline("%v, the bound of a dropped dimension, is not known to be 1", bound)
			}
		}
		return become(rw, op, CreateMask, mask.Operands()[:rank]...)
	})

var shapeCastOfBroadcast = rules.After(Broadcast).Pattern("ShapeCastBroadcastFolder",
	"A broadcast and a shape cast become one of them, if that alone puts each element in the same place.",
	func(rw *rewrite.Rewriter, op, broadcast *ir.Op) rewrite.Result {
		source := broadcast.Operand(0)
		if canShapeCast(source.Type(), op.Type()) {
			return become(rw, op, ShapeCast, source)
		}
		const reason = "a broadcast of %v straight to %v would not give the same elements"
		if !CanBroadcast(source.Type(), op.Type()) {
			return rw.Decline(reason, source, op.Type())
		}
		if !slices.Equal(stretches(source.Type(), broadcast.Type()), stretches(source.Type(), op.Type())) {
			return rw.Decline(reason+"; %v", source, op.Type(), departure.RearrangedBroadcast.With(source))
		}
		return become(rw, op, Broadcast, source)
	})

// A stretch is a run of dimensions along which a broadcast either repeats or goes through its source.
type stretch struct {
	repeats  bool
	size     int64
	scalable int
}

// stretches describes a broadcast whatever the shape of its result: two that agree in this give the same elements.
func stretches(from, to ir.Type) (all []stretch) {
	source, dims := dimsOf(from), dimsOf(to)
	for i, d := range dims {
		if d == unitDim {
			continue
		}
		at := i - len(dims) + len(source)
		if repeats := at < 0 || source[at] == unitDim; len(all) == 0 || all[len(all)-1].repeats != repeats {
			all = append(all, stretch{repeats: repeats, size: 1})
		}
		last := &all[len(all)-1]
		last.size *= d.size
		if d.scalable {
			last.scalable++
		}
	}
	return all
}

var bitCastSplat = rewrite.Fold{
	Name:    "BitCastOfSplat",
	Summary: "Equal constant elements, joined into wider ones, give equal constant elements.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		element, to := splatOf(f.Constants[0]), typeOf(op.Result(0))
		if element == nil {
			return f.Decline(notSplat, op.Operand(0))
		}
		from := ir.TypeOf(element)
		integers := ir.Is[*ir.IntType](from) && ir.Is[*ir.IntType](to.Elem)
		if !integers && (from != ir.F16 || to.Elem != ir.F32) {
			return f.Decline("it casts neither between integers nor from f16 to f32")
		}
		narrow, wide := ir.BitWidth(from), ir.BitWidth(to.Elem)
		if narrow == 0 || narrow >= wide || wide%narrow != 0 {
			return f.Decline("an element of the result is not made of several of the source")
		}
		data, joined := ir.AppendElement(nil, element), make([]byte, ir.ElementBytes(to.Elem))
		for bit := range wide {
			joined[bit/8] |= data[bit%narrow/8] >> (bit % narrow % 8) & 1 << (bit % 8)
		}
		return f.Constant(ir.DenseFromBytes(to, string(joined)))
	},
}

var shuffleOneOperand = rewrite.Fold{
	Name:    "ShuffleIdentity",
	Summary: "A shuffle that picks all rows of one operand, in order, is that operand.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		mask := op.IntsAttr("mask")
		for i, first := range [...]int64{0, rowsOf(typeOf(op.Named("v1")))} {
			if op.Operand(i).Type() == op.Type() && countsUp(mask, first) {
				return f.Value(op.Operand(i))
			}
		}
		return f.Decline("its mask does not pick one whole operand")
	},
}

func countsUp(ns []int64, first int64) bool {
	for i, n := range ns {
		if n != first+int64(i) {
			return false
		}
	}
	return true
}

var shuffleConstants = rewrite.Fold{
	Name:    "ShuffleOfConstants",
	Summary: "A shuffle of constant rows is a constant; where it would be poison, any element will do.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		a, _ := f.Constants[0].(*ir.DenseElements)
		b, _ := f.Constants[1].(*ir.DenseElements)
		first := typeOf(op.Named("v1"))
		switch {
		case a == nil && !ub.IsPoison(f.Constants[0]) || b == nil && !ub.IsPoison(f.Constants[1]):
			return f.Decline("its operands are not both constants")
		case a == nil && b == nil:
			return f.Constant(ub.PoisonAttr{})
		case first.Rank() != 1:
			return f.Decline("%v is not a single row", op.Named("v1"))
		}
		var elements []ir.Attr
		for _, i := range op.IntsAttr("mask") {
			from := a
			if i >= first.Shape[0] {
				from, i = b, i-first.Shape[0]
			}
			if from == nil || i == PoisonIndex {
				from, i = cmp.Or(a, b), 0
			}
			elements = append(elements, from.At(int(i)))
		}
		return f.Constant(constantOf(op.Type(), elements...))
	},
}

var shuffleToInterleave = rewrite.Pattern{
	Name:    "ShuffleInterleave",
	Summary: "A shuffle that takes elements from its operands in turn is an interleave.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		t := typeOf(op.Named("v1"))
		if t.Rank() > 1 || op.Named("v2").Type() != ir.Type(t) || doubled(t) != op.Type() {
			return rw.Decline("it does not join two rows of one type")
		}
		for i, row := range op.IntsAttr("mask") {
			if row != int64(i/2)+int64(i%2)*rowsOf(t) {
				return rw.Decline("its mask does not alternate between the operands")
			}
		}
		return become(rw, op, interleave, op.Operands()...)
	},
}

var shuffleToBroadcast = rewrite.Pattern{
	Name:    "Canonicalize0DShuffleOp",
	Summary: "A shuffle that picks one vector without dimensions is a broadcast of it.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		mask := op.IntsAttr("mask")
		if rankOf(op.Named("v1").Type()) > 0 || len(mask) != 1 || mask[0] == PoisonIndex {
			return rw.Decline("it does not pick just one vector without dimensions")
		}
		return become(rw, op, Broadcast, op.Operand(int(mask[0])))
	},
}
