package snapshots

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// sample records a hoist, a replacement and an edit. The committed fixture was written from it.
func sample() *Trace {
	b := NewBuilder(Header{Name: `a "b".mlir`, Source: "source", Pipeline: "licm,canonicalize", Producer: "explorer"})
	const whole = Head | Tail
	alias := b.Insert(0, Line{Text: `#loc = loc("x":1:1)`, Flags: LocationOnly})
	loop := b.Insert(alias, Line{Text: "loop {", Op: 1, Flags: Head | Opens, Loc: Location{Line: 1, Column: 1}})
	label := b.Insert(loop, Line{Text: "^bb0:", Op: 1, Flags: Label})
	add := b.Insert(label, Line{Text: "%a = add", Op: 2, Flags: whole, Loc: Location{Line: 3, Column: 3}})
	use := b.Insert(add, Line{Text: "use %a", Op: 3, Flags: whole, Loc: Location{Line: 4, Column: 3, Text: "#loc"}})
	b.Insert(use, Line{Text: "}", Op: 1, Flags: Closes | Tail})
	b.EndInput(3)

	b.BeginPass("licm", "licm")
	b.Erase(add)
	add = b.Insert(alias, Line{Text: "%a = add", Op: 2, Flags: whole | Moved, Loc: Location{Line: 3, Column: 3}})
	b.EndStep(Step{
		Kind: KindHoist, Name: "hoist", Op: "add", OpID: 2, Value: "%a", Func: "@f", Ops: 3,
		Events: []Event{{Kind: OpMoved, Op: 2}},
	})
	b.BeginPass("cse", "cse")
	b.BeginPass("canonicalize", "canonicalize{top-down=false}")
	b.Describe("AddToShift", "An addition becomes a shift.")
	b.Erase(add)
	shift := b.Insert(add, Line{Text: "%a = shift", Op: 4, Flags: whole})
	b.EndStep(Step{
		Kind: KindPattern, Name: "AddToShift", OpID: 2, Ops: 3, Events: []Event{{OpReplaced, 2, 4}},
		Notes: []Note{{"output", "\xff"}},
	})
	b.Erase(shift)
	b.Insert(shift, Line{Text: "%a = shift exact", Op: 4, Flags: whole})
	b.EndStep(Step{Kind: KindFold, Name: "fold", OpID: 4, Group: "x", Parent: 2, Ops: 3, Dump: "exact\n"})
	b.Warn("careful")
	b.Insert(0, Line{Text: "of a step that never ends"})
	b.Finish(fmt.Errorf("pass: %w", &Failure{Message: "no", Line: 2, Column: 5}))
	return b.Trace()
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func checkSample(t *testing.T, tr *Trace) {
	t.Helper()
	equal(t, "header", tr.Header(),
		Header{Name: `a "b".mlir`, Source: "source", Pipeline: "licm,canonicalize", Producer: "explorer"})
	equal(t, "status", tr.Status(), Status{
		Steps: 3, HasInput: true, Done: true, Failure: &Failure{"pass: no", 2, 5}, Warnings: []string{"careful"},
	})
	equal(t, "passes", tr.Passes(),
		[]Pass{{"licm", "licm", 1, 1}, {"cse", "cse", 2, 1}, {"canonicalize", "canonicalize{top-down=false}", 2, 3}})
	equal(t, "input", tr.TextWithLocations(0), `#loc = loc("x":1:1)
loop {
^bb0:
  %a = add loc("a \22b\22.mlir":3:3)
  use %a loc(#loc)
} loc(unknown)
`)
	equal(t, "output", tr.Text(3), "%a = shift exact\nloop {\n^bb0:\n  use %a\n}\n")
	equal(t, "steps", slices.Collect(tr.Steps(0, 9)), []Step{
		{
			Index: 1, PassName: "licm", Changed: true, Kind: KindHoist, Name: "hoist", Op: "add", OpID: 2, Value: "%a",
			Func: "@f", Ops: 3, Events: []Event{{Kind: OpMoved, Op: 2}},
		},
		{
			Index: 2, Pass: 2, PassName: "canonicalize", Changed: true, Kind: KindPattern, Name: "AddToShift", OpID: 2,
			Ops: 3, Events: []Event{{OpReplaced, 2, 4}}, Notes: []Note{{"output", "\xff"}},
		},
		{
			Index: 3, Pass: 2, PassName: "canonicalize", Changed: true, Kind: KindFold, Name: "fold", OpID: 4,
			Group: "x", Parent: 2, Ops: 3, Dump: "exact\n",
		},
	})
	equal(t, "summary", tr.Summary("AddToShift"), "An addition becomes a shift.")
}

func TestBuilder(t *testing.T) { checkSample(t, sample()) }

func TestDiffShowsMoves(t *testing.T) {
	kinds := func(from, to int) (kinds []RowKind) {
		for _, r := range sample().Diff(from, to, 0) {
			kinds = append(kinds, r.Kind)
		}
		return kinds
	}
	equal(t, "forwards", kinds(0, 1), []RowKind{MovedTo, Folded, MovedFrom, Folded})
	equal(t, "backwards", kinds(1, 0), []RowKind{MovedFrom, Folded, MovedTo, Folded})
	equal(t, "replaced", kinds(1, 2), []RowKind{Removed, Added, Folded})
	equal(t, "unified", sample().Unified(0, 1, 0),
		"--- step 0\n+++ step 1\n@@ -0,0 +1,1 @@\n+%a = add\n@@ -3,1 +3,0 @@\n-  %a = add\n")
}

func TestLineMadeAgainIsNoChange(t *testing.T) {
	b := NewBuilder(Header{})
	old := b.Insert(0, Line{Text: "a", Op: 1})
	b.EndInput(1)
	b.Erase(old)
	b.Insert(0, Line{Text: "a", Op: 2})
	b.EndStep(Step{})
	equal(t, "diff", b.Trace().Unified(0, 1, 3), "")
}

func TestHistory(t *testing.T) {
	tr := sample()
	equal(t, "of the input's op", tr.History(tr.OpAtInputLine(3)), History{Op: 2, InputLine: 3, Changes: []Change{
		{0, ChangeMade, 0, "%a = add"}, {1, ChangeMoved, 0, "%a = add"}, {2, ChangeReplacedBy, 4, "%a = add"},
		{2, ChangeErased, 0, "%a = add"},
	}})
	equal(t, "of its replacement", tr.History(4),
		History{Op: 4, InputLine: 3, Ancestors: []Ancestor{{2, 0, "%a = add"}}, Changes: []Change{
			{2, ChangeMade, 0, "%a = shift"}, {2, ChangeReplaces, 2, "%a = shift"},
			{3, ChangeModified, 0, "%a = shift exact"},
		}})
}

func TestWindowsAndSearch(t *testing.T) {
	tr := sample()
	use := Row{Old: 4, New: 4, Depth: 1, Text: "use %a", Op: 3, Flags: Head | Tail}
	rows, total := tr.Rows(2, 3, 1)
	equal(t, "window", rows, []Row{use})
	equal(t, "lines", total, 5)
	row, _ := tr.Locate(2, 3)
	equal(t, "located", row, use)
	rows, total = tr.Search(2, "%a", 1)
	equal(t, "hits", []int{len(rows), total, rows[0].Birth}, []int{1, 2, 2})
	equal(t, "steps", tr.SearchSteps("shift"), []int{2, 3})
}

func TestDivergence(t *testing.T) {
	// inserting takes a step for each text.
	inserting := func(texts ...string) *Trace {
		b := NewBuilder(Header{})
		b.EndInput(0)
		for _, text := range texts {
			b.Insert(0, Line{Text: text})
			b.EndStep(Step{Name: "Insert"})
		}
		return b.Trace()
	}
	for _, c := range []struct {
		what  string
		other *Trace
		step  int
		found bool
	}{
		{"a copy", inserting("%a = a", "b %a"), 0, false},
		{"other names", inserting("%0 = a", "b %0"), 0, false},
		{"another operand", inserting("%a = a", "b %b"), 2, true},
		{"another edit", inserting("%a = a", "c %a"), 2, true},
		{"a longer run", inserting("%a = a", "b %a", "c"), 3, true},
		{"another input", sample(), 0, true},
	} {
		step, _, found := Divergence(inserting("%a = a", "b %a"), c.other, 0, 0)
		equal(t, c.what, []any{step, found}, []any{c.step, c.found})
	}
}

// randomTrace edits lines at random, and returns each snapshot as a plain list of lines would have it.
func randomTrace(b *Builder, seed uint64, lines, steps int, keep bool) (texts [][]string) {
	random := rand.New(rand.NewPCG(seed, 0))
	var ids []LineID
	for step := range steps + 1 {
		edits := random.IntN(4)
		if step == 0 {
			edits = lines
		}
		for range edits {
			at := len(ids)
			if step > 0 {
				at = random.IntN(len(ids) + 1)
			}
			if at < len(ids) && random.IntN(2) == 0 {
				b.Erase(ids[at])
				ids = slices.Delete(ids, at, at+1)
				continue
			}
			after := LineID(0)
			if at > 0 {
				after = ids[at-1]
			}
			ids = slices.Insert(ids, at, b.Insert(after,
				Line{Text: fmt.Sprint("op", random.IntN(6)), Op: OpID(random.IntN(lines) + 1), Flags: Head}))
		}
		if step == 0 {
			b.EndInput(len(ids))
		} else {
			b.EndStep(Step{Ops: len(ids)})
		}
		if keep {
			text := []string{}
			for _, id := range ids {
				text = append(text, b.Line(id).Text)
			}
			texts = append(texts, text)
		}
	}
	b.Finish(nil)
	return texts
}

func TestDiffsLeadFromOneSnapshotToTheOther(t *testing.T) {
	for seed := range uint64(20) {
		b := NewBuilder(Header{})
		texts := randomTrace(b, seed, 15, 20, true)
		tr := roundTrip(t, b.Trace())
		for from := range texts {
			equal(t, "snapshot", strings.Fields(tr.Text(from)), texts[from])
			for to := range texts {
				before, after := []string{}, []string{}
				for _, r := range tr.Diff(from, to, (from+to)%4-1) {
					if r.Kind == Folded {
						before = append(before, texts[to][r.New-1:][:r.Count]...)
						after = append(after, texts[from][r.Old-1:][:r.Count]...)
						continue
					}
					if r.Old > 0 {
						before = append(before, r.Text)
						equal(t, "old line number", r.Old, len(before))
					}
					if r.New > 0 {
						after = append(after, r.Text)
						equal(t, "new line number", r.New, len(after))
					}
				}
				equal(t, "old side", before, texts[from])
				equal(t, "new side", after, texts[to])
			}
		}
	}
}

func TestReadersSeeWholeSteps(t *testing.T) {
	b := NewBuilder(Header{})
	tr := b.Trace()
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for n := range 300 {
				for status := tr.Status(); !status.HasInput || status.Steps < n; status = tr.Status() {
					runtime.Gosched()
				}
				_, lines := tr.Rows(n, 0, 0)
				equal(t, "lines", lines, tr.Step(n).Ops)
			}
		})
	}
	randomTrace(b, 1, 50, 300, false)
	readers.Wait()
}

