package mirror

import (
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/align"
	"github.com/irexplorer/irexplorer/snapshots"
)

type form int

const (
	customForm form = iota
	genericForm
	formCount
)

// A line is one of a node's own, or of the header or trailer.
type line struct {
	text           string
	previous, next *line
	position       int // among all the loose lines that gaps have had
	id             snapshots.LineID
	op             ID
	opens          slot // if flags says that it opens
	flags          snapshots.LineFlags
	loose          bool // it is to be erased, unless it turns out to stay where it is
}

// A slot is the place of a region in an op's text, and says what shows of it.
type slot struct {
	region                             int32
	arguments, terminators, emptyEntry bool
}

// regionMark starts the line that stands for a region. The slot's flags follow, as digits, and then its number.
const regionMark = "\x01"

// A page is the text of the module in one form.
//
// An op whose text changes has its lines replaced where they are. When nodes come, go or move, their lines are
// loosened. Each gap between two lines that stay is then aligned with what belongs there now, so a body that passes
// from one op to its replacement keeps its lines.
type page struct {
	form   form
	editor snapshots.Editor
	top    *node

	gap       gap // that is being filled
	loose     []*line
	positions int // given out so far
	edited    bool
	events    []snapshots.Event
}

// A gap is the stretch between two lines that stay.
type gap struct {
	anchor  *line // the last that is in its place
	isEmpty bool  // it has no loose lines to keep, so new ones go straight in
	wanted  []wanted
}

// wanted is a line that belongs in a gap.
type wanted struct {
	line
	owner *node
	index int // among its owner's
}

func (p *page) start(top *node, f form, editor snapshots.Editor, header, trailer []snapshots.Line) {
	p.top, p.form, p.editor = top, f, editor
	top.lines[f] = []*line{{flags: snapshots.Opens, opens: slot{terminators: true}}}
	for _, l := range header {
		p.extendHeader(l)
	}
	last := top.lines[f][0]
	for _, l := range trailer {
		last = last.link(&line{id: editor.Insert(last.id, l)})
	}
}

// extendHeader adds a line before the root. The last of the header is what opens the region around the root.
func (p *page) extendHeader(l snapshots.Line) {
	last := &p.top.lines[p.form][0]
	opener := **last
	opener.id = p.editor.Insert(opener.id, l)
	*last, p.edited = (*last).link(&opener), true
}

// link puts a new line after l, and returns it.
func (l *line) link(added *line) *line {
	added.previous, added.next = l, l.next
	if l.next != nil {
		l.next.previous = added
	}
	l.next = added
	return added
}

// split appends the lines that a node has now.
func (p *page) split(lines []line, n *node) []line {
	text := n.Custom
	if p.form == genericForm {
		text = n.Generic
	}
	if n.label {
		return append(lines, line{text: text, flags: snapshots.Label, op: n.parent.id})
	}
	flags := snapshots.Head
	for part := range strings.SplitSeq(text, "\n") {
		mark, isRegion := strings.CutPrefix(part, regionMark)
		if !isRegion || len(mark) < 4 || flags == snapshots.Head {
			lines, flags = append(lines, line{text: part, flags: flags, op: n.id}), 0
			continue
		}
		region, _ := strconv.Atoi(mark[3:])
		opener := &lines[len(lines)-1]
		opener.opens = slot{int32(region), mark[0] == '1', mark[1] == '1', mark[2] == '1'}
		opener.flags, flags = opener.flags|snapshots.Opens, snapshots.Closes
	}
	lines[len(lines)-1].flags |= snapshots.Tail
	return lines
}

// write brings the page up to date with the nodes that have been reported since the last time.
func (p *page) write(dirty []*node, aliases []string) {
	p.edited, p.events = false, p.events[:0]
	for _, alias := range aliases {
		p.extendHeader(snapshots.Line{Text: alias})
	}
	var scratch [4]line
	for _, n := range dirty {
		old := n.lines[p.form]
		n.pending = n.displaced || len(old) > 0 && !slices.EqualFunc(old, p.split(scratch[:0], n), sameShape)
		if n.pending && len(old) > 0 {
			p.loosen(old[0], old[len(old)-1])
		}
	}
	for _, n := range dirty {
		if old := n.lines[p.form]; len(old) > 0 && !old[0].loose && !n.pending {
			for i, now := range p.split(scratch[:0], n) {
				p.update(old[i], &now, n)
			}
		}
	}
	for _, n := range dirty {
		if n.pending && n.alive && !isInsidePending(n) {
			p.fillGapAround(n)
		}
	}
	for _, n := range dirty {
		n.pending = false
	}
	p.eraseLoose()
}

func sameShape(a *line, b line) bool { return a.flags == b.flags && a.opens == b.opens }

func isInsidePending(n *node) bool {
	for n = n.parent; n != nil; n = n.parent {
		if n.pending {
			return true
		}
	}
	return false
}

func (p *page) loosen(first, last *line) {
	if first.loose {
		return
	}
	for l := first; l != last.next; l = l.next {
		if !l.loose {
			l.loose, p.loose = true, append(p.loose, l)
		}
	}
}

func (p *page) eraseLoose() {
	for _, l := range p.loose {
		if !l.loose {
			continue
		}
		p.editor.Erase(l.id)
		p.edited, l.previous.next = true, l.next
		if l.next != nil {
			l.next.previous = l.previous
		}
		l.previous, l.next = nil, nil
	}
	clear(p.loose)
	p.loose = p.loose[:0]
}

