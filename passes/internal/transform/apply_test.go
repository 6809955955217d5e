package transform

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	dialect "github.com/irexplorer/irexplorer/ir/dialect/transform"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// bareState returns a state that runs no script, in which a test binds handles itself.
func bareState(t *testing.T, root *ir.Op) *state {
	env := &pass.Env{Rewriter: rewrite.New(t.Context(), rewrite.Options{}), Stdout: io.Discard}
	s := newState(env, pass.NewRegistry(all.Dialects()), root)
	s.frames = []*frame{{}}
	s.rw.Listen(&s.tracker)
	return s
}

func TestEveryTransformOpHasABehaviour(t *testing.T) {
	table := behaviours()
	for _, def := range dialect.Dialect().Ops() {
		name := strings.TrimPrefix(def.Name, "transform.")
		if applies := script.Plays(ir.NewOp(&ir.State{Def: def}), script.Applies); applies != (table[name] != nil) {
			t.Errorf("%s: applies is %v, but its behaviour says otherwise", def.Name, applies)
		}
		delete(table, name)
	}
	for name := range table {
		t.Errorf("%s is no op", name)
	}
}

func TestWhatAnOpProducesForEachTargetIsChecked(t *testing.T) {
	module := testir.Module(t, `
		%targets = "test.source"() : () -> !transform.any_op
		%ops, %params = "test.each"(%targets) : (!transform.any_op) -> (!transform.any_op, !transform.any_param)`)
	source, op := module.Body().First(), module.Body().Last()
	for name, c := range map[string]struct {
		produced payload
		gathered int
		fault    string
	}{
		"one of each":  {produced: payload{{Op: module}, number(1)}, gathered: 2},
		"all null":     {produced: payload{{}, {}}},
		"too few":      {produced: payload{{Op: module}}, fault: "produced 1 results instead of 2"},
		"wrong kind":   {produced: payload{{Op: module}, {Op: module}}, fault: "which stands for parameters"},
		"some of null": {produced: payload{{}, number(1)}, fault: "both null results and others"},
	} {
		t.Run(name, func(t *testing.T) {
			s := bareState(t, module)
			if err := s.bind(source.Results(), []payload{ofOps(source, op)}); err != nil {
				t.Fatal(err)
			}
			results, err := onEach(anyOp, func(*state, *ir.Op, *ir.Op) (payload, error) {
				return c.produced, nil
			})(s, op)
			if c.fault != "" {
				if !isDefinite(err) || !strings.Contains(err.Error(), c.fault) {
					t.Fatalf("got %v, want a definite failure with %q", err, c.fault)
				}
			} else if err != nil || len(results[0]) != c.gathered || len(results[1]) != c.gathered {
				t.Fatalf("got %v and %v, want %d entities for each result", results, err, c.gathered)
			}
		})
	}
}

func TestHandlesFollowThePayload(t *testing.T) {
	module := testir.Module(t, `
		%ops, %values = "test.source"() : () -> (!transform.any_op, !transform.any_value)
		func.func @f(%spare: tensor<?xf32>, %kept: tensor<?xf32>) {
		  %old = "test.make"() : () -> tensor<?xf32>
		  %new = "test.make"() : () -> tensor<4xf32>
		  %cast = tensor.cast %new : tensor<4xf32> to tensor<?xf32>
		  return
		}`)
	source, body := module.Body().First(), module.Body().Last().Body()
	old, replacement, cast := body.First(), body.First().Next(), body.Last().Prev()
	spare, kept := body.Arg(0), body.Arg(1)
	s := bareState(t, module)
	if err := s.bind(source.Results(), []payload{ofOps(old), ofValues(old.Result(0), spare)}); err != nil {
		t.Fatal(err)
	}
	s.rw.Replace(old, cast.Result(0))
	s.rw.ReplaceUses(spare, kept)
	s.rw.EraseArgs(body, func(arg *ir.Value) bool { return arg == spare })
	if got := s.payloadOf(source.Result(0)); len(got) != 1 || got[0].Op != replacement {
		t.Errorf("the handle to ops points to %v, not to the op behind the cast", got)
	}
	if got := s.payloadOf(source.Result(1)); len(got) != 2 || got[0].Value != cast.Result(0) || got[1].Value != kept {
		t.Errorf("the handle to values points to %v", got)
	}
}

func TestLibrariesAreReadOnlyWhereFilesAreAllowed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "library.mlir")
	if err := os.WriteFile(path, []byte("func.func private @f()"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, allowed := range []bool{false, true} {
		shared := &pass.Shared{AllowFiles: allowed}
		if err := preload(shared, []string{path}, all.Dialects()); (err == nil) != allowed ||
			(len(shared.Libraries) == 1) != allowed {
			t.Errorf("with files allowed = %v, got %d libraries and the error %v", allowed, len(shared.Libraries), err)
		}
	}
}
