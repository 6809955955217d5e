package e2e

// The tests in this file go from a bug to a review.

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external/testcompiler"
	"github.com/irexplorer/irexplorer/web"
)

// get fetches as a stranger does, with no cookie and no token.
func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(text)
}

// copied clicks a button, and returns what that puts on the clipboard.
func (b *browser) copied(selector string) string {
	b.t.Helper()
	evaluate[bool](b,
		"window.copied = ''; navigator.clipboard.writeText = async (text) => { window.copied = text }; true")
	b.click(selector, "")
	b.waitUntil("window.copied")
	return evaluate[string](b, "window.copied")
}

func TestReduceAMiscompileAndReportIt(t *testing.T) {
	b := runWith(t, testcompiler.MLIROpt(t), engine.Input{Source: sums + bumps, Pipeline: "cse,canonicalize"})
	b.click("#first-differing", "")
	b.waitFor("#verdict .reduce")
	report := evaluate[string](b,
		`fetch(document.querySelector("#export-report").href).then((answer) => answer.text())`)
	if !strings.Contains(report, "AddIAddConstant") || !strings.Contains(report, "overflow<nsw>") {
		t.Errorf("the report is\n%s", report)
	}
	b.screenshot("differs")
	b.press("r")
	b.sees("#forks [aria-current]", "Reduced to")
	b.waitFor("#steps .mark.bad")
	b.neverSays("#view, #pipeline", "sums")
}

func TestTwoFilesOpenSideBySide(t *testing.T) {
	var files []string
	for i, text := range []string{
		dumps, strings.NewReplacer("toy.add %0, %0", "toy.double %0", "%1", "%sum").Replace(dumps),
	} {
		files = append(files, filepath.Join(t.TempDir(), []string{"old.log", "new.log"}[i]))
		must(t, os.WriteFile(files[i], []byte(text), 0o644))
		must(t, os.Chtimes(files[i], time.Time{}, time.Now().Add(time.Duration(i)*time.Minute)))
	}
	_, b := openEditor(t, "")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{files[1], files[0]}))
	b.sees(".divergence .removed", "old.log")
	b.sees(".divergence .added", "new.log")
	b.sees(".pair .added", "toy.double")
	b.waitUntil(`!document.querySelector(".divergence .notice")`)
	b.neverSays(".pair .added", "toy.print") // which differs only in a name
	b.screenshot("compare")
}

func TestThePageFollowsAWatchedFile(t *testing.T) {
	s, b := (&server{t: t, watch: &web.Watch{}}).start(), openBrowser(t)
	first := s.create(engine.Input{Source: sums, Pipeline: "canonicalize"})
	s.watch.Set(web.WatchState{Session: path.Base(first)})
	b.visit(first + "?step=2&view=module")
	b.atStep(2)

	s.watch.Set(web.WatchState{Session: path.Base(first), Error: "input.mlir:3:1: expected an op"})
	b.sees("#watch-error", "expected an op")

	second := s.create(engine.Input{Source: strings.Replace(sums, "constant 2", "constant 41",
		1), Pipeline: "canonicalize"})
	s.watch.Set(web.WatchState{Session: path.Base(second), Previous: path.Base(first)})
	b.sees("#view", "constant 41")
	b.atStep(2)
	b.sees("#tabs [aria-current]", "Module")
	b.screenshot("followed")
	b.click("#compare-previous", "")
	b.sees("#view .line.added", "constant 42")

	// The run before can be looked at without being led away.
	b.visit(first)
	pause()
	b.neverSays("#view", "constant 41")
}

