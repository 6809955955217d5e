package rewrite_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// function parses a function's body, and returns its ops in the order of the text.
func function(t *testing.T, body string) (*ir.Op, []*ir.Op) {
	t.Helper()
	file, err := asm.Parse("test.mlir", []byte("func.func @f(%x: i32, %c: i1) {"+body+"\nreturn }"),
		asm.Config{Registry: all.Dialects(), AllowUnregistered: true})
	if err != nil {
		t.Fatal(err)
	}
	f := file.Module.Body().First()
	return f, slices.Collect(f.Region(0).PreOrder())
}

func TestFolderPlacesConstants(t *testing.T) {
	f, ops := function(t, `
		%first = arith.constant 1 : i32
		"some.op"() : () -> ()
		%moved = arith.constant 2 : i32
		scf.if %c {
		  %nested = arith.constant 3 : i32
		  %again = arith.constant 1 : i32
		}`)
	first, moved, nested, again := ops[0], ops[2], ops[4], ops[5]
	folder := rewrite.NewFolder(rewrite.New(t.Context(), rewrite.Options{}))
	for _, c := range []struct {
		op, survivor *ir.Op
		outcome      rewrite.Outcome
		located      bool
	}{
		{first, first, rewrite.Unchanged, true},
		{moved, moved, rewrite.Hoisted, true},
		{nested, nested, rewrite.Hoisted, false},
		{again, first, rewrite.Replaced, false},
	} {
		outcome := folder.InsertKnownConstant(c.op, nil)
		if located := c.survivor.Loc() != ir.Unknown; outcome != c.outcome || located != c.located ||
			c.survivor.Block() != f.Body() {
			t.Errorf("%v: outcome %d, location %v", c.op, outcome, c.survivor.Loc())
		}
	}
	one := func() *ir.Op {
		return folder.GetOrCreateConstant(ops[3].Body(), arith.Dialect(), ir.IntOf(ir.I32, 1), ir.I32).Op()
	}
	if one() != first {
		t.Error("a constant that the folder holds was made again")
	}
	folder.NotifyRemoval(first)
	remade := one()
	folder.Clear()
	if remade == first || remade.Block() != f.Body() || one() == remade {
		t.Error("a forgotten constant was not made again in the function's entry block")
	}
}

func TestTryToFoldRepeatsUpToItsBound(t *testing.T) {
	for iterations, want := range map[int]rewrite.Outcome{1: rewrite.Updated, 2: rewrite.Replaced} {
		_, ops := function(t, "%zero = arith.constant 0 : i32\n%sum = arith.addi %zero, %x : i32")
		if got := rewrite.NewFolder(rewrite.New(t.Context(), rewrite.Options{})).TryToFold(ops[1],
			iterations); got != want {
			t.Errorf("%d iterations give outcome %d, want %d", iterations, got, want)
		}
	}
}

func TestACycleOfPatternsIsNamed(t *testing.T) {
	turn := func(name string, from, to *ir.OpDef) *rewrite.Pattern {
		return &rewrite.Pattern{Name: name, Root: from, Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
			return rw.Replace(op, arith.Binary(rw, to, op.Operand(0), op.Operand(1)))
		}}
	}
	f, _ := function(t, `%y = arith.addi %x, %x : i32 "some.use"(%y) : (i32) -> ()`)
	driver := rewrite.Greedy{Patterns: rewrite.NewPatternSet(turn("There", arith.AddI, arith.MulI),
		turn("Back", arith.MulI, arith.AddI))}
	_, err := driver.Run(rewrite.New(t.Context(), rewrite.Options{}), f)
	if err == nil || !strings.Contains(err.Error(), "Back -> There -> Back") {
		t.Errorf("got %v", err)
	}
}
