package store

import (
	"errors"
	"os"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
)

var (
	postgresSettings = lazy.Regexp(`^\s*(\w+\s*=.*\s)?(host|hostaddr|port|dbname|user|password|service|sslmode)\s*=`)
	otherAddress     = lazy.Regexp(`^\s*([A-Za-z][\w+:]+://|\w+\s*=)`)
)

// isPostgres tells a PostgreSQL server's address from the path of a SQLite file. What looks like neither is refused:
// replicas that each made a file of that name would each keep their own links. No error quotes a location, since it may
// hold a password.
func isPostgres(location string) (bool, error) {
	if strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://") {
		return true, nil
	}
	_, err := os.Stat(location)
	switch exists := err == nil; {
	case postgresSettings().MatchString(location) && exists:
		return false, errors.New("its name is both PostgreSQL's settings and a file here: " +
			"put ./ before it for the file, or give a postgres:// URL")
	case postgresSettings().MatchString(location):
		return true, nil
	case otherAddress().MatchString(location) && !exists:
		return false, errors.New("its name looks like an address, but not PostgreSQL's: " +
			"give a postgres:// URL or settings like 'host=HOST dbname=NAME', or put ./ before a file's name")
	}
	return false, nil
}
