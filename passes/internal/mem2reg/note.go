package mem2reg

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// mostNotedBlocks is the size of the largest region whose slots get notes. A note may name every block, so beyond some
// size the notes would outweigh the rest of a trace.
const mostNotedBlocks = 1000

// note is the JSON that the control-flow view draws. The frontier is not pruned: the merge points are its blocks that
// are also live on entry. "reaching" has the definition on entry to each live block that some store reaches.
//
// It is written by hand because every slot has one; the names in a snapshot need no escaping.
func (p *promotion) note(rewrite.NoteContext) string {
	live := p.liveIn()
	w := &ir.Text{Buf: make([]byte, 0, 64+48*len(live))}
	for i, nodes := range [...][]node{p.storing(), p.frontier(), live} {
		w.Str([...]string{`{"defining":[`, `],"frontier":[`, `],"liveIn":[`}[i])
		w.List(len(nodes), func(j int) { p.printLabel(w, nodes[j]) })
	}
	w.Str(`],"reaching":{`)
	reached := slices.DeleteFunc(live, func(n node) bool { return p.entering(n) == nil })
	w.List(len(reached), func(i int) {
		p.printLabel(w, reached[i])
		w.Str(`:"%`)
		w.Str(p.current(p.entering(reached[i])).Name)
		w.Str(`"`)
	})
	w.Str("}}")
	return string(w.Buf)
}

func (p *promotion) printLabel(w *ir.Text, n node) {
	w.Str(`"`)
	if !p.graph.blocks[n].IsEntry() {
		w.Str("^")
		w.Str(p.graph.blocks[n].Name)
	}
	w.Str(`"`)
}

// entering returns the definition at the start of a block in which the slot is live.
func (p *promotion) entering(n node) *ir.Value {
	over := &p.sites[p.siteOver(p.graph.blocks[n])]
	if over.node == n {
		return cmp.Or(over.arg, p.sites[over.above].leaving, p.initial)
	}
	return cmp.Or(over.leaving, p.initial)
}

// liveIn returns the nodes from whose start a read can be reached without passing a store or the allocation.
func (p *promotion) liveIn() []node {
	home, storing := p.graph.nodeOf(p.allocation.Block()), p.storing()
	seen := make([]bool, len(p.graph.blocks))
	var live []node
	add := func(n node) {
		if n != home && n != unreachable && !seen[n] {
			seen[n], live = true, append(live, n)
		}
	}
	for _, s := range p.sites {
		if len(s.accesses) > 0 && s.accesses[0].kind != slot.Store {
			add(s.node)
		}
	}
	for done := 0; done != len(live); done++ {
		for edge := range p.graph.blocks[live[done]].Edges() {
			from := p.graph.nodeOf(edge.From().Block())
			if _, stores := slices.BinarySearch(storing, from); !stores {
				add(from)
			}
		}
	}
	slices.Sort(live)
	return live
}
