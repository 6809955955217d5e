package pass_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// runOnFunctions runs a local pass on a module of the functions @f0 to @f(n-1).
func runOnFunctions(
	ctx context.Context, t *testing.T, n int, config pass.Config, run func(*pass.Env, *ir.Op) error,
) error {
	t.Helper()
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "func.func @f%d() { return }\n", i)
	}
	file, err := asm.Parse("test.mlir", []byte(text.String()), asm.Config{Registry: all.Dialects()})
	if err != nil {
		t.Fatal(err)
	}
	pipeline, err := pass.NewRegistry(all.Dialects(), &pass.Pass{
		Name: "test",
		New:  func(pass.Settings) (*pass.Instance, error) { return &pass.Instance{Run: run, Local: true}, nil },
	}).Parse("test")
	if err != nil {
		t.Fatal(err)
	}
	return pipeline.Run(ctx, file.Module, config)
}

func TestOutputComesInTheOrderOfTheFunctions(t *testing.T) {
	const functions = 200
	var printed, reported, want strings.Builder
	for i := range functions {
		fmt.Fprintf(&want, "f%d\n", i)
	}
	config := pass.Config{Stdout: &printed, Report: func(d *ir.Diagnostic) { fmt.Fprintln(&reported, d.Message) }}
	err := runOnFunctions(t.Context(), t, functions, config, func(env *pass.Env, function *ir.Op) error {
		env.Report(&ir.Diagnostic{Severity: ir.Remark, Message: function.SymbolName()})
		_, err := fmt.Fprintln(env.Stdout, function.SymbolName())
		return err
	})
	if err != nil || printed.String() != want.String() || reported.String() != want.String() {
		t.Errorf("got %v, with the output\n%s\nand the remarks\n%s", err, &printed, &reported)
	}
}

func TestInvalidIRFailsTheRunIfItIsVerified(t *testing.T) {
	eraseReturn := func(env *pass.Env, function *ir.Op) error {
		env.Rewriter.Do(rewrite.Step{Name: "EraseReturn"}, func() { env.Rewriter.Erase(function.Body().Last()) })
		return nil
	}
	if err := runOnFunctions(t.Context(), t, 1, pass.Config{}, eraseReturn); err != nil {
		t.Errorf("unverified: %v", err)
	}
	err := runOnFunctions(t.Context(), t, 1, pass.Config{Verify: all.Dialects()}, eraseReturn)
	if d, ok := errors.AsType[*ir.Diagnostic](err); !ok || d.Line != 1 {
		t.Errorf("verified: got %v, want a diagnostic on line 1", err)
	}
}

func TestCancellingStopsAPassAtItsNextStep(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	steps := 0
	err := runOnFunctions(ctx, t, 1, pass.Config{}, func(env *pass.Env, _ *ir.Op) error {
		for range 10 {
			env.Rewriter.Do(rewrite.Step{Name: "Count"}, func() {
				if steps++; steps == 3 {
					cancel()
				}
			})
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || steps != 3 {
		t.Errorf("got %v after %d steps, want a cancellation after 3", err, steps)
	}
}

func TestCancellingStopsPassesThatTakeNoStep(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runs := 0
	err := runOnFunctions(ctx, t, 10, pass.Config{Serial: true}, func(*pass.Env, *ir.Op) error {
		runs++
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || runs != 1 {
		t.Errorf("got %v after %d functions, want a cancellation after 1", err, runs)
	}
}
