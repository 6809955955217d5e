package store

import (
	"context"
	"time"
)

// InsertPresentation adds a presentation that only the holder of a key with this digest can move.
func (s *Store) InsertPresentation(ctx context.Context, id, keyDigest string, now time.Time) error {
	const insert = `INSERT INTO presentations (id, key_digest, used) VALUES ($1, $2, $3)`
	return s.change(ctx, "", insert, id, keyDigest, now.UnixMilli())
}

// SetPosition moves a presentation. It returns ErrNotFound unless both id and digest match.
func (s *Store) SetPosition(ctx context.Context, id, keyDigest, position string, now time.Time) error {
	const update = `UPDATE presentations SET position = $1, used = $2 WHERE id = $3 AND key_digest = $4`
	return s.change(ctx, id, update, []byte(position), now.UnixMilli(), id, keyDigest)
}

// Position returns where a presentation stands, or "" if it has not begun.
func (s *Store) Position(ctx context.Context, id string) (string, error) {
	var position []byte
	err := s.reader.QueryRowContext(ctx, `SELECT position FROM presentations WHERE id = $1`, id).Scan(&position)
	return string(position), classify(err)
}
