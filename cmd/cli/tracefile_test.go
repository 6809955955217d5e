package cli

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestAWrongFlagIsToldBeforeTheTraceIsRead(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.trace")
	for _, args := range [][]string{{"check", missing, "--inputs", "0"}, {"share", missing}} {
		root := app{}.rootCommand()
		root.SetArgs(args)
		if err := root.Execute(); !errors.As(err, new(usageError)) {
			t.Errorf("%s gives %v", args[0], err)
		}
	}
}
