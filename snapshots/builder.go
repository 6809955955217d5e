package snapshots

import (
	"errors"
	"strings"

	"github.com/irexplorer/irexplorer/internal/blob"
)

// noteRules is the note of step 0 in which a file keeps [Header.Rules].
const noteRules = "rules"

// Builder writes a Trace. It is for one goroutine at a time, while any number read the Trace.
//
// Insert the input's lines and call EndInput. Then, for each step, Insert and Erase lines and call
// EndStep. Every method copies the strings that it keeps, except [Step.Dump].
type Builder struct {
	trace     *Trace
	journal   journal
	nameIDs   map[string]nameID
	described map[string]bool
	generic   *Builder // writes the twin, if there is one
	// packedChunks counts the chunks of text whose compression has begun.
	packedChunks int
}

// NewBuilder starts an empty Trace.
func NewBuilder(h Header) *Builder {
	b := newBuilder(h, &blob.Table{})
	b.trace.constants.Share(h.Source)
	return b
}

func newBuilder(h Header, constants *blob.Table) *Builder {
	j := journal{names: []string{""}}
	trace := &Trace{header: h, journal: j, constants: constants}
	return &Builder{trace: trace, journal: j, nameIDs: map[string]nameID{}, described: map[string]bool{}}
}

// Trace returns the Trace being written, which grows a whole step at a time.
func (b *Builder) Trace() *Trace { return b.trace }

// An Editor takes the lines that a step inserts and erases. A [Builder] is one.
type Editor interface {
	Insert(after LineID, l Line) LineID
	Erase(LineID)
}

// KeepGeneric starts the twin that [Trace.Generic] returns, and returns where its lines go. The Builder ends the
// steps of both. Call it before the input ends.
func (b *Builder) KeepGeneric() Editor {
	header := b.trace.Header()
	header.Inferred = true
	b.generic = newBuilder(header, b.trace.constants)
	b.trace.update(func(t *Trace) { t.generic = b.generic.trace })
	return b.generic
}

// Steps returns how many steps have ended, so the next has the index Steps()+1.
func (b *Builder) Steps() int { return b.journal.lastStep() }

// Insert puts a line directly after another, living or erased, or at the very start if after is 0.
func (b *Builder) Insert(after LineID, l Line) LineID {
	j := &b.journal
	if after < 0 || int(after) > j.lines.len() {
		panic("snapshots: Insert after a line that does not exist")
	}
	j.lines.add(lineRecord{
		textEnd:     j.text.store(b.trace.constants.Fold(l.Text)),
		locationEnd: j.locations.store(l.Loc.Text),
		after:       after,
		op:          l.Op,
		birth:       int32(j.steps.len()),
		line:        l.Loc.Line,
		column:      l.Loc.Column,
		flags:       l.Flags,
	})
	return LineID(j.lines.len())
}

// Erase ends a line's life with the current step.
func (b *Builder) Erase(id LineID) {
	j := &b.journal
	if id < 1 || int(id) > j.lines.len() {
		panic("snapshots: Erase of a line that does not exist")
	}
	j.erased.add(id)
}

// Line returns a line that was inserted, even in the current step.
func (b *Builder) Line(id LineID) Line { return b.journal.line(id) }

// EndInput closes snapshot 0, which holds so many ops.
func (b *Builder) EndInput(ops int) { b.record(Step{Ops: ops}) }

// EndDumpedInput is EndInput for a Trace made from another compiler's dumps, of which this is the
// first. It marks the Trace as inferred.
func (b *Builder) EndDumpedInput(ops int, dump string) {
	b.trace.update(func(t *Trace) { t.header.Inferred = true })
	b.record(Step{Ops: ops, Dump: dump})
}

// MarkByIdentity sets [Header.ByIdentity].
func (b *Builder) MarkByIdentity() { b.trace.update(func(t *Trace) { t.header.ByIdentity = true }) }

// SetSource replaces an input that is not text with its text.
func (b *Builder) SetSource(text string) {
	b.trace.constants.Share(text)
	b.trace.update(func(t *Trace) { t.header.Source = text })
}

// BeginPass starts the pass to which the following steps belong. Its text is the name with any
// options, as a pipeline spells it.
func (b *Builder) BeginPass(name, text string) {
	if b.generic != nil {
		b.generic.BeginPass(name, text)
	}
	j := &b.journal
	j.passes = append(j.passes, Pass{Name: strings.Clone(name), Text: strings.Clone(text), First: j.lastStep() + 1})
	if j.endsOnStep() {
		b.publish()
	}
}

