package lanes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/external/testcompiler"
)

// A kernel's vectors outside lane 0's regions all have one whole shape, and owner says who holds an element of it.
type kernel struct {
	name, source string
	whole        []int64
	owner        func(element int64) int
}

var kernels = []kernel{
	{"two dimensions", `func.func @f(%id: index, %in: memref<?x32xf32>, %out: memref<8x32xf32>, %k: f32, %row: index) {
  %z = arith.constant 0 : index
  gpu.warp_execute_on_lane_0(%id)[32] {
    %v = vector.transfer_read %in[%row, %z], %k {in_bounds = [true, true]} : memref<?x32xf32>, vector<8x32xf32>
    %ks = vector.broadcast %k : f32 to vector<8x32xf32>
    %d = arith.subf %v, %ks : vector<8x32xf32>
    vector.transfer_write %d, %out[%z, %z] {in_bounds = [true, true]} : vector<8x32xf32>, memref<8x32xf32>
  }
  return
}`, []int64{8, 32}, func(e int64) int { return int(e / 8) }},
	{"gathered arguments", `func.func @f(%id: index, %mine: vector<4xf32>) -> vector<4xf32> {
  %n = arith.negf %mine : vector<4xf32>
  %r = gpu.warp_execute_on_lane_0(%id)[16] args(%n : vector<4xf32>) -> (vector<4xf32>) {
  ^bb0(%all: vector<64xf32>):
    %s = math.sqrt %all : vector<64xf32>
    gpu.yield %s : vector<64xf32>
  }
  return %r : vector<4xf32>
}`, []int64{64}, func(e int64) int { return int(e / 4) }},
	{"an op that stays", `func.func @f(%in: memref<2x64xf32>, %out: memref<64x2xf32>, %k: f32) {
  %z = arith.constant 0 : index
  %id = gpu.lane_id
  gpu.warp_execute_on_lane_0(%id)[32] {
    %v = vector.transfer_read %in[%z, %z], %k {in_bounds = [true, true]} : memref<2x64xf32>, vector<2x64xf32>
    %t = vector.transpose %v, [1, 0] : vector<2x64xf32> to vector<64x2xf32>
    %m = arith.mulf %t, %t : vector<64x2xf32>
    vector.transfer_write %m, %out[%z, %z] {in_bounds = [true, true]} : vector<64x2xf32>, memref<64x2xf32>
  }
  return
}`, []int64{64, 2}, func(e int64) int { return int(e / 4) }},
	{"a loop", `func.func @f(%id: index, %in: memref<?xf32>, %n: index, %k: f32) -> vector<2xf32> {
  %z = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %r = gpu.warp_execute_on_lane_0(%id)[32] -> (vector<2xf32>) {
    %start = vector.broadcast %k : f32 to vector<64xf32>
    %sum = scf.for %i = %z to %n step %c64 iter_args(%acc = %start) -> vector<64xf32> {
      %v = vector.transfer_read %in[%i], %k {in_bounds = [true]} : memref<?xf32>, vector<64xf32>
      %a = arith.addf %acc, %v : vector<64xf32>
      scf.yield %a : vector<64xf32>
    }
    gpu.yield %sum : vector<64xf32>
  }
  return %r : vector<2xf32>
}`, []int64{64}, func(e int64) int { return int(e / 2) }},
}

const (
	distribute = "func.func(test-vector-warp-distribute{hoist-uniform distribute-transfer-write " +
		"propagate-distribution})"
	lower = "func.func(test-vector-warp-distribute{rewrite-warp-ops-to-scf-if})"
)

