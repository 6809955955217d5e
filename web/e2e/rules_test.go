package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

const halving = `module @Halve {
  func.func @before(%x: i8) -> i8 {
    %two = arith.constant 2 : i8
    %r = arith.divsi %x, %two : i8
    return %r : i8
  }
  func.func @after(%x: i8) -> i8 {
    %one = arith.constant 1 : i8
    %r = arith.shrsi %x, %one : i8
    return %r : i8
  }
}
`

func TestWriteARuleAndShareItsStep(t *testing.T) {
	_, b := openEditor(t, "")
	b.expectError("422")
	b.write(`func.func @half(%n: i8) -> i8 {
  %c2 = arith.constant 2 : i8
  %h = arith.divui %n, %c2 : i8
  return %h : i8
}`)
	b.click("#files button", "Rules")
	b.write(strings.Replace(halving, "%x, %two", "%y, %two", 1))
	b.sees("#problem", "Rules: Line 4")
	b.sees(".cm-lintRange-error", "%y")

	b.write(halving)
	b.sees("#rule-verdicts .bad", "✕")
	b.sees("#rule-verdicts dd", "= -")
	b.screenshot("wrong")
	b.write(strings.NewReplacer("divsi", "divui", "shrsi", "shrui").Replace(halving))
	b.sees("#rule-verdicts", "for all inputs")
	b.click("#run", "")
	b.sees("#step-name", "Halve")
	b.waitForRun()

	reader := openBrowser(t)
	reader.visit(b.share())
	reader.sees(".line.added", "arith.shrui")
	reader.sees("#rule", "func.func @after")
	reader.screenshot("shared")
}

func TestRulesThatNoPassAppliesAreRefused(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: sums, Pipeline: "fold"})
	b.expectError("422")
	b.pressUntil(kb.ArrowRight, "#step-name", "FoldSameOperands")
	b.click("#make-rule", "")
	b.sees("#problem", "only canonicalize applies rules")
	b.sees("#rule-verdicts .good", "✓")
	b.screenshot("idle")
}

func TestMakeARuleFromAStep(t *testing.T) {
	_, b := openSession(t, engine.Input{Source: sums, Pipeline: "canonicalize"})
	b.pressUntil(kb.ArrowRight, "#step-name", "FoldSameOperands")
	b.click("#make-rule", "")
	b.sees(".cm-content", "@before")
	b.sees(".cm-content", "arith.subi")
	b.sees("#rule-verdicts .good", "✓")
}

func TestPresentAcrossTwoReplicasToAPhone(t *testing.T) {
	database := testenv.Postgres(t)
	replicas := [2]*server{{t: t, database: database}, {t: t, database: database}}
	for _, s := range replicas {
		t.Cleanup(s.start().stop)
	}
	teacher, student := openBrowser(t), openBrowser(t)
	in := longFunction(400)
	in.Pipeline = "cse"
	teacher.visit(replicas[0].create(in) + "?step=1&view=module&layout=split")
	teacher.waitForRun()
	teacher.press("S")
	teacher.waitFor("#presentation")
	link := evaluate[string](teacher, `document.querySelector("#follow-link").value`)
	teacher.press(kb.Escape)

	student.do(chromedp.EmulateViewport(390, 700))
	student.visit(strings.Replace(link, replicas[0].address, replicas[1].address, 1))
	student.sees("#following", "Following")
	teacher.click("#view .pair > :last-child", "%m80 =")
	student.sees("#view .selected", "%m80 =")
	student.waitUntil(`[...document.querySelectorAll("#view .selected")].some((line) => {
		const box = line.getBoundingClientRect();
		return document.elementFromPoint(box.x + 100, box.y + 4)?.closest(".selected");
	})`)

	student.press(" ")
	student.sees("#following", "On your own")
	student.waitUntil("document.documentElement.scrollWidth <= innerWidth")
	student.screenshot("following")
	student.click("#rejoin", "")
	student.atStep(1)
	student.waitFor("body:not(.playing)")

	teacher.visit("about:blank")
	student.sees("#following", "Waiting for the presenter")
}
