// Package store keeps sessions, shares and presentations in SQLite or PostgreSQL.
//
// It knows rows and bytes, not traces. A write is durable when it returns, and
// whole or absent after a crash. Start reading at [Open] and [Record].
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

var (
	// ErrNotFound reports that nothing has the given id.
	ErrNotFound = errors.New("not found")
	// ErrConflict reports that a record was changed or deleted since it was read.
	ErrConflict = errors.New("changed by another request")
	// ErrUnavailable wraps every fault of the database itself, such as a full disk or a lost connection.
	ErrUnavailable = errors.New("the database is unavailable")
	// ErrFull reports that a write would take the store past [Store.MaxSize].
	ErrFull = errors.New("the server's store has reached its limit")
	// ErrDiskFull is the one such fault that users are told of. It wraps ErrUnavailable.
	ErrDiskFull = fmt.Errorf("%w: its disk is full", ErrUnavailable)
)

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	// MaxSize, unless 0, is the bytes past which the store takes nothing more. Set it before the first write.
	MaxSize int64

	reader, writer *sql.DB
	backend        backend
	watchers       *watchers
}

// backend is what differs between the two databases.
type backend interface {
	// intact fails if what is written now would not be there after a restart.
	intact() error
	// announce wakes the topic's watchers in other processes, if tx commits.
	announce(ctx context.Context, tx *sql.Tx, topic string) error
	close()
}

// Open opens the path of a SQLite file, or a PostgreSQL database by its URL or its settings, and brings its schema up
// to date.
func Open(ctx context.Context, location string) (s *Store, err error) {
	postgres, err := isPostgres(location)
	if postgres {
		s, err = openPostgres(ctx, location)
	} else if err == nil {
		s, err = openSQLite(ctx, location)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the database: %w", err)
	}
	return s, nil
}

// Close releases the database.
func (s *Store) Close() error {
	s.backend.close()
	return errors.Join(s.reader.Close(), s.writer.Close())
}

// Ping fails if the database cannot be used.
func (s *Store) Ping(ctx context.Context) error {
	return classify(errors.Join(s.backend.intact(), s.reader.PingContext(ctx)))
}

// Expire deletes the unshared sessions and the presentations that were last used before the given time.
func (s *Store) Expire(ctx context.Context, before time.Time) error {
	const expired = `shared = FALSE AND used < $1`
	ids, err := listIDs(s.reader.QueryContext(ctx, `SELECT id FROM sessions WHERE `+expired, before.UnixMilli()))
	if err != nil {
		return err
	}
	for _, id := range ids {
		// It may have been viewed or deleted since.
		err := s.delete(ctx, id, expired+` AND id = $2`, before.UnixMilli(), id)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return s.write(ctx, "", func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM presentations WHERE used < $1`, before.UnixMilli())
		return err
	})
}

// write runs change in a transaction, and then wakes those who watch the topic, if there is one.
func (s *Store) write(ctx context.Context, topic string, change func(*sql.Tx) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return classify(err)
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	err = change(tx)
	if err == nil && topic != "" {
		err = s.backend.announce(ctx, tx, topic)
	}
	if err != nil {
		return classify(err)
	}
	if err := tx.Commit(); err != nil {
		return classify(err)
	}
	s.watchers.wake(topic)
	return classify(s.backend.intact())
}

// change writes one statement, and returns ErrNotFound if that met no row.
func (s *Store) change(ctx context.Context, topic, statement string, args ...any) error {
	return s.write(ctx, topic, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, statement+` RETURNING id`, args...).Scan(new(string))
	})
}

func classify(err error) error {
	switch {
	case err == nil, errors.Is(err, ErrNotFound), errors.Is(err, ErrConflict), errors.Is(err, ErrFull),
		errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, sql.ErrNoRows):
		return ErrNotFound
	case sqliteIsFull(err), postgresIsFull(err):
		return ErrDiskFull
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}
