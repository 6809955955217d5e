package snapshots

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/irexplorer/irexplorer/internal/blob"
)

// decoder is the inverse of encode. After the first fault every read gives zero, so that the
// callers need check only before they index with what they read.
type decoder struct {
	columns [columnCount][]byte
	budget  int // bytes of memory left
	maxSize int
	err     error
}

func (d *decoder) fail(what string) {
	if d.err == nil {
		d.err = fmt.Errorf("%w: bad %s", ErrCorrupt, what)
	}
}

func (d *decoder) int(col int) int {
	n, size := binary.Varint(d.columns[col])
	if size <= 0 || d.err != nil {
		d.fail("number")
		return 0
	}
	d.columns[col] = d.columns[col][size:]
	return int(n)
}

func (d *decoder) int32(col int) int32 { return int32(d.int(col)) }

// within returns n, which must be between low and high.
func (d *decoder) within(n, low, high int, what string) int {
	if n < low || n > high {
		d.fail(what)
		return low
	}
	return n
}

// end reads a length, and returns where that many elements after start end, which is at most limit.
func (d *decoder) end(col, start, limit int, what string) int {
	return start + d.within(d.int(col), 0, limit-start, what)
}

// take reads a length from one column and that many bytes from another, or the same.
func (d *decoder) take(lengths, col int) []byte {
	n := d.int(lengths)
	n = d.within(n, 0, len(d.columns[col]), "length")
	b := d.columns[col][:n:n]
	d.columns[col] = d.columns[col][n:]
	return b
}

func (d *decoder) string() string { return stringView(d.take(colMeta, colMeta)) }

func (d *decoder) spend(bytes int) {
	if d.budget -= bytes; d.budget < 0 && d.err == nil {
		d.err = tooLarge(d.maxSize)
	}
}

// table reads a count and makes that many elements, each of which has at least a byte in col.
func table[E any](d *decoder, col int) []E {
	var element E
	n := d.within(d.int(colMeta), 0, min(len(d.columns[col]), math.MaxInt32-1), "count")
	d.spend(n * int(unsafe.Sizeof(element)))
	if d.err != nil {
		return nil
	}
	return make([]E, n)
}

func decode(body []byte, version uint64, maxSize int) (*Trace, error) {
	d := &decoder{budget: maxSize - len(body), maxSize: maxSize}
	var index, digits []byte
	if d.columns[colMeta] = body; version >= versionWithConstants {
		index, digits = d.take(colMeta, colMeta), d.take(colMeta, colMeta)
	}
	t, rest := d.trace(d.columns[colMeta])
	t.constants = &blob.Table{}
	d.constants(t, index, digits)
	if len(rest) > 0 {
		t.generic, rest = d.trace(rest)
		t.generic.header, t.generic.failure, t.generic.constants = t.header, t.failure, t.constants
		if t.generic.Len() != t.Len() {
			d.fail("number of steps in generic form")
		}
	}
	if len(rest) > 0 {
		d.fail("number of columns")
	}
	if d.err != nil {
		return nil, d.err
	}
	if version < versionWithConstants {
		t.foldLines()
	}
	return t, nil
}

// trace reads one set of columns, and returns what follows them.
func (d *decoder) trace(body []byte) (t *Trace, rest []byte) {
	var columns [columnCount][]byte
	d.columns[colMeta] = body
	for i := range columns {
		columns[i] = d.take(colMeta, colMeta)
	}
	rest, d.columns = d.columns[colMeta], columns

	t = &Trace{done: true}
	j := &t.journal
	j.text.list, j.locations.list = listOf(columns[colText]), listOf(columns[colLocations])
	j.values.list, j.noteData.list = listOf(columns[colValues]), listOf(columns[colNoteData])
	d.meta(t)
	d.lines(j)
	d.eventsAndNotes(j)
	d.steps(j)
	if d.err == nil {
		d.link(j)
	}
	return t, rest
}

func (d *decoder) meta(t *Trace) {
	t.header = Header{
		Source: stringView(d.columns[colSource]),
		Name:   d.string(), Pipeline: d.string(), Producer: d.string(),
	}
	origin := d.int(colMeta)
	t.header.Inferred, t.header.ByIdentity = origin != 0, origin == 2
	if d.int(colMeta) != 0 {
		t.failure = &Failure{Message: d.string(), Line: d.int(colMeta), Column: d.int(colMeta)}
	}
	j := &t.journal
	for _, list := range [...]*[]string{&j.names, &j.warnings} {
		*list = table[string](d, colMeta)
		for i := range *list {
			(*list)[i] = d.string()
		}
	}
	if len(j.names) == 0 || j.names[0] != "" {
		d.fail("table of names")
	}
	j.summaries = table[summary](d, colMeta)
	for i := range j.summaries {
		j.summaries[i] = summary{d.string(), d.string()}
	}
	j.passes = table[Pass](d, colMeta)
	for i := range j.passes {
		j.passes[i] = Pass{Name: d.string(), Text: d.string(), First: d.int(colMeta)}
	}
	j.dumps = table[string](d, colMeta)
	for i := range j.dumps {
		j.dumps[i] = stringView(d.take(colMeta, colDumps))
	}
}

