package web

import (
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"
)

// apiRoutes are those under /api/v1. A test holds docs/openapi.yaml to them.
func (s *Server) apiRoutes(r chi.Router) {
	r.NotFound(s.endpoint(func(*call) (any, error) {
		return nil, newProblem(http.StatusNotFound, "the API has no such route")
	}))
	r.MethodNotAllowed(s.endpoint(func(c *call) (any, error) {
		return nil, newProblem(http.StatusMethodNotAllowed, "this route does not take %s", c.request.Method)
	}))
	for route, handle := range map[string]handler{
		"GET /passes":    apiPasses,
		"GET /watch":     apiWatch,
		"POST /rules":    apiCheckRules,
		"POST /parse":    apiParse,
		"POST /traces":   apiUploadTrace,
		"POST /sessions": apiCreate,
		"GET /sessions":  apiRecent,

		"GET /sessions/{id}":                 ofSession(apiSession),
		"PATCH /sessions/{id}":               apiLabel,
		"DELETE /sessions/{id}":              apiDelete,
		"GET /sessions/{id}/source":          ofSession(apiSource),
		"GET /sessions/{id}/trace":           ofSession(apiTraceFile),
		"POST /sessions/{id}/continue":       apiContinue,
		"POST /sessions/{id}/copy":           ofSession(apiCopy),
		"POST /sessions/{id}/reduce":         ofSession(apiReduce),
		"POST /sessions/{id}/cancel":         apiCancel,
		"GET /sessions/{id}/forks":           ofSession(apiForks),
		"GET /sessions/{id}/compare/{other}": ofSession(apiCompare),
		"GET /sessions/{id}/socket":          ofSession(apiSessionSocket),

		"GET /sessions/{id}/steps":            ofSession(apiSteps),
		"GET /sessions/{id}/steps/{n}":        ofStep(apiStep),
		"GET /sessions/{id}/steps/{n}/ir":     ofStep(apiSnapshot),
		"GET /sessions/{id}/steps/{n}/diff":   ofStep(apiDiff),
		"GET /sessions/{id}/steps/{n}/lines":  ofStep(apiLines),
		"GET /sessions/{id}/steps/{n}/graph":  ofStep(apiGraph),
		"GET /sessions/{id}/steps/{n}/html":   ofStep(apiOfflinePage),
		"GET /sessions/{id}/steps/{n}/test":   ofStep(apiLitTest),
		"GET /sessions/{id}/steps/{n}/report": ofStep(apiReport),
		"GET /sessions/{id}/steps/{n}/rule":   ofStep(apiRuleFromStep),
		"GET /sessions/{id}/steps/{n}/run":    ofStep(apiRun),
		"GET /sessions/{id}/steps/{n}/lanes":  ofStep(apiLanes),
		"GET /sessions/{id}/steps/{n}/check":  ofStep(apiCheckStep),
		"GET /sessions/{id}/check":            ofSession(apiCheck),
		"GET /sessions/{id}/why":              ofSession(apiWhy),
		"GET /sessions/{id}/constant":         ofSession(apiConstant),
		"GET /sessions/{id}/patterns":         ofSession(apiPatterns),
		"GET /sessions/{id}/ops":              ofSession(apiOps),
		"GET /sessions/{id}/timeline":         ofSession(apiTimeline),
		"GET /sessions/{id}/history":          ofSession(apiHistory),
		"GET /sessions/{id}/next":             ofSession(apiNextHit),

		"POST /sessions/{id}/share": ofSession(apiShare),
		"POST /shares":              apiUploadShare,
		"DELETE /shares/{id}":       apiUnshare,

		"POST /presentations":            apiNewPresentation,
		"GET /presentations/{id}/socket": apiPresentationSocket,
	} {
		r.Handle(route, s.endpoint(handle))
	}
}

// ofSession gives a handler the session that its route names.
func ofSession(handle handler) handler {
	return func(c *call) (answer any, err error) {
		if c.session, err = c.sessions.Get(c.ctx, c.param("id")); err != nil {
			return nil, err
		}
		c.trace = c.session.Trace()
		return handle(c)
	}
}

// ofStep gives it the step too.
func ofStep(handle handler) handler {
	return ofSession(func(c *call) (answer any, err error) {
		text, last := c.param("n"), c.trace.Len()
		if text == "last" {
			c.step = last
		} else if c.step, err = strconv.Atoi(text); err != nil || c.step < 0 || c.step > last {
			return nil, newProblem(http.StatusNotFound, "there is no step %s: the last is %d", text, last)
		}
		return handle(c)
	})
}
