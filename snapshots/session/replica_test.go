package session

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

// unruly has passes that misbehave on demand, which no real one does. "step" takes one step,
// "wait" blocks until the gate is closed, "hang" does so without a step,
// "grow" takes steps for ever, "swell" takes one that never ends, and "panic" does so.
type unruly struct {
	gate     chan struct{}
	stepName string
}

func (u *unruly) passes() *pass.Registry {
	define := func(name string, run func(*rewrite.Rewriter, *ir.Op)) *pass.Pass {
		return &pass.Pass{Name: name, New: func(pass.Settings) (*pass.Instance, error) {
			return &pass.Instance{Run: func(env *pass.Env, module *ir.Op) error {
				run(env.Rewriter, module)
				return nil
			}}, nil
		}}
	}
	grow := func(rw *rewrite.Rewriter, module *ir.Op) {
		for {
			u.step(rw, module)
		}
	}
	swell := func(rw *rewrite.Rewriter, module *ir.Op) {
		rw.Begin(rewrite.Step{Name: "Swell"})
		for {
			u.insert(rw, module)
		}
	}
	hang := func(*rewrite.Rewriter, *ir.Op) { <-u.gate }
	fail := func(*rewrite.Rewriter, *ir.Op) { panic("a bug in a pass") }
	return pass.NewRegistry(all.Dialects(),
		define("step", u.step), define("wait", u.wait), define("grow", grow), define("panic", fail),
		define("swell", swell), define("hang", hang))
}

func (u *unruly) step(rw *rewrite.Rewriter, module *ir.Op) {
	rw.Do(rewrite.Step{Kind: rewrite.KindPattern, Name: u.stepName}, func() { u.insert(rw, module) })
}

func (*unruly) insert(rw *rewrite.Rewriter, module *ir.Op) {
	rw.AtEnd(module.Body())
	rw.Insert(ir.NewOp(&ir.State{Def: ir.UnregisteredOp("made.up"), Loc: ir.Unknown}))
}

func (u *unruly) wait(rw *rewrite.Rewriter, _ *ir.Op) {
	for {
		select {
		case <-u.gate:
			return
		case <-time.After(time.Millisecond):
			rw.Do(rewrite.Step{}, func() {}) // It unwinds once the run is cancelled.
		}
	}
}

// A replica is a Manager with the unruly passes, and its own connection to a database.
type replica struct {
	*Manager
	*unruly
	t *testing.T
}

func newReplica(t *testing.T, location string, config Config) replica {
	t.Helper()
	u := &unruly{gate: make(chan struct{}), stepName: "Step"}
	return replica{newManager(t, location, u.passes(), config), u, t}
}

func newManager(t *testing.T, location string, passes *pass.Registry, config Config) *Manager {
	t.Helper()
	st, err := store.Open(t.Context(), location)
	must(t, err)
	m := NewManager(st, engine.New(engine.Config{Passes: passes}), config)
	t.Cleanup(func() {
		m.Close()
		st.Close()
	})
	return m
}

func running(pipeline string) engine.Input {
	return engine.Input{Source: "module {}", Pipeline: pipeline}
}

func adding(pipeline string) Change { return Change{Change: engine.Change{Pipeline: pipeline}} }

func sqliteFile(t *testing.T) string { return filepath.Join(t.TempDir(), "sessions.db") }

func onBothDatabases(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, sqliteFile(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, testenv.Postgres(t)) })
}

func (r replica) start(owner, pipeline string) string {
	r.t.Helper()
	s, err := r.Create(r.t.Context(), owner, running(pipeline))
	must(r.t, err)
	return s.id
}

func (r replica) change(owner, id string, c Change) string {
	r.t.Helper()
	s, err := r.Continue(r.t.Context(), owner, id, c)
	must(r.t, err)
	return s.id
}

func (r replica) await(id string, reached func(Info) bool) *Session {
	r.t.Helper()
	return await(r.t, r.Manager, id, reached)
}

func await(t *testing.T, m *Manager, id string, reached func(Info) bool) *Session {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for s, err := range m.Watch(ctx, id) {
		must(t, err)
		if reached(s.Info()) {
			return s
		}
	}
	t.Fatal("the session never came to the state awaited")
	return nil
}

func ended(info Info) bool { return info.State != Running }

func hasSteps(info Info) bool { return info.Steps > 0 }

// expect waits for a session's end, which must have come with that many steps and that error.
func (r replica) expect(id string, steps int, failure string) Info {
	r.t.Helper()
	info := r.await(id, ended).Info()
	if info.Steps != steps || (info.State == Failed) != (failure != "") || !strings.Contains(info.Error, failure) {
		r.t.Fatalf("got %+v, want %d steps and error %q", info, steps, failure)
	}
	return info
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}
