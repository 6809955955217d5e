package ir_test

import (
	"errors"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
)

func TestAFaultIsFoundAfterAValidOpOfTheSameKind(t *testing.T) {
	const valid = `%ok = arith.addi %i, %i : i32`
	for name, faulty := range map[string]string{
		"operand type":  `%x = "arith.addi"(%i, %f) : (i32, f32) -> i32`,
		"result type":   `%x = "arith.addi"(%i, %i) : (i32, i32) -> i64`,
		"operand count": `%x = "arith.addi"(%i) : (i32) -> i32`,
		"result count":  `%x:2 = "arith.addi"(%i, %i) : (i32, i32) -> (i32, i32)`,
		"both counts":   `%x:2 = "arith.addi"(%i) : (i32) -> (i32, i32)`,
		"attribute":     `%x = "arith.addi"(%i, %i) <{overflowFlags = 1 : i8}> : (i32, i32) -> i32`,
		"region":        `%x = "arith.addi"(%i, %i) ({}) : (i32, i32) -> i32`,
	} {
		text := "func.func @f(%i: i32, %f: f32) {\n" + valid + "\n" + faulty + "\nreturn\n}"
		file, err := asm.ParseText("in.mlir", text, asm.Config{Registry: all.Dialects(), SkipVerification: true})
		if err != nil {
			t.Fatal(err)
		}
		err = ir.Verify(file.Module, file.Registry)
		if d, ok := errors.AsType[*ir.Diagnostic](err); !ok || d.Line != 3 {
			t.Errorf("a wrong %s gives %v", name, err)
		}
	}
}
