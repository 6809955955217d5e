package web

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// The routes in this file have the engine parse a snapshot again.

func (s *Server) apiWhy(w http.ResponseWriter, r *http.Request, found *session.Session) error {
	q := queryReader{request: r}
	step, line := q.number("step", 0, 0, found.Info().Steps), q.number("line", 0, 1, math.MaxInt32)
	if q.err != nil {
		return q.err
	}
	answer, err := s.explain(r.Context(), found, step, line)
	if err == nil {
		writeJSON(w, http.StatusOK, answer)
	}
	return err
}

func (s *Server) apiLitTest(w http.ResponseWriter, r *http.Request, found *session.Session, n int) error {
	test, err := ask(r.Context(), s, func(ctx context.Context) (string, error) {
		return s.engine.Test(ctx, found.Run(), n)
	})
	if err == nil {
		saveAs(w, found.Info().Name, fmt.Sprintf("-step-%d-test.mlir", n))
		writeText(w, test)
	}
	return err
}

func (s *Server) apiCheckStep(w http.ResponseWriter, r *http.Request, found *session.Session, n int) error {
	if n == 0 {
		return newProblem(http.StatusNotFound, "the input is no step, so there is nothing to check")
	}
	if err := s.checkSteps(r.Context(), found, n, 0); err != nil {
		return err
	}
	verdict, _ := s.sessions.Checks(found).Of(n)
	writeJSON(w, http.StatusOK, struct {
		check.Verdict
		Args  []string `json:"args,omitempty"`
		World string   `json:"world,omitempty"`
	}{verdict, verdict.Args, verdict.World})
	return nil
}

// apiCheckSlice is how long one request of a script goes on checking steps.
const apiCheckSlice = 2 * time.Second

type tallyJSON struct {
	Same           int  `json:"same"`
	Differ         int  `json:"differ"`
	NotChecked     int  `json:"notChecked"`
	Unchanged      int  `json:"unchanged,omitempty"`
	FirstDiffering int  `json:"firstDiffering,omitempty"`
	Done           bool `json:"done"`
}

func (s *Server) apiCheck(w http.ResponseWriter, r *http.Request, found *session.Session) error {
	if err := s.checkSteps(r.Context(), found, 0, apiCheckSlice); err != nil {
		return err
	}
	info, t := found.Info(), s.sessions.Checks(found).Tally()
	done := info.State != session.Running && t.Total() == info.Steps
	writeJSON(w, http.StatusOK, tallyJSON{t.Same, t.Differ, t.NotChecked, t.Unchanged, t.FirstDiffering, done})
	return nil
}

type runJSON struct {
	Function  string         `json:"function"`
	Args      []string       `json:"args"`
	Results   []string       `json:"results"`
	Outcome   []string       `json:"outcome"`
	Output    string         `json:"output,omitempty"`
	Warning   string         `json:"warning,omitempty"`
	Failure   *failureJSON   `json:"failure,omitempty"`
	Values    []valueJSON    `json:"values"`
	Functions []functionJSON `json:"functions"`
}

type failureJSON struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

type valueJSON struct {
	Name  string   `json:"name"`
	Line  int      `json:"line"`
	Lanes []string `json:"lanes"`
	Count int      `json:"count"`
}

type functionJSON struct {
	Name   string      `json:"name"`
	Params []paramJSON `json:"params"`
	Lanes  int         `json:"lanes"`
}

type paramJSON struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Example string `json:"example"`
}

// apiRun refuses what the page lets pass: there a stale address should still open, but a script must hear of its slip.
func (s *Server) apiRun(w http.ResponseWriter, r *http.Request, found *session.Session, n int) error {
	name, args := strings.TrimPrefix(r.URL.Query().Get("function"), "@"), r.URL.Query()["arg"]
	trial, err := s.runFunction(r.Context(), found, n,
		check.Call{Function: name, Args: args, World: r.URL.Query().Get("world")})
	switch params := trial.Function.Params; {
	case len(trial.Functions) == 0:
		return err
	case name != "" && trial.Function.Name != name:
		return &engine.InputError{Field: "function", Message: fmt.Sprintf("snapshot %d has no function @%s with a body",
			n, name)}
	case args != nil && len(args) != len(params):
		return &engine.InputError{Field: "args", Message: fmt.Sprintf("@%s has %d parameters, not %d",
			trial.Function.Name, len(params), len(args))}
	case err != nil:
		return err
	}
	body := runJSON{
		Function: trial.Function.Name, Args: orEmpty(trial.Args), Results: orEmpty(trial.Results),
		Outcome: orEmpty(trial.Outcome),
		Output:  trial.Output, Warning: trial.Warning,
		Values: convert(trial.Values, func(v check.Value) valueJSON { return valueJSON(v) }),
		Functions: convert(trial.Functions, func(f check.Function) functionJSON {
			return functionJSON{f.Name, convert(f.Params, func(p check.Param) paramJSON {
				return paramJSON(p)
			}), f.Lanes}
		}),
	}
	if trial.Failed {
		body.Failure = &failureJSON{trial.Line, trial.Reason}
	}
	writeJSON(w, http.StatusOK, body)
	return nil
}

func (s *Server) apiLanes(w http.ResponseWriter, r *http.Request, found *session.Session, n int) error {
	q := queryReader{request: r}
	from, op := q.comparison(found.Trace(), n)
	if q.err != nil {
		return q.err
	}
	lanes, err := s.lanes(r.Context(), found, from, n, op)
	if err == nil {
		writeJSON(w, http.StatusOK, lanes)
	}
	return err
}
