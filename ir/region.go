package ir

import "iter"

// A Region is a list of blocks, held by an op. The zero value is empty and belongs to no op yet.
type Region struct {
	parent      *Op
	first, last *Block
	index       int
}

// Parent returns the op that holds r.
func (r *Region) Parent() *Op { return r.parent }

// Index is the region's position in its op.
func (r *Region) Index() int { return r.index }

// Entry returns the first block, or nil.
func (r *Region) Entry() *Block { return r.first }

// Last returns the last block, or nil.
func (r *Region) Last() *Block { return r.last }

// Empty reports whether the region has no block.
func (r *Region) Empty() bool { return r.first == nil }

// HasOneBlock reports whether the region has exactly one block.
func (r *Region) HasOneBlock() bool { return r.first != nil && r.first == r.last }

// IsGraph reports whether values in the region may be used before they are defined.
func (r *Region) IsGraph() bool {
	return r.parent != nil && r.first == r.last && r.parent.def.Traits&(GraphRegions|Unregistered) != 0
}

// Contains reports whether other is r or lies within it.
func (r *Region) Contains(other *Region) bool {
	for other != nil && other != r {
		if other.parent == nil {
			return false
		}
		other = other.parent.ParentRegion()
	}
	return other != nil
}

// Blocks visits the blocks in order. The block being visited may be erased or moved.
func (r *Region) Blocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for b := r.first; b != nil; {
			next := b.next
			if !yield(b) {
				return
			}
			b = next
		}
	}
}

// Append adds b at the end.
func (r *Region) Append(b *Block) { r.InsertBefore(nil, b) }

// InsertBefore puts b before next, or at the end if next is nil. A block that is in a region leaves it first.
func (r *Region) InsertBefore(next, b *Block) {
	if b == next {
		return
	}
	b.Remove()
	b.region, b.next = r, next
	if next == nil {
		b.prev, r.last = r.last, b
	} else {
		b.prev, next.prev = next.prev, b
	}
	if b.prev == nil {
		r.first = b
	} else {
		b.prev.next = b
	}
}

// Remove takes b out of its region, if it has one, without erasing it.
func (b *Block) Remove() {
	r := b.region
	if r == nil {
		return
	}
	if b.prev == nil {
		r.first = b.next
	} else {
		b.prev.next = b.next
	}
	if b.next == nil {
		r.last = b.prev
	} else {
		b.next.prev = b.prev
	}
	b.region, b.prev, b.next = nil, nil, nil
}

// Captures returns the values that are used within r and defined outside it, in the order of a post-order walk.
func (r *Region) Captures() []*Value {
	var captured []*Value
	seen := map[*Value]bool{}
	for op := range r.PostOrder() {
		for i := range op.operands {
			if v := op.operands[i].value; !seen[v] && !r.Contains(v.Region()) {
				seen[v] = true
				captured = append(captured, v)
			}
		}
	}
	return captured
}
