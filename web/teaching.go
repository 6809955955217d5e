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

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/lessons"
	"github.com/irexplorer/irexplorer/web/views"
)

// judgingTime bounds the engine's work on one answer.
const judgingTime = 10 * time.Second

// school serves the lessons, the reference and the page through which followers join.
type school struct {
	*Server
	builtIn func() ([]*lessons.Lesson, error)
	uses    func() (map[string]ruleUse, error)

	// The sessions that lessons and examples are shown in belong to no browser, so any change to one is a fork.
	keeper   string
	mu       sync.Mutex
	exhibits map[*lessons.Module]string
}

func newSchool(server *Server) *school {
	s := &school{Server: server, keeper: session.NewID(), exhibits: map[*lessons.Module]string{}}
	s.builtIn = sync.OnceValues(func() ([]*lessons.Lesson, error) { return lessons.BuiltIn(s.lifetime, s.engine) })
	s.uses = sync.OnceValues(s.findUses)
	return s
}

func (s *school) routes(r chi.Router) {
	r.Get("/lessons", s.page(s.index))
	r.Post("/lessons/{name}/exercises/{number}", s.endpoint(s.judge))
	r.With(s.openLesson).Route("/lessons/{name}", s.debuggerRoutes)
	r.Get("/reference", s.page(passesPage))
	r.Get("/reference/glossary", s.page(glossaryPage))
	r.Get("/reference/passes/{name}", s.page(s.pass))
	r.Get("/reference/rules/{name}", s.page(s.rule))
	r.Get("/reference/rules/{name}/example", s.page(s.ruleExample))
	r.Get("/follow/{id}", s.page(followPage))
}

// courses returns the teacher's lessons, and the built-in ones that none of those takes the name of.
func (s *school) courses() (own, builtIn []*lessons.Lesson, err error) {
	own = s.config.Lessons
	builtIn, err = s.builtIn()
	return own, slices.DeleteFunc(slices.Clone(builtIn), func(l *lessons.Lesson) bool {
		return slices.ContainsFunc(own, func(other *lessons.Lesson) bool { return other.Name == l.Name })
	}), err
}

func (s *school) index(*call) (any, error) {
	own, builtIn, err := s.courses()
	return s.site().Lessons(own, builtIn), err
}

func (s *school) findLesson(name string) (*views.Reading, error) {
	own, builtIn, err := s.courses()
	for _, course := range [][]*lessons.Lesson{own, builtIn} {
		if i := slices.IndexFunc(course, func(l *lessons.Lesson) bool { return l.Name == name }); i >= 0 {
			return &views.Reading{Course: course, Index: i}, nil
		}
	}
	return nil, cmp.Or[error](err, newProblem(http.StatusNotFound, "There is no lesson named %q.", name))
}

// readingKey holds the lesson that a request to the debugger came through, if any.
type readingKey struct{}

// openLesson points the debugger's routes at the session of one of a lesson's modules.
func (s *school) openLesson(next http.Handler) http.Handler {
	return s.page(func(c *call) (any, error) {
		reading, err := s.findLesson(c.param("name"))
		if err != nil {
			return nil, err
		}
		lesson := reading.Lesson()
		reading.Module = cmp.Or(lesson.Module(c.query.Get("module")), lesson.Modules[0])
		id, err := s.exhibit(c.ctx, reading.Module)
		chi.RouteContext(c.ctx).URLParams.Add("id", id)
		c.query.Set("module", reading.Module.Name)
		c.query.Set("step", cmp.Or(c.query.Get("step"), "0"))
		r := c.request.Clone(context.WithValue(c.ctx, readingKey{}, reading))
		r.URL.RawQuery = c.query.Encode()
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { next.ServeHTTP(w, r) }), err
	})
}

// exhibit returns the id of a module's session, once its run is over. It makes one at first, and after it expires.
func (s *school) exhibit(ctx context.Context, m *lessons.Module) (string, error) {
	id, err := s.startExhibit(ctx, m)
	if err != nil {
		return "", err
	}
	for found, err := range s.sessions.Watch(ctx, id) {
		if err != nil || found.Info().State != session.Running {
			return id, err
		}
	}
	return "", ctx.Err()
}

func (s *school) startExhibit(ctx context.Context, m *lessons.Module) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.sessions.Get(ctx, s.exhibits[m]); !errors.Is(err, session.ErrNotFound) {
		return s.exhibits[m], err
	}
	var created *session.Session
	var err error
	if m.Stored {
		created, err = s.sessions.Adopt(ctx, s.keeper, m.Input().Name, m.Trace)
	} else {
		created, err = s.sessions.Create(ctx, s.keeper, m.Input())
	}
	if err != nil {
		return "", err
	}
	s.exhibits[m] = created.Info().ID
	return s.exhibits[m], nil
}

func (s *school) judge(c *call) (any, error) {
	reading, err := s.findLesson(c.param("name"))
	if err != nil {
		return nil, err
	}
	exercises := reading.Lesson().Exercises
	number, err := strconv.Atoi(c.param("number"))
	if err != nil || number < 1 || number > len(exercises) {
		return nil, newProblem(http.StatusNotFound, "The lesson has no such exercise.")
	}
	answer, err := readJSON[lessons.Answer](c, smallBody)
	if err != nil {
		return nil, err
	}
	return ask(c, func(ctx context.Context) (templ.Component, error) {
		ctx, cancel := context.WithTimeout(ctx, judgingTime)
		defer cancel()
		verdict, err := exercises[number-1].Judge(ctx, answer)
		if ctx.Err() != nil {
			const late = "The engine could not judge this answer within %v."
			err = newProblem(http.StatusUnprocessableEntity, late, judgingTime)
		}
		return views.Judged(exercises[number-1], verdict), err
	})
}

func followPage(c *call) (answer any, err error) {
	for _, err = range c.sessions.Presentations().Follow(c.ctx, c.param("id")) {
		break
	}
	if errors.Is(err, session.ErrNotFound) {
		const advice = "Check the link, or ask the presenter for a new one."
		return c.refusal(http.StatusNotFound, "No such presentation", advice), nil
	}
	return c.site().Follow(c.param("id")), err
}
