package asm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// manyFunctions is long enough to be read ahead, with some lines of its own before the given functions.
func manyFunctions(before map[int]string) string {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "%s func.func @f%d(%%x: i32) -> i32 {\n  %%y = \"my.op\"(%%x) {map = #map} : (i32) -> "+
			"i32 loc(#late)\n  return %%y : i32\n }\n", before[i], i)
	}
	return text.String()
}

func TestReadingFunctionsAheadChangesNothing(t *testing.T) {
	const distinct = " func.func private @%s() attributes {a = distinct[7]<unit>}\n"
	const named = " func.func private @%s(!llvm.struct<\"s\", (%s)>)\n"
	for name, before := range map[string]map[int]string{
		"plain":           nil,
		"late error":      {1500: " func.func @bad( {\n"},
		"two errors":      {500: " oops\n", 1500: " func.func @bad( {\n"},
		"undefined value": {1500: " func.func @bad() { \"my.use\"(%nothing) : (i32) -> () return }\n"},
		"value in scope":  {500: " %y = arith.constant 1 : i32\n"},
		"value defined later": {
			500: " \"my.use\"(%z) : (i32) -> ()\n", 1500: " \"my.mark\"() : () -> ()\n %z = arith.constant 1 : i32\n",
		},
		"alias on the way":    {500: "#late = loc(\"early\")\n"},
		"alias further on":    {1500: "#more = 1\n func.func private @g() attributes {a = #more}\n"},
		"distinct attributes": {500: fmt.Sprintf(distinct, "a"), 1500: fmt.Sprintf(distinct, "b")},
		"clashing structs":    {500: fmt.Sprintf(named, "a", "i32"), 1500: fmt.Sprintf(named, "b", "i64")},
		"inner module":        {500: " module {\n", 1500: " }\n"},
		"successor":           {1500: " \"my.jump\"()[^nowhere] : () -> ()\n"},
	} {
		for _, frame := range []string{"%s", "module {\n%s}\n"} {
			text := "#map = affine_map<(d0) -> (d0)>\n" + fmt.Sprintf(frame,
				manyFunctions(before)) + "#late = loc(\"late\")\n"
			// No other line begins as the first function's does then, so nothing is read ahead.
			alone := strings.Replace(text, " func.func", "\tfunc.func", 1)
			if got, want := outcome(t, text), outcome(t, alone); got != want {
				t.Errorf("%s in %q gives\n%.300s\nwant\n%.300s", name, frame, got, want)
			}
		}
	}
}

// longFunction has one block that is long enough to be read ahead, with some lines of its own before the given ops.
func longFunction(indent func(op int) string, before map[int]string) string {
	var text strings.Builder
	text.WriteString("func.func @f(%v0: i32) {\n %pair:2 = \"my.two\"() : () -> (i32, f32)\n")
	for i := 1; i < 6000; i++ {
		fmt.Fprintf(&text, "%s%s%%v%d = \"my.op\"(%%v%d, %%pair#1, %%v%d) : (i32, f32, i32) -> i32\n",
			before[i], indent(i), i, i-1, i/3)
	}
	return text.String() + " return\n}\n"
}

func TestReadingABlockAheadChangesNothing(t *testing.T) {
	const use, inner = " \"my.use\"(%s) : (%s) -> ()\n", " \"my.hold\"() ({ %s = \"my.op\"() : () -> i8 }) : () -> ()\n"
	for name, before := range map[string]map[int]string{
		"plain":              nil,
		"late error":         {5000: " oops\n"},
		"wrong type":         {5000: fmt.Sprintf(use, "%v7", "i64")},
		"no such result":     {5000: fmt.Sprintf(use, "%pair#2", "i32")},
		"undefined":          {5000: fmt.Sprintf(use, "%nothing", "i32")},
		"used too early":     {500: fmt.Sprintf(use, "%v5500", "i32")},
		"defined twice":      {5000: " %v7 = \"my.op\"() : () -> i32\n"},
		"shadowed":           {5000: fmt.Sprintf(inner, "%v7")},
		"reused in regions":  {500: fmt.Sprintf(inner, "%w"), 5000: fmt.Sprintf(inner, "%w")},
		"second block":       {5000: " cf.br ^next\n^next:\n"},
		"falls into a block": {5000: " return\n^next:\n"},
		"guess in a region":  {2000: " scf.execute_region {\n", 5999: " scf.yield\n }\n"},
	} {
		// Nothing is read ahead unless later lines are indented as the thousandth is.
		alike, apart := func(int) string { return " " }, func(op int) string { return string(" \t"[min(op/1500, 1)]) }
		if got, want := outcome(t, longFunction(alike, before)), outcome(t, longFunction(apart, before)); got != want {
			t.Errorf("%s gives\n%.300s\nwant\n%.300s", name, got, want)
		}
	}
}

func outcome(t *testing.T, text string) string {
	file, err := parse(text)
	if err != nil {
		return err.Error()
	}
	var users strings.Builder
	defs := map[string]*ir.OpDef{}
	for op := range file.Module.PreOrder() {
		if first := defs[op.Name()]; first != nil && first != op.Def() {
			t.Fatalf("%s has two definitions", op.Name())
		}
		defs[op.Name()] = op.Def()
		for _, result := range op.Results() {
			for _, user := range result.Users() {
				fmt.Fprint(&users, user.Pos.Line, " ")
			}
		}
	}
	return users.String() + string(asm.Print(file, asm.PrintOptions{Locations: true}))
}
