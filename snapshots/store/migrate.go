package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

func migrator(db *sql.DB, dialect goose.Dialect, options ...goose.ProviderOption) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	inGo := goose.WithGoMigrations(goose.NewGoMigration(3, &goose.GoFunc{RunTx: storeTracesByContent}, nil))
	return goose.NewProvider(dialect, db, files, append(options, inGo)...)
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, options ...goose.ProviderOption) error {
	provider, err := migrator(db, dialect, options...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return fmt.Errorf("its schema has version %d, and this release knows only up to %d", current, known)
	}
	return err
}

// storeTracesByContent moves each session's own copy of its trace to the contents. One is in memory at a time, and each
// is deleted as it goes, so that SQLite can use its pages again.
func storeTracesByContent(ctx context.Context, tx *sql.Tx) error {
	ids, err := listIDs(tx.QueryContext(ctx, `SELECT id FROM traces`))
	if err != nil {
		return err
	}
	l := &ledger{tx: tx}
	for _, id := range ids {
		var trace []byte
		if err := tx.QueryRowContext(ctx, `DELETE FROM traces WHERE id = $1 RETURNING data`,
			id).Scan(&trace); err != nil {
			return err
		}
		const link = `UPDATE sessions SET digest = $1, size = length(details) WHERE id = $2 RETURNING size`
		digest := digestOf(trace)
		var size int64
		if err := tx.QueryRowContext(ctx, link, digest, id).Scan(&size); err != nil {
			return err
		}
		l.grown += size
		if err := l.keep(ctx, digest, trace); err != nil {
			return err
		}
	}
	if _, err := tx.ExecContext(ctx, `DROP TABLE traces`); err != nil {
		return err
	}
	return l.settle(ctx, 0)
}
