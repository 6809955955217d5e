package transform

import (
	"maps"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// The steps that are the interpreter's own, beside one for each transform op.
var (
	mergeLibraryStep = rewrite.Step{
		Kind: rewrite.KindTransform, Name: "MergeLibrary",
		Summary: "The sequences of the libraries join the script, where definitions take the place of declarations.",
	}
	undoStep = rewrite.Step{
		Kind: rewrite.KindSimplify, Name: "UndoAlternative",
		Summary: "An alternative failed, so its scope is put back as it was.",
	}
	unrollStep = rewrite.Step{
		Kind: rewrite.KindPattern, Name: "UnrollLoop",
		Summary: "Each iteration does the work of several, and a second loop does any that are left over.",
	}
)

func stepOn(op *ir.Op, step rewrite.Step) rewrite.Step {
	step.Op = op
	return step
}

// listRules describes the interpreter's steps, for the reference pages.
func listRules(dialects *ir.Registry) []*rewrite.Pattern {
	var rules []*rewrite.Pattern
	for _, step := range []rewrite.Step{mergeLibraryStep, undoStep, unrollStep} {
		rules = append(rules, &rewrite.Pattern{Name: step.Name, Summary: step.Summary, Kind: step.Kind})
	}
	for _, name := range slices.Sorted(maps.Keys(behaviours())) {
		if def := dialects.Op("transform." + name); def != nil {
			rules = append(rules, &rewrite.Pattern{Name: def.Name, Summary: def.Summary, Kind: rewrite.KindTransform})
		}
	}
	return rules
}
