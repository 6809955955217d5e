package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// The six jobs of the debugger are done here by keyboard alone.

func TestFindWhatRemovedAnOp(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	b.press("3")
	b.waitFor(".code.input")
	b.pressUntil(kb.ArrowDown, "#view .selected", "%graced = ")
	b.sees(".history", "AddIAddConstant")
	b.screenshot("history")
	b.press(kb.Enter)
	b.sees("#step-name", "AddIAddConstant")
	b.sees(".line.removed", "%graced = arith.addi %later, %half")
}

func TestWhyADivisionStayed(t *testing.T) {
	_, b := openSession(t, example(t, "division"))
	b.press(kb.End)
	b.pressUntil(kb.ArrowDown, "#view .selected", "%each = arith.divsi")
	b.sees("#why", "zero")
	b.screenshot("why")
	if b.count("[data-apply]") > 0 {
		t.Error("the page offers to move a division that may trap")
	}
}

func TestWhyASlotStayed(t *testing.T) {
	_, b := openSession(t, example(t, "escape"))
	b.press(kb.Home)
	b.pressUntil(kb.ArrowDown, "#view .selected", "%count = llvm.alloca")
	b.sees("#why", "call")
	b.screenshot("why")
	b.click("#why p a", "line")
	b.sees(".line.selected", "call")
}

func TestDisableAPatternAndCompare(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	b.press("/AddIAddConstant" + kb.Enter)
	b.sees("#step-name", "AddIAddConstant")
	b.press("x")
	b.sees(".divergence .removed", "AddIAddConstant")
	b.waitForRun()
	b.sees(".line.added", "arith.addi")
	b.sees("#forks [aria-current]", "without AddIAddConstant")
	b.screenshot("compare")
	if strings.Contains(b.text("#steps"), "AddIAddConstant") {
		t.Error("the disabled pattern fired")
	}
}

func TestApplyAPatternByHand(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: sums})
	b.pressUntil(kb.ArrowDown, "#view .selected", "%b = ")
	b.waitFor(`[data-apply="AddIAddConstant"]`)
	b.screenshot("matches")
	b.press("a")
	b.sees("#step-name", "AddIAddConstant")
	b.sees("#heading", "step 1 of 1")
	b.sees(".line.removed", "%b = arith.addi %a, %two")
}

func TestStopAtABreakpointAndStepBack(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	b.pressUntil(kb.ArrowRight, "#step-name", "AddIAddConstant")
	hit := b.step()
	b.press("b")
	b.sees("#breakpoints", "AddIAddConstant")
	b.press(kb.Home)
	b.atStep(0)
	b.press("c")
	b.atStep(hit)
	b.screenshot("breakpoint")
	b.press(kb.ArrowLeft)
	b.atStep(hit - 1)
	b.press(kb.End + "C")
	b.atStep(hit)
}

func TestAddPassesOneAtATime(t *testing.T) {
	in := example(t, "branches")
	in.Pipeline = ""
	_, b := openSession(t, in)
	b.sees("#heading", "No pass has run yet")
	b.press("p")
	b.press("cse")
	b.sees("#add-pass [aria-selected]", "cse")
	b.screenshot("add-pass")
	b.press(kb.Enter)
	b.sees(".line.removed", "%again = ")
	b.waitForRun()

	b.press("pcanonicalize" + kb.Enter)
	b.sees("#pipeline [aria-current]", "canonicalize")
	b.waitForRun()
	b.press("d")
	b.sees("#heading", "All that this pass changed")
	b.sees(".line.removed", "cf.cond_br")
}

func TestEditASnapshotAndGoOn(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: sums, Pipeline: "canonicalize"})
	b.press("e")
	b.sees("h1", "Edit step 1")
	b.sees(".cm-content", "@sums")
	b.write(strings.Replace(sums, "constant 2", "constant 41", 1))
	b.press(kb.Enter, chromedp.ModifierCtrl)
	b.waitForRun()
	b.press(kb.End)
	b.sees("#view", "arith.constant 42")
	b.click("#forks a", "Compare")
	b.sees(".line.removed", "arith.constant 3")
}

func TestTheAddressHoldsTheView(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	b.press("g2-5" + kb.Enter)
	b.sees("#heading", "From step 2 to step 5")
	b.press("v")
	b.waitFor(".pair")
	b.hover("#view .value", "%total")
	b.waitUntil(`document.querySelectorAll(".lit").length > 1`)
	b.screenshot("split")
	b.waitUntil(`location.search.includes("layout=split")`)
	shown := b.text("#view")

	b.reload()
	b.waitFor(".pair")
	if reloaded := b.text("#view"); reloaded != shown {
		t.Errorf("the page showed\n%s\nand after a reload\n%s", shown, reloaded)
	}
	b.click("#steps .node", "Input")
	b.atStep(0)
	b.back()
	b.sees("#heading", "From step 2 to step 5")
}

func TestTreePanesAndPlayByKeyboard(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	b.press("L" + kb.Enter)
	b.sees("#steps [aria-expanded=true][aria-selected=true]", "FoldConstants")
	b.sees("#steps", "EraseDeadOp")
	b.press(kb.ArrowDown)
	b.sees("#step-name", "EraseDeadOp")

	const width = `document.querySelector("#steps-pane").offsetWidth`
	before := evaluate[int](b, width)
	b.do(chromedp.Focus(chromedp.CSS(".splitter")))
	b.press(kb.ArrowRight + "t")
	b.reload()
	b.waitUntil(`document.documentElement.dataset.theme === "dark"`)
	if after := evaluate[int](b, width); after <= before {
		t.Errorf("the pane went from %d to %d pixels", before, after)
	}

	b.press(" ")
	b.atStep(4)
	b.press(" ")
	b.waitFor("body:not(.playing)")
}
