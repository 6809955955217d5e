package e2e

// The tests in this file see to it that the page never loses the user's work.

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/snapshots/engine"
)

func openEditor(t *testing.T, query string) (*server, *browser) {
	s, b := serve(t), openBrowser(t)
	b.visit(s.url("/" + query))
	b.waitFor("main[data-ready]")
	return s, b
}

func (b *browser) hasChips(want ...string) {
	b.t.Helper()
	b.waitUntil(
		script(`[...document.querySelectorAll("#chips .chip > :first-child")]
			.map((chip) => chip.textContent).join(" ") === %s`,
			strings.Join(want, " ")))
}

// pause lets the next change be an entry of its own in the browser's history.
func pause() { time.Sleep(700 * time.Millisecond) }

func TestAnExampleKeepsTheEditedText(t *testing.T) {
	for _, query := range []string{"", "?example=gcd"} {
		_, b := openEditor(t, query)
		b.write(sums)
		b.click("[data-example=division]", "")
		b.waitForRun()
		b.back()
		b.sees(".cm-content", "@sums")
		b.reload()
		b.sees(".cm-content", "@sums")
	}
}

func TestUndoAfterALoadKeepsTheText(t *testing.T) {
	_, b := openEditor(t, "")
	b.write(sums)
	for range 2 {
		b.reload()
		b.click(".cm-line", "@sums")
		b.press("z", chromedp.ModifierCtrl)
		b.sees(".cm-content", "@sums")
	}
}

func TestTwoTabsKeepTwoDrafts(t *testing.T) {
	s, first := openEditor(t, "")
	first.write(sums)
	first.reload()
	second := first.secondTab()
	second.visit(s.url("/"))
	second.sees(".cm-content", "@sums")
	second.write(strings.ReplaceAll(sums, "@sums", "@other"))
	second.reload()
	second.sees(".cm-content", "@other")
	first.reload()
	first.sees(".cm-content", "@sums")

	// Whichever a third tab opens with, it offers the other.
	third := first.secondTab()
	third.visit(s.url("/"))
	third.sees(".cm-content", "func.func")
	other := map[bool]string{true: "@other", false: "@sums"}[strings.Contains(third.text(".cm-content"), "@sums")]
	third.do(chromedp.Focus(chromedp.CSS("#drafts")))
	third.press(kb.ArrowDown)
	third.sees(".cm-content", other)
}

func TestDoubleClickingAChipKeepsIt(t *testing.T) {
	_, b := openEditor(t, "?example=struct")
	b.doubleClick("#chips button", "sroa")
	b.press(kb.Enter)
	b.hasChips("sroa", "mem2reg")

	b.click("#chips button", "sroa")
	b.click("#chips button", "mem2reg")
	b.press(kb.Enter)
	b.hasChips("sroa", "mem2reg")
}

func TestFlagsGoBesideAChip(t *testing.T) {
	_, b := openEditor(t, "?example=gcd")
	b.click("#pass-field input", "")
	b.press("--canonicalize --cse" + kb.Enter + "builtin.module(func.func(sccp))" + kb.Enter)
	b.hasChips("mem2reg", "canonicalize", "cse", "func.func(sccp)")
	b.click("#run", "")
	b.sees("#pipeline", "sccp")
}

func TestATrailingCommaAddsNoPass(t *testing.T) {
	_, b := openEditor(t, "?example=gcd")
	b.click("#pass-field input", "")
	b.waitFor("#pass-field [role=option]")
	b.press(kb.Enter + "cse," + kb.Enter)
	b.hasChips("mem2reg", "cse")
}

// selectOp selects the line with some text, and waits for the patterns' answers.
func (b *browser) selectOp(text string) {
	b.t.Helper()
	b.click("#view .line", text)
	b.waitFor("#why:not([data-load])")
}

// cameFromTheCache makes sure that Firefox did restore the page that set window.kept.
func (b *browser) cameFromTheCache() {
	b.t.Helper()
	if firefox != nil && !evaluate[bool](b, "window.kept === true") {
		b.t.Error("the page did not come from the back-forward cache")
	}
}

