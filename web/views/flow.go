package views

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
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
	blocks   []flow.Block
	first    int        // of the blocks that are drawn
	slot     *slotFacts // if one is being promoted
}

// Graph is the view of a function's control flow, or of why that could not be read.
func Graph(f *Frame, read flow.Graph, failure string) View {
	if len(read.Blocks) == 0 {
		return View{body: empty("No function to draw", cmp.Or(failure, "This snapshot has no function with a body."))}
	}
	changed := slices.IndexFunc(read.Blocks, func(b flow.Block) bool { return b.Changed })
	g := flowGraph{Frame: f, function: opLabel(read.Head.Text), blocks: read.Blocks}
	g.first = centred(changed, mostBlocks, len(g.blocks))
	if f.step().Func == read.Function {
		g.slot = slotOf(f.Trace, f.step())
	}
	overlays := []segment{{"plain", "Branches", ""}, {"dominators", "Dominators", "dominators"}}
	return View{body: g.render(), options: segments(f.State, "overlay", overlays...)}
}

func (g flowGraph) drawn(block int) bool { return g.first <= block && block < g.first+mostBlocks }

// slotFacts is the note that mem2reg leaves on the steps of a slot.
type slotFacts struct {
	Defining []string          `json:"defining"`
	Frontier []string          `json:"frontier"`
	LiveIn   []string          `json:"liveIn"`
	Reaching map[string]string `json:"reaching"`
}

// slotOf returns what mem2reg knows of the slot that a step belongs to, or nil.
func slotOf(t *snapshots.Trace, step snapshots.Step) (facts *slotFacts) {
	note, slot := noteOf(step, "slot"), step.Group
	for ; note == "" && step.Index > 0 && slot != "" && step.Group == slot; step = t.Step(step.Index - 1) {
		note = noteOf(step, "slot")
	}
	_ = json.Unmarshal([]byte(note), &facts) // without the note there are none
	return facts
}

// facts tags a block with its part in the promotion of the slot.
func (g flowGraph) facts(b flow.Block) (facts []string) {
	if g.slot == nil {
		return nil
	}
	blocksWith := map[string][]string{"stores": g.slot.Defining, "frontier": g.slot.Frontier, "live in": g.slot.LiveIn}
	for _, fact := range slices.Sorted(maps.Keys(blocksWith)) {
		if slices.Contains(blocksWith[fact], b.Name) {
			facts = append(facts, fact)
		}
	}
	if value := g.slot.Reaching[b.Name]; value != "" {
		facts = append(facts, "holds "+value)
	}
	return facts
}

// brief reports whether blocks show only their new lines, so that the shape of a large graph can be seen.
func (g flowGraph) brief() bool {
	chosen := g.State.get("blocks")
	return chosen == "brief" || chosen == "" && len(g.blocks) > fewBlocks
}

// excerpt returns a block's lines, with Folded rows in place of the dull ones if it is long.
func (g flowGraph) excerpt(b flow.Block) []snapshots.Row {
	if g.brief() {
		added := lists.Filter(b.Lines, func(row snapshots.Row) bool { return row.Kind == snapshots.Added })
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

// An edge is a branch, or a link of the dominator tree.
type edge struct {
	class    string
	from, to int
}

func (g flowGraph) edges(dominators bool) []edge {
	var branches, links []edge
	for i, b := range g.blocks {
		for _, to := range b.Successors {
			branches = append(branches, edge{"branch", i, to})
		}
		if dominators {
			links = append(links, edge{"dominates", b.Dominator, i})
		}
	}
	return lists.Filter(append(branches, links...), func(e edge) bool { return g.drawn(e.from) && g.drawn(e.to) })
}

func (g flowGraph) blockName(i int) string { return cmp.Or(g.blocks[i].Name, "entry") }
