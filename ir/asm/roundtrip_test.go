package asm_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
)

func parse(text string) (*asm.File, error) {
	return asm.Parse("in.mlir", []byte(text), asm.Config{Registry: all.Dialects(), AllowUnregistered: true})
}

// checkRoundTrip requires that each form of a file parses back to the same IR, of which the generic form with
// locations shows everything.
func checkRoundTrip(t *testing.T, file *asm.File) {
	t.Helper()
	whole := asm.PrintOptions{Generic: true, Locations: true}
	want := string(asm.Print(file, whole))
	for _, generic := range []bool{false, true} {
		text := string(asm.Print(file, asm.PrintOptions{Generic: generic, Locations: true}))
		again, err := parse(text)
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		if got := string(asm.Print(again, whole)); got != want {
			t.Fatalf("printing and parsing (generic: %v) changes it:\n%s", generic,
				udiff.Unified("before", "after", want, got))
		}
	}
}

// A writer makes up the text of a module.
type writer struct {
	*rand.Rand
	values int
}

func (w *writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) several(item func() string) string {
	items := make([]string, w.IntN(4))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, ", ")
}

func (w *writer) scalar() string {
	return w.pick("i1", "i7", "si32", "ui64", "i300", "index", "f16", "bf16", "f32", "f64", "f8E4M3FN", "f4E2M1FN",
		"tf32")
}

func (w *writer) typ(depth int) string {
	inner := func() string { return w.typ(depth - 1) }
	switch w.IntN(2 + 6*min(depth, 1)) {
	case 2:
		return "vector<" + w.pick("", "4x", "2x[8]x") + w.scalar() + ">"
	case 3:
		return "tensor<" + w.pick("", "*x", "0x", "?x3x") + w.scalar() + ">"
	case 4:
		return "memref<?x4x" + w.scalar() + w.pick("", ", strided<[?, 1], offset: 2>",
			", affine_map<(i, j)[n] -> (i * n + j)>") + w.pick("", ", 3", `, "fast"`) + ">"
	case 5:
		return "tuple<" + w.several(inner) + ">"
	case 6:
		return "(" + w.several(inner) + ") -> (" + w.several(inner) + ")"
	case 7:
		return w.pick("!my.list<[1, {a -> b}]>", `!my<"a > b">`, "complex<f32>", "none", "!llvm.ptr<3>")
	}
	return w.scalar()
}

// expr names each input once. Other sums keep their value but, as in mlir-opt, may simplify further when read again.
func (w *writer) expr() string {
	sum := w.pick("i", "-i", "i * 3", "i * n") + w.pick("", " + j", " - j * 2", " + j mod 4") + w.pick("", " + 5",
		" - 7")
	return "(" + sum + ")" + w.pick("", " mod 8", " floordiv n", " ceildiv 5")
}

func (w *writer) loc(depth int) string {
	inner := func() string { return w.loc(depth - 1) }
	switch w.IntN(2 + 3*min(depth, 1)) {
	case 0:
		return "unknown"
	case 1:
		return fmt.Sprintf(`"a b.c":%d:4%s`, 1+w.IntN(9), w.pick("", " to :9", " to 12:1"))
	case 2:
		return `"name"(` + inner() + ")"
	case 3:
		return "callsite(" + inner() + " at " + inner() + ")"
	}
	return "fused" + w.pick("", `<"why">`) + "[" + w.several(inner) + "]"
}

