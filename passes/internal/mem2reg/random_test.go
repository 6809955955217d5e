package mem2reg

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

const debugHeader = `#file = #llvm.di_file<"t.c" in ".">
#var = #llvm.di_local_variable<scope = #file, name = "v">
`

// randomFunction has blocks that branch anywhere, so that irreducible loops, unreachable blocks and repeated edges are
// all common. What it loads it passes to @observe.
func randomFunction(r *rand.Rand) string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	blocks, slots, values := 1+r.IntN(10), 1+r.IntN(3), 0
	line("%sllvm.func @observe(i32)\nllvm.func @choose() -> i32\nllvm.func @f(%%x: i32) {", debugHeader)
	line("%%one = llvm.mlir.constant(1 : i32) : i32")
	for s := range slots {
		line("%%s%d = llvm.alloca %%one x i32 : (i32) -> !llvm.ptr", s)
		if r.IntN(2) == 0 {
			line("llvm.intr.dbg.declare #var = %%s%d : !llvm.ptr", s)
		}
	}
	target := func() int { return 1 + r.IntN(blocks) }
	for block := 0; block <= blocks; block++ {
		if block > 0 {
			line("^b%d:", block)
		}
		last := "%x"
		for range r.IntN(5) {
			values++
			switch v, s := fmt.Sprintf("%%v%d", values), r.IntN(slots); r.IntN(7) {
			case 0, 1:
				line("%s = llvm.load %%s%d : !llvm.ptr -> i32\nllvm.call @observe(%[1]s) : (i32) -> ()", v, s)
				last = v
			case 2, 3:
				line("llvm.store %s, %%s%d : i32, !llvm.ptr", last, s)
			case 4:
				line("%s = llvm.trunc %s : i32 to i8\nllvm.store %[1]s, %%s%[3]d : i8, !llvm.ptr", v, last, s)
			default:
				line("%s = llvm.call @choose() : () -> i32", v)
				last = v
			}
		}
		line("%%c%d = llvm.call @choose() : () -> i32", block)
		switch r.IntN(8) {
		case 0:
			line("llvm.return")
		case 1, 2:
			line("llvm.br ^b%d", target())
		case 3:
			line("%%t%d = llvm.trunc %%c%[1]d : i32 to i2", block)
			line("llvm.switch %%t%d : i2, ^b%d [0: ^b%d, 1: ^b%d]", block, target(), target(), target())
		default:
			line("%%t%d = llvm.trunc %%c%[1]d : i32 to i1\nllvm.cond_br %%t%[1]d, ^b%d, ^b%d", block, target(),
				target())
		}
	}
	line("}")
	return b.String()
}

// observations runs a random function for some blocks, with undefined bits as zeros, and returns what it observed.
func observations(function *ir.Op, seed uint64) (observed []uint32) {
	choices := rand.New(rand.NewPCG(seed, 0))
	values, memory := map[*ir.Value]uint32{function.Body().Arg(0): 0xABCDEF}, map[*ir.Value]uint32{}
	mask := func(v *ir.Value) uint32 { return 1<<ir.BitWidth(v.Type()) - 1 }
	b := function.Body()
	for range 30 {
		taken := 0
		for op := range b.Ops() {
			in := func(i int) uint32 { return values[op.Operand(i)] }
			var result uint32
			switch op.Name() {
			case "llvm.mlir.constant":
				result = uint32(op.IntAttr("value"))
			case "llvm.load":
				result = memory[op.Operand(0)]
			case "llvm.store":
				memory[op.Operand(1)] = memory[op.Operand(1)]&^mask(op.Operand(0)) | in(0)
			case "llvm.trunc", "llvm.zext", "llvm.freeze":
				result = in(0) & mask(op.Result(0))
			case "llvm.and":
				result = in(0) & in(1)
			case "llvm.or":
				result = in(0) | in(1)
			case "llvm.call":
				result = choices.Uint32()
				if op.NumOperands() > 0 {
					observed = append(observed, in(0))
				}
			case "llvm.cond_br":
				taken = int(1 - in(0))
			case "llvm.switch":
				taken = []int{1, 2, 0, 0}[in(0)]
			case "llvm.return":
				return observed
			}
			if op.NumResults() > 0 {
				values[op.Result(0)] = result
			}
		}
		var passed []uint32
		for _, v := range b.Last().SuccessorOperands(taken) {
			passed = append(passed, values[v])
		}
		b = b.Last().Successor(taken)
		for i, v := range passed {
			values[b.Arg(i)] = v
		}
	}
	return observed
}

// afterEachStep calls a check, whose error stops the pass.
type afterEachStep struct {
	rewrite.Deaf
	check func() error
}

func (l *afterEachStep) StepEnded(rewrite.Result) error { return l.check() }

func parse(t testing.TB, registry *ir.Registry, source string) *ir.Op {
	t.Helper()
	file, err := asm.Parse("test.mlir", []byte(source), asm.Config{Registry: registry})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return file.Module
}

func promoteAll(t testing.TB, module *ir.Op, listeners ...rewrite.Listener) error {
	rw := rewrite.New(t.Context(), rewrite.Options{})
	for _, l := range listeners {
		rw.Listen(l)
	}
	return rw.Run(func() error { return run(&pass.Env{Rewriter: rw}, module) })
}

func TestEveryStepIsValidAndKeepsTheMeaning(t *testing.T) {
	for seed := range uint64(500) {
		source := randomFunction(rand.New(rand.NewPCG(seed, 1)))
		module := parse(t, all.Dialects(), source)
		function := module.Symbol("f")
		runs := func() [][]uint32 { return [][]uint32{observations(function, 1), observations(function, 2)} }
		want := runs()
		err := promoteAll(t, module, &afterEachStep{check: func() error {
			if err := ir.Verify(module, all.Dialects()); err != nil {
				return err
			}
			if got := runs(); !slices.EqualFunc(got, want, slices.Equal) {
				return fmt.Errorf("it observes %x, not %x", got, want)
			}
			return nil
		}})
		for op := range function.PreOrder() {
			if err == nil && op.Name() == "llvm.alloca" && !op.Unused() {
				err = fmt.Errorf("%v is left", op)
			}
		}
		if err != nil {
			t.Fatalf("seed %d: %v\n%s\nbecame\n%s", seed, err, source,
				asm.PrintOp(function, asm.PrintOptions{Generic: true}))
		}
	}
}

// The merge points are found without liveness, which the note computes in the usual way.
func TestMergePointsAreTheFrontierWhereTheSlotIsLive(t *testing.T) {
	for seed := range uint64(500) {
		source := randomFunction(rand.New(rand.NewPCG(seed, 2)))
		p := &promotion{graphs: map[*ir.Region]*graph{}}
		for op := range parse(t, all.Dialects(), source).PreOrder() {
			if op.Name() != "llvm.alloca" || p.analyze(op) != nil {
				continue
			}
			var got []node
			for _, s := range p.sites {
				if s.merges {
					got = append(got, s.node)
				}
			}
			want := slices.DeleteFunc(p.frontier(), func(n node) bool { return !slices.Contains(p.liveIn(), n) })
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d: %v merges at %v, want %v\n%s", seed, op, got, want, source)
			}
		}
	}
}
