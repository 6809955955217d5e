package warp_test

import (
	"testing"

	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
)

func TestAScriptOnOneFunctionKnowsWhatItsCallersPass(t *testing.T) {
	module := testir.Module(t, `module attributes {transform.with_named_sequence} {
  func.func @k(%lane: index, %x: index) -> index attributes {transform.target_tag = "t"} {
    %r = gpu.warp_execute_on_lane_0(%lane)[32] -> (index) { gpu.yield %x : index }
    return %r : index
  }
  func.func @main(%lane: index) -> index {
    %r = call @k(%lane, %lane) : (index, index) -> index
    return %r : index
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %0 = transform.apply_registered_pass "warp-distribute" with options = {"propagate-distribution" = true} to %root
      : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}`)
	pipeline, err := passes.Registry().Parse("transform-interpreter{debug-payload-root-tag=t}")
	if err == nil {
		err = pipeline.Run(t.Context(), module, pass.Config{Shared: &pass.Shared{}})
	}
	if err != nil {
		t.Fatal(err)
	}
	if ir.IsParameter(module.Symbol("k").Body().Last().Operand(0)) {
		t.Error("each lane now returns its own argument, in place of lane 0's")
	}
}
