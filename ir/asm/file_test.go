package asm_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
)

func printed(t *testing.T, text string) string {
	t.Helper()
	file, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return string(asm.Print(file, asm.PrintOptions{}))
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	const clean = "// Größe\nfunc.func @f() attributes {my.note = \"数\", my.type = !my.t<a,\n b>} {\n  return\n}\n"
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	want := printed(t, clean)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "tabs": strings.ReplaceAll(clean, "  ", "\t"),
		"no final newline": strings.TrimSpace(clean),
		"UTF-8 mark":       "\xef\xbb\xbf" + clean, "UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
	} {
		if got := printed(t, text); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestErrorsAreLocated(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{
			"func.func @f(%a: i32) {\n  %b = arith.addf %a, %a : f32\n}",
			"2:19: error: %a is of type i32, but is used here as f32",
		},
		{"func.func @f() {\n  cf.br ^gone\n}", "2:9: error: there is no block ^gone"},
		{
			"func.func @f() {\n  \"a.use\"(%x) : (i1) -> ()\n  %x = arith.constant true\n  return\n}",
			"2:3: error: operand 0 (%x) does not dominate",
		},
		{
			"%x = arith.constant 1 : i8\nfunc.func @f() -> i8 {\n  return %x : i8\n}",
			"3:3: error: 'func.return' op uses %x, which is defined outside",
		},
		{"%x = arith.constant 256 : i8", "1:21: error: this integer is out of range for i8"},
		{"%x = arith.constant 1 : f32", "1:21: error: a value of type f32 needs a decimal point"},
		{"\"a.b\"() {s = “x”} : () -> ()", "1:14: error: unexpected character '“'"},
		{"\x1b[1mmodule {}", "1:1: error: this is a terminal's colour code"},
		{"ML\xefR\x0d", "1:1: error: this is MLIR bytecode"},
		{"scf.index_switch %n -> default {}", "1:24: error: expected a type"},
		{"%x = arith.adi", "1:6: error: there is no op 'arith.adi'; did you mean 'arith.addi'?"},
	} {
		if _, err := parse(c.text); err == nil || !strings.HasPrefix(err.Error(), "in.mlir:"+c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestSmallInputsStaySmall(t *testing.T) {
	doubling := "#a0 = [1, 1]\n"
	for i := 1; i < 60; i++ {
		doubling += fmt.Sprintf("#a%d = [#a%d, #a%[2]d]\n", i, i-1)
	}
	attribute := func(value string) string { return `"a.b"() {x = ` + value + "} : () -> ()" }
	for _, c := range []struct{ text, refusal string }{
		{attribute("dense<0> : tensor<1000000000000xi8>"), ""},
		{attribute("-1 : i16777215"), ""},
		{attribute("1 : i16777216"), "at most 16777215 bits"},
		{attribute(strings.Repeat("[", 100_000)), "limit of 512 levels"},
		{attribute("affine_map<(i) -> (" + strings.Repeat("(", 100_000)), "limit of 512 levels"},
		{strings.Repeat("module {", 100_000), "limit of 512 levels"},
		{doubling, "with its aliases written out"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		file, err := parse(c.text)
		if err == nil {
			asm.Print(file, asm.PrintOptions{})
		}
		runtime.ReadMemStats(&after)
		var d *ir.Diagnostic
		if (c.refusal != "") != errors.As(err, &d) || d != nil && !strings.Contains(d.Message, c.refusal) {
			t.Errorf("%.40s: got %v, want %q", c.text, err, c.refusal)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 20<<20 {
			t.Errorf("%.40s allocates %d bytes", c.text, allocated)
		}
	}
}

func TestAliasesAreNumberedAcrossFunctions(t *testing.T) {
	var text, definitions string
	for i := range 200 {
		text += fmt.Sprintf("func.func private @f%d(memref<4xf32, affine_map<(i) -> (i + %d)>>)\n", i, 1+i%3)
	}
	for i, name := range []string{"map", "map1", "map2"} {
		definitions += fmt.Sprintf("#%s = affine_map<(d0) -> (d0 + %d)>\n", name, i+1)
	}
	if got := printed(t, text); !strings.HasPrefix(got, definitions+"module {") ||
		!strings.Contains(got, "@f199(memref<4xf32, #map1>)") {
		t.Errorf("got\n%s", got)
	}
}

func TestFaultyFormatsAreRefused(t *testing.T) {
	for format, want := range map[string]string{
		"$x": "lacks attr-dict", "$y attr-dict": "$y is not declared", "($x)? attr-dict": "needs an anchor",
	} {
		def := &ir.OpDef{Name: "my.op", Operands: []ir.ValueSpec{ir.Optional("x", ir.IndexOnly)}, Format: format}
		if err := asm.CheckFormat(def); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", format, err, want)
		}
	}
}

func TestAHugeIntegerIsHexadecimal(t *testing.T) {
	config := asm.Config{Registry: all.Dialects()}
	digits := "0x" + strings.Repeat("f", 70_001)
	file, err := asm.ParseText("", "%c = arith.constant -"+digits+" : i300000", config)
	if err != nil || !strings.Contains(string(asm.Print(file, asm.PrintOptions{})), "-"+digits+" : i300000") {
		t.Errorf("it does not print as it was written; %v", err)
	}
	_, err = asm.ParseText("", "%c = arith.constant "+strings.Repeat("9", 100_001)+" : i400000", config)
	if err == nil || !strings.Contains(err.Error(), "write it in hexadecimal") {
		t.Errorf("a decimal past the limit gives %v", err)
	}
}
