package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/snapshots/engine"
)

func TestRunShowsValuesAtEveryStep(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	b.sees("#tally", "All steps:")
	b.sees("#tally", " 0 different, 0 not checked")
	b.sees("#verdict", "testing, not proof")
	b.waitFor("#steps .mark.good")

	b.click("#tabs a", "Run")
	b.click("#arg-0", "")
	b.press("a", chromedp.ModifierCtrl)
	b.press("2" + kb.Enter)
	b.sees("#outcome", "1209660 : i32")
	b.sees(".line:has(.computed)", "1209600")
	b.screenshot("run")
	b.click("#next-pass", "")
	b.sees("#heading", "All that this pass changed")
	b.sees("#outcome", "1209660 : i32")
}

func TestRunAnyFunction(t *testing.T) {
	var source strings.Builder
	for i := range 20 {
		fmt.Fprintf(&source,
			"func.func @f%[1]d() -> i32 {\n  %%c = arith.constant %[1]d : i32\n  return %%c : i32\n}\n", i)
	}
	_, b := openSession(t, engine.Input{Source: source.String()})
	b.click("#tabs a", "Run")
	b.sees("#outcome", "returns 0 : i32")
	b.do(chromedp.Focus(chromedp.CSS("#function")))
	b.press(kb.End)
	b.sees("#outcome", "returns 19 : i32")
}

// The second pass of this log halves by a shift, which rounds negative numbers the other way.
const miscompiled = `// -----// IR Dump Before Tidy (tidy) //----- //
func.func @half(%arg0: i8) -> i8 {
  %unused = arith.constant 9 : i8
  %c2 = arith.constant 2 : i8
  %0 = arith.divsi %arg0, %c2 : i8
  return %0 : i8
}

// -----// IR Dump After Tidy (tidy) //----- //
func.func @half(%arg0: i8) -> i8 {
  %c2 = arith.constant 2 : i8
  %0 = arith.divsi %arg0, %c2 : i8
  return %0 : i8
}

// -----// IR Dump After Strengthen (strengthen) //----- //
func.func @half(%arg0: i8) -> i8 {
  %c1 = arith.constant 1 : i8
  %0 = arith.shrsi %arg0, %c1 : i8
  return %0 : i8
}
`

func TestTheStepThatChangesTheMeaningIsMarked(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: miscompiled})
	b.sees("#steps .node:has(.mark.bad)", "Strengthen")
	b.sees("#steps .node:has(.mark.good)", "Tidy")
	b.press("m")
	b.atStep(2)
	b.sees("#verdict", "This step changes the meaning")
	b.click("#run-witness", "")
	b.waitFor("#outcome")
	after := b.text("#outcome")
	b.screenshot("differs")
	b.press(kb.ArrowLeft)
	b.atStep(1)
	if before := b.text("#outcome"); before == after {
		t.Errorf("on the input that should tell them apart, both steps give %s", after)
	}
}
