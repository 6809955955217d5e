package snapshots

import (
	"encoding/binary"
	"slices"
	"sync"
)

// The body of a file is these columns, each after its length. Like values stand together, and ids
// are differences from the one before, because that is what compresses.
const (
	colMeta = iota
	colSource
	colDumps
	colText
	colLocations
	colValues
	colNoteData
	colTextLength
	colLocationLength
	colAfter
	colLineOp
	colPosition
	colFlags
	colErased
	colStepSizes
	colStepNames
	colStepOp
	colStepCounts
	colEventKind
	colEventOps
	colNotes
	columnCount
)

// column is a run of signed varints and strings.
type column []byte

func (c *column) int(n int) { *c = binary.AppendVarint(*c, int64(n)) }

func (c *column) ints(ns ...int32) {
	for _, n := range ns {
		c.int(int(n))
	}
}

func (c *column) strings(ss ...string) {
	for _, s := range ss {
		c.int(len(s))
		*c = append(*c, s...)
	}
}

// encode returns the body in parts, so that the long texts need not be copied.
func encode(h Header, j *journal, failure *Failure) [][]byte {
	if j.steps.len() == 0 {
		j = &journal{names: []string{""}, steps: listOf([]stepRecord{{}})}
	}
	var c [columnCount]column
	encodeMeta(&c[colMeta], h, j, failure)
	c[colSource] = bytesView(h.Source)
	var lines sync.WaitGroup
	lines.Go(func() { encodeLines(&c, j) })
	encodeEvents(&c, j)
	encodeSteps(&c, j)
	lines.Wait()

	arenas := map[int]*arena{
		colText: &j.text, colLocations: &j.locations, colValues: &j.values, colNoteData: &j.noteData,
	}
	var parts [][]byte
	for i := range c {
		content := [][]byte{c[i]}
		if texts := arenas[i]; texts != nil {
			content = texts.chunks()
		}
		if i == colDumps {
			for _, dump := range j.dumps {
				content = append(content, bytesView(dump))
			}
		}
		parts = append(parts, withLength(content...)...)
	}
	return parts
}

// withLength returns the parts of a column after its length. A nil part comes before a long one, to start a frame.
func withLength(content ...[]byte) [][]byte {
	length := totalLength(content)
	parts := [][]byte{binary.AppendVarint(nil, int64(length))}
	if length >= usualFrame {
		parts = append(parts, nil)
	}
	return append(parts, slices.DeleteFunc(content, func(part []byte) bool { return len(part) == 0 })...)
}

func totalLength(parts [][]byte) (length int) {
	for _, part := range parts {
		length += len(part)
	}
	return length
}

func encodeMeta(c *column, h Header, j *journal, failure *Failure) {
	c.strings(h.Name, h.Pipeline, h.Producer)
	c.int(flag(h.Inferred) + flag(h.ByIdentity))
	c.int(flag(failure != nil))
	if failure != nil {
		c.strings(failure.Message)
		c.int(failure.Line)
		c.int(failure.Column)
	}
	c.int(len(j.names))
	c.strings(j.names...)
	c.int(len(j.warnings))
	c.strings(j.warnings...)
	c.int(len(j.summaries))
	for _, s := range j.summaries {
		c.strings(s.name, s.text)
	}
	c.int(len(j.passes))
	for _, p := range j.passes {
		c.strings(p.Name, p.Text)
		c.int(p.First)
	}
	c.int(len(j.dumps))
	for _, dump := range j.dumps {
		c.int(len(dump))
	}
	for _, count := range [...]int{j.lines.len(), j.erased.len(), j.events.len(), len(j.notes), j.steps.len()} {
		c.int(count)
	}
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// The columns of lines and of steps are made side by side. Each grows in a variable of its own, since two cores that
// write neighbouring ones slow each other down. It starts with the bytes that are usual for it: growing would leave
// several times its size as garbage.

func encodeLines(c *[columnCount]column, j *journal) {
	usually := func(bytes int) column { return make(column, 0, bytes*j.lines.len()) }
	textLength, locationLength, after := usually(2), usually(2), usually(2)
	op, position, flags, erased := usually(2), usually(3), usually(2), usually(2)
	var last lineRecord
	for _, l := range j.lines.all() {
		textLength.int(l.textEnd - last.textEnd)
		locationLength.int(l.locationEnd - last.locationEnd)
		after.int(int(l.after - last.after))
		op.int(int(l.op - last.op))
		position.ints(l.line-last.line, l.column)
		flags.int(int(l.flags))
		last = *l
	}
	var lastErased LineID
	for _, id := range j.erased.all() {
		erased.int(int(*id - lastErased))
		lastErased = *id
	}
	c[colTextLength], c[colLocationLength], c[colAfter] = textLength, locationLength, after
	c[colLineOp], c[colPosition], c[colFlags], c[colErased] = op, position, flags, erased
}

func encodeEvents(c *[columnCount]column, j *journal) {
	kinds, ops := make(column, 0, j.events.len()), make(column, 0, 4*j.events.len())
	var lastOp OpID
	for _, e := range j.events.all() {
		kinds.int(int(e.Kind))
		ops.ints(int32(e.Op-lastOp), int32(e.Other))
		lastOp = e.Op
	}
	c[colEventKind], c[colEventOps] = kinds, ops
}

func encodeSteps(c *[columnCount]column, j *journal) {
	usually := func(bytes int) column { return make(column, 0, bytes*j.steps.len()) }
	sizes, names, op, counts := usually(6), usually(6), usually(4), usually(3)
	var notes column
	dataEnd := 0
	for _, n := range j.notes {
		notes.int(int(n.kind))
		notes.int(n.dataEnd - dataEnd)
		dataEnd = n.dataEnd
	}
	var last stepRecord
	for _, s := range j.steps.all() {
		sizes.int(s.valueEnd - last.valueEnd)
		sizes.ints(s.linesEnd-last.linesEnd, s.erasedEnd-last.erasedEnd, s.eventsEnd-last.eventsEnd,
			s.notesEnd-last.notesEnd)
		names.ints(int32(s.kind), int32(s.name), int32(s.op), int32(s.function-last.function), int32(s.group))
		op.ints(int32(s.opID-last.opID), s.parent-last.parent)
		counts.ints(s.ops-last.ops, s.dump)
		last = *s
	}
	c[colStepSizes], c[colStepNames], c[colStepOp], c[colStepCounts], c[colNotes] = sizes, names, op, counts, notes
}
