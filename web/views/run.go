package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// Run is the view of a snapshot with the values that one call computed.
type Run struct {
	*Frame
	Trial engine.Trial
	// Before is the same call in the snapshot that this one is compared with, if that could be made.
	Before *check.Execution
	Error  string // why the call could not be made
}

// Call returns what to run. The function is by default that of the step.
func (f *Frame) Call() check.Call {
	s := f.State
	function := cmp.Or(s.get("fn"), strings.TrimPrefix(f.step().Func, "@"))
	return check.Call{Function: function, Args: s.query["arg"], World: s.get("world")}
}

// View lays the run out.
func (r Run) View() View {
	sh := r.sheet()
	return View{body: templ.Join(sh.render(), r.dock()), code: sh}
}

// sheet is the module with, beside each line, the values that it computed.
func (r Run) sheet() *sheet {
	values := map[int][]check.Value{}
	for _, value := range r.Trial.Values {
		values[value.Line] = append(values[value.Line], value)
	}
	focus := r.Trial.Line
	if focus == 0 && len(r.Trial.Values) > 0 && r.State.get("fn") != "" && r.State.get("lines") == "" {
		focus = r.Trial.Values[0].Line
	}
	sh := r.cut(r.diffListing(true), fmt.Sprint("R", focus))
	for i := range sh.rows {
		l := &sh.rows[i].right
		l.remark = valuesText(values[l.New])
		if r.Trial.Failed && l.New == r.Trial.Line && l.New > 0 {
			l.remark = "stops here"
		}
	}
	return sh
}

// valuesText spells the values of one line, by name if there are several.
func valuesText(values []check.Value) string {
	if len(values) == 1 {
		return valueText(values[0])
	}
	return strings.Join(lists.Map(values, func(v check.Value) string { return v.Name + " = " + valueText(v) }), "; ")
}

// valueText is the last value computed, with how often it was and on which lanes.
func valueText(value check.Value) string {
	lanes := value.Lanes
	computed := lists.Filter(lanes, func(text string) bool { return text != "" })
	if len(computed) == 0 {
		return ""
	}
	text := computed[0]
	if len(slices.Compact(computed)) > 1 {
		text = "by lane: " + strings.Join(lanes[:min(len(lanes), 4)], " | ") + " | …"
	}
	if value.Count > 1 {
		text += fmt.Sprintf(" (last of %s)", grouped(value.Count))
	}
	return shorten(text)
}
