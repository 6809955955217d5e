package external

import (
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/irexplorer/irexplorer/snapshots"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func logged(title, ir string) string {
	return "// -----// IR Dump " + title + " //----- //\n" + ir + "\n"
}

func imported(t *testing.T, log string) *snapshots.Trace {
	t.Helper()
	b := snapshots.NewBuilder(snapshots.Header{})
	if err := Import(t.Context(), b, strings.NewReader(log)); err != nil {
		t.Fatal(err)
	}
	b.Finish(nil)
	return b.Trace()
}

func changes(tr *snapshots.Trace, step int) (lines []string) {
	for _, r := range tr.Diff(step-1, step, 0) {
		if r.Kind != snapshots.Folded {
			lines = append(lines, r.Kind.String()+" "+r.Text)
		}
	}
	return lines
}

func stepTitles(tr *snapshots.Trace) (titles []string) {
	for s := range tr.Steps(1, tr.Len()) {
		titles = append(titles, fmt.Sprintf("%s/%s/%s", s.PassName, s.Kind, s.Name))
	}
	return titles
}

// function writes a function whose lines are separated by "; ".
func function(name, body string) string {
	return "my.func @" + name + "(%arg0: i32) {\n  " + strings.ReplaceAll(body, "; ", "\n  ") + "\n}\n"
}

func module(ops ...string) string {
	return "module {\n  " + strings.ReplaceAll(strings.TrimSuffix(strings.Join(ops, ""), "\n"), "\n", "\n  ") + "\n}\n"
}

func TestOnlyRealChangesShow(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		want                []string
	}{
		{
			"erasure renumbers",
			function("f", "%0 = my.neg %arg0; %1 = my.abs %arg0; %2 = my.neg %1; my.use %2"),
			function("f", "%0 = my.abs %arg0; %1 = my.neg %0; my.use %1"),
			[]string{"removed %0 = my.neg %arg0"},
		},
		{
			"new value needs a free name",
			function("f", "%0 = my.a; my.use %0"),
			function("f", "%0 = my.b; %1 = my.a; my.use %1"),
			[]string{"added %v0_1 = my.b"},
		},
		{
			"replacement takes the name",
			function("f", "%0 = my.add %arg0; my.use %0"),
			function("f", "%c2 = my.constant 2; my.use %c2"),
			[]string{"removed %0 = my.add %arg0", "added %0 = my.constant 2"},
		},
		{
			"hoist",
			function("f", "my.for %i {;   %0 = my.a %arg0;   my.use %0, %i; }"),
			function("f", "%0 = my.a %arg0; my.for %i {;   my.use %0, %i; }"),
			[]string{"moved-to %0 = my.a %arg0", "moved-from %0 = my.a %arg0"},
		},
		{
			"blocks renumber",
			function("f", "my.br ^bb2\n^bb1:  // no predecessors; my.trap\n^bb2:  // pred: ^bb0; my.return"),
			function("f", "my.br ^bb1\n^bb1:  // pred: ^bb0; my.return"),
			[]string{"removed ^bb1:", "removed my.trap"},
		},
		{
			"aliases renumber",
			"#map = #my.m<1>\n#map1 = #my.m<2>\n" + module(function("f", `my.a #map; my.b #map1 "%0 {"`)),
			"#map = #my.m<2>\n" + module(function("f", `my.b #map "%0 {"`)),
			[]string{"removed #map = #my.m<1>", "removed my.a #map"},
		},
		{
			"function without aliases in its module",
			"#map = #my.m<1>\n" + module(function("f", "my.a"), function("g", "my.a; my.b #map")),
			function("g", "my.b #my.m<1>"),
			[]string{"removed my.a"},
		},
		{
			"aliases again inside the module",
			"#map = #my.m<1>\nmodule {\n#map = #my.m<1>\n  my.a #map\n  my.b\n}\n",
			"#map = #my.m<1>\nmodule {\n#map = #my.m<1>\n  my.b\n}\n",
			[]string{"removed my.a #map"},
		},
		{
			"loop in its function",
			module(function("f", "%0 = my.a; my.for %i {;   %1 = my.b %0;   %2 = my.c %0;   my.use %2; }")),
			"my.for %i {\n  %1 = my.c %0\n  my.use %1\n}\n",
			[]string{"removed %1 = my.b %0"},
		},
	} {
		log := logged("Before P (p)", c.before) + logged("After P (p)", c.after)
		for _, log := range []string{log, "\ufeff" + strings.ReplaceAll(log, "\n", "\r\n")} {
			tr := imported(t, log)
			equal(t, c.name, changes(tr, 1), c.want)
			equal(t, c.name+": dumps", []string{tr.Dump(0), tr.Dump(1)}, []string{c.before, c.after})
		}
	}
}

