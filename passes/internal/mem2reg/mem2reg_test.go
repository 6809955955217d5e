package mem2reg

import (
	"fmt"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// watchedSlot is a function whose slot has a test.watch, with the given behaviour.
func watchedSlot(t *testing.T, user *slot.User) *ir.Op {
	d := &ir.Dialect{Name: "test"}
	d.Add(&ir.OpDef{Name: "test.watch", Operands: []ir.ValueSpec{ir.One("slot", ir.AnyType)}}, slot.Users.Attach(user))
	return parse(t, ir.NewRegistry(append(all.Dialects().Dialects(), d)...), `
		func.func @f(%a: f32, %b: f32) {
		  %cell = memref.alloca() : memref<f32>
		  "test.watch"(%cell) : (memref<f32>) -> ()
		  memref.store %a, %cell[] : memref<f32>
		  %old = memref.load %cell[] : memref<f32>
		  memref.store %b, %cell[] : memref<f32>
		  memref.store %old, %cell[] : memref<f32>
		  return
		}`)
}

func TestAUserThatRequiresDefinitionsGetsThem(t *testing.T) {
	for required, want := range map[bool]string{true: "%cell: %a %b %a", false: ""} {
		got := ""
		module := watchedSlot(t, &slot.User{
			RequiresDefinitions: func(*ir.Op) bool { return required },
			AmendStores: func(rw *rewrite.Rewriter, op *ir.Op, s slot.Slot, stores []slot.Definition) {
				if rw.Point().Next != op.Next() {
					t.Error("the rewriter is not just after the op")
				}
				got = s.Ptr.String() + ":"
				for _, definition := range stores {
					got += " " + definition.Value.String()
					if definition.Store.Operand(0) != definition.Value {
						t.Errorf("%v is not what its store stores", definition.Value)
					}
				}
			},
		})
		if err := promoteAll(t, module); err != nil || got != want {
			t.Errorf("required: %v; got %q and error %v, want %q", required, got, err, want)
		}
	}
}

func TestAmendingMayNotErase(t *testing.T) {
	for name, erase := range map[string]func(*rewrite.Rewriter, *ir.Op){
		"through the rewriter": func(rw *rewrite.Rewriter, op *ir.Op) { rw.Erase(op) },
		"behind its back":      func(_ *rewrite.Rewriter, op *ir.Op) { op.Erase() },
	} {
		module := watchedSlot(t, &slot.User{
			RequiresDefinitions: func(*ir.Op) bool { return true },
			AmendStores: func(rw *rewrite.Rewriter, _ *ir.Op, _ slot.Slot, stores []slot.Definition) {
				erase(rw, stores[0].Store)
			},
		})
		if err := promoteAll(t, module); err == nil || !strings.Contains(err.Error(), "'test.watch' erased IR") {
			t.Errorf("erasing %s gave the error %v", name, err)
		}
	}
}

// The shapes of one large function. Each writes the blocks from ^b0 up to ^bN, and slots for itself.
var shapes = []struct {
	name   string
	blocks func(n int, slot func() string, line func(string, ...any))
}{
	{"diamonds", func(n int, slot func() string, line func(string, ...any)) {
		s := slot()
		for i := 0; i < n; i += 2 {
			line("^b%d: %%v%[1]d = llvm.load %s : !llvm.ptr -> i32 llvm.cond_br %%c, ^b%d, ^b%d", i, s, i+1, i+2)
			line("^b%d: llvm.store %%v%d, %s : i32, !llvm.ptr llvm.br ^b%d", i+1, i, s, i+2)
		}
	}},
	{"slot-per-diamond", func(n int, slot func() string, line func(string, ...any)) {
		for i, s := 0, slot(); i < n; i += 2 {
			line("^b%d: %%v%[1]d = llvm.load %s : !llvm.ptr -> i32 llvm.cond_br %%c, ^b%d, ^b%d", i, s, i+1, i+2)
			s = slot()
			line("^b%d: llvm.store %%v%d, %s : i32, !llvm.ptr llvm.br ^b%d", i+1, i, s, i+2)
		}
	}},
	{"switch", func(n int, slot func() string, line func(string, ...any)) {
		s := slot()
		line("^b0: llvm.switch %%x : i32, ^b%d [0: ^b1", n)
		for i := 1; i < n; i++ {
			line(", %d: ^b%[1]d", i)
		}
		line("]")
		for i := 1; i < n; i++ {
			line("^b%d: %%v%[1]d = llvm.load %s : !llvm.ptr -> i32 llvm.store %%v%[1]d, %[2]s : i32, !llvm.ptr "+
				"llvm.br ^b%d", i, s, i+1)
		}
	}},
	{"nested-loops", func(n int, slot func() string, line func(string, ...any)) {
		s := slot()
		for i := range n / 2 {
			line("^b%d: %%v%[1]d = llvm.load %s : !llvm.ptr -> i32 llvm.br ^b%d", i, s, i+1)
			line("^b%d: llvm.store %%v%d, %s : i32, !llvm.ptr llvm.cond_br %%c, ^b%[2]d, ^b%[4]d", n-1-i, i, s, n-i)
		}
	}},
}

func largeFunction(n int, blocks func(int, func() string, func(string, ...any))) string {
	var entry, body strings.Builder
	slots := 0
	blocks(n, func() string {
		slots++
		fmt.Fprintf(&entry,
			"%%s%d = llvm.alloca %%x x i32 : (i32) -> !llvm.ptr llvm.store %%x, %%s%[1]d : i32, !llvm.ptr\n", slots)
		return fmt.Sprintf("%%s%d", slots)
	}, func(format string, args ...any) { fmt.Fprintf(&body, format+"\n", args...) })
	return fmt.Sprintf("llvm.func @f(%%x: i32, %%c: i1) {\n%sllvm.br ^b0\n%s^b%d: llvm.return\n}", &entry, &body, n)
}

// BenchmarkGrowth shows linear growth as a time per block that stays level. Each dominator tree but the switch's is at
// least half as deep as the function is long.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{1_000, 10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/blocks=%d", shape.name, n), func(b *testing.B) {
				original := parse(b, all.Dialects(), largeFunction(n, shape.blocks))
				for b.Loop() {
					b.StopTimer()
					module := original.Clone(nil)
					b.StartTimer()
					if err := promoteAll(b, module); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/block")
			})
		}
	}
}
