package views

import (
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/internal/syntax"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/flow"
)

// scopes are the rows of a snapshot that open a function or label a block, in order.
type scopes []snapshots.Row

func scopesOf(f *Frame) scopes {
	step := f.State.Step
	if !f.small() {
		return nil
	}
	functions, _ := f.Trace.Search(step, "func", math.MaxInt)
	labels, _ := f.Trace.Search(step, "^", math.MaxInt)
	rows := slices.Concat(
		slices.DeleteFunc(functions, func(row snapshots.Row) bool { return !flow.OpensFunction(row) }),
		slices.DeleteFunc(labels, func(row snapshots.Row) bool { return row.Flags&snapshots.Label == 0 }))
	slices.SortFunc(rows, func(a, b snapshots.Row) int { return a.New - b.New })
	return rows
}

// around names the function that a row is in and, if it has several, the block: "@f ^bb2".
func (s scopes) around(row snapshots.Row) string {
	above, _ := slices.BinarySearchFunc(s, row.New, func(scope snapshots.Row, line int) int { return scope.New - line })
	var label snapshots.Row
	for _, scope := range slices.Backward(s[:above]) {
		switch {
		case scope.Flags&snapshots.Label != 0:
			if label.New == 0 || scope.Depth < label.Depth {
				label = scope
			}
		case row.Depth <= scope.Depth && row.Flags&snapshots.Label == 0:
			return ""
		case label.New == 0 || label.Depth != scope.Depth || row.Flags&snapshots.Label != 0:
			return syntax.First(scope.Text, "symbol")
		default:
			return syntax.First(scope.Text, "symbol") + " " + syntax.First(label.Text, "label")
		}
	}
	return ""
}

// withScopes tells each gap where the code below it stands.
func (sh *sheet) withScopes() *sheet {
	var known scopes
	for i := 1; i < len(sh.rows); i++ {
		if gap := &sh.rows[i-1]; gap.hidden > 0 {
			if known == nil {
				known = scopesOf(sh.Frame)
			}
			gap.scope = known.around(sh.rows[i].right.Row)
		}
	}
	return sh
}

// scopeOfSelected names the function and the block of the selected op, if the snapshot has it.
func scopeOfSelected(f *Frame) string {
	if !f.small() {
		return ""
	}
	row, _ := f.Trace.Locate(f.State.Step, f.State.Op)
	return scopesOf(f).around(row)
}
