-- One schema serves SQLite and PostgreSQL. Times are milliseconds since 1970.

-- +goose Up
CREATE TABLE sessions (
    id       TEXT PRIMARY KEY,
    owner    TEXT NOT NULL,
    root     TEXT NOT NULL,
    shared   BOOLEAN NOT NULL,
    version  BIGINT NOT NULL,
    stopping BOOLEAN NOT NULL,
    created  BIGINT NOT NULL,
    used     BIGINT NOT NULL,
    details  TEXT NOT NULL
);
CREATE INDEX sessions_by_owner ON sessions (owner, created);
CREATE INDEX sessions_by_root ON sessions (root);
CREATE INDEX sessions_by_use ON sessions (shared, used);

-- A trace has a table of its own, because SQLite writes a whole row to change one column.
CREATE TABLE traces (
    id   TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    data BYTEA NOT NULL
);

CREATE TABLE presentations (
    id         TEXT PRIMARY KEY,
    key_digest TEXT NOT NULL,
    position   BYTEA,
    used       BIGINT NOT NULL
);
