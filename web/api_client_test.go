package web

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

// An apiClient talks to a server of the test's own.
type apiClient struct {
	tb     testing.TB
	url    string
	header http.Header
	client *http.Client
}

func newAPIClient(tb testing.TB, url string) apiClient {
	transport := &http.Transport{MaxIdleConnsPerHost: 256}
	tb.Cleanup(transport.CloseIdleConnections)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return apiClient{
		tb: tb, url: url, header: http.Header{}, client: &http.Client{Transport: transport, CheckRedirect: stay},
	}
}

type apiSetup struct {
	database string
	engine   engine.Config
	limits   session.Config
	config   Config
}

func startAPI(tb testing.TB, setup apiSetup) (apiClient, *Server) {
	tb.Helper()
	if setup.database == "" {
		setup.database = filepath.Join(tb.TempDir(), "sessions.db")
	}
	st, err := store.Open(tb.Context(), setup.database)
	noError(tb, err)
	setup.engine.Passes = passes.Registry()
	sessions := session.NewManager(st, engine.New(setup.engine), setup.limits)
	server, err := NewServer(sessions, setup.config)
	noError(tb, err)
	listener := httptest.NewServer(server)
	tb.Cleanup(func() {
		server.Close()
		listener.Close()
		sessions.Close()
		st.Close()
	})
	return newAPIClient(tb, listener.URL), server
}

func noError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (c apiClient) with(name, value string) apiClient {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

func (c apiClient) asNewBrowser() apiClient { return c.with("Cookie", ownerCookie+"="+session.NewID()) }

type apiReply struct {
	status int
	header http.Header
	body   string
}

// try sends body as it is if it is bytes, and otherwise as JSON.
func (c apiClient) try(method, path string, body any) (apiReply, error) {
	data, raw := body.([]byte)
	if !raw && body != nil {
		var err error
		if data, err = json.Marshal(body); err != nil {
			return apiReply{}, err
		}
	}
	request, err := http.NewRequestWithContext(c.tb.Context(), method, c.url+path, bytes.NewReader(data))
	if err != nil {
		return apiReply{}, err
	}
	request.Header, request.Host = c.header.Clone(), c.header.Get("Host")
	response, err := c.client.Do(request)
	if err != nil {
		return apiReply{}, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	return apiReply{response.StatusCode, response.Header, string(data)}, err
}

// expect makes a request like "GET /path", whose answer must have the status and hold each text.
func (c apiClient) expect(request string, body any, status int, texts ...string) apiReply {
	c.tb.Helper()
	method, path, _ := strings.Cut(request, " ")
	reply, err := c.try(method, path, body)
	noError(c.tb, err)
	if reply.status != status {
		c.tb.Fatalf("%s: got status %d, want %d: %s", request, reply.status, status, reply.body)
	}
	for _, text := range texts {
		if !strings.Contains(reply.body, text) {
			c.tb.Errorf("%s: no %q in %s", request, text, reply.body)
		}
	}
	return reply
}

func replyAs[T any](tb testing.TB, reply apiReply) (value T) {
	tb.Helper()
	noError(tb, json.Unmarshal([]byte(reply.body), &value))
	return value
}

type jsonObject = map[string]any

// created makes a request that gives a session, waits for its run to end, and returns its path in the API.
func (c apiClient) created(request string, body any) string {
	c.tb.Helper()
	path := "/api/v1/sessions/" + replyAs[sessionJSON](c.tb, c.expect(request, body, http.StatusCreated)).ID
	c.awaitEnd(path)
	return path
}

func (c apiClient) awaitEnd(path string) sessionJSON {
	c.tb.Helper()
	ctx, cancel := context.WithTimeout(c.tb.Context(), 2*time.Minute)
	defer cancel()
	for ; ; time.Sleep(5 * time.Millisecond) {
		noError(c.tb, ctx.Err())
		if info := replyAs[sessionJSON](c.tb,
			c.expect("GET "+path, nil, http.StatusOK)); info.State != session.Running {
			return info
		}
	}
}

// countdownTrace is the file of a trace whose step n erases line n, by patterns Odd and Even in turn.
func countdownTrace(tb testing.TB, steps int, lineText string) []byte {
	b := snapshots.NewBuilder(snapshots.Header{Name: "countdown.mlir", Pipeline: "countdown"})
	for n := range snapshots.LineID(steps) {
		b.Insert(n, snapshots.Line{Text: fmt.Sprintf("%%v%d = %s", n+1, lineText), Op: snapshots.OpID(n + 1),
			Flags: snapshots.Head | snapshots.Tail, Loc: snapshots.Location{Line: int32(n + 1), Column: 1}})
	}
	b.EndInput(steps)
	b.BeginPass("countdown", "countdown")
	for n := 1; n <= steps; n++ {
		b.Erase(snapshots.LineID(n))
		op := snapshots.OpID(n)
		b.EndStep(snapshots.Step{Kind: snapshots.KindPattern, Name: []string{"Even", "Odd"}[n%2], Op: "toy.op",
			OpID: op,
			Ops:  steps - n, Events: []snapshots.Event{{Kind: snapshots.OpErased, Op: op}}})
	}
	b.Finish(nil)
	var file bytes.Buffer
	noError(tb, b.Trace().Write(&file))
	return file.Bytes()
}