func (d *decoder) lines(j *journal) {
	j.lines = listOf(table[lineRecord](d, colFlags))
	var last lineRecord
	for i, line := range j.lines.all() {
		last = lineRecord{
			textEnd:     d.end(colTextLength, last.textEnd, j.text.len(), "length of a line"),
			locationEnd: d.end(colLocationLength, last.locationEnd, j.locations.len(), "length of a location"),
			after:       LineID(d.within(int(last.after)+d.int(colAfter), 0, i, "place of a line")),
			op:          last.op + OpID(d.int(colLineOp)),
			line:        last.line + d.int32(colPosition),
			column:      d.int32(colPosition),
			flags:       LineFlags(d.within(d.int(colFlags), 0, int(Moved)<<1-1, "flags of a line")),
		}
		*line = last
	}
	if last.textEnd != j.text.len() || last.locationEnd != j.locations.len() {
		d.fail("text of the lines")
	}
	j.erased = listOf(table[LineID](d, colErased))
	id := 0
	for _, erased := range j.erased.all() {
		id = d.within(id+d.int(colErased), 1, j.lines.len(), "erased line")
		*erased = LineID(id)
	}
}

func (d *decoder) name(j *journal, id int) nameID {
	return nameID(d.within(id, 0, len(j.names)-1, "name"))
}

func (d *decoder) eventsAndNotes(j *journal) {
	j.events = listOf(table[Event](d, colEventKind))
	var event Event
	for _, e := range j.events.all() {
		event = Event{
			Kind:  EventKind(d.within(d.int(colEventKind), 0, len(eventNames)-1, "kind of event")),
			Op:    event.Op + OpID(d.int(colEventOps)),
			Other: OpID(d.int(colEventOps)),
		}
		*e = event
	}
	j.notes = table[noteRecord](d, colNotes)
	var note noteRecord
	for i := range j.notes {
		note = noteRecord{kind: d.name(j, d.int(colNotes)), dataEnd: d.end(colNotes, note.dataEnd, j.noteData.len(),
			"length of a note")}
		j.notes[i] = note
	}
}

func (d *decoder) steps(j *journal) {
	j.steps = listOf(table[stepRecord](d, colStepSizes))
	share := func(start int32, total int) int32 {
		return int32(d.end(colStepSizes, int(start), total, "size of a step"))
	}
	var last stepRecord
	for i, step := range j.steps.all() {
		last = stepRecord{
			valueEnd:  d.end(colStepSizes, last.valueEnd, j.values.len(), "length of a value"),
			linesEnd:  share(last.linesEnd, j.lines.len()),
			erasedEnd: share(last.erasedEnd, j.erased.len()),
			eventsEnd: share(last.eventsEnd, j.events.len()),
			notesEnd:  share(last.notesEnd, len(j.notes)),
			kind:      d.name(j, d.int(colStepNames)),
			name:      d.name(j, d.int(colStepNames)),
			op:        d.name(j, d.int(colStepNames)),
			function:  d.name(j, int(last.function)+d.int(colStepNames)),
			group:     d.name(j, d.int(colStepNames)),
			opID:      last.opID + OpID(d.int(colStepOp)),
			parent:    last.parent + d.int32(colStepOp),
			ops:       last.ops + d.int32(colStepCounts),
			dump:      int32(d.within(d.int(colStepCounts), 0, len(j.dumps), "dump of a step")),
		}
		if last.parent < 0 || int(last.parent) >= max(i, 1) || last.ops < 0 {
			d.fail("step")
		}
		*step = last
	}
	if j.steps.len() == 0 || !j.endsOnStep() || int(last.eventsEnd) != j.events.len() ||
		int(last.notesEnd) != len(j.notes) {
		d.fail("number of steps")
	}
}

// link fills in what the file leaves implied, each line's birth and each step's pass, and checks
// that nothing happens out of order.
func (d *decoder) link(j *journal) {
	first := 1
	for _, p := range j.passes {
		first = d.within(p.First, first, j.steps.len(), "start of a pass")
	}
	if j.steps.len() > 1 && (len(j.passes) == 0 || j.passes[0].First != 1) {
		d.fail("first pass")
	}
	pass := 0
	var before stepRecord
	for n, s := range j.steps.all() {
		for pass+1 < len(j.passes) && j.passes[pass+1].First <= n {
			pass++
		}
		s.pass = int32(pass)
		for i := before.linesEnd; i < s.linesEnd; i++ {
			j.lines.at(int(i)).birth = int32(n)
		}
		if erased := j.erasedBy(n); len(erased) > 0 && int32(slices.Max(erased)) > s.linesEnd {
			d.fail("erasure of a line before its birth")
		}
		before = *s
	}
}
