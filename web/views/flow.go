package views

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

const (
	mostBlocks     = 80 // drawn at once; of a larger function, those nearest the change
	mostBlockLines = 9
	fewBlocks      = 6
)

// A flowGraph is one function's blocks at one step. It is read from the text alone, so any dialect has one.
type flowGraph struct {
	function string
	blocks   []block
	omitted  int
	slot     string // being promoted, if the blocks carry its facts
}

type block struct {
	name       string
	lines      []snapshots.Row
	changed    bool
	successors []int
	dominator  int // the immediate one, or -1 for the entry and for blocks that it cannot reach
	drawn      bool
	facts      []string
}

// flowGraph returns the graph of the function that holds the selected op, or else the first change.
func (w *Workspace) flowGraph() flowGraph {
	rows, _ := w.Trace.Rows(w.State.Step, 0, math.MaxInt)
	touched := map[int]snapshots.RowKind{} // by line: how it changed, or Removed if lines after it are gone
	anchor, previous := -1, 0
	for _, row := range w.Trace.Diff(w.State.From, w.State.Step, 0) {
		previous = cmp.Or(row.New+max(row.Count-1, 0), previous)
		if !isChange(row.Kind) {
			continue
		}
		if _, known := touched[previous]; row.New > 0 || !known {
			touched[previous] = row.Kind
		}
		if anchor < 0 && row.Depth > 0 {
			anchor = previous - 1
		}
	}
	if i := slices.IndexFunc(rows, func(row snapshots.Row) bool { return row.Op == w.State.Op }); i >= 0 && w.State.Op != 0 {
		anchor = i
	}

	start := enclosingFunction(rows, anchor)
	if start < 0 {
		return flowGraph{}
	}
	g := flowGraph{function: opLabel(rows[start].Text)}
	g.readBlocks(rows[start:], touched)
	g.link()
	g.findDominators()
	g.choose()
	g.describeSlot(w.Trace, w.step())
	return g
}

// enclosingFunction returns the row that opens the function around another, or else the first function, or -1.
func enclosingFunction(rows []snapshots.Row, inner int) int {
	opensFunction := func(row snapshots.Row) bool {
		return row.Flags&snapshots.Opens != 0 && row.Flags&snapshots.Head != 0 && strings.Contains(opName(row.Text), "func")
	}
	for i := inner; i >= 0; i-- {
		if opensFunction(rows[i]) {
			return i
		}
	}
	return slices.IndexFunc(rows, opensFunction)
}

func (g *flowGraph) readBlocks(rows []snapshots.Row, touched map[int]snapshots.RowKind) {
	_, changed := touched[rows[0].New]
	g.blocks = []block{{changed: changed}}
	for _, row := range rows[1:] {
		if row.Depth <= rows[0].Depth && row.Flags&snapshots.Label == 0 {
			break
		}
		if row.Flags&snapshots.Label != 0 && row.Depth == rows[0].Depth {
			if last := g.blocks[len(g.blocks)-1]; last.name != "" || len(last.lines) > 0 {
				g.blocks = append(g.blocks, block{})
			}
			n, _ := nextToken(row.Text)
			g.blocks[len(g.blocks)-1].name = row.Text[:n]
		}
		b := &g.blocks[len(g.blocks)-1]
		kind, changed := touched[row.New]
		if kind == snapshots.Added || kind == snapshots.MovedTo {
			row.Kind = snapshots.Added
		}
		row.Depth = max(row.Depth-rows[0].Depth-1, 0)
		b.lines, b.changed = append(b.lines, row), b.changed || changed
	}
}

// link finds each block's successors, which are the labels that its last op mentions.
func (g *flowGraph) link() {
	index := map[string]int{}
	for i, b := range g.blocks {
		index[b.name] = i
	}
	for i := range g.blocks {
		b := &g.blocks[i]
		for _, row := range slices.Backward(b.lines) {
			if row.Flags&snapshots.Label != 0 {
				break
			}
			for _, t := range tokenize(row.Text) {
				if to, ok := index[t.text]; ok && t.class == "label" && !slices.Contains(b.successors, to) {
					b.successors = append(b.successors, to)
				}
			}
			if row.Flags&snapshots.Head != 0 {
				break
			}
		}
	}
}

