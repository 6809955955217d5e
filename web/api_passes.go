package web

import (
	"net/http"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// apiPasses lists the passes of a compiler, or else the built-in ones, and the names of all compilers.
func (s *Server) apiPasses(w http.ResponseWriter, r *http.Request) error {
	passes, err := s.engine.Passes(r.Context(), r.URL.Query().Get("compiler"))
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, struct {
		Passes    []engine.PassInfo `json:"passes"`
		Compilers []string          `json:"compilers"`
	}{passes, convert(s.engine.Config().Compilers, (*external.Compiler).Name)})
	return nil
}
