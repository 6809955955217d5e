package web

import (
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
	r.Get("/watch", s.endpoint(s.apiWatch))
	r.Post("/rules", s.endpoint(s.apiCheckRules))
	r.Post("/parse", s.endpoint(s.apiParse))
	r.Post("/traces", s.endpoint(s.apiUploadTrace))
	r.Post("/sessions", s.endpoint(s.apiCreate))
	r.Get("/sessions", s.endpoint(s.apiRecent))

	r.Get("/sessions/{id}", s.sessionEndpoint(s.apiSession))
	r.Patch("/sessions/{id}", s.endpoint(s.apiLabel))
	r.Delete("/sessions/{id}", s.endpoint(s.apiDelete))
	r.Get("/sessions/{id}/source", s.sessionEndpoint(apiSource))
	r.Get("/sessions/{id}/trace", s.sessionEndpoint(apiTraceFile))
	r.Post("/sessions/{id}/continue", s.endpoint(s.apiContinue))
	r.Post("/sessions/{id}/copy", s.sessionEndpoint(s.apiCopy))
	r.Post("/sessions/{id}/reduce", s.sessionEndpoint(s.apiReduce))
	r.Post("/sessions/{id}/cancel", s.endpoint(s.apiCancel))
	r.Get("/sessions/{id}/forks", s.endpoint(s.apiForks))
	r.Get("/sessions/{id}/compare/{other}", s.sessionEndpoint(s.apiCompare))
	r.Get("/sessions/{id}/socket", s.sessionEndpoint(s.apiSessionSocket))

	r.Get("/sessions/{id}/steps", s.traceEndpoint(apiSteps))
	r.Get("/sessions/{id}/steps/{n}", s.stepEndpoint(apiStep))
	r.Get("/sessions/{id}/steps/{n}/ir", s.stepEndpoint(apiSnapshot))
	r.Get("/sessions/{id}/steps/{n}/diff", s.stepEndpoint(apiDiff))
	r.Get("/sessions/{id}/steps/{n}/lines", s.stepEndpoint(apiLines))
	r.Get("/sessions/{id}/steps/{n}/graph", s.stepEndpoint(s.apiGraph))
	r.Get("/sessions/{id}/steps/{n}/html", s.stepEndpoint(apiOfflinePage))
	r.Get("/sessions/{id}/steps/{n}/test", s.engineEndpoint(s.apiLitTest))
	r.Get("/sessions/{id}/steps/{n}/report", s.engineEndpoint(s.apiReport))
	r.Get("/sessions/{id}/steps/{n}/rule", s.engineEndpoint(s.apiRuleFromStep))
	r.Get("/sessions/{id}/steps/{n}/run", s.engineEndpoint(s.apiRun))
	r.Get("/sessions/{id}/steps/{n}/lanes", s.engineEndpoint(s.apiLanes))
	r.Get("/sessions/{id}/steps/{n}/check", s.engineEndpoint(s.apiCheckStep))
	r.Get("/sessions/{id}/check", s.sessionEndpoint(s.apiCheck))
	r.Get("/sessions/{id}/why", s.sessionEndpoint(s.apiWhy))
	r.Get("/sessions/{id}/patterns", s.traceEndpoint(apiPatterns))
	r.Get("/sessions/{id}/ops", s.traceEndpoint(apiOps))
	r.Get("/sessions/{id}/timeline", s.traceEndpoint(apiTimeline))
	r.Get("/sessions/{id}/history", s.traceEndpoint(apiHistory))
	r.Get("/sessions/{id}/next", s.traceEndpoint(apiNextHit))

	r.Post("/sessions/{id}/share", s.sessionEndpoint(s.apiShare))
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

func (s *Server) sessionEndpoint(
	handle func(http.ResponseWriter, *http.Request, *session.Session) error,
) http.HandlerFunc {
	return s.endpoint(func(w http.ResponseWriter, r *http.Request) error {
		found, err := s.sessions.Get(r.Context(), chi.URLParam(r, "id"))
		if err != nil {
			return err
		}
		return handle(w, r, found)
	})
}

func (s *Server) traceEndpoint(
	handle func(http.ResponseWriter, *http.Request, *snapshots.Trace) error,
) http.HandlerFunc {
	return s.sessionEndpoint(func(w http.ResponseWriter, r *http.Request, found *session.Session) error {
		return handle(w, r, found.Trace())
	})
}

// engineEndpoint is for what needs a step and its session, within whose limits the engine works.
func (s *Server) engineEndpoint(
	handle func(http.ResponseWriter, *http.Request, *session.Session, int) error,
) http.HandlerFunc {
	return s.sessionEndpoint(func(w http.ResponseWriter, r *http.Request, found *session.Session) error {
		text, last := chi.URLParam(r, "n"), found.Trace().Len()
		if text == "last" {
			return handle(w, r, found, last)
		}
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 || n > last {
			return newProblem(http.StatusNotFound, "there is no step %s: the last is %d", text, last)
		}
		return handle(w, r, found, n)
	})
}

func (s *Server) stepEndpoint(
	handle func(http.ResponseWriter, *http.Request, *snapshots.Trace, int) error,
) http.HandlerFunc {
	return s.engineEndpoint(func(w http.ResponseWriter, r *http.Request, found *session.Session, n int) error {
		return handle(w, r, found.Trace(), n)
	})
}
