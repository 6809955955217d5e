package engine_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// A rule that is made from a step is right, takes that step itself, and stays with its trace and its forks.
func TestARuleFromAStepDoesWhatTheStepDid(t *testing.T) {
	e := engine.New(engine.Config{Passes: passes.Registry()})
	for name, body := range map[string]string{
		"AddIAddConstant": "%c = arith.constant 3 : i8\n%a = arith.addi %x, %c : i8\n%r = arith.addi %a, %c : i8",
		"FoldSubOfAdd":    "%p = arith.muli %x, %y : i8\n%a = arith.addi %p, %y : i8\n%r = arith.subi %a, %y : i8",
		"a deep match":    "%c = arith.constant -1 : i8\n%n = arith.xori %x, %c : i8\n%r = arith.andi %x, %n : i8",
		"in place":        "%c = arith.constant 3 : i8\n%r = arith.muli %c, %x : i8",
	} {
		source := "func.func @f(%x: i8, %y: i8) -> i8 {\n" + body + "\nreturn %r : i8\n}"
		run, err := e.Record(t.Context(), engine.Input{Source: source, Pipeline: "canonicalize"})
		if err != nil {
			t.Fatal(err)
		}
		rule, err := e.RuleFrom(t.Context(), run, 1)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if verdicts, err := e.CheckRules(t.Context(), rule); err != nil || verdicts[0].Kind != check.Same {
			t.Errorf("%s gives a rule with the verdict %+v, %v:\n%s", name, verdicts, err, rule)
		}
		own, err := e.Record(t.Context(), engine.Input{Source: source, Pipeline: "canonicalize", Rules: rule})
		same := err == nil && snapshots.SameText(run.Trace, own.Trace, run.Trace.Len(), own.Trace.Len())
		if !same || !strings.HasPrefix(own.Trace.Step(1).Name, "My") {
			t.Fatalf("%s gives a rule that does something else, %v:\n%s", name, err, rule)
		}

		var file bytes.Buffer
		if err := own.Trace.Write(&file); err != nil {
			t.Fatal(err)
		}
		stored, err := snapshots.Read(&file, snapshots.DefaultMaxSize)
		if err != nil {
			t.Fatal(err)
		}
		row, _ := stored.Locate(0, stored.Step(1).OpID)
		byHand := &engine.Apply{Line: row.New, Pattern: stored.Step(1).Name}
		fork, _ := e.Fork(engine.RunOf(stored), engine.Change{Step: new(0), Apply: byHand})
		if applied, err := e.Record(t.Context(), fork.Input); err != nil || applied.Trace.Header().Rules != rule {
			t.Errorf("%s: a fork of the stored trace cannot apply the rule: %v", name, err)
		}
	}
}
