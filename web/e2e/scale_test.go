package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// longFunction is one function of about so many ops, in which canonicalize takes a step for most of them.
func longFunction(ops int) engine.Input {
	var text strings.Builder
	text.WriteString("func.func @long(%v0: i32) -> i32 {\n")
	for i := range ops / 4 {
		fmt.Fprintf(&text,
			"  %%k%[1]d = arith.constant %[2]d : i32\n  %%s%[1]d = arith.addi %%k%[1]d, %%k%[1]d : i32\n", i, i%50)
		fmt.Fprintf(&text,
			"  %%m%[1]d = arith.muli %%v%[1]d, %%v%[1]d : i32\n  %%v%[2]d = arith.xori %%m%[1]d, %%s%[1]d : i32\n", i,
			i+1)
	}
	fmt.Fprintf(&text, "  return %%v%d : i32\n}\n", ops/4)
	return engine.Input{Name: "long.mlir", Source: text.String(), Pipeline: "canonicalize"}
}

func TestLongListsAreVirtual(t *testing.T) {
	_, b := openSession(t, longFunction(8000))
	b.press(kb.End)
	b.waitUntil(`document.querySelector("#next").ariaDisabled`)
	b.waitFor(fmt.Sprintf(`#steps [data-step="%d"][aria-selected=true]`, b.step()))

	b.press(kb.ArrowLeft + "2f%m1234 =" + kb.Enter) // typed ahead of the page
	b.sees("#hits", "1 of 1")
	b.waitUntil(`(() => {
		const found = document.querySelector(".found")?.getBoundingClientRect();
		return found && document.elementFromPoint(found.x + 2, found.y + 2)?.closest(".found");
	})()`)
	b.screenshot("search")
	evaluate[int](b, `document.querySelector("#view").scrollTop = 1e9`)
	b.sees("#view .line", "return %v2000")
	evaluate[int](b, `document.querySelector("#steps").scrollTop = 0`)
	b.sees("#steps .node", "Input")
	if rows := b.count(".line, .node"); rows > 400 {
		t.Errorf("the page holds %d rows", rows)
	}
}

// The passes in the middle change nothing, and would take minutes. The last would erase @unused.
func TestStepsArriveDuringARunAndCancelStopsIt(t *testing.T) {
	in := longFunction(4000)
	in.Source, in.Pipeline = in.Source+"func.func private @unused()\n", ""
	_, b := openSession(t, in)
	b.atStep(0)
	b.press("p")
	b.waitFor("#add-pass")
	evaluate[string](b, script(`document.activeElement.value = %s`,
		"builtin.module(canonicalize,"+strings.Repeat("sccp,cse,", 5000)+"symbol-dce)"))
	evaluate[bool](b, `document.activeElement.dispatchEvent(new Event("input"))`)
	b.press(kb.Enter)

	b.atStep(1)
	b.waitFor("#steps [data-step='1']")
	b.press(kb.ArrowRight)
	b.atStep(2)
	b.sees("#progress", "steps so far")
	b.screenshot("running")

	b.click("#cancel", "")
	b.waitForRun()
	b.click("#heading .notice a", "See why")
	b.sees("#heading .notice", "cancelled")
	b.screenshot("cancelled")
	b.press("f@unused" + kb.Enter)
	b.sees("#hits", "1 of 1")
}

// BenchmarkLongSession reports, for 100,000 ops, the time from asking for a run to its first steps
// on screen, and from a key press to the frame after the one that shows its diff: going on in one
// direction, and turning round at every step.
// EXPLORER_BENCH_INPUT names a file to canonicalize instead.
func BenchmarkLongSession(t *testing.B) {
	in := longFunction(100_000)
	if path := os.Getenv("EXPLORER_BENCH_INPUT"); path != "" {
		source, err := os.ReadFile(path)
		must(t, err)
		in.Source = string(source)
	}
	address, _ := testenv.Serve(t, testenv.Explorer(t))
	s, b := &server{t: t, address: address}, openBrowser(t)
	b.visit(s.url("/"))
	b.waitFor("main[data-ready]")
	time.Sleep(2 * time.Second) // Chromium is busy for a while after it starts.
	asked := time.Now()
	b.visit(s.create(in))
	b.waitUntil(`document.querySelector("#steps [data-step='1'], #steps .group")`)
	firstSteps := time.Since(asked)
	b.waitForRun()

	b.press("g20000" + kb.Enter)
	b.atStep(20000)
	evaluate[bool](b, `addEventListener("keydown", (key) => {
		const before = document.querySelector("#heading").dataset.step;
		window.painted = new Promise((resolve) => {
			const watcher = new MutationObserver(() => {
				if (document.querySelector("#heading").dataset.step === before) return;
				watcher.disconnect();
				requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - key.timeStamp)));
			});
			watcher.observe(document.querySelector("main"), { childList: true, subtree: true });
		});
	}, true), true`)
	delayOf := func(key string) float64 {
		time.Sleep(50 * time.Millisecond) // a quick reader's pace
		b.press(key)
		return evaluate[float64](b, "painted")
	}
	var onward, turning []float64
	for t.Loop() {
		onward = append(onward, delayOf(kb.ArrowRight))
	}
	for range len(onward) / 2 {
		turning = append(turning, delayOf(kb.ArrowLeft), delayOf(kb.ArrowRight))
	}
	slices.Sort(onward)
	slices.Sort(turning)
	t.ReportMetric(0, "ns/op")
	t.ReportMetric(float64(firstSteps.Milliseconds()), "ms-to-first-steps")
	t.ReportMetric(onward[len(onward)/2], "ms-key-to-paint-p50")
	t.ReportMetric(onward[len(onward)*95/100], "ms-key-to-paint-p95")
	if len(turning) > 0 {
		t.ReportMetric(turning[len(turning)*95/100], "ms-turning-p95")
	}
}
