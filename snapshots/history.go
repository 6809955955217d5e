package snapshots

import (
	"cmp"
	"slices"
)

// History is the life of one op.
type History struct {
	Op OpID
	// Changes are in the order of their steps. The first made the op, at step 0 if it is from the input.
	Changes []Change
	// Ancestors are the op that this one was made from, the one that that was made from, and so on.
	Ancestors []Ancestor
	// InputLine is the line of the input on which the op, or else its last ancestor, stood; or 0.
	InputLine int
}

// ChangeKind tells what a step did to an op.
type ChangeKind string

// The kinds of change.
const (
	ChangeMade       ChangeKind = "made"
	ChangeModified   ChangeKind = "modified"
	ChangeMoved      ChangeKind = "moved"
	ChangeReplaces   ChangeKind = "replaces"    // it took over the uses of Other
	ChangeReplacedBy ChangeKind = "replaced by" // Other took over its uses; 0 for a block argument
	ChangeErased     ChangeKind = "erased"
)

// Change is one thing that a step did to an op.
type Change struct {
	Step  int        `json:"step"`
	Kind  ChangeKind `json:"kind"`
	Other OpID       `json:"other,omitempty"`
	Text  string     `json:"text"` // the op's first line after the change, or before it if that was its end
}

// Ancestor is an op from which another was made.
type Ancestor struct {
	Op   OpID   `json:"op"`
	Step int    `json:"step"` // the step that made it
	Text string `json:"text"` // its first line then
}

// History returns all that happened to an op. It has no Changes if the Trace has no such op.
func (t *Trace) History(op OpID) History {
	j := t.view()
	h := History{Op: op}
	versions := j.versions(op)
	if len(versions) == 0 {
		return h
	}
	for i, id := range versions {
		line := j.record(id)
		c := Change{Step: int(line.birth), Kind: ChangeModified, Text: j.lineText(id)}
		switch {
		case i == 0:
			c.Kind = ChangeMade
		case line.flags&Moved != 0:
			c.Kind = ChangeMoved
		case c.Text == j.lineText(versions[i-1]):
			continue
		}
		h.Changes = append(h.Changes, c)
	}
	textAt := func(step int) string {
		i, _ := slices.BinarySearchFunc(versions, step+1, func(id LineID, n int) int {
			return int(j.record(id).birth) - n
		})
		return j.lineText(versions[max(i-1, 0)])
	}
	for i, e := range j.events.all() {
		if e.Kind != OpReplaced || e.Op != op && e.Other != op {
			continue
		}
		c := Change{Step: j.stepOf(i, eventsEnd), Kind: ChangeReplacedBy, Other: e.Other}
		if e.Op != op {
			c.Kind, c.Other = ChangeReplaces, e.Op
		}
		c.Text = textAt(c.Step)
		h.Changes = append(h.Changes, c)
	}
	last := versions[len(versions)-1]
	for i, id := range j.erased.all() {
		if *id == last {
			h.Changes = append(h.Changes,
				Change{Step: j.stepOf(i, erasedEnd), Kind: ChangeErased, Text: j.lineText(last)})
			break
		}
	}
	slices.SortStableFunc(h.Changes, func(a, b Change) int { return cmp.Compare(a.Step, b.Step) })

	oldest := versions[0]
	for id := j.ancestor(oldest); id != 0; id = j.ancestor(id) {
		line := j.record(id)
		h.Ancestors = append(h.Ancestors, Ancestor{Op: line.op, Step: int(line.birth), Text: j.lineText(id)})
		oldest = id
	}
	h.InputLine = int(j.record(oldest).line)
	return h
}

func (r *lineRecord) heads(op OpID) bool { return r.op == op && r.flags&Head != 0 && op != 0 }

// versions returns each first line that an op has had, oldest first.
func (j *journal) versions(op OpID) []LineID {
	var ids []LineID
	for i, line := range j.lines.all() {
		if line.heads(op) {
			ids = append(ids, LineID(i+1))
		}
	}
	return ids
}

// ancestor takes the first version of an op, and returns that of the op which it replaced on being
// made, or else of the op which that step was about; or 0. It only looks backwards, so following a
// chain of ancestors to its end takes one scan in all.
func (j *journal) ancestor(first LineID) LineID {
	line := j.record(first)
	if line.birth == 0 {
		return 0
	}
	before, at := j.bounds(int(line.birth))
	origin := at.opID
	for _, e := range j.eventsOf(int(line.birth)) {
		if e.Kind == OpReplaced && e.Other == line.op {
			origin = e.Op
			break
		}
	}
	for id := LineID(before.linesEnd); id > 0; id-- {
		if j.record(id).heads(origin) && !j.supersedes(id) {
			return id
		}
	}
	return 0
}

// supersedes reports whether the step that wrote an op's first line also erased an older version.
func (j *journal) supersedes(id LineID) bool {
	line := j.record(id)
	return slices.ContainsFunc(j.erasedBy(int(line.birth)), func(old LineID) bool {
		return old < id && j.record(old).heads(line.op)
	})
}

// OpAtInputLine returns the first op that starts on a line of the input, or 0.
func (t *Trace) OpAtInputLine(line int) OpID {
	j := t.view()
	for _, r := range j.lines.all() {
		if r.birth > 0 {
			break
		}
		if line > 0 && int(r.line) == line && r.flags&Head != 0 {
			return r.op
		}
	}
	return 0
}
