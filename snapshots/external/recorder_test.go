package external_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/external/testcompiler"
)

type run struct {
	*testing.T
	*snapshots.Trace
	compiler *external.Compiler
	request  external.Request
	err      error
}

func record(t *testing.T, path string, options external.Options, request external.Request) run {
	t.Helper()
	compiler, err := external.NewCompiler(path, options)
	if err != nil {
		t.Fatal(err)
	}
	request.File = "in.mlir"
	b := snapshots.NewBuilder(snapshots.Header{Source: request.Source})
	err = compiler.Record(t.Context(), b, request)
	b.Finish(err)
	return run{t, b.Trace(), compiler, request, err}
}

func recordPipeline(t *testing.T, path, source, pipeline string) run {
	t.Helper()
	r := record(t, path, external.Options{}, external.Request{Source: source, Pipeline: pipeline})
	if warnings := r.Status().Warnings; warnings != nil {
		t.Fatal(warnings)
	}
	return r
}

// titles lists the steps, each indented under its parent.
func (r run) titles() string {
	var text strings.Builder
	for s := range r.Steps(1, r.Len()) {
		for around := s; around.Parent != 0 && s.Kind != snapshots.KindFailure; around = r.Step(around.Parent) {
			text.WriteString("  ")
		}
		fmt.Fprintln(&text, strings.TrimSpace(s.Name+" "+s.Func))
	}
	return text.String()
}

func (r run) has(what, got string, wanted ...string) {
	r.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			r.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}

func (r run) stepsAre(want ...string) {
	r.Helper()
	if got := r.titles(); got != strings.Join(want, "\n")+"\n" {
		r.Errorf("the steps are\n%swant\n%s", got, strings.Join(want, "\n"))
	}
}

func (r run) explain(line int) string {
	r.Helper()
	answer, err := r.compiler.Explain(r.Context(), r.request, r.Trace, r.OpAtInputLine(line))
	if err != nil {
		r.Fatal(err)
	}
	text := answer.Note
	for _, a := range answer.Attempts {
		text += fmt.Sprintf("\n%s: %s", a.Name, a.Reason)
	}
	return text
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func compile(t *testing.T, program, input string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, out, input)
	}
	return string(out)
}

// ballast makes a module too large for the recorder to compare in full after each step.
func ballast() string {
	return "module @ballast {\n" + strings.Repeat("  module {}\n", 1000) + "}\n"
}

// The recorder's text must be the compiler's, whichever way it learns of changes.
func TestSnapshotsAreTheCompilers(t *testing.T) {
	opt := testcompiler.MLIROpt(t)
	const toLLVM = "lower-affine,convert-scf-to-cf,finalize-memref-to-llvm,convert-func-to-llvm," +
		"convert-arith-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts"
	for _, c := range []struct{ file, pipeline string }{
		{"lowering.mlir", "func.func(canonicalize,cse),inline,symbol-dce"},
		{"lowering.mlir", toLLVM},
		{"lowering.mlir", "lower-affine,convert-scf-to-cf,convert-to-llvm{allow-pattern-rollback=false}"},
		{"script.mlir", "transform-interpreter,one-shot-bufferize,convert-linalg-to-loops"},
	} {
		t.Run(c.pipeline[:16], func(t *testing.T) {
			var named [2][]string
			for i, source := range []string{read(t, c.file), read(t, c.file) + ballast()} {
				r := recordPipeline(t, opt, source, "builtin.module("+c.pipeline+")")
				want := compile(t, opt, source, "--pass-pipeline=builtin.module("+c.pipeline+")")
				if r.Dump(r.Len())+"\n" != want {
					t.Errorf("the last dump is\n%s", r.Dump(r.Len()))
				}
				for _, form := range []*snapshots.Trace{r.Trace, r.Generic()} {
					if got := compile(t, opt, form.Text(r.Len())); got != compile(t, opt, want) {
						t.Errorf("the last snapshot reads as\n%s", got)
					}
				}
				syntax := asm.Config{Registry: all.Dialects(), SkipVerification: true}
				for s := range r.Steps(1, r.Len()) {
					if _, err := asm.ParseText("snapshot", r.Generic().Text(s.Index), syntax); err != nil {
						t.Fatalf("step %d, %s: %v", s.Index, s.Name, err)
					}
					if s.Kind == snapshots.KindPattern || s.Kind == snapshots.KindFold {
						named[i] = append(named[i], s.Name+s.Func)
					}
				}
			}
			if len(named[0]) < 4 || !slices.Equal(named[0], named[1]) {
				t.Errorf("in a small module: %v\nin a large one: %v", named[0], named[1])
			}
		})
	}
}

