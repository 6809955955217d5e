package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"nhooyr.io/websocket"
	"nhooyr.io/websocket/wsjson"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

// firefox is the Firefox in which openBrowser opens its tabs while TestInFirefox runs.
var firefox *bidi

func TestInFirefox(t *testing.T) {
	firefox = startFirefox(t)
	defer func() { firefox = nil }()
	for name, test := range map[string]func(*testing.T){
		"history":    TestFindWhatRemovedAnOp,
		"why not":    TestWhyASlotStayed,
		"what if":    TestDisableAPatternAndCompare,
		"apply":      TestApplyPromotesASlot,
		"edit":       TestEditASnapshotAndGoOn,
		"add passes": TestAddPassesOneAtATime,
		"graph":      TestBlocksNeverOverlap,
		"back":       TestBackShowsTheNewFork,
		"back home":  TestBackShowsTheNewSession,
		"reload":     TestBackAfterReloadShowsItsStep,
		"drafts":     TestAnExampleKeepsTheEditedText,
		"copy":       TestCopyOverPlainHTTP,
	} {
		t.Run(name, test)
	}
}

type object = map[string]any

// bidi speaks WebDriver BiDi to one Firefox, a command at a time.
type bidi struct {
	conn   *websocket.Conn
	sent   int
	logged func(string)
}

func startFirefox(t *testing.T) *bidi {
	profile := t.TempDir()
	preferences := fmt.Sprintf(`user_pref("network.dns.localDomains", %q);
user_pref("browser.sessionhistory.max_total_viewers", 8);
user_pref("dom.security.https_first", false);
`, plainHost)
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o644))
	command := exec.Command(testenv.Program(t, "firefox-esr", "firefox"),
		"--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	command.Env = append(os.Environ(), "HOME="+profile)
	output, err := command.StderrPipe()
	must(t, err)
	must(t, command.Start())
	d := &bidi{logged: func(string) {}}
	t.Cleanup(func() {
		if d.conn == nil || d.call("browser.close", object{}, nil) != nil {
			_ = command.Process.Kill() // it may have gone already
		}
		_ = command.Wait() // how it ended is of no interest
	})
	for lines := bufio.NewScanner(output); d.conn == nil && lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), "WebDriver BiDi listening on "); found {
			d.conn, _, err = websocket.Dial(t.Context(), address+"/session", nil) //nolint:bodyclose // Dial closes it
			must(t, err)
		}
	}
	if d.conn == nil {
		t.Fatal("Firefox ended without listening")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }() // a full pipe would stop it
	d.conn.SetReadLimit(64 << 20)
	must(t, d.call("session.new", object{"capabilities": object{}}, nil))
	must(t, d.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil))
	return d
}

func (d *bidi) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	d.sent++
	if err := wsjson.Write(ctx, d.conn, object{"id": d.sent, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		var message struct {
			ID      int
			Message string
			Result  json.RawMessage
			Params  struct{ Level, Text string }
		}
		switch err := wsjson.Read(ctx, d.conn, &message); {
		case err != nil:
			return err
		case message.Params.Level == "error":
			d.logged(message.Params.Text)
		case message.ID != d.sent:
		case message.Message != "":
			return fmt.Errorf("%s: %s", method, message.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(message.Result, result)
		}
	}
}

type firefoxTab struct {
	*bidi
	context string
}

// newTab opens a tab with cookies and storage of its own.
func (d *bidi) newTab(t testing.TB, logged func(string)) *firefoxTab {
	var made struct{ UserContext, Context string }
	must(t, d.call("browser.createUserContext", object{}, &made))
	user := made.UserContext
	must(t, d.call("browsingContext.create", object{"type": "tab", "userContext": user}, &made))
	viewport := object{"width": 1440, "height": 860}
	must(t, d.call("browsingContext.setViewport", object{"context": made.Context, "viewport": viewport}, nil))
	d.logged = logged
	t.Cleanup(func() { must(t, d.call("browser.removeUserContext", object{"userContext": user}, nil)) })
	return &firefoxTab{d, made.Context}
}

func (f *firefoxTab) evaluate(expression string) (json.RawMessage, error) {
	var answer struct {
		Result           remoteValue
		ExceptionDetails struct{ Text string }
	}
	params := object{"expression": expression, "target": object{"context": f.context}, "awaitPromise": true}
	if err := f.call("script.evaluate", params, &answer); err != nil {
		return nil, err
	}
	if answer.ExceptionDetails.Text != "" {
		return nil, errors.New(answer.ExceptionDetails.Text)
	}
	return answer.Result.MarshalJSON()
}

// A remoteValue is a number, a string, a boolean or a list of those, as BiDi sends it.
type remoteValue struct {
	Type  string
	Value json.RawMessage
}

func (v remoteValue) MarshalJSON() ([]byte, error) {
	if v.Type != "array" {
		return v.Value.MarshalJSON()
	}
	var elements []remoteValue
	if err := json.Unmarshal(v.Value, &elements); err != nil {
		return nil, err
	}
	return json.Marshal(elements)
}

func (f *firefoxTab) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.context, "url": url, "wait": "complete"}, nil)
}

func (f *firefoxTab) act(source string, actions []object) error {
	sources := []object{{"type": source, "id": source, "actions": actions}}
	return f.call("input.performActions", object{"context": f.context, "actions": sources}, nil)
}

func (f *firefoxTab) click(x, y float64, times int, _ ...chromedp.Modifier) error {
	actions := []object{{"type": "pointerMove", "x": int(x), "y": int(y)}}
	for range times {
		actions = append(actions, object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
	}
	return f.act("pointer", actions)
}

// webDriverKeys are the codes that WebDriver gives the keys that are no character.
var webDriverKeys = map[string]string{
	kb.Backspace: "\ue003", kb.Enter: "\ue006", kb.Escape: "\ue00c", kb.End: "\ue010", kb.Home: "\ue011",
	kb.ArrowLeft: "\ue012", kb.ArrowUp: "\ue013", kb.ArrowRight: "\ue014", kb.ArrowDown: "\ue015",
}

func (f *firefoxTab) press(key rune, modifiers ...chromedp.Modifier) error {
	value := string(key)
	if special, ok := webDriverKeys[value]; ok {
		value = special
	}
	actions := []object{{"type": "keyDown", "value": value}, {"type": "keyUp", "value": value}}
	for _, modifier := range modifiers {
		held := map[chromedp.Modifier]string{
			chromedp.ModifierCtrl: "\ue009", chromedp.ModifierShift: "\ue008",
		}[modifier]
		actions = append([]object{{"type": "keyDown", "value": held}}, actions...)
		actions = append(actions, object{"type": "keyUp", "value": held})
	}
	return f.act("key", actions)
}
