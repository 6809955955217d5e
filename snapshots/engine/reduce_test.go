package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// faulty has a pass that crashes on two kinds of op, each in its own way, and one that swaps a subtraction's operands.
func faulty() *Engine {
	define := func(name string, visit func(*rewrite.Rewriter, *ir.Op)) *pass.Pass {
		run := func(env *pass.Env, root *ir.Op) error {
			for op := range root.PostOrder() {
				visit(env.Rewriter, op)
			}
			return nil
		}
		return &pass.Pass{Name: name, New: func(pass.Settings) (*pass.Instance, error) {
			return &pass.Instance{Run: run}, nil
		}}
	}
	crash := define("crash", func(_ *rewrite.Rewriter, op *ir.Op) {
		if op.Name() == "arith.maxsi" && op.Operand(0).Op() != nil {
			panic("a maximum of a result")
		}
		if op.Name() == "arith.minsi" {
			panic("a minimum")
		}
	})
	swap := define("swap", func(rw *rewrite.Rewriter, op *ir.Op) {
		if op.Name() == "arith.subi" {
			rw.Do(rewrite.Step{Kind: rewrite.KindPattern, Name: "Swap", Op: op}, func() {
				rw.Modify(op, func() { op.SetOperands([]*ir.Value{op.Operand(1), op.Operand(0)}) })
			})
		}
	})
	return New(Config{Passes: passes.Registry().With(nil, crash, swap)})
}

// A writer makes a random function of integer code with regions, branches and calls.
type writer struct {
	*rand.Rand
	strings.Builder
	values int
}

func (w *writer) define(format string, args ...any) string {
	w.values++
	fmt.Fprintf(w, "%%v%d = "+format+"\n", append([]any{w.values}, args...)...)
	return fmt.Sprintf("%%v%d", w.values)
}

func (w *writer) code(live []string, ops, depth int) string {
	for range ops {
		x, y := live[len(live)-1], live[w.IntN(len(live))]
		var made string
		switch n := w.IntN(12); {
		case n == 0 && depth < 2:
			made = w.define("scf.if %%flag -> i32 {")
			fmt.Fprintf(w, "scf.yield %s : i32\n} else {\n", w.code(live, 3, depth+1))
			fmt.Fprintf(w, "scf.yield %s : i32\n}\n", y)
		case n == 1 && depth < 2:
			carried := fmt.Sprintf("%%carried%d", w.values)
			made = w.define("scf.for %%i%d = %%zero to %%three step %%one iter_args(%s = %s) -> i32 {", w.values,
				carried, x)
			fmt.Fprintf(w, "scf.yield %s : i32\n}\n", w.code(append(live, carried), 3, depth+1))
		case n == 2:
			made = w.define("func.call @twice(%s) : (i32) -> i32", x)
		case n == 3:
			made = w.define("arith.addi %s, %s : i32", x, w.define("arith.constant %d : i32", w.IntN(3)))
		default:
			names := []string{"addi", "xori", "muli", "subi", "addi", "xori", "maxsi", "minsi"}
			made = w.define("arith.%s %s, %s : i32", names[max(n-4, 0)], x, y)
		}
		live = append(live[:len(live):len(live)], made)
	}
	return live[len(live)-1]
}

func randomModule(seed uint64) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0))}
	w.WriteString("func.func @twice(%x: i32) -> i32 {\n%y = arith.addi %x, %x : i32\nreturn %y : i32\n}\n")
	w.WriteString("func.func @f(%a: i32, %b: i32, %flag: i1) -> i32 {\n")
	w.WriteString(
		"%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n%three = arith.constant 3 : index\n")
	first := w.code([]string{"%a", "%b"}, 8, 0)
	fmt.Fprintf(w, "cf.cond_br %%flag, ^side, ^end(%s : i32)\n^side:\n", first)
	fmt.Fprintf(w, "cf.br ^end(%s : i32)\n^end(%%met: i32):\n", w.code([]string{"%b", first}, 6, 0))
	fmt.Fprintf(w, "return %s : i32\n}\n", w.code([]string{"%a", "%met"}, 8, 0))
	return w.String()
}

