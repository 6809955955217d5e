package arith_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// randomFunction returns straight-line code on two i3 values, which are few enough to try them all.
func randomFunction(r *rand.Rand) string {
	var body strings.Builder
	values := []string{"%a", "%b"}
	define := func(format string, args ...any) string {
		name := fmt.Sprintf("%%v%d", body.Len())
		fmt.Fprintf(&body, "%s = %s\n", name, fmt.Sprintf(format, args...))
		return name
	}
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	operand := func() string {
		if r.IntN(3) == 0 {
			return define("arith.constant %d : i3", r.IntN(8)-4)
		}
		return values[len(values)-1-r.IntN(len(values))*r.IntN(2)]
	}
	for range 4 {
		x, y := operand(), operand()
		flags := pick("", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>")
		var v string
		switch r.IntN(8) {
		case 0, 1, 2, 3:
			v = define("arith.%s %s, %s %s : i3", pick("addi", "addi", "subi", "subi", "muli", "shli"), x, y, flags)
		case 4:
			v = define("arith.%s %s, %s : i3",
				pick("andi", "ori", "xori", "maxsi", "minui", "shrsi", "divsi", "divui", "remsi", "ceildivsi"), x, y)
		case 5:
			test := define("arith.cmpi %s, %s, %s : i3", pick("eq", "ne", "slt", "uge"), x, y)
			v = define("arith.select %s, %s, %s : i3", test, operand(), operand())
		case 6:
			wide := define("arith.%s %s : i3 to i9", pick("extsi", "extui"), x)
			wide = define("arith.shrsi %s, %s : i9", wide, define("arith.constant %s : i9", pick("0", "4")))
			v = define("arith.trunci %s %s : i5 to i3", define("arith.trunci %s %s : i9 to i5", wide, pick("", flags)),
				flags)
		default:
			float := define("arith.%s %s : i3 to f32", pick("sitofp", "uitofp"), x)
			bound := define("arith.constant %.1f : f32", float64(r.IntN(29)-12)/2)
			test := define("arith.cmpf %s, %s, %s : f32", pick("oeq", "one", "olt", "ule", "ogt", "uge", "ord"), float,
				bound)
			v = define("arith.extui %s : i1 to i3", test)
		}
		values = append(values, v)
	}
	return fmt.Sprintf("func.func @f(%%a: i3, %%b: i3) -> i3 {\n%sreturn %s : i3\n}", &body, values[len(values)-1])
}

// evaluate returns the function's result, which may be poison, or nil if its behaviour is undefined.
func evaluate(function *ir.Op, a, b int) ir.Attr {
	body := function.Body()
	known := map[*ir.Value]ir.Attr{body.Arg(0): ir.IntOf(ir.Int(3), int64(a)), body.Arg(1): ir.IntOf(ir.Int(3),
		int64(b))}
	for op := body.First(); op != body.Last(); op = op.Next() {
		var in []ir.Attr
		for _, v := range op.Operands() {
			in = append(in, known[v])
		}
		out, fault := ir.ConstantOf(op.Result(0)), (*scalar.Fault)(nil)
		switch {
		case op.Is(arith.Select):
			out = in[1+slices.Index([]ir.Attr{ir.True, ir.False}, in[0])]
		case out == nil:
			out, fault = scalar.Eval(op, 0, in)
		}
		if fault != nil && fault.Undefined {
			return nil
		}
		known[op.Result(0)] = out
	}
	return known[body.Last().Operand(0)]
}

// refinement checks after each step that the function is valid, and gives what it gave unless that was poison or
// undefined.
type refinement struct {
	rewrite.Deaf
	module  *ir.Op
	step    string
	results [64]ir.Attr
	applied map[string]bool
}

func (c *refinement) StepBegan(step *rewrite.Step) { c.step = step.Name }

func (c *refinement) StepEnded(result rewrite.Result) error {
	if !result.OK() {
		if result.Reason() == "" {
			return fmt.Errorf("%s declines without a reason", c.step)
		}
		return nil
	}
	c.applied[c.step] = true
	if err := ir.Verify(c.module, all.Dialects()); err != nil {
		return fmt.Errorf("after %s: %w", c.step, err)
	}
	for i, before := range c.results {
		after := evaluate(c.module.Body().First(), i/8, i%8)
		if before != nil && after != before && (!ub.IsPoison(before) || after == nil) {
			return fmt.Errorf("%s turns f(%d, %d) from %v into %v", c.step, i/8, i%8, before, after)
		}
		c.results[i] = after
	}
	return nil
}

func TestEveryStepRefinesRandomArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	driver := rewrite.Greedy{
		Patterns: rewrite.NewPatternSet(rewrite.CanonicalPatterns(all.Dialects())...), TopDown: true,
	}
	applied := map[string]bool{}
	for range 1500 {
		text := randomFunction(r)
		file, err := asm.Parse("random.mlir", []byte(text), asm.Config{Registry: all.Dialects()})
		if err != nil {
			t.Fatal(err)
		}
		check := &refinement{module: file.Module, applied: applied}
		rw := rewrite.New(t.Context(), rewrite.Options{Explain: true})
		rw.Listen(check)
		if err := rw.Run(func() error {
			rw.Do(rewrite.Step{Name: "Input"}, func() {})
			_, err := driver.Run(rw, check.module)
			return err
		}); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
	}
	if len(applied) < 25 {
		t.Errorf("only %d rules were exercised", len(applied))
	}
}
