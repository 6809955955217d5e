package record_test

import (
	"context"
	"fmt"
	"log"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

// Record a pipeline, and read what each step changed.
func Example() {
	registry := passes.Registry()
	pipeline, err := registry.Parse("canonicalize")
	if err != nil {
		log.Fatal(err)
	}
	file, err := asm.Parse("same.mlir", []byte(`
		func.func @same(%x: i32) -> i32 {
		  %zero = arith.constant 0 : i32
		  %sum = arith.addi %x, %zero : i32
		  return %sum : i32
		}`), asm.Config{Registry: registry.Dialects()})
	if err != nil {
		log.Fatal(err)
	}
	builder := snapshots.NewBuilder(snapshots.Header{Name: file.Name, Source: file.Text, Pipeline: pipeline.String()})
	builder.Finish(record.New(file, builder, record.Options{}).Run(context.Background(), pipeline))

	trace := builder.Trace()
	for step := range trace.Steps(1, trace.Len()) {
		fmt.Printf("step %d: %s on %s\n", step.Index, step.Name, step.Value)
		for _, row := range trace.Diff(step.Index-1, step.Index, 0) {
			switch row.Kind {
			case snapshots.Removed:
				fmt.Println("  -", row.Text)
			case snapshots.Added:
				fmt.Println("  +", row.Text)
			}
		}
	}
	// Output:
	// step 1: FoldIdentity on %sum
	//   - %sum = arith.addi %x, %zero : i32
	//   - return %sum : i32
	//   + return %x : i32
	// step 2: EraseDeadOp on %zero
	//   - %zero = arith.constant 0 : i32
}