func TestAReducedCaseIsValidAndSmallAndKeepsItsFault(t *testing.T) {
	e := faulty()
	differs := func(trace *snapshots.Trace) bool {
		for step := range trace.Steps(1, trace.Len()) {
			if verdict, _ := e.checker(trace).Step(t.Context(), step.Index); verdict.Kind == check.Differs {
				return step.Name == "Swap"
			}
		}
		return false
	}
	for _, c := range []struct {
		pipeline, last string
		goal           Goal
		same           func(before, after *snapshots.Trace) bool
	}{
		{"cse,crash", "crash", Goal{}, func(before, after *snapshots.Trace) bool {
			return after.Status().Failure != nil && after.Status().Failure.Message == before.Status().Failure.Message
		}},
		{"cse,swap,canonicalize", "swap", Goal{}, func(_, after *snapshots.Trace) bool { return differs(after) }},
		{"cse,canonicalize", "canonicalize", Goal{Fires: "FoldIdentity"}, func(_, after *snapshots.Trace) bool {
			return strings.Contains(
				fmt.Sprint(countPatterns(Side{Trace: after}, Side{Trace: after, From: after.Len()})), "FoldIdentity")
		}},
	} {
		reduced := 0
		for seed := range uint64(15) {
			run, _ := e.Record(t.Context(), Input{Source: randomModule(seed), Pipeline: c.pipeline})
			best, err := e.Reduce(t.Context(), run, c.goal, nil)
			if errors.Is(err, ErrNoFault) && strings.Contains(err.Error(), "no step") {
				continue
			}
			reduced++
			file := e.LitFile(best)
			again, _ := e.Record(t.Context(), Input{Source: file, Pipeline: best.Pipeline})
			if err != nil || again.Trace == nil || !c.same(run.Trace, again.Trace) || best.Pipeline != c.last ||
				best.Ops > 6 {
				t.Errorf("%s with seed %d gives the error %v, and\n%s", c.pipeline, seed, err, file)
			}
		}
		if reduced < 5 {
			t.Errorf("only %d of the modules had a fault under %s", reduced, c.pipeline)
		}
	}
}

func TestAnInterruptedReductionGivesItsBestSoFar(t *testing.T) {
	e := faulty()
	run, _ := e.Record(t.Context(), Input{Source: randomModule(1)})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	goal := Goal{Accepts: func(_ context.Context, text string) bool { return strings.Contains(text, "arith.xori") }}
	var told []Reduction
	best, err := e.Reduce(ctx, run, goal, func(r Reduction) {
		if told = append(told, r); len(told) == 2 {
			interrupt()
		}
	})
	if !errors.Is(err, context.Canceled) || len(told) != 2 || best.Source != told[1].Source || best.Ops >= told[0].Ops {
		t.Errorf("got %d ops and the error %v, after %d results", best.Ops, err, len(told))
	}
}

func TestAnExportTakesTheBestReductionThatItsTimeAllows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := &pass.Pass{Name: "slow", New: func(pass.Settings) (*pass.Instance, error) {
			return &pass.Instance{Run: func(env *pass.Env, root *ir.Op) error {
				time.Sleep(20 * time.Second)
				env.Rewriter.Do(rewrite.Step{Kind: rewrite.KindPattern, Name: "Mark", Op: root}, func() {
					env.Rewriter.Modify(root, func() { root.SetAttr("test.mark", ir.String("seen")) })
				})
				return nil
			}}, nil
		}}
		e := New(Config{Passes: passes.Registry().With(nil, slow)})
		run, err := e.Record(t.Context(), Input{Source: testenv.AdditionChain(100), Pipeline: "slow"})
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 70*time.Second)
		defer cancel()
		if _, step, err := e.reducedAt(ctx, run, 1); step != 1 || err != nil {
			t.Errorf("got step %d and %v", step, err)
		}
	})
}
