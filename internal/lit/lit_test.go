package lit

import (
	"slices"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
)

func TestPartsKnowTheirFirstLine(t *testing.T) {
	got := Split("a\nb\n// -----\r\nc\n  // -----\n")
	if want := []Part{{"a\nb\n", 1}, {"c\n", 4}, {"", 6}}; !slices.Equal(got, want) {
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
		if got := Verify(Part{text, 10}, seen); len(got) != mismatches {
			t.Errorf("%q: got %v, want %d mismatches", text, got, mismatches)
		}
	}
}
