package snapshots

import (
	"slices"
	"sort"
	"unsafe"
)

// journal is all that a Builder has written. Its slices are only appended to, so a copy of the
// struct is a consistent view for ever. The long ones hold no pointers for the collector to scan.
type journal struct {
	lines  []lineRecord // LineID n is lines[n-1]
	erased []LineID
	steps  []stepRecord // steps[0] is the input
	events []Event
	notes  []noteRecord

	text      arena // of lines
	locations arena // of lines
	values    arena // of steps
	noteData  arena

	names     []string // names[0] is ""
	dumps     []string
	passes    []Pass // Last is not kept up
	summaries []summary
	warnings  []string
}

type lineRecord struct {
	textEnd, locationEnd int
	after                LineID
	op                   OpID
	birth                int32
	line, column         int32
	flags                LineFlags
}

// nameID indexes journal.names.
type nameID int32

type stepRecord struct {
	// Where the step's share of each slice ends. It starts where the step before ends.
	valueEnd                                 int
	linesEnd, erasedEnd, eventsEnd, notesEnd int32

	kind, name, op, function, group nameID
	opID                            OpID
	pass, parent, ops               int32
	dump                            int32 // 1 + an index into dumps, or 0
}

type noteRecord struct {
	dataEnd int
	kind    nameID
}

type summary struct{ name, text string }

// arena holds strings end to end.
type arena []byte

// add appends s and returns where it ends.
func (a *arena) add(s string) int {
	*a = append(reserve(*a, len(s)), s...)
	return len(*a)
}

// slice returns a string that shares the arena's bytes, which never change once published.
func (a arena) slice(start, end int) string {
	return unsafe.String(unsafe.SliceData(a[start:end]), end-start)
}

// reserve makes room for n more elements by doubling: append's gentler growth would copy a long
// slice five times over.
func reserve[S ~[]E, E any](s S, n int) S {
	if cap(s)-len(s) >= n {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

func (j *journal) lastStep() int { return max(len(j.steps)-1, 0) }

// bounds returns the records before and at step n, whose ends enclose what it wrote.
func (j *journal) bounds(n int) (before, at stepRecord) {
	if n > 0 {
		before = j.steps[n-1]
	}
	return before, j.steps[n]
}

// previous returns the record before that of line id, where its strings start.
func (j *journal) previous(id LineID) lineRecord {
	if id == 1 {
		return lineRecord{}
	}
	return j.lines[id-2]
}

func (j *journal) lineText(id LineID) string {
	return j.text.slice(j.previous(id).textEnd, j.lines[id-1].textEnd)
}

func (j *journal) line(id LineID) Line {
	r := &j.lines[id-1]
	location := j.locations.slice(j.previous(id).locationEnd, r.locationEnd)
	return Line{Text: j.lineText(id), Op: r.op, Flags: r.flags, Loc: Location{r.line, r.column, location}}
}

func (j *journal) note(i int32) Note {
	start := 0
	if i > 0 {
		start = j.notes[i-1].dataEnd
	}
	return Note{Kind: j.names[j.notes[i].kind], Data: j.noteData.slice(start, j.notes[i].dataEnd)}
}

func (j *journal) step(n int) Step {
	before, r := j.bounds(n)
	s := Step{
		Index:   n,
		Changed: r.linesEnd > before.linesEnd || r.erasedEnd > before.erasedEnd,
		Kind:    Kind(j.names[r.kind]),
		Name:    j.names[r.name],
		Op:      j.names[r.op],
		OpID:    r.opID,
		Value:   j.values.slice(before.valueEnd, r.valueEnd),
		Func:    j.names[r.function],
		Group:   j.names[r.group],
		Parent:  int(r.parent),
		Ops:     int(r.ops),
	}
	if n > 0 {
		s.Pass, s.PassName = int(r.pass), j.passes[r.pass].Name
	}
	if r.eventsEnd > before.eventsEnd {
		s.Events = slices.Clip(j.events[before.eventsEnd:r.eventsEnd])
	}
	for i := before.notesEnd; i < r.notesEnd; i++ {
		s.Notes = append(s.Notes, j.note(i))
	}
	if r.dump > 0 {
		s.Dump = j.dumps[r.dump-1]
	}
	return s
}

// stepOf returns the step that wrote element i of the slice whose ends are given by end.
func (j *journal) stepOf(i int, end func(*stepRecord) int32) int {
	return sort.Search(len(j.steps), func(n int) bool { return int(end(&j.steps[n])) > i })
}

func erasedEnd(r *stepRecord) int32 { return r.erasedEnd }
func eventsEnd(r *stepRecord) int32 { return r.eventsEnd }

// prefix returns the journal up to step n. Appending to it leaves j alone.
func (j *journal) prefix(n int) journal {
	p := journal{names: slices.Clip(j.names), summaries: slices.Clip(j.summaries), warnings: slices.Clip(j.warnings)}
	if len(j.steps) == 0 {
		return p
	}
	last := j.steps[n]
	p.steps = slices.Clip(j.steps[:n+1])
	p.lines = slices.Clip(j.lines[:last.linesEnd])
	p.erased = slices.Clip(j.erased[:last.erasedEnd])
	p.events = slices.Clip(j.events[:last.eventsEnd])
	p.notes = slices.Clip(j.notes[:last.notesEnd])
	p.values = slices.Clip(j.values[:last.valueEnd])
	if last.linesEnd > 0 {
		line := j.lines[last.linesEnd-1]
		p.text, p.locations = slices.Clip(j.text[:line.textEnd]), slices.Clip(j.locations[:line.locationEnd])
	}
	if last.notesEnd > 0 {
		p.noteData = slices.Clip(j.noteData[:j.notes[last.notesEnd-1].dataEnd])
	}
	if n > 0 {
		p.passes = slices.Clip(j.passes[:last.pass+1])
	}
	dumps := int32(0)
	for i := range p.steps {
		dumps = max(dumps, p.steps[i].dump)
	}
	p.dumps = slices.Clip(j.dumps[:dumps])
	return p
}
