// Package mirror follows a module whose ops another compiler reports one by one, and writes what changed as the edits
// of a Trace, in custom and in generic form. A step costs what it changed.
//
// The tree (tree.go) takes the reports as they come. At the end of a step, a page (page.go) for each form works out
// which lines that left different.
package mirror

import (
	"errors"

	"github.com/irexplorer/irexplorer/snapshots"
)

// ID names an op or a block's label. That of an op is its [snapshots.OpID].
type ID = snapshots.OpID

// Op is what the compiler says of an op.
type Op struct {
	Name, Symbol string
	Terminator   bool
	// Custom and Generic are its lines, with a mark in the place of each region. Custom may be empty.
	Custom, Generic string
	// Line and Column are those that the op's location names, in whatever file.
	Line, Column int32
}

// A node is an op or a label. A region is one list of both.
type node struct {
	Op
	id                     ID
	label                  bool
	inputLine, inputColumn int32

	parent, previous, next *node
	region                 int
	regions                []*node // the first node of each

	alive, dirty, displaced bool
	reported                bool // as inserted, and not since as erased
	lines                   [formCount][]*line
	pending                 bool // its lines are yet to be placed on the page being written
}

// Module is the IR as it has been reported so far.
type Module struct {
	nodes   []*node // by ID; the first is the region around the root
	dirty   []*node
	aliases []string // that are yet to be written
	pages   [formCount]page
	events  []snapshots.Event
	ops     int
}

// New returns an empty Module, whose lines will stand between those of a header and a trailer.
func New(custom, generic snapshots.Editor, header, trailer []snapshots.Line) *Module {
	m := &Module{nodes: []*node{{alive: true}}}
	m.pages[customForm].start(m.nodes[0], customForm, custom, header, trailer)
	m.pages[genericForm].start(m.nodes[0], genericForm, generic, header, trailer)
	return m
}

func (m *Module) node(id ID) *node {
	for int(id) >= len(m.nodes) {
		m.nodes = append(m.nodes, nil)
	}
	if m.nodes[id] == nil {
		m.nodes[id] = &node{id: id}
	}
	return m.nodes[id]
}

func (m *Module) touch(n *node) {
	if !n.dirty {
		n.dirty, m.dirty = true, append(m.dirty, n)
	}
}

func (m *Module) displace(n *node) {
	if n != nil {
		n.displaced = true
		m.touch(n)
	}
}

// SetOp gives an op its text.
func (m *Module) SetOp(id ID, op Op) {
	n := m.node(id)
	if op.Custom == "" {
		op.Custom = op.Generic
	}
	n.Op = op
	m.touch(n)
}

// SetInput says where an op stands in the input.
func (m *Module) SetInput(id ID, at snapshots.Location) {
	n := m.node(id)
	n.inputLine, n.inputColumn = at.Line, at.Column
}

// SetLabel gives a block's label its text.
func (m *Module) SetLabel(id ID, text string) {
	n := m.node(id)
	n.label, n.Custom, n.Generic = true, text, text
	m.displace(n) // whether it shows depends on its text
}

// Place puts an op or label into a region, after another or else first. The root's parent is 0.
func (m *Module) Place(id, parentID ID, region int, afterID ID) error {
	n, parent := m.node(id), m.node(parentID)
	var after *node
	if afterID != 0 {
		after = m.node(afterID)
	}
	if after == n || after != nil && (!after.alive || after.parent != parent || after.region != region) {
		return errors.New("an op is placed after one that is elsewhere")
	}
	for around := parent; around != nil; around = around.parent {
		if around == n {
			return errors.New("an op is placed inside itself")
		}
	}
	m.unlink(n)
	for region >= len(parent.regions) {
		parent.regions = append(parent.regions, nil)
	}
	link := &parent.regions[region]
	if after != nil {
		link = &after.next
	}
	n.alive, n.parent, n.region, n.previous, n.next = true, parent, region, after, *link
	if n.next != nil {
		n.next.previous = n
	}
	*link = n
	m.displace(n)
	m.reviewEntry(n)
	return nil
}

