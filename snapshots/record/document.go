package record

import (
	"hash/maphash"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A node is a line of the current text, or an invisible mark, in a list of them all. Every op and block owns its
// nodes, so the list brackets as the IR nests, and a block that moves is a stretch of the list.
type node struct {
	prev, next *node
	hash       uint64
	// id is the line in the trace. Only the joiner uses it, as it plays edits in order.
	id snapshots.LineID
	// change is 1 + the node's position among the changes of the open step, or 0.
	change int32
	// shown is set if the node was a line when the last step ended.
	shown bool
}

// An opShadow is what the recorder keeps for an op.
type opShadow struct {
	first node
	rest  []*node
	// names is set for an op whose contents have a namespace of their own.
	names *namespace
	// id is assigned by the joiner, so that it is the same on every run.
	id snapshots.OpID
	// changedAt is how many events there were when the op became dirty.
	changedAt int32
	// dirty is set while the op must be printed again, and adrift while its place in the list is not known.
	dirty, adrift bool
}

func (s *opShadow) last() *node {
	if len(s.rest) == 0 {
		return &s.first
	}
	return s.rest[len(s.rest)-1]
}

// A blockShadow is what the recorder keeps for a block. Begin is its label, if that is shown.
type blockShadow struct {
	begin, end node
	// style and dialect are how the op around the block had it printed.
	style   asm.RegionStyle
	dialect string
}

// A change is what became of a node in the open step.
type change struct {
	node *node
	line line
	// gone is set if the node is no longer a line, rewritten if line is its new text, and moved if it passed other
	// lines.
	gone, rewritten, moved bool
}

// A line is a snapshots.Line whose texts lie in a log's buffer.
type line struct {
	start, end, locEnd int
	op                 *opShadow
	pos                ir.Position
	flags              snapshots.LineFlags
}

// A document edits the list of nodes, and notes the changes.
type document struct {
	log
	changes []change
	seed    maphash.Seed
	// drain is set while the input is written. Its lines come in order, so they become edits at once, and drain
	// is offered them now and then.
	drain func()
}

const drainEvery = 1024

func (d *document) touch(n *node) *change {
	if n.change == 0 {
		d.changes = append(d.changes, change{node: n})
		n.change = int32(len(d.changes))
	}
	return &d.changes[n.change-1]
}

// write gives a node its text, and reports whether that differs from what it had.
func (d *document) write(n *node, text, loc []byte, l line) bool {
	l.start = len(d.text)
	d.text = append(d.text, text...)
	l.end = len(d.text)
	d.text = append(d.text, loc...)
	l.locEnd = len(d.text)
	hash := maphash.Bytes(d.seed, d.text[l.start:]) + uint64(l.flags) + uint64(l.pos.Line)<<8 + uint64(l.pos.Column)<<40
	if n.shown && n.hash == hash && (n.change == 0 || !d.touch(n).gone) {
		d.text = d.text[:l.start]
		return false
	}
	if d.drain != nil {
		n.hash, n.shown, d.edits = hash, true, append(d.edits, edit{node: n, line: l, insert: true})
		if len(d.edits)%drainEvery == 0 {
			d.drain()
		}
		return true
	}
	c := d.touch(n)
	n.hash, c.line, c.rewritten, c.gone = hash, l, true, false
	return true
}

// hide makes a node a mere mark.
func (d *document) hide(n *node) {
	if n.shown || n.change != 0 {
		d.touch(n).gone = true
	}
}

// remove takes a node out of the list.
func (d *document) remove(n *node) {
	if d.hide(n); n.prev != nil {
		n.prev.next, n.next.prev = n.next, n.prev
		n.prev, n.next = nil, nil
	}
}

// put makes the nodes from first to last follow cursor, and returns last. If they are in the list and pass no line
// on the way, the text does not change.
func (d *document) put(cursor, first, last *node) *node {
	if cursor.next == first {
		return last
	}
	if first.prev != nil {
		ahead := cursor.next
		for ahead != nil && ahead != first && !ahead.shown {
			ahead = ahead.next
		}
		for n := first; ahead != first && n != last.next; n = n.next {
			if n.shown {
				d.touch(n).moved = true
			}
		}
		first.prev.next, last.next.prev = last.next, first.prev
	}
	first.prev, last.next = cursor, cursor.next
	cursor.next.prev, cursor.next = last, first
	return last
}

// commit turns the open step's changes into edits, each new line after the one before it.
func (d *document) commit() {
	for i := range d.changes {
		if c := &d.changes[i]; c.gone {
			if c.node.shown {
				d.edits = append(d.edits, edit{node: c.node, erase: true})
			}
			c.node.shown, c.node.change = false, 0
		}
	}
	for i := range d.changes {
		target := d.changes[i].node
		if target.change == 0 {
			continue
		}
		first, anchor := target, (*node)(nil)
		for n := target; anchor == nil; n = n.prev {
			switch {
			case n.change != 0 && n.shown && !d.touch(n).moved:
				first, anchor = n, n // A line that stays follows its old self, whatever comes before.
			case n.change != 0:
				first = n
			case n.shown || n.prev == nil:
				anchor = n
			}
		}
		for n := first; target.change != 0; n = n.next {
			if n.change != 0 {
				d.emit(n, anchor)
				anchor = n
			}
		}
	}
	d.changes = d.changes[:0]
}

func (d *document) emit(n, after *node) {
	c := d.touch(n)
	d.edits = append(d.edits,
		edit{node: n, after: after, line: c.line, erase: n.shown, insert: true, copy: !c.rewritten, moved: c.moved})
	n.shown, n.change = true, 0
}
