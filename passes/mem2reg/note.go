package mem2reg

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// mostNotedBlocks is the size of the largest region whose slots get notes. A note may name every block, so beyond some
// size the notes would outweigh the rest of a trace.
const mostNotedBlocks = 1000

// facts is the note that the control-flow view draws.
type facts struct {
	Defining []string `json:"defining"`
	// Frontier is not pruned: the merge points are its blocks that are also in LiveIn.
	Frontier []string `json:"frontier"`
	LiveIn   []string `json:"liveIn"`
	// Reaching has the definition on entry to each block of LiveIn that some store reaches.
	Reaching map[string]string `json:"reaching"`
}

func (p *promotion) note(rewrite.NoteContext) string {
	live := p.liveIn()
	f := facts{p.labels(p.storing()), p.labels(p.frontier()), p.labels(live), map[string]string{}}
	for i, n := range live {
		if definition := p.entering(n); definition != nil {
			f.Reaching[f.LiveIn[i]] = p.current(definition).String()
		}
	}
	text, _ := json.Marshal(f) // Strings always can be.
	return string(text)
}

func (p *promotion) labels(nodes []node) []string {
	labels := make([]string, len(nodes))
	for i, n := range nodes {
		if b := p.graph.blocks[n]; !b.IsEntry() {
			labels[i] = "^" + b.Name
		}
	}
	return labels
}

// entering returns the definition at the start of a block in which the slot is live.
func (p *promotion) entering(n node) *ir.Value {
	over := p.siteOver(p.graph.blocks[n])
	if over != noSite && p.sites[over].node == n {
		if p.sites[over].merges {
			return p.sites[over].arg
		}
		over = p.sites[over].above
	}
	return cmp.Or(p.leaving(over), p.initial)
}

// liveIn returns the nodes from whose start a read can be reached without passing a store or the allocation.
func (p *promotion) liveIn() []node {
	home, storing := p.graph.nodeOf(p.allocation.Block()), p.storing()
	seen := map[node]bool{home: true, unreachable: true}
	var live []node
	add := func(n node) {
		if !seen[n] {
			seen[n], live = true, append(live, n)
		}
	}
	for _, s := range p.sites {
		if len(s.accesses) > 0 && s.accesses[0].kind != slot.Store {
			add(s.node)
		}
	}
	for done := 0; done != len(live); done++ {
		for _, from := range p.graph.blocks[live[done]].Predecessors() {
			if _, stores := slices.BinarySearch(storing, p.graph.nodeOf(from)); !stores {
				add(p.graph.nodeOf(from))
			}
		}
	}
	slices.Sort(live)
	return live
}
