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

// stepFilter returns the test that a query asks for, or nil if it asks for every step.
func stepFilter(query url.Values, trace *snapshots.Trace) func(snapshots.Step) bool {
	var tests []func(snapshots.Step) bool
	exactly := func(name string, field func(snapshots.Step) string) {
		if want := query.Get(name); want != "" {
			tests = append(tests, func(step snapshots.Step) bool { return field(step) == want })
		}
	}
	exactly("pass", func(step snapshots.Step) string { return step.PassName })
	exactly("kind", func(step snapshots.Step) string { return string(step.Kind) })
	exactly("name", func(step snapshots.Step) string { return step.Name })
	exactly("op", func(step snapshots.Step) string { return step.Op })
	exactly("value", func(step snapshots.Step) string { return step.Value })
	if text := query.Get("q"); text != "" {
		tests = append(tests, survey.Matcher(trace, text))
	}
	if tests == nil {
		return nil
	}
	return func(step snapshots.Step) bool {
		return !slices.ContainsFunc(tests, func(test func(snapshots.Step) bool) bool { return !test(step) })
	}
}

func apiSteps(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace) error {
	q := queryReader{request: r}
	offset, limit := q.page()
	if q.err != nil {
		return q.err
	}
	var page struct {
		Steps []snapshots.Step `json:"steps"`
		Total int              `json:"total"`
	}
	last := trace.Len()
	if matches := stepFilter(r.URL.Query(), trace); matches == nil {
		page.Steps, page.Total = slices.Collect(trace.Steps(offset+1, min(offset+limit, last))), last
	} else {
		for step := range trace.Steps(1, last) {
			if !matches(step) {
				continue
			}
			if page.Total++; page.Total > offset && len(page.Steps) < limit {
				page.Steps = append(page.Steps, step)
			}
		}
	}
	page.Steps = orEmpty(page.Steps)
	writeJSON(w, http.StatusOK, page)
	return nil
}

func apiStep(w http.ResponseWriter, _ *http.Request, trace *snapshots.Trace, n int) error {
	step := trace.Step(n)
	writeJSON(w, http.StatusOK, struct {
		snapshots.Step
		Summary string `json:"summary,omitempty"`
	}{step, trace.Summary(step.Name)})
	return nil
}

func apiPatterns(w http.ResponseWriter, _ *http.Request, trace *snapshots.Trace) error {
	writeJSON(w, http.StatusOK, map[string][]survey.Pattern{"patterns": orEmpty(survey.Patterns(trace))})
	return nil
}

func apiOps(w http.ResponseWriter, _ *http.Request, trace *snapshots.Trace) error {
	writeJSON(w, http.StatusOK, map[string][]survey.Op{"ops": orEmpty(survey.Ops(trace))})
	return nil
}

type pointJSON struct {
	Step int `json:"step"`
	Ops  int `json:"ops"`
}

func apiTimeline(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace) error {
	q, last := queryReader{request: r}, trace.Len()
	count := min(q.number("points", 200, 2, 10_000), last+1)
	if q.err != nil {
		return q.err
	}
	points := make([]pointJSON, count)
	for i := range points {
		n := int(int64(i) * int64(last) / int64(max(count-1, 1)))
		points[i] = pointJSON{Step: n, Ops: trace.Step(n).Ops}
	}
	writeJSON(w, http.StatusOK, struct {
		Points []pointJSON      `json:"points"`
		Passes []snapshots.Pass `json:"passes"`
	}{points, orEmpty(trace.Passes())})
	return nil
}

type historyJSON struct {
	Op        snapshots.OpID `json:"op"`
	InputLine int            `json:"inputLine"`
	Changes   []changeJSON   `json:"changes"`
	Ancestors []ancestorJSON `json:"ancestors"`
	// The lists are paged, each by itself.
	TotalChanges   int `json:"totalChanges"`
	TotalAncestors int `json:"totalAncestors"`
}

type changeJSON struct {
	Step  int                  `json:"step"`
	Kind  snapshots.ChangeKind `json:"kind"`
	Other snapshots.OpID       `json:"other,omitempty"`
	Text  string               `json:"text"`
}

type ancestorJSON struct {
	Op   snapshots.OpID `json:"op"`
	Step int            `json:"step"`
	Text string         `json:"text"`
}

func apiHistory(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace) error {
	q := queryReader{request: r}
	op := snapshots.OpID(q.number("op", 0, 1, math.MaxInt32))
	step, line := q.number("step", 0, 0, trace.Len()), q.number("line", 0, 1, math.MaxInt32)
	offset, limit := q.page()
	if q.err == nil && op == 0 {
		op, q.err = engine.OpAt(trace, step, line)
	}
	if q.err != nil {
		return q.err
	}
	history := trace.History(op)
	if len(history.Changes) == 0 {
		return newProblem(http.StatusNotFound, "there is no op %d", op)
	}
	writeJSON(w, http.StatusOK, historyJSON{
		Op: op, InputLine: history.InputLine, TotalChanges: len(history.Changes),
		TotalAncestors: len(history.Ancestors),
		Changes: convert(pageOf(history.Changes, offset, limit), func(c snapshots.Change) changeJSON {
			return changeJSON(c)
		}),
		Ancestors: convert(pageOf(history.Ancestors, offset, limit), func(a snapshots.Ancestor) ancestorJSON {
			return ancestorJSON(a)
		}),
	})
	return nil
}

// apiNextHit finds the nearest step, on one side of another, that meets any of some breakpoints.
func apiNextHit(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace) error {
	q, query, last := queryReader{request: r}, r.URL.Query(), trace.Len()
	from := q.number("from", 0, 0, last+1)
	stride, ok := map[string]int{"": 1, "forward": 1, "backward": -1}[query.Get("direction")]
	if !ok {
		return newProblem(http.StatusBadRequest, "direction must be forward or backward")
	}
	var ops []snapshots.OpID
	for _, text := range query["opId"] {
		ops = append(ops, snapshots.OpID(q.parse("opId", text, 1, math.MaxInt32)))
	}
	for _, text := range query["inputLine"] {
		ops = append(ops, trace.OpAtInputLine(q.parse("inputLine", text, 1, math.MaxInt32)))
	}
	for _, text := range query["line"] {
		op, err := engine.OpAt(trace, 0, q.parse("line", text, 1, math.MaxInt32))
		ops, q.err = append(ops, op), cmp.Or(q.err, err)
	}
	if q.err != nil {
		return q.err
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
	var hit *int
	for n := from + stride; n >= 1 && n <= last; n += stride {
		if step := trace.Step(n); touched[n] || slices.Contains(query["name"], step.Name) ||
			slices.Contains(query["op"], step.Op) {
			hit = &step.Index
			break
		}
	}
	writeJSON(w, http.StatusOK, map[string]*int{"step": hit})
	return nil
}