const identities = `func.func @a(%x: i32) -> i32 {
  %c = arith.constant 1 : i32
  %r = arith.muli %x, %c : i32
  return %r : i32
}
module @inner {
  func.func @b(%x: i32) -> i32 {
    %c = arith.constant 1 : i32
    %p = arith.addi %x, %c : i32
    %q = arith.addi %p, %c : i32
    return %q : i32
  }
}
`

func TestFoldsAndPatternsAreStepsOfTheirFunction(t *testing.T) {
	opt := testcompiler.MLIROpt(t)
	r := recordPipeline(t, opt, identities, "func.func(canonicalize),builtin.module(func.func(canonicalize,cse))")
	r.stepsAre("arith.muli::fold @a", "  EraseDeadOp @a",
		"AddIAddConstant @b", "  EraseDeadOp @b", "    EraseDeadOp @b", "CSE @b")
	r.has("the pattern's diff", r.Unified(2, 3, 0),
		"-      %1 = arith.addi %0, %c1_i32", "+      %1 = arith.addi %arg0, %c2_i32")
	if h := r.History(r.Step(3).OpID); h.InputLine != 10 {
		t.Errorf("its op has the history %+v", h)
	}
	r.has("the nested pass", r.Passes()[2].Text, "builtin.module(func.func(cse))")

	r = recordPipeline(t, opt, identities, "builtin.module(builtin.module(func.func(canonicalize)))")
	r.has("why the outer op stays", r.explain(3), "no pass reaches @a")

	request := external.Request{Source: identities, Pipeline: "gpu.module(cse)"}
	r.has("the warnings", fmt.Sprint(record(t, opt, external.Options{}, request).Status().Warnings), "No pass ran")
}

func TestEachGatheredConstantIsAStep(t *testing.T) {
	const source = `func.func @f(%x: i32, %n: index, %m: memref<?xi32>) -> i32 {
  %zero = arith.constant 0 : index
  %p = arith.muli %x, %x : i32
  %one = arith.constant 1 : index
  %again = arith.constant 0 : index
  %more = arith.constant 1 : index
  scf.for %i = %again to %n step %more {
    %c = arith.constant 3 : i32
    %nine = arith.muli %c, %c : i32
    memref.store %nine, %m[%i] : memref<?xi32>
  }
  memref.store %p, %m[%zero] : memref<?xi32>
  memref.store %p, %m[%one] : memref<?xi32>
  return %p : i32
}
`
	opt := testcompiler.MLIROpt(t)
	for _, source := range []string{source, source + ballast()} {
		r := recordPipeline(t, opt, source, "canonicalize")
		r.stepsAre("HoistConstant @f", "MergeConstant @f", "MergeConstant @f", "HoistConstant @f",
			"arith.muli::fold @f", "  EraseDeadOp @f", "  HoistConstant @f")
		for step, line := range map[int]int{1: 4, 2: 5, 3: 6, 4: 8} {
			if got := r.History(r.Step(step).OpID).InputLine; got != line {
				t.Errorf("step %d is about line %d, not %d", step, got, line)
			}
			compile(t, opt, r.Text(step))
		}
		r.has("the first merge", r.Unified(1, 2, 0), "-    %c0_0 = arith",
			"+    scf.for %arg3 = %c0 to %arg1 step %c1_0")
	}
	// The constants stay where they are if the driver is told so.
	r := recordPipeline(t, opt, source, "test-greedy-patterns{cse-constants=false fold=false}")
	if titles := r.titles(); strings.Contains(titles, "Constant") {
		t.Errorf("the steps are\n%s", titles)
	}
}

func TestConstantsThatAPassMovesAreItsOwnStep(t *testing.T) {
	r := recordPipeline(t, testcompiler.MLIROpt(t), `func.func @k(%lane: index) {
  gpu.warp_execute_on_lane_0(%lane)[32] {
    %a = arith.constant 1 : i32
    %b = arith.constant 2 : i32
    vector.print %a : i32
    vector.print %b : i32
  }
  return
}`, "test-vector-warp-distribute{hoist-uniform propagate-distribution}")
	r.stepsAre("TestVectorDistribution @k")
}

func TestAFoldThatChangesItsOpAndFailsIsAStep(t *testing.T) {
	r := recordPipeline(t, testcompiler.MLIROpt(t), `llvm.func @f(%a: !llvm.array<2 x i32>, %x: i32) -> i32 {
  %b = llvm.insertvalue %x, %a[0] : !llvm.array<2 x i32>
  %y = llvm.extractvalue %b[1] : !llvm.array<2 x i32>
  llvm.return %y : i32
}`, "canonicalize")
	r.has("the steps", r.titles(), "llvm.extractvalue::fold @f\n")
	r.has("the fold", r.Unified(0, 1, 0), "+    %1 = llvm.extractvalue %arg0[1]")
}