// Erase removes an op or label. What was inside it is erased or placed by calls of its own.
func (m *Module) Erase(id ID) {
	n := m.node(id)
	m.unlink(n)
	m.displace(n)
}

// unlink keeps the node's parent, by which a step still finds the function of the op that it erased.
func (m *Module) unlink(n *node) {
	if !n.alive {
		return
	}
	m.reviewEntry(n)
	if n.previous != nil {
		n.previous.next = n.next
	} else {
		n.parent.regions[n.region] = n.next
	}
	if n.next != nil {
		n.next.previous = n.previous
	}
	n.alive, n.previous, n.next = false, nil, nil
}

// reviewEntry is told of a node that comes or goes. Whether a label shows depends on its being first, or alone.
func (m *Module) reviewEntry(n *node) {
	switch {
	case n.previous == nil:
		m.displace(n.next)
	case n.previous.previous == nil && n.previous.label:
		m.displace(n.previous)
	}
}

// AddAlias puts the definition of an alias at the end of the header.
func (m *Module) AddAlias(definition string) { m.aliases = append(m.aliases, definition) }

// Replace records that the uses of one op went to another, or to a block argument if that is 0.
func (m *Module) Replace(old, by ID) {
	m.events = append(m.events, snapshots.Event{Kind: snapshots.OpReplaced, Op: old, Other: by})
}

// Op returns what was last said of an op, even one that is erased.
func (m *Module) Op(id ID) Op { return m.node(id).Op }

// Path returns the ops around an op, outermost first, and then the op itself.
func (m *Module) Path(id ID) []ID {
	var path []ID
	for n := m.node(id); n != nil && n.id != 0 && len(path) < len(m.nodes); n = n.parent {
		path = append([]ID{n.id}, path...)
	}
	return path
}

// Function returns the symbol of the op, or else of the nearest one around it, with its @.
func (m *Module) Function(id ID) string {
	for n, depth := m.node(id), 0; n != nil && depth < len(m.nodes); n, depth = n.parent, depth+1 {
		if n.Symbol != "" {
			return "@" + n.Symbol
		}
	}
	return ""
}

// Walk calls visit for each op in the order of the text.
func (m *Module) Walk(visit func(ID, Op)) { m.nodes[0].walk(visit) }

func (n *node) walk(visit func(ID, Op)) {
	for _, first := range n.regions {
		for child := first; child != nil; child = child.next {
			if !child.label {
				visit(child.id, child.Op)
				child.walk(visit)
			}
		}
	}
}

// Change is what the reports of one step came to.
type Change struct {
	Edited bool
	Ops    int               // in the whole module
	Events []snapshots.Event // valid until the next report
}

// Flush writes the lines that have changed since it was last called.
func (m *Module) Flush() Change {
	var change Change
	replaced := m.events
	m.events = nil
	for _, n := range m.dirty {
		if n.label || n.alive == n.reported {
			continue
		}
		kind, count := snapshots.OpErased, -1
		if n.reported = n.alive; n.alive {
			kind, count = snapshots.OpInserted, 1
		}
		m.ops += count
		change.Events = append(change.Events, snapshots.Event{Kind: kind, Op: n.id})
	}
	for _, e := range replaced {
		if !m.node(e.Op).alive && (e.Other == 0 || m.node(e.Other).alive) { // else it was rolled back
			change.Events = append(change.Events, e)
		}
	}
	custom, generic := &m.pages[customForm], &m.pages[genericForm]
	custom.write(m.dirty, m.aliases)
	generic.write(m.dirty, m.aliases)
	for _, n := range m.dirty {
		n.dirty, n.displaced = false, false
		if !n.alive {
			n.Custom, n.Generic, n.lines = "", "", [formCount][]*line{}
		}
	}
	m.dirty, m.aliases = m.dirty[:0], nil
	change.Edited, change.Ops = custom.edited || generic.edited, m.ops
	change.Events = append(change.Events, generic.events...) // every op has lines in that form
	return change
}
