package web

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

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

// maxReviewDiff keeps a comment well within the 65,536 characters that GitHub takes.
const maxReviewDiff = 16 << 10

// reviewMarkdown is a share's step as a comment for a code review. All that a user wrote is inside code.
func reviewMarkdown(share *session.Session, link string) string {
	info, trace := share.Info(), share.Trace()
	if info.Step == 0 {
		return fmt.Sprintf("[The input](%s) of %s\n", link, codeSpan(info.Name))
	}
	step := trace.Step(info.Step)
	text := fmt.Sprintf("[Step %d of %d](%s) in %s: %s", info.Step, info.Steps, link, codeSpan(info.Name), codeSpan(step.Name))
	if step.Op != "" {
		text += " on " + codeSpan(step.Op)
	}
	diff := trace.Unified(info.Step-1, info.Step, unifiedContext)
	if diff == "" {
		return text + "\n"
	}
	if len(diff) > maxReviewDiff {
		diff = diff[:strings.LastIndexByte(diff[:maxReviewDiff], '\n')+1] + "(the link has the rest)\n"
	}
	fence := backticksAround(diff, 3)
	return text + "\n\n" + fence + "diff\n" + diff + fence + "\n"
}

func codeSpan(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	quote := backticksAround(text, 1)
	if len(quote) > 1 || text == "" {
		text = " " + text + " "
	}
	return quote + text + quote
}

// backticksAround returns a run of backticks that is longer than any in text.
func backticksAround(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		if c != '`' {
			run = 0
			continue
		}
		run++
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
