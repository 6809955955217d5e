package interp_test

import (
	"context"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// frame makes a module of the body of a function from %x to %y, both i8.
func frame(body string) string {
	return "func.func @f(%x: i8) -> i8 {\n%one = arith.constant 1 : i8\n" + body + "\nreturn %y : i8\n}\n" +
		"func.func private @outside(i8)"
}

func run(t *testing.T, body string, x int64) *interp.Outcome {
	t.Helper()
	module, args := testir.Module(t, frame(body)), [][]interp.Value{{ir.IntOf(ir.I8, x)}}
	return interp.NewProgram(module).Run(t.Context(), module.Symbol("f"), args,
		interp.Config{Fuel: 1000, World: &interp.World{}})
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

// costly has the bodies of functions that never end, or would fill any memory.
var costly = map[string]string{
	"a loop": "cf.br ^again\n^again:\ncf.br ^again\n^never:",
	"wide divisions": `%x = arith.constant -1 : i16000
		%y = arith.constant 12345678901234567890123 : i16000
		cf.br ^again
		^again:
		%q = arith.divui %x, %y : i16000
		cf.br ^again
		^never:`,
	"a large tensor of cosines": `%x = arith.constant dense<1.5> : tensor<1000000xf64>
		%y = math.cos %x : tensor<1000000xf64>
		"test.use"(%y) : (tensor<1000000xf64>) -> ()`,
	"allocations": `%x = arith.constant 1 : i32
		cf.br ^again
		^again:
		%m = memref.alloc() : memref<i32>
		memref.store %x, %m[] : memref<i32>
		cf.br ^again
		^never:`,
	"printing": "cf.br ^again\n^again:\nvector.print str \"again\"\ncf.br ^again\n^never:",
	"values that calls keep": `%x = arith.constant 1.0 : f32
		%v = vector.broadcast %x : f32 to vector<1000xf32>
		func.call @f() : () -> ()`,
}

// countdown is a context that ends when it has been asked so often.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestARunLooksAtItsContextOften(t *testing.T) {
	for name, body := range costly {
		module := testir.Module(t, "func.func @f() {\n"+body+"\nreturn\n}")
		ctx := &countdown{Context: t.Context(), left: 3}
		o := interp.NewProgram(module).Run(ctx, module.Symbol("f"), [][]interp.Value{nil}, interp.Config{})
		if !o.Stopped(interp.Exhausted) || ctx.left >= 0 || o.Fuel > 3_000_000 {
			t.Errorf("%s: got %v after %d operations", name, o.Stop, o.Fuel)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for _, name := range [...]string{"a large tensor of cosines", "allocations", "printing", "values that calls keep"} {
		module := testir.Module(t, "func.func @f() {\n"+costly[name]+"\nreturn\n}")
		o := interp.NewProgram(module).Run(t.Context(), module.Symbol("f"), [][]interp.Value{nil},
			interp.Config{Memory: 10_000})
		if !o.Stopped(interp.Exhausted) || !strings.Contains(o.Stop.Reason, "10000 elements") {
			t.Errorf("%s: got %v", name, o.Stop)
		}
	}
}

func TestNothingIsMadeUpWithoutAWorld(t *testing.T) {
	for body, want := range map[string]string{
		calling:                                  "@outside has no body",
		`%y = "test.some"() : () -> i8`:          "what it does is not known",
		`"test.use"(%x) : (i8) -> ()` + wrapping: "",
	} {
		module := testir.Module(t, frame(body))
		o := interp.NewProgram(module).Run(t.Context(), module.Symbol("f"), [][]interp.Value{{ir.IntOf(ir.I8, 1)}},
			interp.Config{})
		if (o.Stop == nil) != (want == "") || o.Stop != nil && !strings.Contains(o.Stop.Reason, want) {
			t.Errorf("%s: got %v, want %q", body, o.Stop, want)
		}
	}
}
