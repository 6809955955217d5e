// Package web serves the debugger: its pages, the JSON API under /api/v1 and the WebSockets.
//
// Start with [NewServer]. guard.go decides who may ask, api.go lists the API's routes and pages.go those
// of the pages. Each route has a [handler], which answers a [call]. docs/api.md describes the API.
package web

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/go-chi/httprate"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/internal/reference"
	"github.com/irexplorer/irexplorer/web/lessons"
	"github.com/irexplorer/irexplorer/web/views"
)

// DefaultRateLimit is how many changes a client may ask for in a minute.
const DefaultRateLimit = 1200

// Config tells a Server how it is reached. The zero value suits one user on loopback.
type Config struct {
	// PublicURL is the address that users see, with any path prefix, if the server is behind a proxy.
	PublicURL string
	// Token, if set, must come with every request except those for /healthz.
	Token string
	// OpenShares lets whoever has a share's link read that share without the token.
	OpenShares bool
	// Watch, if set, is of the file that the server runs again whenever it changes.
	Watch *Watch
	// Exposed tells that the server listens on more than loopback.
	Exposed bool
	// RateLimit is how many changes a client may ask for in a minute. Reading is not limited.
	RateLimit int
	// ClientIPHeader names the header to which a trusted proxy appends the client's address.
	ClientIPHeader string
	// Lessons are a teacher's own. Each takes the place of a built-in lesson of its name.
	Lessons []*lessons.Lesson
	Log     *slog.Logger
}

// A Server is the HTTP face of a session.Manager.
type Server struct {
	config    Config
	public    url.URL // zero without a PublicURL; its path has no final slash
	sessions  *session.Manager
	engine    *engine.Engine
	reference func() *reference.Catalog
	log       *slog.Logger
	metrics   *metrics
	limiter   *httprate.RateLimiter
	router    chi.Router
	outlines  *lru.Cache[outlineKey, *views.Outline]
	// readers, if set, serves those who have only a share's link. Its own linkOnly is true.
	readers  *Server
	linkOnly bool

	lifetime       context.Context
	closeSockets   context.CancelFunc
	socketPatience time.Duration
	uploadPatience time.Duration
}

// NewServer returns a handler for all routes.
func NewServer(sessions *session.Manager, config Config) (*Server, error) {
	public, err := parsePublicURL(config.PublicURL)
	if err != nil {
		return nil, err
	}
	config.RateLimit = cmp.Or(config.RateLimit, DefaultRateLimit)
	s := &Server{
		config:   config,
		public:   public,
		sessions: sessions,
		engine:   sessions.Engine(),
		log:      cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		metrics:  newMetrics(sessions),
		limiter:  httprate.NewRateLimiter(config.RateLimit, rateWindow),
		router:   chi.NewRouter(),

		socketPatience: slowClientTimeout,
		uploadPatience: pieceTimeout,
	}
	s.outlines, _ = lru.New[outlineKey, *views.Outline](keptOutlines) // only a size below 1 is refused
	s.reference = sync.OnceValue(func() *reference.Catalog { return reference.New(s.engine.Config().Passes) })
	s.lifetime, s.closeSockets = context.WithCancel(context.Background())

	if config.OpenShares && config.Token != "" {
		s.readers = s.forReaders()
	}
	s.router.Use(s.observe, s.recoverPanic, s.secureHeaders, s.guard, middleware.GetHead)
	s.router.Get(healthPath, s.endpoint(health))
	s.router.Method(http.MethodGet, "/metrics", s.metrics.page)
	s.router.Route("/api/v1", s.apiRoutes)
	s.router.Group(s.pageRoutes)
	return s, nil
}

func parsePublicURL(text string) (url.URL, error) {
	if text == "" {
		return url.URL{}, nil
	}
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" ||
		u.Fragment != "" {
		return url.URL{}, fmt.Errorf("the public URL %q must have the form https://host[:port][/prefix]", text)
	}
	// Browsers write an origin in lower case, without its scheme's own port.
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return *u, nil
}

// ServeHTTP takes requests with the public URL's path prefix or, from a proxy that strips it, without.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch prefix := s.public.Path; {
	case prefix != "" && r.URL.Path == prefix:
		http.Redirect(w, r, (&url.URL{Path: prefix + "/", RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
	case prefix != "" && strings.HasPrefix(r.URL.Path, prefix+"/"):
		http.StripPrefix(prefix, s.router).ServeHTTP(w, r)
	default:
		s.router.ServeHTTP(w, r)
	}
}

// Close ends the WebSockets, which http.Server.Shutdown leaves open.
func (s *Server) Close() { s.closeSockets() }

// path returns a route's path as the browser must ask for it.
func (s *Server) path(route string) string { return s.public.EscapedPath() + route }

// origin is the server's address as it works outside this page.
func (c *call) origin() string {
	return cmp.Or(c.public.Scheme, "http") + "://" + cmp.Or(c.public.Host, c.request.Host)
}

func (c *call) absoluteURL(route string) string { return c.origin() + c.path(route) }

// localOnly reports whether links to this server work on its own machine only.
func (s *Server) localOnly() bool {
	if s.public.Host != "" {
		return isLoopback(s.public.Hostname())
	}
	return !s.config.Exposed
}

const healthPath = "/healthz"

// health tells that the process answers or, with ?ready, that it can also store sessions.
func health(c *call) (answer any, err error) {
	if c.query.Has("ready") {
		err = c.sessions.Ping(c.ctx)
	}
	return "ok\n", err
}
