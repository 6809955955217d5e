package pass_test

import (
	"context"
	"fmt"
	"log"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// stripAssertions is a pass with one rule.
func stripAssertions() *pass.Pass {
	rule := &rewrite.Pattern{
		Name:    "StripAssertion",
		Summary: "A release build does not check its assertions.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			if op.Name() != "cf.assert" {
				return rw.Decline("it is not an assertion")
			}
			return rw.Erase(op)
		},
	}
	run := func(env *pass.Env, root *ir.Op) error {
		for op := range root.PostOrder() {
			env.Rewriter.Try(rule, op)
		}
		return nil
	}
	rules := func(*ir.Op) []*rewrite.Pattern { return []*rewrite.Pattern{rule} }
	return &pass.Pass{
		Name:    "strip-assertions",
		Summary: "Removes every assertion.",
		New: func(pass.Settings) (*pass.Instance, error) {
			return &pass.Instance{Run: run, Rules: rules, Local: true}, nil
		},
	}
}

// A pass of one's own runs beside the built-in ones, and can say why it left an op.
func Example() {
	builtIn := passes.Registry()
	registry := pass.NewRegistry(builtIn.Dialects(), append(builtIn.All(), stripAssertions())...)
	pipeline, err := registry.Parse("strip-assertions,canonicalize")
	if err != nil {
		log.Fatal(err)
	}
	file, err := asm.Parse("divide.mlir", []byte(`
		func.func @divide(%a: i32, %b: i32) -> i32 {
		  %zero = arith.constant 0 : i32
		  %safe = arith.cmpi ne, %b, %zero : i32
		  cf.assert %safe, "division by zero"
		  %quotient = arith.divui %a, %b : i32
		  return %quotient : i32
		}`), asm.Config{Registry: registry.Dialects()})
	if err != nil {
		log.Fatal(err)
	}
	ctx, division := context.Background(), file.OpAt(6)
	if err := pipeline.Run(ctx, file.Module, pass.Config{Verify: registry.Dialects()}); err != nil {
		log.Fatal(err)
	}
	attempts, err := pipeline.Explain(ctx, division)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s\n%s", attempts[0].Name, attempts[0].Reason, asm.Print(file, asm.PrintOptions{}))
	// Output:
	// StripAssertion: it is not an assertion
	// module {
	//   func.func @divide(%arg0: i32, %arg1: i32) -> i32 {
	//     %0 = arith.divui %arg0, %arg1 : i32
	//     return %0 : i32
	//   }
	// }
}
