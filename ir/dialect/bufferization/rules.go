package bufferization

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/dialect/memref"
	"github.com/irexplorer/irexplorer/ir/dialect/tensor"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func attachRules() {
	allocTensor.Attach(rewrite.Patterns(dimOfAllocation, staticSizes()))
	toTensor.Attach(rewrite.Folds(tensorAgain),
		rewrite.Patterns(dimAcross("DimOfToTensorFolder", toTensor, tensor.Dim, memref.Dim)))
	toBuffer.Attach(rewrite.Folds(bufferAgain), rewrite.Patterns(
		dimAcross("DimOfCastOp", toBuffer, memref.Dim, tensor.Dim), loadFromTensor, bufferOfCast, otherBuffer))
	clone.Attach(rewrite.Folds(access.SkipCast), rewrite.Patterns(needlessClone))
	dealloc.Attach(rewrite.Patterns(
		mergeFreed, mergeRetained, eraseEmptyDealloc, dropNeverFreed, freeAllocationItself, dropUnusedAllocation))
}

func staticSizes() rewrite.Pattern {
	p := shapes.StaticSizes("ReplaceStaticShapeDims", tensor.Cast)
	apply := p.Apply
	p.Apply = func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if op.Named("copy") != nil {
			return rw.Decline("it has the sizes of %v", op.Named("copy"))
		}
		return apply(rw, op)
	}
	return p
}

var dimOfAllocation = rules.After(allocTensor).On(tensor.Dim).Pattern("FoldDimOfAllocTensorOp",
	"A size of a new tensor is the one that was asked for, or that of the tensor that was copied.",
	func(rw *rewrite.Rewriter, op, maker *ir.Op) rewrite.Result {
		dim, known := shapes.DimIndex(op)
		if !known || shapes.Of(maker.Result(0)).Shape[dim] != ir.Dynamic {
			return rw.Decline("%v is not known to be a dynamic dimension", op.Named("index"))
		}
		if original := maker.Named("copy"); original != nil {
			return rw.Replace(op, rw.Value(tensor.Dim, ir.Index, []*ir.Value{original, op.Named("index")}))
		}
		return rw.Replace(op, shapes.Sizes(maker)[dim].Value)
	})

// dimAcross asks for a size on the other side of a conversion.
func dimAcross(name string, conversion, after, before *ir.OpDef) rewrite.Pattern {
	return rewrite.Pattern{
		Name:    name,
		Summary: "A tensor and its buffer have the same sizes.",
		Root:    after,
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			maker := op.Named("source").DefinedBy(conversion)
			if maker == nil {
				return rw.Decline("%v is not a %v", op.Named("source"), conversion)
			}
			return rw.Replace(op, rw.Value(before, ir.Index, []*ir.Value{maker.Operand(0), op.Named("index")}))
		},
	}
}

var tensorAgain = rules.After(toBuffer).At("buffer").Fold("FoldToTensor",
	"A buffer that was just made of a tensor holds that tensor.",
	func(f *rewrite.Folding, op, maker *ir.Op) rewrite.Result {
		if maker.Named("tensor").Type() != op.Type() {
			return f.Decline("%v is not the buffer of a %v", op.Named("buffer"), op.Type())
		}
		if maker.Next() != op {
			return f.Decline("an op since %v might write the buffer", maker)
		}
		return f.Value(maker.Named("tensor"))
	})

var bufferAgain = rules.After(toTensor).At("tensor").Fold("FoldToBuffer",
	"The buffer of a tensor that came from a buffer is that buffer.",
	func(f *rewrite.Folding, op, maker *ir.Op) rewrite.Result {
		if maker.Named("buffer").Type() != op.Type() {
			return f.Decline("%v does not come from a %v", op.Named("tensor"), op.Type())
		}
		return f.Value(maker.Named("buffer"))
	})

// writerBetween returns an op that may change or free a buffer after first and before last, or nil.
func writerBetween(first, last *ir.Op, buffer *ir.Value) *ir.Op {
	var aliases ir.Aliases
	for op := first.Next(); op != last; op = op.Next() {
		if op == nil {
			return first.Parent() // The two are in different blocks.
		}
		for inner := range op.PreOrder() {
			if aliases.MayTouch(inner, ir.Writes|ir.Frees, buffer) {
				return inner
			}
		}
	}
	return nil
}

var otherBuffer = rules.After(toTensor).At("tensor").Pattern("ToBufferToTensorFolding",
	"A buffer that becomes a tensor, and then a buffer of another type, is cast or else copied.",
	func(rw *rewrite.Rewriter, op, maker *ir.Op) rewrite.Result {
		source, t := maker.Named("buffer"), op.Type().(*ir.MemRefType)
		if alwaysFits(source, t) {
			return rw.Replace(op, shapes.CastTo(rw, memref.Cast, source, t))
		}
		strides, offset, isStrided := memref.StridesOf(t)
		if t.Unranked || t.Layout != nil && (!isStrided || slices.Contains(append(strides, offset), ir.Dynamic)) {
			return rw.Decline("%v can neither be cast to %v, nor can one be allocated", source, t)
		}
		if writer := writerBetween(maker, op, source); writer != nil {
			return rw.Decline("%v may have changed; %v", source, departure.WrittenBuffer.With(writer))
		}
		var sizes []*ir.Value
		for dim, size := range t.Shape {
			if size == ir.Dynamic {
				position := arith.ConstIndex(rw, int64(dim))
				sizes = append(sizes, rw.Value(memref.Dim, ir.Index, []*ir.Value{source, position}))
			}
		}
		allocation := &ir.State{Def: memref.Alloc, Groups: [][]*ir.Value{sizes, nil}, Types: []ir.Type{t}}
		buffer := rw.Create(allocation).Result(0)
		rw.Create(&ir.State{Def: memref.Copy, Operands: []*ir.Value{source, buffer}})
		return rw.Replace(op, buffer)
	})

