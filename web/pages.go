package web

import "github.com/go-chi/chi/v5"

// pageRoutes are those that answer with HTML.
func (s *Server) pageRoutes(chi.Router) {}
