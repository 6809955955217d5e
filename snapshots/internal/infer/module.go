// Package infer follows a module through a series of dumps, in any dialect, and writes what changed
// from each to the next as the edits of a Trace.
//
// It knows only lines, nesting and names. A dump is parsed (parse.go, scopes.go), placed in the module by its
// symbol (place.go) and matched against what stood there (match.go, again.go). Matched values, blocks and
// aliases then keep their old names (names.go), so that renumbering changes no line.
package infer

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/align"
	"github.com/irexplorer/irexplorer/snapshots"
)

// Module is the IR as the dumps so far have shown it.
type Module struct {
	editor       snapshots.Editor
	seed         maphash.Seed
	ends         line // before the first line and after the last
	symbols      map[string][]*line
	aliasNames   map[string]string // by meaning
	takenAliases nameSet
	lastOp       snapshots.OpID
	ops          int

	lastDump string
	dumped   []*line
	last     Change
}

// Change is what one dump showed.
type Change struct {
	Edited bool   // whether any line changed
	Whole  bool   // whether the dump is all of the module
	Op     string // the name of the dumped op
	Symbol string // its symbol, if it has one
	Ops    int    // in the whole module
	Events []snapshots.Event
}

// NewModule returns an empty Module.
func NewModule(editor snapshots.Editor) *Module {
	m := &Module{
		editor: editor, seed: maphash.MakeSeed(),
		symbols: map[string][]*line{}, aliasNames: map[string]string{}, takenAliases: nameSet{},
	}
	m.ends.prev, m.ends.next = &m.ends, &m.ends
	return m
}

// Apply brings the module up to date with a dump. Only the input has a Placer.
func (m *Module) Apply(dump string, place Placer) Change { return m.Follow(dump, place, nil) }

// Follow is Apply for a dump in generic form. Its ops get the ids that they have in the leader's latest dump.
func (m *Module) Follow(dump string, place Placer, leader *Module) Change {
	if dump == m.lastDump {
		return m.last
	}
	lines, aliases := m.parse(dump)
	var change Change
	var root *line
	if i := slices.IndexFunc(lines, func(l *line) bool { return l.opName != "" }); i >= 0 {
		root = lines[i]
		change.Op, change.Symbol = root.opName, root.symbol
	}
	s := m.place(root, lines)
	// Printed alone, a module drops the name of its dialect, which it needs inside another dialect's op.
	if before, after, found := strings.Cut("\n"+dump, "\nmodule "); found && s.parent != nil && change.Op == moduleOp &&
		strings.HasPrefix(s.before.next.text, moduleOp) && !strings.HasPrefix(root.text, moduleOp) {
		lines, aliases = m.parse(before + "\n" + moduleOp + " " + after)
	}
	change.Whole = s.before == &m.ends && s.after == &m.ends
	old := m.detach(s)

	match(keyPlaced, old, lines, align.Common)
	matchFunctionsAgain(old, lines)
	replaced := replacements(lines)
	var outside nameSet
	if s.parent != nil && change.Symbol == "" {
		outside = namesAround(s)
		for _, l := range old {
			if l.unit == s.parent.unit {
				l.unit = 0 // as the new lines have it, which saw no symbol around them
			}
		}
	}
	chooseNames(lines, replaced, outside)
	change.Events = m.identifyOps(old, lines, replaced)
	if leader != nil {
		adoptIDs(lines, leader.Dumped())
	}
	placeOps(lines, place)
	change.Edited = m.edit(s.before.id, old, lines, aliases)
	m.attach(s, lines)
	m.dumped = lines

	change.Ops = m.ops
	m.lastDump, m.last = dump, Change{Whole: change.Whole, Op: change.Op, Symbol: change.Symbol, Ops: m.ops}
	return change
}

// detach returns the lines of a site, and forgets their symbols.
func (m *Module) detach(s site) []*line {
	var old []*line
	for l := s.before.next; l != s.after; l = l.next {
		l.stale = true
		old = append(old, l)
		if l.opName != "" {
			m.ops--
		}
	}
	for _, l := range old {
		if same := slices.DeleteFunc(m.symbols[l.symbol], func(l *line) bool { return l.stale }); len(same) > 0 {
			m.symbols[l.symbol] = same
		} else {
			delete(m.symbols, l.symbol) // The key would keep its whole dump in memory.
		}
	}
	return old
}

// attach puts lines in a site. It cuts their links to the old ones, which are then garbage.
func (m *Module) attach(s site, lines []*line) {
	previous := s.before
	for _, l := range lines {
		previous.next, l.prev, l.match = l, previous, nil
		if l.parent == nil {
			l.parent = s.parent
		}
		if l.opName != "" {
			m.ops++
		}
		if l.symbol != "" && l.opName != "" {
			m.symbols[l.symbol] = append(m.symbols[l.symbol], l)
		}
		previous = l
	}
	previous.next, s.after.prev = s.after, previous
	// In a truncated dump an op has no closing line, and ends with whatever is last inside it.
	for _, l := range slices.Backward(lines) {
		if l.parent != s.parent && l.parent.head.last.number < l.head.last.number {
			l.parent.head.last = l.head.last
		}
	}
}

// identifyOps gives each line its op's id, and returns the events that a listener would have heard.
func (m *Module) identifyOps(old, lines []*line, replaced []replacement) []snapshots.Event {
	var events []snapshots.Event
	report := func(kind snapshots.EventKind, op, other snapshots.OpID) {
		events = append(events, snapshots.Event{Kind: kind, Op: op, Other: other})
	}
	for _, l := range lines {
		switch {
		case l.opName == "":
			l.op = l.head.op
		case l.match == nil || l.match.opName == "":
			m.lastOp++
			l.op = m.lastOp
			report(snapshots.OpInserted, l.op, 0)
		default:
			l.op = l.match.op
			if l.moved {
				report(snapshots.OpMoved, l.op, 0)
			} else if !sameText(l, l.match) {
				report(snapshots.OpModified, l.op, 0)
			}
		}
	}
	for _, r := range replaced {
		if r.old.def.text[0] != '%' {
			continue
		}
		var other snapshots.OpID
		if def := r.new.def; def != nil && def.text[0] == '%' {
			other = def.op
		}
		report(snapshots.OpReplaced, r.old.def.op, other)
	}
	for _, l := range old {
		if l.opName != "" && l.match == nil {
			report(snapshots.OpErased, l.op, 0)
		}
	}
	return events
}

// edit tells the editor how to turn the old lines into the new, and reports whether they differ.
func (m *Module) edit(after snapshots.LineID, old, lines []*line, aliases map[string]alias) bool {
	edited := false
	for _, l := range lines {
		if was := l.match; was != nil && !l.moved && was.op == l.op && sameText(l, was) {
			l.id, was.id = was.id, 0
		} else {
			version := snapshots.Line{Text: l.render(aliases), Op: l.op, Flags: l.flags, Loc: l.input}
			if l.head.moved {
				version.Flags |= snapshots.Moved
			}
			l.id, edited = m.editor.Insert(after, version), true
		}
		after = l.id
	}
	for _, l := range old {
		if l.id != 0 {
			m.editor.Erase(l.id)
			edited = true
		}
	}
	return edited
}
