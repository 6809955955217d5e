package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

func recordExample(t *testing.T, e Example) (*snapshots.Trace, error) {
	t.Helper()
	return recordSource(t, e.Source(), e.Pipeline)
}

func recordSource(t *testing.T, source, passText string) (*snapshots.Trace, error) {
	t.Helper()
	file, err := asm.Parse("input.mlir", []byte(source), asm.Config{Registry: passes.Registry().Dialects()})
	if err != nil {
		t.Fatal(err)
	}
	pipeline, err := passes.Registry().Parse(passText)
	if err != nil {
		t.Fatal(err)
	}
	b := snapshots.NewBuilder(snapshots.Header{Source: source, Pipeline: passText})
	err = record.New(file, b, record.Options{}).Run(t.Context(), pipeline)
	b.Finish(err)
	return b.Trace(), err
}

func TestEveryExampleChangesItsModule(t *testing.T) {
	for _, family := range Families() {
		for _, e := range family.Examples {
			t.Run(e.Name, func(t *testing.T) {
				trace, err := recordExample(t, e)
				if meantToFail := e.Name == "consumed"; (err != nil) != meantToFail {
					t.Errorf("the run ended with the error %v", err)
				}
				if trace.Text(0) == trace.Text(trace.Len()) {
					t.Error("the passes changed nothing")
				}
			})
		}
	}
}

// runLit runs a test's RUN line as lit would, with LLVM 22's tools.
func runLit(t *testing.T, test string) (output []byte, err error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "test.mlir")
	if err := os.WriteFile(file, []byte(test), 0o644); err != nil {
		t.Fatal(err)
	}
	command := regexp.MustCompile(`RUN: (.*)`).FindStringSubmatch(test)[1]
	command = strings.NewReplacer("%s", `"$1"`, "mlir-opt", `"$2"`, "FileCheck", `"$3"`).Replace(command)
	return exec.Command("sh", "-c", command, "sh", file, testenv.Program(t, "mlir-opt-22"),
		testenv.Program(t, "FileCheck-22")).CombinedOutput()
}

var exporter = engine.New(engine.Config{Passes: passes.Registry()})

// litTestOf exports the first step of a pipeline.
func litTestOf(t *testing.T, source, pipeline string) string {
	t.Helper()
	trace, err := recordSource(t, source, pipeline)
	if err != nil {
		t.Fatal(err)
	}
	test, err := exporter.Test(t.Context(), engine.RunOf(trace), 1)
	if err != nil {
		t.Fatal(err)
	}
	return test
}

func TestAnExportedTestTakesConstantsInAnyOrderAndNothingBeside(t *testing.T) {
	test := litTestOf(t, `func.func @f() -> (i32, i32) {
  %two = arith.constant 2 : i32
  %four = arith.addi %two, %two : i32
  %six = arith.addi %four, %two : i32
  return %four, %six : i32, i32
}`, "sccp")
	if output, err := runLit(t, test); err != nil {
		t.Fatalf("%v\n%s\n%s", err, output, test)
	}
	if _, err := runLit(t, strings.Replace(test, "  return %four", "  \"t.op\"(%six) : (i32) -> ()\n  return %four",
		1)); err == nil {
		t.Errorf("an op after the constants goes unnoticed by\n%s", test)
	}
}

func TestAnExportedTestSaysWhereMLIRIsWrong(t *testing.T) {
	test := litTestOf(t, `func.func @f(%lane: index, %x: f32) -> vector<1x1xf32> {
  %r = gpu.warp_execute_on_lane_0(%lane)[32] -> (vector<1x1xf32>) {
    %v = vector.broadcast %x : f32 to vector<4x8xf32>
    gpu.yield %v : vector<4x8xf32>
  }
  return %r : vector<1x1xf32>
}`, "warp-distribute{rewrite-warp-ops-to-scf-if}")
	if !strings.Contains(test,
		"// This may fail under mlir-opt 22, whose WarpOpToScfIfPattern is wrong when lanes share out two dimensions") {
		t.Errorf("there is no caveat in\n%s", test)
	}
}

func TestExportedTestsPassUnderMLIR(t *testing.T) {
	for name, rule := range map[string]string{
		"constants": "AddIAddConstant", "branches": "", "loop-nest": "", "gcd": "", "struct": "", "tile": "",
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := Find(name)
			trace, _ := recordExample(t, e)
			step := 1
			for rule != "" && step <= trace.Len() && trace.Step(step).Name != rule {
				step++
			}
			test, err := exporter.Test(t.Context(), engine.RunOf(trace), step)
			if err != nil {
				t.Fatal(err)
			}
			if output, err := runLit(t, test); err != nil {
				t.Fatalf("%v\n%s\n%s", err, output, test)
			}
			if rule == "" {
				return
			}
			// mlir-opt knows a pattern by its full C++ name.
			without := strings.Replace(test, "--canonicalize",
				"--canonicalize='disable-patterns=\"(anonymous namespace)::"+rule+"\"'", 1)
			if output, _ := runLit(t, without); !strings.Contains(string(output), "expected string not found") {
				t.Errorf("without %s, FileCheck says %q", rule, output)
			}
		})
	}
}
