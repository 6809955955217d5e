package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots"
)

func TestTraceWithCompiler(t *testing.T) {
	output := filepath.Join(t.TempDir(), "run.trace")
	args := []string{
		"-cse", "--passes-only", "--compiler", testenv.Program(t, "mlir-opt-22"), "-", "--symbol-dce", "-o", output,
	}
	cmd := builtIn().traceCommand()
	cmd.SetArgs(args)
	cmd.SetIn(strings.NewReader("func.func private @unused()"))
	if err := cmd.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	trace, err := snapshots.Open(output)
	if err != nil {
		t.Fatal(err)
	}
	if got := trace.Dump(2); got != "module {\n}\n" {
		t.Errorf("the last snapshot is %q", got)
	}
}
