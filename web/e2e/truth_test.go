package e2e

// The tests in this file see to it that the page never says what is false.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// neverSays fails if an element that matches holds some text.
func (b *browser) neverSays(selector, text string) {
	b.t.Helper()
	if said := b.text(selector); strings.Contains(said, text) {
		b.t.Errorf("%s says %q:\n%s", selector, text, said)
	}
}

func TestApplyPromotesASlot(t *testing.T) {
	_, b := openSession(t, example(t, "gcd"))
	b.press(kb.Home)
	b.atStep(0)
	b.selectOp("%a = llvm.alloca")
	b.click(`[data-apply="PromoteSlot"]`, "")
	b.sees("#forks [aria-current]", "PromoteSlot applied by hand")
	b.press(kb.End + "2")
	b.sees("#view .line:not(.removed)", "%b = llvm.alloca")
	b.neverSays("#view .line:not(.removed)", "%a = llvm.alloca")
}

func TestAForkByHandKeepsThePipeline(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: sums, Pipeline: "canonicalize,cse"})
	b.press(kb.Home)
	b.atStep(0)
	b.selectOp("%b = ")
	b.press("a")
	b.sees("#forks [aria-current]", "by hand")
	b.selectOp("%c = ")
	b.sees("#why", "CommonSubexpression")
}

// mlir-opt adds the two constants, which overflows, and keeps the promise that nothing does.
const bumps = `func.func @bumps(%x: i8) -> i8 {
  %c90 = arith.constant 90 : i8
  %a = arith.addi %x, %c90 overflow<nsw> : i8
  %b = arith.addi %a, %c90 overflow<nsw> : i8
  return %b : i8
}
`

func TestTheForkEditorRunsTheChosenCompiler(t *testing.T) {
	s, b := editWithCompiler(t, testenv.Program(t, "mlir-opt-22"))
	b.write(bumps)
	b.click("#run", "")
	b.waitForRun()
	b.back()
	b.waitFor("main[data-ready]")
	b.reload()
	b.waitUntil(`document.querySelector("#compiler")?.value === "mlir-opt-22"`)

	b.visit(s.url("/"))
	b.sees(".cm-content", "@bumps")
	b.do(chromedp.Focus(chromedp.CSS("#compiler")))
	b.press(kb.ArrowUp)
	b.click("#run", "")
	b.waitForRun()
	b.press(kb.Home + "e")
	b.sees(".cm-content", "@bumps")
	b.waitFor("#compiler")
	b.do(chromedp.Focus(chromedp.CSS("#compiler")))
	b.press(kb.ArrowDown)
	b.click("#run", "")
	b.waitForRun()
	b.waitFor("#steps .mark.bad")
}

// logOf is the log of one pass that turns one module into another.
func logOf(before, after string) engine.Input {
	const header = "// -----// IR Dump %s Mine (mine) //----- //\n"
	return engine.Input{
		Source: strings.Replace(header, "%s", "Before", 1) + before + "\n" + strings.Replace(header, "%s", "After",
			1) + after,
	}
}

func TestTheWitnessShowsTheDifference(t *testing.T) {
	for name, c := range map[string]struct{ module, old, new string }{
		"an argument": {`func.func @first() {
  return
}
func.func @f(%x: i8, %m: memref<?xi8>, %i: index) -> i8 {
  %v = memref.load %m[%i] : memref<?xi8>
  %r = arith.divsi %x, %v : i8
  return %r : i8
}
`, "divsi", "divui"},
		"what a call gives": {`func.func private @outside() -> i8
func.func @f() -> i1 {
  %v = call @outside() : () -> i8
  %c = arith.constant 127 : i8
  %r = arith.cmpi slt, %v, %c : i8
  return %r : i1
}
`, "slt", "sle"},
	} {
		t.Run(name, func(t *testing.T) {
			module := "module {\n  " + strings.ReplaceAll(strings.TrimSpace(c.module), "\n", "\n  ") + "\n}\n"
			_, b := openSession(t, logOf(module, strings.Replace(module, c.old, c.new, 1)))
			b.waitFor("#run-witness")
			before, after := b.text("#verdict dd:nth-last-of-type(2)"), b.text("#verdict dd:last-of-type")
			b.click("#run-witness", "")
			b.sees("#outcome-before", strings.Split(before, "\n")[0])
			b.sees("#outcome", strings.Split(after, "\n")[0])
			b.screenshot("witness")
		})
	}
}

