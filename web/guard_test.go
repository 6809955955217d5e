package web

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	for _, host := range []string{"other.example", "localhost.other.example", "127.0.0.1.other.example:8080"} {
		c.with("Host", host).expect("GET /api/v1/sessions", nil, http.StatusForbidden, "--public-url")
		c.with("Host", host).expect("GET /healthz", nil, http.StatusOK)
	}
	for _, host := range []string{"localhost:8080", "[::1]:8080"} {
		c.with("Host", host).with("Origin", "http://"+host).expect("POST /api/v1/presentations", nil,
			http.StatusCreated)
	}
	for _, origin := range []string{"https://other.example", "null", "http://127.0.0.1:1"} {
		c.with("Origin", origin).expect("POST /api/v1/presentations", nil, http.StatusForbidden)
		c.with("Origin", origin).with("Connection", "Upgrade").with("Upgrade", "websocket").
			expect("GET /api/v1/presentations/x/socket", nil, http.StatusForbidden, "other sites")
	}
	policy := c.expect("GET /api/v1/sessions", nil, http.StatusOK).header.Get(policyHeader)
	if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("got the policy %q", policy)
	}
}

func TestTokenGuardsAllButHealth(t *testing.T) {
	c, _ := startAPI(t, apiSetup{config: Config{Token: "s3cret"}})
	c.expect("GET /healthz", nil, http.StatusOK)
	for _, path := range []string{"/", "/metrics", "/api/v1/sessions", "/api/v1/sessions?token=guess"} {
		c.expect("GET "+path, nil, http.StatusUnauthorized)
		c.with("Authorization", "Bearer guess").expect("GET "+path, nil, http.StatusUnauthorized)
	}
	c.with("Authorization", "Bearer s3cret").expect("GET /metrics", nil, http.StatusOK)
	c.with("Authorization", "bearer s3cret").expect("GET /metrics", nil, http.StatusOK)

	reply := c.expect("GET //other.example/page?step=2&token=s3cret", nil, http.StatusSeeOther)
	if got := reply.header.Get("Location"); got != "/other.example/page?step=2" {
		t.Errorf("redirected to %q", got)
	}
	cookie, _, _ := strings.Cut(reply.header.Get("Set-Cookie"), ";")
	c.with("Cookie", cookie).expect("GET /api/v1/sessions", nil, http.StatusOK)
}

func TestPublicURLSetsLinksAndPrefix(t *testing.T) {
	c, _ := startAPI(t, apiSetup{config: Config{PublicURL: "https://Tools.example:443/ir/"}})
	c = c.with("Host", "tools.example")
	for _, prefix := range []string{"/ir", ""} {
		c.with("Origin", "https://tools.example").expect("POST "+prefix+"/api/v1/shares",
			countdownTrace(t, 1, "toy.op"),
			http.StatusCreated, `"url":"https://tools.example/ir/s/`, `"localOnly":false`)
	}
	c.with("Origin", "http://tools.example").expect("POST /ir/api/v1/presentations", nil, http.StatusForbidden)
	if _, err := parsePublicURL("tools.example/ir"); err == nil {
		t.Error("a URL with no scheme was taken")
	}
}

func TestRateLimitIsPerClientAndSparesReading(t *testing.T) {
	c, _ := startAPI(t, apiSetup{config: Config{RateLimit: 2, ClientIPHeader: "X-Forwarded-For"}})
	first := c.with("X-Forwarded-For", "192.0.2.1")
	first.expect("POST /api/v1/presentations", nil, http.StatusCreated)
	first.expect("POST /api/v1/presentations", nil, http.StatusCreated)
	c.with("X-Forwarded-For", "192.0.2.9, 192.0.2.1").expect("POST /api/v1/presentations", nil,
		http.StatusTooManyRequests, "--rate-limit")
	for _, spelling := range []string{
		"192.0.2.1:50001", "[::ffff:192.0.2.1]:50002", `proto=https;for="192.0.2.1:50003"`,
	} {
		c.with("X-Forwarded-For", spelling).expect("POST /api/v1/presentations", nil, http.StatusTooManyRequests)
	}
	first.expect("GET /api/v1/sessions", nil, http.StatusOK)
	c.with("X-Forwarded-For", "192.0.2.2").expect("POST /api/v1/presentations", nil, http.StatusCreated)
}

func TestLostDatabaseAcknowledgesNoShare(t *testing.T) {
	database := filepath.Join(t.TempDir(), "sessions.db")
	c, _ := startAPI(t, apiSetup{database: database})
	path := c.created("POST /api/v1/traces", countdownTrace(t, 1, "toy.op"))
	if err := os.Remove(database); err != nil {
		t.Skipf("this system does not remove open files: %v", err)
	}
	if reply := c.expect("POST "+path+"/share", nil, http.StatusServiceUnavailable,
		"database is unavailable"); strings.Contains(reply.body, database) {
		t.Errorf("the answer names a file: %s", reply.body)
	}
	c.expect("GET "+path+"/trace", nil, http.StatusOK)
	c.expect("GET /healthz?ready", nil, http.StatusServiceUnavailable)
}
