package littest

import (
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

// A departure is a rule whose result is not always mlir-opt's, because mlir-opt's is wrong. docs/differences.md has them all.
type departure struct {
	rule  string
	given string // text without which the input cannot be such a case
	when  string
}

var departures = []departure{
	{"WarpOpToScfIfPattern", "", "lanes share out two dimensions, or two values have one type"},
	{"WarpOpExtractScalar", "", "the element is not the first of its lane"},
	{"WarpOpInsertScalar", "", "the element is not the first of its lane"},
	{"WarpOpTransferRead", "", "lanes share out three dimensions"},
	{"WarpOpCreateMask", "", "lanes share out three dimensions"},
	{"WarpOpStep", "", "every lane gets the whole vector"},
	{"WarpOpShapeCast", "", "the cast adds a dimension"},
	{"AddIAddConstant", "overflow<", "the merged constant overflows"},
	{"WhileMoveIfDown", "", "a result is forwarded twice"},
	{"ElideUnitDimsInMultiDimReduction", "vector.mask", "the reduction is masked"},
	{"StridedSliceCreateMaskFolder", "", "the mask's bound is not a constant"},
}

// caveats names the departures that the pass takes from a step on.
func caveats(trace *snapshots.Trace, from snapshots.Step, input string) (sentences []string) {
	taken := map[string]bool{}
	for step := range trace.Steps(from.Index, trace.Passes()[from.Pass].Last) {
		taken[step.Name] = taken[step.Name] || step.Func == from.Func
	}
	for _, d := range departures {
		if taken[d.rule] && strings.Contains(input, d.given) {
			sentences = append(sentences, "This may fail under mlir-opt 22, whose "+d.rule+" is wrong if "+d.when+".")
		}
	}
	return sentences
}
