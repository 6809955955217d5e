package interp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// matmuls are bodies that add the product of %a and %b to %c. T stands for their type, and N for their size.
var matmuls = map[string]string{
	"linalg": "linalg.matmul ins(%a, %b : T, T) outs(%c : T)",
	"loops": `%c0 = arith.constant 0 : index
		%c1 = arith.constant 1 : index
		%n = arith.constant N : index
		scf.for %i = %c0 to %n step %c1 { scf.for %j = %c0 to %n step %c1 { scf.for %k = %c0 to %n step %c1 {
			%x = memref.load %a[%i, %k] : T
			%y = memref.load %b[%k, %j] : T
			%z = memref.load %c[%i, %j] : T
			%p = arith.mulf %x, %y : f32
			%s = arith.addf %z, %p : f32
			memref.store %s, %c[%i, %j] : T
		}}}`,
}

// multiply returns a function that runs one of the matmuls on made-up matrices.
func multiply(t testing.TB, form string, size int, style interp.Style) func() *interp.Outcome {
	t.Helper()
	names := strings.NewReplacer("T", fmt.Sprintf("memref<%dx%[1]dxf32>", size), "N", fmt.Sprint(size))
	module := testir.Module(t, names.Replace("func.func @f(%a: T, %b: T, %c: T) {\n"+matmuls[form]+"\nreturn\n}"))
	var args []interp.Value
	for _, arg := range module.Symbol("f").Body().Args() {
		matrix, _ := interp.World{Style: style}.Value(arg.Type().(*ir.MemRefType), arg.Name, 0)
		args = append(args, matrix)
	}
	program := interp.NewProgram(module)
	return func() *interp.Outcome {
		outcome := program.Run(t.Context(), module.Symbol("f"), [][]interp.Value{args}, interp.Config{})
		if outcome.Stop != nil {
			t.Fatal(outcome.Stop)
		}
		return outcome
	}
}

func TestTheFastPathComputesWhatTheLoopsDo(t *testing.T) {
	// The extremes have NaNs, at which it gives way to the general one.
	for _, style := range [...]interp.Style{interp.Small, interp.Extreme} {
		nest, loops := multiply(t, "linalg", 12, style)(), multiply(t, "loops", 12, style)()
		if difference := loops.Difference(nest); difference != "" {
			t.Error(difference)
		}
		if style == interp.Small && nest.Fuel > loops.Fuel/4 {
			t.Errorf("linalg.matmul takes %d operations, and its loops %d", nest.Fuel, loops.Fuel)
		}
	}
}

func BenchmarkMatmul(b *testing.B) {
	for _, form := range [...]string{"linalg", "loops"} {
		run := multiply(b, form, 128, interp.Small)
		b.Run(form, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
