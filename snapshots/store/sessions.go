package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"
)

// A Record is a session or a share, without its trace.
type Record struct {
	ID       string
	Owner    string
	Root     string // The first session of its tree of forks.
	Shared   bool   // A share never expires.
	Version  int64  // Rises by one with each Update.
	Stopping bool   // Somebody has asked for its run to stop.
	Created  time.Time
	Used     time.Time
	Details  string // JSON, which the store does not read.
}

const recordColumns = `id, owner, root, shared, version, stopping, created, used, details`

func scanRecord(scan func(...any) error, more ...any) (Record, error) {
	var r Record
	var created, used int64
	err := scan(append([]any{&r.ID, &r.Owner, &r.Root, &r.Shared, &r.Version, &r.Stopping, &created, &used, &r.Details},
		more...)...)
	r.Created, r.Used = time.UnixMilli(created).UTC(), time.UnixMilli(used).UTC()
	return r, classify(err)
}

// Insert adds a record with its trace.
func (s *Store) Insert(ctx context.Context, r Record, trace []byte) error {
	const insert = `INSERT INTO sessions (` + recordColumns + `, digest, size)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`
	digest := digestOf(trace)
	return s.account(ctx, "", func(l *ledger) error {
		l.grown += int64(len(r.Details))
		_, err := l.tx.ExecContext(ctx, insert, r.ID, r.Owner, r.Root, r.Shared, r.Version, r.Stopping,
			r.Created.UnixMilli(), r.Used.UnixMilli(), r.Details, digest, len(r.Details))
		if err != nil {
			return err
		}
		return l.keep(ctx, digest, trace)
	})
}

// Update stores r's details and time of use as version r.Version+1, with the trace unless that is nil.
// It returns ErrConflict unless r.Version is the stored version, so of two replicas that race, one wins.
// A share cannot be updated.
func (s *Store) Update(ctx context.Context, r Record, trace []byte) error {
	const update = `UPDATE sessions SET version = version + 1, used = $1, details = $2
		WHERE id = $3 AND version = $4 AND shared = FALSE RETURNING digest`
	digest := digestOf(trace)
	return s.account(ctx, r.ID, func(l *ledger) error {
		var old string
		err := l.tx.QueryRowContext(ctx, update, r.Used.UnixMilli(), r.Details, r.ID, r.Version).Scan(&old)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrConflict
		}
		if err != nil || trace == nil {
			return err
		}
		if _, err := l.tx.ExecContext(ctx, `UPDATE sessions SET digest = $1 WHERE id = $2`, digest, r.ID); err != nil {
			return err
		}
		if err := l.keep(ctx, digest, trace); err != nil {
			return err
		}
		return l.release(ctx, old)
	})
}

// Touch sets a record's time of use.
func (s *Store) Touch(ctx context.Context, id string, used time.Time) error {
	return s.change(ctx, "", `UPDATE sessions SET used = $1 WHERE id = $2`, used.UnixMilli(), id)
}

// SetStopping raises or clears the request that a session's run stop, wherever it goes on.
func (s *Store) SetStopping(ctx context.Context, id string, stopping bool) error {
	return s.change(ctx, id, `UPDATE sessions SET stopping = $1 WHERE id = $2`, stopping, id)
}

// Delete removes a record, and its trace unless another record has the same.
func (s *Store) Delete(ctx context.Context, id string) error { return s.delete(ctx, id, `id = $1`, id) }

func (s *Store) delete(ctx context.Context, id, condition string, args ...any) error {
	return s.account(ctx, id, func(l *ledger) error {
		var digest string
		var size int64
		row := l.tx.QueryRowContext(ctx, `DELETE FROM sessions WHERE `+condition+` RETURNING digest, size`, args...)
		if err := row.Scan(&digest, &size); err != nil {
			return err
		}
		l.grown -= size
		return l.release(ctx, digest)
	})
}

// Get returns a record.
func (s *Store) Get(ctx context.Context, id string) (Record, error) {
	return scanRecord(s.reader.QueryRowContext(ctx, `SELECT `+recordColumns+` FROM sessions WHERE id = $1`, id).Scan)
}

// Load returns a record with the trace of the same version.
func (s *Store) Load(ctx context.Context, id string) (r Record, trace []byte, err error) {
	// One statement sees one version, whatever is written meanwhile.
	const query = `SELECT ` + recordColumns + `, contents.size, data
		FROM sessions JOIN contents USING (digest) JOIN content_parts USING (digest) WHERE id = $1 ORDER BY part`
	rows, err := s.reader.QueryContext(ctx, query, id)
	records, err := collect(rows, err, func() (Record, error) {
		var size int
		var part sql.RawBytes
		r, err := scanRecord(rows.Scan, &size, &part)
		trace = append(slices.Grow(trace, max(size-len(trace), 0)), part...)
		return r, err
	})
	if len(records) == 0 {
		return r, nil, cmp.Or(err, ErrNotFound)
	}
	return records[0], trace, err
}

// ByOwner returns an owner's newest records, newest first.
func (s *Store) ByOwner(ctx context.Context, owner string, limit int) ([]Record, error) {
	return s.list(ctx, `WHERE owner = $1 ORDER BY created DESC, id LIMIT $2`, owner, limit)
}

// SharedBy returns all of an owner's shares, newest first.
func (s *Store) SharedBy(ctx context.Context, owner string) ([]Record, error) {
	return s.list(ctx, `WHERE owner = $1 AND shared = $2 ORDER BY created DESC, id`, owner, true)
}

// ByRoot returns an owner's records in one tree of forks, oldest first.
func (s *Store) ByRoot(ctx context.Context, owner, root string) ([]Record, error) {
	return s.list(ctx, `WHERE owner = $1 AND root = $2 ORDER BY created, id`, owner, root)
}

func (s *Store) list(ctx context.Context, clauses string, args ...any) ([]Record, error) {
	rows, err := s.reader.QueryContext(ctx, `SELECT `+recordColumns+` FROM sessions `+clauses, args...)
	return collect(rows, err, func() (Record, error) { return scanRecord(rows.Scan) })
}

// listIDs reads the result of a query for one column of text.
func listIDs(rows *sql.Rows, err error) ([]string, error) {
	return collect(rows, err, func() (id string, err error) {
		err = rows.Scan(&id)
		return id, err
	})
}

// collect scans each row of a query's result.
func collect[T any](rows *sql.Rows, err error, scan func() (T, error)) (all []T, _ error) {
	if err != nil {
		return nil, classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		one, err := scan()
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, classify(rows.Err())
}
