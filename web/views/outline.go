package views

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/web/internal/survey"
)

type nodeKind uint8

const (
	stepNode nodeKind = iota
	passNode
	funcNode
	slotNode
	quietNode // a run of steps that only tidy up, or of passes that change nothing
)

// deepestNode bounds the tree, whatever chain of causes a trace claims.
const deepestNode = 16

// longPass is the number of steps past which a pass lists its functions shut, but for the current one.
const longPass = 60

// A node is a step or a group of them. Nodes name each other by index; 0 is the root, and so also "none".
type node struct {
	kind                      nodeKind
	depth                     uint8
	busy                      bool  // some child is more than tidying up
	index                     int32 // of the step, of a group's first step, or of the pass
	steps                     int32 // how many are below it
	parent, first, last, next int32
}

// Outline arranges the steps of one Trace that pass a filter as a tree: by pass, function and slot,
// with each step under its cause. It catches up as the Trace grows, so keep it between requests.
type Outline struct {
	filter string

	mu     sync.Mutex
	nodes  []node
	nodeOf []int32 // by step; 0 if the filter drops it
	passes int     // how many have been met
	pass   int32   // the groups that the latest step went into
	fn     openGroup
	slot   openGroup
}

type openGroup struct {
	node int32
	name string
}

// NewOutline starts an empty tree of the steps that [survey.Matcher] finds for a filter.
func NewOutline(filter string) *Outline {
	return &Outline{filter: strings.TrimSpace(filter)}
}

// update takes in the steps that are new. The caller holds the lock.
func (o *Outline) update(t *snapshots.Trace) {
	status, passes := t.Status(), t.Passes()
	// A run that is taken over after a crash starts again from its input.
	if len(o.nodeOf) > status.Steps+1 || o.passes > len(passes) || o.nodes == nil {
		o.nodes, o.nodeOf, o.passes = make([]node, 1), make([]int32, 1), 0
	}
	if len(o.nodeOf) <= status.Steps {
		keeps := survey.Matcher(t, o.filter)
		for step := range t.Steps(len(o.nodeOf), status.Steps) {
			var id int32
			if keeps(step) {
				id = o.place(step, passes[step.Pass], !step.Changed && !inputUnknown(t, step))
			}
			o.nodeOf = append(o.nodeOf, id)
		}
	}
	if status.Done {
		o.addIdlePasses(len(passes))
	}
}

// addIdlePasses gives a row to each pass before the given one that took no step.
func (o *Outline) addIdlePasses(before int) {
	for ; o.passes < before; o.passes++ {
		if o.filter == "" {
			o.add(0, passNode, o.passes)
		}
	}
}

func (o *Outline) place(step snapshots.Step, pass snapshots.Pass, idle bool) int32 {
	quiet := o.filter == "" && (step.Kind.TidyUp() || step.Kind == snapshots.KindPass && idle)
	if step.Pass >= o.passes {
		o.addIdlePasses(step.Pass)
		o.passes, o.pass, o.fn, o.slot = step.Pass+1, 0, openGroup{}, openGroup{}
		if step.Kind != snapshots.KindPass || pass.First != pass.Last {
			o.pass = o.add(0, passNode, step.Pass)
		}
	}

	var parent int32
	if o.filter == "" && step.Parent >= pass.First && step.Kind != snapshots.KindFailure {
		if parent = o.nodeOf[step.Parent]; o.nodes[parent].depth == deepestNode {
			parent = o.nodes[parent].parent
		}
	}
	if parent == 0 {
		parent = o.groupFor(step)
		if last := o.nodes[parent].last; quiet && o.nodes[last].kind == quietNode {
			parent = last
		} else if quiet {
			parent = o.add(parent, quietNode, step.Index)
		}
	}
	o.nodes[parent].busy = o.nodes[parent].busy || !quiet
	for above := parent; above != 0; above = o.nodes[above].parent {
		o.nodes[above].steps++
	}
	return o.add(parent, stepNode, step.Index)
}

// groupFor returns the innermost of the step's pass, function and slot, opening those that are new.
func (o *Outline) groupFor(step snapshots.Step) int32 {
	group := o.pass
	if group == 0 {
		return 0
	}
	if step.Func != o.fn.name {
		o.fn, o.slot = openGroup{name: step.Func}, openGroup{}
		if step.Func != "" {
			o.fn.node = o.add(group, funcNode, step.Index)
		}
	}
	group = max(group, o.fn.node)
	if step.Group != o.slot.name {
		o.slot = openGroup{name: step.Group}
		if step.Group != "" {
			o.slot.node = o.add(group, slotNode, step.Index)
		}
	}
	return max(group, o.slot.node)
}

func (o *Outline) add(parent int32, kind nodeKind, index int) int32 {
	id := int32(len(o.nodes))
	o.nodes = append(o.nodes, node{kind: kind, depth: o.nodes[parent].depth + 1, index: int32(index), parent: parent})
	if above := &o.nodes[parent]; above.first == 0 {
		above.first = id
	} else {
		o.nodes[above.last].next = id
	}
	o.nodes[parent].last = id
	return id
}

