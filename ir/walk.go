package ir

import "iter"

// PreOrder visits op and then all that it holds, in the order of the text. The op being visited may be erased.
func (op *Op) PreOrder() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { op.walk(true, yield) }
}

// PostOrder visits all that op holds and then op itself. The op being visited may be erased or moved.
func (op *Op) PostOrder() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { op.walk(false, yield) }
}

// PreOrder is [Op.PreOrder] for each op of the region.
func (r *Region) PreOrder() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { r.walk(true, yield) }
}

// PostOrder is [Op.PostOrder] for each op of the region.
func (r *Region) PostOrder() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { r.walk(false, yield) }
}

// Walk visits op and then, if visit returns true, what it holds.
func (op *Op) Walk(visit func(*Op) (descend bool)) {
	if !visit(op) || op.erased {
		return
	}
	for _, r := range op.Regions() {
		for b := range r.Blocks() {
			for inner := range b.Ops() {
				inner.Walk(visit)
			}
		}
	}
}

func (op *Op) walk(pre bool, yield func(*Op) bool) bool {
	if pre && !yield(op) {
		return false
	}
	if op.nested != nil && !op.erased {
		for _, r := range op.nested.regions {
			if !r.walk(pre, yield) {
				return false
			}
		}
	}
	return pre || yield(op)
}

func (r *Region) walk(pre bool, yield func(*Op) bool) bool {
	for b := r.first; b != nil; b = b.next {
		for op := b.first; op != nil; {
			next := op.next
			if !op.walk(pre, yield) {
				return false
			}
			op = next
		}
	}
	return true
}
