package web

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"slices"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/web/internal/survey"
)

// stepFilter returns the test that a query asks for.
func stepFilter(query url.Values, trace *snapshots.Trace) func(snapshots.Step) bool {
	found := survey.Matcher(trace, query.Get("q"))
	pass, kind, name := query.Get("pass"), query.Get("kind"), query.Get("name")
	op, value := query.Get("op"), query.Get("value")
	is := func(wanted, got string) bool { return wanted == "" || wanted == got }
	return func(step snapshots.Step) bool {
		return is(pass, step.PassName) && is(kind, string(step.Kind)) && is(name, step.Name) &&
			is(op, step.Op) && is(value, step.Value) && found(step)
	}
}

func apiSteps(c *call) (any, error) {
	offset, limit := c.paging()
	steps, last := []snapshots.Step{}, c.trace.Len()
	isGiven := func(name string) bool { return c.query.Get(name) != "" }
	if !slices.ContainsFunc([]string{"pass", "kind", "name", "op", "value", "q"}, isGiven) {
		steps = slices.AppendSeq(steps, c.trace.Steps(offset+1, min(offset+limit, last)))
		return object{"steps": steps, "total": last}, nil
	}
	matches, total := stepFilter(c.query, c.trace), 0
	for step := range c.trace.Steps(1, last) {
		if !matches(step) {
			continue
		}
		if total++; total > offset && len(steps) < limit {
			steps = append(steps, step)
		}
	}
	return object{"steps": steps, "total": total}, nil
}

func apiStep(c *call) (any, error) {
	step := c.trace.Step(c.step)
	return struct {
		snapshots.Step
		Summary string `json:"summary,omitempty"`
	}{step, c.trace.Summary(step.Name)}, nil
}

func apiPatterns(c *call) (any, error) {
	return object{"patterns": orEmpty(survey.Patterns(c.trace))}, nil
}

func apiOps(c *call) (any, error) { return object{"ops": orEmpty(survey.Ops(c.trace))}, nil }

func apiTimeline(c *call) (any, error) {
	type point struct {
		Step int `json:"step"`
		Ops  int `json:"ops"`
	}
	last := c.trace.Len()
	points := make([]point, min(c.number("points", 200, 2, 10_000), last+1))
	for i := range points {
		n := int(int64(i) * int64(last) / int64(max(len(points)-1, 1)))
		points[i] = point{n, c.trace.Step(n).Ops}
	}
	return object{"points": points, "passes": orEmpty(c.trace.Passes())}, nil
}

// apiHistory pages its two lists, each by itself.
func apiHistory(c *call) (answer any, err error) {
	op, step, line := c.op(), c.number("step", 0, 0, c.trace.Len()), c.number("line", 0, 1, math.MaxInt32)
	offset, limit := c.paging()
	if op == 0 {
		op, err = engine.OpAt(c.trace, step, line)
	}
	history := c.trace.History(op)
	if err != nil || len(history.Changes) == 0 {
		return nil, cmp.Or[error](err, newProblem(http.StatusNotFound, "there is no op %d", op))
	}
	return object{
		"op": op, "inputLine": history.InputLine,
		"changes": pageOf(history.Changes, offset, limit), "totalChanges": len(history.Changes),
		"ancestors": pageOf(history.Ancestors, offset, limit), "totalAncestors": len(history.Ancestors),
	}, nil
}

// apiNextHit finds the nearest step, on one side of another, that meets any of some breakpoints.
func apiNextHit(c *call) (any, error) {
	trace, query, last := c.trace, c.query, c.trace.Len()
	from := c.number("from", 0, 0, last+1)
	stride, ok := map[string]int{"": 1, "forward": 1, "backward": -1}[query.Get("direction")]
	if !ok {
		return nil, newProblem(http.StatusBadRequest, "direction must be forward or backward")
	}
	var ops []snapshots.OpID
	for _, text := range query["opId"] {
		ops = append(ops, snapshots.OpID(c.parse("opId", text, 1, math.MaxInt32)))
	}
	for _, text := range query["inputLine"] {
		ops = append(ops, trace.OpAtInputLine(c.parse("inputLine", text, 1, math.MaxInt32)))
	}
	for _, text := range query["line"] {
		op, err := engine.OpAt(trace, 0, c.parse("line", text, 1, math.MaxInt32))
		ops, c.fault = append(ops, op), cmp.Or(c.fault, err)
	}
	touched := map[int]bool{}
	for _, op := range slices.DeleteFunc(ops, func(op snapshots.OpID) bool { return op == 0 }) {
		for _, change := range trace.History(op).Changes {
			touched[change.Step] = true
		}
	}
	if trace.Header().Inferred { // A whole pass is about no one op, so it is a hit if it changes one.
		for _, name := range query["op"] {
			for step := range survey.StepsOn(trace, name) {
				touched[step] = true
			}
		}
	}
	for n := from + stride; n >= 1 && n <= last; n += stride {
		step := trace.Step(n)
		if touched[n] || slices.Contains(query["name"], step.Name) || slices.Contains(query["op"], step.Op) {
			return object{"step": n}, nil
		}
	}
	return object{"step": nil}, nil
}
