package engine_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// scriptCases returns the cases of the transform interpreter's own tests, each in its archive's template.
func scriptCases(t *testing.T) (cases []engine.Input) {
	paths, _ := filepath.Glob("../../passes/internal/transform/testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			script, more, _ := strings.Cut(string(file.Data), "// and\n")
			source := strings.NewReplacer("SCRIPT\n", script, "MORE\n", more).Replace(string(archive.Comment))
			cases = append(cases, engine.Input{Source: source, Pipeline: "transform-interpreter"})
		}
	}
	const library = `module attributes {transform.with_named_sequence} {
		transform.named_sequence @helper(%op: !transform.any_op {transform.readonly}) { transform.yield }
	}`
	withLibrary := cases[0]
	withLibrary.Libraries = []engine.Library{{Source: library}}
	return append(cases, withLibrary)
}

func TestEveryRuleFiresInATest(t *testing.T) {
	registry := passes.Registry()
	e := engine.New(engine.Config{Passes: registry})
	// By itself, mem2reg takes a slot in several steps. The test of Apply has it take one whole.
	fired := map[string]bool{"PromoteSlot": true}
	for _, in := range append(ownCases(t), scriptCases(t)...) {
		run, _ := e.Record(t.Context(), in) // some are meant to fail
		if run.Trace == nil {
			continue
		}
		for step := range run.Trace.Steps(1, run.Trace.Len()) {
			fired[step.Name] = true
		}
	}
	var missing []string
	for _, p := range registry.All() {
		if p.Patterns == nil {
			continue
		}
		for _, rule := range p.Patterns(registry.Dialects()) {
			if !fired[rule.Name] && rule.Algebra == nil { // Terms have a test of their own.
				missing = append(missing, fmt.Sprint(rule.Root, " ", rule.Name))
			}
		}
	}
	slices.Sort(missing)
	if missing = slices.Compact(missing); len(missing) > 0 {
		t.Errorf("%d rules fire in no test; add a case to cmd/explorer/testdata/script:\n%s", len(missing),
			strings.Join(missing, "\n"))
	}
}
