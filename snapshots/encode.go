package snapshots

import (
	"encoding/binary"
	"unsafe"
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

// bytesView lends a string's bytes to a writer, which must not change them.
func bytesView(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// encode returns the body in parts, so that the long texts need not be copied.
func encode(h Header, j *journal, failure *Failure) [][]byte {
	if len(j.steps) == 0 {
		j = &journal{names: []string{""}, steps: []stepRecord{{}}}
	}
	var c [columnCount]column
	encodeMeta(&c[colMeta], h, j, failure)
	c[colSource] = bytesView(h.Source)
	c[colText], c[colLocations] = column(j.text), column(j.locations)
	c[colValues], c[colNoteData] = column(j.values), column(j.noteData)
	encodeLines(&c, j)
	encodeSteps(&c, j)

	var parts [][]byte
	for i := range c {
		content := [][]byte{c[i]}
		if i == colDumps {
			for _, dump := range j.dumps {
				content = append(content, bytesView(dump))
			}
		}
		size := 0
		for _, part := range content {
			size += len(part)
		}
		parts = append(append(parts, binary.AppendVarint(nil, int64(size))), content...)
	}
	return parts
}

func encodeMeta(c *column, h Header, j *journal, failure *Failure) {
	c.strings(h.Name, h.Pipeline, h.Producer)
	c.int(flag(h.Inferred))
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
	for _, count := range [...]int{len(j.lines), len(j.erased), len(j.events), len(j.notes), len(j.steps)} {
		c.int(count)
	}
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

func encodeLines(c *[columnCount]column, j *journal) {
	for _, i := range [...]int{colTextLength, colLocationLength, colAfter, colLineOp, colPosition, colFlags} {
		c[i] = make(column, 0, 3*len(j.lines))
	}
	var last lineRecord
	for _, l := range j.lines {
		c[colTextLength].int(l.textEnd - last.textEnd)
		c[colLocationLength].int(l.locationEnd - last.locationEnd)
		c[colAfter].int(int(l.after - last.after))
		c[colLineOp].int(int(l.op - last.op))
		c[colPosition].ints(l.line-last.line, l.column)
		c[colFlags].int(int(l.flags))
		last = l
	}
	var lastErased LineID
	for _, id := range j.erased {
		c[colErased].int(int(id - lastErased))
		lastErased = id
	}
}

func encodeSteps(c *[columnCount]column, j *journal) {
	var lastOp OpID
	for _, e := range j.events {
		c[colEventKind].int(int(e.Kind))
		c[colEventOps].ints(int32(e.Op-lastOp), int32(e.Other))
		lastOp = e.Op
	}
	dataEnd := 0
	for _, n := range j.notes {
		c[colNotes].int(int(n.kind))
		c[colNotes].int(n.dataEnd - dataEnd)
		dataEnd = n.dataEnd
	}
	var last stepRecord
	for _, s := range j.steps {
		c[colStepSizes].int(s.valueEnd - last.valueEnd)
		c[colStepSizes].ints(s.linesEnd-last.linesEnd, s.erasedEnd-last.erasedEnd, s.eventsEnd-last.eventsEnd, s.notesEnd-last.notesEnd)
		c[colStepNames].ints(int32(s.kind), int32(s.name), int32(s.op), int32(s.function-last.function), int32(s.group))
		c[colStepOp].ints(int32(s.opID-last.opID), s.parent-last.parent)
		c[colStepCounts].ints(s.ops-last.ops, s.dump)
		last = s
	}
}
