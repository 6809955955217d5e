package check

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// stages take testdata/layer.mlir from linalg on tensors to llvm. Faults are put into the snapshots that name a level.
var stages = []struct{ level, flags string }{
	{"", "--linalg-generalize-named-ops"},
	{"linalg", "--one-shot-bufferize=bufferize-function-boundaries"},
	{"", "--buffer-deallocation-pipeline --convert-bufferization-to-memref"},
	{"loops", "--convert-linalg-to-loops"},
	{"", "--convert-vector-to-scf --expand-strided-metadata --lower-affine --convert-scf-to-cf"},
	{"", "--finalize-memref-to-llvm"},
	{"llvm", "--convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts"},
}

// A fault changes one op, and reports whether that is of the sort that it is for.
type fault func(op *ir.Op) bool

// swappedIndex exchanges two subscripts.
func swappedIndex(op *ir.Op) bool {
	switch op.Name() {
	case "linalg.generic":
		maps := slices.Clone(op.Attr("indexing_maps").(*ir.ArrayAttr).Elems)
		first := maps[0].(ir.MapAttr).Map
		if first.NumResults() != 2 {
			return false
		}
		maps[0] = ir.MapAttr{Map: affine.NewMap(first.NumDims(), 0, first.Result(1), first.Result(0))}
		op.SetAttr("indexing_maps", ir.Array(maps...))
		return true
	case "memref.load":
		at := op.Group("indices")
		if len(at) != 2 || at[0] == at[1] {
			return false
		}
		op.SetGroup("indices", at[1], at[0])
		return true
	case "llvm.add":
		// This is row * stride + column.
		product, column := op.Operand(0).Op(), op.Operand(1)
		if product == nil || product.Name() != "llvm.mul" || column.Op() != nil || product.Operand(0) == column {
			return false
		}
		row := product.Operand(0)
		product.SetOperand(0, column)
		op.SetOperand(1, row)
		return true
	}
	return false
}

func droppedCopy(op *ir.Op) bool {
	callee, _ := op.Attr("callee").(ir.SymbolRef)
	if op.Name() != "memref.copy" && op.Name() != "llvm.intr.memcpy" && callee.Name != "memrefCopy" {
		return false
	}
	op.Erase()
	return true
}

// wrongBound has a loop start from its step, in place of 0, or makes a comparison with its bound include that.
func wrongBound(op *ir.Op) bool {
	const less, lessOrEqual = 2, 3
	switch {
	case op.Name() == "scf.for":
		op.SetOperand(0, op.Operand(2))
	case op.Name() == "llvm.icmp" && op.IntAttr("predicate") == less:
		op.SetAttr("predicate", ir.IntOf(ir.I64, lessOrEqual))
	default:
		return false
	}
	return true
}

// faulty returns each module that has a fault in one place.
func faulty(t *testing.T, text string, put fault) (modules []string) {
	t.Helper()
	ops := len(slices.Collect(testir.Module(t, text).PreOrder()))
	for place := 0; place < ops; place++ {
		file, err := asm.ParseText("test.mlir", text, asm.Config{Registry: all.Dialects()})
		if err != nil {
			t.Fatal(err)
		}
		list := slices.Collect(file.Module.PreOrder())
		for place < ops && !put(list[place]) {
			place++
		}
		if place < ops && ir.Verify(file.Module, all.Dialects()) == nil {
			modules = append(modules, string(asm.Print(file, asm.PrintOptions{Generic: true})))
		}
	}
	return modules
}

func traceOfDumps(t *testing.T, dumps []string) *snapshots.Trace {
	t.Helper()
	log := "// -----// IR Dump Before Stage (stage) //----- //\n" +
		strings.Join(dumps, "\n// -----// IR Dump After Stage (stage) //----- //\n")
	b := snapshots.NewBuilder(snapshots.Header{Inferred: true})
	err := external.Import(t.Context(), b, strings.NewReader(log))
	if b.Finish(err); err != nil {
		t.Fatal(err)
	}
	return b.Trace()
}

func TestAFaultInALoweringIsPutDownToItsStep(t *testing.T) {
	source, err := os.ReadFile("testdata/layer.mlir")
	if err != nil {
		t.Fatal(err)
	}
	dumps := []string{pipe(t, string(source), "mlir-opt-22", "--mlir-print-op-generic")}
	for _, stage := range stages {
		flags := append(strings.Fields(stage.flags), "--mlir-print-op-generic")
		dumps = append(dumps, pipe(t, dumps[len(dumps)-1], "mlir-opt-22", flags...))
	}
	for i, v := range verdictsOn(t, traceOfDumps(t, dumps), Options{}) {
		if v.Kind != Same || v.Inputs == 0 {
			t.Fatalf("without a fault, %s is %v", stages[i].flags, v)
		}
	}
	const triesOfEach = 7
	dice := rand.New(rand.NewPCG(1, 5))
	for i, stage := range stages {
		if stage.level == "" {
			continue
		}
		tries, found := 0, 0
		for kind, put := range [...]fault{swappedIndex, droppedCopy, wrongBound} {
			modules := faulty(t, dumps[i+1], put)
			if len(modules) == 0 {
				t.Errorf("at the %s level, fault %d has no place", stage.level, kind)
			}
			dice.Shuffle(len(modules), func(a, b int) { modules[a], modules[b] = modules[b], modules[a] })
			for _, module := range modules[:min(len(modules), triesOfEach)] {
				trace := traceOfDumps(t, []string{dumps[0], dumps[i], module})
				verdicts := verdictsOn(t, trace, Options{})
				tries++
				if slices.IndexFunc(verdicts, differs) == 1 {
					found++
				} else {
					t.Logf("%s, fault %d: %v", stage.level, kind, verdicts)
				}
			}
		}
		t.Logf("at the %s level, %d of %d faults are put down to their step", stage.level, found, tries)
		if 10*found < 9*tries {
			t.Error("that is too few")
		}
	}
}
