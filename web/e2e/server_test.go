package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/snapshots/store"
	"github.com/irexplorer/irexplorer/web"
	"github.com/irexplorer/irexplorer/web/internal/examples"
)

// A server is the product on a loopback port, with a database that outlives a restart.
type server struct {
	t          testing.TB
	database   string
	address    string
	host       string // of its public URL, if that is not its address
	prefix     string // the path of its public URL
	token      string
	engine     engine.Config
	config     session.Config
	openShares bool
	watch      *web.Watch
	stop       func()
}

func serve(t testing.TB) *server { return (&server{t: t}).start() }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start listens on a free port, or after stop on the same one again.
func (s *server) start() *server {
	s.t.Helper()
	if s.database == "" {
		s.database = filepath.Join(s.t.TempDir(), "explorer.db")
		s.t.Cleanup(func() { s.stop() })
	}
	listener, err := net.Listen("tcp", cmp.Or(s.address, "127.0.0.1:0"))
	must(s.t, err)
	s.address = listener.Addr().String()
	stored, err := store.Open(s.t.Context(), s.database)
	must(s.t, err)
	s.engine.Passes = passes.Registry()
	sessions := session.NewManager(stored, engine.New(s.engine), s.config)
	handler, err := web.NewServer(sessions,
		web.Config{PublicURL: s.url(""), Token: s.token, OpenShares: s.openShares, Watch: s.watch})
	must(s.t, err)

	listening := &http.Server{Handler: handler}
	go func() { _ = listening.Serve(listener) }() // it ends with Close
	s.stop = func() {
		s.stop = func() {}
		must(s.t, listening.Close())
		handler.Close()
		sessions.Close()
		must(s.t, stored.Close())
	}
	return s
}

func (s *server) url(path string) string {
	host, port, _ := net.SplitHostPort(s.address) // a listener gave it
	return "http://" + net.JoinHostPort(cmp.Or(s.host, host), port) + s.prefix + path
}

// create starts a session as a script would, and returns the address of its page.
func (s *server) create(in engine.Input) string {
	s.t.Helper()
	body, err := json.Marshal(in)
	must(s.t, err)
	request, err := http.NewRequest(http.MethodPost, s.url("/api/v1/sessions"), bytes.NewReader(body))
	must(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	var answer struct{ URL, Detail string }
	must(s.t, json.NewDecoder(response.Body).Decode(&answer))
	if answer.URL == "" {
		s.t.Fatalf("no session was made: %s", answer.Detail)
	}
	return answer.URL
}

func example(t testing.TB, name string) engine.Input {
	t.Helper()
	found, ok := examples.Find(name)
	if !ok {
		t.Fatalf("there is no example %q", name)
	}
	return engine.Input{Name: name + ".mlir", Source: found.Source(), Pipeline: found.Pipeline}
}
