package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

var epoch = time.UnixMilli(1_700_000_000_000).UTC()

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

func open(t *testing.T, location string) *Store {
	t.Helper()
	s, err := Open(t.Context(), location)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func sqlitePath(t *testing.T) string {
	return filepath.Join(t.TempDir(), "new folder", "100% #1.db")
}

func onBoth(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, sqlitePath(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, testenv.Postgres(t)) })
}

func record(id, owner string, minute int) Record {
	at := epoch.Add(time.Duration(minute) * time.Minute)
	return Record{ID: id, Owner: owner, Root: "root", Version: 1, Created: at, Used: at, Details: `{"name":"'; --"}`}
}

func await(t *testing.T, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(30 * time.Second):
		t.Fatal("no signal came")
	}
}

func TestRecordSurvivesReopening(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		ctx, want, binary := t.Context(), record("a", "ann", 0), []byte("\x00\xff 007")
		first := open(t, location)
		must(t, first.Insert(ctx, want, binary))
		must(t, first.Close())

		s := open(t, location)
		got, trace, err := s.Load(ctx, "a")
		must(t, err)
		if got != want || !bytes.Equal(trace, binary) {
			t.Errorf("got %+v, trace %q", got, trace)
		}

		must(t, s.Delete(ctx, "a"))
		_, err = s.Get(ctx, "a")
		wantError(t, err, ErrNotFound)
		_, _, err = s.Load(ctx, "a")
		wantError(t, err, ErrNotFound)
		wantError(t, s.Delete(ctx, "a"), ErrNotFound)
	})
}

func TestUpdateNeedsTheCurrentVersion(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		ctx, s, r := t.Context(), open(t, location), record("a", "ann", 0)
		must(t, s.Insert(ctx, r, []byte("first")))
		must(t, s.Update(ctx, r, []byte("second")))
		wantError(t, s.Update(ctx, r, []byte("stale")), ErrConflict)
		r.Version, r.Details = 2, "{}"
		must(t, s.Update(ctx, r, nil))
		got, trace, err := s.Load(ctx, "a")
		must(t, err)
		if got.Version != 3 || got.Details != "{}" || string(trace) != "second" {
			t.Errorf("got %+v with trace %q", got, trace)
		}

		share := record("b", "ann", 0)
		share.Shared = true
		must(t, s.Insert(ctx, share, []byte("frozen")))
		wantError(t, s.Update(ctx, share, []byte("thawed")), ErrConflict)
	})
}

func TestListsAndExpiry(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), open(t, location)
		share := record("share", "ann", 0)
		share.Shared, share.Root = true, "share"
		for _, r := range []Record{share, record("old", "ann", 1), record("touched", "ann", 2), record("new", "ann",
			9), record("other", "bob", 9)} {
			must(t, s.Insert(ctx, r, []byte("trace")))
		}
		expect := func(want ...string) func([]Record, error) {
			return func(records []Record, err error) {
				t.Helper()
				must(t, err)
				var got []string
				for _, r := range records {
					got = append(got, r.ID)
				}
				if !slices.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			}
		}
		expect("new", "touched")(s.ByOwner(ctx, "ann", 2))
		expect("old", "touched", "new")(s.ByRoot(ctx, "ann", "root"))

		must(t, s.Touch(ctx, "touched", epoch.Add(time.Hour)))
		must(t, s.InsertPresentation(ctx, "talk", "key", epoch))
		must(t, s.Expire(ctx, epoch.Add(5*time.Minute)))
		expect("new", "touched", "share")(s.ByOwner(ctx, "ann", 10))
		_, err := s.Position(ctx, "talk")
		wantError(t, err, ErrNotFound)
	})
}

func TestOnlyTheKeyMovesAPresentation(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), open(t, location)
		must(t, s.InsertPresentation(ctx, "talk", "key", epoch))
		written, stop := s.Watch("talk")
		defer stop()
		must(t, s.SetPosition(ctx, "talk", "key", "step=2", epoch))
		await(t, written)
		wantError(t, s.SetPosition(ctx, "talk", "guess", "step=3", epoch), ErrNotFound)
		if got, err := s.Position(ctx, "talk"); got != "step=2" {
			t.Errorf("got position %q, %v", got, err)
		}
	})
}

func TestReplicasStartTogetherAndHearEachOther(t *testing.T) {
	ctx, location := t.Context(), testenv.Postgres(t)
	var replicas [2]*Store
	var group errgroup.Group
	for i := range replicas {
		group.Go(func() (err error) {
			replicas[i], err = Open(ctx, location)
			return err
		})
	}
	must(t, group.Wait())
	a, b := replicas[0], replicas[1]
	defer a.Close()
	defer b.Close()

	must(t, a.InsertPresentation(ctx, "talk", "key", epoch))
	written, stop := b.Watch("talk")
	defer stop()
	move := func(position string) {
		must(t, a.SetPosition(ctx, "talk", "key", position, epoch))
		for got := ""; got != position; got, _ = b.Position(ctx, "talk") {
			await(t, written)
		}
	}
	move("first")
	move("second")
	_, err := a.writer.ExecContext(ctx,
		`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE
			'LISTEN%'`)
	must(t, err)
	move("while the listener is away")
	move("after it is back")
}

func TestFullDiskLosesNothing(t *testing.T) {
	ctx, s, r := t.Context(), open(t, sqlitePath(t)), record("kept", "ann", 0)
	must(t, s.Insert(ctx, r, []byte("whole")))
	// SQLite reports its page limit exactly as it reports a full disk.
	_, err := s.writer.ExecContext(ctx, `PRAGMA max_page_count = 64`)
	must(t, err)
	large := make([]byte, 1<<20)
	for _, err := range []error{s.Insert(ctx, record("refused", "ann", 0), large), s.Update(ctx, r, large)} {
		wantError(t, err, ErrDiskFull)
	}
	_, err = s.Get(ctx, "refused")
	wantError(t, err, ErrNotFound)
	if got, trace, err := s.Load(ctx, "kept"); got != r || string(trace) != "whole" {
		t.Errorf("got %+v, %q, %v", got, trace, err)
	}
	must(t, s.Insert(ctx, record("small", "ann", 0), []byte("fits")))
}

func TestRemovedFileAcknowledgesNothing(t *testing.T) {
	path := sqlitePath(t)
	s := open(t, path)
	if err := os.Remove(path); err != nil {
		t.Skipf("this system does not remove open files: %v", err)
	}
	wantError(t, s.Insert(t.Context(), record("a", "ann", 0), []byte("trace")), ErrUnavailable)
	wantError(t, s.Ping(t.Context()), ErrUnavailable)
}

func TestLaterSchemaIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		_, err := open(t, location).writer.ExecContext(t.Context(),
			`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
		must(t, err)
		if _, err := Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), "version 999") {
			t.Errorf("got error %v", err)
		}
	})
}
