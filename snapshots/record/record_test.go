package record

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
)

func parse(t testing.TB, text string) *asm.File {
	t.Helper()
	file, err := asm.Parse("in.mlir", []byte(text),
		asm.Config{Registry: passes.Registry().Dialects(), AllowUnregistered: true})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return file
}

func pipelineOf(t testing.TB, text string) *pass.Pipeline {
	t.Helper()
	pipeline, err := passes.Registry().Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return pipeline
}

func passOf(run func(rw *rewrite.Rewriter, module *ir.Op)) *pass.Pipeline {
	instance := &pass.Instance{Run: func(env *pass.Env, module *ir.Op) error { run(env.Rewriter, module); return nil }}
	return &pass.Pipeline{Stages: []*pass.Stage{{Pass: &pass.Pass{Name: "mine"}, Instance: instance}}}
}

func traceOf(t testing.TB, text string, pipeline *pass.Pipeline, options Options) (*snapshots.Trace, error) {
	t.Helper()
	b := snapshots.NewBuilder(snapshots.Header{Name: "in.mlir", Source: text})
	err := New(parse(t, text), b, options).Run(context.Background(), pipeline)
	b.Finish(err)
	return b.Trace(), err
}

func mustTrace(t testing.TB, text string, pipeline *pass.Pipeline, options Options) *snapshots.Trace {
	t.Helper()
	trace, err := traceOf(t, text, pipeline, options)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// A witness prints the whole module after each step: the slow way to the texts that a Recorder must give.
type witness struct {
	rewrite.Deaf
	file  *asm.File
	depth int
	texts []string
}

func (w *witness) look() { w.texts = append(w.texts, string(asm.Print(w.file, asm.PrintOptions{}))) }

func (w *witness) StageBegan(*pass.Stage, []*ir.Op, bool) { w.look() }
func (w *witness) StageEnded(*pass.Stage, error)          {}
func (w *witness) StepBegan(*rewrite.Step)                { w.depth++ }

func (w *witness) UnitBegan(int) (rewrite.Listener, func() error) {
	return w, func() error { return nil }
}

func (w *witness) StepEnded(result rewrite.Result) error {
	if w.depth--; w.depth == 0 && result.OK() {
		w.look()
	}
	return nil
}

func checkSnapshots(t *testing.T, text string, pipeline func() *pass.Pipeline) *snapshots.Trace {
	t.Helper()
	w := &witness{file: parse(t, text)}
	if err := pipeline().Run(context.Background(), w.file.Module, pass.Config{Observer: w, Serial: true}); err != nil {
		t.Fatal(err)
	}
	trace := mustTrace(t, text, pipeline(), Options{})
	var got []string
	for n := range trace.Len() + 1 {
		file := parse(t, trace.TextWithLocations(n))
		got = append(got, string(asm.Print(file, asm.PrintOptions{})))
		if ops := len(slices.Collect(file.Module.PreOrder())); trace.Step(n).Ops != ops {
			t.Fatalf("step %d counts %d ops, but has %d", n, trace.Step(n).Ops, ops)
		}
	}
	if got, want := slices.Compact(got), slices.Compact(w.texts); !slices.Equal(got, want) {
		t.Fatalf("the snapshots are\n%s\nwant\n%s", strings.Join(got, "---\n"), strings.Join(want, "---\n"))
	}
	return trace
}

func TestSnapshotsOfBuiltInPasses(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.mlir")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			flags, _, _ := strings.Cut(strings.TrimPrefix(string(text), "// "), "\n")
			if trace := checkSnapshots(t, string(text), func() *pass.Pipeline {
				return pipelineOf(t, flags)
			}); trace.Len() < 4 {
				t.Errorf("only %d steps", trace.Len())
			}
		})
	}
}

// shuffle makes random changes, several to a step, in regions where any order of ops is valid.
func shuffle(seed uint64) *pass.Pipeline {
	holder := ir.UnregisteredOp("my.holder")
	return passOf(func(rw *rewrite.Rewriter, module *ir.Op) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func() *ir.Op {
			ops := slices.Collect(module.Region(0).PreOrder())
			return ops[random.IntN(len(ops))]
		}
		change := func(op, other *ir.Op) {
			switch rw.Before(other); random.IntN(6) {
			case 0:
				rw.SetAttr(op, "n", ir.IntOf(ir.I64, int64(random.IntN(3))))
			case 1:
				rw.Clone(op, nil)
			case 2:
				if !op.Contains(other) {
					rw.Erase(op)
				}
			case 3:
				if len(op.Regions()) > 0 && !op.Contains(other) {
					rw.MoveRegion(op.Region(0), rw.Create(&ir.State{Def: holder, Regions: []*ir.Region{{}}}).Region(0),
						nil)
				}
			case 4:
				if len(op.Regions()) > 0 && op.Body() != nil {
					rw.InlineBlock(op.Body(), op.Block(), op)
				}
			default:
				if !op.Contains(other) {
					rw.MoveAfter(op, other)
				}
			}
		}
		for range 8 {
			rw.Do(rewrite.Step{Name: "Shuffle"}, func() {
				for range 1 + random.IntN(5) {
					change(pick(), pick())
				}
			})
		}
	})
}

