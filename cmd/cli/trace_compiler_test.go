package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots"
)

func TestTraceWithCompiler(t *testing.T) {
	output := filepath.Join(t.TempDir(), "run.trace")
	args := []string{"-cse", "--passes-only", "--compiler", testenv.Program(t, "mlir-opt-22"), "-", "--symbol-dce", "-o", output}
	run, err := parseCompilerRun(args)
	if err != nil || !namesCompiler(args) || !slices.Equal(run.flags, []string{"-cse", "--symbol-dce"}) {
		t.Fatalf("parsed %+v, error %v", run, err)
	}
	cmd := &cobra.Command{}
	cmd.SetContext(t.Context())
	cmd.SetIn(strings.NewReader("func.func private @unused()"))
	if err := traceWithCompiler(cmd, args); err != nil {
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