func TestALogWithOneDumpOpens(t *testing.T) {
	file := filepath.Join(t.TempDir(), "failed.log")
	must(t, os.WriteFile(file, []byte(`in.mlir:2:3: error: failed to legalize operation 'toy.print'
  toy.print
  ^
// -----// IR Dump After Lower Failed (lower) //----- //
toy.func @main() {
  toy.print
}
`), 0o644))
	_, b := openEditor(t, "")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
	b.sees("#view", "toy.print")
	b.sees("#heading .notice", "failed to legalize")
}

func TestScriptShowsTheLibraryThatRuns(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: sums, Pipeline: "transform-interpreter", Libraries: []engine.Library{{
		Name: "tidy.mlir", Source: `module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
    transform.yield
  }
}`,
	}}})
	b.click("#tabs a", "Script")
	b.pressUntil(kb.ArrowRight, "#step-name", "AddIAddConstant")
	b.sees(".script .pointed", "transform.apply_patterns to %f")
	b.sees(".script h2", "tidy.mlir")
	b.screenshot("library")
}

func TestAKeyThatCannotWorkSaysSo(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: dumps})
	b.press("P")
	b.sees("#toasts", "Only a whole pass of another compiler")
	b.press("p")
	b.sees("#toasts", "No pass can be added")
}

const loops = `func.func @loops(%x: i32, %y: i32, %m: memref<8xi32>) {


  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %sum = arith.addi %x, %y : i32
  %more = arith.addi %sum, %one : i32
  scf.for %i = %c0 to %c8 step %c1 {
    %square = arith.muli %x, %x : i32
    memref.store %more, %m[%i] : memref<8xi32>
    %never = arith.divsi %square, %zero : i32
    %maybe = arith.divsi %x, %y : i32
    %both = arith.addi %never, %maybe : i32
    memref.store %both, %m[%i] : memref<8xi32>
  }
  return
}
`

func TestHoistingReasonsAreTrue(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: loops, Pipeline: "loop-invariant-code-motion"})
	b.selectOp("%never = ")
	b.sees("#why", "HoistLoopInvariant")
	b.neverSays("#why", "may be zero")
	b.neverSays("#why", "might never have run")
	b.selectOp("%maybe = ")
	b.sees("#why", "may be zero")
	b.neverSays("#why", "might never have run")
}

func TestReasonsCiteTheLinesInView(t *testing.T) {
	in := example(t, "escape")
	in.Source = "// One\n// Two\n// Three\n" + in.Source
	_, b := openSession(t, in)
	b.press("3")
	b.selectOp("%count = llvm.alloca")
	cited := strings.TrimPrefix(b.text("#why li a"), "line ")
	b.sees(`.input [data-line="R`+cited+`"]`, "llvm.call")
	b.click("#why li a", "line")
	b.sees(".input .line.selected", "llvm.call")
}

func TestTheClosestRuleComesFirst(t *testing.T) {
	source := strings.Replace(loops, "%square, %zero", "%square, %y", 1)
	_, b := openSession(t, engine.Input{Source: source, Pipeline: "canonicalize,cse,loop-invariant-code-motion"})
	b.press(kb.End + "2")
	for op, rule := range map[string]string{"%more = ": "AddIAddConstant", "%maybe = ": "HoistLoopInvariant"} {
		b.selectOp(op)
		b.sees("#why > .cards > li:first-child", rule)
	}
	b.screenshot("ranked")
}

func TestAnAnswerNamesItsSnapshot(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: loops, Pipeline: "loop-invariant-code-motion"})
	b.click("#view .line.removed", "%square = ")
	b.sees("#why .good", "Matches")
	b.sees("#asked strong", "in the input")
	b.click("#view .line.added", "%square = ")
	b.sees("#asked strong", "after step 1")
	b.neverSays("#why", "Matches")
	b.click("#ask-other", "")
	b.sees("#why .good", "Matches")
}

func TestSlotTagsStayOnTheirFunction(t *testing.T) {
	in := example(t, "gcd")
	in.Source += strings.ReplaceAll(in.Source, "@gcd", "@twin")
	_, b := openSession(t, in)
	b.press("4")
	b.sees(".legend", "Tags are about")
	b.press("2")
	b.selectOp("@twin")
	b.press("4")
	b.sees(".legend", "@twin")
	if tags := b.text(".badge.fact"); tags != "" {
		t.Errorf("@twin has the tags of a slot of @gcd: %s", tags)
	}
}

