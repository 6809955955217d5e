package views

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/irexplorer/irexplorer/snapshots"
)

// The values of the view parameter. The diff has none, being the default.
const (
	viewDiff     = ""
	viewModule   = "module"
	viewInput    = "input"
	viewGraph    = "graph"
	viewLanes    = "lanes"
	viewScript   = "script"
	viewRun      = "run"
	viewEvents   = "events"
	viewPatterns = "patterns"
	viewCompare  = "compare"
)

// State is what the user is looking at. All of it is in the page's query, which docs/ui.md describes.
type State struct {
	Step int // the snapshot shown
	From int // the snapshot that it is compared with
	Op   snapshots.OpID

	query url.Values
}

// ParseState reads a query. Steps beyond the last become the last, so that any link opens.
func ParseState(query url.Values, last int) State {
	s := State{query: query}
	s.Step = min(s.number("step", 1), last)
	s.From = min(s.number("from", max(s.Step-1, 0)), last)
	s.Op = snapshots.OpID(s.number("op", 0))
	return s
}

func (s State) get(key string) string { return s.query.Get(key) }

func (s State) view() string { return s.get("view") }

// ShowsLanes reports whether the open view needs Workspace.Lanes.
func (s State) ShowsLanes() bool { return s.view() == viewLanes }

func (s State) split() bool { return s.get("layout") == "split" && s.view() != viewRun }

// sought is the text to light up in the code: the search or, without one, the filter of the steps.
func (s State) sought() string { return cmp.Or(s.get("q"), strings.TrimSpace(s.get("filter"))) }

// ranged reports whether the diff is of something other than one step.
func (s State) ranged() bool { return s.From != max(s.Step-1, 0) }

func (s State) number(key string, fallback int) int {
	n, err := strconv.ParseInt(s.get(key), 10, 32)
	if err != nil || n < 0 {
		return fallback
	}
	return int(n)
}

// A patch changes some parameters of the query. An empty value removes its parameter.
type patch url.Values

func set(key, value string) patch { return patch{key: {value}} }

func toStep(n int) patch { return set("step", strconv.Itoa(n)) }

// toChange leads to the diff of a step, whichever view is open.
func toChange(n int) patch { return toStep(n).and("view", viewDiff) }

func (p patch) and(key, value string) patch {
	p[key] = []string{value}
	return p
}

func (p patch) selecting(op snapshots.OpID) patch { return p.and("op", strconv.Itoa(int(op))) }

// toggled adds a value to a repeated parameter, or takes it out if it is there.
func (s State) toggled(key, value string) patch {
	values := slices.Clone(s.query[key])
	if i := slices.Index(values, value); i >= 0 {
		return patch{key: append(slices.Delete(values, i, i+1), "")}
	}
	return patch{key: append(values, value)}
}

// link gives the attributes of a link to the patched view. The client applies data-set to its own,
// possibly newer, state by the same rule (web/client/workspace/state.ts); href serves everyone else.
func (s State) link(p patch) templ.OrderedAttributes {
	query := url.Values{}
	maps.Copy(query, s.query)
	query.Set("step", strconv.Itoa(s.Step))
	query.Del("around")
	query.Del("rows")
	if _, moves := p["step"]; moves {
		for _, key := range []string{"from", "lines", "expand", "hit"} {
			query.Del(key)
		}
		if view := s.view(); view == viewInput || view == viewPatterns || view == viewCompare {
			query.Del("view") // these look the same at every step
		}
	}
	for key, values := range p {
		query[key] = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })
	}
	return templ.OrderedAttributes{{Key: "href", Value: "?" + query.Encode()}, {Key: "data-set", Value: p.String()}}
}

// choice is a link that is marked as current while the parameter has that value.
func (s State) choice(key, value string) templ.OrderedAttributes {
	return current(s.link(set(key, value)), s.get(key) == value)
}

func current(attributes templ.OrderedAttributes, is bool) templ.OrderedAttributes {
	if is {
		return append(attributes, templ.KeyValue[string, any]{Key: "aria-current", Value: "true"})
	}
	return attributes
}

func (p patch) String() string { return url.Values(p).Encode() }
