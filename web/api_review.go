package web

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// The routes in this file lead from a bug to a review.

func (s *Server) apiReduce(w http.ResponseWriter, r *http.Request, found *session.Session) error {
	goal, err := readJSON[struct {
		Step  int    `json:"step"`
		Fires string `json:"fires"`
	}](w, r, smallBody)
	if err != nil {
		return err
	}
	fork, err := s.sessions.Reduce(r.Context(), owner(r), found, engine.Goal{Step: goal.Step, Fires: goal.Fires})
	if err == nil {
		s.writeCreated(w, r, fork)
	}
	return err
}

func (s *Server) apiReport(w http.ResponseWriter, r *http.Request, found *session.Session, n int) error {
	report, err := ask(r.Context(), s, func(ctx context.Context) (string, error) {
		return s.engine.Report(ctx, found.Run(), n)
	})
	if err == nil {
		saveAs(w, found.Info().Name, fmt.Sprintf("-step-%d-report.md", n))
		writeText(w, report)
	}
	return err
}

// compare tells what changed from one session to another, which are labelled as given.
func (s *Server) compare(ctx context.Context, old, new *session.Session, labels [2]string) (engine.Comparison, error) {
	return ask(ctx, s, func(ctx context.Context) (engine.Comparison, error) {
		from, to := session.Sides(old, new)
		from.Label, to.Label = labels[0], labels[1]
		return s.engine.Compare(ctx, from, to)
	})
}

func (s *Server) apiCompare(w http.ResponseWriter, r *http.Request, found *session.Session) error {
	other, err := s.sessions.Get(r.Context(), chi.URLParam(r, "other"))
	if err != nil {
		return err
	}
	comparison, err := s.compare(r.Context(), found, other, [2]string{"this", "other"})
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, struct {
		engine.Comparison
		Markdown string `json:"markdown"`
	}{comparison, comparison.Markdown()})
	return nil
}

// A Watch tells the page about the file that the server runs again whenever it changes. It is safe for concurrent use.
type Watch struct {
	mu    sync.Mutex
	state WatchState
}

// WatchState is where the runs of a watched file stand.
type WatchState struct {
	// Session is the newest run, and Previous the one before it, or "".
	Session  string `json:"session"`
	Previous string `json:"previous,omitempty"`
	// Error tells why the file, as it is now, has no run.
	Error string `json:"error,omitempty"`
}

// State returns where the runs stand.
func (w *Watch) State() WatchState {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.state
}

// Set tells of a new run, or of an error.
func (w *Watch) Set(state WatchState) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.state = state
}

func (s *Server) apiWatch(w http.ResponseWriter, _ *http.Request) error {
	if s.config.Watch == nil {
		return newProblem(http.StatusNotFound, "this server watches no file")
	}
	writeJSON(w, http.StatusOK, s.config.Watch.State())
	return nil
}