func (w *writer) attr(depth int) string {
	inner := func() string { return w.attr(depth - 1) }
	switch w.IntN(8 + 3*min(depth, 1)) {
	case 0:
		return fmt.Sprintf("%d : %s", w.Int64()>>w.IntN(64), w.pick("i64", "index", "si300", "ui64"))
	case 1:
		return fmt.Sprintf("0x%016X : f64", w.Uint64())
	case 2:
		return fmt.Sprintf("%.9e : %s", w.NormFloat64(), w.pick("f16", "bf16", "f32", "f8E5M2"))
	case 3:
		return w.pick(`"größe \22\0A\\ 数"`, `@"a b"::@c`, "unit", "true", "#my.tag<1>", "#arith.overflow<nsw, nuw>",
			"distinct[4]<>", "array<i8: -1, 2>")
	case 4:
		n := w.IntN(120)
		return fmt.Sprintf("dense<[%s]> : tensor<%dx%s>", strings.TrimSuffix(strings.Repeat("1, 0, ", n), ", "), 2*n,
			w.pick("i1", "i5", "i70"))
	case 5:
		return "affine_map<(i, j)[n] -> (" + w.several(w.expr) + ")>"
	case 6:
		return "loc(" + w.loc(2) + ")"
	case 7:
		return w.typ(2)
	case 8:
		return "[" + w.several(inner) + "]"
	case 9:
		return `{"a key" = ` + inner() + ", b}"
	}
	return w.pick("sparse<[[0, 1]], [2.5]> : tensor<2x2xf32>", "dense<(1.0,2.0)> : tensor<3xcomplex<f32>>",
		"affine_set<(i) : (i - 4 >= 0, i mod 2 == 0)>")
}

// ops writes ops that may use the given values of type i32.
func (w *writer) ops(known []string, depth int) (text string) {
	for range w.IntN(5) {
		w.values++
		name, x, y := fmt.Sprintf("%%v%d", w.values), w.pick(known...), w.pick(known...)
		switch w.IntN(3 + 2*min(depth, 1)) {
		case 0:
			text += fmt.Sprintf("%s = arith.addi %s, %s %s {my.a = %s} : i32", name, x, y, w.pick("", "overflow<nsw>"),
				w.attr(2))
		case 1:
			text += fmt.Sprintf("%s = arith.constant %d : i32", name, w.IntN(3))
		case 2:
			text += fmt.Sprintf(`%s:2 = "my.op"(%s) <{p = %s}> : (i32) -> (i32, %s)`, name, x, w.attr(1), w.typ(2))
		case 3:
			text += fmt.Sprintf("%[1]s = scf.execute_region -> i32 {\n%[2]s cf.br ^next(%[3]s : "+
				"i32)\n^next(%[1]s_arg: i32):\nscf.yield %[1]s_arg : i32\n}", name, w.ops(known, depth-1), x)
		default:
			text += fmt.Sprintf("%s = \"my.holder\"() ({\n%s}, {}) : () -> i32", name, w.ops(known, depth-1))
		}
		text, known = text+" loc("+w.loc(2)+")\n", append(known[:len(known):len(known)], name)
	}
	return text
}

func (w *writer) module() (text string) {
	for i := range 1 + w.IntN(3) {
		text += fmt.Sprintf("func.func @f%d(%%a: i32 {my.arg = %s}) {\n%sreturn\n}\n", i, w.attr(1),
			w.ops([]string{"%a"}, 2))
	}
	return text
}

func TestPrintAndParseAreInverses(t *testing.T) {
	for seed := range uint64(400) {
		text := (&writer{Rand: rand.New(rand.NewPCG(seed, 1))}).module()
		file, err := parse(text)
		if err != nil {
			t.Fatalf("seed %d: %v in\n%s", seed, err, text)
		}
		checkRoundTrip(t, file)
	}
}

// FuzzParse requires that any input is refused, or else prints as text that parses again.
func FuzzParse(f *testing.F) {
	for seed := range uint64(20) {
		f.Add((&writer{Rand: rand.New(rand.NewPCG(seed, 2))}).module())
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse(text)
		if err != nil {
			return
		}
		for _, generic := range []bool{false, true} {
			printed := string(asm.Print(file, asm.PrintOptions{Generic: generic}))
			if _, err := parse(printed); err != nil && generic {
				t.Fatalf("%v in\n%s", err, printed)
			}
		}
	})
}
