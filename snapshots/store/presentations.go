package store

import (
	"context"
	"database/sql"
	"time"
)

// InsertPresentation adds a presentation that only the holder of a key with this digest can move.
func (s *Store) InsertPresentation(ctx context.Context, id, keyDigest string, now time.Time) error {
	return s.write(ctx, "", func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO presentations (id, key_digest, used) VALUES ($1, $2, $3)`, id,
			keyDigest, now.UnixMilli())
		return err
	})
}

// SetPosition moves a presentation. It returns ErrNotFound unless both id and digest match.
func (s *Store) SetPosition(ctx context.Context, id, keyDigest, position string, now time.Time) error {
	return s.write(ctx, id, func(tx *sql.Tx) error {
		return changeOne(ctx, tx, ErrNotFound,
			`UPDATE presentations SET position = $1, used = $2 WHERE id = $3 AND key_digest = $4`,
			[]byte(position), now.UnixMilli(), id, keyDigest)
	})
}

// Position returns where a presentation stands, or "" if it has not begun.
func (s *Store) Position(ctx context.Context, id string) (string, error) {
	var position []byte
	err := s.reader.QueryRowContext(ctx, `SELECT position FROM presentations WHERE id = $1`, id).Scan(&position)
	return string(position), classify(err)
}
