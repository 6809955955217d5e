package rewrite

import "github.com/irexplorer/irexplorer/ir"

// CreateBlock appends a block with arguments at rw.Loc to a region, and puts the insertion point in it.
func (rw *Rewriter) CreateBlock(r *ir.Region, argTypes ...ir.Type) *ir.Block {
	b := ir.NewBlock()
	for _, t := range argTypes {
		b.AddArg(t, rw.Loc)
	}
	rw.MoveBlock(b, r, nil)
	rw.AtEnd(b)
	return b
}

// MoveBlock puts a block, new or not, in a region before next, or at its end if next is nil.
func (rw *Rewriter) MoveBlock(b *ir.Block, to *ir.Region, next *ir.Block) {
	from := b.Region()
	to.InsertBefore(next, b)
	for _, l := range rw.listeners {
		l.BlockInserted(b, from)
	}
	if from != nil {
		return
	}
	for op := range b.Ops() {
		for _, l := range rw.listeners {
			for inserted := range op.PreOrder() {
				l.OpInserted(inserted)
			}
		}
	}
}

// MoveRegion moves all blocks of a region into another, before next or at its end if next is nil. It costs nothing
// per op, and a diff shows the ops as unchanged if the two regions stand at the same place in the text.
func (rw *Rewriter) MoveRegion(from, to *ir.Region, next *ir.Block) {
	for b := range from.Blocks() {
		rw.MoveBlock(b, to, next)
	}
}

// EraseBlock removes a block and its ops, last first.
func (rw *Rewriter) EraseBlock(b *ir.Block) {
	for b.Last() != nil {
		rw.Erase(b.Last())
	}
	for _, l := range rw.listeners {
		l.BlockErasing(b)
	}
	b.Erase()
}

// InlineBlock moves the ops of b into another block before next (or to its end if next is nil), with args in place of
// its arguments, and erases b.
func (rw *Rewriter) InlineBlock(b, into *ir.Block, next *ir.Op, args ...*ir.Value) {
	for i := range b.NumArgs() {
		if args[i] != nil {
			rw.ReplaceUses(b.Arg(i), args[i])
		}
	}
	for b.First() != nil {
		rw.Move(b.First(), into, next)
	}
	rw.EraseBlock(b)
}

// SplitBlock moves first and the ops after it to a new block that follows b, and returns that.
func (rw *Rewriter) SplitBlock(b *ir.Block, first *ir.Op) *ir.Block {
	rest := ir.NewBlock()
	rw.MoveBlock(rest, b.Region(), b.Next())
	for op := first; op != nil; {
		next := op.Next()
		rw.Move(op, rest, nil)
		op = next
	}
	return rest
}

// AddArg appends an argument to a block.
func (rw *Rewriter) AddArg(b *ir.Block, t ir.Type, loc ir.Loc) *ir.Value {
	arg := b.AddArg(t, loc)
	rw.argumentsChanged(b)
	return arg
}

// EraseArgs removes the arguments of a block that erase picks; see [ir.Block.EraseArgs].
func (rw *Rewriter) EraseArgs(b *ir.Block, erase func(arg *ir.Value) bool) {
	before := b.NumArgs()
	b.EraseArgs(erase)
	if b.NumArgs() != before {
		rw.argumentsChanged(b)
	}
}

func (rw *Rewriter) argumentsChanged(b *ir.Block) {
	for _, l := range rw.listeners {
		l.BlockArgumentsChanged(b)
	}
}
