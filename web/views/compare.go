package views

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/irexplorer/irexplorer/snapshots"
)

// Comparison is the view of how this run differs from another.
type Comparison struct {
	*Frame
	Other    Side // with no Trace if there is none to compare with
	Diverged bool // the two differ, first at the step Here and at Other.Step
	Here     int
}

// A Side is one of two runs, with the step at which it parts from the other.
type Side struct {
	Session Session
	Trace   *snapshots.Trace
	Step    int
}

// View lays the comparison out.
func (c Comparison) View() View {
	if c.Other.Trace == nil {
		return View{body: nothingToCompare()}
	}
	sh := c.sheet()
	if !sh.virtual {
		sh.focus = 0 // where the runs part stands above the lines, and is to be seen first
	}
	return View{c.render(sh), sh.options(), sh}
}

// sheet is the diff from the other run's result to this one's. Their ops are unrelated, so it compares text.
func (c Comparison) sheet() *sheet {
	last := c.Trace.Len()
	before, after := c.Other.Trace.Text(c.Other.Trace.Len()), c.Trace.Text(last)
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines) // its own edits always apply

	var rows []snapshots.Row
	oldLine, newLine := 1, 1
	fold := func(count int) {
		if count > 0 {
			rows = append(rows, snapshots.Row{Kind: snapshots.Folded, Old: oldLine, New: newLine, Count: count})
			oldLine, newLine = oldLine+count, newLine+count
		}
	}
	for _, hunk := range unified.Hunks {
		fold(hunk.FromLine - oldLine)
		for _, l := range hunk.Lines {
			text := strings.TrimLeft(l.Content, " ")
			row := snapshots.Row{Old: oldLine, New: newLine, Depth: (len(l.Content) - len(text)) / 2, Text: strings.TrimSuffix(text, "\n")}
			switch l.Kind {
			case udiff.Delete:
				row.Kind, row.New = snapshots.Removed, 0
			case udiff.Insert:
				row.Kind, row.Old = snapshots.Added, 0
			}
			oldLine, newLine = oldLine+min(row.Old, 1), newLine+min(row.New, 1)
			rows = append(rows, row)
		}
	}
	fold(strings.Count(after, "\n") + 1 - newLine)

	s := c.State
	s.From, s.Step = -1, last
	return c.cut(newListing(rows, rowsOf(c.Trace, last), s, false), "")
}
