package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/external/testcompiler"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

const counts = `func.func @f(%n: !tally.count) -> !tally.count {
  %a = tally.scale %n by 2
  %b = tally.scale %a by 3
  %c = tally.split %b by 4
  return %c : !tally.count
}
`

// runOwnCompiler opens a run of a compiler that has the recorder.
func runOwnCompiler(t *testing.T, path, source, pipeline string) *browser {
	compiler, err := external.NewCompiler(path, external.Options{})
	must(t, err)
	s := &server{t: t, config: session.Config{Workers: 1}}
	s.engine.Compilers = []*external.Compiler{compiler}
	s.start()
	b := openBrowser(t)
	b.visit(s.create(engine.Input{Source: source, Pipeline: pipeline, Compiler: compiler.Name()}))
	b.waitForRun()
	return b
}

func TestOwnCompilerTellsWhichWhyNotAndWhatIf(t *testing.T) {
	b := runOwnCompiler(t, testcompiler.Tally(t), counts, "tally-simplify")
	b.sees("#step-name", "MergeScales")
	b.sees(".line.added", "by 6")
	if heading := b.text("#heading"); strings.Contains(heading, "inferred") {
		t.Errorf("ops are known by identity, but the heading says: %s", heading)
	}
	b.click(".line", "tally.split")
	b.sees("#why", "4 does not divide 6")
	b.screenshot("why")

	b.press(kb.Escape + "x")
	b.sees("#forks [aria-current]", "without MergeScales")
	b.waitForRun()
	if steps := b.text("#steps"); strings.Contains(steps, "MergeScales") {
		t.Errorf("the disabled pattern fired: %s", steps)
	}
}

func TestOwnCompilerFailsToLegalize(t *testing.T) {
	b := runOwnCompiler(t, testcompiler.Tally(t), counts, "tally-to-arith")
	b.press("g2" + kb.Enter)
	b.sees("#step-name", "ToArith<ScaleOp, MulIOp>")
	b.sees(".line.added", "unrealized_conversion_cast")
	b.press(kb.End)
	b.sees("main", "it made arith.divui")
	b.screenshot("failure")
}

func TestOwnCompilerCrashes(t *testing.T) {
	source := strings.Replace(counts, "split %b", "split %n", 1)
	b := runOwnCompiler(t, testcompiler.Tally(t), source, "tally-simplify")
	b.press(kb.End)
	b.sees("#step-name", "SplitOfScale")
	b.sees("main", "crashed")
	b.screenshot("crash")
}

func TestAnotherCompilersScriptHasLiveHandles(t *testing.T) {
	b := runOwnCompiler(t, testcompiler.MLIROpt(t), matmul+`module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %m = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %m tile_sizes [2, 0, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}`, "transform-interpreter")
	b.press(kb.End)
	b.sees("#step-name", "transform.structured.tile_using_for")
	b.click("#tabs a", "Script")
	b.sees(".handles", "scf.for")
	b.screenshot("script")
}
