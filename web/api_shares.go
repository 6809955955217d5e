package web

import (
	"fmt"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/internal/markdown"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

type shareJSON struct {
	ID        string `json:"id"`
	URL       string `json:"url"`
	Markdown  string `json:"markdown"`
	LocalOnly bool   `json:"localOnly"`
	DeleteKey string `json:"deleteKey"`
}

func (s *Server) apiShare(w http.ResponseWriter, r *http.Request) error {
	at, err := readJSON[struct {
		Step int    `json:"step"`
		View string `json:"view"`
	}](w, r, smallBody)
	if err != nil {
		return err
	}
	share, key, err := s.sessions.Share(r.Context(), owner(r), chi.URLParam(r, "id"), at.Step, at.View)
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
		ID: link.ID, URL: link.URL, Markdown: reviewMarkdown(share, link.URL), LocalOnly: s.localOnly(), DeleteKey: deleteKey,
	})
}

// reviewMarkdown is a share's step as a comment for a code review. All that a user wrote is inside code.
func reviewMarkdown(share *session.Session, link string) string {
	info, trace := share.Info(), share.Trace()
	if info.Step == 0 {
		return fmt.Sprintf("[The input](%s) of %s\n", link, markdown.Code(info.Name))
	}
	step := trace.Step(info.Step)
	text := fmt.Sprintf("[Step %d of %d](%s) in %s: %s", info.Step, info.Steps, link, markdown.Code(info.Name), markdown.Code(step.Name))
	if step.Op != "" {
		text += " on " + markdown.Code(step.Op)
	}
	diff := trace.Unified(info.Step-1, info.Step, unifiedContext)
	if diff == "" {
		return text + "\n"
	}
	return text + "\n\n" + markdown.Block("diff", diff, "the link has the rest")
}
