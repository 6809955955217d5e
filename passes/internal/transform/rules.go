package transform

import (
	"maps"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// The steps that are the interpreter's own, beside one for each transform op.
var (
	mergeLibraryStep = &rewrite.Pattern{
		Kind: rewrite.KindTransform, Name: "MergeLibrary",
		Summary: "The sequences of the libraries join the script, where definitions take the place of declarations.",
	}
	undoStep = &rewrite.Pattern{
		Kind: rewrite.KindSimplify, Name: "UndoAlternative",
		Summary: "An alternative failed, so its scope is put back as it was.",
	}
	unrollStep = &rewrite.Pattern{
		Kind: rewrite.KindPattern, Name: "UnrollLoop",
		Summary: "Each iteration does the work of several, and a second loop does any that are left over.",
	}
)

// listRules describes the interpreter's steps, for the reference pages.
func listRules(dialects *ir.Registry) []*rewrite.Pattern {
	rules := []*rewrite.Pattern{mergeLibraryStep, undoStep, unrollStep}
	for _, name := range slices.Sorted(maps.Keys(behaviours())) {
		if def := dialects.Op("transform." + name); def != nil {
			rules = append(rules, &rewrite.Pattern{Name: def.Name, Summary: def.Summary, Kind: rewrite.KindTransform})
		}
	}
	return rules
}
