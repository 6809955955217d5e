package datalayout_test

import (
	"fmt"
	"testing"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
)

func TestFootprints(t *testing.T) {
	const x86 = "i8 = dense<8> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i64 = dense<64> : vector<2xi64>, " +
		"f80 = dense<128> : vector<2xi64>"
	for _, c := range []struct {
		spec, typ   string
		size, align int64 // 0 if not known
	}{
		{"", "i1", 1, 1},
		{"", "i24", 3, 4},
		{"", "i64", 8, 4},
		{"", "vector<3xf32>", 16, 16},
		{"", "!llvm.struct<(i8, i64, i8)>", 16, 4},
		{x86, "!llvm.struct<(i8, i64, i8)>", 24, 8},
		{x86, "!llvm.struct<packed (i8, i64, i8)>", 10, 1},
		{x86, "i33", 5, 8},
		{x86, "i256", 32, 8},
		{x86, "!llvm.array<2 x f80>", 32, 16},
		{"index = 32", "index", 4, 4},
		{"!llvm.ptr = dense<32> : vector<3xi64>", "!llvm.ptr<3>", 4, 4},
		{"", "vector<[4]xf32>", 0, 0},
		{"", `!llvm.struct<"s", opaque>`, 0, 0},
		{"", "!llvm.array<4000000000 x array<4000000000 x i64>>", 0, 0},
	} {
		source := fmt.Sprintf("module attributes {dlti.dl_spec = #dlti.dl_spec<%s>, test.type = %s} {}", c.spec, c.typ)
		file, err := asm.Parse("test.mlir", []byte(source),
			asm.Config{Registry: all.Dialects(), AllowUnregistered: true})
		if err != nil {
			t.Fatal(err)
		}
		f, known := datalayout.At(file.Module).Of(file.Module.TypeAttr("test.type"))
		if known != (c.size > 0) || known && (f.Size() != c.size || f.Align != c.align) {
			t.Errorf("%s under <%s>: size %d, alignment %d, known %v; want %d and %d", c.typ, c.spec, f.Size(), f.Align,
				known, c.size, c.align)
		}
	}
}