func TestSnapshotsOfRandomChanges(t *testing.T) {
	leaf := func(name string) string { return `"my.` + name + `"() : () -> ()` + "\n" }
	holder := func(body string) string { return "\"my.holder\"() ({\n" + body + "}) : () -> ()\n" }
	text := leaf("a") + holder(leaf("b")+holder(leaf("c")+leaf("d"))+leaf("e")) + holder(leaf("f")) + leaf("g")
	for seed := range uint64(500) {
		checkSnapshots(t, text, func() *pass.Pipeline { return shuffle(seed) })
	}
}

// additions returns functions of so many ops, of which one in a hundred folds.
func additions(functions, ops int) string {
	var text strings.Builder
	for f := range functions {
		fmt.Fprintf(&text, "func.func @f%d(%%0: i32) -> i32 {\n%%zero = arith.constant 0 : i32\n", f)
		for i := 1; i <= ops; i++ {
			other := "%0"
			if i%100 == 50 {
				other = "%zero"
			}
			fmt.Fprintf(&text, "%%%d = arith.addi %%%d, %s : i32\n", i, i-1, other)
		}
		fmt.Fprintf(&text, "return %%%d : i32\n}\n", ops)
	}
	return text.String()
}

func TestAFoldInALongFunctionIsAShortDiff(t *testing.T) {
	trace := mustTrace(t, additions(1, 10_000), pipelineOf(t, "canonicalize"), Options{})
	var changed []string
	for line := range strings.Lines(trace.Unified(49, 50, 3)) {
		if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "+ ") {
			changed = append(changed, strings.Join(strings.Fields(line), " "))
		}
	}
	want := []string{
		"- %4950 = arith.addi %4949, %zero : i32", "- %4951 = arith.addi %4950, %0 : i32",
		"+ %4951 = arith.addi %4949, %0 : i32",
	}
	if !slices.Equal(changed, want) {
		t.Errorf("got %q, want %q", changed, want)
	}
}

func TestTracesAreTheSameOnSeveralCores(t *testing.T) {
	long := strings.ReplaceAll(additions(1, 20_000), ", %0 :", ", %zero :")
	for name, run := range map[string]struct {
		text     string
		maxSteps int
	}{
		"many functions": {text: additions(300, 200)},
		"one function":   {text: long},
		"past the limit": {long, 3*batchSteps + 7},
	} {
		var files [2]bytes.Buffer
		for i := range files {
			options := Options{Serial: i == 0, Once: i == 1, MaxSteps: run.maxSteps}
			trace, err := traceOf(t, run.text, pipelineOf(t, "canonicalize,cse"), options)
			if (err != nil) != (run.maxSteps > 0) || trace.Len() <= batchSteps {
				t.Fatalf("%s: %d steps, and %v", name, trace.Len(), err)
			}
			if err := trace.Write(&files[i]); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
			t.Errorf("%s: the trace depends on how many cores made it", name)
		}
	}
}

func TestNamesAreUniqueAndInherited(t *testing.T) {
	trace := mustTrace(t, `func.func @f(%c: i1) -> i32 {
  %0:2 = "my.pair"() : () -> (i32, i32)
  scf.if %c { %x = "my.one"() : () -> i32 } else { %x = "my.two"() : () -> i32 }
  %x_1 = arith.constant 6 : i32
  %product = arith.muli %x_1, %x_1 : i32
  return %product : i32
}`, pipelineOf(t, "canonicalize"), Options{})
	for step, wanted := range map[int][]string{
		0:           {`%v0_0, %v0_1 = "my.pair"`, `%x = "my.one"`, `%x_2 = "my.two"`, "%x_1 = arith.constant 6"},
		trace.Len(): {"%product = arith.constant 36", "return %product"},
	} {
		for _, want := range wanted {
			if !strings.Contains(trace.Text(step), want) {
				t.Errorf("no %s in\n%s", want, trace.Text(step))
			}
		}
	}
}

func TestARunThatEndsBadlyKeepsItsSteps(t *testing.T) {
	trace, err := traceOf(t, additions(20, 500), pipelineOf(t, "canonicalize"), Options{MaxSteps: 7})
	if err == nil || !strings.Contains(err.Error(), "limit of 7 steps") || trace.Len() != 7 {
		t.Errorf("past the limit: %d steps, %v", trace.Len(), err)
	}
	trace, err = traceOf(t, additions(1, 1), passOf(func(rw *rewrite.Rewriter, module *ir.Op) {
		rw.Do(rewrite.Step{Name: "Mark"}, func() { rw.SetAttr(module, "my.mark", ir.Unit) })
		rw.Do(rewrite.Step{Name: "Break"}, func() { rw.Erase(module.Body().First()); panic("oops") })
	}), Options{})
	if err == nil || trace.Len() != 2 || trace.Step(2).Kind != snapshots.KindFailure || trace.Text(2) != trace.Text(1) {
		t.Errorf("after a panic: %d steps, %v", trace.Len(), err)
	}
}
