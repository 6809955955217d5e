package testenv

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Explorer builds the command as users get it, for a benchmark, and returns its path.
func Explorer(tb testing.TB) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "explorer.exe")
	if output, err := exec.Command("go", "build", "-o", path,
		"github.com/irexplorer/irexplorer/cmd/explorer").CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	return path
}

// Serve runs `explorer serve` on a free loopback port until the test ends, and returns its HOST:PORT and process.
func Serve(tb testing.TB, program string, flags ...string) (address string, pid int) {
	tb.Helper()
	args := append([]string{"serve", "--addr", "127.0.0.1:0", "--db", filepath.Join(tb.TempDir(), "explorer.db")},
		flags...)
	server := exec.CommandContext(tb.Context(), program, args...)
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = server.Wait() }) // It reports the signal.
	url, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		tb.Fatalf("the server did not start: %v", err)
	}
	return strings.TrimSuffix(strings.TrimPrefix(url, "http://"), "/\n"), server.Process.Pid
}
