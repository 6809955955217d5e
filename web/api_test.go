package web

import (
	"bytes"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/yuin/goldmark"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

func TestAPIReadsATrace(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	path := c.created("POST /api/v1/traces", countdownTrace(t, 5, "toy.op"))
	for route, want := range map[string]string{
		"":                                 `"state":"done","queued":false,"steps":5`,
		"/steps?offset=4":                  `{"steps":[{"index":5,`,
		"/steps?offset=9":                  `{"steps":[],"total":5}`,
		"/steps?name=Odd&offset=1&limit=1": `{"steps":[{"index":3,`,
		"/steps?name=Odd&limit=0":          `"total":3`,
		"/steps?q=%25v4":                   `{"steps":[{"index":4,`,
		"/steps/last":                      `"index":5`,
		"/steps/4/ir":                      "%v5 = toy.op\n",
		"/steps/2/diff":                    "\n-%v2 = toy.op\n %v3",
		"/steps/2/diff?from=0":             "\n-%v1 = toy.op\n-%v2",
		"/patterns": `[{"name":"Odd","kind":"pattern","count":3,` +
			`"first":1,"ops":-3},{"name":"Even"`,
		"/timeline?points=2":                     `[{"step":0,"ops":5},{"step":5,"ops":0}]`,
		"/history?step=1&line=2":                 `{"step":3,"kind":"erased"`,
		"/next?from=1&name=Odd":                  `{"step":3}`,
		"/next?from=5&name=Odd":                  `{"step":null}`,
		"/next?inputLine=4&line=5":               `{"step":4}`,
		"/next?from=4&opId=2&direction=backward": `{"step":2}`,
	} {
		c.expect("GET "+path+route, nil, http.StatusOK, want)
	}
	c.expect("GET "+path+"/steps/6/ir", nil, http.StatusNotFound, "the last is 5")
	c.expect("GET "+path+"/steps?limit=-1", nil, http.StatusBadRequest, `"field":"limit"`)
	c.expect("GET "+path+"/history?line=99", nil, http.StatusUnprocessableEntity, "no op on line 99")
	c.expect("GET /api/v1/sessions/%00", nil, http.StatusNotFound)

	downloaded := c.expect("GET "+path+"/trace", nil, http.StatusOK).body
	copied := c.created("POST /api/v1/traces", []byte(downloaded))
	c.expect("GET "+path+"/compare/"+strings.TrimPrefix(copied, "/api/v1/sessions/"), nil, http.StatusOK,
		`"diverged":false`)
	c.expect("GET /metrics", nil, http.StatusOK, "explorer_sessions 2", `route="/api/v1/sessions/{id}/steps"`)
}

func TestAPIImportsAPastedLog(t *testing.T) {
	const log = `// -----// IR Dump Before CSE (cse) //----- //
module {
  %0 = toy.one
  %1 = toy.one
}
// -----// IR Dump After CSE (cse) //----- //
module {
  %0 = toy.one
}
`
	c, _ := startAPI(t, apiSetup{})
	path := c.created("POST /api/v1/sessions", jsonObject{"source": log, "pipeline": "canonicalize"})
	c.expect("GET "+path+"/steps/last/diff", nil, http.StatusOK, "-  %1 = toy.one")
	c.expect("POST "+path+"/continue", jsonObject{"disabled": []string{"X"}}, http.StatusUnprocessableEntity,
		"another compiler")
	c.expect("POST /api/v1/sessions", jsonObject{"source": "", "compiler": "toy-opt"}, http.StatusUnprocessableEntity,
		`"field":"compiler"`)
}

func TestAPIListsAndDeletesOnlyABrowsersOwn(t *testing.T) {
	script, _ := startAPI(t, apiSetup{})
	ann, bob := script.asNewBrowser(), script.asNewBrowser()
	script.created("POST /api/v1/traces", countdownTrace(t, 1, "toy.op"))
	path := ann.created("POST /api/v1/traces", countdownTrace(t, 1, "toy.op"))
	share := replyAs[shareJSON](t, ann.expect("POST "+path+"/share", jsonObject{"step": 1}, http.StatusCreated,
		`"localOnly":true`))
	ann.expect("POST "+path+"/share", jsonObject{"step": 2}, http.StatusUnprocessableEntity)
	ann.expect("GET /api/v1/sessions", nil, http.StatusOK, share.URL)
	for _, other := range []apiClient{bob, script} {
		other.expect("GET /api/v1/sessions", nil, http.StatusOK, `{"sessions":[]}`)
		other.expect("DELETE "+path, nil, http.StatusForbidden)
		other.expect("DELETE /api/v1/shares/"+share.ID, nil, http.StatusForbidden)
	}
	ann.expect("DELETE "+path, nil, http.StatusNoContent)
	bob.expect("GET /api/v1/sessions/"+share.ID+"/steps/1/diff", nil, http.StatusOK, "-%v1")
	script.with("Delete-Key", share.DeleteKey).expect("DELETE /api/v1/shares/"+share.ID, nil, http.StatusNoContent)
	bob.expect("GET /api/v1/sessions/"+share.ID, nil, http.StatusNotFound)
}

func TestAPIRefusesBadBodies(t *testing.T) {
	c, _ := startAPI(t, apiSetup{engine: engine.Config{MaxInput: 16 << 10}, limits: session.Config{Memory: 1 << 20}})
	file := countdownTrace(t, 20, "toy.op")
	for length := range file {
		c.expect("POST /api/v1/shares", file[:length], http.StatusUnprocessableEntity, `"field":"trace"`)
	}
	file[len(file)/2] ^= 0x55
	c.expect("POST /api/v1/traces", file, http.StatusUnprocessableEntity, "corrupt")
	c.expect("POST /api/v1/traces", countdownTrace(t, 2, strings.Repeat("x", 1<<20)), http.StatusRequestEntityTooLarge,
		"unpacks")
	c.expect("POST /api/v1/traces", make([]byte, 16<<10+1), http.StatusRequestEntityTooLarge, "limit of 16384")
	c.expect("POST /api/v1/sessions", jsonObject{"source": strings.Repeat(" ", 16<<10+1)},
		http.StatusUnprocessableEntity, "limit of 16384")
	c.expect("POST /api/v1/sessions", []byte(`{"source":`), http.StatusBadRequest)
	reply := c.expect("POST /api/v1/sessions", jsonObject{"sauce": ""}, http.StatusBadRequest, "sauce")
	if got := reply.header.Get("Content-Type"); got != "application/problem+json" {
		t.Errorf("an error has the type %q", got)
	}
}

func TestMarkupStaysTextInMarkdown(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	const name = "/api/v1/shares?name=%60%0A%0A%23+%3Cb%3E%5Bx%5D(y)%60%60"
	share := replyAs[shareJSON](t,
		c.expect("POST "+name, countdownTrace(t, 2, "\r```\r# <b>**x**"), http.StatusCreated))
	var html bytes.Buffer
	noError(t, goldmark.Convert([]byte(share.Markdown), &html))
	tags := strings.Join(regexp.MustCompile(`<[a-z!]+`).FindAllString(html.String(), -1), "")
	if tags != "<p<a<code<code<code<pre<code" {
		t.Errorf("%q became %s", share.Markdown, &html)
	}
}

func TestOpenAPIListsExactlyTheRoutes(t *testing.T) {
	_, server := startAPI(t, apiSetup{})
	var served, described []string
	noError(t,
		chi.Walk(server.router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			if route, ok := strings.CutPrefix(route, "/api/v1"); ok {
				served = append(served, strings.ToLower(method)+" "+route)
			}
			return nil
		}))
	text, err := os.ReadFile("../docs/openapi.yaml")
	noError(t, err)
	var path string
	for _, key := range regexp.MustCompile(`(?m)^(?:  (/\S*)|    (get|post|put|patch|delete)):$`).FindAllStringSubmatch(
		string(text), -1) {
		if key[1] != "" {
			path = key[1]
		} else {
			described = append(described, key[2]+" "+path)
		}
	}
	slices.Sort(served)
	slices.Sort(described)
	if len(served) == 0 || !slices.Equal(served, described) {
		t.Errorf("served:\n%s\n\ndescribed:\n%s", strings.Join(served, "\n"), strings.Join(described, "\n"))
	}
}

