package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// patience is how long a test waits for the page. Only a failing test uses it up.
const patience = 30 * time.Second

// afterAll ends what the tests share.
var afterAll []func()

func TestMain(m *testing.M) {
	m.Run()
	for _, end := range afterAll {
		end()
	}
}

// A tab is what the tests need of a browser's own protocol.
type tab interface {
	evaluate(expression string) (json.RawMessage, error)
	navigate(url string) error
	click(x, y float64, times int, modifiers ...chromedp.Modifier) error
	press(key rune, modifiers ...chromedp.Modifier) error
}

// A browser is a tab that shares nothing with those of other tests. Anything that the page logs as an error fails the
// test.
type browser struct {
	t   testing.TB
	tab tab

	mu       sync.Mutex
	errors   []string
	expected []string // parts of the errors that the test provokes
}

func newBrowser(t testing.TB) *browser {
	b := &browser{t: t}
	t.Cleanup(func() {
		for _, text := range b.errors {
			t.Errorf("the console has an error: %s", text)
		}
	})
	return b
}

func openBrowser(t testing.TB) *browser {
	b := newBrowser(t)
	if firefox != nil {
		b.tab = firefox.newTab(t, b.logged)
	} else {
		b.tab = newChromiumTab(t, nil, b.logged)
	}
	return b
}

// secondTab opens another tab of the same user.
func (b *browser) secondTab() *browser {
	other := newBrowser(b.t)
	other.tab = newChromiumTab(b.t, b.chromium(), other.logged)
	return other
}

// chromium is for what only Chromium's protocol can do.
func (b *browser) chromium() *chromiumTab { return b.tab.(*chromiumTab) }

// openSession opens a new session of the input in a new browser, once its run is over.
func openSession(t testing.TB, in engine.Input) (*server, *browser) {
	s := serve(t)
	b := openBrowser(t)
	b.visit(s.create(in))
	b.waitForRun()
	return s, b
}

func (b *browser) logged(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, part := range b.expected {
		if strings.Contains(text, part) {
			return
		}
	}
	b.errors = append(b.errors, text)
}

func (b *browser) expectError(part string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expected = append(b.expected, part)
}

// expectOutage allows what the browser logs about any request that is under way when a test stops the server.
func (b *browser) expectOutage() {
	b.expectError("WebSocket")
	b.expectError("net::ERR_")
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, b.chromium().do(actions...))
}

// script formats JavaScript, with each argument as a JSON literal.
func script(format string, args ...string) string {
	literals := make([]any, len(args))
	for i, arg := range args {
		literal, _ := json.Marshal(arg) // a string always encodes
		literals[i] = literal
	}
	return fmt.Sprintf(format, literals...)
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	text, err := b.tab.evaluate(expression)
	must(b.t, err)
	var value T
	must(b.t, json.Unmarshal(text, &value))
	return value
}

// waitUntil polls a condition, across any navigation, until it holds and the stage has caught up with the keys.
func (b *browser) waitUntil(condition string) {
	b.t.Helper()
	expression := `document.readyState === "complete" && !document.body.matches(".loading") && Boolean(` + condition +
		")"
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(15 * time.Millisecond) {
		if holds, err := b.tab.evaluate(expression); err == nil && string(holds) == "true" {
			return
		}
	}
	b.screenshot("failure")
	b.t.Fatalf("this never came true: %s\nThe page says:\n%.3000s", condition, b.text("body"))
}

func (b *browser) visit(url string) {
	b.t.Helper()
	must(b.t, b.tab.navigate(url))
}

// reload returns once the new page is there.
func (b *browser) reload() {
	b.t.Helper()
	evaluate[bool](b, "window.old = true, location.reload(), true")
	b.waitUntil("!window.old")
}

func (b *browser) back() {
	b.t.Helper()
	evaluate[bool](b, "history.back(), true")
}

func (b *browser) waitFor(selector string) {
	b.t.Helper()
	b.waitUntil(script("document.querySelector(%s)?.checkVisibility()", selector))
}

func (b *browser) waitForRun() {
	b.t.Helper()
	b.waitUntil(`document.querySelector("#progress")?.hidden`)
}

// sees waits until some visible element that matches holds the text.
func (b *browser) sees(selector, text string) {
	b.t.Helper()
	b.waitUntil(
		script(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() && e.textContent.includes(%s))`,
			selector, text))
}

func (b *browser) atStep(step int) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf(`#heading[data-step="%d"]`, step))
}

func (b *browser) step() int {
	b.t.Helper()
	b.waitFor("#heading")
	return evaluate[int](b, `Number(document.querySelector("#heading").dataset.step)`)
}

// text returns the text of all the elements that match, a line for each.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b,
		script(`[...document.querySelectorAll(%s)].map((e) => e.innerText ?? e.textContent).join("\n")`, selector))
}

func (b *browser) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, script("document.querySelectorAll(%s).length", selector))
}

// press types keys: characters, and those of package kb.
func (b *browser) press(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	for _, key := range keys {
		must(b.t, b.tab.press(key, modifiers...))
	}
}

func (b *browser) paste(text string) {
	b.t.Helper()
	evaluate[bool](b, script(`{
		const event = new Event("paste", { bubbles: true, cancelable: true });
		event.clipboardData = new DataTransfer();
		event.clipboardData.setData("text/plain", %s);
		document.activeElement.dispatchEvent(event);
	}`, text))
}

// pointAt returns a point on the first element that matches and holds the text, once there is one.
func (b *browser) pointAt(selector, text string) (x, y float64) {
	b.t.Helper()
	b.sees(selector, text)
	point := evaluate[[2]float64](b, script(`{
		const e = [...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.includes(%s));
		e.scrollIntoView({ block: "nearest" });
		const box = e.getClientRects()[0];
		[box.x + box.width / 2, box.y + box.height / 2];
	}`, selector, text))
	return point[0], point[1]
}

func (b *browser) click(selector, text string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	x, y := b.pointAt(selector, text)
	must(b.t, b.tab.click(x, y, 1, modifiers...))
}

func (b *browser) doubleClick(selector, text string) {
	b.t.Helper()
	x, y := b.pointAt(selector, text)
	must(b.t, b.tab.click(x, y, 2))
}

func (b *browser) hover(selector, text string) {
	b.t.Helper()
	x, y := b.pointAt(selector, text)
	b.do(chromedp.MouseEvent("mouseMoved", x, y))
}

// pressUntil presses a key until an element that matches holds the text, as a user does who looks for it.
func (b *browser) pressUntil(key, selector, text string) {
	b.t.Helper()
	for range 200 {
		if b.waitUntil("true"); strings.Contains(b.text(selector), text) {
			return
		}
		b.press(key)
	}
	b.t.Fatalf("%s never held %q", selector, text)
}

func (b *browser) screenshot(name string) {
	b.t.Helper()
	folder := os.Getenv("EXPLORER_SCREENSHOTS")
	if folder == "" || firefox != nil {
		return
	}
	test := strings.ReplaceAll(strings.TrimPrefix(b.t.Name(), "Test"), "/", "-")
	save := func(suffix string) {
		picture, err := chromedp.Run(b.chromium().ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(folder, test+"-"+name+suffix+".png"), picture, 0o644))
	}
	if save(""); evaluate[int](b, "innerWidth") == 1440 {
		b.do(chromedp.EmulateViewport(390, 800))
		time.Sleep(200 * time.Millisecond) // for the graph's layout
		save("-phone")
		b.do(chromedp.EmulateViewport(1440, 860))
	}
}