func TestBackShowsTheNewFork(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: sums})
	b.selectOp("%b = ")
	// Firefox keeps no page that has a socket or is fetching, so the page is told a little early that it is left.
	evaluate[bool](b, `dispatchEvent(new Event("pagehide")), window.kept = true`)
	pause()
	b.click(`[data-apply="AddIAddConstant"]`, "")
	b.sees("#step-name", "AddIAddConstant")
	b.back()
	b.atStep(0)
	b.sees("#forks", "AddIAddConstant applied by hand")
	b.cameFromTheCache()

	// What comes from that cache must work as before.
	b.doubleClick(`[data-apply="AddIAddConstant"]`, "")
	b.sees("#step-name", "AddIAddConstant")
}

func TestBackShowsTheNewSession(t *testing.T) {
	_, b := openEditor(t, "")
	evaluate[bool](b, "window.kept = true")
	pause()
	b.click("#run", "")
	b.waitForRun()
	b.back()
	b.sees("#recent", "constants.mlir")
	b.cameFromTheCache()
	b.click("#run", "")
	b.waitForRun()
}

func TestBackAfterReloadShowsItsStep(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	pause()
	b.press(kb.End)
	b.waitUntil(`location.search.includes("step=")`)
	b.reload()
	b.back()
	b.atStep(1)
}

func TestADoubleClickMakesOneFork(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: sums})
	b.selectOp("%b = ")
	evaluate[bool](b, `{ const apply = document.querySelector("[data-apply]"); apply.click(); apply.click(); true }`)
	b.sees("#step-name", "AddIAddConstant")
	b.reload()
	if forks := b.count("#forks li:not(.nested)") - 1; forks != 1 {
		t.Errorf("there are %d forks", forks)
	}
}

func TestNameAndDeleteAFork(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: sums})
	b.selectOp("%b = ")
	b.press("a")
	b.sees("#step-name", "AddIAddConstant")
	b.click(".nested [data-fork-action=name]", "")
	b.waitFor("#name-fork")
	b.press("<b>my try" + kb.Enter)
	b.sees("#forks [aria-current]", "<b>my try")
	b.screenshot("named")
	b.reload()
	b.sees("#forks [aria-current]", "<b>my try")

	evaluate[bool](b, "window.confirm = () => true, true")
	b.click(".nested [data-fork-action=delete]", "")
	b.atStep(0)
	b.waitUntil(`document.querySelector("#forks").hidden`)
}

func TestTheAddressWaitsForAStepThatCannotBeFetched(t *testing.T) {
	s, b := openSession(t, example(t, "constants"))
	b.visit(b.share()) // which has no socket to tell it that the server is back
	b.atStep(1)
	address := evaluate[string](b, "location.href")
	b.expectOutage()
	s.stop()
	b.press("g5" + kb.Enter)
	pause()
	if now := evaluate[string](b, "location.href"); now != address {
		t.Errorf("the address has moved on to %s", now)
	}
	if !evaluate[bool](b, `document.querySelector("#disconnected").checkVisibility()`) {
		t.Error("the page does not say that it is trying again")
	}
	s.start()
	b.atStep(5)
	b.waitUntil(`location.search === "?step=5"`)
}

func TestCopyOverPlainHTTP(t *testing.T) {
	s, b := (&server{t: t, host: plainHost}).start(), openBrowser(t)
	b.expectError("Cross-Origin-Opener-Policy")
	b.visit(s.url("/"))
	b.click("[data-example=constants]", "")
	b.waitForRun()
	if evaluate[bool](b, `"clipboard" in navigator`) {
		t.Fatal("the page has the clipboard API, so this shows nothing")
	}
	link := b.share()
	evaluate[bool](b, "window.prompt = () => null, true")
	b.click("#copy-link", "")
	b.sees("#toasts", "Link copied")
	b.click("#search", "")
	b.press("v", chromedp.ModifierCtrl)
	b.waitUntil(script(`document.querySelector("#search").value === %s`, link))
}
