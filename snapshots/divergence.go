package snapshots

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
)

// Divergence reads two traces on from a snapshot of each, and returns the first steps at which they differ, in what
// they are or in the text that they leave. The names of values and blocks, and locations, are no difference. One past a
// trace's last step means that it has ended.
func Divergence(a, b *Trace, fromA, fromB int) (stepA, stepB int, found bool) {
	namesA, namesB := newRenamer(), newRenamer()
	if fromA > a.Len() || fromB > b.Len() || !slices.Equal(namesA.snapshot(a, fromA), namesB.snapshot(b, fromB)) {
		return fromA, fromB, true
	}
	x, y := a.view(), b.view()
	stepA, stepB, found = FirstOtherRule(a, b, fromA, fromB)
	for n, m := fromA+1, fromB+1; n <= x.lastStep() && m <= y.lastStep() && n != stepA; n, m = n+1, m+1 {
		s, u := x.step(n), y.step(m)
		namesA.scope, namesB.scope = s.Func, u.Func
		if s.Kind != KindPass && slices.Equal(namesA.edits(&x, n), namesB.edits(&y, m)) {
			continue
		}
		// Different edits may still come to the same text, which is dearer to compare.
		namesA, namesB = newRenamer(), newRenamer()
		if !slices.Equal(namesA.snapshot(a, n), namesB.snapshot(b, m)) {
			return n, m, true
		}
	}
	return stepA, stepB, found
}

// FirstOtherRule is [Divergence] by what the steps are alone, for traces whose text cannot agree.
func FirstOtherRule(a, b *Trace, fromA, fromB int) (stepA, stepB int, found bool) {
	x, y := a.view(), b.view()
	for n, m := fromA+1, fromB+1; n <= x.lastStep() || m <= y.lastStep(); n, m = n+1, m+1 {
		if n > x.lastStep() || m > y.lastStep() {
			return n, m, true
		}
		if s, u := x.step(n), y.step(m); s.Kind != u.Kind || s.Name != u.Name || s.Op != u.Op || s.Func != u.Func {
			return n, m, true
		}
	}
	return 0, 0, false
}

// SameText reports whether a snapshot of one trace and one of another differ in names at most.
func SameText(a, b *Trace, stepA, stepB int) bool {
	return slices.Equal(newRenamer().snapshot(a, stepA), newRenamer().snapshot(b, stepB))
}

// A renamer numbers the names of each function in the order in which it first meets them.
type renamer struct {
	scope   string // the function's symbol
	numbers map[[2]string]int
}

func newRenamer() *renamer { return &renamer{numbers: map[[2]string]int{}} }

var (
	definedSymbol = lazy.Regexp(`^[\w.]+(?: \w+)* (@[^\s(]+)`)
	stringOrParen = lazy.Regexp(`"(?:[^"\\]|\\.)*"| loc\(|[()]`)
	locationAlias = lazy.Regexp(`^#[\w$.]+ = loc\(`)
	stringOrName  = lazy.Regexp(`"(?:[^"\\]|\\.)*"|[%^][\w$.-]+`)
)

func (r *renamer) snapshot(t *Trace, n int) []string {
	rows, _ := t.Rows(n, 0, math.MaxInt)
	var lines []string
	for _, row := range rows {
		if row.Flags&Opens != 0 {
			if symbol := definedSymbol().FindStringSubmatch(row.Text); symbol != nil {
				r.scope = symbol[1]
			}
		}
		if line := r.line(row.Text); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// edits lists what a step erased, and then each line that it inserted behind the one before it.
func (r *renamer) edits(j *journal, n int) []string {
	before, at := j.bounds(n)
	var edits []string
	for _, id := range j.erasedBy(n) {
		edits = append(edits, "-"+r.line(j.lineText(id)))
	}
	for id := LineID(before.linesEnd) + 1; id <= LineID(at.linesEnd); id++ {
		if after := j.record(id).after; after != 0 {
			edits = append(edits, " "+r.line(j.lineText(after)))
		}
		edits = append(edits, "+"+r.line(j.lineText(id)))
	}
	return edits
}

func (r *renamer) line(text string) string {
	return stringOrName().ReplaceAllStringFunc(WithoutLocations(text), func(word string) string {
		if word[0] == '"' {
			return word
		}
		key := [2]string{r.scope, word}
		if _, known := r.numbers[key]; !known {
			r.numbers[key] = len(r.numbers)
		}
		return word[:1] + strconv.Itoa(r.numbers[key])
	})
}

// WithoutLocations returns a line of MLIR without its loc(...), or "" if it only defines an alias for one.
func WithoutLocations(line string) string {
	if !strings.Contains(line, " loc(") {
		return line
	}
	if locationAlias().MatchString(line) {
		return ""
	}
	var kept strings.Builder
	from, depth := 0, 0
	for _, at := range stringOrParen().FindAllStringIndex(line, -1) {
		switch token := line[at[0]:at[1]]; {
		case depth == 0 && token == " loc(":
			kept.WriteString(line[from:at[0]])
			from, depth = len(line), 1
		case depth > 0 && token == ")":
			if depth--; depth == 0 {
				from = at[1]
			}
		case depth > 0 && token[0] != '"':
			depth++
		}
	}
	return kept.String() + line[from:]
}
