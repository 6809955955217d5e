package store

import (
	"context"
	"database/sql"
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
	err := scan(append([]any{&r.ID, &r.Owner, &r.Root, &r.Shared, &r.Version, &r.Stopping, &created, &used, &r.Details}, more...)...)
	r.Created, r.Used = time.UnixMilli(created).UTC(), time.UnixMilli(used).UTC()
	return r, classify(err)
}

// Insert adds a record with its trace.
func (s *Store) Insert(ctx context.Context, r Record, trace []byte) error {
	return s.write(ctx, "", func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO sessions (`+recordColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			r.ID, r.Owner, r.Root, r.Shared, r.Version, r.Stopping, r.Created.UnixMilli(), r.Used.UnixMilli(), r.Details); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO traces (id, data) VALUES ($1, $2)`, r.ID, trace)
		return err
	})
}

// Update stores r's details and time of use as version r.Version+1, with the trace unless that is nil.
// It returns ErrConflict unless r.Version is the stored version, so of two replicas that race, one wins.
// A share cannot be updated.
func (s *Store) Update(ctx context.Context, r Record, trace []byte) error {
	return s.write(ctx, r.ID, func(tx *sql.Tx) error {
		err := changeOne(ctx, tx, ErrConflict,
			`UPDATE sessions SET version = version + 1, used = $1, details = $2 WHERE id = $3 AND version = $4 AND shared = FALSE`,
			r.Used.UnixMilli(), r.Details, r.ID, r.Version)
		if err != nil || trace == nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE traces SET data = $1 WHERE id = $2`, trace, r.ID)
		return err
	})
}

// Touch sets a record's time of use.
func (s *Store) Touch(ctx context.Context, id string, used time.Time) error {
	return s.write(ctx, "", func(tx *sql.Tx) error {
		return changeOne(ctx, tx, ErrNotFound, `UPDATE sessions SET used = $1 WHERE id = $2`, used.UnixMilli(), id)
	})
}

// SetStopping raises or clears the request that a session's run stop, wherever it goes on.
func (s *Store) SetStopping(ctx context.Context, id string, stopping bool) error {
	return s.write(ctx, id, func(tx *sql.Tx) error {
		return changeOne(ctx, tx, ErrNotFound, `UPDATE sessions SET stopping = $1 WHERE id = $2`, stopping, id)
	})
}

// Delete removes a record with its trace.
func (s *Store) Delete(ctx context.Context, id string) error {
	return s.write(ctx, id, func(tx *sql.Tx) error {
		return changeOne(ctx, tx, ErrNotFound, `DELETE FROM sessions WHERE id = $1`, id)
	})
}

// Get returns a record.
func (s *Store) Get(ctx context.Context, id string) (Record, error) {
	return scanRecord(s.reader.QueryRowContext(ctx, `SELECT `+recordColumns+` FROM sessions WHERE id = $1`, id).Scan)
}

// Load returns a record with the trace of the same version.
func (s *Store) Load(ctx context.Context, id string) (r Record, trace []byte, err error) {
	row := s.reader.QueryRowContext(ctx, `SELECT `+recordColumns+`, data FROM sessions JOIN traces USING (id) WHERE id = $1`, id)
	r, err = scanRecord(row.Scan, &trace)
	return r, trace, err
}

// ByOwner returns an owner's newest records, newest first.
func (s *Store) ByOwner(ctx context.Context, owner string, limit int) ([]Record, error) {
	return s.list(ctx, `WHERE owner = $1 ORDER BY created DESC, id LIMIT $2`, owner, limit)
}

// ByRoot returns an owner's records in one tree of forks, oldest first.
func (s *Store) ByRoot(ctx context.Context, owner, root string) ([]Record, error) {
	return s.list(ctx, `WHERE owner = $1 AND root = $2 ORDER BY created, id`, owner, root)
}

func (s *Store) list(ctx context.Context, clauses string, args ...any) ([]Record, error) {
	rows, err := s.reader.QueryContext(ctx, `SELECT `+recordColumns+` FROM sessions `+clauses, args...)
	if err != nil {
		return nil, classify(err)
	}
	defer rows.Close()
	var records []Record
	for rows.Next() {
		r, err := scanRecord(rows.Scan)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, classify(rows.Err())
}
