package engine_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/flow"
)

// largeShapes are bodies of a function of %x and %c. What stands between « and » is repeated, with # for the
// repetition's number and ¶ for the next; § is the number of repetitions.
var largeShapes = map[string]string{
	"switch-with-dead-arguments": `%m = memref.alloca() : memref<i32>  memref.store %x, %m[] : memref<i32>
		cf.switch %x : i32, [default: ^b§(%x : i32) «, #: ^b#(%x : i32)»]
		«^b#(%dead#: i32): %l# = memref.load %m[] : memref<i32>  %a# = arith.addi %l#, %x : i32
		  memref.store %a#, %m[] : memref<i32>  cf.br ^b¶(%a# : i32)»
		^b§(%last: i32): %r = memref.load %m[] : memref<i32>  return %r : i32`,
	"switch-that-falls-through": `cf.switch %x : i32, [default: ^other «, #: ^b#»]
		«^b#: cf.br ^b¶» ^b§: %r = arith.muli %x, %x : i32  return %r : i32  ^other: return %x : i32`,
	"block-arguments": `«%k# = arith.constant # : i32» cf.cond_br %c, ^b(%x «, %k#» : i32 «, i32»), ^other
		^other: %y = arith.muli %x, %x : i32  cf.br ^b(%y «, %x» : i32 «, i32»)
		^b(%r: i32 «, %p#: i32»): %s = arith.addi %r, %p7 : i32  return %s : i32`,
	"carried-values": `%one = arith.constant 1 : i32  «%k# = arith.constant # : i32»
		%r, «%r#,» %s = scf.for %i = %one to %x step %one iter_args(%p = %x, «%p# = %k#,» %q = %x) -> (i32,
			«i32,» i32) : i32 {
		  «%a# = arith.addi %p#, %i : i32» scf.yield %q, «%a#,» %p : i32, «i32,» i32
		} return %r7 : i32`,
	"blocks-last-first": `cf.br ^b§(%x : i32)  ^b0(%r: i32): return %r : i32
		«^b¶(%p#: i32): %a# = arith.muli %p#, %x : i32  cf.br ^b#(%a# : i32)»`,
	"branches-on-one-condition": `cf.br ^b0(%x : i32)
		«^b#(%p#: i32): cf.cond_br %c, ^then#, ^b¶(%p# : i32)
		  ^then#: %e# = arith.extui %c : i1 to i32  %a# = arith.addi %p#, %e# : i32  cf.br ^b¶(%a# : i32)»
		^b§(%r: i32): return %r : i32`,
	"loop-that-stores-last": `%m = memref.alloc() : memref<i32>  %zero = arith.constant 0 : i32  %a0 = arith.muli %x,
		%x : i32
		affine.for %i = 0 to 2 {
		  «%s# = arith.addi %a#, %zero : i32  %a¶ = arith.muli %s#, %x : i32» affine.store %a§, %m[] : memref<i32>
		} %r = memref.load %m[] : memref<i32>  return %r : i32`,
	"cases-that-each-fold": `%zero = arith.constant 0 : i32  %i = arith.index_cast %x : i32 to index
		%r = scf.index_switch %i -> i32
		«case # { %k = arith.constant # : i32  %s = arith.addi %x, %zero : i32  %a = arith.muli %s, %k : i32
			scf.yield %a : i32 }»
		default { scf.yield %x : i32 } return %r : i32`,
	"ifs-on-one-condition": `%a0 = arith.muli %x, %x : i32
		«%v# = scf.if %c -> i32 { %e# = arith.extui %c : i1 to i32  %s# = arith.addi %a#, %e# : i32
			scf.yield %s# : i32 }
		  else { scf.yield %a# : i32 }  %a¶ = arith.muli %v#, %x : i32» return %a§ : i32`,
	"pointers-to-pointers": `%one = llvm.mlir.constant(1 : i32) : i32
		%s0 = llvm.alloca %one x i32 : (i32) -> !llvm.ptr  llvm.store %x, %s0 : i32, !llvm.ptr
		«%s¶ = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr  llvm.store %s#, %s¶ : !llvm.ptr, !llvm.ptr»
		%top = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr  llvm.store %s§, %top : !llvm.ptr, !llvm.ptr
		%l0 = llvm.load %top : !llvm.ptr -> !llvm.ptr  «%l¶ = llvm.load %l# : !llvm.ptr -> !llvm.ptr»
		%r = llvm.load %l§ : !llvm.ptr -> i32  return %r : i32`,
	"copies-of-structs": `%one = llvm.mlir.constant(1 : i32) : i32  %size = llvm.mlir.constant(8 : i32) : i32
		%s0 = llvm.alloca %one x !llvm.struct<(i32, i32)> : (i32) -> !llvm.ptr  llvm.store %x, %s0 : i32, !llvm.ptr
		«%s¶ = llvm.alloca %one x !llvm.struct<(i32, i32)> : (i32) -> !llvm.ptr
		  "llvm.intr.memcpy"(%s¶, %s#, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()»
		%r = llvm.load %s§ : !llvm.ptr -> i32  return %r : i32`,
	"ops-that-differ-in-type": `%a0 = arith.muli %x, %x : i32
		«%e# = tensor.empty() : tensor<¶xi32>  %k# = tensor.rank %e# : tensor<¶xi32>
		  %t# = arith.index_cast %k# : index to i32  %a¶ = arith.addi %a#, %t# : i32»
		return %a§ : i32`,
	"ifs-that-differ-inside": `%a0 = arith.muli %x, %x : i32
		«%v# = scf.if %c -> i32 { %k = arith.constant # : i32  scf.yield %k : i32 } else { scf.yield %x : i32 }
		  %a¶ = arith.addi %a#, %v# : i32» return %a§ : i32`,
	"loop-over-many-buffers": `«%m# = memref.alloc() : memref<i32>»
		affine.for %i = 0 to 2 { «affine.store %x, %m#[] : memref<i32>» }
		affine.for %i = 0 to 2 { «%l# = affine.load %m#[] : memref<i32>» }
		%r = memref.load %m7[] : memref<i32>  return %r : i32`,
	"loops-over-their-own-buffers": `«%m# = memref.alloc() : memref<i32>
		affine.for %i = 0 to 2 { %l = affine.load %m#[] : memref<i32> }  memref.dealloc %m# : memref<i32>»
		return %x : i32`,
	"loops-over-one-buffer": `%m = memref.alloc() : memref<i32>  memref.store %x, %m[] : memref<i32>
		«affine.for %i = 0 to 2 { %l = affine.load %m[] : memref<i32> }» return %x : i32`,
}

