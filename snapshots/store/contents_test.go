package store

import (
	"bytes"
	"database/sql"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"
	"golang.org/x/sync/errgroup"
)

func (s *Store) count(t *testing.T, query string) (n int) {
	t.Helper()
	must(t, s.reader.QueryRowContext(t.Context(), query).Scan(&n))
	return n
}

func (s *Store) expectTrace(t *testing.T, id string, want []byte) {
	t.Helper()
	if _, got, err := s.Load(t.Context(), id); !bytes.Equal(got, want) {
		t.Errorf("%s has a trace of %d bytes that is not the one of %d stored; %v", id, len(got), len(want), err)
	}
}

// expectEmpty holds the count of bytes to the truth.
func (s *Store) expectEmpty(t *testing.T) {
	t.Helper()
	if parts, total := s.count(t, `SELECT count(*) FROM content_parts`), s.count(t,
		`SELECT bytes FROM totals`); parts+total != 0 {
		t.Errorf("%d parts and %d bytes are left", parts, total)
	}
}

func TestATraceIsStoredOnceAndInParts(t *testing.T) {
	large := make([]byte, 2*partSize+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large) // It never fails.
	onBoth(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), open(t, location)
		var group errgroup.Group
		for _, id := range []string{"a", "b", "c"} {
			group.Go(func() error { return s.Insert(ctx, record(id, "ann", 0), large) })
		}
		must(t, group.Wait())
		if parts := s.count(t, `SELECT count(*) FROM content_parts`); parts != 3 {
			t.Errorf("three copies take %d parts", parts)
		}
		must(t, s.Delete(ctx, "a"))
		must(t, s.Update(ctx, record("b", "ann", 0), []byte("another")))
		s.expectTrace(t, "b", []byte("another"))
		s.expectTrace(t, "c", large)
		must(t, s.Expire(ctx, epoch.AddDate(1, 0, 0)))
		s.expectEmpty(t)
	})
}

func TestAFullStoreRefusesNewWorkAndDropsNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), open(t, location)
		s.MaxSize = 1000
		first, second := bytes.Repeat([]byte("1"), 600), bytes.Repeat([]byte("2"), 600)
		must(t, s.Insert(ctx, record("a", "ann", 0), first))
		must(t, s.Insert(ctx, record("link", "ann", 0), first))
		wantError(t, s.Insert(ctx, record("b", "ann", 0), second), ErrFull)
		wantError(t, s.Update(ctx, record("a", "ann", 0), second), ErrFull)
		s.expectTrace(t, "a", first)

		s.MaxSize = 1
		must(t, s.Update(ctx, record("a", "ann", 0), nil))
		must(t, s.Delete(ctx, "a"))
		s.expectTrace(t, "link", first)
	})
}

func TestFirstSchemaIsMigrated(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		driver, dialect := "pgx", goose.DialectPostgres
		if filepath.IsAbs(location) {
			driver, dialect, location = "sqlite", goose.DialectSQLite3, filepath.Join(t.TempDir(), "first.db")
		}
		ctx := t.Context()
		db, err := sql.Open(driver, location)
		must(t, err)
		provider, err := migrator(db, dialect)
		must(t, err)
		_, err = provider.UpTo(ctx, 1)
		must(t, err)
		traces := map[string][]byte{"session": {0, 1}, "link": {0, 1}, "other": {2}}
		for id, trace := range traces {
			_, err := db.ExecContext(ctx, `INSERT INTO sessions VALUES ($1, '', '', TRUE, 1, FALSE, 0, 0, '{}')`, id)
			must(t, err)
			_, err = db.ExecContext(ctx, `INSERT INTO traces VALUES ($1, $2)`, id, trace)
			must(t, err)
		}
		must(t, db.Close())

		s := open(t, location)
		if n := s.count(t, `SELECT count(*) FROM contents`); n != 2 {
			t.Errorf("two different traces became %d", n)
		}
		for id, trace := range traces {
			s.expectTrace(t, id, trace)
			must(t, s.Delete(ctx, id))
		}
		s.expectEmpty(t)
	})
}

func TestAnAddressNeverBecomesAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("dbname=old", nil, 0o600))
	for location, want := range map[string]string{
		"host=db dbname=explorer":         "postgres",
		" application_name=x dbname = y":  "postgres",
		"postgresql://db/explorer":        "postgres",
		"explorer.db":                     "sqlite",
		"./host=db dbname=explorer":       "sqlite",
		`C:\data\explorer.db`:             "sqlite",
		"dbname=old":                      "put ./ before it",
		"mysql://db/explorer":             "not PostgreSQL's",
		"jdbc:postgresql://db/explorer":   "not PostgreSQL's",
		"Host=db;Database=x;Password=abc": "not PostgreSQL's",
	} {
		postgres, err := isPostgres(location)
		got := map[bool]string{true: "postgres", false: "sqlite"}[postgres]
		if err != nil {
			got = err.Error()
		}
		if got != want && (err == nil || !strings.Contains(want, " ") || !strings.Contains(got, want)) {
			t.Errorf("%q: got %q, want %q", location, got, want)
		}
	}
}