func TestBlocksNeverOverlap(t *testing.T) {
	_, b := openSession(t,
		engine.Input{Source: `func.func @diamond(%condition: i1, %x: vector<16x16xf32>) -> vector<16x16xf32> {
  cf.cond_br %condition, ^left, ^right
^left:
  %a_long_name_on_the_left = arith.addf %x, %x fastmath<nnan,ninf> : vector<16x16xf32>
  return %a_long_name_on_the_left : vector<16x16xf32>
^right:
  %a_long_name_on_the_right = arith.mulf %x, %x fastmath<nnan,ninf> : vector<16x16xf32>
  return %a_long_name_on_the_right : vector<16x16xf32>
}`})
	const apart = `(() => {
		const boxes = [...document.querySelectorAll(".placed .block")].map((block) => block.getBoundingClientRect());
		const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top <
			a.bottom;
		return boxes.length === 3 && !boxes.some((a) => boxes.some((b) => overlap(a, b)));
	})()`
	b.press("4")
	b.waitUntil(apart)
	b.press("w")
	b.waitFor("body.widened")
	pause()
	b.waitUntil(apart)
	b.screenshot("wide")
}

func TestEventsAreInOrderAndSpanTheRange(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	b.press("5")
	b.waitFor("#view table")
	want := []string{"op inserted", "op replaced", "op erased"}
	if got := strings.Split(b.text("#view tbody th.word"), "\n"); !slices.Equal(got, want) {
		t.Errorf("a fold is told as %q", got)
	}
	b.press("g0-3" + kb.Enter)
	b.sees("#view", "EraseDeadOp")
	if events := b.count("#view tbody th.word"); events != 7 {
		t.Errorf("two folds and an erasure have %d events", events)
	}
	b.screenshot("range")
}

func TestOnlyAnIdlePassIsSaidToChangeNothing(t *testing.T) {
	_, later, _ := strings.Cut(dumps, "\n\n")
	_, b := openSession(t, engine.Input{Source: later + "\n" + strings.ReplaceAll(later, "Tidy", "Idle")})
	b.click("#steps .node", "Tidy")
	b.sees("#heading", "what it changed is not known")
	b.click("#steps .node", "Idle")
	b.sees("#heading", "This pass changed nothing")
}

func TestAFailedTransformStepGetsNoTick(t *testing.T) {
	_, b := openSession(t, engine.Input{Pipeline: "transform-interpreter", Source: sums + `
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%inner: !transform.any_op):
      %adds = transform.structured.match ops{["arith.addi"]} in %inner : (!transform.any_op) -> !transform.any_op
      %a, %b = transform.split_handle %adds : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    transform.yield
  }
}`})
	b.sees("#tally", "All steps")
	b.click("#steps .node", "failed")
	b.sees("#verdict", "This step failed")
	b.neverSays("#verdict, #steps [aria-selected=true]", "✓")
}

func TestByOpHasOpsThatCameAndWent(t *testing.T) {
	_, b := openSession(t, engine.Input{Pipeline: "canonicalize", Source: `func.func @f(%x: i32, %y: i32) -> i32 {
  %nothing = arith.subi %x, %x : i32
  %same = arith.addi %y, %nothing : i32
  return %same : i32
}`})
	b.press("6v")
	b.sees("#census tr", "arith.constant")
	b.sees("#census p", "step 1, FoldSameOperands")
	b.screenshot("census")
}

func TestAFoldedConstantsNameIsTrue(t *testing.T) {
	_, b := openSession(t, engine.Input{Pipeline: "canonicalize", Source: `func.func @f() -> index {
  %c8 = arith.constant 8 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.addi %c2, %c2 : index
  %c16 = arith.muli %c4, %c8 : index
  return %c16 : index
}`})
	b.press(kb.End + "2")
	b.sees("#view .line", "arith.constant 32")
	b.neverSays("#view", "%c16 = arith.constant 32")
}

func TestMessagesAdviseNoFlagOfTheCommandLine(t *testing.T) {
	s, b := (&server{t: t, engine: engine.Config{MaxSteps: 2}}).start(), openBrowser(t)
	b.expectError("422")
	b.visit(s.url("/"))
	b.write("toy.print \"hello\"\n")
	b.sees("#problem", "toy.print")
	b.neverSays("#problem", "--compiler")

	b.write(sums)
	b.click("#run", "")
	b.waitForRun()
	b.press(kb.End)
	b.sees("#heading .notice", "limit of 2 steps")
	b.neverSays("#heading", "--max-steps")
}
