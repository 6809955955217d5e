package interp_test

import (
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// run runs the body of a function from %x to %y, both i8.
func run(t *testing.T, body string, x int64) *interp.Outcome {
	t.Helper()
	text := "func.func @f(%x: i8) -> i8 {\n%one = arith.constant 1 : i8\n" + body + "\nreturn %y : i8\n}\nfunc.func private @outside(i8)"
	file, err := asm.Parse("test.mlir", []byte(text), asm.Config{Registry: all.Dialects()})
	if err != nil {
		t.Fatal(err)
	}
	args := [][]interp.Value{{ir.IntOf(ir.I8, x)}}
	return interp.NewProgram(file.Module).Run(t.Context(), file.Module.Body().First(), args, interp.Config{Fuel: 1000})
}

const (
	wrapping   = "%y = arith.addi %x, %one : i8"
	poisonous  = "%y = arith.addi %x, %one overflow<nsw> : i8"
	reciprocal = "%y = arith.divui %one, %x : i8"
	calling    = "func.call @outside(%x) : (i8) -> ()\n" + wrapping
)

func TestOverflowWrapsOrGivesPoison(t *testing.T) {
	for body, want := range map[string]string{wrapping: "-128", poisonous: "poison"} {
		if outcome := run(t, body, 127); outcome.Stop != nil || interp.Format(outcome.Lanes[0].Results[0]) != want {
			t.Errorf("%s: got %+v, want %s", body, outcome, want)
		}
	}
}

func TestARunSaysWhyItStopped(t *testing.T) {
	for body, want := range map[string]interp.StopKind{
		reciprocal: interp.Undefined,
		"%no = arith.constant false\ncf.assert %no, \"no\"\n" + wrapping: interp.Aborted,
		"cf.br ^again\n^again:\ncf.br ^again\n^never:\n" + wrapping:      interp.Exhausted,
	} {
		if stop := run(t, body, 0).Stop; stop == nil || stop.Kind != want {
			t.Errorf("%s: got %v, want a stop of kind %d", body, stop, want)
		}
	}
}

func TestARewriteMayOnlyRefine(t *testing.T) {
	for _, c := range []struct {
		before, after string
		x             int64
		differs       bool
	}{
		{poisonous, wrapping, 127, false},
		{wrapping, poisonous, 127, true},
		{wrapping, poisonous, 1, false},
		{wrapping, reciprocal, 0, true},
		{calling, calling, 0, false},
		{calling, wrapping, 0, true},
	} {
		if difference := run(t, c.before, c.x).Difference(run(t, c.after, c.x)); (difference != "") != c.differs {
			t.Errorf("from %q to %q on %d, the difference is %q", c.before, c.after, c.x, difference)
		}
	}
}
