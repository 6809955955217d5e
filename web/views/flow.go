package views

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/flow"
)

const (
	mostBlocks     = 80 // drawn at once; of a larger function, those nearest the change
	mostBlockLines = 9
	fewBlocks      = 6
)

// A flowGraph is a function's graph as it is drawn.
type flowGraph struct {
	*Frame
	function string
	blocks   []block
	omitted  int
	slot     string // being promoted, if the blocks carry its facts
}

type block struct {
	flow.Block
	drawn bool
	facts []string
}

// Graph is the view of a function's control flow, or of why that could not be read.
func Graph(f *Frame, read flow.Graph, failure string) View {
	if len(read.Blocks) == 0 {
		return View{body: noGraph(cmp.Or(failure, "This snapshot has no function with a body."))}
	}
	g := flowGraph{Frame: f, function: opLabel(read.Head.Text)}
	for _, b := range read.Blocks {
		g.blocks = append(g.blocks, block{Block: b})
	}
	g.choose()
	if step := f.step(); step.Func == read.Function {
		g.describeSlot(f.Trace, step)
	}
	overlays := []segment{{"plain", "Branches", ""}, {"dominators", "Dominators", "dominators"}}
	return View{body: g.render(), options: segments(f.State, "overlay", overlays...)}
}

// choose marks the blocks to draw: as many as fit, around the first that changed.
func (g *flowGraph) choose() {
	centre := max(slices.IndexFunc(g.blocks, func(b block) bool { return b.Changed }), 0)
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
	for earlier := step; note == "" && earlier.Index > 0 && step.Group != "" &&
		earlier.Group == step.Group; earlier = t.Step(earlier.Index - 1) {
		note = noteOf(earlier, "slot")
	}
	var facts slotFacts
	if json.Unmarshal([]byte(note), &facts) != nil {
		return
	}
	g.slot = step.Group
	for i := range g.blocks {
		b := &g.blocks[i]
		for fact, names := range map[string][]string{
			"stores": facts.Defining, "frontier": facts.Frontier, "live in": facts.LiveIn,
		} {
			if slices.Contains(names, b.Name) {
				b.facts = append(b.facts, fact)
			}
		}
		slices.Sort(b.facts)
		if value := facts.Reaching[b.Name]; value != "" {
			b.facts = append(b.facts, "holds "+value)
		}
	}
}

// brief reports whether blocks show only their new lines, so that the shape of a large graph can be seen.
func (g flowGraph) brief() bool {
	chosen := g.State.get("blocks")
	return chosen == "brief" || chosen == "" && len(g.blocks) > fewBlocks
}

// excerpt returns a block's lines, with Folded rows in place of the dull ones if it is long.
func (b block) excerpt(brief bool) []snapshots.Row {
	if brief {
		added := slices.DeleteFunc(slices.Clone(b.Lines), func(row snapshots.Row) bool {
			return row.Kind != snapshots.Added
		})
		return added[:min(len(added), 2)]
	}
	if len(b.Lines) <= mostBlockLines {
		return b.Lines
	}
	var rows []snapshots.Row
	for i, row := range b.Lines {
		switch {
		case i < 2, i >= len(b.Lines)-2, row.Kind == snapshots.Added && len(rows) < mostBlockLines:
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
		if dominators && b.Dominator >= 0 {
			edges = append(edges, edge{b.Dominator, i})
		}
		for _, to := range b.Successors {
			if !dominators {
				edges = append(edges, edge{i, to})
			}
		}
	}
	return slices.DeleteFunc(edges, func(e edge) bool { return !g.blocks[e.from].drawn || !g.blocks[e.to].drawn })
}

func (g flowGraph) blockName(i int) string { return cmp.Or(g.blocks[i].Name, "entry") }
