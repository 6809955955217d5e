package web

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// apiRoutes are those under /api/v1. A test holds docs/openapi.yaml to them.
func (s *Server) apiRoutes(r chi.Router) {
	r.NotFound(s.endpoint(func(http.ResponseWriter, *http.Request) error {
		return newProblem(http.StatusNotFound, "the API has no such route")
	}))
	r.MethodNotAllowed(s.endpoint(func(_ http.ResponseWriter, r *http.Request) error {
		return newProblem(http.StatusMethodNotAllowed, "this route does not take %s", r.Method)
	}))

	r.Get("/passes", s.endpoint(s.apiPasses))
	r.Post("/parse", s.endpoint(s.apiParse))
	r.Post("/traces", s.endpoint(s.apiUploadTrace))
	r.Post("/sessions", s.endpoint(s.apiCreate))
	r.Get("/sessions", s.endpoint(s.apiRecent))

	r.Get("/sessions/{id}", s.sessionEndpoint(s.apiSession))
	r.Delete("/sessions/{id}", s.endpoint(s.apiDelete))
	r.Get("/sessions/{id}/source", s.sessionEndpoint(apiSource))
	r.Get("/sessions/{id}/trace", s.sessionEndpoint(apiTraceFile))
	r.Post("/sessions/{id}/continue", s.endpoint(s.apiContinue))
	r.Post("/sessions/{id}/cancel", s.endpoint(s.apiCancel))
	r.Get("/sessions/{id}/forks", s.endpoint(s.apiForks))
	r.Get("/sessions/{id}/compare/{other}", s.sessionEndpoint(s.apiCompare))
	r.Get("/sessions/{id}/socket", s.sessionEndpoint(s.apiSessionSocket))

	r.Get("/sessions/{id}/steps", s.traceEndpoint(apiSteps))
	r.Get("/sessions/{id}/steps/{n}", s.stepEndpoint(apiStep))
	r.Get("/sessions/{id}/steps/{n}/ir", s.stepEndpoint(apiSnapshot))
	r.Get("/sessions/{id}/steps/{n}/diff", s.stepEndpoint(apiDiff))
	r.Get("/sessions/{id}/why", s.sessionEndpoint(s.apiWhy))
	r.Get("/sessions/{id}/patterns", s.traceEndpoint(apiPatterns))
	r.Get("/sessions/{id}/timeline", s.traceEndpoint(apiTimeline))
	r.Get("/sessions/{id}/history", s.traceEndpoint(apiHistory))
	r.Get("/sessions/{id}/next", s.traceEndpoint(apiNextHit))

	r.Post("/sessions/{id}/share", s.endpoint(s.apiShare))
	r.Post("/shares", s.endpoint(s.apiUploadShare))
	r.Delete("/shares/{id}", s.endpoint(s.apiUnshare))

	r.Post("/presentations", s.endpoint(s.apiNewPresentation))
	r.Get("/presentations/{id}/socket", s.endpoint(s.apiPresentationSocket))
}

// endpoint makes a handler of a function that either answers or returns an error.
func (s *Server) endpoint(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			s.fail(w, r, err)
		}
	}
}

func (s *Server) sessionEndpoint(handle func(http.ResponseWriter, *http.Request, *session.Session) error) http.HandlerFunc {
	return s.endpoint(func(w http.ResponseWriter, r *http.Request) error {
		found, err := s.sessions.Get(r.Context(), chi.URLParam(r, "id"))
		if err != nil {
			return err
		}
		return handle(w, r, found)
	})
}

func (s *Server) traceEndpoint(handle func(http.ResponseWriter, *http.Request, *snapshots.Trace) error) http.HandlerFunc {
	return s.sessionEndpoint(func(w http.ResponseWriter, r *http.Request, found *session.Session) error {
		return handle(w, r, found.Trace())
	})
}

func (s *Server) stepEndpoint(handle func(http.ResponseWriter, *http.Request, *snapshots.Trace, int) error) http.HandlerFunc {
	return s.traceEndpoint(func(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace) error {
		text, last := chi.URLParam(r, "n"), trace.Len()
		if text == "last" {
			return handle(w, r, trace, last)
		}
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 || n > last {
			return newProblem(http.StatusNotFound, "there is no step %s: the last is %d", text, last)
		}
		return handle(w, r, trace, n)
	})
}

// smallBody bounds a request that holds no IR.
const smallBody = 64 << 10

// largeBody bounds a request that holds IR, which JSON's escapes make longer.
func (s *Server) largeBody() int64 {
	limit := int64(s.sessions.Config().MaxInput)
	return limit + limit/2 + 4*smallBody
}

// limitBody refuses a body that declares itself too large before reading any of it.
func limitBody(w http.ResponseWriter, r *http.Request, limit int64) (io.Reader, error) {
	if r.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	return http.MaxBytesReader(w, r.Body, limit), nil
}

// readJSON decodes a request's body. An empty one stands for {}.
func readJSON[T any](w http.ResponseWriter, r *http.Request, limit int64) (value T, err error) {
	body, err := limitBody(w, r, limit)
	if err != nil {
		return value, err
	}
	return decodeJSON[T](body)
}

func decodeJSON[T any](r io.Reader) (value T, err error) {
	decoder := json.NewDecoder(r)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return value, err
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return value, newProblem(http.StatusBadRequest, "this is not the JSON that was expected: %v", err)
	}
	return value, nil
}

// readTrace decodes a body that is a trace file.
func (s *Server) readTrace(w http.ResponseWriter, r *http.Request) (*snapshots.Trace, error) {
	body, err := limitBody(w, r, int64(s.sessions.Config().MaxInput))
	if err != nil {
		return nil, err
	}
	return s.sessions.ReadTrace(body)
}

// A queryReader reads a request's numbers, and keeps the first fault among them.
type queryReader struct {
	request *http.Request
	err     error
}

func (q *queryReader) number(name string, absent, least, most int) int {
	text := q.request.URL.Query().Get(name)
	if text == "" {
		return absent
	}
	return q.parse(name, text, least, most)
}

func (q *queryReader) parse(name, text string, least, most int) int {
	n, err := strconv.Atoi(text)
	if (err != nil || n < least || n > most) && q.err == nil {
		p := newProblem(http.StatusBadRequest, "%s must be a whole number from %d to %d", name, least, most)
		p.Field = name
		q.err = p
	}
	return n
}

// orEmpty keeps a list that has no elements from being written as null.
func orEmpty[E any](list []E) []E {
	if list == nil {
		return []E{}
	}
	return list
}
