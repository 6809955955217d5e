package views

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// Comparison is the view of how this run, the new one, differs from another.
type Comparison struct {
	*Frame
	Other  Session // with no ID if there is none to compare with
	Result engine.Comparison
	Error  string
}

// Labels names the other run and this one: by their files if those differ, and otherwise by how they came about.
func (c Comparison) Labels() [2]string {
	label := func(s Session) string {
		if s.Label == "" && c.Other.Name != c.Session.Name {
			return s.fileName()
		}
		return forkLabel(s)
	}
	return [2]string{label(c.Other), label(c.Session)}
}

// View lays the comparison out.
func (c Comparison) View() View {
	if c.Other.ID == "" || c.Error != "" {
		const advice = "Pick Compare in the list of forks, or drop two traces or logs on the page at once."
		return View{body: empty("Nothing to compare with", cmp.Or(c.Error, advice))}
	}
	if c.Result.Results == nil {
		return View{body: c.render(nil)}
	}
	// The ops of this diff belong to neither run, so its lines lead to none.
	withoutOps := func(rows []snapshots.Row) []snapshots.Row {
		rows = slices.Clone(rows)
		for i := range rows {
			rows[i].Op = 0
		}
		return rows
	}
	results, s := c.Result.Results, c.State
	s.From, s.Step = 0, 1
	fetch := func(offset, limit int) []snapshots.Row { return withoutOps(rowsOf(results, 1)(offset, limit)) }
	sh := c.cut(newListing(withoutOps(results.Diff(0, 1, contextLines)), fetch, s, false), "")
	if !sh.virtual && s.get("lines") == "" {
		sh.focus = 0 // where the runs part stands above the lines, and is to be seen first
	}
	return View{c.render(sh), sh.options(), sh}
}