// EndStep closes a step, made of the lines inserted and erased since the last, and shows it to readers.
func (b *Builder) EndStep(s Step) {
	if b.journal.steps.len() == 0 {
		panic("snapshots: EndStep before EndInput")
	}
	if len(b.journal.passes) == 0 {
		b.BeginPass("", "")
	}
	b.record(s)
}

func (b *Builder) record(s Step) {
	if b.generic != nil { // first, so that the twin has every step that a reader can see
		twin := s
		twin.Dump, twin.Notes = "", nil
		b.generic.record(twin)
	}
	j := &b.journal
	j.events.add(s.Events...)
	if j.steps.len() == 0 && b.trace.Header().Rules != "" {
		s.Notes = append(s.Notes, Note{noteRules, b.trace.Header().Rules})
	}
	for _, n := range s.Notes {
		j.notes = append(j.notes, noteRecord{kind: b.intern(n.Kind), dataEnd: j.noteData.store(n.Data)})
	}
	j.steps.add(stepRecord{
		valueEnd:  j.values.store(s.Value),
		linesEnd:  int32(j.lines.len()),
		erasedEnd: int32(j.erased.len()),
		eventsEnd: int32(j.events.len()),
		notesEnd:  int32(len(j.notes)),
		kind:      b.intern(string(s.Kind)),
		name:      b.intern(s.Name),
		op:        b.intern(s.Op),
		function:  b.intern(s.Func),
		group:     b.intern(s.Group),
		opID:      s.OpID,
		pass:      int32(max(len(j.passes)-1, 0)),
		parent:    int32(b.parent(s)),
		ops:       int32(s.Ops),
		dump:      b.keepDump(b.trace.constants.Fold(s.Dump)),
	})
	b.publish()
}

// parent drops a link that does not point backwards, so that following parents always ends.
func (b *Builder) parent(s Step) int {
	if s.Parent < 0 || s.Parent >= b.journal.steps.len() {
		return 0
	}
	return s.Parent
}

func (b *Builder) intern(name string) nameID {
	if name == "" {
		return 0
	}
	id, ok := b.nameIDs[name]
	if !ok {
		name = strings.Clone(name)
		id = nameID(len(b.journal.names))
		b.journal.names = append(b.journal.names, name)
		b.nameIDs[name] = id
	}
	return id
}

// keepDump stores a dump once however many passes in a row leave it alone.
func (b *Builder) keepDump(dump string) int32 {
	j := &b.journal
	if dump == "" {
		return 0
	}
	if len(j.dumps) == 0 || j.dumps[len(j.dumps)-1] != dump {
		j.dumps = append(j.dumps, dump)
	}
	return int32(len(j.dumps))
}

// Describe gives the steps of a name their one-sentence summary. The first call for a name counts.
func (b *Builder) Describe(name, text string) {
	if text == "" || b.described[name] {
		return
	}
	name = strings.Clone(name)
	b.described[name] = true
	b.journal.summaries = append(b.journal.summaries, summary{name, strings.Clone(text)})
}

// Warn records a caveat about the whole Trace, such as that its log was cut short.
func (b *Builder) Warn(message string) {
	b.journal.warnings = append(b.journal.warnings, strings.Clone(message))
}

// Finish ends the run, as a failure if err is not nil. Lines of a step that never ended are dropped.
func (b *Builder) Finish(err error) {
	j := &b.journal
	if !j.endsOnStep() {
		passes := j.passes
		*j = j.prefix(j.lastStep())
		j.passes = passes
	}
	if j.steps.len() == 0 {
		b.EndInput(0)
	}
	if b.generic != nil {
		b.generic.Finish(err)
	}
	failure, located := errors.AsType[*Failure](err)
	if located {
		failure = &Failure{Message: err.Error(), Line: failure.Line, Column: failure.Column}
	} else if err != nil {
		failure = &Failure{Message: err.Error()}
	}
	b.trace.update(func(t *Trace) { t.journal, t.done, t.failure = *j, true, failure })
}

// Reopen lets a finished Trace grow again, or renames the pipeline of one that is growing. The
// pipeline is the whole of it, with the passes still to come.
func (b *Builder) Reopen(pipeline string) {
	b.trace.update(func(t *Trace) { t.header.Pipeline, t.done, t.failure = pipeline, false, nil })
}

func (b *Builder) publish() {
	t := b.trace
	t.mu.Lock()
	t.journal = b.journal
	t.mu.Unlock()
}

// endsOnStep reports whether no step is half written.
func (j *journal) endsOnStep() bool {
	var last stepRecord
	if j.steps.len() > 0 {
		last = *j.steps.at(j.lastStep())
	}
	return int(last.linesEnd) == j.lines.len() && int(last.erasedEnd) == j.erased.len()
}
