package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func (s *side) describeStop(stop *interp.Stop) string {
	if line := s.snapshot.line(stop.Op); line > 0 {
		return fmt.Sprintf("on line %d, %v", line, stop)
	}
	return stop.String()
}

// shownLines is how many events of a lane, and how many lines of output, an outcome lists.
const shownLines = 16

// describe puts an outcome in lines.
func (s *side) describe(signature *ir.FunctionType, o *interp.Outcome) []string {
	var printed []string
	if len(o.Output) > 0 {
		printed = strings.Split(strings.TrimSuffix(string(o.Output), "\n"), "\n")
	}
	lines := shorten(printed, "lines", func(line string) string { return fmt.Sprintf("prints %.200q", line) })
	lines = append(lines, s.describeEffects(signature, o)...)
	if len(lines) == 0 {
		return []string{"returns nothing"}
	}
	return lines
}

// describeEffects is describe without the output.
func (s *side) describeEffects(signature *ir.FunctionType, o *interp.Outcome) []string {
	lines := byLane(o, func(lane interp.Lane) []string {
		lines := shorten(lane.Events, "events", interp.Event.String)
		for _, result := range resultsOf(signature, lane, interp.Format) {
			lines = append(lines, "returns "+result)
		}
		return lines
	})
	for _, name := range slices.Sorted(maps.Keys(o.Memory)) {
		if elements := o.Memory[name].Written(); elements != "" {
			lines = append(lines, fmt.Sprintf("writes %s {%s}", name, elements))
		}
	}
	for _, stop := range [...]*interp.Stop{o.Breach, o.Stop} {
		if stop != nil {
			lines = append(lines, s.describeStop(stop))
		}
	}
	return lines
}

func shorten[T any](items []T, plural string, describe func(T) string) (lines []string) {
	lines = lists.Map(items[:min(len(items), shownLines)], describe)
	if more := len(items) - shownLines; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more %s", more, plural))
	}
	return lines
}

// resultsOf puts each result as "42 : i32".
func resultsOf(signature *ir.FunctionType, lane interp.Lane, format func(interp.Value) string) (lines []string) {
	for i, result := range lane.Results[:min(len(lane.Results), len(signature.Results))] {
		lines = append(lines, fmt.Sprintf("%s : %v", format(result), signature.Results[i]))
	}
	return lines
}

// byLane lists the lines of all lanes. Neighbours with the same lines share them.
func byLane(o *interp.Outcome, linesOf func(interp.Lane) []string) (lines []string) {
	each := lists.Map(o.Lanes, linesOf)
	first := 0
	for last := range each {
		if last+1 < len(each) && slices.Equal(each[last+1], each[first]) {
			continue
		}
		prefix := fmt.Sprintf("lanes %d-%d: ", first, last)
		if last-first+1 == len(each) {
			prefix = ""
		} else if first == last {
			prefix = fmt.Sprintf("lane %d: ", first)
		}
		for _, line := range each[first] {
			lines = append(lines, prefix+line)
		}
		first = last + 1
	}
	return lines
}
