package web

import (
	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// apiPasses lists the passes of a compiler, or else the built-in ones, and the names of all compilers.
func apiPasses(c *call) (any, error) {
	passes, err := c.engine.Passes(c.ctx, c.query.Get("compiler"))
	return object{"passes": passes, "compilers": c.compilerNames()}, err
}

func (s *Server) compilerNames() []string {
	return lists.Map(s.engine.Config().Compilers, (*external.Compiler).Name)
}
