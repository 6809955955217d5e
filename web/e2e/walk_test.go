package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/chromedp/chromedp/kb"
)

// pageState describes, a line for each node, all of the page that must follow from its address. It leaves out the
// scroll positions and the pointer, and of the list of steps the rows far from the current one. It is "" while the
// page is still fetching.
const pageState = `(() => {
	const fetching = ".loading, [data-load], #verdict[data-more], #progress:not([hidden])";
	if (document.readyState !== "complete" || !document.querySelector("#heading") ||
		document.querySelector(fetching)) return "";
	const lines = [document.title, ...["#filter", "#search", "#scrub"].map((id) => document.querySelector(id).value)];
	const describe = (node) => {
		if (!(node instanceof Element)) return lines.push(node.textContent);
		const classes = [...node.classList].filter((name) => !["lit", "cursor", "same"].includes(name));
		const attributes = [...node.attributes].filter(({ name }) => !["style", "class"].includes(name));
		lines.push([node.tagName, ...classes.sort(),
			...attributes.map((a) => a.name + "=" + a.value).sort()].join(" "));
		if (node.id !== "lane-readout") node.childNodes.forEach(describe);
	};
	const parts = "#pipeline, #export, #heading, #tabs, #options, #view, " +
		"#breakpoints, #forks, #inspector, #moves, #timeline, #size";
	document.querySelectorAll(parts).forEach(describe);
	const rows = [...document.querySelectorAll("#steps .node")];
	const current = Math.max(rows.findIndex((row) => row.ariaSelected === "true"), 0);
	rows.slice(Math.max(current - 10, 0), current + 10).forEach(describe);
	return lines.join("\n") + "\n";
})()`

// A walker does at random what a user may do, and keeps a second tab in which to load the same address afresh.
type walker struct {
	*browser
	fresh  *browser
	server *server
	random *rand.Rand
}

func pick[T any](w *walker, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// clickAny clicks one of the elements that match, if there is any.
func (w *walker) clickAny(selector string) {
	if n := w.count(selector); n > 0 {
		// The page may be in the middle of drawing its list again, so the element is found and clicked at once.
		index := strconv.Itoa(w.random.IntN(n))
		evaluate[bool](w.browser, script(`document.querySelectorAll(%s)[%s]?.click(), true`, selector, index))
	}
}

// leave does something that opens another session, if the page offers it, and waits until that is there.
func (w *walker) leave(selector string) {
	if w.count(selector) > 0 && w.count("#forks li") < 30 {
		evaluate[bool](w.browser,
			"window.left = true, addEventListener('pagehide', () => { window.left = false }), true")
		w.clickAny(selector)
		w.waitUntil("!window.left")
	}
}

// travel goes back or forward, and waits until it has arrived.
func (w *walker) travel(direction string) {
	if evaluate[bool](w.browser, "navigation.canGo"+direction) {
		from := evaluate[string](w.browser, "navigation.currentEntry.key")
		evaluate[bool](w.browser, "history."+strings.ToLower(direction)+"(), true")
		w.waitUntil(script("navigation.currentEntry.key !== %s", from))
	}
}

func (w *walker) typeInto(key string, texts ...string) {
	w.press(key + kb.Escape + key + pick(w, texts...) + kb.Enter)
	evaluate[bool](w.browser, "document.activeElement.blur(), true")
}

func (w *walker) step() {
	w.press(strings.Repeat(pick(w, kb.ArrowRight, kb.ArrowRight, kb.ArrowLeft), pick(w, 1, 1, 1, 4)))
}

type move struct {
	name   string
	weight int
	do     func()
}

func (w *walker) moves() (moves []move) {
	for _, m := range []move{
		{"step", 6, w.step},
		{"jump", 2, func() { w.press(pick(w, kb.Home, kb.End, "]", "[", "d", "c", "C")) }},
		{"go to", 1, func() { w.press(fmt.Sprintf("g%d-%d%s", w.random.IntN(9), w.random.IntN(30), kb.Enter)) }},
		{"click a step", 2, func() { w.clickAny("#steps .node, #steps .twist[data-set]") }},
		{"filter", 2, func() { w.typeInto("/", "add", "Erase", "load", "nothing", "") }},
		{"search", 1, func() { w.typeInto("f", "arith", "%", "nothing", "") }},
		{"select", 4, func() { w.clickAny("#view [data-line]") }},
		{"select by key", 2, func() { w.press(pick(w, "j", "jj", "k", kb.Escape)) }},
		{"follow a link", 3, func() { w.clickAny("#view [data-set], #inspector [data-set], .shelf [data-set]") }},
		{"change view", 5, func() { w.clickAny("#tabs a") }},
		{"change an option", 1, func() { w.press(pick(w, "v", "u", "b", "n")) }},
		{"type ahead", 2, func() { w.press(pick(w, "l2jl", "1lljb", "4l1h", "lj3")) }},
		{"fork", 2, func() { w.leave("[data-apply], #without, #forks a[title]:not([aria-current])") }},
		{"back", 3, func() { w.travel("Back") }},
		{"forward", 2, func() { w.travel("Forward") }},
		{"reload", 1, w.reload},
		{"drop the connection", 1, func() {
			w.server.stop()
			w.step()
			time.Sleep(time.Duration(w.random.IntN(300)) * time.Millisecond)
			w.server.start()
		}},
	} {
		for range m.weight {
			moves = append(moves, m)
		}
	}
	return moves
}

// difference waits for the page to become what a fresh load of its address is, and returns how it fails to.
func (w *walker) difference() string {
	var loaded, got, want string
	w.waitUntil(pageState)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(40 * time.Millisecond) {
		got = evaluate[string](w.browser, pageState)
		if address := evaluate[string](w.browser, "location.href"); address != loaded {
			loaded = address
			w.fresh.visit(address)
		}
		if want = evaluate[string](w.fresh, pageState); got != "" && got == want {
			return ""
		}
	}
	return udiff.Unified("fresh load of "+loaded, "page", want, got)
}

func TestRandomWalk(t *testing.T) {
	const movesPerSession = 50
	total, err := strconv.Atoi(cmp.Or(os.Getenv("EXPLORER_WALK"), "40"))
	must(t, err)
	examples := []string{"branches", "gcd", "tile", "handles", "loop-nest", "constants", "struct", "consumed"}
	for seed := 0; seed*movesPerSession < total; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, b := openSession(t, example(t, examples[seed%len(examples)]))
			w := &walker{b, b.secondTab(), s, rand.New(rand.NewPCG(uint64(seed), 0))}
			w.expectOutage()
			w.fresh.expectOutage()
			var path []string
			for moves := w.moves(); len(path) < min(movesPerSession, total-seed*movesPerSession); {
				m := pick(w, moves...)
				path = append(path, m.name)
				m.do()
				if difference := w.difference(); difference != "" {
					t.Fatalf("after %s:\n%.3000s", strings.Join(path, ", "), difference)
				}
			}
		})
	}
}
