package rewrite_test

import (
	"context"
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// narrator prints each step that changed something.
type narrator struct {
	rewrite.Deaf
	step rewrite.Step
}

func (n *narrator) StepBegan(step *rewrite.Step) { n.step = *step }

func (n *narrator) StepEnded(result rewrite.Result) error {
	if result.OK() {
		fmt.Printf("%s: %s on %s\n", n.step.Kind, n.step.Name, n.step.Op.Name())
	}
	return nil
}

// A small dialect with one pattern. Its fallback folds toy.double, which has no fold of its own, and constants stay
// within a toy.island instead of moving to the start of the function.
func Example() {
	double := &ir.OpDef{
		Name:     "toy.double",
		Operands: []ir.ValueSpec{ir.One("x", ir.Exactly(ir.I32))},
		Results:  []ir.ValueSpec{ir.One("result", ir.Exactly(ir.I32))},
		Traits:   ir.Pure,
		Format:   "$x attr-dict",
	}
	island := &ir.OpDef{
		Name:    "toy.island",
		Regions: []ir.RegionSpec{{Name: "body"}},
		Traits:  ir.NoTerminator | ir.SingleBlock,
		Format:  "$body attr-dict",
	}
	toy := &ir.Dialect{Name: "toy", Materialize: arith.Materialize}
	toy.Add(island)
	toy.Add(double, rewrite.Patterns(rewrite.Pattern{
		Name:    "DoubleToAdd",
		Summary: "Twice a value is that value plus itself.",
		Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			return rw.Replace(op, arith.Binary(rw, arith.AddI, op.Operand(0), op.Operand(0)))
		},
	}))
	rewrite.DialectFolding.AttachTo(toy, &rewrite.FoldInterface{
		Fallback: &rewrite.Fold{
			Name: "ToyConstants",
			Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
				if !op.Is(double) || !ir.Is[ir.IntAttr](f.Constants[0]) {
					return f.Decline("it does not double a constant")
				}
				return f.Constant(ir.IntOf(ir.I32, 2*f.Constants[0].(ir.IntAttr).Int64()))
			},
		},
		ShouldMaterializeInto: func(r *ir.Region) bool { return r.Parent().Is(island) },
	})

	dialects := ir.NewRegistry(append(all.Dialects().Dialects(), toy)...)
	file, err := asm.Parse("toy.mlir", []byte(`
		func.func @f(%x: i32) {
		  %c21 = arith.constant 21 : i32
		  toy.island {
		    %a = toy.double %x
		    %b = toy.double %c21
		    "other.use"(%a, %b) : (i32, i32) -> ()
		  }
		  return
		}`), asm.Config{Registry: dialects, AllowUnregistered: true})
	if err != nil {
		fmt.Println(err)
		return
	}
	rw := rewrite.New(context.Background(), rewrite.Options{})
	rw.Listen(&narrator{})
	driver := rewrite.Greedy{Patterns: rewrite.NewPatternSet(rewrite.CanonicalPatterns(dialects)...), TopDown: true}
	if _, err := driver.Run(rw, file.Module); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%s", asm.Print(file, asm.PrintOptions{}))
	// Output:
	// pattern: DoubleToAdd on toy.double
	// fold: ToyConstants on toy.double
	// dead: EraseDeadOp on arith.constant
	// constant-hoist: HoistConstant on arith.constant
	// module {
	//   func.func @f(%arg0: i32) {
	//     toy.island {
	//       %c42_i32 = arith.constant 42 : i32
	//       %0 = arith.addi %arg0, %arg0 : i32
	//       "other.use"(%0, %c42_i32) : (i32, i32) -> ()
	//     }
	//     return
	//   }
	// }
}