var growthPasses = []string{
	"canonicalize", "cse", "sccp", "mem2reg", "sroa", "loop-invariant-code-motion", "affine-loop-invariant-code-motion",
}

func largeSource(shape string, n int) string {
	var text strings.Builder
	for part := range strings.SplitSeq(strings.ReplaceAll(largeShapes[shape], "§", strconv.Itoa(n)), "»") {
		once, repeated, _ := strings.Cut(part, "«")
		text.WriteString(once)
		for i := range n {
			text.WriteString(strings.ReplaceAll(strings.ReplaceAll(repeated, "#", strconv.Itoa(i)), "¶",
				strconv.Itoa(i+1)) + "\n")
		}
	}
	return "func.func @f(%x: i32, %c: i1) -> i32 {" + text.String() + "}"
}

func largeModule(t testing.TB, shape string, n int) *ir.Op {
	t.Helper()
	file, err := asm.ParseText(shape, largeSource(shape, n), asm.Config{Registry: passes.Registry().Dialects()})
	if err != nil {
		t.Fatal(err)
	}
	return file.Module
}

func runPass(t testing.TB, name string, module *ir.Op) {
	t.Helper()
	pipeline, err := passes.Registry().Parse(name)
	if err == nil {
		err = pipeline.Run(t.Context(), module, pass.Config{})
	}
	if err != nil {
		t.Fatal(err)
	}
}

