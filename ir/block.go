package ir

import (
	"iter"
	"slices"
	"sync/atomic"
)

// A Block is a list of ops with arguments.
type Block struct {
	region      *Region
	prev, next  *Block
	first, last *Op
	args        []*Value
	edges       *Edge // into the block, newest first
	symbols     atomic.Pointer[map[string]*Op]
	index       int32
	unordered   bool
	erased      bool
	// Scratch belongs to whichever walk is running, as a dense id into its own slices.
	Scratch int32
	// Name is the label in the input or in snapshots, without its ^, or "".
	Name string
	// Shadow belongs to the recorder, which this package cannot name.
	Shadow any
}

// NewBlock returns a block that belongs to no region, with arguments of unknown location.
func NewBlock(argTypes ...Type) *Block {
	b := &Block{}
	for _, t := range argTypes {
		b.AddArg(t, Unknown)
	}
	return b
}

// Region returns the region that holds b, or nil.
func (b *Block) Region() *Region { return b.region }

// Parent returns the op that holds b, or nil.
func (b *Block) Parent() *Op {
	if b.region == nil {
		return nil
	}
	return b.region.parent
}

// Next returns the block after b in its region, or nil.
func (b *Block) Next() *Block { return b.next }

// IsEntry reports whether b is the first block of its region.
func (b *Block) IsEntry() bool { return b.region != nil && b.prev == nil }

// Erased reports whether the block, or an op that held it, was erased.
func (b *Block) Erased() bool { return b.erased }

// First returns the first op, or nil.
func (b *Block) First() *Op { return b.first }

// Last returns the last op, which is the terminator if the block has one, or nil.
func (b *Block) Last() *Op { return b.last }

// String names the block for a message.
func (b *Block) String() string {
	switch {
	case b.Name != "":
		return "^" + b.Name
	case b.IsEntry():
		return "the entry block"
	}
	return "a block"
}

// Ops visits the block's own ops in order. The op being visited may be erased or moved.
func (b *Block) Ops() iter.Seq[*Op] {
	return func(yield func(*Op) bool) {
		for op := b.first; op != nil; {
			next := op.next
			if !yield(op) {
				return
			}
			op = next
		}
	}
}

// NumArgs counts the arguments.
func (b *Block) NumArgs() int { return len(b.args) }

// Arg returns argument i.
func (b *Block) Arg(i int) *Value { return b.args[i] }

// Args returns the arguments, in a slice of the caller's own.
func (b *Block) Args() []*Value { return slices.Clone(b.args) }

// AddArg appends an argument.
func (b *Block) AddArg(t Type, loc Loc) *Value {
	all := &struct {
		value Value
		arg   argument
	}{arg: argument{b, loc}}
	all.value.typ, all.value.arg, all.value.index = t, &all.arg, int32(len(b.args))
	b.args = append(b.args, &all.value)
	return &all.value
}

// EraseArgs removes the arguments that erase picks, which must be unused. Each keeps its index while erase runs.
func (b *Block) EraseArgs(erase func(arg *Value) bool) {
	b.args = slices.DeleteFunc(b.args, func(arg *Value) bool {
		if !erase(arg) {
			return false
		}
		arg.arg.block = nil
		return true
	})
	for i, arg := range b.args {
		arg.index = int32(i)
	}
}

// Append adds op at the end.
func (b *Block) Append(op *Op) { b.InsertBefore(nil, op) }

// InsertBefore puts op before next, or at the end if next is nil. An op that is in a block leaves it first.
func (b *Block) InsertBefore(next, op *Op) {
	if op == next {
		return
	}
	op.Remove()
	op.block, op.next = b, next
	if next == nil {
		op.prev, b.last = b.last, op
	} else {
		op.prev, next.prev = next.prev, op
	}
	if op.prev == nil {
		b.first = op
	} else {
		op.prev.next = op
	}
	b.assignOrder(op)
	b.updateSymbols(op)
}

// Remove takes op out of its block, if it has one, without erasing it.
func (op *Op) Remove() {
	b := op.block
	if b == nil {
		return
	}
	if op.prev == nil {
		b.first = op.next
	} else {
		op.prev.next = op.next
	}
	if op.next == nil {
		b.last = op.prev
	} else {
		op.next.prev = op.prev
	}
	op.block, op.prev, op.next = nil, nil, nil
	b.updateSymbols(op)
}

// Ops are numbered with wide gaps, so that most insertions leave the others' numbers alone.
const (
	firstOrder = 1 << 62
	orderGap   = 1 << 32
)

func (b *Block) assignOrder(op *Op) {
	switch {
	case op.prev == nil && op.next == nil:
		op.order, b.unordered = firstOrder, false
	case op.next == nil:
		op.order = op.prev.order + orderGap
	case op.prev == nil:
		op.order = op.next.order - orderGap
	default:
		op.order = op.prev.order + (op.next.order-op.prev.order)/2
		b.unordered = b.unordered || op.order == op.prev.order
	}
}

// IsBefore reports whether op comes before other, which is in the same block.
func (op *Op) IsBefore(other *Op) bool {
	if b := op.block; b.unordered {
		order := uint64(firstOrder)
		for each := b.first; each != nil; each = each.next {
			each.order, order = order, order+orderGap
		}
		b.unordered = false
	}
	return op.order < other.order
}

// Ancestor returns op, or the op around it, that lies directly in b. It is nil if there is none.
func (b *Block) Ancestor(op *Op) *Op {
	for op != nil && op.block != b {
		op = op.Parent()
	}
	return op
}

// Erase removes b and all that it holds.
func (b *Block) Erase() {
	b.Remove()
	b.dropReferences()
}

func (b *Block) dropReferences() {
	b.erased = true
	for op := b.first; op != nil; op = op.next {
		op.dropReferences()
	}
}
