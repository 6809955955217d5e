package e2e

// The tests in this file put the page's questions to a compiler that has the recorder.

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/external/testcompiler"
)

// runWith opens a session of a compiler, once its run is over.
func runWith(t *testing.T, path string, in engine.Input) *browser {
	s, b := serveCompiler(t, path, external.Options{})
	in.Compiler = filepath.Base(path)
	b.visit(s.create(in))
	b.waitForRun()
	return b
}

const scales = `func.func @f(%n: !tally.count) -> !tally.count {
  %double = tally.scale %n by 2
  %sixfold = tally.scale %double by 3
  %part = tally.split %sixfold by 4
  return %part : !tally.count
}
`

func TestWhyNotAndWhatIfInTheUsersCompiler(t *testing.T) {
	b := runWith(t, testcompiler.Tally(t), engine.Input{Source: scales, Pipeline: "tally-simplify"})
	b.sees("#step-name", "MergeScales")
	b.neverSays("#heading", "inferred")
	b.press(kb.End)
	b.selectOp("tally.split")
	b.sees("#why", "4 does not divide 6")
	b.screenshot("why")

	b.press("3")
	b.click(".input .line", "%sixfold = ")
	b.sees("#step-name", "MergeScales")
	b.press("4")
	b.sees(".placed .block", "tally.split")

	b.press("x")
	b.sees(".divergence .removed", "MergeScales")
	b.waitForRun()
	b.sees(".line.added", "by 3")
}

func TestAFailureToLegalizeLeadsToItsOp(t *testing.T) {
	b := runWith(t, testcompiler.Tally(t), engine.Input{Source: scales, Pipeline: "tally-to-arith"})
	b.sees("#steps", "ToArith<ScaleOp, MulIOp>")
	b.click("#heading .notice a", "See why")
	b.sees("#heading .notice", "failed to legalize")
	b.sees("#view .pointed", "tally.split")
	b.sees("#tried", "ToArith<SplitOp")
	b.screenshot("failure")
	b.click("#failed-op", "")
	b.sees("#view .selected", "tally.split")
	b.sees("#why", "arith.divui")
	b.screenshot("op")
}

func TestACrashNamesItsPattern(t *testing.T) {
	source := strings.Replace(scales, "split %sixfold", "split %n", 1)
	b := runWith(t, testcompiler.Tally(t), engine.Input{Source: source, Pipeline: "tally-simplify"})
	b.press(kb.End)
	b.sees("#step-name", "SplitOfScale")
	b.sees("#heading .notice", "crashed")
	b.sees("#view .pointed", "tally.split")
	b.screenshot("crash")
}

func TestConversionStepsNest(t *testing.T) {
	b := runWith(t, testcompiler.MLIROpt(t), engine.Input{Pipeline: "convert-arith-to-llvm", Source: `
func.func @f(%a: i32, %b: i32) -> i32 {
  %r = arith.ceildivui %a, %b : i32
  return %r : i32
}`})
	b.sees(`#steps [aria-level="3"][aria-expanded=true]`, "CeilDivUI")
	b.click(`#steps [aria-level="4"]`, "")
	b.sees("#this-step", "CeilDivUI")
	b.screenshot("nested")
}

func TestScriptAndRunWithMLIROpt(t *testing.T) {
	b := runWith(t, testcompiler.MLIROpt(t), example(t, "handles"))
	b.press(kb.Home)
	b.click("#tabs a", "Script")
	b.pressUntil(kb.ArrowRight, "#step-name", "split_handle")
	b.sees(".script .pointed", "split_handle")
	b.click(".handles tr:last-child .chip", "")
	b.sees(".payload .pointed", "scf.for")
	b.screenshot("script")

	b.press(kb.End)
	b.click("#tabs a", "Run")
	b.waitFor("#view .computed")
	b.sees("#outcome", "Outcome")
}

func TestRunShowsWhatIsPrinted(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: `func.func @main() {
  %v = arith.constant dense<[4, 2]> : vector<2xi32>
  vector.print %v : vector<2xi32>
  return
}`})
	b.click("#tabs a", "Run")
	b.sees("#outcome .printed", "( 4, 2 )")
	b.screenshot("printed")
}

func TestLanesWithMLIROptAndInAFork(t *testing.T) {
	in := example(t, "tile")
	in.Pipeline = "builtin.module(func.func(test-vector-warp-distribute{" +
		"hoist-uniform distribute-transfer-write propagate-distribution}))"
	b := runWith(t, testcompiler.MLIROpt(t), in)
	b.click("#tabs a", "Lanes")
	b.pressUntil(kb.ArrowRight, "#step-name", "WarpOpElementwise")
	b.sees(".lanes .before", "lane 0 only")
	b.sees(".lanes .after", "distributed")
	b.screenshot("lanes")
	owners := b.owners("after:last-of-type")

	b.press(kb.End + "e")
	b.sees(".cm-content", "arith.addf")
	b.click("#run", "")
	b.waitForRun()
	b.press(kb.Home)
	b.atStep(0)
	b.click("#view .line", "arith.addf")
	b.click("#tabs a", "Lanes")
	b.sees(".lanes .after", "distributed")
	if inFork := b.owners("after"); !slices.Equal(inFork, owners) {
		t.Errorf("the sum is on lanes %v, and in the fork on %v", owners, inFork)
	}
}

func TestBytecodeOpens(t *testing.T) {
	program, folder := testcompiler.MLIROpt(t), t.TempDir()
	text, bytecode := filepath.Join(folder, "sums.mlir"), filepath.Join(folder, "sums.mlirbc")
	must(t, os.WriteFile(text, []byte(sums), 0o644))
	must(t, exec.Command(program, text, "--emit-bytecode", "-o", bytecode).Run())
	_, b := serveCompiler(t, program, external.Options{})
	b.waitFor("main[data-ready]")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{bytecode}))
	b.sees("#steps", "AddIAddConstant")
	b.waitForRun()
	b.press("3")
	b.sees(".code.input", "func.func @sums")
}