func TestANestedModuleKeepsItsSpelling(t *testing.T) {
	inner := module(function("f", "my.use %arg0"))
	outer := strings.Replace(module("builtin."+inner), "module", "my.variant @v", 1)
	tr := imported(t, logged("Before A (a)", outer)+logged("After A (a)", outer)+logged("After B (b)",
		inner)+logged("After C (c)", outer))
	for step := range tr.Steps(1, 3) {
		equal(t, step.Name, changes(tr, step.Index), nil)
	}
}

func TestHistoryReachesTheLog(t *testing.T) {
	tr := imported(t, logged("Before P (p)", function("f", "%0 = my.add %arg0; my.use %0"))+
		logged("After P (p)", function("f", "%1 = my.shift %arg0; my.use %1")))
	rows, _ := tr.Search(1, "my.shift", 1)
	equal(t, "input line", tr.History(rows[0].Op).InputLine, 3)
	equal(t, "inferred", tr.Header().Inferred, true)
}

func TestFormsOfLog(t *testing.T) {
	a, b, c := function("f", "my.a"), function("f", "my.b"), function("f", "my.c")
	for _, test := range []struct {
		name, log string
		want      []string
	}{
		{
			"headers",
			logged("After (anonymous namespace)::A ()", a) + logged("After B: b",
				a) + "// *** IR Dump After C ***\n" + a +
				logged("After D Failed (d) ('my.func' operation: @f)", a),
			[]string{"A/pass/A", "b/pass/B", "C/pass/C", "d/failure/D"},
		},
		{
			"before all",
			logged("Before A (a)", a) + logged("Before B (b)", a) + logged("Before C (c)", b),
			[]string{"b/pass/B"},
		},
		{
			"a pass that was not logged",
			logged("After A (a)", a) + logged("Before C (c)", b) + logged("After C (c)", c),
			[]string{"a/pass/A", "before c/pass/before C", "c/pass/C"},
		},
		{
			"debug build",
			logged("Before A (a)", a) + "  * Pattern (anonymous namespace)::AToB : 'my.a -> ()' {\n  } -> success\n" +
				"// *** IR Dump After Pattern Application ***\n" + b +
				"\n\n// *** IR Dump After Successful Folding ***\n" + c + logged("After A (a)", c),
			[]string{"a/pattern/AToB", "a/fold/fold", "a/pass/A"},
		},
	} {
		equal(t, test.name, stepTitles(imported(t, test.log)), test.want)
		equal(t, test.name+" is a log", IsLog(test.log), true)
	}
	equal(t, "IR is a log", IsLog("// the IR Dump After this\n"+a), false)
}

func TestPrefixesMakeNoDifference(t *testing.T) {
	log := "starting\n" + logged("Before A (a)", "#map = 1\n"+module(function("f", "my.a #map"))) + "a remark\n" +
		logged("After A (a)", module(function("f", "my.b")))
	plain := imported(t, log)
	for _, format := range []string{
		"2026-05-04T10:11:%02d.1234567Z %s", "# | %[2]s", "12: %[2]s", "[1,0]<stderr>:%[2]s", "[%6d.000] %s",
		"build\tRun tests\t10:00:%02d %s", "\x1b[32m%d\x1b[0m | \x1b[1m%s\x1b[0m", "    %[2]s",
	} {
		prefixed := ""
		for i, line := range strings.Split(strings.TrimSuffix(log, "\n"), "\n") {
			prefixed += strings.TrimRight(fmt.Sprintf(format, 3*i, line), " ") + "\n"
		}
		tr := imported(t, prefixed)
		equal(t, format+" is a log", IsLog(prefixed), true)
		equal(t, format, []any{tr.Dump(0), tr.Step(1), tr.Status()},
			[]any{plain.Dump(0), plain.Step(1), plain.Status()})
	}
	unended := imported(t, strings.Replace(log, "a remark\n", "a remark", 1))
	equal(t, "output without its newline", unended.Step(1), plain.Step(1))
}

