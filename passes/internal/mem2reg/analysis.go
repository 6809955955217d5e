package mem2reg

import (
	"cmp"
	"slices"
	"sort"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// A promotion is the work on one slot. Its slices are reused for the next.
type promotion struct {
	// asOneStep leaves the note out. It is read when its step ends, and by then the slot would be gone.
	asOneStep bool

	rw     *rewrite.Rewriter
	graphs map[*ir.Region]*graph

	allocation *ir.Op
	slot       slot.Slot
	graph      *graph
	// accesses are in the order of their nodes, and then of the text.
	accesses []access
	others   slot.Removal
	// sites are in the order of their nodes.
	sites []site
	// spans cut the nodes into runs that have the same nearest site at or above them.
	spans []span

	// forwarded has, for each load that is gone and whose result was stored back, the value that stands for it.
	forwarded map[*ir.Value]*ir.Value

	group   string
	noted   bool
	initial *ir.Value // the value before any store, once it is needed
}

type access struct {
	op   *ir.Op
	kind slot.Access
	node node
	// value is what a load reads, and after it is forwarded what replaced it; or what the slot holds after a store.
	// Here and in a site, nil stands for the initial value.
	value *ir.Value
}

// A site is a reachable block that accesses the slot or is in the frontier of those that store to it.
type site struct {
	node     node
	accesses []access
	// above is the nearest site that strictly dominates this one. source is the nearest one, this included, that stores
	// or is in the frontier.
	above, source int
	inFrontier    bool
	stores        bool
	// merges is set for a site in the frontier where the slot is live on entry, which gets an argument.
	merges  bool
	arg     *ir.Value
	leaving *ir.Value
}

// outside is the site above all others, which stands for the time before the slot. It defines the initial value.
const outside = 0

type span struct {
	start node
	site  int
}

// analyze prepares the promotion of a slot, or returns what prevents it. It changes no IR.
func (p *promotion) analyze(allocation *ir.Op) *slot.Obstacle {
	s, objection := slot.Allocators.Of(allocation.Def()).Slot(allocation)
	switch {
	case objection != "":
		return &slot.Obstacle{Objection: objection}
	case s.Ptr.Unused():
		return &slot.Obstacle{Objection: "it has no use, which leaves it to the canonicalize pass"}
	case allocation.Parent().Has(ir.GraphRegions):
		return &slot.Obstacle{Objection: "it is in a graph region, where ops have no order"}
	}
	p.allocation, p.slot, p.accesses, p.others = allocation, s, p.accesses[:0], slot.Removal{}
	for use := range s.Ptr.Uses() {
		if obstacle := p.admit(use); obstacle != nil {
			return obstacle
		}
	}
	p.orderAccesses()
	var frontier []node
	if p.readsAcrossBlocks() {
		frontier = p.frontier()
	}
	p.placeSites(frontier)
	return p.findMerges()
}

func (p *promotion) admit(use *ir.Use) *slot.Obstacle {
	op := use.Owner()
	accessor := slot.Accessors.Of(op.Def())
	if accessor == nil {
		return p.others.Add(op)
	}
	kind, objection := accessor.Access(use, p.slot)
	switch region := op.ParentRegion(); {
	case objection != "":
	case region != p.allocation.ParentRegion():
		objection = "it is in a region nested in " + region.Parent().Name() + ", through which values are not threaded"
	case region.IsGraph() && usesLaterValue(op):
		objection = "it uses a value that is defined after it"
	default:
		p.accesses = append(p.accesses, access{op: op, kind: kind})
		return nil
	}
	return &slot.Obstacle{Op: op, Objection: objection}
}

func usesLaterValue(op *ir.Op) bool {
	return slices.ContainsFunc(op.Operands(), func(v *ir.Value) bool {
		return v.Op() != nil && v.Block() == op.Block() && !v.Op().IsBefore(op)
	})
}

func (p *promotion) orderAccesses() {
	region := p.allocation.ParentRegion()
	if p.graphs[region] == nil {
		p.graphs[region] = newGraph(region)
	}
	p.graph = p.graphs[region]
	for i := range p.accesses {
		p.accesses[i].node = p.graph.nodeOf(p.accesses[i].op.Block())
	}
	slices.Reverse(p.accesses) // Uses are newest first, so this is nearly the order already.
	slices.SortStableFunc(p.accesses, func(a, b access) int {
		switch {
		case a.node != b.node || a.node == unreachable:
			return cmp.Compare(a.node, b.node)
		case a.op.IsBefore(b.op):
			return -1
		}
		return 1
	})
}

// reachable returns the accesses that may run.
func (p *promotion) reachable() []access {
	return p.accesses[sort.Search(len(p.accesses), func(i int) bool { return p.accesses[i].node != unreachable }):]
}

// readsAcrossBlocks reports whether some block needs the slot's value before it stores one.
func (p *promotion) readsAcrossBlocks() bool {
	previous := unreachable
	for _, a := range p.reachable() {
		if a.node != previous && a.kind != slot.Store {
			return true
		}
		previous = a.node
	}
	return false
}

// storing returns the nodes that store to the slot.
func (p *promotion) storing() []node {
	var nodes []node
	for _, a := range p.reachable() {
		if a.kind != slot.Load {
			nodes = append(nodes, a.node)
		}
	}
	return slices.Compact(nodes)
}

// frontier leaves out what lies outside the slot's life: each run of the allocation makes a new slot.
func (p *promotion) frontier() []node {
	return p.graph.frontier(p.storing(), p.graph.nodeOf(p.allocation.Block()))
}

func (p *promotion) placeSites(frontier []node) {
	p.sites, p.spans = append(p.sites[:0], site{node: unreachable, stores: true}), append(p.spans[:0], span{0, outside})
	open := outside
	closeUpTo := func(n node) {
		for open != outside && !p.graph.dominates(p.sites[open].node, n) {
			p.spans = append(p.spans, span{p.graph.end[p.sites[open].node], p.sites[open].above})
			open = p.sites[open].above
		}
	}
	for accesses := p.reachable(); len(accesses)+len(frontier) > 0; {
		var s site
		s.inFrontier = len(accesses) == 0 || len(frontier) > 0 && frontier[0] <= accesses[0].node
		if s.inFrontier {
			s.node, frontier = frontier[0], frontier[1:]
		} else {
			s.node = accesses[0].node
		}
		n := 0
		for ; n < len(accesses) && accesses[n].node == s.node; n++ {
			s.stores = s.stores || accesses[n].kind != slot.Load
		}
		s.accesses, accesses = accesses[:n], accesses[n:]
		closeUpTo(s.node)
		s.above, s.source = open, len(p.sites)
		if !s.stores && !s.inFrontier {
			s.source = p.sites[open].source
		}
		open = len(p.sites)
		p.sites, p.spans = append(p.sites, s), append(p.spans, span{s.node, open})
	}
	closeUpTo(node(len(p.graph.blocks)))
}

// siteOver returns the nearest site at or above a block.
func (p *promotion) siteOver(b *ir.Block) int {
	n := p.graph.nodeOf(b)
	if n == unreachable {
		return outside
	}
	return p.spans[sort.Search(len(p.spans), func(i int) bool { return p.spans[i].start > n })-1].site
}

// findMerges marks the frontier's sites at which the slot is live on entry. It follows each read back from definition
// to definition, and so skips the blocks between.
func (p *promotion) findMerges() *slot.Obstacle {
	var work []int
	merge := func(site int) {
		if !p.sites[site].merges {
			p.sites[site].merges, work = true, append(work, site)
		}
	}
	needLeaving := func(site int) {
		if source := p.sites[site].source; !p.sites[source].stores {
			merge(source)
		}
	}
	for i := range p.sites {
		switch s := &p.sites[i]; {
		case len(s.accesses) == 0 || s.accesses[0].kind == slot.Store:
		case s.inFrontier:
			merge(i)
		default:
			needLeaving(s.above)
		}
	}
	for len(work) > 0 {
		b := p.graph.blocks[p.sites[work[len(work)-1]].node]
		work = work[:len(work)-1]
		for edge := range b.Edges() {
			if !edge.From().IsBranch() {
				const objection = "it leads to a merge point, and it is not known how to make it pass a value"
				return &slot.Obstacle{Op: edge.From(), Objection: objection}
			}
			needLeaving(p.siteOver(edge.From().Block()))
		}
	}
	return nil
}
