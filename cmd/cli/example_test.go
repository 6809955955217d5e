package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/cmd/cli"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/snapshots/store"
	"github.com/irexplorer/irexplorer/web"
)

// toyDialect has a call, a view and a loop, of which no pass knows anything but their interfaces.
func toyDialect() *ir.Dialect {
	d := &ir.Dialect{Name: "toy"}
	d.Add(&ir.OpDef{
		Name:     "toy.invoke",
		Operands: []ir.ValueSpec{ir.Variadic("with", ir.AnyType)},
		Results:  []ir.ValueSpec{ir.Variadic("gives", ir.AnyType)},
		Attrs:    []ir.AttrSpec{{Name: "target", Kind: ir.FlatSymbolKind}},
		Format:   "$target `(` $with `)` attr-dict `:` functional-type(operands, results)",
	}, ir.Calls("target", "with"))
	d.Add(&ir.OpDef{
		Name:     "toy.window",
		Operands: []ir.ValueSpec{ir.One("onto", ir.AnyMemRef)},
		Results:  []ir.ValueSpec{ir.One("window", ir.AnyMemRef)},
		Traits:   ir.Pure | ir.SameOperandAndResultTypes,
		Format:   "$onto attr-dict `:` type($onto)",
	}, ir.Views("onto"))
	d.Add(&ir.OpDef{
		Name:    "toy.repeat",
		Attrs:   []ir.AttrSpec{{Name: "times", Kind: ir.IntKind(ir.I64)}},
		Regions: []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
		Traits:  ir.RecursiveEffects | ir.SingleBlock | ir.NoTerminator | ir.AffineLoop,
		Format:  "$times $body attr-dict",
	}, ir.Implements(func(op *ir.Op) ir.Loop {
		return ir.Loop{Bodies: op.Regions(), Results: op.Results(), Runs: op.IntAttr("times") > 0, Ends: true}
	}))
	interp.Define(d, map[string]interp.Meaning{
		"invoke": func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.CallSymbol(op.Attr("target").(ir.SymbolRef), m.Operands(op))
		},
		"window": interp.Forward,
		"repeat": func(m *interp.Machine, op *ir.Op) interp.Value {
			for range op.IntAttr("times") {
				m.Enter(op.NamedRegion("body"))
			}
			return nil
		},
	})
	return d
}

func withToy() *pass.Registry { return passes.Registry().With([]*ir.Dialect{toyDialect()}) }

const toyProgram = `
func.func private @double(%x: i32) -> i32 {
  %twice = arith.addi %x, %x : i32
  return %twice : i32
}
func.func @f(%out: memref<i32>, %d: i32) -> i32 {
  %c21 = arith.constant 21 : i32
  %answer = toy.invoke @double(%c21) : (i32) -> i32
  %quiet = memref.alloca() : memref<i32>
  %busy = memref.alloca() : memref<i32>
  toy.repeat 4 {
    %onQuiet = toy.window %quiet : memref<i32>
    %onBusy = toy.window %busy : memref<i32>
    %steady = affine.load %onQuiet[] : memref<i32>
    %changing = affine.load %busy[] : memref<i32>
    %sum = arith.addi %steady, %changing : i32
    affine.store %sum, %onBusy[] : memref<i32>
    %sure = arith.remui %answer, %d : i32
    %called = toy.invoke @double(%c21) : (i32) -> i32
  }
  toy.repeat 0 {
    %skipped = arith.remui %c21, %d : i32
  }
  return %answer : i32
}`

// A main of one's own, with one more dialect, has every command of the explorer.
func Example() {
	folder, err := os.MkdirTemp("", "toy")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	file, trace := filepath.Join(folder, "toy.mlir"), filepath.Join(folder, "toy.trace")
	if err := os.WriteFile(file, []byte(toyProgram), 0o600); err != nil {
		panic(err)
	}
	// Such a main is just: os.Exit(cli.Main(withToy(), os.Args[1:]))
	cli.Main(withToy(), []string{"trace", "--affine-loop-invariant-code-motion", file, "-o", trace})
	cli.Main(withToy(), []string{"steps", trace})
	cli.Main(withToy(), []string{"check", trace})
	cli.Main(withToy(), []string{"run", file, "--entry", "f", "--arg", "0", "--arg", "5"})
	// Output:
	// 1  affine-loop-invariant-code-motion  hoist  HoistAffineInvariant  toy.window %onQuiet in @f
	// 2  affine-loop-invariant-code-motion  hoist  HoistAffineInvariant  toy.window %onBusy in @f
	// 3  affine-loop-invariant-code-motion  hoist  HoistAffineInvariant  affine.load %steady in @f
	// 4  affine-loop-invariant-code-motion  hoist  HoistAffineInvariant  arith.remui %sure in @f
	// 4 steps: 4 same, 0 not checked
	// 42 : i32
}

func TestThePageShowsAndExplainsAnyDialect(t *testing.T) {
	database, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "toy.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	sessions := session.NewManager(database, engine.New(engine.Config{Passes: withToy()}), session.Config{})
	defer sessions.Close()
	server, err := web.NewServer(sessions, web.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	input := engine.Input{Source: toyProgram, Pipeline: "affine-loop-invariant-code-motion"}
	created, err := sessions.Create(t.Context(), "", input)
	if err != nil {
		t.Fatal(err)
	}
	id := created.Info().ID
	for found, err := range sessions.Watch(t.Context(), id) {
		if err != nil || found.Info().State != session.Running {
			break
		}
	}
	for path, want := range map[string]string{
		"/sessions/ID?step=1":                    "toy.window",
		"/sessions/ID?step=1&view=run":           "42",
		"/api/v1/sessions/ID/steps/1/check":      `"verdict":"same"`,
		"/api/v1/sessions/ID/why?step=0&line=15": "affine.store",
	} {
		page := httptest.NewRecorder()
		server.ServeHTTP(page,
			httptest.NewRequest(http.MethodGet, "http://localhost"+strings.Replace(path, "ID", id, 1), nil))
		if page.Code != http.StatusOK || !strings.Contains(page.Body.String(), want) {
			t.Errorf("%s answers %d, without %q: %.300s", path, page.Code, want, page.Body)
		}
	}
}

func runOnToy(t *testing.T, text string) *ir.Op {
	t.Helper()
	registry := withToy()
	dialects := registry.Dialects()
	pipeline, err := registry.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	file, err := asm.Parse("toy.mlir", []byte(toyProgram), asm.Config{Registry: dialects})
	if err != nil {
		t.Fatal(err)
	}
	if err := pipeline.Run(t.Context(), file.Module, pass.Config{Verify: dialects}); err != nil {
		t.Fatal(err)
	}
	return file.Module.Symbol("f")
}

func TestSCCPFollowsAnyCall(t *testing.T) {
	returned := runOnToy(t, "sccp").Body().Last().Operand(0)
	if n, _ := ir.ConstantInt(returned); n != 42 {
		t.Errorf("@f returns %v, want the constant 42", returned)
	}
}

func TestCodeMotionServesAnyLoop(t *testing.T) {
	for text, want := range map[string][]string{
		"loop-invariant-code-motion":        {"steady", "changing", "sum", "called", "skipped"},
		"affine-loop-invariant-code-motion": {"changing", "sum", "called", "skipped"},
	} {
		var left []string
		for op := range runOnToy(t, text).PreOrder() {
			if ir.Declares[ir.Loop](op.Parent()) && op.NumResults() > 0 {
				left = append(left, op.Result(0).Name)
			}
		}
		if !slices.Equal(left, want) {
			t.Errorf("%s leaves %v in the loops, want %v", text, left, want)
		}
	}
}