func record(t *testing.T, e *engine.Engine, in engine.Input) *snapshots.Trace {
	t.Helper()
	run, err := e.Record(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return run.Trace
}

func describe(t *testing.T, e *engine.Engine, r Request) Lanes {
	t.Helper()
	r.Dialects = e.Dialects()
	r.Parse = func(trace *snapshots.Trace, step int) (*ir.Op, error) {
		file, err := e.UnverifiedSnapshot(t.Context(), trace, step)
		if err != nil {
			return nil, err
		}
		return file.Module, nil
	}
	found, err := Describe(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// checkStep selects each line of a snapshot that has a vector which is still used, and then none.
func (k kernel) checkStep(
	t *testing.T, e *engine.Engine, step int, trace *snapshots.Trace, ancestors ...*snapshots.Trace,
) {
	t.Helper()
	rows, _ := trace.Rows(step, 0, 1000)
	text, inRegion := trace.Text(step), 0
	r := Request{Trace: trace, From: max(step-1, 0), To: step, Ancestors: ancestors}
	for _, row := range rows {
		if row.Depth <= inRegion {
			inRegion = 0
		}
		if row.Flags&snapshots.Head != 0 && strings.Contains(row.Text, "vector<") {
			r.Op = row.Op
			for _, h := range describe(t, e, r).After {
				unused := strings.Count(text, h.Value) < 2 || strings.Contains(h.Value, "#")
				if problem := k.fault(h, inRegion > 0); problem != "" && !unused && len(h.Part) > 0 {
					t.Fatalf("after step %d, %s %s:\n%s", step, h.Value, problem, text)
				}
			}
		}
		if strings.Contains(row.Text, "gpu.warp_execute") || strings.Contains(row.Text, "scf.if") {
			inRegion = row.Depth
		}
	}
	r.Op = 0
	if found := describe(t, e, r); found.Size == 0 || len(found.Before)+len(found.After) == 0 {
		t.Errorf("step %d shows nothing", step)
	}
}

func (k kernel) fault(h Holding, inRegion bool) string {
	if h.Spread == LaneZero && len(h.Whole) > 0 && h.Whole[0]*h.Whole[len(h.Whole)-1] >= 64 {
		return "" // a write in a region takes the whole vector
	}
	if inRegion || h.Spread != Distributed || !slices.Equal(h.Whole, k.whole) {
		return fmt.Sprint("is ", h.Spread, h.Whole)
	}
	count := int64(1)
	for _, size := range k.whole {
		count *= size
	}
	for element := range count {
		if owners, _ := h.Owners(element); !slices.Equal(owners, []int{k.owner(element)}) {
			return fmt.Sprint("has element ", element, " on lanes ", owners)
		}
	}
	return ""
}

func TestEveryStepAndItsFork(t *testing.T) {
	e := engine.New(engine.Config{Passes: passes.Registry()})
	for _, k := range kernels {
		for _, pipeline := range []string{distribute + "," + lower, lower} {
			t.Run(k.name, func(t *testing.T) {
				trace := record(t, e, engine.Input{Source: k.source, Pipeline: pipeline})
				for step := range trace.Len() + 1 {
					k.checkStep(t, e, step, trace)
					k.checkStep(t, e, 0, record(t, e, engine.Input{Source: trace.Text(step)}), trace)
				}
			})
		}
	}
}

func TestAForkWithoutItsParent(t *testing.T) {
	e, k := engine.New(engine.Config{Passes: passes.Registry()}), kernels[0]
	in := engine.Input{Source: k.source, Pipeline: distribute}
	fork, err := e.Fork(engine.Run{Input: in, Trace: record(t, e, in)}, engine.Change{})
	if err != nil {
		t.Fatal(err)
	}
	k.checkStep(t, e, 0, record(t, e, fork.Input))
}

func TestEveryStepOfMLIROpt(t *testing.T) {
	compiler, err := external.NewCompiler(testcompiler.MLIROpt(t), external.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e := engine.New(engine.Config{Passes: passes.Registry(), Compilers: []*external.Compiler{compiler}})
	for _, k := range kernels {
		t.Run(k.name, func(t *testing.T) {
			pipeline := "builtin.module(" + distribute + ",canonicalize)"
			trace := record(t, e, engine.Input{Source: k.source, Pipeline: pipeline, Compiler: compiler.Name()})
			for step := range trace.Len() + 1 {
				k.checkStep(t, e, step, trace)
			}
		})
	}
}

func TestAReductionEndsUniform(t *testing.T) {
	e := engine.New(engine.Config{Passes: passes.Registry()})
	trace := record(t, e, engine.Input{Pipeline: "warp-distribute", Source: `
func.func @f(%id: index, %in: memref<16xf32>, %k: f32) -> f32 {
  %z = arith.constant 0 : index
  %r = gpu.warp_execute_on_lane_0(%id)[8] -> (f32) {
    %v = vector.transfer_read %in[%z], %k {in_bounds = [true]} : memref<16xf32>, vector<16xf32>
    %s = vector.reduction <add>, %v : vector<16xf32> into f32
    gpu.yield %s : f32
  }
  return %r : f32
}`})
	rows, _ := trace.Search(trace.Len(), "arith.addf", 10)
	var spreads []Spread
	for _, row := range rows {
		found := describe(t, e, Request{Trace: trace, From: trace.Len(), To: trace.Len(), Op: row.Op})
		spreads = append(spreads, found.After[0].Spread)
		if want := []int64{1, 2, 4}[:len(spreads)]; !slices.Equal(found.Shuffles, want) {
			t.Errorf("%s comes of the shuffles %v", row.Text, found.Shuffles)
		}
	}
	if want := []Spread{PerLane, PerLane, Uniform}; !slices.Equal(spreads, want) {
		t.Errorf("the rounds give values that are %v", spreads)
	}
}
