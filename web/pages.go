package web

import (
	"cmp"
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

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/static"
	"github.com/irexplorer/irexplorer/web/internal/examples"
	"github.com/irexplorer/irexplorer/web/views"
)

func (s *Server) pageRoutes(r chi.Router) {
	r.Use(s.assignOwner, middleware.Compress(1))
	r.NotFound(s.page(func(*call) (any, error) {
		return nil, newProblem(http.StatusNotFound, "There is no page at this address.")
	}))
	r.Get("/", s.page(home))
	r.Get("/recent", s.endpoint(recentList))
	r.Get("/links", s.endpoint(linkList))
	r.Post("/lit", s.endpoint(readLitFile))
	r.Get("/static/{name}", serveAssets())
	r.Get("/examples/{name}.mlir", s.endpoint(exampleSource))
	r.Route("/sessions/{id}", s.debuggerRoutes)
	r.Route("/s/{id}", s.debuggerRoutes)
	newSchool(s).routes(r)
}

func (s *Server) site() views.Site { return views.Site{Root: s.path("/")} }

// refusal is the page that stands in for one that cannot be shown.
func (s *Server) refusal(status int, title, detail string) http.Handler {
	return templ.Handler(s.site().Refusal(title, detail), templ.WithStatus(status))
}

// page is endpoint for a handler that people visit: its errors become a page.
func (s *Server) page(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := s.answer(w, r, handle); err != nil {
			p := s.report(r, err)
			if p.Status == http.StatusNotFound && chi.URLParam(r, "id") != "" {
				p.Detail = "Nothing is stored under this link. A session expires when nobody opens it for long, and " +
					"a share's creator can delete it."
			}
			s.refusal(p.Status, p.Title, p.Detail).ServeHTTP(w, r)
		}
	}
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

func exampleSource(c *call) (any, error) {
	example, err := findExample(c.param("name"))
	return example.Source(), err
}

func home(c *call) (any, error) {
	draft, err := c.draft()
	// The editor is of use even while the database is away.
	recent, _ := c.sessions.Recent(c.ctx, c.owner)
	model := views.Home{Site: c.site(), Recent: lists.Map(recent, sessionModel), Draft: draft}
	model.Compilers = c.compilerNames()
	return model.Page(), err
}

func recentList(c *call) (any, error) {
	recent, err := c.sessions.Recent(c.ctx, c.owner)
	return views.Home{Site: c.site(), Recent: lists.Map(recent, sessionModel)}.RecentList(), err
}

// draft returns what the link asks the editor to open: an example, a session's input, or one of its snapshots.
func (c *call) draft() (draft views.Draft, err error) {
	if !c.query.Has("session") {
		example, err := findExample(cmp.Or(c.query.Get("example"), examples.Families()[0].Examples[0].Name))
		name := example.Name + ".mlir"
		return views.Draft{
			Name: name, Pipeline: example.Pipeline, SourcePath: c.path("/examples/" + name),
			Chosen: c.query.Has("example"),
		}, err
	}

	if c.session, err = c.sessions.Get(c.ctx, c.query.Get("session")); err != nil {
		return draft, err
	}
	info := c.session.Info()
	api := c.path("/api/v1/sessions/" + info.ID)
	draft = views.Draft{
		Name: info.Name, Pipeline: info.Pipeline, Compiler: info.Compiler, SourcePath: api + "/source", Chosen: true,
	}
	if !c.query.Has("step") {
		draft.Libraries, draft.Rules = c.session.Run().Libraries, c.session.Trace().Header().Rules
		if step := c.number("rule", 0, 1, info.Steps); c.fault == nil && step > 0 {
			return c.withRuleFrom(draft, step)
		}
		return draft, nil
	}
	draft.ForkOf, draft.Step = info.ID, c.number("step", 0, 0, info.Steps)
	draft.SourcePath = api + "/steps/" + strconv.Itoa(draft.Step) + "/ir"
	draft.Pipeline = passesAfter(c.session.Trace(), draft.Step)
	return draft, nil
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
