package littest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/external/testcompiler"
)

const nestedModules = `#twice = affine_map<(d0) -> (d0 * 2)>
func.func @outer(%i: index) -> index {
  %a = affine.apply #twice(%i)
  %b = affine.apply #twice(%a)
  return %b : index
}
module @in {
  func.func @first(%i: index, %c: i32) -> (index, i1) {
    %a = affine.apply #twice(%i)
    %b = affine.apply #twice(%a)
    %sum, %carry = arith.addui_extended %c, %c : i32, i1
    return %b, %carry : index, i1
  }
  func.func @second(%i: index) -> index {
    %zero = arith.constant 0 : index
    %a = arith.addi %i, %zero : index
    return %a : index
  }
}
`

func TestTestsOfAnotherCompilerPass(t *testing.T) {
	opt, fileCheck, shell := testcompiler.MLIROpt(t), testenv.Program(t, "FileCheck-22"), testenv.Program(t, "sh")
	passes := func(test string) error {
		path := filepath.Join(t.TempDir(), "test.mlir")
		command, _, _ := strings.Cut(strings.TrimPrefix(test, "// RUN: "), "\n")
		command = strings.NewReplacer("%s", path, "FileCheck", fileCheck).Replace(command)
		if err := os.WriteFile(path, []byte(test), 0o600); err != nil {
			return err
		}
		return exec.CommandContext(t.Context(), shell, "-c", command).Run()
	}
	for _, plugin := range []string{"", external.NoPlugin} {
		compiler, err := external.NewCompiler(opt, external.Options{Plugin: plugin})
		if err != nil {
			t.Fatal(err)
		}
		b := snapshots.NewBuilder(snapshots.Header{Producer: compiler.Name()})
		b.Finish(compiler.Record(t.Context(), b, external.Request{
			Source:   nestedModules,
			Pipeline: "builtin.module(builtin.module(func.func(canonicalize{top-down=false})),lower-affine)",
		}))
		trace := b.Trace()
		if len(trace.Passes()) != 3 {
			t.Fatal(trace.Status())
		}
		for i, stage := range trace.Passes() {
			test, err := Of(t.Context(), nil, trace, stage.First)
			if err != nil || !strings.HasPrefix(test, "// RUN: mlir-opt-22 ") || passes(test) != nil {
				t.Fatalf("%v\n%s", err, test)
			}
			if i < 2 && !strings.Contains(test, "top-down=false}))") {
				t.Errorf("it lacks the nesting or the options:\n%s", test)
			}
			_, rest, _ := strings.Cut(test, " | ")
			if idle := "// RUN: mlir-opt-22 %s --mlir-print-local-scope | " + rest; passes(idle) == nil {
				t.Errorf("it passes without its pass:\n%s", idle)
			}
		}
	}
}
