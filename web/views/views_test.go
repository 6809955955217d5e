package views

import (
	"errors"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/a-h/templ"
	"pgregory.net/rapid"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/flow"
	"github.com/irexplorer/irexplorer/snapshots/lanes"
	"github.com/irexplorer/irexplorer/web/internal/reference"
)

// A scribe writes a Trace of one function by hand. Each line of its body is an op, named by its text.
type scribe struct {
	*snapshots.Builder
	lines map[string]snapshots.LineID
	ops   snapshots.OpID
}

func newScribe(header snapshots.Header, body ...string) *scribe {
	s := &scribe{Builder: snapshots.NewBuilder(header), lines: map[string]snapshots.LineID{}, ops: 1}
	last := s.Insert(0, snapshots.Line{Text: "func.func @f() {", Op: 1, Flags: snapshots.Head | snapshots.Opens})
	for _, text := range body {
		last = s.put(last, text)
	}
	s.Insert(last, snapshots.Line{Text: "}", Op: 1, Flags: snapshots.Closes | snapshots.Tail})
	s.EndInput(len(body) + 1)
	return s
}

func (s *scribe) put(after snapshots.LineID, text string) snapshots.LineID {
	s.ops++
	l := snapshots.Line{Text: text, Op: s.ops, Flags: snapshots.Head | snapshots.Tail}
	if strings.HasPrefix(text, "^") {
		l.Op, l.Flags = 1, snapshots.Label
	}
	s.lines[text] = s.Insert(after, l)
	return s.lines[text]
}

// rewrite puts some lines in the place of another.
func (s *scribe) rewrite(old string, texts ...string) {
	after := s.lines[old]
	s.Erase(after)
	for _, text := range texts {
		after = s.put(after, text)
	}
}

func frameOf(t *snapshots.Trace, query string) *Frame {
	values, _ := url.ParseQuery(query)
	return &Frame{Trace: t, State: ParseState(values, t, NewOutline)}
}

func listOf(t *snapshots.Trace, query string) StepList {
	f := frameOf(t, query)
	return StepList{Frame: f, Outline: NewOutline(f.State.Filter())}
}

