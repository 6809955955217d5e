package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/irexplorer/irexplorer/snapshots/session"
)

const (
	ownerCookie    = "explorer_owner"
	cookieLifetime = 400 * 24 * time.Hour // the longest that browsers allow
	rateWindow     = time.Minute

	policyHeader = "Content-Security-Policy"
	denyFraming  = "frame-ancestors 'none'"
)

func (s *Server) secureHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		nonce, header := rand.Text(), w.Header()
		own := "'self' 'nonce-" + nonce + "'"
		header.Set(policyHeader, "default-src 'none'; script-src "+own+"; style-src "+own+
			"; img-src 'self' data:; font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "+
			denyFraming)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin") // A page's address is the key to its session.
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		next.ServeHTTP(w, r.WithContext(templ.WithNonce(r.Context(), nonce)))
	})
}

// allowEmbedding lets other sites show this response in a frame.
func allowEmbedding(w http.ResponseWriter) {
	w.Header().Set(policyHeader, strings.Replace(w.Header().Get(policyHeader), denyFraming, "frame-ancestors *", 1))
}

// guard keeps out other web pages, and those who lack the token.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == healthPath: // A load balancer asks by any name, and has no token.
			next.ServeHTTP(w, r)
		case !s.knowsHost(r.Host):
			s.fail(w, r, newProblem(http.StatusForbidden,
				"this server does not answer to the name %q: start it with --public-url to give it one", r.Host))
		case !s.trustsOrigin(r):
			s.fail(w, r, newProblem(http.StatusForbidden, "pages of other sites may not use this server"))
		case r.Method == http.MethodGet && s.config.Token != "" && s.isToken(r.URL.Query().Get("token")):
			s.keepToken(w, r)
		// Those are the program's own, and no secret.
		case !s.hasToken(r) && !strings.HasPrefix(r.URL.Path, "/static/"):
			if !s.servedToReader(w, r) {
				s.demandToken(w, r)
			}
		case r.Method != http.MethodGet && r.Method != http.MethodHead && s.overLimit(w, r):
			s.fail(w, r, s.rateLimitProblem())
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// demandToken tells a script or a person how to sign in.
func (s *Server) demandToken(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		const advice = "This server needs its token. Open the address that it printed when it started, which ends in " +
			"?token=…, or ask whoever runs it for the token and add ?token=TOKEN to this address. Once is enough."
		s.refusal(http.StatusUnauthorized, "Sign in with the server's token", advice).ServeHTTP(w, r)
		return
	}
	s.fail(w, r, newProblem(http.StatusUnauthorized,
		"this server needs its token: add ?token=TOKEN to the address, or send the header Authorization: Bearer TOKEN"))
}

// knowsHost stops DNS rebinding, in which a page's own name is made to point here. An address is no such name.
func (s *Server) knowsHost(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	_, err := netip.ParseAddr(name)
	return err == nil || isLoopback(name) || name != "" && name == s.public.Hostname()
}

func isLoopback(name string) bool {
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

// trustsOrigin passes scripts, which send no Origin, and this server's own pages. Browsers send one
// with every WebSocket and every request that changes anything.
func (s *Server) trustsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" || s.public.Host != "" && origin == s.public.Scheme+"://"+s.public.Host {
		return true
	}
	return r.Host != s.public.Host && strings.EqualFold(origin, "http://"+r.Host)
}

func (s *Server) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(s.config.Token)) == 1
}

// tokenCookie stands for the token in a browser. Cookies ignore ports, so its name too depends on the
// token, and two servers on one machine do not sign each other's users out.
func (s *Server) tokenCookie() (name, value string) {
	sum := sha256.Sum256([]byte(s.config.Token))
	return "explorer_token_" + hex.EncodeToString(sum[:2]), hex.EncodeToString(sum[2:])
}

func (s *Server) hasToken(r *http.Request) bool {
	if s.config.Token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") && s.isToken(strings.TrimLeft(token, " ")) {
		return true
	}
	name, value := s.tokenCookie()
	cookie, err := r.Cookie(name)
	return err == nil && subtle.ConstantTimeCompare([]byte(cookie.Value), []byte(value)) == 1
}

// keepToken moves the token from the address to a cookie, so that no copied link holds it.
func (s *Server) keepToken(w http.ResponseWriter, r *http.Request) {
	name, value := s.tokenCookie()
	s.setCookie(w, name, value)
	query := r.URL.Query()
	query.Del("token")
	// A path that began with two slashes would name another site.
	target := url.URL{Path: s.public.Path + "/" + strings.TrimLeft(r.URL.Path, "/"), RawQuery: query.Encode()}
	http.Redirect(w, r, target.String(), http.StatusSeeOther)
}

func (s *Server) setCookie(w http.ResponseWriter, name, value string) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: s.path("/"), MaxAge: int(cookieLifetime.Seconds()),
		HttpOnly: true, Secure: s.public.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

// owner returns the id of the browser that asks, or "" for a script.
func owner(r *http.Request) string {
	for _, cookie := range r.CookiesNamed(ownerCookie) {
		if session.IsID(cookie.Value) {
			return cookie.Value
		}
	}
	return ""
}

// assignOwner gives a browser its id with the first page that it opens.
func (s *Server) assignOwner(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if owner(r) == "" {
			id := session.NewID()
			s.setCookie(w, ownerCookie, id)
			r.AddCookie(&http.Cookie{Name: ownerCookie, Value: id})
		}
		next.ServeHTTP(w, r)
	})
}
