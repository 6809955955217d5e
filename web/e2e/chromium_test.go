package e2e

import (
	"context"
	"encoding/json"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

// plainHost is a name for loopback that browsers do not trust as they do localhost.
const plainHost = "explorer.test"

// chromiumProcess is the Chromium that all tests share, or nil until one needs it.
var chromiumProcess context.Context

// A chromiumTab is driven by the DevTools protocol.
type chromiumTab struct {
	ctx context.Context
}

// newChromiumTab opens a tab with cookies and storage of its own, or with those of another.
func newChromiumTab(t testing.TB, beside *chromiumTab, logged func(string)) *chromiumTab {
	if chromiumProcess == nil {
		options := append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
			chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
			chromedp.Flag("host-resolver-rules", "MAP "+plainHost+" 127.0.0.1"))
		allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
		process, closeAll := chromedp.NewContext(allocator)
		afterAll = append(afterAll, closeAll, stop)
		must(t, chromedp.Do(process))
		chromiumProcess = process
	}
	parent, options := chromiumProcess, []chromedp.ContextOption{chromedp.WithNewBrowserContext()}
	if beside != nil {
		parent, options = beside.ctx, nil
	}
	ctx, closeTab := chromedp.NewContext(parent, options...)
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(1440, 860)))

	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Type == "error" {
				logged(message.Text + " at " + message.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		listening.Wait()
	})
	return &chromiumTab{ctx}
}

func (c *chromiumTab) do(actions ...chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return chromedp.Do(ctx, actions...)
}

func (c *chromiumTab) evaluate(expression string) (json.RawMessage, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[json.RawMessage](expression, chromedp.EvalAwaitPromise))
}

func (c *chromiumTab) navigate(url string) error { return c.do(chromedp.Navigate(url)) }

func (c *chromiumTab) click(x, y float64, times int, modifiers ...chromedp.Modifier) error {
	for n := 1; n <= times; n++ {
		click := chromedp.MouseClickXY(x, y, chromedp.ClickCount(n), chromedp.ButtonModifiers(modifiers...))
		if err := c.do(click); err != nil {
			return err
		}
	}
	return nil
}

// press sends a key together with its text, as a keyboard does and chromedp.KeyEvent does not, so that a key which the
// page handles types nothing.
func (c *chromiumTab) press(key rune, modifiers ...chromedp.Modifier) error {
	events := kb.Encode(key)
	down, up := events[0], events[len(events)-1]
	if len(events) == 3 && len(modifiers) == 0 {
		down.Text = events[1].Text
	}
	for _, event := range []*input.DispatchKeyEventParams{down, up} {
		chromedp.KeyModifiers(modifiers...)(event)
		if _, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, *event); err != nil {
			return err
		}
	}
	return nil
}
