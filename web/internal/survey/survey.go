// Package survey counts what a run did, for the page and the API alike.
package survey

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/web/internal/syntax"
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

// Ops counts the ops by name, those whose number changes most first.
func Ops(t *snapshots.Trace) []Op {
	byName := map[string]Op{}
	for name, count := range countOps(t, 0) {
		byName[name] = Op{Name: name, Before: count}
	}
	for name, count := range countOps(t, t.Len()) {
		op := Op{Name: name, Before: byName[name].Before, After: count}
		if op.Before == 0 {
			op.Introduced = firstStepOn(t, name)
		}
		byName[name] = op
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Op) int {
		return cmp.Or(cmp.Compare(b.change(), a.change()), cmp.Compare(a.Name, b.Name))
	})
}

func countOps(t *snapshots.Trace, step int) map[string]int {
	counts := map[string]int{}
	for _, line := range t.Lines(step) {
		if line.Flags&snapshots.Head != 0 {
			counts[syntax.OpName(line.Text)]++
		}
	}
	delete(counts, "")
	return counts
}

func firstStepOn(t *snapshots.Trace, name string) int {
	for step := range StepsOn(t, name) {
		return step
	}
	return 0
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