func TestAPIRunsAnotherCompiler(t *testing.T) {
	compiler, err := external.NewCompiler(testenv.Program(t, "mlir-opt-22"),
		external.Options{Plugin: external.NoPlugin})
	noError(t, err)
	c, _ := startAPI(t, apiSetup{engine: engine.Config{Compilers: []*external.Compiler{compiler}}})
	c.expect("GET /api/v1/passes?compiler="+compiler.Name(), nil, http.StatusOK, `"name":"convert-scf-to-cf"`)
	const source = `func.func @f(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %one : i32
  return %b : i32
}`
	path := c.created("POST /api/v1/sessions",
		jsonObject{"source": source, "pipeline": "canonicalize", "compiler": compiler.Name()})
	c.expect("GET "+path+"/steps/last/ir", nil, http.StatusOK, "arith.constant 2 : i32")
	opened := c.created("POST "+path+"/continue", jsonObject{"probe": []int{0}})
	c.expect("GET "+opened+"/patterns", nil, http.StatusOK, "AddIAddConstant")
	lowered := c.created("POST "+path+"/continue", jsonObject{"pipeline": "convert-arith-to-llvm"})
	c.expect("GET "+lowered+"/steps/last/ir", nil, http.StatusOK, "llvm.add")
	broken := c.created("POST /api/v1/sessions",
		jsonObject{"source": "}", "pipeline": "cse", "compiler": compiler.Name()})
	c.expect("GET "+broken, nil, http.StatusOK, `"state":"failed"`, "error:")
}
