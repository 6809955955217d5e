package lessons

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/internal/syntax"
	"github.com/irexplorer/irexplorer/snapshots"
)

// findStep returns the first step that all the words describe, or after "last" the last one. A word is the name of
// a step, or of its pass, op, value, function or slot. "input" and "end" are the first and the last snapshot.
func findStep(trace *snapshots.Trace, words []string) (int, error) {
	last := len(words) > 1 && words[0] == "last"
	switch {
	case len(words) == 0:
		return 0, fmt.Errorf("say which step, as in step:FoldConstants")
	case slices.Equal(words, []string{"input"}):
		return 0, nil
	case slices.Equal(words, []string{"end"}):
		return trace.Len(), nil
	case last:
		words = words[1:]
	}
	missing := func(names []string) int {
		return slices.IndexFunc(words, func(word string) bool { return !slices.Contains(names, word) })
	}
	found, known := 0, []string(nil)
	for step := range trace.Steps(1, trace.Len()) {
		names := []string{step.Name, step.PassName, step.Op, step.Value, step.Func, step.Group}
		known = append(known, names...)
		if (found == 0 || last) && missing(names) < 0 {
			found = step.Index
		}
	}
	if found > 0 {
		return found, nil
	}
	hint := ""
	if i := missing(known); i >= 0 {
		hint = suggest.Hint(words[i], known)
	}
	return 0, fmt.Errorf("no step matches '%s'%s", strings.Join(words, " "), hint)
}

// findOp returns the first line of the first op that defines a value, or that has a name.
func findOp(trace *snapshots.Trace, step int, name string) (snapshots.Row, bool) {
	for _, row := range rowsOf(trace, step) {
		results, _, _ := strings.Cut(row.Text, " = ")
		defines := strings.HasPrefix(results, "%") && slices.Contains(strings.Split(results, ", "), name)
		if row.Flags&snapshots.Head != 0 && name != "" && (defines || syntax.OpName(row.Text) == name) {
			return row, true
		}
	}
	return snapshots.Row{}, false
}

// query turns a step link's target into the debugger's query. Words with = choose how the step is shown.
func (m *Module) query(target string) (url.Values, error) {
	isSetting := func(word string) bool { return strings.Contains(word, "=") }
	step, err := findStep(m.Trace, slices.DeleteFunc(strings.Fields(target), isSetting))
	if err != nil {
		return nil, err
	}
	query := url.Values{"module": {m.Name}, "step": {strconv.Itoa(step)}}
	for _, setting := range lists.Filter(strings.Fields(target), isSetting) {
		key, value, _ := strings.Cut(setting, "=")
		if key, value, err = m.parameter(step, key, value); err != nil {
			return nil, err
		}
		query.Set(key, value)
	}
	return query, nil
}

func (m *Module) parameter(step int, key, value string) (string, string, error) {
	choices := map[string][]string{
		"view":    {"module", "input", "graph", "events", "patterns", "lanes", "script", "run"},
		"layout":  {"split"},
		"overlay": {"dominators"},
		"blocks":  {"brief", "full"},
	}
	switch key {
	case "select":
		for _, at := range []int{step, step - 1} {
			if row, ok := findOp(m.Trace, at, value); ok {
				return "op", strconv.Itoa(int(row.Op)), nil
			}
		}
		return "", "", fmt.Errorf("there is no op '%s' to select at that step", value)
	case "from":
		from, err := findStep(m.Trace, []string{value})
		return key, strconv.Itoa(from), err
	case "handle":
		if !strings.Contains(m.Trace.Text(step), value) {
			return "", "", fmt.Errorf("the script has no handle '%s'", value)
		}
	case "view", "layout", "overlay", "blocks":
		if !slices.Contains(choices[key], value) {
			return "", "", fmt.Errorf("%s takes one of %s, not '%s'", key, strings.Join(choices[key], ", "), value)
		}
	default:
		return "", "", fmt.Errorf(
			"a step link has no setting '%s': there are select, from, handle, view, layout, overlay and blocks", key)
	}
	return key, value, nil
}
