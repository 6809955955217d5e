package web

import (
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

func apiWhy(c *call) (any, error) {
	step := c.number("step", 0, 0, c.trace.Len())
	op, err := engine.OpAt(c.trace, step, c.number("line", 0, 1, math.MaxInt32))
	if err != nil {
		return nil, err
	}
	return c.explain(engine.Question{Step: step, Op: op})
}

func apiLitTest(c *call) (any, error) {
	c.saveAs(fmt.Sprintf("-step-%d-test.mlir", c.step))
	return c.export(c.engine.Test, c.step)
}

func apiCheckStep(c *call) (any, error) {
	if c.step == 0 {
		return nil, newProblem(http.StatusNotFound, "the input is no step, so there is nothing to check")
	}
	err := c.checkSteps(c.step, 0)
	verdict, _ := c.sessions.Checks(c.session).Of(c.step)
	return struct {
		check.Verdict
		Args  []string `json:"args,omitempty"`
		World string   `json:"world,omitempty"`
	}{verdict, verdict.Args, verdict.World}, err
}

// apiCheckSlice is how long one request of a script goes on checking steps.
const apiCheckSlice = 2 * time.Second

func apiCheck(c *call) (any, error) {
	err := c.checkSteps(0, apiCheckSlice)
	info, tally := c.session.Info(), c.sessions.Checks(c.session).Tally()
	return struct {
		engine.Tally
		Done bool `json:"done"`
	}{tally, info.State != session.Running && tally.Total() == info.Steps}, err
}

type runJSON struct {
	Function  string           `json:"function"`
	Args      []string         `json:"args"`
	Results   []string         `json:"results"`
	Outcome   []string         `json:"outcome"`
	Output    string           `json:"output,omitempty"`
	Warning   string           `json:"warning,omitempty"`
	Failure   object           `json:"failure,omitempty"`
	Values    []check.Value    `json:"values"`
	Functions []check.Function `json:"functions"`
}

// apiRun refuses what the page lets pass: there a stale address should still open, but a script must hear of its slip.
func apiRun(c *call) (any, error) {
	name, args := strings.TrimPrefix(c.query.Get("function"), "@"), c.query["arg"]
	trial, err := c.runFunction(c.step, check.Call{Function: name, Args: args, World: c.query.Get("world")})
	switch params := trial.Function.Params; {
	case len(trial.Functions) == 0:
		return nil, err
	case name != "" && trial.Function.Name != name:
		return nil, engine.Invalid("function", "snapshot %d has no function @%s with a body", c.step, name)
	case args != nil && len(args) != len(params):
		return nil, engine.Invalid("args", "@%s has %d parameters, not %d", trial.Function.Name, len(params), len(args))
	}
	body := runJSON{
		Function: trial.Function.Name, Args: orEmpty(trial.Args), Results: orEmpty(trial.Results),
		Outcome: orEmpty(trial.Outcome), Output: trial.Output, Warning: trial.Warning,
		Values: orEmpty(trial.Values), Functions: trial.Functions,
	}
	for i, f := range body.Functions {
		body.Functions[i].Params = orEmpty(f.Params)
	}
	if trial.Failed {
		body.Failure = object{"line": trial.Line, "reason": trial.Reason}
	}
	return body, err
}

func apiLanes(c *call) (any, error) { return c.lanes(c.from(), c.step, c.op()) }
