-- A trace is stored once, under its SHA-256, and in parts, since a database limits the size of one value.
-- Migration 3, in migrate.go, moves the traces here.

-- +goose Up
CREATE TABLE contents (
    digest TEXT PRIMARY KEY,
    size   BIGINT NOT NULL,
    uses   BIGINT NOT NULL
);

CREATE TABLE content_parts (
    digest TEXT NOT NULL REFERENCES contents ON DELETE CASCADE,
    part   INTEGER NOT NULL,
    data   BYTEA NOT NULL,
    PRIMARY KEY (digest, part)
);

ALTER TABLE sessions ADD COLUMN digest TEXT NOT NULL DEFAULT '';
-- The bytes that the row itself counts for against the store's limit.
ALTER TABLE sessions ADD COLUMN size BIGINT NOT NULL DEFAULT 0;

-- One row: the sizes of all contents and sessions together.
CREATE TABLE totals (bytes BIGINT NOT NULL);
INSERT INTO totals (bytes) VALUES (0);
