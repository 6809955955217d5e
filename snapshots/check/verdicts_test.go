package check

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// TestVerdicts compares pairs of modules. In testdata/verdicts.txtar, a file's first line is the verdict with a part of
// its reason. A line that starts with - is only in the module before, and one with + only in that after.
func TestVerdicts(t *testing.T) {
	data, err := os.ReadFile("testdata/verdicts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range txtar.Parse(data).Files {
		t.Run(file.Name, func(t *testing.T) {
			want, text, _ := strings.Cut(string(file.Data), "\n")
			var before, after strings.Builder
			for line := range strings.Lines(text) {
				if line[0] != '+' {
					before.WriteString(strings.TrimPrefix(line, "-"))
				}
				if line[0] != '-' {
					after.WriteString(strings.TrimPrefix(line, "+"))
				}
			}
			was, is := testir.Module(t, before.String()), testir.Module(t, after.String())
			verdict, err := Compare(t.Context(), was, is, Options{})
			kind, reason, _ := strings.Cut(want, ": ")
			if err != nil || string(verdict.Kind) != kind || !strings.Contains(verdict.Reason, reason) {
				t.Fatalf("got %v, %v on %v; want %s", verdict, err, verdict.Input, want)
			}
			if verdict.Kind == Same && verdict.Inputs == 0 {
				t.Error("nothing was run")
			}
		})
	}
}

func TestTwoFunctionsOfSixteenBitsAreComparedOnEveryValue(t *testing.T) {
	const source = `
		func.func @before(%x: i8, %c: i8) -> i8 {
			%r = arith.divui %x, %c : i8
			return %r : i8
		}
		func.func @after(%x: i8, %c: i8) -> i8 {
			%n = math.cttz %c : i8
			%r = arith.shrui %x, %n : i8
			return %r : i8
		}`
	compare := func(admit func([]interp.Value) bool) Verdict {
		module := testir.Module(t, source)
		verdict, err := CompareFunctions(t.Context(), module.Symbol("before"), module.Symbol("after"), admit, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return verdict
	}
	if v := compare(nil); v.Kind != Differs || strings.Join(v.Args, " ") != "1 3" {
		t.Errorf("for any divisor, got %v on %v", v, v.Args)
	}
	powersOfTwo := func(args []interp.Value) bool {
		c, ok := args[1].(ir.IntAttr)
		return ok && c.Value.OnesCount() == 1
	}
	if v := compare(powersOfTwo); v.Kind != Same || !v.Exhaustive || v.Inputs < 8*256 {
		t.Errorf("for powers of two, got %+v", v)
	}
}
