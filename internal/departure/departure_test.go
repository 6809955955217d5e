package departure

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/differences.md")

// A counterexample starts with the flags to run it with, and with what shows that mlir-opt is wrong:
//
//	check       the step check finds that its result differs
//	verifier    its result is invalid
//	refusal     it goes on where the explorer reports an error
//	comparison  only that the results differ, since what goes wrong lies outside a run
type counterexample struct {
	path, shownBy string
	flags         []string
}

func read(t *testing.T, d *Departure) counterexample {
	t.Helper()
	path := filepath.Join("testdata", d.Name+".mlir")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(text, []byte(d.Given)) {
		t.Errorf("it lacks %q, without which an exported test gets no caveat", d.Given)
	}
	lines := strings.SplitN(string(text), "\n", 3)
	flags := strings.Fields(strings.TrimPrefix(lines[0], "// FLAGS:"))
	return counterexample{path, strings.TrimPrefix(lines[1], "// SHOWN BY: "), flags}
}

type outcome struct {
	stdout, stderr string
	status         int
}

func run(t *testing.T, program string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := command.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return outcome{strings.TrimSpace(stdout.String()), stderr.String(), command.ProcessState.ExitCode()}
}

func (c counterexample) with(args ...string) []string {
	return append(append(args, c.flags...), c.path)
}

func TestCounterexamples(t *testing.T) {
	explorer := testenv.Explorer(t)
	for _, area := range Table {
		for _, d := range area.Departures {
			t.Run(d.Name, func(t *testing.T) {
				t.Parallel()
				c := read(t, d)
				ours := requireRight(t, explorer, c)
				t.Run("mlir-opt", func(t *testing.T) { requireWrong(t, explorer, c, ours) })
			})
		}
	}
}

// requireRight returns the explorer's result.
func requireRight(t *testing.T, explorer string, c counterexample) string {
	ours := run(t, explorer, c.with("opt")...)
	if refused := ours.status != 0; refused != (c.shownBy == "refusal") {
		t.Fatalf("the explorer exits with %d\n%s", ours.status, ours.stderr)
	}
	trace := filepath.Join(t.TempDir(), "trace")
	run(t, explorer, c.with("trace", "-o", trace)...)
	if check := run(t, explorer, "check", trace); check.status == 1 {
		t.Errorf("a step of the explorer differs:\n%s%s", check.stdout, check.stderr)
	}
	return ours.stdout
}

func requireWrong(t *testing.T, explorer string, c counterexample, ours string) {
	mlirOpt := testenv.Program(t, "mlir-opt-22")
	if parsed := run(t, mlirOpt, c.path); parsed.status != 0 {
		t.Fatalf("the input is invalid:\n%s", parsed.stderr)
	}
	theirs := run(t, mlirOpt, c.with("--mlir-disable-threading", "--mlir-print-ir-module-scope",
		"--mlir-print-ir-before-all", "--mlir-print-ir-after-all")...)
	if failed := theirs.status != 0; failed != (c.shownBy == "verifier") {
		t.Fatalf("it exits with %d\n%s", theirs.status, theirs.stderr)
	}
	if theirs.stdout == ours {
		t.Fatalf("it gives the explorer's result:\n%s", ours)
	}
	if c.shownBy != "check" {
		return
	}
	log, trace := filepath.Join(t.TempDir(), "log"), filepath.Join(t.TempDir(), "trace")
	if err := os.WriteFile(log, []byte(theirs.stderr), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, explorer, "import", log, "-o", trace)
	if check := run(t, explorer, "check", trace); check.status != 1 || !strings.Contains(check.stdout, "differ") {
		t.Errorf("the check finds no fault:\n%s%s\n%s", check.stdout, check.stderr, theirs.stdout)
	}
}

func TestEveryCounterexampleIsInTheTable(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.mlir")
	entries := 0
	for _, area := range Table {
		entries += len(area.Departures)
	}
	if len(paths) != entries {
		t.Errorf("there are %d counterexamples for %d entries", len(paths), entries)
	}
}

func TestTheDocIsFresh(t *testing.T) {
	const path = "../../docs/differences.md"
	const mark = "<!-- The rest is made by go test ./internal/departure -update. -->\n"
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	doc, _, _ := strings.Cut(string(old), mark)
	doc += mark
	for _, area := range Table {
		doc += "\n## " + area.Title + "\n\n| Rule | mlir-opt is wrong when | mlir-opt | Explorer |\n|---|---|---|---|\n"
		for _, d := range area.Departures {
			const row = "| `%s` | [%s](../internal/departure/testdata/%s.mlir) | %s | %s |\n"
			doc += fmt.Sprintf(row, strings.Join(d.Rules, "`, `"), d.Condition(), d.Name, d.Theirs, d.Ours)
		}
	}
	if *update {
		err = os.WriteFile(path, []byte(doc), 0o600)
	} else if doc != string(old) {
		err = errors.New("docs/differences.md is stale: run go test ./internal/departure -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryConformanceExceptionHasItsReason(t *testing.T) {
	list, err := os.ReadFile("../../.ci/conformance-exceptions")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" || len(words) > 2 {
			continue
		}
		if _, err := os.Stat(filepath.Join("testdata", words[len(words)-1]+".mlir")); err != nil {
			t.Errorf("%s names no departure", words[0])
		}
	}
}
