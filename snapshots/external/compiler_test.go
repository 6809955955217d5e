package external

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots"
)

func recorded(t *testing.T, path string, options Options, request Request) (*snapshots.Trace, error) {
	t.Helper()
	c, err := NewCompiler(path, options)
	if err != nil {
		t.Fatal(err)
	}
	b := snapshots.NewBuilder(snapshots.Header{})
	err = c.Record(t.Context(), b, request)
	b.Finish(err)
	return b.Trace(), err
}

func everyPass(int) bool { return true }

func patternNames(tr *snapshots.Trace) (names []string) {
	for s := range tr.Steps(1, tr.Len()) {
		if s.Kind == snapshots.KindPattern || s.Kind == snapshots.KindPatternAndCleanUp {
			names = append(names, s.Name)
		}
	}
	return names
}

func runOn(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", program, err, out, input)
	}
	return string(out)
}

// chain returns a function that takes canonicalization n patterns.
func chain(n int) string {
	text := "func.func @f(%v0: i32) -> i32 {\n  %c = arith.constant 3 : i32\n"
	for i := range n + 1 {
		text += fmt.Sprintf("  %%v%d = arith.%s %%v%d, %%c : i32\n", i+1, []string{"addi", "addi", "subi"}[i%3], i)
	}
	return text + fmt.Sprintf("  return %%v%d : i32\n}\n", n+1)
}

const loopKernel = `func.func @g(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  return
}
`

func TestCountersFindPatterns(t *testing.T) {
	opt := testenv.Program(t, "mlir-opt-22")
	flags := []string{"--pass-pipeline=builtin.module(func.func(convert-scf-to-cf,canonicalize))"}
	source := chain(2) + loopKernel
	tr, err := recorded(t, opt, Options{Plugin: NoPlugin}, Request{Source: source, Flags: flags, Probe: everyPass})
	equal(t, "error", err, nil)
	equal(t, "one line of advice", len(tr.Status().Warnings), 1)
	want := runOn(t, source, opt, flags...)
	equal(t, "last dump", tr.Dump(tr.Len())+"\n", want)
	equal(t, "last snapshot", runOn(t, tr.Text(tr.Len()), opt), runOn(t, want, opt))
	equal(t, "patterns", patternNames(tr), []string{"AddIAddConstant", "SubIRHSAddConstant"})
}

func TestProbesOnlyThePassesAskedFor(t *testing.T) {
	opt := testenv.Program(t, "mlir-opt-22")
	var done, total int
	request := Request{
		Source: runOn(t, chain(1), opt, "--emit-bytecode"), Pipeline: "cse,canonicalize{top-down=true}",
		Probe: func(pass int) bool { return pass == 0 }, Progress: func(d, n int) { done, total = d, n },
	}
	tr, _ := recorded(t, opt, Options{Plugin: NoPlugin}, request)
	equal(t, "unopened", stepTitles(tr), []string{"cse/pass/CSE", "canonicalize/pass/Canonicalizer"})

	request.Probe = func(pass int) bool { return pass == 1 }
	tr, _ = recorded(t, opt, Options{Plugin: "missing.so"}, request)
	equal(t, "opened", patternNames(tr), []string{"AddIAddConstant"})
	equal(t, "warning", strings.HasPrefix(tr.Status().Warnings[0], "mlir-opt-22 did not load the recorder"), true)
	equal(t, "progress completes", total > 0 && done == total, true)
}

func TestPipelinesNameOnlyPasses(t *testing.T) {
	c, err := NewCompiler(testenv.Program(t, "mlir-opt-22"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for pipeline, want := range map[string][]string{
		"cse, canonicalize{a=1 b=2,3}":   {"--cse", "--canonicalize=a=1 b=2,3"},
		`-cse --canonicalize="a=1 b=2"`:  {"--cse", "--canonicalize=a=1 b=2"},
		"cse,func.func(cse)":             {"--pass-pipeline=builtin.module(cse,func.func(cse))"},
		"builtin.module(cse)":            {"--pass-pipeline=builtin.module(cse)"},
		"--buffer-deallocation-pipeline": {"--buffer-deallocation-pipeline"},
		"test-foo-analysis":              {"--test-foo-analysis"}, // it has no description
		"'-canonicalize=a=1 b=2'":        {"--canonicalize=a=1 b=2"},
		"--cse -o=x":                     nil,
		"--cse @flags":                   nil,
		"load-pass-plugin{x.so}":         nil,
		"--log-actions-to=x":             nil,
	} {
		got, err := c.pipelineFlags(t.Context(), pipeline)
		equal(t, pipeline, got, want)
		equal(t, pipeline+" is refused", err != nil, want == nil)
	}
	passes, _ := c.Passes(t.Context())
	canonicalize := passes[slices.IndexFunc(passes, func(p PassInfo) bool { return p.Name == "canonicalize" })]
	simplify := canonicalize.Options[slices.IndexFunc(canonicalize.Options, func(o OptionInfo) bool {
		return o.Name == "region-simplify"
	})]
	equal(t, "choices", simplify.Choices, []string{"disabled", "normal", "aggressive"})
}

func TestBadInputIsLocated(t *testing.T) {
	tr, _ := recorded(t, testenv.Program(t, "mlir-opt-22"), Options{Plugin: NoPlugin}, Request{Source: "\n  nonsense"})
	failure := tr.Status().Failure
	equal(t, "position", []int{failure.Line, failure.Column}, []int{2, 3})
}

func TestBrokenCompilers(t *testing.T) {
	if _, err := NewCompiler(filepath.Join(t.TempDir(), "none"), Options{}); err == nil ||
		!strings.Contains(err.Error(), "cannot use the compiler") {
		t.Errorf("a missing compiler gave %v", err)
	}
	shell, ps := testenv.Program(t, "sh"), testenv.Program(t, "ps")
	for _, c := range []struct{ ending, want string }{
		{"wait", "did not finish within the limit of 2s"},
		{"echo 'out of cheese' >&2; kill -KILL $$", "crashed (signal: killed):\nout of cheese"},
		{"yes >&2", "printed more than the limit of 65536 bytes"},
		{"exit 3", "failed (exit status 3)"},
	} {
		dir := t.TempDir()
		path, pidFile := filepath.Join(dir, "my-opt"), filepath.Join(dir, "pid")
		script := fmt.Sprintf(
			"#!%s\n[ $# -le 1 ] && exec cat\nsleep 60 >&- 2>&- &\necho $! > '%s'\nprintf '%s' >&2\n%s\n",
			shell, pidFile, logged("After A (a)", module("my.b\n")), c.ending)
		if err := os.WriteFile(path, []byte(script), 0o700); err != nil { //nolint:gosec // it is a program
			t.Fatal(err)
		}
		tr, err := recorded(t, path, Options{Timeout: 2 * time.Second, MaxOutput: 64 << 10},
			Request{Source: module("my.a\n")})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.200v, want %q", c.ending, err, c.want)
		}
		equal(t, c.ending+": steps so far", changes(tr, 1), []string{"removed my.a", "added my.b"})

		pid, err := os.ReadFile(pidFile)
		equal(t, "reading the child's id", err, nil)
		alive := func() bool {
			state, _ := exec.CommandContext(t.Context(), ps, "-o", "stat=", "-p",
				strings.TrimSpace(string(pid))).Output()
			return len(state) > 0 && state[0] != 'Z'
		}
		for tries := 0; alive() && tries < 50; tries++ {
			time.Sleep(100 * time.Millisecond)
		}
		equal(t, c.ending+": a child is left", alive(), false)
	}
}
