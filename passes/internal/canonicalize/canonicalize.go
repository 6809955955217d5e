// Package canonicalize holds --canonicalize, which runs the greedy driver with every op's folds and patterns, and
// --fold, which folds each op once.
package canonicalize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// levels spells the values of [rewrite.Simplification].
var levels = []string{rewrite.Aggressive: "aggressive", rewrite.Normal: "normal", rewrite.Disabled: "disabled"}

// Pass is --canonicalize.
var Pass = &pass.Pass{
	Name:    "canonicalize",
	Summary: "Folds ops, erases dead ones and applies each op's own simplifications until nothing changes.",
	Options: []pass.Option{
		{Name: "top-down", Default: "true", Summary: "Visit ops in the order of the text, instead of last first."},
		{
			Name: "region-simplify", Default: "normal", Choices: levels,
			Summary: "How far to tidy blocks; aggressive also merges them.",
		},
		{Name: "max-iterations", Default: "10", Summary: "The most sweeps over the IR, or -1 for no bound."},
		{
			Name: "max-num-rewrites", Default: "-1",
			Summary: "The most patterns to apply in one sweep, or -1 for no bound.",
		},
		{
			Name: "test-convergence", Default: "false",
			Summary: "Fail if the sweeps run out before the IR stops changing.",
		},
		{Name: "disable-patterns", Summary: "Patterns to leave out, by name."},
		{Name: "enable-patterns", Summary: "The only patterns to use, by name."},
	},
	Patterns: func(dialects *ir.Registry) []*rewrite.Pattern {
		return slices.Concat(rewrite.DriverRules(), allFolds(dialects), rewrite.CanonicalPatterns(dialects))
	},
	TakesRules: true,
	New:        configure,
}

func configure(s pass.Settings) (*pass.Instance, error) {
	patterns, err := choosePatterns(s)
	if err != nil {
		return nil, err
	}
	driver := &rewrite.Greedy{
		Patterns:      rewrite.NewPatternSet(patterns...),
		TopDown:       s.Bool("top-down"),
		Regions:       rewrite.Simplification(slices.Index(levels, s.String("region-simplify"))),
		MaxIterations: s.Int("max-iterations"),
		MaxRewrites:   s.Int("max-num-rewrites"),
		MustConverge:  s.Bool("test-convergence"),
	}
	if own := s.Passes.Rules(); len(own) > 0 {
		driver.First = rewrite.NewPatternSet(own...)
	}
	// To the driver 0 means its default, so a bound of none at all is kept here.
	if driver.MaxRewrites == 0 {
		driver.First, driver.Patterns, driver.NoFolds = nil, nil, true
	}
	run := func(env *pass.Env, op *ir.Op) error {
		if driver.MaxIterations == 0 {
			return nil
		}
		_, err := driver.Run(env.Rewriter, op)
		return err
	}
	// A bound on rewrites is shared by all functions of a module.
	return &pass.Instance{Run: run, Local: driver.MaxRewrites < 0, Rules: driver.Rules}, nil
}

// choosePatterns applies the two options that name patterns, each of which must exist.
func choosePatterns(s pass.Settings) ([]*rewrite.Pattern, error) {
	patterns := rewrite.CanonicalPatterns(s.Dialects)
	known := lists.Map(patterns, func(p *rewrite.Pattern) string { return shortName(p.Name) })
	for _, option := range []string{"disable-patterns", "enable-patterns"} {
		listed := map[string]bool{}
		for _, given := range s.List(option) {
			name := shortName(given)
			if !slices.Contains(known, name) {
				return nil, fmt.Errorf("option '%s' names no pattern '%s'%s", option, given, suggest.Hint(name, known))
			}
			listed[name] = true
		}
		patterns = slices.DeleteFunc(patterns, func(p *rewrite.Pattern) bool {
			return len(listed) > 0 && listed[shortName(p.Name)] == (option == "disable-patterns")
		})
	}
	return patterns, nil
}

// shortName drops the C++ namespaces and template arguments of mlir-opt's name for a pattern.
func shortName(name string) string {
	name, _, _ = strings.Cut(name, "<")
	return name[strings.LastIndexByte(name, ':')+1:]
}

func allFolds(dialects *ir.Registry) []*rewrite.Pattern {
	var folds []*rewrite.Pattern
	for _, d := range dialects.Dialects() {
		for _, def := range d.Ops() {
			folds = append(folds, rewrite.FoldsOf(def)...)
		}
	}
	return folds
}
