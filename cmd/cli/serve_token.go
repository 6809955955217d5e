package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/irexplorer/irexplorer/snapshots/session"
)

// ownToken returns the token that this user's servers make for themselves. It is kept in a file that only the user can
// read, so that browsers stay signed in over a restart.
func ownToken() (string, error) {
	dir, err := userDataDir()
	if err != nil {
		return "", fmt.Errorf("%w: give a token with --token", err)
	}
	path := filepath.Join(dir, "irexplorer", "token")
	kept, _ := os.ReadFile(path)
	info, err := os.Stat(path)
	// One that others could read is no secret any more. Windows guards the folder instead.
	if err == nil && session.IsID(string(kept)) && (info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows") {
		return string(kept), nil
	}
	token := session.NewID()
	_ = os.Remove(path) // Writing would keep its mode.
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		err = os.WriteFile(path, []byte(token), 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep the server's token: %w; give one with --token", err)
	}
	return token, nil
}
