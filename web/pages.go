package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/static"
	"github.com/irexplorer/irexplorer/web/internal/examples"
	"github.com/irexplorer/irexplorer/web/views"
)

func (s *Server) pageRoutes(r chi.Router) {
	r.Use(middleware.Compress(1))
	r.NotFound(s.page(func(http.ResponseWriter, *http.Request) error {
		return newProblem(http.StatusNotFound, "There is no page at this address.")
	}))
	r.Get("/", s.page(s.home))
	r.Get("/recent", s.endpoint(s.recentList))
	r.Get("/links", s.endpoint(s.linkList))
	r.Post("/lit", s.endpoint(s.readLitFile))
	r.Get("/static/{name}", serveAssets())
	r.Get("/examples/{name}.mlir", s.endpoint(exampleSource))

	debugger := newDebugger(s)
	r.Route("/sessions/{id}", debugger.routes)
	r.Route("/s/{id}", debugger.routes)
	s.teachingRoutes(r, debugger)
}

func (s *Server) site() views.Site { return views.Site{Root: s.path("/")} }

// page is endpoint for a handler that people visit: its errors become a page.
func (s *Server) page(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		p := s.report(r, err)
		if p.Status == http.StatusNotFound && chi.URLParam(r, "id") != "" {
			p.Detail = "Nothing is stored under this link. A session expires when nobody opens it for long, and a " +
				"share's creator can delete it."
		}
		templ.Handler(s.site().Refusal(http.StatusText(p.Status), p.Detail), templ.WithStatus(p.Status)).ServeHTTP(w, r)
	}
}

func render(w http.ResponseWriter, r *http.Request, component templ.Component) error {
	templ.Handler(component).ServeHTTP(w, r)
	return nil
}

// serveAssets lets browsers keep the bundles for as long as they are those of this build.
func serveAssets() http.HandlerFunc {
	version := sync.OnceValue(func() string {
		sum := sha256.New()
		names, _ := fs.Glob(static.Files, "*") // the pattern is valid, and embedded files can be read
		for _, name := range names {
			data, _ := static.Files.ReadFile(name)
			sum.Write(data)
		}
		return fmt.Sprintf(`W/"%x"`, sum.Sum(nil)[:12])
	})
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		if path.Ext(r.URL.Path) == ".svg" {
			// Chromium asks for the icon whenever the address changes, which is at every step.
			w.Header().Set("Cache-Control", "max-age=86400")
		}
		w.Header().Set("ETag", version())
		http.ServeFileFS(w, r, static.Files, chi.URLParam(r, "name"))
	}
}

func findExample(name string) (examples.Example, error) {
	example, ok := examples.Find(name)
	if !ok {
		return example, newProblem(http.StatusNotFound, "There is no example named %q.", name)
	}
	return example, nil
}

func exampleSource(w http.ResponseWriter, r *http.Request) error {
	example, err := findExample(chi.URLParam(r, "name"))
	if err == nil {
		writeText(w, example.Source())
	}
	return err
}

func (s *Server) home(w http.ResponseWriter, r *http.Request) error {
	draft, err := s.draft(r)
	if err != nil {
		return err
	}
	// The editor is of use even while the database is away.
	recent, _ := s.sessions.Recent(r.Context(), owner(r))
	home := views.Home{Site: s.site(), Recent: convert(recent, sessionModel), Draft: draft}
	for _, compiler := range s.engine.Config().Compilers {
		home.Compilers = append(home.Compilers, compiler.Name())
	}
	return render(w, r, home.Page())
}

func (s *Server) recentList(w http.ResponseWriter, r *http.Request) error {
	recent, err := s.sessions.Recent(r.Context(), owner(r))
	if err != nil {
		return err
	}
	return render(w, r, views.Home{Site: s.site(), Recent: convert(recent, sessionModel)}.RecentList())
}

// draft returns what the link asks the editor to open: an example, a session's input, or one of its snapshots.
func (s *Server) draft(r *http.Request) (views.Draft, error) {
	query := r.URL.Query()
	if !query.Has("session") {
		example, err := findExample(cmp.Or(query.Get("example"), examples.Families()[0].Examples[0].Name))
		name := example.Name + ".mlir"
		return views.Draft{
			Name: name, Pipeline: example.Pipeline, SourcePath: s.path("/examples/" + name),
			Chosen: query.Has("example"),
		}, err
	}

	found, err := s.sessions.Get(r.Context(), query.Get("session"))
	if err != nil {
		return views.Draft{}, err
	}
	info := found.Info()
	api := s.path("/api/v1/sessions/" + info.ID)
	draft := views.Draft{
		Name: info.Name, Pipeline: info.Pipeline, Compiler: info.Compiler, SourcePath: api + "/source", Chosen: true,
	}
	q := queryReader{request: r}
	if !query.Has("step") {
		draft.Libraries, draft.Rules = found.Run().Libraries, found.Trace().Header().Rules
		if step := q.number("rule", 0, 1, info.Steps); q.err == nil && step > 0 {
			return s.withRuleFrom(r.Context(), draft, found, step)
		}
		return draft, q.err
	}
	draft.ForkOf, draft.Step = info.ID, q.number("step", 0, 0, info.Steps)
	draft.SourcePath = api + "/steps/" + strconv.Itoa(draft.Step) + "/ir"
	draft.Pipeline = passesAfter(found.Trace(), draft.Step)
	return draft, q.err
}

// withRuleFrom adds to a draft the rule that does what a step did. Only the built-in canonicalize takes rules.
func (s *Server) withRuleFrom(
	ctx context.Context, d views.Draft, found *session.Session, step int,
) (views.Draft, error) {
	rule, err := ask(ctx, s, func(ctx context.Context) (string, error) {
		return s.engine.RuleFrom(ctx, found.Run(), step)
	})
	d.Rules, d.ShowRules = strings.TrimLeft(d.Rules+"\n"+rule, "\n"), true
	if d.Compiler != "" {
		d.Compiler, d.Pipeline = "", "canonicalize"
	}
	return d, err
}

// passesAfter spells the part of the pipeline that has steps left to take, or at the end its last pass.
func passesAfter(trace *snapshots.Trace, step int) string {
	var texts []string
	passes := trace.Passes()
	for i, pass := range passes {
		if pass.Last > step || pass.First > step || i == len(passes)-1 {
			texts = append(texts, pass.Text)
		}
	}
	return strings.Join(texts, ",")
}
