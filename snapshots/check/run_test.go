package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
)

const warpSum = `func.func @sum(%lane: index, %all: vector<4xi32>) -> i32 {
  %total = gpu.warp_execute_on_lane_0(%lane)[2] -> (i32) {
    %r = vector.reduction <add>, %all : vector<4xi32> into i32
    gpu.yield %r : i32
  }
  return %total : i32
}`

func TestRunKeepsTheWarpOfTheInput(t *testing.T) {
	trace := traceOf(t, passes.Registry(), warpSum,
		"func.func(warp-distribute{propagate-distribution},warp-distribute{rewrite-warp-ops-to-scf-if})")
	runner := NewRunner(testir.Module(t, trace.Text(trace.Len())), testir.Module(t, trace.Text(0)), "")
	functions := runner.Functions()
	if len(functions) != 1 || functions[0].Lanes != 2 || len(functions[0].Params) != 1 {
		t.Fatalf("got %v; want one function of one parameter on two lanes", functions)
	}
	execution, err := runner.Watch(t.Context(), Call{Function: "sum", Args: []string{functions[0].Params[0].Example}})
	if err != nil || !slices.Equal(execution.Results, []string{"10 : i32"}) {
		t.Fatalf("got %+v, %v; want 10 on every lane", execution, err)
	}
	if !slices.ContainsFunc(execution.Values, func(v Value) bool { return slices.Equal(v.Lanes, []string{"3", "7"}) }) {
		t.Errorf("no value has the lanes' partial sums: %v", execution.Values)
	}
}

func TestACancelledStepLeavesNoFalseVerdict(t *testing.T) {
	checker := New(traceOf(t, passes.Registry(), warpSum, "func.func(warp-distribute{propagate-distribution})"),
		all.Dialects(), Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if v, err := checker.Step(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v after cancelling", v, err)
	}
	if v, err := checker.Step(t.Context(), 1); err != nil || v.Kind != Same || v.Inputs == 0 {
		t.Errorf("got %v, %v on the next try", v, err)
	}
}

// BenchmarkStep shows that a step costs its function, and not the module.
func BenchmarkStep(b *testing.B) {
	for _, functions := range []int{20, 2000} {
		var source strings.Builder
		for i := range functions {
			source.WriteString(randomFunction(fmt.Sprint("f", i), uint64(i%20)))
		}
		trace := traceOf(b, passes.Registry(), source.String(), "canonicalize")
		b.Run(fmt.Sprint(functions, " functions"), func(b *testing.B) {
			checker := New(trace, all.Dialects(), Options{})
			for n := 0; b.Loop(); n++ {
				if _, err := checker.Step(b.Context(), n%trace.Len()+1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestALargeModuleIsBisectedOnlyWhereItDiffers(t *testing.T) {
	var source strings.Builder
	const functions, additions, faulty = 60, 20, 37
	for f := range functions {
		fmt.Fprintf(&source, "func.func @f%d(%%v0: i32) -> i32 {\n", f)
		for i := range additions {
			added := 0 // The pass drops every addition, which is right for this.
			if f == faulty && i == 13 {
				added = 5
			}
			fmt.Fprintf(&source, "%%k%d = arith.constant %d : i32\n", i, added)
			fmt.Fprintf(&source, "%%v%d = arith.addi %%v%d, %%k%[2]d {here} : i32\n", i+1, i)
		}
		fmt.Fprintf(&source, "return %%v%d : i32\n}\n", additions)
	}
	registry := pass.NewRegistry(all.Dialects(), plant(forwarding))
	trace := traceOf(t, registry, source.String(), "planted")
	oneByOne := verdictsOn(t, trace, Options{})
	err := New(trace, all.Dialects(), Options{}).All(t.Context(), func(n int, v Verdict) error {
		f, atFault := (n-1)/additions, n == faulty*additions+14
		if differs(v) != atFault || v.String() != oneByOne[n-1].String() {
			t.Errorf("step %d: %v; asked by itself, %v", n, v, oneByOne[n-1])
		}
		if f != faulty && *v.Together != (Steps{f*additions + 1, (f + 1) * additions}) || atFault && v.Together != nil {
			t.Errorf("step %d was checked together with %v", n, v.Together)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	if v := verdictsOn(t, trace, Options{Each: true, Inputs: 1})[0]; v.Together != nil {
		t.Errorf("with Each, the first step is %v", v)
	}
}

func TestAWitnessCanBeRunAgain(t *testing.T) {
	const source = `func.func private @outside() -> i32
		func.func @f(%a: memref<i32>, %b: memref<i32>) -> i32 {
			%x = call @outside() : () -> i32
			memref.store %x, %b[] : memref<i32>
			%r = memref.load %a[] {here} : memref<i32>
			return %r : i32
		}`
	trace := traceOf(t, pass.NewRegistry(all.Dialects(), plant(swapping)), source, "planted")
	v := verdictsOn(t, trace, Options{Seed: 3})[0]
	for step, want := range [...][]string{v.Before, v.After} {
		runner := NewRunner(testir.Module(t, trace.Text(step)), testir.Module(t, source), source)
		execution, err := runner.Watch(t.Context(), Call{Function: v.Function, Args: v.Args, World: v.World})
		if err != nil || !differs(v) || !slices.Equal(execution.Outcome, want) {
			t.Errorf("%v: snapshot %d gives %+v, %v; want %v", v, step, execution, err, want)
		}
	}
}

func TestAForkOfAnyStepKeepsItsWarp(t *testing.T) {
	const source = `func.func @double(%n: index, %lane: index, %m: memref<4xi32>) {
		%pad = arith.constant 0 : i32
		gpu.warp_execute_on_lane_0(%lane)[4] {
			%zero = arith.constant 0 : index
			%v = vector.transfer_read %m[%zero], %pad {in_bounds = [true]} : memref<4xi32>, vector<4xi32>
			%w = arith.addi %v, %v : vector<4xi32>
			vector.transfer_write %w, %m[%zero] {in_bounds = [true]} : vector<4xi32>, memref<4xi32>
		}
		return
	}`
	const pipeline = "func.func(warp-distribute{hoist-uniform distribute-transfer-write " +
		"propagate-distribution}),canonicalize"
	trace := traceOf(t, passes.Registry(), source, pipeline)
	for step := range trace.Len() + 1 {
		fork := trace.Text(step) + WarpNote(trace, all.Dialects())
		call := Call{Function: "double", Args: []string{"0", "[1, 2, 3, 4]"}}
		execution, err := NewRunner(testir.Module(t, fork), nil, fork).Watch(t.Context(), call)
		if err != nil || !slices.Equal(execution.Outcome, []string{"writes %m {0: 2, 1: 4, 2: 6, 3: 8}"}) {
			t.Errorf("step %d gives %+v, %v", step, execution, err)
		}
	}
}
