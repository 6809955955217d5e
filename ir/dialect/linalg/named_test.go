package linalg

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/builtin"
	"github.com/irexplorer/irexplorer/ir/dialect/funcs"
)

// example uses a named op on memrefs of dynamic sizes, with strides and dilations that all differ.
func (n named) example(from, to string, strided bool) string {
	var names, types, arguments []string
	for i, letters := range strings.Split(n.subscripts, ",") {
		t := "memref<" + strings.Repeat("?x", len(letters)) + from + ">"
		if i == n.inputs() {
			t = strings.Replace(t, from, to, 1)
		} else if letters == "" {
			t = from
		}
		names, types = append(names, fmt.Sprintf("%%a%d", i)), append(types, t)
		arguments = append(arguments, names[i]+": "+t)
	}
	attrs := ""
	if windows := n.windows(); strided {
		list := func(steps ...string) string {
			return fmt.Sprintf("dense<[%s]> : tensor<%dxi64>", strings.Join(steps[:windows], ", "), windows)
		}
		attrs = fmt.Sprintf("{strides = %s, dilations = %s}", list("2", "3", "4"), list("5", "6", "7"))
	}
	last := n.inputs()
	return fmt.Sprintf("func.func @%s_%s(%s) {\n  linalg.%s %s ins(%s : %s) outs(%s : %s)\n  return\n}\n",
		n.name, to, strings.Join(arguments, ", "), n.name, attrs,
		strings.Join(names[:last], ", "), strings.Join(types[:last], ", "), names[last], types[last])
}

func TestNamedOpsHaveTheMapsAndBodiesThatMLIRGivesThem(t *testing.T) {
	program := testenv.Program(t, "mlir-opt-22")
	source := ""
	unstrided := slices.Concat(products, plainConvolutions)
	for i, n := range slices.Concat(unstrided, convolutions, poolings) {
		source += n.example("i8", "i32", i >= len(unstrided))
		if !strings.HasSuffix(n.name, "unsigned") {
			source += n.example("f16", "f32", i >= len(unstrided))
		}
	}
	command := exec.CommandContext(t.Context(), program, "--mlir-print-op-generic")
	command.Stdin = strings.NewReader(source)
	want, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, want)
	}
	dialects := ir.NewRegistry(builtin.Dialect(), funcs.Dialect(), arith.Dialect(), Dialect())
	file, err := asm.ParseText("named.mlir", source, asm.Config{Registry: dialects})
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Split(string(asm.Print(file, asm.PrintOptions{Generic: true})), "\n")
	for i, line := range strings.Split(strings.TrimSpace(string(want)), "\n") {
		if got[i] != line {
			t.Fatalf("line %d is\n%s\nbut mlir-opt has\n%s", i+1, got[i], line)
		}
	}
}