// At this size the passes handle long lists and chains in bulk.
func TestLargeShapesKeepTheirResults(t *testing.T) {
	results := func(module *ir.Op) (all string) {
		for _, x := range []int64{-1, 0, 3, 149} {
			for _, c := range []ir.Attr{ir.False, ir.True} {
				args := [][]interp.Value{{ir.IntOf(ir.I32, x), c}}
				outcome := interp.NewProgram(module).Run(t.Context(), module.Symbol("f"), args, interp.Config{})
				if outcome.Stop != nil {
					t.Fatal(outcome.Stop)
				}
				all += fmt.Sprint(outcome.Lanes[0].Results)
			}
		}
		return all
	}
	for shape := range largeShapes {
		for _, name := range growthPasses {
			module := largeModule(t, shape, 150)
			before := results(module)
			runPass(t, name, module)
			if err := ir.Verify(module, passes.Registry().Dialects()); err != nil {
				t.Errorf("%s after %s: %v", shape, name, err)
			} else if after := results(module); after != before {
				t.Errorf("%s gave %s, and after %s gives %s", shape, before, name, after)
			}
		}
	}
}

// BenchmarkGrowth shows linear growth as a time per repetition that stays level. Pick from its many cases by name, like
// -bench Growth/pointers/mem2reg/check.
func BenchmarkGrowth(b *testing.B) {
	for shape := range largeShapes {
		for _, name := range growthPasses {
			for _, job := range []string{"opt", "trace", "why", "check", "run", "flow"} {
				for _, n := range []int{2_000, 8_000} {
					b.Run(fmt.Sprintf("%s/%s/%s/n=%d", shape, name, job, n), func(b *testing.B) {
						for b.Loop() {
							b.StopTimer()
							work := prepareJob(b, job, shape, name, n)
							b.StartTimer()
							if err := work(); err != nil {
								b.Fatal(err)
							}
						}
						b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/repetition")
					})
				}
			}
		}
	}
}

// prepareJob does all that comes before the work that is timed.
func prepareJob(b *testing.B, job, shape, name string, n int) func() error {
	ctx, e := b.Context(), engine.New(engine.Config{Passes: passes.Registry()})
	module := largeModule(b, shape, n)
	var run engine.Run
	record := func() (err error) {
		run, err = e.Record(ctx, engine.Input{Source: largeSource(shape, n), Pipeline: name})
		return err
	}
	jobs := map[string]func() error{
		"trace": record,
		"opt": func() error {
			runPass(b, name, module)
			return nil
		},
		"run": func() error {
			call := check.Call{Function: "f", Args: []string{"3", "true"}}
			_, err := check.NewRunner(module, nil, "").Run(ctx, call, interp.Config{})
			return err
		},
		"why": func() error {
			rows, _ := run.Trace.Rows(0, 10, 1)
			_, err := e.Explain(ctx, run, engine.Question{Op: rows[0].Op})
			return err
		},
		"check": func() error {
			checker := check.New(run.Trace, e.Dialects(), check.Options{})
			return checker.All(ctx, func(int, check.Verdict) error { return nil })
		},
		"flow": func() error {
			file, err := e.UnverifiedSnapshot(ctx, run.Trace, 0)
			if err == nil {
				flow.Read(run.Trace, file.Module, 0, 0, 0)
			}
			return err
		},
	}
	if job == "why" || job == "check" || job == "flow" {
		if err := record(); err != nil {
			b.Fatal(err)
		}
	}
	return jobs[job]
}

// Each slot of the chain is set free by the one after it.
func TestAChainOfPointersIsPromotedWhole(t *testing.T) {
	module := largeModule(t, "pointers-to-pointers", 150)
	runPass(t, "mem2reg", module)
	for op := range module.PreOrder() {
		if op.Name() == "llvm.alloca" {
			t.Fatalf("%v is left", op.Result(0))
		}
	}
}
