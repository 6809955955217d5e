package littest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/snapshots"
)

// caveats says where mlir-opt may give another result than the pass does from a step on.
func caveats(trace *snapshots.Trace, from snapshots.Step, input string) (sentences []string) {
	pass := trace.Passes()[from.Pass]
	taken := map[string]bool{"--" + pass.Name: true}
	for step := range trace.Steps(from.Index, pass.Last) {
		rule, _, _ := strings.Cut(step.Name, "<")
		taken[rule] = taken[rule] || step.Func == from.Func
	}
	for _, area := range departure.Table {
		for _, d := range area.Departures {
			i := slices.IndexFunc(d.Rules, func(rule string) bool { return taken[rule] })
			if i >= 0 && strings.Contains(input, d.Given) {
				const caveat = "This may fail under mlir-opt 22, whose %s is wrong when %s."
				sentences = append(sentences, fmt.Sprintf(caveat, d.Rules[i], d.Condition()))
			}
		}
	}
	return sentences
}
