package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
)

// A pastRun is how a compiler was run for a trace file.
//
// A trace may come from anybody, so the compiler that it names is never run on its word. But for a file that this user
// recorded, the cache remembers the compiler, so that an export can run it again.
type pastRun struct {
	Compiler, Plugin, BuildTree, Pipeline string
	Flags, Without                        []string
}

// pastRunFile returns the place in the cache for a trace file's contents, or "".
func pastRunFile(tracePath string) string {
	cache, err := os.UserCacheDir()
	if info, statErr := os.Stat(tracePath); err != nil || statErr != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(tracePath)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return filepath.Join(cache, "irexplorer", "runs", hex.EncodeToString(sum.Sum(nil)))
}

// remember notes a run, if the cache can be written. If not, an export just needs --compiler.
func (r pastRun) remember(tracePath string) {
	data, _ := json.Marshal(r) // Strings always encode.
	if path := pastRunFile(tracePath); path != "" && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, data, 0o600)
	}
}

// recallRun returns the zero pastRun for a file that was not recorded here.
func recallRun(tracePath string) (r pastRun) {
	if data, err := os.ReadFile(pastRunFile(tracePath)); err != nil || json.Unmarshal(data, &r) != nil {
		return pastRun{}
	}
	return r
}
