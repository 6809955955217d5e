package session

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

func TestOwnerExtendsAndOthersFork(t *testing.T) {
	m, ctx := newReplica(t, sqliteFile(t), Config{}), t.Context()
	id := m.start("ann", "step,step")
	m.expect(id, 2, "")
	if m.change("ann", id, adding("step")) != id {
		t.Fatal("the owner's pass made a fork")
	}
	if info := m.expect(id, 3, ""); info.Pipeline != "step,step,step" {
		t.Errorf("got pipeline %q", info.Pipeline)
	}

	bobs := m.change("bob", id, adding("step"))
	earlier := m.change("ann", id, Change{Change: engine.Change{Step: new(1), Pipeline: "step"}})
	m.expect(bobs, 1, "")
	m.expect(id, 3, "")
	if info := m.expect(earlier, 1, ""); info.Parent != id || info.ParentStep != 1 {
		t.Errorf("got fork %+v", info)
	}
	if family, err := m.Family(ctx, "ann", earlier); err != nil || len(family) != 2 {
		t.Errorf("ann's tree is %+v, %v", family, err)
	}
	for owner, want := range map[string]int{"ann": 2, "bob": 1, "": 0} {
		if recent, err := m.Recent(ctx, owner); err != nil || len(recent) != want {
			t.Errorf("%q has %d recent sessions, want %d; %v", owner, len(recent), want, err)
		}
	}
	wantError(t, m.Delete(ctx, "bob", id), ErrForbidden)
	wantError(t, m.Cancel(ctx, "", id), ErrForbidden)
}

func TestRunsThatStopEarlyKeepTheirSteps(t *testing.T) {
	m := newReplica(t, sqliteFile(t), Config{})
	m.expect(m.start("", "step,panic"), 2, "a bug in a pass") // The second is the failure.

	id := m.start("", "step,wait,step")
	m.await(id, hasSteps)
	_, err := m.Continue(t.Context(), "", id, adding("step"))
	wantError(t, err, ErrRunning)
	must(t, m.Cancel(t.Context(), "", id))
	m.expect(id, 1, "cancelled")

	m = newReplica(t, sqliteFile(t), Config{RunTime: time.Millisecond})
	m.expect(m.start("", "wait"), 0, "limit of 1ms")

	m = newReplica(t, sqliteFile(t), Config{Memory: 1 << 20})
	s, err := m.Create(t.Context(), "", running("grow"))
	must(t, err)
	for s.runsHere() {
		time.Sleep(time.Millisecond)
	}
	if info := m.await(s.id, ended).Info(); info.Steps == 0 || !strings.Contains(info.Error, "limit of 1 MiB") {
		t.Errorf("got %+v", info)
	}
}

func TestWorkEndsWithinAStepAndIsNotWaitedFor(t *testing.T) {
	m := newReplica(t, sqliteFile(t), Config{Workers: 1})
	defer close(m.gate)
	cancel := func(pipeline string) {
		id := m.start("", pipeline)
		m.await(id, hasSteps)
		must(t, m.Cancel(t.Context(), "", id))
		m.expect(id, 1, "cancelled")
	}
	cancel("step,swell")
	m.expect(m.start("", "step"), 1, "") // The only worker is free again.
	cancel("step,hang")

	client, leave := context.WithCancel(t.Context())
	_, err := Ask(client, m.Manager, func(context.Context) (int, error) {
		leave()
		<-m.gate
		return 0, nil
	})
	wantError(t, err, context.Canceled)
}

func TestFullQueueRefusesAtOnce(t *testing.T) {
	m := newReplica(t, sqliteFile(t), Config{Workers: 1, Queue: 1})
	first := m.start("", "step,wait")
	m.await(first, hasSteps)
	second := m.start("", "step")
	m.await(second, func(info Info) bool { return info.Queued })
	_, err := m.Create(t.Context(), "", running("step"))
	wantError(t, err, ErrBusy)
	close(m.gate)
	m.expect(first, 1, "")
	m.expect(second, 1, "")
	m.expect(m.start("", "step"), 1, "")
}

func TestAnyReplicaServesExtendsAndCancels(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, location string) {
		a, b := newReplica(t, location, Config{}), newReplica(t, location, Config{})
		id := a.start("ann", "step")
		b.expect(id, 1, "")
		if b.change("ann", id, adding("step")) != id {
			t.Fatal("the second replica forked")
		}
		a.expect(id, 2, "")
		a.change("ann", id, adding("step,wait"))
		b.await(id, func(info Info) bool { return info.Steps == 3 })
		must(t, b.Cancel(t.Context(), "ann", id))
		b.expect(id, 3, "cancelled")
		must(t, b.Delete(t.Context(), "ann", id))
		_, err := a.Get(t.Context(), id)
		wantError(t, err, ErrNotFound)
	})
}

func TestRunResumesAfterItsServerHasGone(t *testing.T) {
	for name, leave := range map[string]func(replica, string){
		"shutdown": func(a replica, _ string) { a.Close() },
		"crash": func(a replica, id string) {
			must(a.t, a.store.Touch(a.t.Context(), id, time.Now().Add(-lease)))
			a.store.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			onBothDatabases(t, func(t *testing.T, location string) {
				a, b := newReplica(t, location, Config{}), newReplica(t, location, Config{})
				id := a.start("ann", "step,wait,step")
				a.await(id, hasSteps)
				leave(a, id)
				close(b.gate)
				b.expect(id, 2, "")
			})
		})
	}
}

