package web

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// The routes in this file lead from a bug to a review.

func apiReduce(c *call) (any, error) {
	goal, err := readJSON[struct {
		Step  int    `json:"step"`
		Fires string `json:"fires"`
	}](c, smallBody)
	if err != nil {
		return nil, err
	}
	return c.created(c.sessions.Reduce(c.ctx, c.owner, c.session, engine.Goal{Step: goal.Step, Fires: goal.Fires}))
}

func apiReport(c *call) (any, error) {
	c.saveAs(fmt.Sprintf("-step-%d-report.md", c.step))
	return c.export(c.engine.Report, c.step)
}

// compare tells what changed from one session to another, which are labelled as given.
func (c *call) compare(old, new *session.Session, labels [2]string) (engine.Comparison, error) {
	return ask(c, func(ctx context.Context) (engine.Comparison, error) {
		from, to := session.Sides(old, new)
		from.Label, to.Label = labels[0], labels[1]
		return c.engine.Compare(ctx, from, to)
	})
}

func apiCompare(c *call) (any, error) {
	other, err := c.sessions.Get(c.ctx, c.param("other"))
	if err != nil {
		return nil, err
	}
	comparison, err := c.compare(c.session, other, [2]string{"this", "other"})
	if err != nil {
		return nil, err
	}
	return struct {
		engine.Comparison
		Markdown string `json:"markdown"`
	}{comparison, comparison.Markdown()}, nil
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

func apiWatch(c *call) (any, error) {
	if c.config.Watch == nil {
		return nil, newProblem(http.StatusNotFound, "this server watches no file")
	}
	return c.config.Watch.State(), nil
}
