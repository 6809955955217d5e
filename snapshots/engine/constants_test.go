package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// counting spells 200 numbers of 32 bits from first on, in hex and as a list.
func counting(first, stride int) (hex, list string) {
	var numbers []string
	for i := range 200 {
		n := first + i*stride
		hex, numbers = hex+fmt.Sprintf("%02X%02X0000", n&255, n>>8), append(numbers, fmt.Sprint(n))
	}
	return hex, "[" + strings.Join(numbers, ", ") + "]"
}

// model has one constant in every spelling, and uses of it that fold.
func model(first int) string {
	hex, list := counting(first, 1)
	filled := strings.NewReplacer("HEX", hex, "LOWER", strings.ToLower(hex), "LIST", list, "TYPE", "tensor<200xi32>")
	return filled.Replace(`func.func @f(%x: TYPE) -> (TYPE, TYPE, i32) attributes {note = "0xHEX"} {
  %early = arith.muli %x, %x : TYPE
  %upper = arith.constant dense<"0xHEX"> : TYPE
  %lower = arith.constant dense<"0xLOWER"> : TYPE
  %list = arith.constant dense<LIST> : TYPE
  %blob = arith.constant dense_resource<weights> : TYPE
  %twice = arith.addi %upper, %lower : TYPE
  %sum = arith.addi %early, %blob : TYPE
  %i = arith.constant 199 : index
  %last = tensor.extract %list[%i] : TYPE
  return %twice, %sum, %last : TYPE, TYPE, i32
}
{-# dialect_resources: { builtin: { weights: "0x04000000HEX" } } #-}
`)
}

func recordModel(t *testing.T, e *Engine, source, pipeline string) Run {
	t.Helper()
	run, err := e.Record(t.Context(), Input{Source: source, Pipeline: pipeline})
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestEveryQuestionWorksOnLargeConstants(t *testing.T) {
	e := New(Config{Passes: passes.Registry()})
	run := recordModel(t, e, model(7), "canonicalize")
	trace, last := run.Trace, run.Trace.Len()
	given, _ := counting(7, 1)
	doubled, _ := counting(14, 2)
	for _, want := range []string{`"0x` + doubled + `"`, `"0x04000000` + given, `note = "0x` + given, "206 : i32"} {
		if !strings.Contains(trace.Text(last), want) {
			t.Errorf("no %.40s… in\n%s", want, trace.FoldedText(last))
		}
	}
	for step := range last + 1 {
		if folded := trace.FoldedText(step); len(folded) > 1500 {
			t.Fatalf("step %d is not folded:\n%s", step, folded)
		}
		whole, err := e.Parse(t.Context(), "", trace.Text(step))
		folded, other := e.Snapshot(t.Context(), trace, step)
		if err != nil || other != nil {
			t.Fatal(err, other)
		}
		if string(asm.Print(whole, asm.PrintOptions{})) != string(asm.Print(folded, asm.PrintOptions{})) {
			t.Errorf("step %d parses to other IR while it is folded", step)
		}
		if verdict, err := e.checker(trace).Step(t.Context(), step); step > 0 && verdict.Kind != check.Same {
			t.Errorf("step %d: %+v, %v", step, verdict, err)
		}
	}

	fork, err := e.Fork(run, Change{Step: new(0), Pipeline: "canonicalize"})
	if err != nil {
		t.Fatal(err)
	}
	for source, same := range map[string]bool{fork.Source: true, model(8): false} {
		other := recordModel(t, e, source, "canonicalize")
		c, err := e.Compare(t.Context(), Side{Trace: trace}, Side{Trace: other.Trace})
		if err != nil || c.Same != same || len(c.Diff) > 3000 {
			t.Errorf("same is %v, with %v and the diff %.3000s", c.Same, err, c.Diff)
		}
	}
	if test, err := e.Test(t.Context(), run, last); err != nil || strings.Contains(test, " KiB #") {
		t.Errorf("the exported test is not whole: %v\n%s", err, test)
	}
	_, err = e.Parse(t.Context(), "", trace.FoldedText(0))
	if err == nil || !strings.Contains(err.Error(), "short form") {
		t.Errorf("text copied from a diff: %v", err)
	}
}

// A snapshot may be far larger than its trace, since ops can repeat a constant.
func TestASnapshotPastTheInputLimitIsNotWrittenOut(t *testing.T) {
	e := New(Config{Passes: passes.Registry(), MaxInput: 10_000})
	hex, _ := counting(0, 1)
	source := `#w = dense<"0x` + hex + `"> : tensor<200xi32>` + "\nfunc.func @f() {\n" +
		strings.Repeat(`  "user.op"() {w = #w} : () -> ()`+"\n", 3) + "  return\n}\n"
	run := recordModel(t, e, source, "cse")
	if _, err := e.Fork(run, Change{}); err != nil {
		t.Fatal(err)
	}
	small := New(Config{Passes: passes.Registry(), MaxInput: len(source)})
	_, forking := small.Fork(run, Change{})
	_, parsing := small.Snapshot(t.Context(), run.Trace, 0)
	for _, err := range []error{forking, parsing} {
		if err == nil || !strings.Contains(err.Error(), "--max-input") {
			t.Errorf("got %v", err)
		}
	}
}
