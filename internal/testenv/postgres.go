package testenv

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

const postgresVariable = "EXPLORER_TEST_POSTGRES"

// Postgres returns the URL of an empty database, which is dropped when the test ends.
// It is made on the server whose URL is in EXPLORER_TEST_POSTGRES.
func Postgres(tb testing.TB) string {
	tb.Helper()
	server := os.Getenv(postgresVariable)
	if server == "" {
		Missing(tb, postgresVariable+" does not name a PostgreSQL server")
	}
	address, err := url.Parse(server)
	if err != nil {
		tb.Fatalf("%s: %v", postgresVariable, err)
	}
	name := "explorer_test_" + strings.ToLower(rand.Text())
	administer(tb, server, "CREATE DATABASE "+name)
	tb.Cleanup(func() { administer(tb, server, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

func administer(tb testing.TB, server, statement string) {
	tb.Helper()
	ctx := context.Background() // The test's own context has ended by the time of a clean-up.
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		tb.Fatal(err)
	}
}