// A branch is a visible row of the tree. The input has the first, as step 0.
type branch struct {
	node
	id       int32
	level    int
	open     bool
	selected bool
}

func (b branch) key() string { return strconv.Itoa(int(b.id)) }

// A window is the part of a virtual list that is rendered.
type window[Row any] struct {
	rows   []Row
	offset int
	total  int
	focus  int // the row to scroll to
}

// windowSize is how many rows the client asked for.
func (s State) windowSize() int { return min(number(s.scroll, "rows", 80), longListing) }

// windowStart centres so many rows on the one that the client is at, or else on the focus.
func (s State) windowStart(focus, size, total int) int {
	return centred(number(s.scroll, "around", focus), size, total)
}

// centred returns where a stretch of some size starts, in a list of a total length, if it is to lie around a place.
func centred(place, size, total int) int { return max(0, min(place-size/2, total-size)) }

// window returns at most size rows of the tree as the state folds it.
func (o *Outline) window(t *snapshots.Trace, s State, size int) window[branch] {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.update(t)

	onPath := map[int32]bool{}
	for id := o.nodeOf[s.Step]; id != 0; id = o.nodes[id].parent {
		onPath[id] = true
	}
	chosen := s.chosenFolds()
	isOpen := func(id int32) bool {
		if open, ok := chosen[id]; ok {
			return open
		}
		n := &o.nodes[id]
		if n.kind == funcNode && o.filter == "" && o.nodes[n.parent].steps > longPass {
			return onPath[id] || n.steps == o.nodes[n.parent].steps
		}
		return n.busy || n.kind != stepNode && n.kind != quietNode || onPath[id] && id != o.nodeOf[s.Step]
	}

	// The innermost visible row on the way to the current step stands for it.
	w := window[branch]{total: 1}
	var selected int32
	for id := o.nodeOf[s.Step]; id != 0; id = o.nodes[id].parent {
		if selected == 0 || !o.transparent(id) && !isOpen(id) {
			selected = id
		}
	}
	o.walk(0, 1, isOpen, func(id int32, _ int, _ bool) bool {
		if id == selected {
			w.focus = w.total
		}
		w.total++
		return true
	})

	if w.offset = s.windowStart(w.focus, size, w.total); w.offset == 0 {
		w.rows = append(w.rows, branch{level: 1, selected: s.Step == 0})
	}
	row := 0
	o.walk(0, 1, isOpen, func(id int32, level int, open bool) bool {
		if row++; row >= w.offset {
			w.rows = append(w.rows, branch{o.nodes[id], id, level, open, id == selected})
		}
		return len(w.rows) < size
	})
	return w
}

// transparent reports whether a node is a run too short to be worth a row of its own.
func (o *Outline) transparent(id int32) bool {
	return o.nodes[id].kind == quietNode && o.nodes[id].steps < 3
}

// walk visits the visible nodes below parent in order, until visit returns false.
func (o *Outline) walk(
	parent int32, level int, isOpen func(int32) bool, visit func(id int32, level int, open bool) bool,
) bool {
	for id := o.nodes[parent].first; id != 0; id = o.nodes[id].next {
		if o.transparent(id) {
			if !o.walk(id, level, isOpen, visit) {
				return false
			}
			continue
		}
		open := o.nodes[id].first != 0 && isOpen(id)
		if !visit(id, level, open) || open && !o.walk(id, level+1, isOpen, visit) {
			return false
		}
	}
	return true
}

// neighbour returns the nearest step in a direction, +1 or -1, that the arrow keys stop at.
func (o *Outline) neighbour(t *snapshots.Trace, step, direction int) (int, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.update(t)
	for n := step + direction; n > 0 && n < len(o.nodeOf); n += direction {
		id := o.nodeOf[n]
		if idlePass := o.nodes[o.nodes[id].parent].kind == quietNode && !t.Step(n).Changed; id != 0 && !idlePass {
			return n, true
		}
	}
	return 0, direction < 0 && step > 0
}

// chosenFolds returns the nodes that the user opened (true) or shut (false).
func (s State) chosenFolds() map[int32]bool {
	chosen := map[int32]bool{}
	for _, key := range []string{"open", "shut"} {
		for _, value := range s.query[key] {
			if id, err := strconv.ParseInt(value, 10, 32); err == nil {
				chosen[int32(id)] = key == "open"
			}
		}
	}
	return chosen
}

// flip is the patch that opens a shut row or shuts an open one.
func (s State) flip(b branch) patch {
	to, from := either(b.open, "shut", "open"), either(b.open, "open", "shut")
	p := s.toggled(to, b.key())
	if slices.Contains(s.query[from], b.key()) {
		p[from] = s.toggled(from, b.key())[from]
	}
	return p
}
