// Package littest writes a step of a Trace as a test for lit and FileCheck, which mlir-opt can run. Start with [Of].
package littest

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
)

// Of returns step n of a trace as a test. A compiler cannot stop after one step, so the
// test starts from the snapshot before it and checks all that its pass then does.
func Of(ctx context.Context, registry *pass.Registry, trace *snapshots.Trace, n int) (string, error) {
	if n < 1 || n > trace.Len() {
		return "", fmt.Errorf("a test needs a step from 1 to %d", trace.Len())
	}
	step := trace.Step(n)
	if trace.Header().Inferred {
		return ofAnotherCompiler(trace, step)
	}
	stage := trace.Passes()[step.Pass]
	about := "Checks that " + step.Name + " applies"
	if step.Op != "" {
		about += " to " + step.Op
	}
	input := InputFor(trace, n-1, step)
	output, err := optimize(ctx, registry, input, stage.Text, nil)
	if err != nil {
		return "", fmt.Errorf("%s fails on the snapshot before step %d, so there is no result to check: %w", stage.Name,
			n, err)
	}
	if without, err := optimize(ctx, registry, input, stage.Text, []string{step.Name}); err == nil &&
		without == output {
		about += ", though other rules of the pass reach the same result without it"
	}
	comments := append([]string{about + "."}, caveats(trace, step, input)...)
	return litFile("mlir-opt %s", comments, upstreamSpelling(stage), input, checkLines(output, true)), nil
}

// optimize returns what mlir-opt prints for an input.
func optimize(ctx context.Context, registry *pass.Registry, input, text string, disabled []string) (string, error) {
	pipeline, err := registry.Parse(text)
	if err != nil {
		return "", err
	}
	file, err := asm.ParseText("snapshot", input, asm.Config{Registry: registry.Dialects(), AllowUnregistered: true})
	if err != nil {
		return "", err
	}
	if err := pipeline.Run(ctx, file.Module, pass.Config{Disabled: disabled}); err != nil {
		return "", err
	}
	return string(asm.Print(file, asm.PrintOptions{})), nil
}

// upstreamSpelling gives a pass the name and options that make mlir-opt do the same.
func upstreamSpelling(stage snapshots.Pass) string {
	switch {
	case stage.Name == "fold":
		return strings.Replace(stage.Text, "fold", "test-single-fold", 1)
	case stage.Name == "warp-distribute" && !strings.Contains(stage.Text, "{"):
		return strings.Replace(stage.Text, stage.Name,
			"test-vector-warp-distribute{hoist-uniform distribute-transfer-write propagate-distribution}", 1)
	case stage.Name == "warp-distribute":
		return strings.Replace(stage.Text, stage.Name, "test-vector-warp-distribute", 1)
	}
	return stage.Text
}

var (
	symbolName = lazy.Regexp(`@(?:[\w$.]+|"(?:[^"\\]|\\.)*")`)
	passText   = lazy.Regexp(`^([\w-]+)(?:\{(.*)\})?$`)
)

// functionWithCallees returns a snapshot without the top-level symbols that a function does not need.
func functionWithCallees(trace *snapshots.Trace, step int, function string) string {
	rows, _ := trace.Rows(step, 0, math.MaxInt)
	owners, mentions := make([]string, len(rows)), map[string][]string{} // "" owns what is in no such symbol.
	owner := ""
	for i, row := range rows {
		if row.Depth == 0 || row.Depth == 1 && row.Flags&snapshots.Head != 0 {
			owner = definedOn(row)
		}
		owners[i], mentions[owner] = owner, append(mentions[owner], symbolName().FindAllString(row.Text, -1)...)
	}
	if mentions[function] == nil {
		return trace.Text(step)
	}
	needed := map[string]bool{}
	for pending := []string{"", function}; len(pending) > 0; pending = pending[1:] {
		if symbol := pending[0]; !needed[symbol] {
			needed[symbol], pending = true, append(pending, mentions[symbol]...)
		}
	}
	var text strings.Builder
	for i, row := range rows {
		if needed[owners[i]] {
			text.WriteString(strings.Repeat("  ", row.Depth) + row.Text + "\n")
		}
	}
	return trace.Unfold(text.String())
}

// definedOn returns the name of the function or global that starts on a row within the module, or "".
func definedOn(row snapshots.Row) string {
	op, _, _ := strings.Cut(row.Text, " ")
	if row.Depth > 0 && (strings.HasSuffix(op, "func") || strings.HasSuffix(op, "global")) {
		return symbolName().FindString(row.Text)
	}
	return ""
}

// litFile puts a test together. END. keeps lit from reading commands out of the user's IR.
func litFile(command string, comments []string, stage, input string, checks []string) string {
	about := ""
	for _, comment := range comments {
		about += "// " + oneLine(comment) + "\n"
	}
	prefix, fileCheck := "CHECK", "FileCheck %s"
	for strings.Contains(input+about+stage, prefix) {
		prefix += "X"
		fileCheck = "FileCheck %s --check-prefix=" + prefix
	}
	flag := "--pass-pipeline=" + litQuote("builtin.module("+stage+")")
	if parts := passText().FindStringSubmatch(stage); parts != nil {
		flag = "--" + parts[1]
		if parts[2] != "" {
			flag += "=" + litQuote(parts[2])
		}
	}
	var test strings.Builder
	fmt.Fprintf(&test, "// RUN: %s --allow-unregistered-dialect %s | %s\n", command, flag, fileCheck)
	fmt.Fprintf(&test, "// END.\n\n%s\n", about)
	for _, check := range checks {
		test.WriteString("// " + prefix + check + "\n")
	}
	return test.String() + "\n" + input
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func litQuote(word string) string {
	return "'" + strings.NewReplacer("'", `'"'"'`, "%", "%%").Replace(oneLine(word)) + "'"
}

// InputFor returns as much of a snapshot as a step's pass needs: the step's function and what that refers to.
func InputFor(trace *snapshots.Trace, snapshot int, step snapshots.Step) string {
	if step.Func == "" || strings.HasPrefix(step.PassName, "transform") {
		return trace.Text(snapshot)
	}
	return functionWithCallees(trace, snapshot, step.Func)
}
