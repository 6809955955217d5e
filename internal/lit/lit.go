// Package lit reads the conventions of MLIR's test files: their commands, parts and expected diagnostics.
package lit

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// Marker is the line between the parts of a file.
const Marker = "// -----"

// A Part is one input within a file.
type Part struct {
	Text      string
	FirstLine int
}

// Split cuts a file at its markers. As for mlir-opt, one may stand anywhere in a line, but not before a 0 or last of
// all.
func Split(text, marker string) []Part {
	var parts []Part
	first := 1
	for start, from := 0, 0; ; {
		found := strings.Index(text[from:], marker)
		from += found + len(marker)
		if found < 0 || from == len(text) {
			return append(parts, Part{text[start:], first})
		}
		if text[from] != '0' {
			part := text[start : from-len(marker)]
			parts = append(parts, Part{part, first})
			start, first = from, first+strings.Count(part, "\n")
		}
	}
}

type expectation struct {
	severity     ir.Severity
	line, origin int // 0 for a diagnostic with no place; where the comment is
	text         string
	pattern      *regexp.Regexp
	met          bool
}

// Verify compares diagnostics with a part's expected-error, -warning, -remark and -note comments. It returns an error
// for each diagnostic that is unexpected and each expectation that is unmet; with onlyExpected, only for the latter.
func Verify(part Part, seen []*ir.Diagnostic, onlyExpected bool) (mismatches []*ir.Diagnostic) {
	expected, byLine := expectations(part), map[int][]*expectation{}
	for _, e := range expected {
		byLine[max(e.line, 0)] = append(byLine[max(e.line, 0)], e)
	}
	var check func(d *ir.Diagnostic)
	check = func(d *ir.Diagnostic) {
		severity := cmp.Or(d.Severity, ir.Error)
		i := slices.IndexFunc(byLine[d.Line], func(e *expectation) bool {
			return e.severity == severity && e.pattern != nil && e.pattern.MatchString(d.Message)
		})
		if i >= 0 {
			byLine[d.Line][i].met = true
		} else if !onlyExpected {
			mismatches = append(mismatches, &ir.Diagnostic{
				File: d.File, Line: d.Line, Column: d.Column,
				Message: "unexpected " + string(severity) + ": " + d.Message,
			})
		}
		for _, note := range d.Notes {
			check(note)
		}
	}
	for _, d := range seen {
		check(d)
	}
	for _, e := range expected {
		if !e.met {
			mismatches = append(mismatches, &ir.Diagnostic{
				Line: e.origin, Column: 1,
				Message: "expected " + string(e.severity) + " \"" + e.text + "\" was not produced",
			})
		}
	}
	return mismatches
}

func expectations(part Part) []*expectation {
	comment := regexp.MustCompile(
		`expected-(error|note|remark|warning)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$`)
	var all, below []*expectation
	line, lastPlain := part.FirstLine-1, 0
	for text := range strings.Lines(part.Text) {
		line++
		m := comment.FindStringSubmatch(text)
		if m == nil {
			for _, e := range below {
				e.line = line
			}
			below, lastPlain = nil, line
			continue
		}
		offset, _ := strconv.Atoi(m[3]) // 0 unless it is a number.
		e := &expectation{
			severity: ir.Severity(m[1]), line: line + offset, origin: line, text: m[4],
			pattern: compile(m[4], m[2] != ""),
		}
		switch all = append(all, e); m[3] {
		case "above":
			e.line = lastPlain
		case "below":
			below = append(below, e)
		case "unknown":
			e.line = 0
		}
	}
	return all
}

// compile matches text literally, except for {{expressions}} if they are allowed. A faulty one gives nil.
func compile(text string, withExpressions bool) *regexp.Regexp {
	var source strings.Builder
	for withExpressions && strings.Contains(text, "{{") {
		var literal, expression string
		literal, text, _ = strings.Cut(text, "{{")
		expression, text, _ = strings.Cut(text, "}}")
		source.WriteString(regexp.QuoteMeta(literal) + "(?:" + expression + ")")
	}
	pattern, _ := regexp.Compile(source.String() + regexp.QuoteMeta(text))
	return pattern
}
