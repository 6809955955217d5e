package mem2reg

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A node is a reachable block's position in a preorder of the dominator tree, so that the blocks that it dominates are
// a run of nodes.
type node int32

const unreachable node = -1

// A graph answers questions on the control flow of one region. Promotion changes no edge, so all slots share it.
type graph struct {
	tree   *ir.DomTree
	nodes  []node // by the tree's index
	blocks []*ir.Block
	// end is the first node after each node's subtree.
	end []node

	// joins has the target of each edge that does not come from the target's immediate dominator, in the order of the
	// sources. firstJoin says where those of each source start.
	joins     []node
	firstJoin []int
	// least is a tournament tree over joins, for the least depth of a target: entry i covers 2i and 2i+1.
	least  []int32
	leaves int
	taken  []int // joins that the running search took out of the tree
}

func newGraph(r *ir.Region) *graph {
	tree := ir.NewDomTree(r)
	n := len(tree.Blocks())
	g := &graph{tree: tree, nodes: make([]node, n), blocks: make([]*ir.Block, n), end: make([]node, n)}
	size := make([]node, n)
	for i, b := range slices.Backward(tree.Blocks()) {
		size[i]++
		if i > 0 {
			size[tree.Index(tree.Idom(b))] += size[i]
		}
	}
	for i, b := range tree.Blocks() {
		if i > 0 { // Until all its children are placed, a node's end is where the next one goes.
			parent := g.nodeOf(tree.Idom(b))
			g.nodes[i] = g.end[parent]
			g.end[parent] += size[i]
		}
		g.blocks[g.nodes[i]], g.end[g.nodes[i]] = b, g.nodes[i]+1
	}
	g.indexJoins()
	return g
}

func (g *graph) indexJoins() {
	g.firstJoin = make([]int, len(g.blocks)+1)
	for i, b := range g.blocks {
		for _, to := range b.Successors() {
			if g.tree.Idom(to) != b {
				g.joins = append(g.joins, g.nodeOf(to))
			}
		}
		g.firstJoin[i+1] = len(g.joins)
	}
	for g.leaves = 1; g.leaves < len(g.joins); {
		g.leaves *= 2
	}
	g.least = slices.Repeat([]int32{math.MaxInt32}, 2*g.leaves)
	for i, to := range g.joins {
		g.restore(i, g.depth(to))
	}
}

func (g *graph) nodeOf(b *ir.Block) node {
	if !g.tree.Reachable(b) {
		return unreachable
	}
	return g.nodes[g.tree.Index(b)]
}

func (g *graph) depth(n node) int32 { return int32(g.tree.Level(g.blocks[n])) }

func (g *graph) dominates(a, b node) bool { return a <= b && b < g.end[a] }

// frontier returns, in order, the part of the iterated dominance frontier of some nodes that home strictly dominates.
//
// The frontier of a node is the targets of the joins out of its subtree that are no deeper than it (Sreedhar and Gao,
// "A Linear Time Algorithm for Placing φ-Nodes", 1995). Each join is found once, in logarithmic time.
func (g *graph) frontier(of []node, home node) []node {
	var found []node
	for work := slices.Clone(of); len(work) > 0; {
		root, before := work[len(work)-1], len(g.taken)
		work = work[:len(work)-1]
		g.take(1, 0, g.leaves, root)
		for _, join := range g.taken[before:] {
			if to := g.joins[join]; to != home && g.dominates(home, to) {
				found, work = append(found, to), append(work, to)
			}
		}
	}
	for _, join := range g.taken {
		g.restore(join, g.depth(g.joins[join]))
	}
	g.taken = g.taken[:0]
	slices.Sort(found)
	return slices.Compact(found)
}

// take moves the joins in root's frontier from entry i of the tree, which covers low up to high, to g.taken.
func (g *graph) take(i, low, high int, root node) {
	if high <= g.firstJoin[root] || g.firstJoin[g.end[root]] <= low || g.least[i] > g.depth(root) {
		return
	}
	if i >= g.leaves {
		g.least[i], g.taken = math.MaxInt32, append(g.taken, low)
		return
	}
	middle := (low + high) / 2
	g.take(2*i, low, middle, root)
	g.take(2*i+1, middle, high, root)
	g.least[i] = min(g.least[2*i], g.least[2*i+1])
}

func (g *graph) restore(join int, depth int32) {
	for i := g.leaves + join; i > 0 && g.least[i] > depth; i /= 2 {
		g.least[i] = depth
	}
}
