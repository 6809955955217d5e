// Package flow reads a function's control flow from the text of a snapshot alone, so any dialect has one.
package flow

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/web/internal/syntax"
)

// A Graph is one function's blocks at one step. It has none if the snapshot has no function with a body.
type Graph struct {
	Head   string // the function's first line
	Blocks []Block
}

// A Block names others by their index in the Graph.
type Block struct {
	Name       string          `json:"name"` // empty for an entry block without a label
	Lines      []snapshots.Row `json:"-"`
	Changed    bool            `json:"changed"`
	Successors []int           `json:"successors,omitempty"`
	Dominator  int             `json:"dominator"` // the immediate one, or -1 for the entry and for blocks that it cannot reach
}

// OpensFunction reports whether a row is the first of a function with a body.
func OpensFunction(row snapshots.Row) bool {
	return row.Flags&snapshots.Opens != 0 && row.Flags&snapshots.Head != 0 && strings.Contains(syntax.OpName(row.Text), "func")
}

// Read returns the graph, at a step, of the function that holds an op, or else the first change since an earlier step.
func Read(t *snapshots.Trace, from, step int, op snapshots.OpID) Graph {
	rows, _ := t.Rows(step, 0, math.MaxInt)
	touched := map[int]snapshots.RowKind{} // by line: how it changed, or Removed if lines after it are gone
	anchor, previous := -1, 0
	for _, row := range t.Diff(from, step, 0) {
		previous = cmp.Or(row.New+max(row.Count-1, 0), previous)
		if row.Kind == snapshots.Folded {
			continue
		}
		if _, known := touched[previous]; row.New > 0 || !known {
			touched[previous] = row.Kind
		}
		if anchor < 0 && row.Depth > 0 {
			anchor = previous - 1
		}
	}
	if i := slices.IndexFunc(rows, func(row snapshots.Row) bool { return row.Op == op }); i >= 0 && op != 0 {
		anchor = i
	}

	start := enclosingFunction(rows, anchor)
	if start < 0 {
		return Graph{}
	}
	g := Graph{Head: rows[start].Text}
	g.readBlocks(rows[start:], touched)
	g.link()
	g.findDominators()
	return g
}

// enclosingFunction returns the row that opens the function around another, or else the first function, or -1.
func enclosingFunction(rows []snapshots.Row, inner int) int {
	for i := inner; i >= 0; i-- {
		if OpensFunction(rows[i]) {
			return i
		}
	}
	return slices.IndexFunc(rows, OpensFunction)
}

func (g *Graph) readBlocks(rows []snapshots.Row, touched map[int]snapshots.RowKind) {
	_, changed := touched[rows[0].New]
	g.Blocks = []Block{{Changed: changed}}
	for _, row := range rows[1:] {
		if row.Depth <= rows[0].Depth && row.Flags&snapshots.Label == 0 {
			break
		}
		if row.Flags&snapshots.Label != 0 && row.Depth == rows[0].Depth {
			if last := g.Blocks[len(g.Blocks)-1]; last.Name != "" || len(last.Lines) > 0 {
				g.Blocks = append(g.Blocks, Block{})
			}
			n, _ := syntax.Next(row.Text)
			g.Blocks[len(g.Blocks)-1].Name = row.Text[:n]
		}
		b := &g.Blocks[len(g.Blocks)-1]
		kind, changed := touched[row.New]
		if kind == snapshots.Added || kind == snapshots.MovedTo {
			row.Kind = snapshots.Added
		}
		row.Depth = max(row.Depth-rows[0].Depth-1, 0)
		b.Lines, b.Changed = append(b.Lines, row), b.Changed || changed
	}
}

// link finds each block's successors, which are the labels that its last op mentions.
func (g *Graph) link() {
	index := map[string]int{}
	for i, b := range g.Blocks {
		index[b.Name] = i
	}
	for i := range g.Blocks {
		b := &g.Blocks[i]
		for _, row := range slices.Backward(b.Lines) {
			if row.Flags&snapshots.Label != 0 {
				break
			}
			for text := row.Text; text != ""; {
				n, class := syntax.Next(text)
				if to, ok := index[text[:n]]; ok && class == "label" && !slices.Contains(b.Successors, to) {
					b.Successors = append(b.Successors, to)
				}
				text = text[n:]
			}
			if row.Flags&snapshots.Head != 0 {
				break
			}
		}
	}
}

// findDominators follows Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
func (g *Graph) findDominators() {
	var order []int // postorder
	rank, seen := make([]int, len(g.Blocks)), make([]bool, len(g.Blocks))
	predecessors := make([][]int, len(g.Blocks))
	var visit func(int)
	visit = func(i int) {
		seen[i] = true
		for _, to := range g.Blocks[i].Successors {
			if predecessors[to] = append(predecessors[to], i); !seen[to] {
				visit(to)
			}
		}
		rank[i], order = len(order), append(order, i)
	}
	visit(0)

	for i := range g.Blocks {
		g.Blocks[i].Dominator = -1
	}
	meet := func(a, b int) int {
		for a != b {
			if rank[a] < rank[b] {
				a = g.Blocks[a].Dominator
			} else {
				b = g.Blocks[b].Dominator
			}
		}
		return a
	}
	for settled := false; !settled; {
		settled = true
		for _, i := range slices.Backward(order[:len(order)-1]) {
			dominator := -1
			for _, from := range predecessors[i] {
				switch {
				case from != 0 && g.Blocks[from].Dominator < 0:
				case dominator < 0:
					dominator = from
				default:
					dominator = meet(from, dominator)
				}
			}
			if g.Blocks[i].Dominator != dominator {
				g.Blocks[i].Dominator, settled = dominator, false
			}
		}
	}
}
