package record

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/irexplorer/irexplorer/internal/panics"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A log holds the steps of one function until those of the functions before it are in the trace.
type log struct {
	text   []byte
	edits  []edit
	events []event
	steps  []loggedStep
	// played counts those steps that are in the trace, and dropped the earlier ones that the log no longer holds.
	played, dropped int
	// base is how many steps the trace had before this log's first, once that is played.
	base int
}

// An edit erases a node's line, inserts a new one for it, or both.
type edit struct {
	node *node
	// after is the node that the new line follows, or nil for the line inserted last.
	after *node
	line  line
	// copy takes the new line's text from the old.
	erase, insert, copy, moved bool
}

type event struct {
	kind      snapshots.EventKind
	op, other *opShadow
	// late is set for an event that is only known to be one when the step ends. It happened before the event at.
	late bool
	at   int32
}

type loggedStep struct {
	kind                                   snapshots.Kind
	name, summary, opName, function, group string
	value                                  string // without its %
	op                                     *opShadow
	parent                                 int // counted within the log, from 1
	growth                                 int // in ops
	editsEnd, eventsEnd                    int
	notes                                  []snapshots.Note
}

// A joiner plays logs into the trace in the order of their functions, whichever finishes first. Lines and ops get their
// ids here, so a trace is the same on every run.
type joiner struct {
	builder  *snapshots.Builder
	maxSteps int

	// turn is the function whose log is being played. Whoever has the turn owns the Builder and the fields from err on.
	turn atomic.Int64

	mu       sync.Mutex
	finished map[int]*log // of functions that wait for their turn
	spare    []*log

	// inBatches has the steps of a lone function played on another core, a batch at a time. Whoever has the turn
	// waits for playing before it touches the rest.
	inBatches bool
	playing   sync.WaitGroup
	batch     log

	err      error
	ops      int
	lastOp   snapshots.OpID
	lastLine snapshots.LineID
	events   []snapshots.Event
	value    []byte
}

func (j *joiner) restart(inBatches bool) {
	j.inBatches = inBatches
	j.turn.Store(0)
	j.finished = map[int]*log{}
}

// offer plays what the log of function i has so far, if it is its turn.
func (j *joiner) offer(i int, l *log) error {
	if j.turn.Load() != int64(i) {
		if len(l.steps) > j.maxSteps {
			return j.tooManySteps()
		}
		return nil
	}
	// The first steps are played at once, for those who watch.
	if !j.inBatches || l.dropped < batchSteps {
		j.playing.Wait()
		j.play(l)
		return j.err
	}
	if len(l.steps) < batchSteps {
		return nil
	}
	j.playing.Wait()
	err := j.err
	j.batch, *l = *l, j.batch
	l.base, l.dropped = j.batch.base, j.batch.dropped+len(j.batch.steps)
	j.playing.Go(func() {
		if bug := panics.Catch(func() error { j.play(&j.batch); return nil }); bug != nil {
			j.err = bug
		}
		j.builder.PackAhead()
	})
	return err
}

const batchSteps = 512

// finish takes the rest of the log of function i, and leaves an empty one in its place. Other functions can finish
// while this plays logs.
func (j *joiner) finish(i int, l *log) error {
	if j.inBatches {
		j.playing.Wait()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	handed := &log{}
	if n := len(j.spare); n > 0 {
		handed, j.spare = j.spare[n-1], j.spare[:n-1]
	}
	if *handed, *l = *l, *handed; j.turn.Load() != int64(i) {
		j.finished[i] = handed
		return nil
	}
	for ; handed != nil; handed = j.finished[i] {
		delete(j.finished, i)
		j.mu.Unlock()
		j.play(handed)
		j.mu.Lock()
		handed.dropped, j.spare = 0, append(j.spare, handed)
		i++
	}
	err := j.err
	j.turn.Store(int64(i))
	return err
}

// A limitError is a limit that the user can raise, and so no fault of the pass.
type limitError struct{ error }

func (j *joiner) tooManySteps() error {
	return limitError{fmt.Errorf("the run has more than the limit of %d steps (--max-steps)", j.maxSteps)}
}

// play puts a log into the trace, and empties it.
func (j *joiner) play(l *log) {
	if j.playSteps(l); len(l.steps) == 0 && j.err == nil { // The input has lines but no step.
		j.edit(l, l.edits)
	}
	l.played, l.dropped = 0, l.dropped+len(l.steps)
	l.text, l.edits, l.events, l.steps = l.text[:0], l.edits[:0], l.events[:0], l.steps[:0]
}

func (j *joiner) playSteps(l *log) {
	if l.dropped+l.played == 0 {
		l.base = j.builder.Steps()
	}
	for ; l.played < len(l.steps) && j.err == nil; l.played++ {
		if j.builder.Steps() >= j.maxSteps {
			j.err = j.tooManySteps()
			return
		}
		s, edits, events := &l.steps[l.played], 0, 0
		if l.played > 0 {
			edits, events = l.steps[l.played-1].editsEnd, l.steps[l.played-1].eventsEnd
		}
		j.edit(l, l.edits[edits:s.editsEnd])
		j.step(l, s, l.events[events:s.eventsEnd])
	}
}

// view lends bytes to the Builder, which copies what it keeps.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (j *joiner) id(s *opShadow) snapshots.OpID {
	if s == nil {
		return 0
	}
	if s.id == 0 {
		j.lastOp++
		s.id = j.lastOp
	}
	return s.id
}

func (j *joiner) edit(l *log, edits []edit) {
	for i := range edits {
		e := &edits[i]
		if e.erase {
			j.builder.Erase(e.node.id)
		}
		if !e.insert {
			continue
		}
		var ln snapshots.Line
		if e.copy {
			ln = j.builder.Line(e.node.id)
		} else {
			ln = snapshots.Line{
				Text: view(l.text[e.line.start:e.line.end]), Op: j.id(e.line.op), Flags: e.line.flags,
				Loc: snapshots.Location{
					Line: e.line.pos.Line, Column: e.line.pos.Column, Text: view(l.text[e.line.end:e.line.locEnd]),
				},
			}
		}
		if e.moved {
			ln.Flags |= snapshots.Moved
		}
		if e.after != nil {
			j.lastLine = e.after.id
		}
		e.node.id = j.builder.Insert(j.lastLine, ln)
		j.lastLine = e.node.id
	}
}

func (j *joiner) step(l *log, s *loggedStep, events []event) {
	j.events, j.value, j.ops = j.events[:0], j.value[:0], j.ops+s.growth
	for _, e := range events {
		j.events = append(j.events, snapshots.Event{Kind: e.kind, Op: j.id(e.op), Other: j.id(e.other)})
	}
	if s.value != "" {
		j.value = append(append(j.value, '%'), s.value...)
	}
	step := snapshots.Step{
		Kind: s.kind, Name: s.name, Op: s.opName, OpID: j.id(s.op), Value: view(j.value), Func: s.function,
		Group: s.group,
		Ops:   j.ops, Events: j.events, Notes: s.notes,
	}
	if s.parent > 0 {
		step.Parent = l.base + s.parent
	}
	j.builder.Describe(s.name, s.summary)
	j.builder.EndStep(step)
}