// update makes a new version of a line where it is, if it differs.
func (p *page) update(l, now *line, owner *node) {
	l.opens = now.opens
	if l.text == now.text && l.flags == now.flags && l.op == now.op {
		return
	}
	old := l.id
	l.text, l.flags, l.op = now.text, now.flags, now.op
	l.id = p.insert(old, l, owner, 0)
	p.editor.Erase(old)
	p.report(snapshots.OpModified, owner)
}

func (p *page) insert(after snapshots.LineID, l *line, owner *node, more snapshots.LineFlags) snapshots.LineID {
	p.edited = true
	at := snapshots.Location{Line: owner.inputLine, Column: owner.inputColumn}
	return p.editor.Insert(after, snapshots.Line{Text: l.text, Op: l.op, Flags: l.flags | more, Loc: at})
}

func (p *page) report(kind snapshots.EventKind, n *node) {
	event := snapshots.Event{Kind: kind, Op: n.id}
	if !n.label && (len(p.events) == 0 || p.events[len(p.events)-1] != event) {
		p.events = append(p.events, event)
	}
}

// opener returns the line after which a node's region starts, or nil if this form does not show the region.
func (p *page) opener(n *node) *line {
	for _, l := range n.parent.lines[p.form] {
		if l.flags&snapshots.Opens != 0 && int(l.opens.region) == n.region {
			return l
		}
	}
	return nil
}

// fillGapAround writes the run of pending siblings that a node is in.
func (p *page) fillGapAround(n *node) {
	anchor := p.opener(n)
	if anchor == nil {
		p.hide(n)
		return
	}
	shown := anchor.opens
	inGap := func(n *node) bool { return n != nil && (n.pending || len(n.lines[p.form]) == 0) }
	for inGap(n.previous) {
		n = n.previous
	}
	if n.previous != nil {
		lines := n.previous.lines[p.form]
		anchor = lines[len(lines)-1]
	}
	p.gap = gap{anchor: anchor, isEmpty: anchor.next == nil || !anchor.next.loose, wanted: p.gap.wanted[:0]}
	for ; inGap(n); n = n.next {
		p.want(n, shown)
	}
	p.fill()
}

func (s slot) shows(n *node) bool {
	if !n.label {
		return s.terminators || !n.Terminator
	}
	hasArguments, isEmpty := strings.HasSuffix(n.Custom, "):"), n.next == nil || n.next.label
	return n.previous != nil || s.arguments && hasArguments || s.emptyEntry && isEmpty
}

// want gives the gap the lines of a node and of all that is in it.
func (p *page) want(n *node, in slot) {
	if !in.shows(n) {
		p.hide(n)
		return
	}
	var scratch [4]line
	own := p.split(scratch[:0], n)
	if old := n.lines[p.form]; len(old) != len(own) {
		// Its first and last lines are still what they were.
		n.lines[p.form] = make([]*line, len(own))
		if len(old) > 1 {
			n.lines[p.form][len(own)-1] = old[len(old)-1]
		}
		copy(n.lines[p.form][:1], old)
	}
	n.pending = false
	for region, first := range n.regions {
		opensIt := func(l line) bool { return l.flags&snapshots.Opens != 0 && int(l.opens.region) == region }
		if !slices.ContainsFunc(own, opensIt) {
			p.hideAll(first)
		}
	}
	for i, l := range own {
		if p.gap.isEmpty {
			p.add(&wanted{l, n, i})
		} else {
			p.gap.wanted = append(p.gap.wanted, wanted{l, n, i})
		}
		if l.flags&snapshots.Opens == 0 || int(l.opens.region) >= len(n.regions) {
			continue
		}
		for child := n.regions[l.opens.region]; child != nil; child = child.next {
			p.want(child, l.opens)
		}
	}
}

func (p *page) hide(n *node) {
	n.lines[p.form], n.pending = nil, false
	for _, first := range n.regions {
		p.hideAll(first)
	}
}

func (p *page) hideAll(first *node) {
	for n := first; n != nil; n = n.next {
		p.hide(n)
	}
}

// fill puts the wanted lines in the gap, and keeps as many as it can of the loose ones that are there.
func (p *page) fill() {
	if p.gap.isEmpty {
		return
	}
	first := p.positions + 1
	for l := p.gap.anchor.next; l != nil && l.loose; l = l.next {
		p.positions++
		l.position = p.positions
	}
	var there []align.Pair
	for i, w := range p.gap.wanted {
		if former := w.owner.lines[p.form][w.index]; former != nil && former.position >= first {
			there = append(there, align.Pair{A: i, B: former.position})
		}
	}
	kept := align.Increasing(there)
	for i := range p.gap.wanted {
		w := &p.gap.wanted[i]
		if len(kept) == 0 || kept[0].A != i {
			p.add(w)
			continue
		}
		l := w.owner.lines[p.form][w.index]
		kept, p.gap.anchor, l.loose = kept[1:], l, false
		p.update(l, &w.line, w.owner)
	}
}

// add inserts a line after the gap's anchor.
func (p *page) add(w *wanted) {
	own, anchor := &w.owner.lines[p.form][w.index], p.gap.anchor
	var moved snapshots.LineFlags
	if *own != nil && w.flags&snapshots.Head != 0 {
		moved = snapshots.Moved
		p.report(snapshots.OpMoved, w.owner)
	}
	l := anchor.link(new(w.line))
	l.id = p.insert(anchor.id, l, w.owner, moved)
	*own, p.gap.anchor = l, l
}