func TestLargeConstantsAreReportedOnce(t *testing.T) {
	opt := testcompiler.MLIROpt(t)
	weights := `dense<"0x` + strings.Repeat("0123ABCD456789EF", 1<<13) + `"> : tensor<16384xi32>`
	text := fmt.Sprintf(`func.func @f(%%x: tensor<16384xi32>) -> tensor<16384xi32> {
  %%y = arith.muli %%x, %%x : tensor<16384xi32>
  %%w = arith.constant %s
  %%twice = arith.addi %%w, %%w : tensor<16384xi32>
  %%z = arith.xori %%y, %%twice : tensor<16384xi32>
  return %%z : tensor<16384xi32>
}`, weights)
	for _, source := range []string{text, compile(t, opt, text, "--emit-bytecode")} {
		// There is room for the weights and for their double, once each.
		request := external.Request{Source: source, Pipeline: "canonicalize"}
		r := record(t, opt, external.Options{MaxOutput: 5 * len(weights) / 2}, request)
		r.has("the outcome", fmt.Sprint(r.err, r.Status().Warnings, r.titles()), "<nil> []", "arith.addi::fold")
		for _, whole := range []string{r.Header().Source, r.Dump(0), r.Text(1), r.Generic().Text(1)} {
			if !strings.Contains(whole, weights) {
				t.Errorf("the weights are missing from %.300s", whole)
			}
		}
		if compile(t, opt, r.Generic().Text(r.Len())) != compile(t, opt, text, "--canonicalize") {
			t.Error("the last snapshot is not the compiler's result")
		}
	}
}

func TestASnapshotParsesWhereTheCompilersOwnTextDoesNot(t *testing.T) {
	opt := testcompiler.MLIROpt(t)
	r := recordPipeline(t, opt, `func.func @f(%x: i32) -> i32 {
  vector.print punctuation <newline>
  %twice = arith.addi %x, %x : i32
  return %twice : i32
}`, "cse")
	r.has("the snapshot, read again", compile(t, opt, r.Text(1)), "vector.print\n")
}

func TestOpsKnowTheirInputLines(t *testing.T) {
	opt := testcompiler.MLIROpt(t)
	for name, source := range map[string]string{
		"located":  compile(t, opt, "\n\n\n"+identities, "--mlir-print-debuginfo"),
		"bytecode": compile(t, opt, identities, "--emit-bytecode"),
	} {
		r := recordPipeline(t, opt, source, "canonicalize")
		line := r.History(r.Step(1).OpID).InputLine
		r.has(name, strings.Split("\n"+r.Header().Source, "\n")[line], "= "+r.Step(1).Op)
	}
}

func TestAPassThatReachesOutsideItsFunction(t *testing.T) {
	const kernel = `func.func @k(%lane: index, %x: f32) -> f32 {
  %r = gpu.warp_execute_on_lane_0(%lane)[32] -> (f32) {
    gpu.yield %x : f32
  }
  return %r : f32
}
`
	for _, source := range []string{kernel, kernel + ballast()} {
		const lowering = "test-vector-warp-distribute{rewrite-warp-ops-to-scf-if}"
		r := recordPipeline(t, testcompiler.MLIROpt(t), source, lowering)
		r.has("the last snapshot", r.Text(r.Len()), "memref.global")
	}
}

func TestWhatAPassMakesGetsItsAlias(t *testing.T) {
	opt := testcompiler.MLIROpt(t)
	r := recordPipeline(t, opt, `llvm.func @copy(%to: !llvm.ptr {llvm.noalias}, %from: !llvm.ptr {llvm.noalias}) {
  %x = llvm.load %from : !llvm.ptr -> i32
  llvm.store %x, %to : i32, !llvm.ptr
  llvm.return
}
llvm.func @caller(%a: !llvm.ptr, %b: !llvm.ptr) {
  llvm.call @copy(%a, %b) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}`, "inline")
	r.has("the last snapshot", r.Text(r.Len()), "#alias_scope = #llvm.alias_scope<", "alias_scopes = [#alias_scope")
	for _, form := range []*snapshots.Trace{r.Trace, r.Generic()} {
		if got := compile(t, opt, form.Text(r.Len())); got != compile(t, opt, r.Dump(r.Len())) {
			t.Errorf("the last snapshot reads as\n%s", got)
		}
	}
}

