package e2e

import (
	"os"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func axeSource(t *testing.T) string {
	source, err := os.ReadFile("../../node_modules/axe-core/axe.min.js")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("axe-core is missing: run npm ci")
	}
	must(t, err)
	return string(source)
}

// audit fails the test if axe-core has a serious or critical finding in either theme, or if the page overflows its
// window.
func (b *browser) audit(axe, name string) {
	b.t.Helper()
	b.waitUntil(`!document.querySelector("#inspector .spinner")`)
	if evaluate[bool](b, `typeof axe === "undefined"`) {
		evaluate[bool](b, axe+";true")
	}
	for theme, width := range map[string]int64{"light": 1440, "dark": 1024} {
		b.do(chromedp.EmulateViewport(width, 800))
		evaluate[string](b, script("document.documentElement.dataset.theme = %s", theme))
		findings := evaluate[[]string](b, `axe.run({ resultTypes: ["violations"] }).then(({ violations }) => violations
			.filter((v) => v.impact === "serious" || v.impact === "critical")
			.map((v) => v.id + ": " + v.nodes[0].html + "\n" + v.nodes[0].failureSummary))`)
		for _, finding := range findings {
			b.t.Errorf("%s, %s: %s", name, theme, finding)
		}
		if evaluate[bool](b, "document.body.scrollWidth > innerWidth") {
			b.t.Errorf("%s is wider than a window of %d pixels", name, width)
		}
		b.screenshot(name + "-" + theme)
	}
}

func TestEveryViewIsAccessible(t *testing.T) {
	axe := axeSource(t)
	s, b := serve(t), openBrowser(t)
	b.visit(s.url("/"))
	b.waitFor("main[data-ready]")
	b.audit(axe, "editor")

	b.click("[data-example=branches]", "")
	b.waitForRun()
	b.press(kb.ArrowRight + kb.ArrowRight + kb.ArrowRight + "b")
	b.waitFor("#breakpoints")
	b.press(kb.ArrowDown)
	b.waitFor(".history")
	for _, view := range []string{"Diff", "Module", "Input", "Control flow", "Events", "Patterns", "Run"} {
		b.click("#tabs a", view)
		b.sees("#tabs [aria-current]", view)
		b.audit(axe, view)
	}
	for key, dialog := range map[string]string{"?": "keys", "p": "add-pass", "s": "share", "g": "go-to"} {
		b.press(key)
		b.waitFor("#" + dialog)
		b.audit(axe, dialog)
		b.press(kb.Escape)
	}
	for name, view := range map[string]string{"softmax": "lanes", "consumed": "script"} {
		b.visit(s.create(example(t, name)) + "?step=7&view=" + view)
		b.waitForRun()
		b.audit(axe, view)
	}
}

func TestWhatIsComparedAndSentIsAccessible(t *testing.T) {
	axe := axeSource(t)
	_, b := openSession(t, example(t, "constants"))
	b.press("6v")
	b.waitFor("#census")
	b.audit(axe, "ops")

	b.press("/AddIAddConstant" + kb.Enter)
	b.sees("#step-name", "AddIAddConstant")
	link := b.share()
	b.press(kb.Escape + "x")
	b.waitFor(".divergence")
	b.waitForRun()
	b.audit(axe, "compare")

	b.visit(link)
	b.sees("button", "Fork and explore")
	b.press("vw")
	b.waitFor(".widened .pair")
	b.audit(axe, "shared")

	b.visit(b.exportPage())
	b.audit(axe, "offline")
}
