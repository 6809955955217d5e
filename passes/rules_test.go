package passes_test

import (
	"flag"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
)

var inputs = flag.String("inputs", "../internal/departure/testdata/*.mlir", "the files to offer to every rule")

const everyRule = "canonicalize,cse,sccp,sroa,mem2reg,loop-invariant-code-motion,affine-loop-invariant-code-motion," +
	"loop-invariant-subset-hoisting,warp-distribute{hoist-uniform distribute-transfer-write propagate-distribution " +
	"rewrite-warp-ops-to-scf-if}"

// A user may ask about any op, and apply any rule that matches it, in an order that no driver would take.
func TestEveryRuleAnswersForEveryOp(t *testing.T) {
	pipeline, err := passes.Registry().Parse(everyRule)
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(*inputs)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", *inputs)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := asm.Parse(path, text, asm.Config{Registry: passes.Registry().Dialects(), AllowUnregistered: true})
		if err != nil {
			t.Log(err)
			continue
		}
		for position := range slices.Collect(file.Module.PreOrder()) {
			offerToAll(t, path, pipeline, file.Module, position)
		}
	}
}

// offerToAll tries each rule on a copy of the op at a position in a module.
func offerToAll(t *testing.T, path string, pipeline *pass.Pipeline, module *ir.Op, position int) {
	var ops []*ir.Op
	copyModule := func() { ops = slices.Collect(module.Clone(nil).PreOrder()) }
	copyModule()
	name, rule := ops[position].Name(), &rewrite.Pattern{}
	defer func() {
		if reason := recover(); reason != nil {
			t.Errorf("%s: %s panics on %s: %v\n%s", path, rule.Name, name, reason, debug.Stack())
		}
	}()
	rw := rewrite.New(t.Context(), rewrite.Options{Explain: true})
	for _, stage := range pipeline.Stages {
		for i := range stage.RulesFor(ops[position]) {
			rule = stage.RulesFor(ops[position])[i]
			result := rw.Try(rule, ops[position])
			if !result.OK() {
				if result.Reason() == "" {
					t.Errorf("%s: %s gives no reason for %s", path, rule.Name, name)
				}
				continue
			}
			if err := ir.Verify(ops[0], passes.Registry().Dialects()); err != nil {
				t.Errorf("%s: %s on %s leaves invalid IR: %v", path, rule.Name, name, err)
			}
			copyModule()
		}
	}
}
