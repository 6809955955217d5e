package session

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

// fakeEngine has passes that misbehave on demand, which no real one does. "step" takes one step,
// "wait" blocks until the gate is closed, "grow" takes steps for ever, and "panic" does so.
type fakeEngine struct {
	gate     chan struct{}
	stepName string
}

func (*fakeEngine) spell(pipeline string) (string, error) { return pipeline, nil }

func (e *fakeEngine) parse(in Input) (func(*snapshots.Builder) recorder, error) {
	return func(b *snapshots.Builder) recorder {
		b.Insert(0, snapshots.Line{Text: strings.TrimSpace(in.Source), Op: 1, Flags: snapshots.Head})
		b.EndInput(1)
		return fakeRecorder{e, b}
	}, nil
}

type fakeRecorder struct {
	*fakeEngine
	builder *snapshots.Builder
}

func (r fakeRecorder) step() {
	r.builder.Insert(1, snapshots.Line{Text: fmt.Sprint("line ", r.builder.Steps()+1), Op: snapshots.OpID(r.builder.Steps() + 2)})
	r.builder.EndStep(snapshots.Step{Kind: snapshots.KindPattern, Name: r.stepName})
}

func (r fakeRecorder) perform(ctx context.Context, a action) error {
	for name := range strings.SplitSeq(a.Pipeline, ",") {
		r.builder.BeginPass(name, name)
		switch name {
		case "step":
			r.step()
		case "grow":
			for ctx.Err() == nil {
				r.step()
			}
		case "wait":
			select {
			case <-r.gate:
			case <-ctx.Done():
			}
		case "panic":
			panic("a bug in a pass")
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// A replica is a Manager with the fake engine, and its own connection to a database.
type replica struct {
	*Manager
	*fakeEngine
	t *testing.T
}

func newReplica(t *testing.T, location string, config Config) replica {
	t.Helper()
	st, err := store.Open(t.Context(), location)
	must(t, err)
	r := replica{NewManager(st, config), &fakeEngine{gate: make(chan struct{}), stepName: "Step"}, t}
	r.engine = r.fakeEngine
	t.Cleanup(func() {
		r.Close()
		st.Close()
	})
	return r
}

func sqliteFile(t *testing.T) string { return filepath.Join(t.TempDir(), "sessions.db") }

func onBothDatabases(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, sqliteFile(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, testenv.Postgres(t)) })
}

func (r replica) start(owner, pipeline string) string {
	r.t.Helper()
	s, err := r.Create(r.t.Context(), owner, Input{Source: "input", Pipeline: pipeline})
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
