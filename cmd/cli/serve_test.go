package cli

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots"
)

func builtIn() app { return app{passes.Registry()} }

func TestOwnFlagsAreToldFromPasses(t *testing.T) {
	for args, want := range map[string]string{
		"--addr :1 a.mlir -cse --canonicalize=top-down=false": "cse,canonicalize{top-down=false}",
		"-db x --pass-pipeline builtin.module(cse) -":         "builtin.module(cse)",
		"-p cse --log-json a.mlir":                            "cse",
		"--log-json a.mlir":                                   "",
		"a.mlir --db":                                         "error: --db needs a value",
		"a.mlir b.mlir":                                       "error: expected one input file, but got a.mlir and b.mlir",
		"--workers -1":                                        "error: --workers must be greater than zero",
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

func TestServeOpensATraceAndShareUploadsOne(t *testing.T) {
	t.Setenv(tokenVariable, "")
	dir := t.TempDir()
	file := filepath.Join(dir, "run.trace")
	b := snapshots.NewBuilder(snapshots.Header{Name: "run.mlir"})
	b.Finish(nil)
	if err := b.Trace().WriteFile(file); err != nil {
		t.Fatal(err)
	}

	ctx, stop := context.WithCancel(t.Context())
	printed, output := io.Pipe()
	serve, served := builtIn().serveCommand(), make(chan error, 1)
	serve.SetArgs([]string{file, "--addr=127.0.0.1:0", "--db", filepath.Join(dir, "db"), "--token=secret"})
	serve.SetOut(output)
	serve.SetErr(io.Discard)
	go func() {
		served <- serve.ExecuteContext(ctx)
		output.Close()
	}()
	defer func() {
		stop()
		printed.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	page, err := url.Parse(strings.TrimSpace(line))
	if err != nil || !strings.HasPrefix(page.Path, "/sessions/") || page.RawQuery != "" {
		t.Fatalf("serve printed %q", line)
	}

	server := "http://" + page.Host
	share := func(token string) (string, error) {
		var out bytes.Buffer
		cmd := builtIn().shareCommand()
		cmd.SetArgs([]string{file, "--server", server, "--token", token})
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		err := cmd.ExecuteContext(ctx)
		return out.String(), err
	}
	if _, err := share(""); err == nil || !strings.Contains(err.Error(), "needs its token") {
		t.Errorf("without the token: %v", err)
	}
	if link, err := share("secret"); err != nil || !strings.HasPrefix(link, server+"/s/") {
		t.Errorf("got %q, %v", link, err)
	}
}
