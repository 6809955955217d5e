package web

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/irexplorer/irexplorer/snapshots/session"
)

type metrics struct {
	page     http.Handler
	requests *prometheus.HistogramVec
	sockets  prometheus.Gauge
}

func newMetrics(sessions *session.Manager) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	usage := func(name, help string, value func() int) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	usage("explorer_sessions", "Sessions and shares in memory.", func() int { return sessions.Usage().Sessions })
	usage("explorer_session_bytes", "Estimated memory of those sessions.", func() int { return sessions.Usage().Bytes })
	usage("explorer_runs_working", "Runs that have a worker.", func() int { return sessions.Usage().Working })
	usage("explorer_runs_queued", "Runs that are being parsed or wait for a worker.",
		func() int { return sessions.Usage().Queued })
	return &metrics{
		page: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: factory.NewHistogramVec(
			prometheus.HistogramOpts{Name: "explorer_http_request_duration_seconds", Help: "Time to answer a request."},
			[]string{"route", "status"}),
		sockets: factory.NewGauge(prometheus.GaugeOpts{Name: "explorer_websockets", Help: "Open WebSockets."}),
	}
}

// routeOf names a request in logs and metrics. Its path would not do: an id is the key to a session.
func routeOf(r *http.Request) string {
	return cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), "none")
}

func (s *Server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, wrapped := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		next.ServeHTTP(wrapped, r)
		route, status, took := routeOf(r), cmp.Or(wrapped.Status(), http.StatusOK), time.Since(start)
		s.log.Debug("request", "method", r.Method, "route", route, "status", status, "bytes", wrapped.BytesWritten(),
			"took", took)
		if status != http.StatusSwitchingProtocols {
			s.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
		}
	})
}
