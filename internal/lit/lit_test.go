package lit

import (
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
)

func TestPartsKnowTheirFirstLine(t *testing.T) {
	got := Split("a\nb\n// -----\r\nc // -----\n// -----0\n// -----", Marker)
	if want := []Part{{"a\nb\n", 1}, {"\r\nc ", 3}, {"\n// -----0\n// -----", 4}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestExpectationsFindTheirDiagnostic(t *testing.T) {
	seen := []*ir.Diagnostic{{Line: 11, Message: "needs 2 operands"}}
	for text, mismatches := range map[string]int{
		"\nop // expected-error {{needs 2}}":               0,
		"// expected-error @+1 {{needs 2}}\nop":            0,
		"// expected-error @below {{needs 2}}\nop":         0,
		"\nop\n// expected-error @above {{needs 2}}":       0,
		"\nop // expected-error-re {{needs {{[0-9]}} op}}": 0,
		"\nop":                                          1,
		"op // expected-error {{needs 2}}":              2,
		"\nop // expected-warning {{needs 2}}":          2,
		"\nop // expected-error {{needs {{[0-9]}} op}}": 2,
	} {
		if got := Verify(Part{text, 10}, seen, false); len(got) != mismatches {
			t.Errorf("%q: got %v, want %d mismatches", text, got, mismatches)
		}
	}
}

func TestAFileNamesItsOwnPasses(t *testing.T) {
	for text, want := range map[string]string{
		"// RUN: mlir-opt %s -cse --mlir-print-debuginfo -o %t | FileCheck %s --check-prefix=A": "-cse",
		"// RUN: mlir-opt %s | mlir-opt | FileCheck %s\n// RUN: not my-opt -p 'a(b{c d})' %s": "" +
			"--pass-pipeline=a(b{c d})",
		"// RUN: mlir-opt %s -a \\\r\n// RUN: -b=\"c d\" | mlir-opt-22 -e | mlir-runner -e main": "-a;-b=c d;-e",
		"// RUN: mlir-opt %s -a\n// END.\n// RUN: mlir-opt %s -b":                                "-a",
		"// DEFINE: %{x} = -a\n// DEFINE: %{go} = mlir-opt %s \\\n// DEFINE: %{x}\n// RUN: %{go}\n" +
			"// REDEFINE: %{x} = -b\n// RUN: %{go}": "-a|-b",
		`{-# external_resources: { mlir_reproducer: { pipeline: "a{b=\22c\22}", verify_each: true } } #-}`: "" +
			`--pass-pipeline=a{b="c"}`,
		"// DEFINE: %{x} = %{x}%{x}\n// RUN: mlir-opt %{x}": "in.mlir:2: cannot read this RUN line",
	} {
		commands, err := Commands("in.mlir", text)
		var spelled []string
		for _, command := range commands {
			spelled = append(spelled, strings.Join(command.Flags, ";"))
		}
		if got := strings.Join(spelled, "|"); got != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%q: got %q and %v, want %q", text, got, err, want)
		}
	}
}
