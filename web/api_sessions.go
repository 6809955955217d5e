package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

type sessionJSON struct {
	session.Info
	URL  string `json:"url"`
	Mine bool   `json:"mine"`
}

func (s *Server) infoJSON(r *http.Request, info session.Info, mine bool) sessionJSON {
	page := "/sessions/"
	if info.Shared {
		page = "/s/"
	}
	return sessionJSON{Info: info, URL: s.absoluteURL(r, page+info.ID), Mine: mine}
}

func (s *Server) sessionJSON(r *http.Request, found *session.Session) sessionJSON {
	return s.infoJSON(r, found.Info(), found.OwnedBy(owner(r)))
}

func (s *Server) writeCreated(w http.ResponseWriter, r *http.Request, created *session.Session) {
	body := s.sessionJSON(r, created)
	w.Header().Set("Location", s.path("/api/v1/sessions/"+body.ID))
	writeJSON(w, http.StatusCreated, body)
}

func (s *Server) writeSessions(w http.ResponseWriter, r *http.Request, infos []session.Info, mine bool) {
	list := convert(infos, func(info session.Info) sessionJSON { return s.infoJSON(r, info, mine) })
	writeJSON(w, http.StatusOK, map[string][]sessionJSON{"sessions": list})
}

func (s *Server) apiParse(w http.ResponseWriter, r *http.Request) error {
	in, err := readJSON[engine.Input](w, r, s.largeBody())
	if err != nil {
		return err
	}
	return noContent(w, s.sessions.Validate(r.Context(), in))
}

func (s *Server) apiCreate(w http.ResponseWriter, r *http.Request) error {
	in, err := readJSON[engine.Input](w, r, s.largeBody())
	if err != nil {
		return err
	}
	created, err := s.sessions.Create(r.Context(), owner(r), in)
	if err != nil {
		return err
	}
	s.writeCreated(w, r, created)
	return nil
}

func (s *Server) apiUploadTrace(w http.ResponseWriter, r *http.Request) error {
	trace, err := s.readTrace(w, r)
	if err != nil {
		return err
	}
	created, err := s.sessions.Adopt(r.Context(), owner(r), r.URL.Query().Get("name"), trace)
	if err != nil {
		return err
	}
	s.writeCreated(w, r, created)
	return nil
}

func (s *Server) apiRecent(w http.ResponseWriter, r *http.Request) error {
	infos, err := s.sessions.Recent(r.Context(), owner(r))
	if err != nil {
		return err
	}
	s.writeSessions(w, r, infos, true)
	return nil
}

func (s *Server) apiForks(w http.ResponseWriter, r *http.Request) error {
	found, err := s.sessions.Get(r.Context(), chi.URLParam(r, "id"))
	if err != nil {
		return err
	}
	infos, err := s.sessions.Family(r.Context(), owner(r), chi.URLParam(r, "id"))
	if err != nil {
		return err
	}
	s.writeSessions(w, r, infos, found.OwnedBy(owner(r)))
	return nil
}

func (s *Server) apiSession(w http.ResponseWriter, r *http.Request, found *session.Session) error {
	writeJSON(w, http.StatusOK, s.sessionJSON(r, found))
	return nil
}

func (s *Server) apiLabel(w http.ResponseWriter, r *http.Request) error {
	change, err := readJSON[struct {
		Label string `json:"label"`
	}](w, r, smallBody)
	if err != nil {
		return err
	}
	return noContent(w, s.sessions.SetLabel(r.Context(), owner(r), chi.URLParam(r, "id"), change.Label))
}

func (s *Server) apiDelete(w http.ResponseWriter, r *http.Request) error {
	return noContent(w, s.sessions.Delete(r.Context(), owner(r), chi.URLParam(r, "id")))
}

func (s *Server) apiCancel(w http.ResponseWriter, r *http.Request) error {
	return noContent(w, s.sessions.Cancel(r.Context(), owner(r), chi.URLParam(r, "id")))
}

func apiSource(w http.ResponseWriter, _ *http.Request, found *session.Session) error {
	writeText(w, found.Run().Source)
	return nil
}

func apiTraceFile(w http.ResponseWriter, _ *http.Request, found *session.Session) error {
	w.Header().Set("Content-Type", "application/octet-stream")
	saveAs(w, found.Info().Name, ".trace")
	_ = found.Trace().Write(w) // It fails only if the client has gone.
	return nil
}

func (s *Server) apiContinue(w http.ResponseWriter, r *http.Request) error {
	change, err := readJSON[session.Change](w, r, s.largeBody())
	if err != nil {
		return err
	}
	id := chi.URLParam(r, "id")
	next, err := s.sessions.Continue(r.Context(), owner(r), id, change)
	if err != nil {
		return err
	}
	if next.Info().ID == id {
		return s.apiSession(w, r, next)
	}
	s.writeCreated(w, r, next)
	return nil
}

// apiCopy gives the caller a session of their own with the very same steps.
func (s *Server) apiCopy(w http.ResponseWriter, r *http.Request, found *session.Session) error {
	created, err := s.sessions.Copy(r.Context(), owner(r), found)
	if err == nil {
		s.writeCreated(w, r, created)
	}
	return err
}
