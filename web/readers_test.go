package web

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// countedCompiler returns mlir-opt behind a script, and a way to count its runs.
func countedCompiler(t *testing.T) (*external.Compiler, func() int) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a shell")
	}
	script := filepath.Join(t.TempDir(), "counted-opt")
	text := "#!/bin/sh\necho >>\"$0.runs\"\nexec " + testenv.Program(t, "mlir-opt-22") + " \"$@\"\n"
	noError(t, os.WriteFile(script, []byte(text), 0o700))
	compiler, err := external.NewCompiler(script, external.Options{Plugin: "none"})
	noError(t, err)
	return compiler, func() int {
		runs, _ := os.ReadFile(script + ".runs")
		return len(runs)
	}
}

func TestALinkReadsItsShareAndNothingElse(t *testing.T) {
	compiler, runs := countedCompiler(t)
	reader, server := startAPI(t, apiSetup{
		engine: engine.Config{Compilers: []*external.Compiler{compiler}},
		config: Config{Token: "s3cret", OpenShares: true},
	})
	operator := reader.with("Authorization", "Bearer s3cret")
	start := func(source string) (id string) {
		path := operator.created("POST /api/v1/sessions",
			jsonObject{"source": source, "pipeline": "canonicalize", "compiler": "counted-opt"})
		return filepath.Base(path)
	}
	public, private := start(testenv.AdditionChain(30)), start("func.func private @trade_secret()")
	shared := operator.expect("POST /api/v1/sessions/"+public+"/share", jsonObject{"step": 1}, http.StatusCreated)
	share, runsBefore := filepath.Base(shared.header.Get("Location")), runs()

	reader.expect("GET /s/"+share, nil, http.StatusOK, "@chain")
	reader.expect("GET /static/workspace.js", nil, http.StatusOK)
	reader.expect("GET /api/v1/sessions/"+share+"/steps/1/ir", nil, http.StatusOK, "@chain")

	// Every route is tried on the share and on a session, with every way that there is to name another.
	query := "?step=1&line=4&op=4&ask=1&view=compare&with=" + private + "&session=" + private
	routes := 0
	noError(t,
		chi.Walk(server.router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			for _, id := range []string{share, private, public} {
				path := strings.NewReplacer("{id}", id, "{other}", private, "{n}", "1", "{name}", "x", "{number}",
					"1").Replace(route)
				reply, err := reader.try(method, path+query, nil)
				noError(t, err)
				isOpen := method == http.MethodGet && (id == share && strings.Contains(route, "{id}") ||
					route == healthPath)
				if reply.status < 400 && !isOpen || strings.Contains(reply.body, "trade_secret") ||
					id == share && strings.Contains(reply.body, public) {
					t.Errorf("%s %s answers %d: %.200s", method, path, reply.status, reply.body)
				}
				routes++
			}
			return nil
		}))
	if runs() != runsBefore || runsBefore == 0 || routes < 100 {
		t.Errorf("%d requests took the compiler from %d runs to %d", routes, runsBefore, runs())
	}
	operator.expect("GET /api/v1/sessions/"+share+"/steps/1/report", nil, http.StatusOK, "LLVM version")
	if runs() == runsBefore {
		t.Error("the operator's question did not run the compiler either")
	}
}

func TestAGivenTokenGuardsSharesAndABrowserIsToldWhatToDo(t *testing.T) {
	c, _ := startAPI(t, apiSetup{config: Config{Token: "s3cret"}})
	shared := c.with("Authorization", "Bearer s3cret").expect("POST /api/v1/shares", countdownTrace(t, 1, "toy.op"),
		http.StatusCreated)
	link := "GET /s/" + filepath.Base(shared.header.Get("Location"))
	c.expect(link, nil, http.StatusUnauthorized, `"status":401`)
	c.with("Accept", "text/html").expect(link, nil, http.StatusUnauthorized, "<!doctype html>", "?token=TOKEN")
}
