package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
)

// partSize is far below the largest value of either database, which is about 1 GB.
const partSize = 8 << 20

// A ledger keeps traces by their content within one transaction, and counts how many bytes the store grows by.
type ledger struct {
	tx    *sql.Tx
	grown int64
}

func digestOf(trace []byte) string {
	sum := sha256.Sum256(trace)
	return hex.EncodeToString(sum[:])
}

// keep counts one more use of a trace, and writes it if that is the first.
func (l *ledger) keep(ctx context.Context, digest string, trace []byte) error {
	const count = `INSERT INTO contents (digest, size, uses) VALUES ($1, $2, 1)
		ON CONFLICT (digest) DO UPDATE SET uses = contents.uses + 1 RETURNING uses`
	var uses int64
	if err := l.tx.QueryRowContext(ctx, count, digest, len(trace)).Scan(&uses); err != nil || uses > 1 {
		return err
	}
	l.grown += int64(len(trace))
	for start := 0; start < len(trace); start += partSize {
		const insert = `INSERT INTO content_parts (digest, part, data) VALUES ($1, $2, $3)`
		data := trace[start:min(start+partSize, len(trace))]
		if _, err := l.tx.ExecContext(ctx, insert, digest, start/partSize, data); err != nil {
			return err
		}
	}
	return nil
}

// release counts one use less of a trace, and deletes it if that was the last.
func (l *ledger) release(ctx context.Context, digest string) error {
	const count = `UPDATE contents SET uses = uses - 1 WHERE digest = $1 RETURNING uses, size`
	var uses, size int64
	if err := l.tx.QueryRowContext(ctx, count, digest).Scan(&uses, &size); err != nil || uses > 0 {
		return err
	}
	l.grown -= size
	_, err := l.tx.ExecContext(ctx, `DELETE FROM contents WHERE digest = $1`, digest)
	return err
}

// settle adds the growth to the total, and refuses one that takes it past a limit, unless that is 0. It comes last in
// a transaction, since every writer waits for the total's one row.
func (l *ledger) settle(ctx context.Context, limit int64) error {
	var total int64
	err := l.tx.QueryRowContext(ctx, `UPDATE totals SET bytes = bytes + $1 RETURNING bytes`, l.grown).Scan(&total)
	if err == nil && limit > 0 && l.grown > 0 && total > limit {
		return fmt.Errorf("%w of %d MiB (--max-store): delete sessions or links that you no longer need", ErrFull,
			limit>>20)
	}
	return err
}

// account is [Store.write] for a change that stores or deletes traces.
func (s *Store) account(ctx context.Context, topic string, change func(*ledger) error) error {
	return s.write(ctx, topic, func(tx *sql.Tx) error {
		l := &ledger{tx: tx}
		if err := change(l); err != nil {
			return err
		}
		return l.settle(ctx, s.MaxSize)
	})
}
