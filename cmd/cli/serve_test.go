package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/web"
)

func builtIn() app { return app{passes.Registry()} }

func TestOwnFlagsAreToldFromPasses(t *testing.T) {
	for args, want := range map[string]string{
		"--addr :1 a.mlir -cse --canonicalize=top-down=false": "cse,canonicalize{top-down=false}",
		"-db x --pass-pipeline builtin.module(cse) -":         "builtin.module(cse)",
		"-p cse --log-json a.mlir":                            "cse",
		"--log-json a.mlir":                                   "",
		"a.mlir --db":                                         "error: --db needs a value",
		"a.mlir b.mlir": "error: expected one input file, but got a.mlir and " +
			"b.mlir",
		"--workers -1": "error: --workers must be greater than zero",
	} {
		rest, err := takeOwnFlags(builtIn().serveCommand().Flags(), strings.Fields(args))
		got := rest.list()
		if err != nil {
			got = "error: " + err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

// startServer runs serve until it is stopped or the test ends, and returns the address that it prints.
func startServer(t *testing.T, args ...string) (page *url.URL, stop func()) {
	t.Setenv(tokenVariable, "")
	ctx, cancel := context.WithCancel(t.Context())
	printed, output := io.Pipe()
	serve, served := builtIn().serveCommand(), make(chan error, 1)
	serve.SetArgs(append(args, "--addr=127.0.0.1:0", "--db", filepath.Join(t.TempDir(), "db")))
	serve.SetOut(output)
	serve.SetErr(io.Discard)
	go func() {
		served <- serve.ExecuteContext(ctx)
		output.Close()
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		printed.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	line, _ := bufio.NewReader(printed).ReadString('\n')
	page, err := url.Parse(strings.TrimSpace(line))
	if err != nil || page.Host == "" {
		t.Fatalf("serve printed %q", line)
	}
	return page, stop
}

// save replaces a file as a linker does, since a program that is running cannot be written to.
func save(t *testing.T, path, text string) {
	if err := errors.Join(os.WriteFile(path+".new", []byte(text), 0o700), os.Rename(path+".new", path)); err != nil {
		t.Fatal(err)
	}
}

func TestAWatchedFileOrCompilerRunsAgain(t *testing.T) {
	dir := t.TempDir()
	file, compiler := filepath.Join(dir, "in.mlir"), filepath.Join(dir, "my-opt.exe")
	save(t, file, "func.func private @first()")
	var page *url.URL
	await := func(reached func(web.WatchState) bool) (state web.WatchState) {
		for ; ; time.Sleep(10 * time.Millisecond) {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+page.Host+"/api/v1/watch",
				nil)
			request.Header.Set("Authorization", "Bearer t")
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			state = web.WatchState{}
			if err := errors.Join(json.NewDecoder(response.Body).Decode(&state), response.Body.Close()); err != nil {
				t.Fatal(err)
			}
			if reached(state) {
				return state
			}
		}
	}
	page, _ = startServer(t, file, "--cse", "--watch")
	first := path.Base(page.Path)
	save(t, file, "func.func private @broken(")
	if state := await(func(s web.WatchState) bool { return s.Error != "" }); state.Session != first ||
		!strings.Contains(state.Error, "in.mlir:1:") {
		t.Errorf("a broken file gave %+v", state)
	}
	save(t, file, "func.func private @second()")
	if state := await(func(s web.WatchState) bool { return s.Session != first }); state.Previous != first ||
		state.Error != "" {
		t.Errorf("the mended file gave %+v", state)
	}

	save(t, compiler, "one build")
	page, _ = startServer(t, file, "--cse", "--watch", "--compiler", compiler, "--plugin=none", "--token=t")
	save(t, compiler, "the next build")
	await(func(s web.WatchState) bool { return s.Previous == path.Base(page.Path) })
}

func TestAServersOwnTokenIsKeptPrivately(t *testing.T) {
	data := t.TempDir()
	t.Setenv("XDG_DATA_HOME", data)
	compiler, kept := filepath.Join(data, "my-opt.exe"), filepath.Join(data, "irexplorer", "token")
	save(t, compiler, "")
	token := func() string {
		page, stop := startServer(t, "--compiler", compiler, "--plugin=none")
		stop()
		return page.Query().Get("token")
	}
	first := token()
	if first == "" || token() != first {
		t.Errorf("the token %q did not outlast a restart", first)
	}
	if runtime.GOOS == "windows" {
		return
	}
	if info, err := os.Stat(kept); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("it is kept in %v, %v", info, err)
	}
	if err := os.Chmod(kept, 0o644); err != nil || token() == first {
		t.Errorf("a token that others could read was used again; %v", err)
	}
}

func TestServeOpensATraceAndShareUploadsOne(t *testing.T) {
	file := filepath.Join(t.TempDir(), "run.trace")
	b := snapshots.NewBuilder(snapshots.Header{Name: "run.mlir"})
	b.Finish(nil)
	if err := b.Trace().WriteFile(file); err != nil {
		t.Fatal(err)
	}

	page, _ := startServer(t, file, "--token=secret")
	if !strings.HasPrefix(page.Path, "/sessions/") || page.RawQuery != "" {
		t.Fatalf("serve printed %v", page)
	}

	server := "http://" + page.Host
	share := func(token string) (string, error) {
		var out bytes.Buffer
		cmd := builtIn().shareCommand()
		cmd.SetArgs([]string{file, "--server", server, "--token", token})
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		err := cmd.ExecuteContext(t.Context())
		return out.String(), err
	}
	if _, err := share(""); err == nil || !strings.Contains(err.Error(), "needs its token") {
		t.Errorf("without the token: %v", err)
	}
	if link, err := share("secret"); err != nil || !strings.HasPrefix(link, server+"/s/") {
		t.Errorf("got %q, %v", link, err)
	}
}

func TestReadingAFileLeavesAServersMemoryBoundInPlace(t *testing.T) {
	const bound = 1 << 40
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(bound))
	serve := app{}.serveCommand()
	serve.SetIn(strings.NewReader("module {}"))
	if _, err := readSource(serve, "-", 100); err != nil || debug.SetMemoryLimit(-1) != bound {
		t.Errorf("the bound is now %d, and the error %v", debug.SetMemoryLimit(-1), err)
	}
}
