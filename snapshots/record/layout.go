package record

import (
	"bytes"
	"unsafe"

	"github.com/irexplorer/irexplorer/internal/work"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A layout brings the document up to date with the IR, by printing again only the ops that it is told of.
type layout struct {
	document
	printer *asm.LinePrinter
	file    string
	meter   work.Meter
	dirty   []*ir.Op
	labels  []*ir.Block // whose arguments changed

	// texts and holes are stacks: printing an op's regions reuses the printer.
	texts []byte
	holes []asm.Hole
	// bare is an op whose blocks are to be placed without their ops.
	bare *ir.Op
}

func (l *layout) shadow(op *ir.Op) *opShadow {
	s := (*opShadow)(op.Shadow)
	if s == nil {
		s = &opShadow{adrift: true}
		op.Shadow = unsafe.Pointer(s)
	}
	return s
}

func blockShadowOf(b *ir.Block) *blockShadow {
	s, _ := b.Shadow.(*blockShadow)
	return s
}

// reprint schedules an op to be printed again.
func (l *layout) reprint(op *ir.Op) *opShadow {
	s := l.shadow(op)
	if !s.dirty {
		s.dirty, l.dirty = true, append(l.dirty, op)
		s.changedAt = int32(len(l.events))
	}
	return s
}

func (l *layout) removeOp(s *opShadow) {
	l.remove(&s.first)
	for _, n := range s.rest {
		l.remove(n)
	}
}

// forget lets go of the lines and names within an op that will not change again. Edits that are still to be played keep
// the nodes that they name.
func (l *layout) forget(root *ir.Op) {
	s := l.shadow(root)
	if last := s.last(); last != &s.first {
		s.first.next, last.prev, s.rest, s.names = last, &s.first, []*node{last}, nil
	}
	for op := range root.PreOrder() {
		if op != root {
			op.Shadow = nil
		}
		for _, r := range op.Regions() {
			for b := range r.Blocks() {
				b.Shadow = nil
			}
		}
	}
}

// settle prints and places all that is scheduled.
func (l *layout) settle(root *ir.Op) {
	for i := 0; i < len(l.dirty); i++ { //nolint:intrange // Placing an op may schedule more.
		if op := l.dirty[i]; !op.Erased() {
			l.ensure(op, root)
		}
	}
	for _, b := range l.labels {
		if s := blockShadowOf(b); s != nil && !b.Erased() {
			l.label(b, s)
		}
	}
	l.dirty, l.labels = l.dirty[:0], l.labels[:0]
}

// ensure places op, after the ops around it and before it, on whose lines its place depends.
func (l *layout) ensure(op, root *ir.Op) {
	if op != root && op.Parent() != nil {
		l.ensure(op.Parent(), root)
	}
	s := l.shadow(op)
	switch {
	case !s.dirty:
	case !s.adrift:
		l.op(op, s.first.prev)
	case op.Block() == nil || blockShadowOf(op.Block()) == nil:
		s.dirty = false // It lies in a region that its op's syntax does not show.
	default:
		first := op
		for first.Prev() != nil && l.shadow(first.Prev()).adrift {
			first = first.Prev()
		}
		cursor := &blockShadowOf(op.Block()).begin
		if first.Prev() != nil {
			cursor = l.shadow(first.Prev()).last()
		}
		for each := first; s.dirty; each = each.Next() {
			cursor = l.op(each, cursor)
		}
	}
}

// op prints an op after cursor, puts its blocks between its lines, and returns its last node.
func (l *layout) op(op *ir.Op, cursor *node) *node {
	s := l.shadow(op)
	existed := s.first.shown
	s.dirty, s.adrift = false, false
	if b := op.Block(); b != nil && op.Next() == nil && !blockShadowOf(b).style.Shows(op) {
		l.hide(&s.first)
		l.resize(s, 1)
		return l.put(cursor, &s.first, &s.first)
	}
	textMark, holeMark := len(l.texts), len(l.holes)
	text, holes := l.printer.Op(op)
	l.meter.Spend(work.OpBytes + len(text))
	l.texts, l.holes = append(l.texts, text...), append(l.holes, holes...)
	text, holes = l.texts[textMark:], l.holes[holeMark:]
	lines := 1 + len(holes) + bytes.Count(text, []byte{'\n'})
	l.resize(s, lines)

	changed, start, flags := false, 0, snapshots.Head
	for i := range lines {
		n, end := &s.first, len(text)
		if i > 0 {
			n = s.rest[i-1]
		}
		if len(holes) > 0 {
			end = holes[0].Offset
		}
		newline := bytes.IndexByte(text[start:end], '\n')
		switch {
		case newline >= 0:
			end = start + newline
		case len(holes) > 0:
			flags |= snapshots.Opens
		default:
			flags |= snapshots.Tail
		}
		cursor = l.put(cursor, n, n)
		changed = l.opLine(n, op, text[start:end], flags) || changed
		if start, flags = end+1, 0; newline < 0 && len(holes) > 0 {
			cursor = l.region(holes[0], cursor)
			start, flags, holes = end, snapshots.Closes, holes[1:]
		}
	}
	l.texts, l.holes = l.texts[:textMark], l.holes[:holeMark]
	if changed && existed {
		l.events = append(l.events, event{kind: snapshots.OpModified, op: s, late: true, at: s.changedAt})
	}
	return cursor
}

// resize gives an op so many nodes. Its last stays its last, so that a closing brace does not seem to change.
func (l *layout) resize(s *opShadow, lines int) {
	for len(s.rest) > lines-1 {
		surplus := max(len(s.rest)-2, 0)
		l.remove(s.rest[surplus])
		s.rest = append(s.rest[:surplus], s.rest[surplus+1:]...)
	}
	for len(s.rest) < lines-1 {
		if s.rest = append(s.rest, &node{}); len(s.rest) > 1 {
			n := len(s.rest)
			s.rest[n-2], s.rest[n-1] = s.rest[n-1], s.rest[n-2]
		}
	}
}

func (l *layout) opLine(n *node, op *ir.Op, text []byte, flags snapshots.LineFlags) bool {
	ln := line{op: l.shadow(op), flags: flags}
	var location []byte
	if flags&(snapshots.Head|snapshots.Tail) != 0 {
		ln.pos = op.Pos
	}
	if flags&snapshots.Tail != 0 {
		at, inFile := op.Loc().(ir.FileLoc)
		place := ir.Position{Line: int32(at.Line), Column: int32(at.Column)}
		if inFile && at.File == l.file && at.EndLine == 0 && place.Line > 0 && (place == op.Pos || op.Pos.Line == 0) {
			ln.pos = place
		} else {
			location = l.printer.Loc(op.Loc())
		}
	}
	return l.write(n, text, location, ln)
}

func (l *layout) region(hole asm.Hole, cursor *node) *node {
	dialect := hole.Region.Parent().Def().DefaultDialect
	for b := range hole.Region.Blocks() {
		s := blockShadowOf(b)
		if s == nil {
			cursor = l.newBlock(b, &blockShadow{style: hole.Style, dialect: dialect}, cursor)
			continue
		}
		cursor = l.put(cursor, &s.begin, &s.end)
		if s.dialect != dialect {
			for op := range b.Ops() {
				l.reprint(op)
			}
		} else if s.style != hole.Style && b.Last() != nil {
			l.reprint(b.Last())
		}
		s.style, s.dialect = hole.Style, dialect
		l.label(b, s)
	}
	return cursor
}

func (l *layout) newBlock(b *ir.Block, s *blockShadow, cursor *node) *node {
	b.Shadow = s
	cursor = l.put(cursor, &s.begin, &s.begin)
	if l.label(b, s); b.Parent() != l.bare {
		for op := range b.Ops() {
			cursor = l.op(op, cursor)
		}
	}
	return l.put(cursor, &s.end, &s.end)
}

func (l *layout) label(b *ir.Block, s *blockShadow) {
	if s.style.ShowsLabel(b) {
		l.write(&s.begin, l.printer.Label(b), nil, line{flags: snapshots.Label})
	} else {
		l.hide(&s.begin)
	}
}
