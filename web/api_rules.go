package web

import (
	"context"
	"net/http"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

func (s *Server) apiCheckRules(w http.ResponseWriter, r *http.Request) error {
	body, err := readJSON[struct {
		Rules string `json:"rules"`
	}](w, r, 1<<20)
	if err != nil {
		return err
	}
	verdicts, err := ask(r.Context(), s, func(ctx context.Context) ([]engine.RuleVerdict, error) {
		return s.engine.CheckRules(ctx, body.Rules)
	})
	if err == nil {
		writeJSON(w, http.StatusOK, map[string][]engine.RuleVerdict{"rules": verdicts})
	}
	return err
}

func (s *Server) apiRuleFromStep(w http.ResponseWriter, r *http.Request, found *session.Session, n int) error {
	rule, err := ask(r.Context(), s, func(ctx context.Context) (string, error) {
		return s.engine.RuleFrom(ctx, found.Run(), n)
	})
	if err == nil {
		writeText(w, rule)
	}
	return err
}
