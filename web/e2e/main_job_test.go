package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const sums = `func.func @sums(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %two : i32
  %nothing = arith.subi %x, %x : i32
  %c = arith.addi %b, %nothing : i32
  return %c : i32
}
`

// write replaces the editor's text.
func (b *browser) write(text string) {
	b.t.Helper()
	b.waitFor("main[data-ready]")
	b.click(".cm-line", "")
	b.press("a", chromedp.ModifierCtrl)
	b.paste(text)
}

// share makes a link to the current view.
func (b *browser) share() string {
	b.t.Helper()
	b.press("s")
	b.waitUntil(`document.querySelector("#share-link").value`)
	return evaluate[string](b, `document.querySelector("#share-link").value`)
}

func TestPasteRunStepShareRestart(t *testing.T) {
	s := (&server{t: t, prefix: "/tools/explorer"}).start()
	b := openBrowser(t)
	b.visit(s.url("/"))
	b.write(sums)
	b.click("#pass-field input", "")
	b.press(kb.Backspace + "canon")
	b.sees("#pass-field [aria-selected]", "canonicalize")
	b.screenshot("editor")
	b.press(kb.Enter)
	b.click("#run", "")
	b.waitForRun()
	b.atStep(1)
	first := b.text("#view")

	b.press(kb.ArrowRight + kb.ArrowRight)
	b.atStep(3)
	b.press(kb.ArrowLeft + kb.ArrowLeft)
	b.atStep(1)
	if again := b.text("#view"); again != first {
		t.Errorf("step 1 showed\n%s\nand after stepping back to it\n%s", first, again)
	}

	b.pressUntil(kb.ArrowRight, "#step-name", "AddIAddConstant")
	b.sees(".line.removed", "arith.addi %a, %two")
	b.sees(".line.added mark", "%x")
	b.click(".line.added", "arith.addi")
	b.waitFor(".history")
	step, diff := b.step(), b.text("#view")
	b.screenshot("step")
	link := b.share()
	b.sees("#share", "this machine only")
	b.screenshot("share-dialog")

	b.visit("about:blank")
	s.stop()
	s.start()
	b.visit(link)
	b.atStep(step)
	b.sees(".line.selected", "arith.addi")
	if shared := b.text("#view"); shared != diff {
		t.Errorf("the sender saw\n%s\nbut the link shows\n%s", diff, shared)
	}
	b.screenshot("shared")

	b.click("button", "Fork and explore")
	b.waitFor("[data-command=add-pass]")
	b.atStep(step)
	b.click(".brand", "")
	b.sees("#recent", "share")
	b.sees(".cm-content", "%nothing")
}

func TestBadInputIsMarkedAndKept(t *testing.T) {
	s, b := serve(t), openBrowser(t)
	b.expectError("422")
	b.visit(s.url("/"))
	b.write(strings.Replace(sums, "%a, %two", "%a, %three", 1))
	b.press(kb.Enter, chromedp.ModifierCtrl)
	b.sees("#problem", "Line 5, column 23")
	b.sees(".cm-lintRange-error", "%three")
	b.screenshot("error")

	b.reload()
	b.sees(".cm-content", "%a, %three")

	b.write(sums)
	b.click("#pass-field input", "")
	b.press("canonicalise")
	b.press(kb.Enter, chromedp.ModifierCtrl)
	b.sees("#problem", "canonicalise")
}

func TestLitTestOffersItsPipelineAndParts(t *testing.T) {
	s, b := serve(t), openBrowser(t)
	file := filepath.Join(t.TempDir(), "two parts.mlir")
	text := "// RUN: mlir-opt %s -split-input-file \\\n// RUN:   -canonicalize='top-down=false' --cse | FileCheck " +
		"%s\n" +
		"func.func private @first()\n// -----\n" + sums
	must(t, os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 0o644))

	b.visit(s.url("/"))
	b.waitFor("main[data-ready]")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
	b.sees(".chip", "canonicalize{top-down=false}")
	b.do(chromedp.Focus(chromedp.CSS("#part")))
	b.press(kb.ArrowDown)
	b.click("#run", "")
	b.waitForRun()
	b.sees("#pipeline", "two parts.mlir")
	b.sees("#pipeline", "cse")
	b.sees("#steps", "@sums")
}

func TestShareStepsWithoutScriptOnAPhone(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	b.pressUntil(kb.ArrowRight, "#step-name", "AddIAddConstant")
	step, link := b.step(), b.share()

	_, err := chromedp.Call(b.chromium().ctx, emulation.SetScriptExecutionDisabled,
		emulation.SetScriptExecutionDisabledParams{Value: true})
	must(t, err)
	b.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateMobile))
	b.visit(link + "?utm_source=chat")
	b.sees(".line.removed", "%graced")
	b.waitUntil(`document.querySelector('meta[property="og:title"]').content.includes("AddIAddConstant")`)
	b.waitUntil("document.documentElement.scrollWidth <= 390")
	b.screenshot("phone")
	b.click("#next", "")
	b.atStep(step + 1)
}

// exportPage saves the page that steps offline, and returns its address.
func (b *browser) exportPage() string {
	response, err := http.Get(evaluate[string](b, `document.querySelector("#export-html").href`))
	must(b.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	must(b.t, err)
	file := filepath.Join(b.t.TempDir(), "page.html")
	must(b.t, os.WriteFile(file, page, 0o644))
	return "file://" + file
}

func TestExportedPageStepsOffline(t *testing.T) {
	s, b := openSession(t, example(t, "loop-nest"))
	b.press(kb.ArrowRight)
	b.atStep(2)
	live, file := b.text("#view"), b.exportPage()

	b.visit("about:blank")
	s.stop()
	b.visit(file)
	b.atStep(2)
	if offline := b.text("#view"); offline != live {
		t.Errorf("the live page showed\n%s\nbut the file shows\n%s", live, offline)
	}
	b.press(kb.ArrowRight)
	b.atStep(3)
	b.sees(".line.moved.added", "%row")
	b.screenshot("offline")
}

func TestPageSurvivesARestartOfTheServer(t *testing.T) {
	s, b := openSession(t, example(t, "constants"))
	b.expectOutage()
	s.stop()
	b.waitFor("#disconnected")
	b.screenshot("disconnected")
	s.start()
	b.waitUntil(`!document.querySelector("#disconnected").checkVisibility()`)
	b.press(kb.ArrowRight)
	b.atStep(2)
}
