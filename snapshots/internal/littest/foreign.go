package littest

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/snapshots"
)

var (
	results      = lazy.Regexp(`^%[^=(]* = `)
	resultNumber = lazy.Regexp(`(%[\w$.-]+)#\d+`)
	// An alias has no dot in its name, and no brackets after it.
	aliasOrString = lazy.Regexp(`"(?:[^"\\]|\\.)*"|[#!][\w$.-]+<?`)
)

const anyText = "\x00"

// ofAnotherCompiler returns a test of a step's whole pass. That compiler is not at hand, so the test expects what the
// trace shows, whatever values and blocks are called, and has aliases spelled out.
func ofAnotherCompiler(trace *snapshots.Trace, step snapshots.Step) (string, error) {
	stage := trace.Passes()[step.Pass]
	if trace.Step(stage.Last).Kind == snapshots.KindFailure {
		return "", errors.New(stage.Name + " fails, so there is no result to check")
	}
	var expected strings.Builder
	for _, row := range rowsToCheck(trace, stage, step.Func) {
		text := results().ReplaceAllString(strings.TrimSpace(row.Text), "%r = ")
		text = resultNumber().ReplaceAllString(text, "$1")
		text = aliasOrString().ReplaceAllStringFunc(text, func(word string) string {
			if strings.ContainsAny(word, `".<`) {
				return word
			}
			return anyText
		})
		expected.WriteString(strings.Repeat("  ", row.Depth) + text + "\n")
	}
	checks := checkLines(trace.Unfold(expected.String()), false)
	for i, check := range checks {
		checks[i] = strings.ReplaceAll(check, anyText, "{{.+}}")
	}
	program := cmp.Or(trace.Header().Producer, "mlir-opt")
	if strings.ContainsFunc(program, func(c rune) bool { return !strings.ContainsRune(plainName, c) }) {
		program = litQuote(program)
	}
	about := []string{"Checks what " + stage.Name + " does."}
	command := program + " %s --mlir-print-local-scope"
	return litFile(command, about, stage.Text, trace.Text(stage.First-1), checks), nil
}

const plainName = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-"

// rowsToCheck returns the op that a pass ran on, as it left it. The test runs a nested pass on that op's siblings
// too, which in the trace have their turns at other times.
func rowsToCheck(trace *snapshots.Trace, stage snapshots.Pass, function string) []snapshots.Row {
	rows, _ := trace.Rows(stage.Last, 0, math.MaxInt)
	nesting, _, _ := strings.Cut(stage.Text, "{")
	depth := strings.Count(nesting, "(")
	start := slices.IndexFunc(rows, func(row snapshots.Row) bool {
		return row.Flags&snapshots.Opens != 0 && row.Depth >= depth && symbolName().FindString(row.Text) == function
	})
	if depth == 0 && start >= 0 && function != "" && !trace.Header().ByIdentity {
		depth = rows[start].Depth // a log does not tell the nesting
	}
	for _, row := range trace.Diff(stage.First-1, stage.Last, 1) {
		if row.Kind != snapshots.Folded && row.New > 0 && row.Depth > depth {
			start = row.New - 1
			break
		}
	}
	for start >= 0 && (rows[start].Depth > depth || rows[start].Flags&snapshots.Head == 0) {
		start--
	}
	if start < 0 {
		start = slices.IndexFunc(rows, func(row snapshots.Row) bool { return row.Op != 0 })
	}
	if start < 0 {
		return nil
	}
	length := slices.IndexFunc(rows[start:], func(row snapshots.Row) bool {
		return row.Op == rows[start].Op && row.Flags&snapshots.Tail != 0
	})
	return rows[start : start+max(length, 0)+1]
}
