package views

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/snapshots"
)

// The values of the view parameter. The diff has none, being the default.
const (
	ViewDiff     = ""
	ViewModule   = "module"
	ViewInput    = "input"
	ViewGraph    = "graph"
	ViewLanes    = "lanes"
	ViewScript   = "script"
	ViewRun      = "run"
	ViewEvents   = "events"
	ViewPatterns = "patterns"
	ViewCompare  = "compare"
)

// State is what the user is looking at. All of it is in the page's query, which docs/ui.md describes.
//
// The rules by which one query leads to the next are all in [State.patched]. The client knows none of them: it sends
// the query that it shows together with the changes that the user made since, and is told the new one.
type State struct {
	Step int // the snapshot shown
	From int // the snapshot that it is compared with
	Op   snapshots.OpID

	query  url.Values
	scroll url.Values // which rows of a long list the client wants, which is no part of the address
}

// ParseState reads a query, and makes the changes in its set parameters. Steps beyond the last become the last, so that
// any link opens. A change that moves to the next or previous step asks the outline for the filter then in force.
func ParseState(query url.Values, t *snapshots.Trace, outline func(filter string) *Outline) State {
	address := maps.Clone(query)
	drop(address, "set", "rows", "around", "listing")
	s := stateOf(address, t.Len())
	for _, text := range query["set"] {
		change, _ := url.ParseQuery(text) // what does not parse is left out
		if direction, err := strconv.Atoi(change.Get("move")); err == nil {
			step, found := outline(s.Filter()).neighbour(t, s.Step, cmp.Or(cmp.Compare(direction, 0), 1))
			if !found {
				continue
			}
			change = url.Values(toStep(step))
		}
		s = stateOf(s.patched(patch(change)), t.Len())
	}
	if !query.Has("listing") || query.Get("listing") == s.listing() {
		s.scroll = query
	}
	return s
}

func stateOf(query url.Values, last int) State {
	s := State{query: query}
	s.Step = min(number(query, "step", 1), last)
	s.From = min(number(query, "from", max(s.Step-1, 0)), last)
	s.Op = snapshots.OpID(number(query, "op", 0))
	return s
}

func drop(query url.Values, keys ...string) {
	for _, key := range keys {
		delete(query, key)
	}
}

// patched returns the query after a change. What the change makes meaningless goes, unless the change names it too.
func (s State) patched(p patch) url.Values {
	query := url.Values{}
	maps.Copy(query, s.query)
	change, view := url.Values(p), s.View()
	if change.Has("step") || change.Has("from") {
		drop(query, "from", "lines", "expand", "hit", "ask")
		if view == ViewInput || view == ViewPatterns || view == ViewCompare {
			drop(query, "view") // these look the same at every step
		}
	}
	if change.Has("view") && (change.Get("view") == ViewInput) != (view == ViewInput) {
		drop(query, "lines", "hit") // the input's lines are numbered apart from the snapshot's
	}
	if change.Has("op") {
		drop(query, "ask")
	}
	if change.Has("filter") && change.Get("filter") != s.Filter() {
		drop(query, "open", "shut")
	}
	if change.Has("fn") {
		drop(query, "arg", "world")
	}
	if change.Has("q") {
		drop(query, "hit")
		if change.Get("q") != "" && view != ViewInput {
			query.Set("view", ViewModule) // a diff hides most lines
		}
	}
	for key, values := range p {
		query[key] = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })
	}
	return query
}

// listing names the lines that the stage lists. While it stays the same, so does the scroll position.
func (s State) listing() string {
	keys := []string{"view", "layout", "with", "q", "hit", "overlay", "blocks", "count"}
	return fmt.Sprintf("%d %d %q", s.From, s.Step, lists.Map(keys, s.get))
}

// Shared is the view that a share keeps. A filter would keep the reader from stepping on. The id of another session
// is the key to it, so it goes, and the server adds that of a copy if the two are being compared.
func (s State) Shared() url.Values { return s.patched(set("with", "").and("filter", "")) }

func (s State) get(key string) string { return s.query.Get(key) }

// View is the name of the open view.
func (s State) View() string { return s.get("view") }

// Filter is the text that the list of steps is narrowed by.
func (s State) Filter() string { return s.get("filter") }

// With is the id of the session to compare with.
func (s State) With() string { return s.get("with") }

func (s State) split() bool { return s.get("layout") == "split" && s.View() != ViewRun }

// sought is the text to light up in the code: the search or, without one, the filter of the steps.
func (s State) sought() string { return cmp.Or(s.get("q"), strings.TrimSpace(s.get("filter"))) }

// ranged reports whether the diff is of something other than one step.
func (s State) ranged() bool { return s.From != max(s.Step-1, 0) }

func number(query url.Values, key string, fallback int) int {
	n, err := strconv.ParseInt(query.Get(key), 10, 32)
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
func toChange(n int) patch { return toStep(n).and("view", ViewDiff) }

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

// link gives the attributes of a link to the patched view. The client sends data-set; href serves everyone else.
func (s State) link(p patch) templ.OrderedAttributes {
	return templ.OrderedAttributes{
		{Key: "href", Value: "?" + s.patched(p).Encode()}, {Key: "data-set", Value: p.String()},
	}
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
