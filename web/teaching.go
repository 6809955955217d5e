package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/lessons"
	"github.com/irexplorer/irexplorer/web/views"
)

// judgingTime bounds the engine's work on one answer.
const judgingTime = 10 * time.Second

// school serves the lessons, the reference and the page through which followers join.
type school struct {
	*Server
	judges  chan struct{} // one for each answer being judged
	builtIn func() ([]*lessons.Lesson, error)
	uses    func() (map[string]ruleUse, error)

	// The sessions that lessons and examples are shown in belong to no browser, so any change to one is a fork.
	keeper   string
	mu       sync.Mutex
	exhibits map[*lessons.Module]string
}

func (s *Server) teachingRoutes(r chi.Router, debugger *debugger) {
	c := &school{
		Server: s, judges: make(chan struct{}, parallel.Cores()), keeper: session.NewID(),
		exhibits: map[*lessons.Module]string{},
	}
	c.builtIn = sync.OnceValues(func() ([]*lessons.Lesson, error) { return lessons.BuiltIn(s.lifetime, s.engine) })
	c.uses = sync.OnceValues(c.findUses)
	r.Get("/lessons", s.page(c.index))
	r.Post("/lessons/{name}/exercises/{number}", s.endpoint(c.judge))
	r.With(c.openLesson).Route("/lessons/{name}", debugger.routes)
	r.Get("/reference", s.page(c.passes))
	r.Get("/reference/glossary", s.page(c.glossary))
	r.Get("/reference/passes/{name}", s.page(c.pass))
	r.Get("/reference/rules/{name}", s.page(c.rule))
	r.Get("/reference/rules/{name}/example", s.page(c.ruleExample))
	r.Get("/follow/{id}", s.page(c.follow))
}

// courses returns the teacher's lessons, and the built-in ones that none of those takes the name of.
func (c *school) courses() (own, builtIn []*lessons.Lesson, err error) {
	own = c.config.Lessons
	builtIn, err = c.builtIn()
	return own, slices.DeleteFunc(slices.Clone(builtIn), func(l *lessons.Lesson) bool {
		return slices.ContainsFunc(own, func(other *lessons.Lesson) bool { return other.Name == l.Name })
	}), err
}

func (c *school) index(w http.ResponseWriter, r *http.Request) error {
	own, builtIn, err := c.courses()
	if err != nil {
		return err
	}
	return render(w, r, c.site().Lessons(own, builtIn))
}

func (c *school) findLesson(r *http.Request) (*views.Reading, error) {
	own, builtIn, err := c.courses()
	name := chi.URLParam(r, "name")
	for _, course := range [][]*lessons.Lesson{own, builtIn} {
		if i := slices.IndexFunc(course, func(l *lessons.Lesson) bool { return l.Name == name }); i >= 0 {
			return &views.Reading{Course: course, Index: i}, nil
		}
	}
	return nil, cmp.Or[error](err, newProblem(http.StatusNotFound, "There is no lesson named %q.", name))
}

type readingKey struct{}

// readingOf returns the lesson that a request to the debugger came through, or nil.
func readingOf(r *http.Request) *views.Reading {
	reading, _ := r.Context().Value(readingKey{}).(*views.Reading)
	return reading
}

// openLesson points the debugger's routes at the session of one of a lesson's modules.
func (c *school) openLesson(next http.Handler) http.Handler {
	return c.page(func(w http.ResponseWriter, r *http.Request) error {
		reading, err := c.findLesson(r)
		if err != nil {
			return err
		}
		lesson, query := reading.Lesson(), r.URL.Query()
		reading.Module = cmp.Or(lesson.Module(query.Get("module")), lesson.Modules[0])
		id, err := c.exhibit(r.Context(), reading.Module)
		if err != nil {
			return err
		}
		chi.RouteContext(r.Context()).URLParams.Add("id", id)
		query.Set("module", reading.Module.Name)
		query.Set("step", cmp.Or(query.Get("step"), "0"))
		r = r.Clone(context.WithValue(r.Context(), readingKey{}, reading))
		r.URL.RawQuery = query.Encode()
		next.ServeHTTP(w, r)
		return nil
	})
}

// exhibit returns the id of a module's session, once its run is over. It makes one at first, and after it expires.
func (c *school) exhibit(ctx context.Context, m *lessons.Module) (string, error) {
	id, err := c.startExhibit(ctx, m)
	if err != nil {
		return "", err
	}
	for found, err := range c.sessions.Watch(ctx, id) {
		if err != nil || found.Info().State != session.Running {
			return id, err
		}
	}
	return "", ctx.Err()
}

func (c *school) startExhibit(ctx context.Context, m *lessons.Module) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := c.sessions.Get(ctx, c.exhibits[m]); !errors.Is(err, session.ErrNotFound) {
		return c.exhibits[m], err
	}
	var created *session.Session
	var err error
	if m.Stored {
		created, err = c.sessions.Adopt(ctx, c.keeper, m.Input().Name, m.Trace)
	} else {
		created, err = c.sessions.Create(ctx, c.keeper, m.Input())
	}
	if err != nil {
		return "", err
	}
	c.exhibits[m] = created.Info().ID
	return c.exhibits[m], nil
}

func (c *school) judge(w http.ResponseWriter, r *http.Request) error {
	reading, err := c.findLesson(r)
	if err != nil {
		return err
	}
	exercises := reading.Lesson().Exercises
	number, err := strconv.Atoi(chi.URLParam(r, "number"))
	if err != nil || number < 1 || number > len(exercises) {
		return newProblem(http.StatusNotFound, "The lesson has no such exercise.")
	}
	answer, err := readJSON[lessons.Answer](w, r, smallBody)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), judgingTime)
	defer cancel()
	select {
	case c.judges <- struct{}{}:
		defer func() { <-c.judges }()
	case <-ctx.Done():
		return session.ErrBusy
	}
	verdict, err := exercises[number-1].Judge(ctx, answer)
	if ctx.Err() != nil {
		return newProblem(http.StatusUnprocessableEntity, "The engine could not judge this answer within %v.",
			judgingTime)
	} else if err != nil {
		return err
	}
	return render(w, r, views.Judged(exercises[number-1], verdict))
}

func (c *school) follow(w http.ResponseWriter, r *http.Request) error {
	id := chi.URLParam(r, "id")
	for _, err := range c.sessions.Presentations().Follow(r.Context(), id) {
		if errors.Is(err, session.ErrNotFound) {
			return c.noPresentation(w, r)
		} else if err != nil {
			return err
		}
		break
	}
	return render(w, r, c.site().Follow(id))
}

func (c *school) noPresentation(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusNotFound)
	return c.site().Refusal("No such presentation", "Check the link, or ask the presenter for a new one.").Render(
		r.Context(), w)
}
