package views

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/url"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/static"
)

// OfflineSteps is how many steps an exported page holds. Of a longer Trace it holds those around its first step, and
// says so.
const OfflineSteps = 1000

// offlinePage is the debugger with every step rendered ahead, and its script and stylesheet inside it.
type offlinePage struct {
	*Frame
	outline       *Outline
	first, last   int
	script, style string
}

// Export writes a page that steps through a Trace with no server and no network. It opens at the given step.
func Export(ctx context.Context, out io.Writer, t *snapshots.Trace, step int) error {
	script, _ := static.Files.ReadFile("offline.js") // both are embedded
	style, _ := static.Files.ReadFile("style.css")
	f := &Frame{Session: Session{Name: t.Header().Name}, Trace: t, offline: true}
	if failure := t.Status().Failure; failure != nil {
		f.Session.Failed, f.Session.Error = true, failure.Message
	}
	p := offlinePage{Frame: f, outline: NewOutline(""), script: string(script), style: string(style)}.at(step)
	p.first = centred(p.State.Step, OfflineSteps, t.Len())
	p.last = min(p.first+OfflineSteps, t.Len())
	return p.page().Render(ctx, out)
}

// at returns the page as it is at a step.
func (p offlinePage) at(step int) offlinePage {
	f := *p.Frame
	f.State = stateOf(url.Values(toStep(step)), f.Trace.Len())
	p.Frame = &f
	return p
}

// policy lets the page run its own script and style and reach nothing.
func (p offlinePage) policy() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	return fmt.Sprintf("default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'", hash(p.script),
		hash(p.style))
}

// tree returns the rows of the page's steps, each below the name of its pass.
func (p offlinePage) tree() window[branch] {
	var rows []branch
	add := func(level int, n node) { rows = append(rows, branch{node: n, id: int32(len(rows)), level: level}) }
	if p.first == 0 {
		add(1, node{})
	}
	passes, pass := p.Trace.Passes(), -1
	for step := range p.Trace.Steps(max(p.first, 1), p.last) {
		if step.Kind == snapshots.KindPass {
			add(1, node{index: int32(step.Index)})
			continue
		}
		if step.Pass != pass {
			pass = step.Pass
			add(1, node{kind: passNode, index: int32(pass), steps: int32(passes[pass].Last - passes[pass].First + 1)})
		}
		add(2, node{index: int32(step.Index)})
	}
	return window[branch]{rows: rows, total: len(rows)}
}

// offlineRows bounds one step's diff in an exported page.
const offlineRows = 3000

func (p offlinePage) sheet() *sheet {
	l := p.diffListing(false)
	sh := &sheet{Frame: p.Frame, window: window[entry]{rows: l.slice(0, offlineRows), total: l.length()}}
	_, sh.changed = l.firstChange()
	return sh.withScopes()
}
