package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/irexplorer/irexplorer/internal/markdown"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/views"
)

type shareJSON struct {
	ID        string `json:"id"`
	URL       string `json:"url"`
	Markdown  string `json:"markdown"`
	LocalOnly bool   `json:"localOnly"`
	DeleteKey string `json:"deleteKey"`
}

func apiShare(c *call) (any, error) {
	at, err := readJSON[struct {
		Step int    `json:"step"`
		View string `json:"view"`
	}](c, smallBody)
	if err != nil {
		return nil, err
	}
	query, _ := url.ParseQuery(at.View) // what does not parse is left out
	state := views.ParseState(query, c.trace, views.NewOutline)
	sight := session.Sight{Step: at.Step, View: state.Shared()}
	if state.View() == views.ViewCompare {
		// if that is gone, the sender saw no comparison either
		sight.With, _ = c.sessions.Get(c.ctx, state.With())
	}
	return c.shared(c.sessions.Share(c.ctx, c.owner, c.session, sight))
}

func apiUploadShare(c *call) (any, error) {
	trace, err := c.readTrace()
	if err != nil {
		return nil, err
	}
	step := c.number("step", min(1, trace.Len()), 0, trace.Len())
	if c.fault != nil {
		return nil, c.fault
	}
	return c.shared(c.sessions.ShareTrace(c.ctx, c.owner, c.query.Get("name"), trace, step))
}

func apiUnshare(c *call) (any, error) {
	return nil, c.sessions.Unshare(c.ctx, c.owner, c.param("id"), c.request.Header.Get("Delete-Key"))
}

// shared answers with a share that has just been made.
func (c *call) shared(share *session.Session, deleteKey string, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	link := c.sessionJSON(share)
	c.status = http.StatusCreated
	c.response.Header().Set("Location", link.URL)
	return shareJSON{link.ID, link.URL, c.reviewMarkdown(share, link.URL), c.localOnly(), deleteKey}, nil
}

// reviewMarkdown is what a share opens with, as a comment for a code review. All that a user wrote is inside code.
func (c *call) reviewMarkdown(share *session.Session, link string) string {
	info, trace := share.Info(), share.Trace()
	state, name := views.ParseState(sendersView(info, nil), trace, views.NewOutline), markdown.Code(info.Name)
	if other, err := c.sessions.Get(c.ctx, state.With()); err == nil {
		labels := views.Comparison{
			Frame: &views.Frame{Session: sessionModel(info)}, Other: sessionModel(other.Info()),
		}.Labels()
		if comparison, err := c.compare(other, share, labels); err == nil {
			return fmt.Sprintf("[Two runs](%s) of %s\n\n%s", link, name, comparison.Markdown())
		}
	}
	var text string
	switch step := trace.Step(state.Step); {
	case state.From != max(state.Step-1, 0):
		text = fmt.Sprintf("[From step %d to step %d of %d](%s) in %s", state.From, state.Step, info.Steps, link, name)
	case state.Step == 0:
		text = fmt.Sprintf("[The input](%s) of %s", link, name)
	default:
		text = fmt.Sprintf("[Step %d of %d](%s) in %s: %s", state.Step, info.Steps, link, name,
			markdown.Code(step.Name))
		if step.Op != "" {
			text += " on " + markdown.Code(step.Op)
		}
	}
	if len(info.Disabled) > 0 {
		text += ", run without " + markdown.Code(strings.Join(info.Disabled, ", "))
	}
	if info.Unfinished {
		text += " (the run had not finished)"
	}
	if diff := trace.Unified(state.From, state.Step, unifiedContext); diff != "" {
		return text + "\n\n" + markdown.Block("diff", diff, "the link has the rest")
	}
	return text + "\n"
}
