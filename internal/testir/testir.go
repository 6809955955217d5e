// Package testir makes IR for tests.
package testir

import (
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
)

// Module parses text in any dialects, built in or not, as the file test.mlir.
func Module(tb testing.TB, text string) *ir.Op {
	tb.Helper()
	file, err := asm.ParseText("test.mlir", text, asm.Config{Registry: all.Dialects(), AllowUnregistered: true})
	if err != nil {
		tb.Fatalf("%v\n%s", err, text)
	}
	return file.Module
}
