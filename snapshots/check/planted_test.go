package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// plant returns a pattern that makes one change to the op that has the attribute "here".
func plant(change func(rw *rewrite.Rewriter, op *ir.Op)) *pass.Pass {
	pattern := &rewrite.Pattern{Name: "Planted", Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if op.Attr("here") == nil {
			return rw.Decline("it is not marked")
		}
		rw.Modify(op, func() { op.SetAttr("here", nil) })
		change(rw, op)
		return rewrite.Applied
	}}
	return &pass.Pass{Name: "planted", New: func(pass.Settings) (*pass.Instance, error) {
		return &pass.Instance{Run: func(env *pass.Env, module *ir.Op) error {
			for _, op := range slices.Collect(module.PreOrder()) {
				env.Rewriter.Try(pattern, op)
			}
			return nil
		}}, nil
	}}
}

type edit = func(rw *rewrite.Rewriter, op *ir.Op)

func setting(name string, value ir.Attr) edit {
	return func(rw *rewrite.Rewriter, op *ir.Op) { rw.Modify(op, func() { op.SetAttr(name, value) }) }
}

func becoming(name string) edit {
	return func(rw *rewrite.Rewriter, op *ir.Op) {
		rw.Before(op)
		rw.Replace(op, rw.Value(all.Dialects().Op(name), op.Type(), op.Operands()))
	}
}

func forwarding(rw *rewrite.Rewriter, op *ir.Op) { rw.Replace(op, op.Operand(0)) }
func hoisting(rw *rewrite.Rewriter, op *ir.Op)   { rw.MoveBefore(op, op.Parent()) }
func swapping(rw *rewrite.Rewriter, op *ir.Op)   { rw.MoveBefore(op, op.Prev()) }

// Each body is that of a function of these arguments, and gives %r the type.
const plantedFrame = `func.func private @log(i32)
func.func @f(%%x: i32, %%y: i32, %%b: i8, %%c: i1, %%n: index, %%f: f32, %%m: memref<8xi32>, %%v: vector<4xi32>) -> %s {
  %%dead = arith.constant 5 : i32
  %%zero = arith.constant 0 : index
  %%one = arith.constant 1 : index
  %s
  return %%r : %[1]s
}`

func TestPlantedFaultsAreCaughtAtTheirOwnStep(t *testing.T) {
	for _, c := range []struct {
		name, result, body string
		change             edit
		want               string
	}{
		{"a new nsw flag", "i32", `%r = arith.addi %x, %y {here} : i32`,
			setting("overflowFlags", arith.Overflow.Attr(1)), "is poison"},
		{"rounding down instead of towards zero", "i32", `%r = arith.divsi %x, %y {here} : i32`,
			becoming("arith.floordivsi"), "result 0"},
		{"a comparison that is wrong for one number", "i1", `%k = arith.constant 73519 : i32
			%r = arith.cmpi slt, %x, %k {here} : i32`, setting("predicate", ir.IntOf(ir.I64, 3)),
			"was false and is true"},
		{"adding zero to minus zero", "f32", `%k = arith.constant 0.0 : f32
			%r = arith.addf %f, %k {here} : f32`, forwarding, "was 0.0 and is -0.0"},
		{"a maximum that drops NaN", "f32", `%k = arith.constant 1.0 : f32
			%r = arith.maximumf %f, %k {here} : f32`, becoming("arith.maxnumf"), "was nan"},
		{"the wrong extension", "i32", `%r = arith.extsi %b {here} : i8 to i32`, becoming("arith.extui"),
			"was -1 and is 255"},
		{"a division hoisted from an empty loop", "index",
			`%r = scf.for %i = %zero to %n step %one iter_args(%s = %n) -> index {
			%q = arith.divui %one, %n {here} : index
			%t = arith.addi %s, %q : index
			scf.yield %t : index }`, hoisting, "divides by zero"},
		{"a store hoisted from a condition", "i32", `scf.if %c { memref.store %x, %m[%one] {here} : memref<8xi32> }
			%r = arith.addi %x, %y : i32`, hoisting, "%m at offset 1"},
		{"a load moved over a store that may alias", "i32", `memref.store %x, %m[%n] : memref<8xi32>
			%r = memref.load %m[%one] {here} : memref<8xi32>`, swapping, "result 0"},
		{"two calls swapped", "i32", `func.call @log(%x) : (i32) -> ()
			func.call @log(%y) {here} : (i32) -> ()
			%r = arith.addi %x, %y : i32`, swapping, "in event 1"},
		{"a promise that a read is in bounds", "vector<4xi32>",
			`%r = vector.transfer_read %m[%n], %x {here} : memref<8xi32>, vector<4xi32>`,
			setting("in_bounds", ir.Array(ir.True)), "out of the bounds"},
		{"one element of a shuffle", "vector<4xi32>",
			`%r = vector.shuffle %v, %v [3, 2, 1, 0] {here} : vector<4xi32>, vector<4xi32>`,
			setting("mask", ir.DenseInts(ir.I64, []int64{3, 2, 1, 5})), "at [3]"},
		{"the wrong partner in a warp", "i32", `%own = arith.index_cast %n : index to i32
			%k = arith.constant 1 : i32
			%w = arith.constant 4 : i32
			gpu.warp_execute_on_lane_0(%n)[4] { func.call @log(%x) : (i32) -> () }
			%r, %valid = gpu.shuffle xor %own, %k, %w {here} : i32`, setting("mode", gpu.ShuffleModes.Attr(3)),
			"on lane 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			registry := pass.NewRegistry(all.Dialects(), append(passes.Registry().All(), plant(c.change))...)
			trace := traceOf(t, registry, fmt.Sprintf(plantedFrame, c.result, c.body), "cse,planted,canonicalize")
			verdicts := verdictsOn(t, trace, Options{})
			if !slices.ContainsFunc(verdicts, differs) {
				t.Fatalf("no fault is found: %v", verdicts)
			}
			for i, v := range verdicts {
				if planted := trace.Step(i+1).Name == "Planted"; planted != differs(v) || planted &&
					!strings.Contains(v.Reason, c.want) {
					t.Errorf("step %d (%s): %v; only the planted one must differ, with %q", i+1, trace.Step(i+1).Name,
						v, c.want)
				}
			}
		})
	}
}
