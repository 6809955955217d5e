// Package testenv finds the outside programs that some tests need.
//
// Where one is missing the test is skipped, so that Go alone is enough to run
// the suite. When CI=true the test fails instead, so that a broken install
// cannot pass for a green run.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of the first of the named programs that is on the PATH.
func Program(tb testing.TB, name string, alternatives ...string) string {
	tb.Helper()
	for _, candidate := range append([]string{name}, alternatives...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(tb, name+" is not on the PATH")
	return ""
}

// Missing ends a test that lacks something, for the given reason.
func Missing(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("%s, and CI must run every test", reason)
	}
	tb.Skip(reason)
}
