// Package survey counts and searches what a run did, for the page and the API alike.
package survey

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/syntax"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A Pattern is how often the steps of one name occur.
type Pattern struct {
	Name  string         `json:"name"`
	Kind  snapshots.Kind `json:"kind"`
	Count int            `json:"count"`
	First int            `json:"first"` // the earliest of those steps
	Ops   int            `json:"ops"`   // how many ops they added, less those they removed
}

// Patterns counts the steps by name, the most frequent first.
func Patterns(t *snapshots.Trace) []Pattern {
	var patterns []Pattern
	index, ops := map[string]int{}, t.Step(0).Ops
	for step := range t.Steps(1, t.Len()) {
		i, seen := index[step.Name]
		if !seen {
			i, index[step.Name] = len(patterns), len(patterns)
			patterns = append(patterns, Pattern{Name: step.Name, Kind: step.Kind, First: step.Index})
		}
		patterns[i].Count++
		patterns[i].Ops += step.Ops - ops
		ops = step.Ops
	}
	slices.SortStableFunc(patterns, func(a, b Pattern) int { return cmp.Compare(b.Count, a.Count) })
	return patterns
}

// An Op is how many ops of one name the input has, and how many the last snapshot.
type Op struct {
	Name       string `json:"name"`
	Before     int    `json:"before"`
	After      int    `json:"after"`
	Introduced int    `json:"introduced,omitempty"` // the step that made the first, if the input has none
}

func (op Op) change() int { return max(op.After-op.Before, op.Before-op.After) }

// Ops counts the ops by name, those whose number changes most first. It has those that came and went too.
func Ops(t *snapshots.Trace) []Op {
	byName := map[string]Op{}
	for step, line := range t.EveryLine() {
		name := opName(line)
		op, seen := byName[name]
		if !seen {
			op = Op{Name: name, Introduced: step}
		}
		if step == 0 {
			op.Before++
		}
		byName[name] = op
	}
	for _, line := range t.Lines(t.Len()) {
		op := byName[opName(line)]
		op.After++
		byName[op.Name] = op
	}
	delete(byName, "")
	return slices.SortedFunc(maps.Values(byName), func(a, b Op) int {
		return cmp.Or(cmp.Compare(b.change(), a.change()), cmp.Compare(a.Name, b.Name))
	})
}

// opName returns the name of the op that starts on a line, or "".
func opName(line snapshots.Line) string {
	if line.Flags&snapshots.Head == 0 {
		return ""
	}
	return syntax.OpName(line.Text)
}

// Matcher returns the test for the steps that a search finds, among those that the Trace has now. The text is part of
// the name of a pattern, pass, op, value, function or slot, or of a line that the step changes; or else "name:" and a
// pattern's exact name.
func Matcher(t *snapshots.Trace, text string) func(snapshots.Step) bool {
	if text == "" {
		return func(snapshots.Step) bool { return true }
	}
	if name, exact := strings.CutPrefix(text, "name:"); exact {
		return func(step snapshots.Step) bool { return step.Name == name }
	}
	touching, wanted := t.SearchSteps(text), strings.ToLower(text)
	return func(step snapshots.Step) bool {
		for _, field := range [...]string{step.Name, step.Op, step.Value, step.Func, step.Group, step.PassName} {
			if strings.Contains(strings.ToLower(field), wanted) {
				return true
			}
		}
		_, touches := slices.BinarySearch(touching, step.Index)
		return touches
	}
}

// StepsOn yields, in order, the steps that add, change or remove an op of some name.
func StepsOn(t *snapshots.Trace, name string) iter.Seq[int] {
	isOne := func(row snapshots.Row) bool { return row.Flags&snapshots.Head != 0 && syntax.OpName(row.Text) == name }
	return func(yield func(int) bool) {
		for _, step := range t.SearchSteps(name) {
			if slices.ContainsFunc(t.Diff(step-1, step, 0), isOne) && !yield(step) {
				return
			}
		}
	}
}