func TestARolledBackPatternIsNoStep(t *testing.T) {
	r := recordPipeline(t, testcompiler.MLIROpt(t), `func.func @f() {
  "test.create_illegal_block"() : () -> ()
  %r = "test.illegal_op_c"() : () -> i32
  "test.return"(%r) : (i32) -> ()
}`, "test-legalize-patterns")
	r.has("the nested legalization", r.titles(), "\n  GeneratedConvert")
	r.has("why the op stays", r.explain(2), "TestCreateIllegalBlock: it matched, but was rolled back",
		"test.illegal_op_f")
	if titles := r.titles(); strings.Contains(titles, "TestCreateIllegalBlock") ||
		r.SearchSteps("illegal_op_f") != nil {
		t.Errorf("the steps are\n%s", titles)
	}
}

func TestTransformOpsAreStepsWithHandles(t *testing.T) {
	r := recordPipeline(t, testcompiler.MLIROpt(t), read(t, "script.mlir"), "transform-interpreter")
	r.has("the steps", r.titles(), "\n  transform.structured.tile_using_for @__transform_main\n",
		"\n  transform.apply_patterns @__transform_main\n", "\n    SimplifyTrivialLoops @product\n")
	var handles []struct {
		Ops        []snapshots.OpID
		ConsumedAt int
	}
	if err := json.Unmarshal([]byte(r.Step(3).Notes[0].Data), &handles); err != nil || len(handles) != 4 {
		t.Fatal(err, r.Step(3).Notes)
	}
	loop, _ := r.Locate(3, handles[3].Ops[0])
	r.has("the loop's handle", fmt.Sprint(handles[1].ConsumedAt, loop.Text), "3%", "scf.for")
}

func TestLibrariesReachTheCompiler(t *testing.T) {
	payload, library, _ := strings.Cut(read(t, "script.mlir"), "module")
	libraries := []external.Library{{Name: "tiles.mlir", Source: "module" + library}}
	for _, pipeline := range []string{"transform-interpreter", "builtin.module(transform-interpreter)"} {
		request := external.Request{Source: payload, Pipeline: pipeline, Libraries: libraries}
		r := record(t, testcompiler.MLIROpt(t), external.Options{}, request)
		r.has(pipeline, r.titles(), "transform.structured.tile_using_for")
		r.has("the place of the tiling", fmt.Sprint(r.Step(4).Notes), "script-at tiles.mlir:4")
	}
}

func tally(ops ...string) string {
	text := "func.func @f(%0: !tally.count) -> !tally.count {\n"
	for i, op := range ops {
		name, factor, _ := strings.Cut(op, " ")
		text += fmt.Sprintf("  %%%d = tally.%s %%%d by %s\n", i+1, name, i, factor)
	}
	return text + fmt.Sprintf("  return %%%d : !tally.count\n}\n", len(ops))
}

func TestWhyNotAndWhatIf(t *testing.T) {
	own := testcompiler.Tally(t)
	r := recordPipeline(t, own, tally("scale 1", "scale 2", "scale 3", "split 4"), "tally-simplify")
	r.has("the steps", r.titles(), "MergeScales @f")
	r.has("why the split stays", r.explain(5), "SplitOfScale: 4 does not divide 6")
	r.has("why the return stays", r.explain(6), "has func.return as its root")

	r.request.Without = []string{"MergeScales", "Misspelt"}
	r = record(t, own, external.Options{}, r.request)
	r.stepsAre("tally.scale::fold @f")
	r.has("the warnings", fmt.Sprint(r.Status().Warnings), "[No pattern or fold named Misspelt")
	r.has("why the scales stay", r.explain(4), "MergeScales: it is disabled")

	r.request.Without = []string{"MergeScales", "tally.scale::fold"}
	record(t, own, external.Options{}, r.request).stepsAre("tally::Simplify")

	r.request.Pipeline, r.request.Without = "tally-to-arith", []string{"ToArith"}
	r.has("the failure", fmt.Sprint(record(t, own, external.Options{}, r.request).err), "MulIOp>: it is disabled")
}

func TestAConversionShowsWhatItWouldCommit(t *testing.T) {
	r := recordPipeline(t, testcompiler.Tally(t), tally("scale 2", "scale 3"), "tally-to-arith")
	r.stepsAre("FunctionOpInterfaceSignatureConversion @f", "ToArith<ScaleOp, MulIOp> @f",
		"ToArith<ScaleOp, MulIOp> @f", "ReturnOpTypeConversion @f")
	r.has("the middle", r.Text(2), "@f(%arg0: i32)", "arith.muli %arg0", " : i32 to !tally.count", "by 3")
	if text := r.Text(2); strings.Contains(text, "by 2") {
		t.Errorf("a replaced op is still there:\n%s", text)
	}
}

