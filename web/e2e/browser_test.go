package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// patience is how long a test waits for the page. Only a failing test uses it up.
const patience = 30 * time.Second

// A browser is a Chromium of one test's own. Anything that the page logs as an error fails that test.
type browser struct {
	t   testing.TB
	ctx context.Context

	mu       sync.Mutex
	errors   []string
	expected []string // parts of the errors that the test provokes
}

func openBrowser(t testing.TB) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	process, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(process)
	b := &browser{t: t, ctx: ctx}
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(1440, 860)))

	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Type == "error" {
				b.logged(message.Text + " at " + message.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		stopProcess()
		listening.Wait()
		for _, text := range b.errors {
			t.Errorf("the console has an error: %s", text)
		}
	})
	return b
}

// openSession starts a server and a browser, and opens a new session of the input once its run is over.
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
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, actions...))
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
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// waitUntil polls a condition, across any navigation, until it holds and the stage has caught up with the keys.
func (b *browser) waitUntil(condition string) {
	b.t.Helper()
	expression := `document.readyState === "complete" && !document.body.matches(".loading") && Boolean(` + condition + ")"
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(15 * time.Millisecond) {
		if holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression)); err == nil && holds {
			return
		}
	}
	b.screenshot("failure")
	b.t.Fatalf("this never came true: %s\nThe page says:\n%.3000s", condition, b.text("body"))
}

func (b *browser) visit(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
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
	b.waitUntil(script(`[...document.querySelectorAll(%s)].some((e) => e.checkVisibility() && e.textContent.includes(%s))`, selector, text))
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
	return evaluate[string](b, script(`[...document.querySelectorAll(%s)].map((e) => e.innerText ?? e.textContent).join("\n")`, selector))
}

func (b *browser) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, script("document.querySelectorAll(%s).length", selector))
}

// press types keys: characters, and those of package kb. Unlike chromedp.KeyEvent it sends a key
// together with its text, as a keyboard does, so that a key which the page handles types nothing.
func (b *browser) press(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		if len(events) == 3 && len(modifiers) == 0 {
			down.Text = events[1].Text
		}
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			chromedp.KeyModifiers(modifiers...)(event)
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event)
			must(b.t, err)
		}
	}
}

func (b *browser) paste(text string) {
	b.t.Helper()
	evaluate[bool](b, script(`{
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", %s);
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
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

func (b *browser) click(selector, text string, options ...chromedp.MouseOption) {
	b.t.Helper()
	x, y := b.pointAt(selector, text)
	b.do(chromedp.MouseClickXY(x, y, options...))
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
	if folder == "" {
		return
	}
	test := strings.ReplaceAll(strings.TrimPrefix(b.t.Name(), "Test"), "/", "-")
	save := func(suffix string) {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(folder, test+"-"+name+suffix+".png"), picture, 0o644))
	}
	if save(""); evaluate[int](b, "innerWidth") == 1440 {
		b.do(chromedp.EmulateViewport(1024, 720))
		save("-1024")
		b.do(chromedp.EmulateViewport(1440, 860))
	}
}
