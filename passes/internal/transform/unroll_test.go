package transform_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/passes"
)

// The loop swaps its two values, so its result tells the number and the order of its iterations.
const loopToUnroll = `module attributes {transform.with_named_sequence} {
  func.func @f(%from: index, %to: index, %by: index) -> (index, index) {
    %three = arith.constant 3 : index
    %lower = arith.constant LOWER : index
    %upper = arith.constant UPPER : index
    %step = arith.constant STEP : index
    %r:2 = LOOP iter_args(%a = %three, %b = %from) -> (index, index) {
      %scaled = arith.muli %a, %three : index
      %next = arith.addi %scaled, %i : index
      YIELD %b, %next : index, index
    }
    return %r#0, %r#1 : index, index
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match interface{LoopLikeInterface} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loop {factor = FACTOR} : !transform.any_op
    transform.yield
  }
}`

func TestUnrollingKeepsTheIterations(t *testing.T) {
	for _, loop := range []string{
		"scf.for %i = %lower to %upper step %step",
		"scf.for %i = %from to %to step %step",
		"scf.for %i = %from to %to step %by",
		"scf.for unsigned %i = %from to %to step %step",
		"affine.for %i = LOWER to UPPER step STEP",
		"affine.for %i = %from to %to step STEP",
	} {
		for _, c := range []struct{ lower, upper, step, factor int64 }{
			{4, 0, 2, 4}, {4, 3, 1, 4}, {2, 2, 1, 2}, {0, 1, 1, 1}, {0, 3, 1, 3}, {1, 8, 2, 2}, {1, 10, 2, 2},
			{3, 20, 3, 4}, {0, 11, 1, 4},
		} {
			dialect, _, _ := strings.Cut(loop, ".")
			source := strings.NewReplacer(
				"LOWER", fmt.Sprint(c.lower), "UPPER", fmt.Sprint(c.upper), "STEP", fmt.Sprint(c.step),
				"FACTOR", fmt.Sprint(c.factor), "YIELD", dialect+".yield",
			).Replace(strings.Replace(loopToUnroll, "LOOP", loop, 1))
			got := interpret(t, source, "")
			if tooShort := c.upper <= c.lower &&
				strings.HasSuffix(loop, "UPPER step STEP"); tooShort != (got.err != nil) {
				t.Fatalf("%s with %+v: got the error %v", loop, c, got.err)
			}
			args := []interp.Value{interp.Index(c.lower), interp.Index(c.upper), interp.Index(c.step)}
			if before, after := results(t, source, args), results(t, got.output, args); before != after {
				t.Errorf("%s with %+v gave %s, and now gives %s:\n%s", loop, c, before, after, got.output)
			}
		}
	}
}

func TestUnrollingNearTheEndsOfTheRange(t *testing.T) {
	source := strings.NewReplacer("LOWER", "0", "UPPER", "0", "STEP", "0", "FACTOR", "4", "YIELD", "scf.yield").
		Replace(strings.Replace(loopToUnroll, "LOOP", "scf.for %i = %from to %to step %by", 1))
	unrolled := interpret(t, source, "").output
	for _, c := range [][3]int64{
		{0, 5, 1 << 62}, {math.MinInt64, math.MaxInt64, 1 << 61}, {math.MaxInt64 - 7, math.MaxInt64, 2},
		{1, math.MinInt64, 1},
	} {
		args := []interp.Value{interp.Index(c[0]), interp.Index(c[1]), interp.Index(c[2])}
		if before, after := results(t, source, args), results(t, unrolled, args); before != after {
			t.Errorf("from, to and by %v gave %s, and now give %s", c, before, after)
		}
	}
}

func results(t *testing.T, source string, args []interp.Value) string {
	t.Helper()
	file, err := asm.Parse("in.mlir", []byte(source), asm.Config{Registry: passes.Registry().Dialects()})
	if err != nil {
		t.Fatal(err)
	}
	outcome := interp.NewProgram(file.Module).Run(t.Context(), file.Module.Symbol("f"), [][]interp.Value{args},
		interp.Config{})
	if outcome.Stop != nil {
		t.Fatalf("the run stopped: %v\n%s", outcome.Stop, source)
	}
	return fmt.Sprint(outcome.Lanes[0].Results)
}
