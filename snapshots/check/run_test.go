package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/passes"
)

const warpSum = `func.func @sum(%lane: index, %all: vector<4xi32>) -> i32 {
  %total = gpu.warp_execute_on_lane_0(%lane)[2] -> (i32) {
    %r = vector.reduction <add>, %all : vector<4xi32> into i32
    gpu.yield %r : i32
  }
  return %total : i32
}`

func TestRunKeepsTheWarpOfTheInput(t *testing.T) {
	trace := traceOf(t, passes.Registry(), warpSum, "func.func(warp-distribute{propagate-distribution},warp-distribute{rewrite-warp-ops-to-scf-if})")
	runner := NewRunner(parsed(t, trace.Text(trace.Len())), parsed(t, trace.Text(0)), "")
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
	checker := New(traceOf(t, passes.Registry(), warpSum, "func.func(warp-distribute{propagate-distribution})"), all.Dialects(), Options{})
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