func rendered(t *testing.T, component templ.Component) string {
	t.Helper()
	var page strings.Builder
	if err := component.Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestChangesAreMarkedWithinTheLine(t *testing.T) {
	tags := regexp.MustCompile(`</?span[^>]*>`)
	for _, c := range []struct{ line, other, want string }{
		{"%b = arith.addi %x, %c3 : i32", "%b = arith.addi %a, %c2 : i32", "%b = arith.addi [%x], [%c3] : i32"},
		{"cf.br ^bb1(%v : i32)", "cf.br ^bb1", "cf.br ^bb1[(%v : i32)]"},
		{"gpu.yield %e : vector<2xf32>", "gpu.yield %e : vector<64xf32>", "gpu.yield %e : [vector<2xf32>]"},
		{`"t.op"() {s = "né"}`, `"t.op"() {s = "nè"}`, `"t.op"() {s = ["né"]}`},
		{"return", "return", "return"},
	} {
		marked := strings.NewReplacer("<mark>", "[", "</mark>", "]").Replace(rendered(t, colored(c.line, c.other, "")))
		if got := html.UnescapeString(tags.ReplaceAllString(marked, "")); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestColouringKeepsEveryCharacter(t *testing.T) {
	tags := regexp.MustCompile(`</?(span|mark)[^>]*>`)
	text := rapid.StringOfN(rapid.RuneFrom([]rune(`%^@#!"\<>&-. /e1xif(é`)), 0, 30, -1)
	rapid.Check(t, func(r *rapid.T) {
		line := text.Draw(r, "line")
		bare := tags.ReplaceAllString(rendered(t, colored(line, text.Draw(r, "other"), text.Draw(r, "search"))), "")
		if strings.Contains(bare, "<") || html.UnescapeString(bare) != line {
			r.Fatalf("it became %q", bare)
		}
	})
}

// Whatever is folded, split or windowed, a listing must hold the two snapshots and nothing else.
func TestListingHoldsBothSnapshots(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		body := make([]string, rapid.IntRange(1, 120).Draw(r, "lines"))
		for i := range body {
			body[i] = fmt.Sprintf("%%v%d = t.op%d", i, i%3)
		}
		s := newScribe(snapshots.Header{}, body...)
		s.BeginPass("p", "p")
		for _, old := range rapid.SliceOfDistinct(rapid.SampledFrom(body), rapid.ID).Draw(r, "changed") {
			s.rewrite(old, []string{"%n = t.op1 " + old, old + " again"}[rapid.IntRange(0, 2).Draw(r, "kept"):]...)
		}
		s.EndStep(snapshots.Step{Name: "Rewrite"})

		w := frameOf(s.Trace(), "layout="+rapid.SampledFrom([]string{"", "split"}).Draw(r, "layout"))
		l, size := w.diffListing(true), rapid.IntRange(1, 40).Draw(r, "window")
		var before, after strings.Builder
		for offset := 0; offset < l.length(); offset += size {
			for _, e := range l.slice(offset, size) {
				if !l.split {
					e.left = e.right
				}
				if e.left.Old > 0 {
					before.WriteString(e.left.indented() + "\n")
				}
				if e.right.New > 0 {
					after.WriteString(e.right.indented() + "\n")
				}
			}
		}
		if before.String() != s.Trace().Text(0) || after.String() != s.Trace().Text(1) {
			r.Fatalf("the listing leads from\n%s\nto\n%s", &before, &after)
		}
	})
}

func TestGapsUnfoldTowardsTheChange(t *testing.T) {
	body := make([]string, 200)
	for i := range body {
		body[i] = fmt.Sprintf("%%v%d = t.op", i)
	}
	s := newScribe(snapshots.Header{}, body...)
	s.BeginPass("p", "p")
	s.rewrite(body[99])
	s.EndStep(snapshots.Step{Name: "Erase"})
	for query, want := range map[string][]int{
		"": {95, 96}, "expand=1": {55, 96}, "expand=1&expand=1&expand=1&expand=106": {56},
	} {
		var gaps []int
		for _, e := range diffSheet(frameOf(s.Trace(), query)).rows {
			if e.hidden > 0 {
				gaps = append(gaps, e.hidden)
			}
		}
		if !slices.Equal(gaps, want) {
			t.Errorf("with %q the gaps hide %v lines, want %v", query, gaps, want)
		}
	}
}

func TestOutline(t *testing.T) {
	s := newScribe(snapshots.Header{}, "%x = t.op")
	s.BeginPass("idle", "idle")
	s.BeginPass("busy", "busy")
	for _, step := range []snapshots.Step{
		{Name: "Dead", Kind: snapshots.KindDead}, {Name: "Dead", Kind: snapshots.KindDead},
		{Name: "Dead", Kind: snapshots.KindDead},
		{Name: "Cause", Kind: snapshots.KindPattern}, {Name: "Effect", Kind: snapshots.KindDead, Parent: 4},
		{Name: "Forward", Kind: snapshots.KindPromote, Group: "n"},
	} {
		step.Func = "@f"
		s.EndStep(step)
	}
	s.Finish(nil)

	for query, want := range map[string]string{
		"step=4":           "Input idle busy .@f ..3 tidy-up steps ..*Cause ..slot n ...Forward",
		"step=5":           "Input idle busy .@f ..3 tidy-up steps ..Cause ...*Effect ..slot n ...Forward",
		"step=5&shut=2":    "Input idle *busy",
		"step=0&filter=ff": "*Input busy .@f ..Effect",
	} {
		w := listOf(s.Trace(), query)
		var rows []string
		for _, b := range w.Outline.window(w.Trace, w.State, 100).rows {
			name := "Input"
			if b.kind != stepNode {
				name = w.groupName(b, w.Trace.Passes())
			} else if b.index > 0 {
				name = w.Trace.Step(int(b.index)).Name
			}
			if b.selected {
				name = "*" + name
			}
			rows = append(rows, strings.Repeat(".", b.level-1)+name)
		}
		if got := strings.Join(rows, " "); got != want {
			t.Errorf("with %s\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestGraphOfAnIrreducibleLoop(t *testing.T) {
	s := newScribe(snapshots.Header{},
		"cf.cond_br %c, ^a, ^b", "^a:", "cf.br ^b", "^b:", "%x = t.op", "cf.cond_br %c, ^a, ^exit", "^lost:",
		"cf.br ^exit", "^exit:", "return")
	s.BeginPass("p", "p")
	s.rewrite("%x = t.op")
	s.EndStep(snapshots.Step{Name: "Erase"})

	var got []string
	for _, b := range flow.Read(s.Trace(), nil, 0, 1, 0).Blocks {
		got = append(got, fmt.Sprint(b.Name, b.Successors, b.Dominator, b.Changed))
	}
	want := []string{"[1 2] -1 false", "^a[2] 0 false", "^b[1 4] 0 true", "^lost[4] -1 false", "^exit[] 2 false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `"'></script></template><img src=x>`
	s := newScribe(snapshots.Header{Name: markup, Source: markup, Pipeline: markup}, markup, "^"+markup)
	s.BeginPass(markup, markup)
	s.Describe(markup, markup)
	s.Warn(markup)
	s.rewrite(markup, "%x = t.op "+markup)
	notes := []snapshots.Note{
		{Kind: snapshots.NoteOutput, Data: markup}, {Kind: snapshots.NoteDiagnostics, Data: markup},
	}
	s.EndStep(snapshots.Step{
		Kind: markup, Name: markup, Op: markup, Value: markup, Func: markup, Group: markup, Notes: notes,
		Events: []snapshots.Event{{Kind: snapshots.OpReplaced, Op: 2, Other: s.ops}},
	})
	s.Finish(errors.New(markup))
	info := Session{
		ID: "a", Name: markup, Pipeline: markup, Compiler: markup, Origin: markup, Label: markup, Error: markup,
		Failed: true, Shared: true, Mine: true, Can: engine.Abilities{Apply: true, Without: true},
	}

	var export strings.Builder
	if err := Export(t.Context(), &export, s.Trace(), 1); err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{
		"export": export.String(),
		"home":   rendered(t, Home{Recent: []Session{info}, Draft: Draft{Name: markup, Pipeline: markup}}.Page()),
	}
	f := frameOf(s.Trace(),
		url.Values{"op": {"2"}, "q": {markup}, "filter": {markup}, "break": {markup}, "lines": {markup}}.Encode())
	f.Session = info
	values := []check.Value{{Name: markup, Line: 2, Lanes: []string{markup, markup}}}
	run := engine.Trial{Execution: check.Execution{Outcome: []string{markup}, Values: values, Output: markup}}
	held := lanes.Lanes{Size: 2, After: []lanes.Holding{{Value: markup, Type: markup, Spread: lanes.Uniform}}}
	attempts := []pass.Attempt{{Name: markup, Pass: markup, Summary: markup, Applies: true}, {Reason: markup}}
	side := engine.Side{Label: markup, Trace: s.Trace()}
	inspector := Inspector{
		Frame: f, Why: Why{f, &engine.Explanation{Attempts: attempts, Note: markup}},
		Verdict:   Verdict{Frame: f, Checks: engine.New(engine.Config{Passes: passes.Registry()}).Checks(s.Trace())},
		Reference: &reference.Catalog{},
	}
	for i, view := range []View{
		Diff(f), Module(f), Input(f), Graph(f, flow.Read(s.Trace(), nil, 0, 1, 0), ""), Events(f), Patterns(f),
		Script(f, nil),
		Comparison{Frame: f, Other: info, Result: engine.Comparison{
			Diverged: true, Step: 1, OtherStep: 1, Old: side, New: side, Results: s.Trace(),
			Patterns: []engine.PatternCount{{Name: markup}},
		}}.View(),
		Run{Frame: f, Trial: run}.View(), Lanes{Frame: f, Lanes: held, Values: values}.View(),
	} {
		w := &Workspace{Frame: f, View: view, List: listOf(s.Trace(), ""), Inspector: inspector}
		w.Forks = []Session{info, {ID: "b"}}
		pages[fmt.Sprint("view ", i)] = rendered(t, w.Page())
	}
	for name, page := range pages {
		if strings.Contains(page, "<img") || !strings.Contains(page, "&lt;img") {
			t.Errorf("the %s page does not show markup as text", name)
		}
	}
}

func TestALongPassShowsOnlyTheCurrentFunctionsSteps(t *testing.T) {
	s := newScribe(snapshots.Header{}, "%x = t.op")
	s.BeginPass("p", "p")
	for i := range 3 * longPass {
		s.EndStep(snapshots.Step{Name: "Rule", Kind: snapshots.KindPattern, Func: fmt.Sprint("@f", i/longPass)})
	}
	const groups = 5 // the input, the pass and its functions
	for query, want := range map[string]int{
		"step=0": groups, "step=70": groups + longPass, "step=70&filter=rule": groups + 3*longPass,
	} {
		w := listOf(s.Trace(), query)
		if got := w.Outline.window(w.Trace, w.State, 1).total; got != want {
			t.Errorf("with %s there are %d rows, want %d", query, got, want)
		}
	}
}

func TestAGapNamesTheBlockThatItEndsIn(t *testing.T) {
	body := make([]string, 100)
	for i := range body {
		body[i] = fmt.Sprintf("%%v%d = t.op", i)
	}
	body[50] = "^loop(%i: i32):"
	s := newScribe(snapshots.Header{}, body...)
	s.BeginPass("p", "p")
	s.rewrite(body[20], "t.early")
	s.rewrite(body[80], "t.late")
	s.EndStep(snapshots.Step{Name: "Rule"})

	var got []string
	for _, e := range diffSheet(frameOf(s.Trace(), "step=1")).rows {
		if e.hidden > 0 {
			got = append(got, e.scope)
		}
	}
	if want := []string{"@f", "@f ^loop", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChangesToTheAddress(t *testing.T) {
	s := newScribe(snapshots.Header{}, "%x = t.op")
	s.BeginPass("p", "p")
	for _, name := range []string{"A", "B", "A"} {
		s.EndStep(snapshots.Step{Name: name})
	}
	for _, c := range []struct{ query, changes, want string }{
		{"step=1&from=0&lines=R2&op=2&view=module", "move=1", "op=2&step=2&view=module"},
		{"step=1&view=input", "move=1 move=1 move=1", "step=3"},
		{"step=1&open=2", "filter=name:A move=1", "filter=name%3AA&step=3"},
		{"step=1&hit=2", "q=x", "q=x&step=1&view=module"},
		{"lines=R2&view=module", "view=input", "view=input"},
		{"arg=1&arg=2&world=w", "fn=g", "fn=g"},
		{"step=2&rows=9&around=4", "", "step=2"},
	} {
		changes := url.Values{"set": strings.Fields(c.changes)}
		if got := frameOf(s.Trace(), c.query+"&"+changes.Encode()).State.query.Encode(); got != c.want {
			t.Errorf("%s with %s is %s, want %s", c.query, c.changes, got, c.want)
		}
	}
}

func TestOpLabel(t *testing.T) {
	for line, want := range map[string]string{
		"llvm.func internal @same(%arg0: i32) {":     "llvm.func internal @same",
		"%r = call @f(%x) : (i32) -> i32":            "%r = call @f",
		"%g = memref.get_global @g : memref<i32>":    "%g = memref.get_global @g",
		"%s = arith.addi %a, %b {callee = @f} : i32": "%s = arith.addi",
		"": "",
	} {
		if got := opLabel(line); got != want {
			t.Errorf("%q is labelled %q, want %q", line, got, want)
		}
	}
}

func TestOnlyTheExplorersOwnFlagsAreReworded(t *testing.T) {
	const others = "note: pass --compiler-version (--verbose), or try --canonicalize"
	got := WithoutFlags("past the limit (--max-steps); run your own compiler (--compiler)\n" + others)
	want := "past the limit (the server's max-steps setting); run your own compiler (the server's compiler setting)\n"
	if got != want+others {
		t.Errorf("got %q", got)
	}
}
