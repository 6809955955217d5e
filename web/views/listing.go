package views

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/syntax"
	"github.com/irexplorer/irexplorer/snapshots"
)

const (
	contextLines = 5
	shortModule  = 48  // lines up to which a diff folds nothing
	shortestGap  = 4   // fewer unchanged lines than this are shown
	unfoldLines  = 40  // revealed at each end of a gap by one click
	longListing  = 600 // rows past which a listing is virtual
)

// A line is a row of IR with what the view says about it.
type line struct {
	snapshots.Row
	counterpart string // the text that it replaced, or that replaced it, at its own depth
	partner     int    // that line's number on the other side of the diff, or 0
	remark      string // shown at its right
}

func (l line) absent() bool { return l.Old == 0 && l.New == 0 }

// key names the line in a link: R and its new number, or L and its old one if it is gone.
func (l line) key() string {
	if l.New == 0 {
		return "L" + strconv.Itoa(l.Old)
	}
	return "R" + strconv.Itoa(l.New)
}

func (l line) indented() string { return strings.Repeat("  ", l.Depth) + l.Text }

// deepestHang is the last depth for which the stylesheet indents the rest of a wrapped line.
const deepestHang = 8

func (l line) depth() int {
	return min(l.Depth+syntax.Span(l.Text, func(c byte) bool { return c == ' ' })/2, deepestHang)
}

// An entry is a row of a listing. Side by side it has both lines, and otherwise only the right one.
type entry struct {
	left, right line
	hidden      int    // if it is a gap, the number of lines in it
	gapKey      string // what the expand parameter calls the gap
	scope       string // the function and the block in which the gap ends
	span        int    // if it stands for unchanged lines that are fetched only when in view, their number
	selected    bool
}

func (e entry) height() int { return max(e.span, 1) }

// A listing is IR or a diff, of any length. Unchanged stretches cost nothing until a window shows them.
type listing struct {
	entries []entry
	split   bool
	fetch   func(offset, limit int) []snapshots.Row // unchanged lines, by their place on the new side
}

func rowsOf(t *snapshots.Trace, step int) func(offset, limit int) []snapshots.Row {
	return func(offset, limit int) []snapshots.Row {
		rows, _ := t.Rows(step, offset, limit)
		return rows
	}
}

// newListing lays out a diff. If whole is set it leaves no gap.
func newListing(rows []snapshots.Row, fetch func(offset, limit int) []snapshots.Row, s State, whole bool) listing {
	lines := pairLines(rows)
	length := 0
	for _, row := range rows {
		length += max(row.Count, 1)
	}
	l := listing{split: s.split() && s.From != s.Step, fetch: fetch}
	for i := 0; i < len(lines); {
		end := i + 1
		switch first := lines[i]; first.Kind {
		case snapshots.Folded:
			l.addGap(first.Row, s.query["expand"], whole || length <= shortModule, i > 0, end < len(lines))
		case snapshots.Context:
			l.entries = append(l.entries, entry{left: first, right: first})
		default:
			for end < len(lines) && isChange(lines[end].Kind) {
				end++
			}
			l.addHunk(lines[i:end])
		}
		i = end
	}
	return l
}

func isChange(kind snapshots.RowKind) bool {
	return kind != snapshots.Context && kind != snapshots.Folded
}

// addGap adds unchanged lines. Each time that the user expanded them, more show beside the changes above and below.
func (l *listing) addGap(gap snapshots.Row, expanded []string, whole, changeAbove, changeBelow bool) {
	key, top, bottom := strconv.Itoa(gap.New), 0, 0
	for _, k := range expanded {
		if k == key && (changeAbove || !changeBelow) {
			top += unfoldLines
		}
		if k == key && changeBelow {
			bottom += unfoldLines
		}
	}
	span := func(skip, count int) {
		if count > 0 {
			first := line{Row: snapshots.Row{Old: gap.Old + skip, New: gap.New + skip}}
			l.entries = append(l.entries, entry{right: first, span: count})
		}
	}
	hidden := gap.Count - top - bottom
	if whole || hidden < shortestGap {
		span(0, gap.Count)
		return
	}
	span(0, top)
	l.entries = append(l.entries, entry{hidden: hidden, gapKey: key})
	span(gap.Count-bottom, bottom)
}

// addHunk adds adjacent changed lines. Side by side, a line is level with its counterpart where their order allows.
func (l *listing) addHunk(hunk []line) {
	var removed, added []line
	for _, changed := range hunk {
		switch {
		case !l.split:
			l.entries = append(l.entries, entry{right: changed})
		case changed.New == 0:
			removed = append(removed, changed)
		default:
			added = append(added, changed)
		}
	}
	for len(removed) > 0 || len(added) > 0 {
		takeLeft, takeRight := len(removed) > 0, len(added) > 0
		if takeLeft && takeRight {
			leftWaits := removed[0].partner > added[0].New && removed[0].partner <= added[len(added)-1].New
			rightWaits := added[0].partner > removed[0].Old && added[0].partner <= removed[len(removed)-1].Old
			takeLeft, takeRight = !leftWaits || rightWaits, !rightWaits
		}
		var e entry
		if takeLeft {
			e.left, removed = removed[0], removed[1:]
		}
		if takeRight {
			e.right, added = added[0], added[1:]
		}
		l.entries = append(l.entries, e)
	}
}

