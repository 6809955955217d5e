package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// owners returns the lane numbers that the Lanes view prints on a value's elements.
func (b *browser) owners(side string) []int {
	b.t.Helper()
	return evaluate[[]int](b, script(`[...document.querySelectorAll(%s)].map((label) => Number(label.textContent))`,
		".lanes ."+side+" .cell text"))
}

func TestSoftmaxGoesFromLaneZeroToAllLanes(t *testing.T) {
	s, b := serve(t), openBrowser(t)
	b.visit(s.url("/"))
	b.click("[data-example=softmax]", "")
	b.waitForRun()
	b.sees("#tally", "All steps:") // so that the README's picture has its marks
	onLaneZero, inPairs := make([]int, 64), make([]int, 64)
	for i := range inPairs {
		inPairs[i] = i / 2
	}

	for _, pattern := range []string{"WarpOpElementwise", "WarpOpBroadcast", "WarpOpReduction", "WarpOpTransferRead"} {
		b.pressUntil(kb.ArrowRight, "#step-name", pattern)
		b.screenshot(pattern)
		if pattern == "WarpOpReduction" {
			b.sees(".lanes .before", "lane 0 only")
			b.sees(".lanes .after", "uniform")
			if rounds := b.text(".butterfly .offset"); rounds != "xor 1\nxor 2\nxor 4\nxor 8\nxor 16" {
				t.Errorf("the butterfly's rounds are %q", rounds)
			}
		} else if before, after := b.owners("before"), b.owners("after"); !slices.Equal(before, onLaneZero) ||
			!slices.Equal(after, inPairs) {
			t.Errorf("%s moves the elements from lanes %v to %v", pattern, before, after)
		}
	}

	// With the warp op gone, the text alone no longer says who holds what.
	b.press(kb.End + "2")
	b.click("#view .line", "arith.divf")
	b.click("#tabs a", "Lanes")
	b.sees(".lanes .after", "distributed")
	if owners := b.owners("after"); !slices.Equal(owners, inPairs) {
		t.Errorf("the result is on lanes %v", owners)
	}
	b.hover(".lanes .after .cell:nth-child(12)", "")
	b.sees("#lane-readout", "[11] is on lane 5, in slot 1")
	if lit := b.count(".after .same"); lit != 2 {
		t.Errorf("%d elements light up with lane 5", lit)
	}
}

func TestTheGraphShowsASlotsFrontier(t *testing.T) {
	_, b := openSession(t, example(t, "gcd"))
	b.press("4v")
	b.waitFor(".graph.dominators.placed")
	b.sees("#steps .group", "slot %a")
	b.screenshot("graph")
	if frontier := b.text(".block-head:has(.frontier) strong"); frontier != "^test" {
		t.Errorf("the frontier is %q", frontier)
	}
	b.sees(".block:last-child .block-head", "idom ^test")
	b.sees(".block:last-child .block-head", "holds %a")
}

func TestFollowAConsumedHandleToItsCause(t *testing.T) {
	s, b := serve(t), openBrowser(t)
	b.visit(s.url("/"))
	b.click("[data-example=consumed]", "")
	b.waitForRun()
	b.pressUntil(kb.ArrowRight, "#step-name", "split_handle")
	b.click(".handles .chip", "%first")
	b.sees(".payload .pointed", "scf.for %i")
	b.pressUntil(kb.ArrowRight, "#step-name", "HoistLoopInvariant")
	b.sees(".script .pointed", "apply_licm to %first")
	if moved := b.text(".payload .moved.added code"); !strings.Contains(moved, "%square") ||
		strings.Contains(moved, "%double") {
		t.Errorf("the step moves %q", moved)
	}

	b.click("#heading .notice a", "See why")
	b.sees("#heading .notice", "%loops")
	b.sees(".script .pointed", "apply_licm to %loops")
	b.sees("#heading .notice a", "Show input line 24")
	b.screenshot("error")
	b.click(".handles tr:has([id='handle-%loops']) td a", "consumed at step")
	b.sees("#step-name", "transform.loop.unroll")
	b.sees(".script .pointed", "unroll %second")
}

func TestALibraryIsATabOfTheEditor(t *testing.T) {
	s, b := serve(t), openBrowser(t)
	b.expectError("422")
	b.visit(s.url("/"))
	b.write(sums)
	b.click("#pass-field input", "")
	b.press(kb.Backspace + "transform-interpreter" + kb.Enter)
	b.click("#add-library", "")
	library := `module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
    transform.yield
  }
}`
	b.write(strings.Replace(library, "in %root", "in %rot", 1))
	b.click("#files button", "input.mlir")
	b.click("#run", "")
	b.sees("#problem", "library-1.mlir: Line 3")
	b.sees(".cm-lintRange-error", "%rot")
	b.screenshot("library")

	b.write(library)
	b.click("#run", "")
	b.waitForRun()
	b.sees("#steps", "AddIAddConstant")
	b.press("E")
	b.sees("#files", "library-1.mlir")
}
