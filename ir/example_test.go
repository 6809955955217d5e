package ir_test

import (
	"fmt"
	"log"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
)

// Parse a module, walk it, and follow a value to its users.
func Example() {
	file, err := asm.Parse("square.mlir", []byte(`
		func.func @square(%x: i32) -> i32 {
		  %product = arith.muli %x, %x : i32
		  return %product : i32
		}`), asm.Config{Registry: all.Dialects()})
	if err != nil {
		log.Fatal(err)
	}
	for op := range file.Module.PreOrder() {
		fmt.Println(op.Name())
		for _, result := range op.Results() {
			fmt.Printf("  %v : %v is used by %s\n", result, result.Type(), result.FirstUse().Owner().Name())
		}
	}
	// Output:
	// builtin.module
	// func.func
	// arith.muli
	//   %product : i32 is used by func.return
	// func.return
}

// Build a function from nothing. The registry has the definition of every op, by name.
func ExampleNewOp() {
	dialects := all.Dialects()
	body := ir.NewBlock(ir.F32)
	negation := ir.NewOp(&ir.State{Def: dialects.Op("arith.negf"), Operands: body.Args(), Types: []ir.Type{ir.F32}})
	body.Append(negation)
	body.Append(ir.NewOp(&ir.State{Def: dialects.Op("func.return"), Operands: negation.Results()}))

	function := ir.NewOp(&ir.State{Def: dialects.Op("func.func"), Attrs: []ir.NamedAttr{
		ir.Named(ir.SymbolNameAttr, ir.String("negate")),
		ir.Named("function_type", ir.TypeAttr{Type: ir.Function([]ir.Type{ir.F32}, []ir.Type{ir.F32})}),
	}})
	function.Region(0).Append(body)
	if err := ir.Verify(function, dialects); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", asm.PrintOp(function, asm.PrintOptions{}))
	// Output:
	// func.func @negate(%arg0: f32) -> f32 {
	//   %0 = arith.negf %arg0 : f32
	//   return %0 : f32
	// }
}