// findDominators follows Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
func (g *flowGraph) findDominators() {
	var order []int // postorder
	rank, seen := make([]int, len(g.blocks)), make([]bool, len(g.blocks))
	predecessors := make([][]int, len(g.blocks))
	var visit func(int)
	visit = func(i int) {
		seen[i] = true
		for _, to := range g.blocks[i].successors {
			if predecessors[to] = append(predecessors[to], i); !seen[to] {
				visit(to)
			}
		}
		rank[i], order = len(order), append(order, i)
	}
	visit(0)

	for i := range g.blocks {
		g.blocks[i].dominator = -1
	}
	meet := func(a, b int) int {
		for a != b {
			if rank[a] < rank[b] {
				a = g.blocks[a].dominator
			} else {
				b = g.blocks[b].dominator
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
				case from != 0 && g.blocks[from].dominator < 0:
				case dominator < 0:
					dominator = from
				default:
					dominator = meet(from, dominator)
				}
			}
			if g.blocks[i].dominator != dominator {
				g.blocks[i].dominator, settled = dominator, false
			}
		}
	}
}

// choose marks the blocks to draw: as many as fit, around the first that changed.
func (g *flowGraph) choose() {
	centre := max(slices.IndexFunc(g.blocks, func(b block) bool { return b.changed }), 0)
	first := max(0, min(centre-mostBlocks/2, len(g.blocks)-mostBlocks))
	for i := first; i < min(first+mostBlocks, len(g.blocks)); i++ {
		g.blocks[i].drawn = true
	}
	g.omitted = max(len(g.blocks)-mostBlocks, 0)
}

// slotFacts is the note that mem2reg leaves on the steps of a slot.
type slotFacts struct {
	Defining []string          `json:"defining"`
	Frontier []string          `json:"frontier"`
	LiveIn   []string          `json:"liveIn"`
	Reaching map[string]string `json:"reaching"`
}

// describeSlot puts on the blocks what mem2reg knows of the slot that the step belongs to.
func (g *flowGraph) describeSlot(t *snapshots.Trace, step snapshots.Step) {
	note := noteOf(step, "slot")
	for earlier := step; note == "" && earlier.Index > 0 && step.Group != "" && earlier.Group == step.Group; earlier = t.Step(earlier.Index - 1) {
		note = noteOf(earlier, "slot")
	}
	var facts slotFacts
	if json.Unmarshal([]byte(note), &facts) != nil {
		return
	}
	g.slot = step.Group
	for i := range g.blocks {
		b := &g.blocks[i]
		for fact, names := range map[string][]string{"stores": facts.Defining, "frontier": facts.Frontier, "live in": facts.LiveIn} {
			if slices.Contains(names, b.name) {
				b.facts = append(b.facts, fact)
			}
		}
		slices.Sort(b.facts)
		if value := facts.Reaching[b.name]; value != "" {
			b.facts = append(b.facts, "holds "+value)
		}
	}
}

// brief reports whether blocks show only their new lines, so that the shape of a large graph can be seen.
func (g flowGraph) brief(s State) bool {
	return s.get("blocks") == "brief" || s.get("blocks") == "" && len(g.blocks) > fewBlocks
}

// excerpt returns a block's lines, with Folded rows in place of the dull ones if it is long.
func (b block) excerpt(brief bool) []snapshots.Row {
	if brief {
		added := slices.DeleteFunc(slices.Clone(b.lines), func(row snapshots.Row) bool { return row.Kind != snapshots.Added })
		return added[:min(len(added), 2)]
	}
	if len(b.lines) <= mostBlockLines {
		return b.lines
	}
	var rows []snapshots.Row
	for i, row := range b.lines {
		switch {
		case i < 2, i >= len(b.lines)-2, row.Kind == snapshots.Added && len(rows) < mostBlockLines:
			rows = append(rows, row)
		case rows[len(rows)-1].Kind == snapshots.Folded:
			rows[len(rows)-1].Count++
		default:
			rows = append(rows, snapshots.Row{Kind: snapshots.Folded, Count: 1})
		}
	}
	return rows
}

// An edge is a branch, or with dominators shown a link of their tree.
type edge struct{ from, to int }

func (g flowGraph) edges(dominators bool) []edge {
	var edges []edge
	for i, b := range g.blocks {
		if dominators && b.dominator >= 0 {
			edges = append(edges, edge{b.dominator, i})
		}
		for _, to := range b.successors {
			if !dominators {
				edges = append(edges, edge{i, to})
			}
		}
	}
	return slices.DeleteFunc(edges, func(e edge) bool { return !g.blocks[e.from].drawn || !g.blocks[e.to].drawn })
}

func (g flowGraph) blockName(i int) string { return cmp.Or(g.blocks[i].name, "entry") }
