package ir

// A DomTree is the dominator tree of one region, built by the Semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms
// for Dominators and Related Problems", 2005), without recursion. It is good until the region's edges change.
type DomTree struct {
	blocks []*Block // reachable ones, in depth-first preorder; a block's index is its position here
	idom   []int32
	level  []int32
	// enter and leave bound each block's subtree in a preorder of the tree.
	enter, leave []int32
	children     [][]*Block
}

// NewDomTree computes the tree of a region that is not empty.
func NewDomTree(r *Region) *DomTree {
	t := &DomTree{}
	t.computeIdoms(t.search(r))
	n := len(t.blocks)
	t.level, t.enter, t.leave = make([]int32, n), make([]int32, n), make([]int32, n)
	size := make([]int32, n)
	for i := n - 1; i > 0; i-- {
		size[t.idom[i]] += size[i] + 1
	}
	t.leave[0] = 1 // While children are placed, leave is the next free number of each subtree.
	for i := 1; i < n; i++ {
		parent := t.idom[i]
		t.level[i] = t.level[parent] + 1
		t.enter[i] = t.leave[parent]
		t.leave[i] = t.enter[i] + 1
		t.leave[parent] += size[i] + 1
	}
	return t
}

// search numbers the reachable blocks depth first and returns each one's parent in that search.
func (t *DomTree) search(r *Region) (parents []int32) {
	for b := r.first; b != nil; b = b.next {
		b.index = -1
	}
	type visit struct {
		block  *Block
		parent int32
	}
	for stack := []visit{{r.first, 0}}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		b := top.block
		if b.index >= 0 || b.region != r {
			continue
		}
		b.index = int32(len(t.blocks))
		t.blocks, parents = append(t.blocks, b), append(parents, top.parent)
		if b.last != nil {
			for i := b.last.NumSuccessors() - 1; i >= 0; i-- {
				stack = append(stack, visit{b.last.Successor(i), b.index})
			}
		}
	}
	return parents
}

func (t *DomTree) computeIdoms(ancestor []int32) {
	n := int32(len(t.blocks))
	t.idom = append([]int32(nil), ancestor...)
	semi, label := make([]int32, n), make([]int32, n)
	for i := range n {
		semi[i], label[i] = i, i
	}
	var path []int32
	// eval returns the block of least semidominator on the path from v up to the blocks not yet linked.
	eval := func(v, linked int32) int32 {
		path = path[:0]
		for u := v; ancestor[u] >= linked; u = ancestor[u] {
			path = append(path, u)
		}
		for i := len(path) - 1; i >= 0; i-- {
			u := path[i]
			if above := ancestor[u]; semi[label[above]] < semi[label[u]] {
				label[u] = label[above]
			}
			ancestor[u] = ancestor[ancestor[u]]
		}
		return label[v]
	}
	for w := n - 1; w > 0; w-- {
		semi[w] = t.idom[w]
		for e := t.blocks[w].edges; e != nil; e = e.next {
			if from := e.from.block; from != nil && t.Reachable(from) {
				semi[w] = min(semi[w], semi[eval(from.index, w+1)])
			}
		}
	}
	for w := int32(1); w < n; w++ {
		for t.idom[w] > semi[w] {
			t.idom[w] = t.idom[t.idom[w]]
		}
	}
}

// Blocks returns the reachable blocks, each after its dominators. The slice must not be changed.
func (t *DomTree) Blocks() []*Block { return t.blocks }

// Reachable reports whether a path leads from the entry to b.
func (t *DomTree) Reachable(b *Block) bool {
	return b.index >= 0 && int(b.index) < len(t.blocks) && t.blocks[b.index] == b
}

// Index is the position of a reachable block in [DomTree.Blocks].
func (t *DomTree) Index(b *Block) int { return int(b.index) }

// Level is the depth of a reachable block in the tree; the entry's is 0.
func (t *DomTree) Level(b *Block) int { return int(t.level[b.index]) }

// Idom returns the immediate dominator, or nil for the entry and for unreachable blocks.
func (t *DomTree) Idom(b *Block) *Block {
	if !t.Reachable(b) || b.index == 0 {
		return nil
	}
	return t.blocks[t.idom[b.index]]
}

// Children returns the blocks that a reachable block immediately dominates. The slice must not be changed.
func (t *DomTree) Children(b *Block) []*Block {
	if t.children == nil {
		t.children = make([][]*Block, len(t.blocks))
		for i, child := range t.blocks[1:] {
			t.children[t.idom[i+1]] = append(t.children[t.idom[i+1]], child)
		}
	}
	return t.children[b.index]
}

// Dominates reports whether every path from the entry to b passes through a. That holds for any unreachable b.
func (t *DomTree) Dominates(a, b *Block) bool {
	if a == b || !t.Reachable(b) {
		return true
	}
	return t.Reachable(a) && t.enter[a.index] <= t.enter[b.index] && t.enter[b.index] < t.leave[a.index]
}

// Dominance answers questions across regions, and keeps the trees that it needed. The zero value is ready to use.
type Dominance struct {
	trees map[*Region]*DomTree
}

// Tree returns the dominator tree of a region that is not empty.
func (d *Dominance) Tree(r *Region) *DomTree {
	tree := d.trees[r]
	if tree == nil {
		if d.trees == nil {
			d.trees = map[*Region]*DomTree{}
		}
		tree = NewDomTree(r)
		d.trees[r] = tree
	}
	return tree
}

// Available reports whether op may use v.
func (d *Dominance) Available(v *Value, op *Op) bool {
	home := v.Block()
	if home == nil {
		return false
	}
	user := op
	for user != nil && user.ParentRegion() != home.region {
		user = user.Parent()
	}
	switch {
	case user == nil:
		return false
	case user.block != home:
		return d.Tree(home.region).Dominates(home, user.block)
	case v.op == nil:
		return true
	}
	return v.op.IsBefore(user) || home.region.IsGraph()
}
