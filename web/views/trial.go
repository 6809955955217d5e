package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots/check"
)

// WantsTrial returns the function and arguments to run, if the open view needs Workspace.Trial.
// The function is by default that of the step.
func (w *Workspace) WantsTrial() (function string, args []string, wanted bool) {
	s := w.State
	function = cmp.Or(s.get("fn"), strings.TrimPrefix(w.step().Func, "@"))
	return function, s.query["arg"], s.view() == viewRun || s.view() == viewLanes
}

// trialSheet is the module with, beside each line, the values that it computed.
func (w *Workspace) trialSheet() *sheet {
	values := map[int][]check.Value{}
	for _, value := range w.Trial.Values {
		values[value.Line] = append(values[value.Line], value)
	}
	focus := w.Trial.Line
	if focus == 0 && len(w.Trial.Values) > 0 && w.State.get("fn") != "" && w.State.get("lines") == "" {
		focus = w.Trial.Values[0].Line
	}
	sh := cut(w.diffListing(true), w.State, fmt.Sprint("R", focus))
	for i := range sh.rows {
		l := &sh.rows[i].right
		l.remark = valuesText(values[l.New])
		if w.Trial.Failed && l.New == w.Trial.Line && l.New > 0 {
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
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.Name + " = " + valueText(value)
	}
	return strings.Join(texts, "; ")
}

// valueText is the last value computed, with how often it was and on which lanes.
func valueText(value check.Value) string {
	lanes := value.Lanes
	computed := slices.DeleteFunc(slices.Clone(lanes), func(text string) bool { return text == "" })
	var text string
	switch {
	case len(computed) == 0:
		return ""
	case len(slices.Compact(computed)) == 1:
		text = computed[0]
	default:
		text = "by lane: " + strings.Join(lanes[:min(len(lanes), 4)], " | ") + " | …"
	}
	if value.Count > 1 {
		text += fmt.Sprintf(" (last of %s)", grouped(value.Count))
	}
	return shorten(text)
}

// laneValues returns what each lane computed for a value in the trial, or nil.
func (w *Workspace) laneValues(name string) []string {
	for _, value := range w.Trial.Values {
		if value.Name == name && len(value.Lanes) > 1 {
			return value.Lanes
		}
	}
	return nil
}
