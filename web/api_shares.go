package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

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

func (s *Server) apiShare(w http.ResponseWriter, r *http.Request, found *session.Session) error {
	at, err := readJSON[struct {
		Step int    `json:"step"`
		View string `json:"view"`
	}](w, r, smallBody)
	if err != nil {
		return err
	}
	query, _ := url.ParseQuery(at.View) // what does not parse is left out
	state := views.ParseState(query, found.Trace(), views.NewOutline)
	sight := session.Sight{Step: at.Step, View: state.Shared()}
	if state.View() == views.ViewCompare {
		// if that is gone, the sender saw no comparison either
		sight.With, _ = s.sessions.Get(r.Context(), state.With())
	}
	share, key, err := s.sessions.Share(r.Context(), owner(r), found, sight)
	if err == nil {
		s.writeShare(w, r, share, key)
	}
	return err
}

func (s *Server) apiUploadShare(w http.ResponseWriter, r *http.Request) error {
	trace, err := s.readTrace(w, r)
	if err != nil {
		return err
	}
	q := queryReader{request: r}
	step := q.number("step", min(1, trace.Len()), 0, trace.Len())
	if q.err != nil {
		return q.err
	}
	share, key, err := s.sessions.ShareTrace(r.Context(), owner(r), r.URL.Query().Get("name"), trace, step)
	if err == nil {
		s.writeShare(w, r, share, key)
	}
	return err
}

func (s *Server) apiUnshare(w http.ResponseWriter, r *http.Request) error {
	return noContent(w, s.sessions.Unshare(r.Context(), owner(r), chi.URLParam(r, "id"), r.Header.Get("Delete-Key")))
}

func (s *Server) writeShare(w http.ResponseWriter, r *http.Request, share *session.Session, deleteKey string) {
	link := s.sessionJSON(r, share)
	w.Header().Set("Location", link.URL)
	writeJSON(w, http.StatusCreated, shareJSON{
		ID: link.ID, URL: link.URL, Markdown: s.reviewMarkdown(r.Context(), share, link.URL), LocalOnly: s.localOnly(),
		DeleteKey: deleteKey,
	})
}

// reviewMarkdown is what a share opens with, as a comment for a code review. All that a user wrote is inside code.
func (s *Server) reviewMarkdown(ctx context.Context, share *session.Session, link string) string {
	info, trace := share.Info(), share.Trace()
	state, name := views.ParseState(sendersView(info, nil), trace, views.NewOutline), markdown.Code(info.Name)
	if other, err := s.sessions.Get(ctx, state.With()); err == nil {
		labels := views.Comparison{
			Frame: &views.Frame{Session: sessionModel(info)}, Other: sessionModel(other.Info()),
		}.Labels()
		if comparison, err := s.compare(ctx, other, share, labels); err == nil {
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