func TestADebugBuildsTags(t *testing.T) {
	tagged := func(tag, text string) string {
		return tag + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+tag) + "\n"
	}
	tr := imported(t, logged("Before A (a)", function("f", "my.a"))+
		tagged("[greedy:1] ", "* Pattern ns::AToB : 'my.a -> ()' {")+
		tagged("[apply P.cpp:54 2] ", "// *** IR Dump After Pattern Application ***\n"+function("f", "my.b"))+
		tagged("[greedy:1] ", "} -> success")+logged("After A (a)", function("f", "my.b")))
	equal(t, "steps", stepTitles(tr), []string{"a/pattern/AToB", "a/pass/A"})
	equal(t, "diff", changes(tr, 1), []string{"removed my.a", "added my.b"})
}

func TestNoHeaderIsDroppedSilently(t *testing.T) {
	ranks := ""
	log := logged("Before A (a)", function("f", "my.a")) + logged("After A (a)", function("f", "my.b"))
	for line := range strings.Lines(log) {
		ranks += "[1,0]<stderr>:" + line + "[1,1]<stderr>:" + line
	}
	tr := imported(t, ranks+"// -----// IR Dump After B\n")
	equal(t, "diff", changes(tr, 1), []string{"removed my.a", "added my.b"})
	equal(t, "warnings", tr.Status().Warnings, []string{
		"The log has dumps of several programs. These are those of [1,0], not of [1,1].",
		"Line 21 looks like the header of a dump, but cannot be read as one.",
	})
}

func TestAnInnerModuleGoesBackIntoItsPlace(t *testing.T) {
	inner := "my.device @d {\n  builtin." +
		strings.ReplaceAll(module(function("k", "my.a; my.a")), "\n", "\n  ") + "\n}\n"
	tr := imported(t, logged("Before A (a)", module(function("host", "my.call @k"), function("k", "my.c"), inner))+
		logged("After A (a)", module(function("k", "my.b"))))
	equal(t, "diff", changes(tr, 1), []string{"removed my.a", "removed my.a", "added my.b"})
}

// A multiplication becomes a constant and a shift, in a function that has many of both.
func TestOneRewriteInRepetitiveCode(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	kernel := func(shifts []bool) string {
		lines, last := []string{"%four = my.constant 4"}, "%arg0"
		for i, shift := range shifts {
			scaled := fmt.Sprintf("%%m%d = my.mul %s, %%four", i, last)
			if shift {
				scaled = fmt.Sprintf("%%c%d = my.constant 2; %%m%[1]d = my.shl %s, %%c%[1]d", i, last)
			}
			lines = append(lines, scaled,
				fmt.Sprintf("%%a%d = my.add %%m%[1]d, %s; %%x%[1]d = my.xor %%a%[1]d, %%m%[1]d", i, last))
			last = fmt.Sprintf("%%x%d", i)
		}
		return function("f", strings.Join(lines, "; "))
	}
	for range 50 {
		shifts := make([]bool, 3+random.IntN(100))
		for i := range shifts {
			shifts[i] = random.IntN(3) == 0
		}
		at := random.IntN(len(shifts))
		shifts[at] = false
		before := kernel(shifts)
		shifts[at] = true
		diff := changes(imported(t, logged("Before A (a)", before)+logged("After A (a)", kernel(shifts))), 1)
		if len(diff) != 3 {
			t.Fatalf("rewriting %d of %d shows as %d lines", at, len(shifts), len(diff))
		}
	}
}