func TestFailures(t *testing.T) {
	own := testcompiler.Tally(t)
	for _, c := range []struct {
		source, pipeline string
		line             int
		steps, message   []string
	}{
		{
			tally("scale 2", "split 3"), "tally-to-arith", 3,
			[]string{"FunctionOpInterfaceSignatureConversion @f", "ToArith<ScaleOp, MulIOp> @f", "tally-to-arith @f"},
			[]string{"in.mlir:3:8: error: failed to legalize", "DivUIOp>: it matched", "it made arith.divui"},
		},
		{
			tally("split 2", "scale 1"), "tally-simplify", 2,
			[]string{"tally.scale::fold @f", "SplitOfScale @f"},
			[]string{"crashed", "in SplitOfScale, on 'tally.split' in @f (line 2)"},
		},
		{
			tally("scale 16", "scale 16", "scale 1"), "tally-simplify", 3,
			[]string{"tally.scale::fold @f", "MergeScales @f", "  EraseDeadOp @f", "MergeScales @f"},
			[]string{"needs a factor", "does not verify since step 2, MergeScales"},
		},
	} {
		r := recordPipeline(t, own, c.source, c.pipeline)
		r.stepsAre(c.steps...)
		r.has("the error", fmt.Sprint(r.err), c.message...)
		if last := r.Step(r.Len()); last.Kind != snapshots.KindFailure || r.Status().Failure.Line != c.line {
			t.Errorf("the run ends with %+v at line %d", last, r.Status().Failure.Line)
		}
		if n := strings.Count(fmt.Sprint(r.err, r.Step(r.Len()).Notes), "Stack dump"); n > 1 {
			t.Errorf("the stack shows %d times", n)
		}
	}
}

// wrapped returns a script that stands for a compiler, which it has as $real.
func wrapped(t *testing.T, real, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my-opt")
	text := fmt.Sprintf("#!/bin/sh\nreal='%s'\n%s\n", real, script)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil { //nolint:gosec // it is a program
		t.Fatal(err)
	}
	return path
}

func TestARecorderThatChangesTheResultIsNotUsed(t *testing.T) {
	path := wrapped(t, testcompiler.Tally(t),
		`[ "$IR_EXPLORER" ] && export IR_EXPLORER_WITHOUT=MergeScales; exec "$real" "$@"`)
	request := external.Request{Source: tally("scale 2", "scale 3"), Pipeline: "tally-simplify"}
	r := record(t, path, external.Options{Timeout: time.Minute}, request)
	r.has("the warnings", fmt.Sprint(r.Status().Warnings), "gives another result with the recorder")
	r.has("the result", r.Text(r.Len()), "by 6")
}

func TestWithoutTheRecorder(t *testing.T) {
	own, opt := testcompiler.Tally(t), testcompiler.MLIROpt(t)
	plain := func(path, source, pipeline string, without ...string) run {
		request := external.Request{Source: source, Pipeline: pipeline, Without: without}
		return record(t, path, external.Options{Plugin: external.NoPlugin}, request)
	}
	r := plain(own, tally("scale 3", "split 2"), "func.func(tally-simplify)")
	r.has("the advice", fmt.Sprint(r.Status().Warnings), "With the recorder")
	r.has("why the split stays", r.explain(3), "SplitOfScale: it was tried")
	r.has("the pass", r.Passes()[0].Text, "func.func(tally-simplify)")
	split, _ := r.Generic().Locate(1, r.OpAtInputLine(3))
	r.has("the generic form", split.Text, `"tally.split"`)

	plain(own, tally("split 2"), "tally-simplify").stepsAre("SplitOfScale")
	plain(own, tally("scale 16", "scale 16"), "tally-simplify").stepsAre("MergeScales")

	r = plain(opt, read(t, "script.mlir"), "transform-interpreter")
	r.stepsAre("transform.structured.match", "transform.structured.tile_using_for", "transform.structured.match",
		"transform.apply_patterns", "InterpreterPass")
	r.has("the tiling", r.Unified(1, 2, 0), "scf.for")

	for _, pipeline := range []string{"canonicalize", "builtin.module(builtin.module(canonicalize{top-down=true}))"} {
		r = plain(opt, identities, pipeline, "AddIAddConstant")
		r.has(pipeline, fmt.Sprint(r.err, r.Text(r.Len())), "<nil>", "arith.addi %0, %c1_i32")
	}
}