func TestStoredStepsAreNeverRecomputed(t *testing.T) {
	location := sqliteFile(t)
	old, upgraded := newReplica(t, location, Config{}), newReplica(t, location, Config{})
	upgraded.stepName = "Renamed"
	id := old.start("", "step")
	old.expect(id, 1, "")
	if upgraded.change("", id, adding("step")) == id {
		t.Error("a release that takes other steps extended the session")
	}
	if name := upgraded.await(id, ended).Trace().Step(1).Name; name != "Step" {
		t.Errorf("step 1 became %q", name)
	}
}

func TestShareIsFrozenAndOutlivesItsSession(t *testing.T) {
	m, ctx := newReplica(t, sqliteFile(t), Config{}), t.Context()
	id := m.start("", "step")
	m.expect(id, 1, "")
	shared, err := m.Get(ctx, id)
	must(t, err)
	share, key, err := m.Share(ctx, "", shared, Sight{Step: 1, View: map[string][]string{"view": {"split"}}})
	must(t, err)
	m.expect(m.change("", id, adding("step")), 2, "")
	if m.change("", share.id, adding("step")) == share.id {
		t.Error("a share was extended")
	}

	must(t, m.store.Expire(ctx, time.Now().Add(time.Hour)))
	m.cache.trim(time.Now().Add(time.Hour))
	if info := m.expect(share.id, 1, ""); info.View != "view=split" || info.Parent != "" {
		t.Errorf("got %+v", info)
	}
	wantError(t, m.Delete(ctx, "", share.id), ErrForbidden)
	wantError(t, m.Unshare(ctx, "", share.id, ""), ErrForbidden)
	must(t, m.Unshare(ctx, "", share.id, key))
}

func TestIdleSessionsLeaveMemoryAndThenExpire(t *testing.T) {
	m := newReplica(t, sqliteFile(t), Config{Idle: 10 * time.Millisecond})
	id := m.start("", "step")
	m.expect(id, 1, "")
	for m.Usage().Sessions > 0 {
		time.Sleep(time.Millisecond)
	}
	m.expect(id, 1, "")

	m = newReplica(t, sqliteFile(t), Config{Expiry: 10 * time.Millisecond})
	id = m.start("", "")
	for {
		if _, err := m.store.Get(t.Context(), id); err != nil {
			wantError(t, err, ErrNotFound)
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func TestLostDatabaseLeavesStepsReadable(t *testing.T) {
	location := sqliteFile(t)
	m := newReplica(t, location, Config{})
	id := m.start("", "step,wait")
	m.await(id, hasSteps)
	must(t, m.store.Close())
	close(m.gate)
	m.expect(id, 1, "could not be stored")
	inMemory, err := m.Get(t.Context(), id)
	must(t, err)
	_, _, err = m.Share(t.Context(), "", inMemory, Sight{Step: 1})
	wantError(t, err, ErrUnavailable)
}

// testdata/v1.db is a database of the first format. Never write it again: every release must open it.
func TestFirstDatabaseFormatOpens(t *testing.T) {
	m := newReplica(t, copyOfFixture(t, "v1.db"), Config{})
	recent, err := m.Recent(t.Context(), "ann")
	must(t, err)
	if len(recent) != 2 || !recent[0].Shared || recent[1].Shared {
		t.Fatalf("got %+v, want a share and its session", recent)
	}
	for _, info := range recent {
		s := m.await(info.ID, ended)
		if got := s.Trace().Text(2); got != "input\nline 2\nline 1\n" || s.Run().Source != "input" ||
			info.Pipeline != "step,step" {
			t.Errorf("%+v has the text %q", info, got)
		}
	}
	if recent[0].Step != 2 || recent[0].View != "view=split" {
		t.Errorf("the share opens at %+v", recent[0])
	}
}

// testdata/v1-canonicalize.db was written by the first release's server, and is never written again either.
func TestSessionOfTheFirstReleaseGoesOn(t *testing.T) {
	m := replica{Manager: newManager(t, copyOfFixture(t, "v1-canonicalize.db"), passes.Registry(), Config{}), t: t}
	recent, err := m.Recent(t.Context(), strings.Repeat("a", idLength))
	must(t, err)
	if len(recent) != 3 {
		t.Fatalf("got %+v, want a session and two shares of it", recent)
	}
	for _, info := range recent {
		if got := m.await(info.ID, ended).Trace().Step(1).Name; got != "FoldIdentity" {
			t.Errorf("the first step of %+v is %q", info, got)
		}
	}
	stored := recent[2]
	if m.change(strings.Repeat("a", idLength), stored.ID, adding("symbol-dce")) != stored.ID {
		t.Error("it was forked, and not extended")
	}
	m.expect(stored.ID, stored.Steps+1, "")
}

func copyOfFixture(t *testing.T, name string) string {
	fixture, err := os.ReadFile("testdata/" + name)
	must(t, err)
	location := sqliteFile(t)
	must(t, os.WriteFile(location, fixture, 0o600))
	return location
}

func TestARunPastTheStoresLimitEndsWithAMessage(t *testing.T) {
	location := sqliteFile(t)
	m := newReplica(t, location, Config{})
	m.store.MaxSize = 1 << 20
	id := m.start("", "wait,step")
	m.store.MaxSize = 1
	close(m.gate)
	m.expect(id, 1, "--max-store")
	newReplica(t, location, Config{}).expect(id, 0, "--max-store")
	_, err := m.Create(t.Context(), "", running("step"))
	wantError(t, err, ErrFull)
}
