package passes_test

import (
	"slices"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// toyDialect has a call, a view and a loop, of which no pass knows anything but their interfaces.
func toyDialect() *ir.Dialect {
	d := &ir.Dialect{Name: "toy"}
	d.Add(&ir.OpDef{
		Name:     "toy.invoke",
		Operands: []ir.ValueSpec{ir.Variadic("with", ir.AnyType)},
		Results:  []ir.ValueSpec{ir.Variadic("gives", ir.AnyType)},
		Attrs:    []ir.AttrSpec{{Name: "target", Kind: ir.FlatSymbolKind}},
		Format:   "$target `(` $with `)` attr-dict `:` functional-type(operands, results)",
	}, ir.Calls("target", "with"))
	d.Add(&ir.OpDef{
		Name:     "toy.window",
		Operands: []ir.ValueSpec{ir.One("onto", ir.AnyMemRef)},
		Results:  []ir.ValueSpec{ir.One("window", ir.AnyMemRef)},
		Traits:   ir.Pure | ir.SameOperandAndResultTypes,
		Format:   "$onto attr-dict `:` type($onto)",
	}, ir.Views("onto"))
	d.Add(&ir.OpDef{
		Name:    "toy.repeat",
		Attrs:   []ir.AttrSpec{{Name: "times", Kind: ir.IntKind(ir.I64)}},
		Regions: []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
		Traits:  ir.RecursiveEffects | ir.SingleBlock | ir.NoTerminator | ir.AffineLoop,
		Format:  "$times $body attr-dict",
	}, ir.Implements(func(op *ir.Op) ir.Loop {
		return ir.Loop{Bodies: op.Regions(), Results: op.Results(), Runs: op.IntAttr("times") > 0, Ends: true}
	}))
	return d
}

const toyProgram = `
func.func private @double(%x: i32) -> i32 {
  %twice = arith.addi %x, %x : i32
  return %twice : i32
}
func.func @f(%out: memref<i32>, %d: i32) -> i32 {
  %c21 = arith.constant 21 : i32
  %answer = toy.invoke @double(%c21) : (i32) -> i32
  %quiet = memref.alloca() : memref<i32>
  %busy = memref.alloca() : memref<i32>
  toy.repeat 4 {
    %onQuiet = toy.window %quiet : memref<i32>
    %onBusy = toy.window %busy : memref<i32>
    %steady = affine.load %onQuiet[] : memref<i32>
    %changing = affine.load %busy[] : memref<i32>
    %sum = arith.addi %steady, %changing : i32
    affine.store %sum, %onBusy[] : memref<i32>
    %sure = arith.remui %answer, %d : i32
    %called = toy.invoke @double(%c21) : (i32) -> i32
  }
  toy.repeat 0 {
    %skipped = arith.remui %c21, %d : i32
  }
  return %answer : i32
}`

func runOnToy(t *testing.T, text string) *ir.Op {
	t.Helper()
	dialects := ir.NewRegistry(append(all.Dialects().Dialects(), toyDialect())...)
	pipeline, err := pass.NewRegistry(dialects, passes.Registry().All()...).Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	file, err := asm.Parse("toy.mlir", []byte(toyProgram), asm.Config{Registry: dialects})
	if err != nil {
		t.Fatal(err)
	}
	if err := pipeline.Run(t.Context(), file.Module, pass.Config{Verify: dialects}); err != nil {
		t.Fatal(err)
	}
	return file.Module.Symbol("f")
}

func TestSCCPFollowsAnyCall(t *testing.T) {
	returned := runOnToy(t, "sccp").Body().Last().Operand(0)
	if n, _ := ir.ConstantInt(returned); n != 42 {
		t.Errorf("@f returns %v, want the constant 42", returned)
	}
}

func TestCodeMotionServesAnyLoop(t *testing.T) {
	for text, want := range map[string][]string{
		"loop-invariant-code-motion":        {"steady", "changing", "sum", "called", "skipped"},
		"affine-loop-invariant-code-motion": {"changing", "sum", "called", "skipped"},
	} {
		var left []string
		for op := range runOnToy(t, text).PreOrder() {
			if ir.Declares[ir.Loop](op.Parent()) && op.NumResults() > 0 {
				left = append(left, op.Result(0).Name)
			}
		}
		if !slices.Equal(left, want) {
			t.Errorf("%s leaves %v in the loops, want %v", text, left, want)
		}
	}
}
