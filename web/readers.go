package web

import (
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

// forReaders returns the server that answers those who have a share's link, but not the token. Its engine knows no
// compiler, so nothing that they ask can run one.
func (s *Server) forReaders() *Server {
	config := s.engine.Config()
	config.Compilers, config.Libraries = nil, nil
	readers := *s
	readers.engine, readers.linkOnly, readers.router = engine.New(config), true, chi.NewRouter()
	readers.router.Use(middleware.GetHead)
	readers.router.Route("/api/v1", readers.apiRoutes)
	readers.router.Group(func(r chi.Router) {
		r.Use(middleware.Compress(1))
		r.Route("/s/{id}", readers.debuggerRoutes)
	})
	return &readers
}

// servedToReader answers a request that only reads a share, and reports whether it did.
func (s *Server) servedToReader(w http.ResponseWriter, r *http.Request) bool {
	if s.readers == nil || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return false
	}
	ctx := session.SharesOnly(r.Context())
	// A link that was deleted gets the page that says so.
	if !strings.HasPrefix(r.URL.Path, "/s/") {
		rest, isSession := strings.CutPrefix(r.URL.Path, "/api/v1/sessions/")
		id, route, _ := strings.Cut(rest, "/")
		if !isSession || route == "socket" { // A socket takes commands.
			return false
		}
		if _, err := s.sessions.Get(ctx, id); err != nil {
			return false
		}
	}
	s.readers.router.ServeHTTP(w, r.WithContext(ctx))
	return true
}
