package snapshots

import (
	"slices"
	"sort"
)

// journal is all that a Builder has written. Its slices are only appended to, so a copy of the
// struct is a consistent view for ever. The long ones hold no pointers for the collector to scan.
type journal struct {
	lines  list[lineRecord] // LineID n is at n-1
	erased list[LineID]
	steps  list[stepRecord] // the first is the input
	events list[Event]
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

func (j *journal) lastStep() int { return max(j.steps.len()-1, 0) }

// bounds returns the records before and at step n, whose ends enclose what it wrote.
func (j *journal) bounds(n int) (before, at stepRecord) {
	if n > 0 {
		before = *j.steps.at(n - 1)
	}
	return before, *j.steps.at(n)
}

func (j *journal) record(id LineID) *lineRecord { return j.lines.at(int(id) - 1) }

func (j *journal) eventsOf(n int) []Event {
	before, at := j.bounds(n)
	return j.events.slice(int(before.eventsEnd), int(at.eventsEnd))
}

func (j *journal) erasedBy(n int) []LineID {
	before, at := j.bounds(n)
	return j.erased.slice(int(before.erasedEnd), int(at.erasedEnd))
}

// previous returns the record before that of line id, where its strings start.
func (j *journal) previous(id LineID) lineRecord {
	if id == 1 {
		return lineRecord{}
	}
	return *j.record(id - 1)
}

func (j *journal) lineText(id LineID) string {
	return j.text.text(j.previous(id).textEnd, j.record(id).textEnd)
}

func (j *journal) line(id LineID) Line {
	r := j.record(id)
	location := j.locations.text(j.previous(id).locationEnd, r.locationEnd)
	return Line{Text: j.lineText(id), Op: r.op, Flags: r.flags, Loc: Location{r.line, r.column, location}}
}

func (j *journal) note(i int32) Note {
	start := 0
	if i > 0 {
		start = j.notes[i-1].dataEnd
	}
	return Note{Kind: j.names[j.notes[i].kind], Data: j.noteData.text(start, j.notes[i].dataEnd)}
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
		Value:   j.values.text(before.valueEnd, r.valueEnd),
		Func:    j.names[r.function],
		Group:   j.names[r.group],
		Parent:  int(r.parent),
		Ops:     int(r.ops),
	}
	if n > 0 {
		s.Pass, s.PassName = int(r.pass), j.passes[r.pass].Name
	}
	if r.eventsEnd > before.eventsEnd {
		s.Events = j.eventsOf(n)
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
	return sort.Search(j.steps.len(), func(n int) bool { return int(end(j.steps.at(n))) > i })
}

func erasedEnd(r *stepRecord) int32 { return r.erasedEnd }
func eventsEnd(r *stepRecord) int32 { return r.eventsEnd }

// prefix returns the journal up to step n. Appending to it leaves j alone.
func (j *journal) prefix(n int) journal {
	p := journal{names: slices.Clip(j.names), summaries: slices.Clip(j.summaries), warnings: slices.Clip(j.warnings)}
	if j.steps.len() == 0 {
		return p
	}
	last := *j.steps.at(n)
	p.steps = j.steps.prefix(n + 1)
	p.lines = j.lines.prefix(int(last.linesEnd))
	p.erased = j.erased.prefix(int(last.erasedEnd))
	p.events = j.events.prefix(int(last.eventsEnd))
	p.notes = slices.Clip(j.notes[:last.notesEnd])
	p.values.list = j.values.prefix(last.valueEnd)
	if last.linesEnd > 0 {
		line := j.record(LineID(last.linesEnd))
		p.text.list, p.locations.list = j.text.prefix(line.textEnd), j.locations.prefix(line.locationEnd)
	}
	if last.notesEnd > 0 {
		p.noteData.list = j.noteData.prefix(j.notes[last.notesEnd-1].dataEnd)
	}
	if n > 0 {
		p.passes = slices.Clip(j.passes[:last.pass+1])
	}
	dumps := int32(0)
	for _, s := range p.steps.all() {
		dumps = max(dumps, s.dump)
	}
	p.dumps = slices.Clip(j.dumps[:dumps])
	return p
}
