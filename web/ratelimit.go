package web

import (
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/go-chi/httprate"
)

// overLimit counts a change against its client's rate limit, and reports whether that is used up.
func (s *Server) overLimit(w http.ResponseWriter, r *http.Request) bool {
	return s.limiter.OnLimit(w, r, httprate.CanonicalizeIP(s.clientAddress(r)))
}

func (s *Server) rateLimitProblem() error {
	const detail = "you have passed the limit of %d changes a minute (--rate-limit)"
	return newProblem(http.StatusTooManyRequests, detail, s.config.RateLimit)
}

// clientAddress returns who asks, without the port, which changes with each connection.
func (s *Server) clientAddress(r *http.Request) string {
	client := r.RemoteAddr
	// A client can send the header too, so only what the proxy put last counts.
	if values := r.Header.Values(s.config.ClientIPHeader); len(values) > 0 {
		last := values[len(values)-1]
		client = strings.TrimSpace(last[strings.LastIndexByte(last, ',')+1:])
	}
	for pair := range strings.SplitSeq(client, ";") { // The header Forwarded has for="ADDRESS:PORT" among others.
		if key, value, _ := strings.Cut(strings.TrimSpace(pair), "="); strings.EqualFold(key, "for") {
			client = strings.Trim(value, `"`)
		}
	}
	if host, _, err := net.SplitHostPort(client); err == nil {
		client = host
	}
	client = strings.Trim(client, "[]")
	if address, err := netip.ParseAddr(client); err == nil {
		return address.Unmap().String()
	}
	return client
}