var bufferOfCast = rewrite.Pattern{
	Name:    "ToBufferOfCast",
	Summary: "The buffer of a tensor that was cast is a cast of that tensor's buffer.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source, t := ir.Uncast(op.Named("tensor")), op.Type().(*ir.MemRefType)
		if source == nil || !ir.RankedTensor.Allows(source.Type()) {
			return rw.Decline("%v is not a cast of a tensor of known rank", op.Named("tensor"))
		}
		state := op.State()
		state.Operands[0], state.Types[0] = source, ir.MemRef(shapes.Of(source).Shape, t.Elem, t.Layout, t.Space)
		if !memref.CanCast(state.Types[0], t) {
			return rw.Decline("a %v cannot be cast to %v", state.Types[0], t)
		}
		return rw.Replace(op, shapes.CastTo(rw, memref.Cast, rw.Create(state).Result(0), t))
	},
}

var loadFromTensor = rewrite.Pattern{
	Name:    "LoadOfToBuffer",
	Summary: "A load from the buffer of a tensor, which nothing writes, is an element of the tensor.",
	Root:    memref.Load,
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		buffer := op.Named("memref")
		maker := buffer.DefinedBy(toBuffer)
		if maker == nil || maker.Named("tensor").DefinedBy(toTensor) != nil {
			return rw.Decline("%v is not a buffer that a tensor has to itself", buffer)
		}
		for use := range buffer.Uses() {
			if maker.Attr("read_only") != nil {
				break
			}
			if user := use.Owner(); !user.Is(memref.Load) && !user.Is(memref.Dim) && !user.Is(toTensor) {
				return rw.Decline("%v is not read_only; %v", buffer, departure.WrittenBuffer.With(user))
			}
		}
		operands := append([]*ir.Value{maker.Named("tensor")}, op.Group("indices")...)
		return rw.Replace(op, rw.Value(tensor.Extract, op.Type(), operands))
	},
}

// mayFree reports whether op may free the buffer v. An op that does not say what it does is taken to free only what
// it is given, unless it is a call.
func mayFree(op *ir.Op, v *ir.Value) bool {
	for inner := range op.PreOrder() {
		effects, known := ir.OwnEffects(inner)
		frees := slices.ContainsFunc(effects, func(e ir.Effect) bool { return e.Kind == ir.Frees })
		given := slices.ContainsFunc(inner.Operands(), func(operand *ir.Value) bool { return ir.Origin(operand) == v })
		if frees || inner.Is(dealloc) || ir.Declares[ir.Call](inner) || !known && given {
			return true
		}
	}
	return false
}

// freesOf returns the ops that do nothing but free v.
func freesOf(v *ir.Value) []*ir.Op {
	return slices.DeleteFunc(v.Users(), func(user *ir.Op) bool {
		effects, _ := ir.OwnEffects(user)
		return user.NumResults() > 0 || !slices.Equal(effects, []ir.Effect{{Kind: ir.Frees, On: v}})
	})
}

// nextFree returns the op further down the block that frees a clone or its original, if that is the only such op.
func nextFree(op *ir.Op) *ir.Op {
	ofClone, ofSource := freesOf(op.Result(0)), freesOf(ir.Origin(op.Named("input")))
	frees := slices.Concat(ofClone, ofSource)
	if len(ofClone) > 1 || len(ofSource) > 1 || len(frees) == 2 && frees[0].Block() == frees[1].Block() {
		return nil
	}
	for _, free := range frees {
		if free.Block() == op.Block() && op.IsBefore(free) {
			return free
		}
	}
	return nil
}

var needlessClone = rewrite.Pattern{
	Name:    "SimplifyClones",
	Summary: "A clone is not needed if it, or the original, is freed further down the block.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		source := op.Named("input")
		if op.Unused() {
			return rw.Erase(op)
		}
		if source.Type() != op.Type() && !memref.CanCast(source.Type(), op.Type()) {
			return rw.Decline("%v cannot be cast to %v", source, op.Type())
		}
		origin, free := ir.Origin(source), nextFree(op)
		if free == nil {
			return rw.Decline("not exactly one of it and %v is freed, once, further down the block", origin)
		}
		for between := op.Next(); between != free; between = between.Next() {
			if mayFree(between, origin) {
				return rw.Decline("%v may free the original first", between)
			}
		}
		rw.Replace(op, shapes.CastTo(rw, memref.Cast, source, op.Type()))
		return rw.Erase(free)
	},
}