func BenchmarkHalfAMillionLines(b *testing.B) {
	builder := NewBuilder(Header{})
	const lines, steps = 200_000, 300_000
	random := rand.New(rand.NewPCG(1, 0))
	ids := make([]LineID, lines+1)
	line := func(op int) Line {
		return Line{
			Text: fmt.Sprintf("%%%d = arith.addi %%%d, %%c : i32", op, random.IntN(lines)), Op: OpID(op),
			Flags: Head | Tail,
		}
	}
	for op := 1; op <= lines; op++ {
		ids[op] = builder.Insert(ids[op-1], line(op))
	}
	builder.EndInput(lines)
	for range steps {
		op := random.IntN(lines) + 1
		builder.Erase(ids[op])
		ids[op] = builder.Insert(ids[op], line(op))
		builder.EndStep(Step{Kind: KindFold, OpID: OpID(op), Events: []Event{{Kind: OpModified, Op: OpID(op)}}})
	}
	tr := builder.Trace()
	tr.Diff(0, steps, 3)
	file := stored(b, tr)
	for name, do := range map[string]func(){
		"diff":    func() { n := random.IntN(steps); tr.Diff(n, n+1, 3) },
		"history": func() { tr.History(OpID(random.IntN(lines) + 1)) },
		"write":   func() { stored(b, tr) },
		"open":    func() { loaded(b, file).Diff(0, 1, 3) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				do()
			}
		})
	}
}
