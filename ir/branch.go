package ir

import (
	"iter"
	"slices"
)

// An Edge is one successor of a terminator.
type Edge struct {
	from  *Op
	to    *Block
	index int
	next  *Edge
	back  **Edge
}

// From returns the terminator.
func (e *Edge) From() *Op { return e.from }

// Index is the edge's position among the terminator's successors.
func (e *Edge) Index() int { return e.index }

func (e *Edge) set(to *Block) {
	if e.to != nil {
		*e.back = e.next
		if e.next != nil {
			e.next.back = e.back
		}
	}
	e.to, e.next, e.back = to, nil, nil
	if to != nil {
		e.next, e.back = to.edges, &to.edges
		if e.next != nil {
			e.next.back = &e.next
		}
		to.edges = e
	}
}

// Edges visits the edges into b, newest first. The edge being visited may be redirected.
func (b *Block) Edges() iter.Seq[*Edge] {
	return func(yield func(*Edge) bool) {
		for e := b.edges; e != nil; {
			next := e.next
			if !yield(e) {
				return
			}
			e = next
		}
	}
}

// Predecessors returns the source of each edge into b, newest first. A block with two edges to b is there twice.
func (b *Block) Predecessors() []*Block {
	var blocks []*Block
	for e := b.edges; e != nil; e = e.next {
		blocks = append(blocks, e.from.block)
	}
	return blocks
}

// SinglePredecessor returns the source of the only edge into b, or nil.
func (b *Block) SinglePredecessor() *Block {
	if b.edges == nil || b.edges.next != nil {
		return nil
	}
	return b.edges.from.block
}

// Successors returns the successors of the block's last op.
func (b *Block) Successors() []*Block {
	if b.last == nil {
		return nil
	}
	return b.last.Successors()
}

// NumSuccessors counts the successors.
func (op *Op) NumSuccessors() int {
	if op.nested == nil {
		return 0
	}
	return len(op.nested.successors)
}

// Successor returns successor i.
func (op *Op) Successor(i int) *Block { return op.nested.successors[i].to }

// Successors returns all successors.
func (op *Op) Successors() []*Block {
	blocks := make([]*Block, op.NumSuccessors())
	for i := range blocks {
		blocks[i] = op.Successor(i)
	}
	return blocks
}

// SetSuccessor redirects successor i.
func (op *Op) SetSuccessor(i int, to *Block) { op.nested.successors[i].set(to) }

// SetSuccessors replaces all successors.
func (op *Op) SetSuccessors(blocks []*Block) {
	if op.nested == nil {
		op.nested = &nested{}
	}
	for i := range op.nested.successors {
		op.nested.successors[i].set(nil)
	}
	op.nested.successors = make([]Edge, len(blocks))
	for i, b := range blocks {
		edge := &op.nested.successors[i]
		edge.from, edge.index = op, i
		edge.set(b)
	}
}

// IsBranch reports whether op declares which operands it passes to each of its successors.
func (op *Op) IsBranch() bool {
	specs := op.def.Successors
	return len(specs) > 0 && !slices.ContainsFunc(specs, func(s SuccessorSpec) bool { return s.Operands == "" })
}

// successorGroup returns the operand group of successor i, and which part of that group it takes (-1 for all).
func (op *Op) successorGroup(i int) (group, part int) {
	specs := op.def.Successors
	spec := specs[min(i, len(specs)-1)]
	group = op.def.OperandIndex(spec.Operands)
	if spec.Variadic {
		return group, i - (len(specs) - 1)
	}
	return group, -1
}

// SuccessorRange returns which operands a branch passes to successor i.
func (op *Op) SuccessorRange(i int) (start, n int) {
	group, part := op.successorGroup(i)
	start, n = op.OperandRange(group)
	if part < 0 {
		return start, n
	}
	starts := op.startsOf(op.Attr(op.def.Operands[group].Parts))
	return start + starts[part], starts[part+1] - starts[part]
}

// partStarts keeps the running sums of a list of sizes, so that a switch finds the operands of any case at once.
type partStarts struct {
	sizes  Attr
	starts []int
}

func (op *Op) startsOf(sizes Attr) []int {
	parts := op.nested.parts.Load()
	if parts == nil || parts.sizes != sizes {
		parts = &partStarts{sizes, make([]int, 1+len(IntsOf(sizes)))}
		for i, size := range IntsOf(sizes) {
			parts.starts[i+1] = parts.starts[i] + int(size)
		}
		op.nested.parts.Store(parts)
	}
	return parts.starts
}

// SuccessorOperands returns the values that a branch passes to successor i.
func (op *Op) SuccessorOperands(i int) []*Value { return op.operandRange(op.SuccessorRange(i)) }

// setSuccessorOperands replaces the values that a branch passes to successor i.
func (op *Op) setSuccessorOperands(i int, values []*Value) {
	_, n := op.SuccessorRange(i)
	op.SpliceSuccessorOperands(i, 0, n, values)
}

// SpliceSuccessorOperands replaces n of the values that a branch passes to successor i, from position at.
func (op *Op) SpliceSuccessorOperands(i, at, n int, values []*Value) {
	start, _ := op.SuccessorRange(i)
	group, part := op.successorGroup(i)
	op.spliceOperands(start+at, n, values)
	op.resizeGroup(group, len(values)-n)
	if part >= 0 {
		op.resizeSegment(op.def.Operands[group].Parts, part, len(values)-n)
	}
}

// EditSuccessorOperands replaces the values that a branch passes to each successor by what edit makes of them.
// Changing those of one successor may cost as much as the whole op; this costs that once for all.
func (op *Op) EditSuccessorOperands(edit func(successor int, passed []*Value) []*Value) {
	specs := op.def.Successors
	var operands []*Value
	var sizes []int64
	for i := range op.NumSuccessors() {
		passed := edit(i, op.SuccessorOperands(i))
		if _, part := op.successorGroup(i); part >= 0 {
			operands, sizes = append(operands, passed...), append(sizes, int64(len(passed)))
		} else if !slices.Equal(passed, op.SuccessorOperands(i)) {
			op.setSuccessorOperands(i, passed)
		}
	}
	if group := specs[len(specs)-1].Operands; sizes != nil {
		op.SetGroup(group, operands...)
		op.SetAttr(op.def.Operands[op.def.OperandIndex(group)].Parts, DenseInts(I32, sizes))
	}
}