func TestTextBetweenDumpsIsKept(t *testing.T) {
	a := function("f", "my.a")
	const diagnostic = "x.mlir:1:1: error: no\n%0 = \"my.a\"() : () -> i32"
	tr := imported(t, logged("After A (a)", a)+diagnostic+"\n"+logged("After B Failed (b)", a)+logged("Before C (c)",
		a)+"Stack dump:\n")
	equal(t, "notes", tr.Step(2).Notes, []snapshots.Note{
		{Kind: snapshots.NoteDiagnostics, Data: diagnostic}, {Kind: snapshots.NoteOutput, Data: "Stack dump:"},
	})
	equal(t, "changed", tr.Step(2).Changed, false)
	equal(t, "warning", tr.Status().Warnings[1], "The compiler crashed in C. The last step has its output.")
}

func TestTruncatedLog(t *testing.T) {
	whole := module(function("f", "my.for %i {;   my.a %i; }"))
	first := logged("Before A (a)", whole) + logged("After A (a)", "")
	for n := range len(whole) - 1 {
		tr := imported(t, strings.TrimSuffix(first, "\n")+whole[:n])
		equal(t, "steps", tr.Len(), 1)
		// Up to its brace, the first line could be a whole op.
		if complete := n >= len("module") && n < len("module {"); !complete {
			equal(t, fmt.Sprint("warnings at ", n), tr.Status().Warnings,
				[]string{"The log is truncated: the dump of A stops short."})
		}
	}
}

func TestImportDir(t *testing.T) {
	file := func(title, ir string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(logged(title, ir))} }
	f := function("f", "my.a")
	b := snapshots.NewBuilder(snapshots.Header{})
	err := ImportDir(t.Context(), b, fstest.MapFS{
		"m/0_a.mlir":      file("After A (a)", module(f)),
		"m/f/0_2_b.mlir":  file("After B (b)", f),
		"m/f/0_10_c.mlir": file("After C (c)", f),
		"m/1_d.mlir":      file("After D (d)", module(f)),
	})
	equal(t, "error", err, nil)
	equal(t, "order", stepTitles(b.Trace()), []string{"a/pass/A", "b/pass/B", "c/pass/C", "d/pass/D"})
}

func FuzzImport(f *testing.F) {
	loop := "my.for %i = %0 {\n^bb0(%a: i32):\n  %1:2 = my.c %0, #m\n  my.br ^bb0\n} else {\n}\n"
	f.Add(logged("Before A (a)", "#m = 1\n"+module(function("f", "%0 = my.a"), loop)) + logged("After A (a)", loop) +
		logged("After B (b)", function("f", "my.b")) + logged("After C (c)", module(loop)+"\n{-#\n  a: {\n  }\n#-}\n"))
	f.Fuzz(func(t *testing.T, log string) {
		b := snapshots.NewBuilder(snapshots.Header{})
		b.Finish(Import(t.Context(), b, strings.NewReader(log)))
		if err := b.Trace().Write(io.Discard); err != nil {
			t.Fatal(err)
		}
	})
}

// writeBigLog writes dumps of a 20,000-op module. Each pass changes every function and so
// renumbers most values: no dump repeats the one before.
func writeBigLog(w io.Writer, size int) {
	random := rand.New(rand.NewPCG(1, 0))
	functions := make([][]int, 20)
	for i := range functions {
		functions[i] = random.Perm(1000)
	}
	for written := 0; written < size; {
		text := []byte("// -----// IR Dump After Pass (pass) //----- //\nmodule {\n")
		for i, ops := range functions {
			at := random.IntN(len(ops))
			ops = slices.Insert(slices.Delete(ops, at, at+1), random.IntN(len(ops)), random.IntN(1000))
			text = fmt.Appendf(text, "  func.func @f%d(%%0: tensor<4x8xf32>) {\n", i)
			for n, op := range ops {
				text = fmt.Appendf(text, "    %%%d = my.op %%%d, %%0 {tile = %d : i64} : tensor<4x8xf32>\n", n+1, n, op)
			}
			text = append(text, "  }\n"...)
		}
		n, _ := w.Write(append(text, "}\n\n"...))
		written += n
	}
}

func BenchmarkImport200MB(b *testing.B) {
	const size = 200 << 20
	b.SetBytes(size)
	for b.Loop() {
		r, w := io.Pipe()
		go func() {
			writeBigLog(w, size)
			w.Close()
		}()
		if err := Import(b.Context(), snapshots.NewBuilder(snapshots.Header{}), r); err != nil {
			b.Fatal(err)
		}
	}
}