func TestALinkShowsAComparisonToAReaderWithoutTheToken(t *testing.T) {
	s, b := (&server{t: t, token: "for-this-test", openShares: true}).start(), openBrowser(t)
	b.visit(s.url("/?token=" + s.token))
	original := s.create(example(t, "constants"))
	b.visit(original)
	b.waitForRun()
	b.press("/AddIAddConstant" + kb.Enter)
	b.sees("#step-name", "AddIAddConstant")
	b.press("x")
	b.sees("#counts", "AddIAddConstant 1 → 0")
	b.waitForRun()
	link := b.share()
	b.sees("#links", "constants.mlir")
	b.screenshot("dialog")
	if links := b.count("#links li"); links != 1 {
		t.Errorf("one link is listed as %d", links)
	}
	if text := b.copied("#copy-markdown"); !strings.Contains(text, "Two runs") || !strings.Contains(text, "```diff") {
		t.Errorf("the Markdown is\n%s", text)
	}

	reader := openBrowser(t)
	reader.visit(link)
	reader.sees(".divergence .removed", "AddIAddConstant")
	reader.sees("#disabled", "without AddIAddConstant")
	reader.screenshot("reader")
	if _, page := get(t, link); strings.Contains(page, path.Base(original)) {
		t.Error("the share gives away the id of the session that it is compared with")
	}
	otherSide := evaluate[string](reader, `document.querySelector(".divergence .removed a").href`)
	reader.press("1")
	reader.selectOp("arith.")
	if offers := reader.text("[data-command=fork], [data-command=share], [data-apply], #edit-here, #without"); offers !=
		"" {
		t.Errorf("the reader is offered %s", offers)
	}
	reader.press("s")
	reader.sees("#toasts", "needs the server's token")
	reader.expectError("404") // Its page may still be fetching when the link goes.

	b.share()
	evaluate[bool](b, "window.confirm = () => true, true")
	b.click("#links button", "")
	b.sees("#toasts", "Deleted")
	for _, url := range []string{link, otherSide} {
		if status, _ := get(t, url); status != http.StatusNotFound {
			t.Errorf("%s answers %d after its link was deleted", url, status)
		}
	}
}

func TestDeleteTheLinkThatIsMeant(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	sent := b.share()
	b.sees("#audience", "this machine only")
	b.press(kb.Escape + "g2-5" + kb.Enter)
	b.atStep(5)
	second := b.share()
	if text := b.copied("#copy-markdown"); !strings.Contains(text, "From step 2 to step 5") {
		t.Errorf("the Markdown of a range is\n%s", text)
	}
	b.share()
	evaluate[bool](b, "window.confirm = () => true, true")
	b.click(fmt.Sprintf(`[data-link="%s"] button`, path.Base(sent)), "")
	b.sees("#toasts", "constants.mlir, step 1")
	if status, _ := get(t, sent); status != http.StatusNotFound {
		t.Errorf("the link that was deleted answers %d", status)
	}
	if _, page := get(t, second); !strings.Contains(page, "From step 2 to step 5") {
		t.Error("the other link does not show its range")
	}
}

func TestALinkSaysThatItsRunHadNotFinished(t *testing.T) {
	in := longFunction(4000)
	in.Pipeline = "canonicalize," + strings.Repeat("sccp,cse,", 5000) + "cse"
	s, b := serve(t), openBrowser(t)
	b.visit(s.create(in))
	b.atStep(1)
	b.visit(b.share())
	b.sees("#heading .notice", "had not finished")
}

func TestALinksLinesAreInViewOnAPhone(t *testing.T) {
	in := longFunction(400)
	in.Pipeline = ""
	s, b := serve(t), openBrowser(t)
	b.do(chromedp.EmulateViewport(390, 700))
	for _, line := range []string{"R24", "R300"} {
		b.visit(s.create(in) + "?view=module&lines=" + line)
		b.waitUntil(`(() => {
			const box = document.querySelector("#view .selected").getBoundingClientRect();
			return document.elementFromPoint(box.x + 100, box.bottom - 2)?.closest(".selected");
		})()`)
	}
}

func TestTheOfflineTimeline(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	b.visit(b.exportPage())
	for _, step := range []int{2, 14, 7} {
		b.click(fmt.Sprintf("#timeline rect:nth-child(%d)", step+1), "")
		b.atStep(step)
	}
	b.screenshot("timeline")
}

func TestTheEditorReadsDefinitionsInRunLines(t *testing.T) {
	_, b := openEditor(t, "")
	b.write("// DEFINE: %{passes} = --cse\n// REDEFINE: %{passes} = --sccp --cse\n// RUN: mlir-opt %s %{passes}\n" +
		"func.func private @first() // -----\n" + sums)
	b.hasChips("sccp", "cse")
	b.sees("#part", "Part 2: @sums")
}
