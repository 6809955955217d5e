// Package flow lays the lines of a function out as its graph of blocks. Start with [Read].
package flow

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/syntax"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A Graph is one function's blocks at one step. It has none if the snapshot has no function with a body.
type Graph struct {
	Function string        `json:"function"` // its symbol, with the @
	Head     snapshots.Row `json:"-"`        // its first line
	End      int           `json:"-"`        // the number of its last line
	Blocks   []Block       `json:"blocks"`
}

// A Block names others by their index in the Graph.
type Block struct {
	Name       string          `json:"name"` // empty for an entry block without a label
	Lines      []snapshots.Row `json:"-"`
	Changed    bool            `json:"changed"`
	Successors []int           `json:"successors,omitempty"`
	Dominator  int             `json:"dominator"` // the immediate one; -1 for the entry and for unreachable blocks
}

// Read returns the graph, at a step, of the function that holds an op, or else the first change since an earlier step.
// The module is that step's snapshot, with each op's line in its Pos. It is nil if the snapshot does not parse.
func Read(t *snapshots.Trace, module *ir.Op, from, step int, op snapshots.OpID) Graph {
	rows, _ := t.Rows(step, 0, math.MaxInt)
	if module == nil {
		module = skeleton(rows)
	}
	changes, line := changedLines(t, from, step)
	if row, ok := t.Locate(step, op); ok {
		line = row.New
	}
	function := functionAt(module, line)
	if function == nil {
		return Graph{Blocks: []Block{}}
	}
	head := rows[function.Pos.Line-1]
	length := slices.IndexFunc(rows[head.New:], func(row snapshots.Row) bool {
		return row.Depth <= head.Depth && row.Flags&snapshots.Label == 0
	})
	g := Graph{Function: syntax.First(head.Text, "symbol"), Head: head, End: head.New + length + 1}
	g.readBlocks(function.Region(0), rows, changes)
	return g
}

// changedLines tells by line how it changed, or Removed if lines after it are gone. It also returns the first of them.
func changedLines(t *snapshots.Trace, from, step int) (changes map[int]snapshots.RowKind, first int) {
	changes = map[int]snapshots.RowKind{}
	line := 0
	for _, row := range t.Diff(from, step, 0) {
		line = cmp.Or(row.New+max(row.Count-1, 0), line)
		if row.Kind == snapshots.Folded {
			continue
		}
		if _, known := changes[line]; row.New > 0 || !known {
			changes[line] = row.Kind
		}
		if first == 0 && row.Depth > 0 {
			first = line
		}
	}
	return changes, first
}

// functionAt returns the last function with a body that starts by a line, or else the first.
func functionAt(module *ir.Op, line int) (found *ir.Op) {
	module.Walk(func(op *ir.Op) bool {
		isFunction := op.Has(ir.FunctionLike) || op.Has(ir.Unregistered) && strings.Contains(op.Name(), "func")
		if !isFunction || len(op.Regions()) == 0 || op.Region(0).Empty() || op.Pos.Line == 0 {
			return true
		}
		if found == nil || int(op.Pos.Line) <= line {
			found = op
		}
		return false
	})
	return found
}

// readBlocks takes the edges from the IR, and the blocks' text from the rows between their labels.
func (g *Graph) readBlocks(body *ir.Region, rows []snapshots.Row, changes map[int]snapshots.RowKind) {
	index, tree := map[*ir.Block]int{nil: -1}, ir.NewDomTree(body)
	for block := range body.Blocks() {
		index[block] = len(index) - 1
	}
	for block := range body.Blocks() {
		b, listed := Block{Dominator: index[tree.Idom(block)]}, map[*ir.Block]bool{}
		for _, to := range block.Successors() {
			if !listed[to] {
				b.Successors, listed[to] = append(b.Successors, index[to]), true
			}
		}
		g.Blocks = append(g.Blocks, b)
	}

	_, g.Blocks[0].Changed = changes[g.Head.New]
	at := 0
	for i, row := range rows[g.Head.New:max(g.End-1, g.Head.New)] {
		if isLabelOf(g.Head, row) {
			at = min(at+min(i, 1), len(g.Blocks)-1) // a label on the first line is the entry's own
			g.Blocks[at].Name = syntax.First(row.Text, "label")
		}
		kind, changed := changes[row.New]
		if kind == snapshots.Added || kind == snapshots.MovedTo {
			row.Kind = snapshots.Added
		}
		row.Depth = max(row.Depth-g.Head.Depth-1, 0)
		b := &g.Blocks[at]
		b.Lines = append(b.Lines, row)
		b.Changed = b.Changed || changed
	}
}

func isLabelOf(function, row snapshots.Row) bool {
	return row.Flags&snapshots.Label != 0 && row.Depth == function.Depth
}