// pairLines finds for each added line the removed one that it is a new version of: that of the same
// op, or failing that one in its hunk that defines the same value or, last, has the same op name.
func pairLines(rows []snapshots.Row) []line {
	type likeness struct {
		op    snapshots.OpID
		flags snapshots.LineFlags
		hunk  int
		word  string
	}
	const role = snapshots.Head | snapshots.Label | snapshots.Closes
	measures := []func(row snapshots.Row, hunk int) (likeness, bool){
		func(row snapshots.Row, _ int) (likeness, bool) {
			return likeness{op: row.Op, flags: row.Flags & role}, row.Op != 0 && row.Flags&snapshots.Label == 0
		},
		func(row snapshots.Row, hunk int) (likeness, bool) {
			if row.Text == "" {
				return likeness{}, false
			}
			n, _ := syntax.Next(row.Text)
			return likeness{hunk: hunk, word: row.Text[:n]}, true
		},
		func(row snapshots.Row, hunk int) (likeness, bool) {
			name := syntax.OpName(row.Text)
			return likeness{hunk: hunk, word: name}, name != ""
		},
	}

	lines := lists.Map(rows, func(row snapshots.Row) line { return line{Row: row} })
	for _, measure := range measures {
		waiting := map[likeness][]int{}
		for _, wantRemoved := range []bool{true, false} {
			hunk := 0
			for i := range lines {
				l := &lines[i]
				if !isChange(l.Kind) {
					hunk = i + 1
				}
				if !isChange(l.Kind) || l.partner != 0 || (l.New == 0) != wantRemoved {
					continue
				}
				if key, ok := measure(l.Row, hunk); ok && wantRemoved {
					waiting[key] = append(waiting[key], i)
				} else if queue := waiting[key]; ok && len(queue) > 0 {
					pair(&lines[queue[0]], l)
					waiting[key] = queue[1:]
				}
			}
		}
	}
	return lines
}

func pair(removed, added *line) {
	removed.partner, removed.counterpart = added.New, strings.Repeat("  ", removed.Depth)+added.Text
	added.partner, added.counterpart = removed.Old, strings.Repeat("  ", added.Depth)+removed.Text
	if added.Kind == snapshots.MovedTo && added.Flags&snapshots.Head != 0 {
		removed.remark = "moved to line " + strconv.Itoa(added.New)
		added.remark = "moved from line " + strconv.Itoa(removed.Old)
	}
}

func (l listing) length() int {
	n := 0
	for _, e := range l.entries {
		n += e.height()
	}
	return n
}

// find returns the first row whose entry passes the test, which also says how far into a span that row is.
func (l listing) find(test func(entry) (within int, ok bool)) (int, bool) {
	row := 0
	for _, e := range l.entries {
		if within, ok := test(e); ok {
			return row + within, true
		}
		row += e.height()
	}
	return 0, false
}

func (l listing) firstChange() (int, bool) {
	return l.find(func(e entry) (int, bool) { return 0, isChange(e.left.Kind) || isChange(e.right.Kind) })
}

// changeWith returns the first row that adds or removes a line with some text.
func (l listing) changeWith(text string) (int, bool) {
	has := func(l line) bool { return isChange(l.Kind) && strings.Contains(l.Text, text) }
	return l.find(func(e entry) (int, bool) { return 0, text != "" && (has(e.left) || has(e.right)) })
}

// rowOf returns the row of the line with a key.
func (l listing) rowOf(key string) (int, bool) {
	number, err := strconv.Atoi(strings.TrimLeft(key, "LR"))
	if err != nil || number < 1 {
		return 0, false
	}
	return l.find(func(e entry) (int, bool) {
		if key[0] == 'L' {
			return 0, e.left.Old == number && e.left.New == 0 || e.right.Old == number && e.right.New == 0
		}
		within := number - e.right.New
		return within, e.right.New > 0 && within >= 0 && within < e.height()
	})
}

// selection returns the first and last row of a range of lines such as R4-R9.
func (l listing) selection(lines string) (first, last int, ok bool) {
	from, to, _ := strings.Cut(lines, "-")
	first, ok = l.rowOf(from)
	last, found := l.rowOf(cmp.Or(to, from))
	return min(first, last), max(first, last), ok && found
}

// slice returns at most limit rows after skipping offset, with every span among them filled in.
func (l listing) slice(offset, limit int) []entry {
	var rows []entry
	for _, e := range l.entries {
		switch {
		case len(rows) >= limit:
			return rows
		case offset >= e.height():
			offset -= e.height()
		case e.span == 0:
			rows = append(rows, e)
		default:
			for _, row := range l.fetch(e.right.New-1+offset, min(e.span-offset, limit-len(rows))) {
				row.Old = row.New + e.right.Old - e.right.New
				rows = append(rows, entry{left: line{Row: row}, right: line{Row: row}})
			}
			offset = 0
		}
	}
	return slices.Clip(rows)
}
