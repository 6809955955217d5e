package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The write-ahead log lets readers go on beside a writer; FULL makes a commit survive a power cut.
const sqliteOptions = "?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)" +
	"&_pragma=synchronous(FULL)&_pragma=foreign_keys(ON)&_pragma=journal_size_limit(16777216)"

const sqliteReaders = 4

type sqliteFile struct {
	path   string
	opened os.FileInfo
}

func openSQLite(ctx context.Context, path string) (*Store, error) {
	file, err := createPrivate(path)
	if err != nil {
		return nil, err
	}
	source := "file:" + (&url.URL{Path: filepath.ToSlash(file.path)}).EscapedPath() + sqliteOptions
	writer, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	// SQLite takes one writer at a time. Waiting for the connection is fair, and its own retries are not.
	writer.SetMaxOpenConns(1)
	if err := migrate(ctx, writer, goose.DialectSQLite3); err != nil {
		writer.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	reader, err := sql.Open("sqlite", source)
	if err != nil {
		writer.Close()
		return nil, err
	}
	reader.SetMaxOpenConns(sqliteReaders)
	reader.SetMaxIdleConns(sqliteReaders)
	return &Store{reader: reader, writer: writer, backend: file, watchers: newWatchers()}, nil
}

// createPrivate makes sure that the file exists. A new one is for its owner alone: it will hold their source code.
func createPrivate(path string) (*sqliteFile, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// O_EXCL leaves an existing file unopened: closing it would drop this process's SQLite locks on it.
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		f.Close()
	} else if !os.IsExist(err) {
		return nil, err
	}
	info, err := os.Stat(path)
	return &sqliteFile{path: path, opened: info}, err
}

// SQLite goes on writing to a file that has been deleted, and reports success.
func (f *sqliteFile) intact() error {
	if now, err := os.Stat(f.path); err != nil || !os.SameFile(now, f.opened) {
		return fmt.Errorf("%s was removed or replaced while the server ran", f.path)
	}
	return nil
}

func (*sqliteFile) announce(context.Context, *sql.Tx, string) error { return nil }

func (*sqliteFile) close() {}

func sqliteIsFull(err error) bool {
	fault, ok := errors.AsType[*sqlite.Error](err)
	return ok && fault.Code() == sqlite3.SQLITE_FULL
}
