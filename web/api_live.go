package web

import (
	"context"
	"io"
	"math"
	"net/http"
	"reflect"
	"slices"

	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

const stepsPerMessage = 500

type stepsMessage struct {
	Type  string           `json:"type"`
	Steps []snapshots.Step `json:"steps"`
}

type sessionMessage struct {
	Type    string      `json:"type"`
	Session sessionJSON `json:"session"`
}

func (s *Server) apiSessionSocket(w http.ResponseWriter, r *http.Request, found *session.Session) error {
	q := queryReader{request: r}
	sent := q.number("from", 0, 0, math.MaxInt32)
	if q.err != nil {
		return q.err
	}
	if r.URL.Query().Get("steps") == "false" {
		sent = math.MaxInt
	}
	id := found.Info().ID
	s.converse(w, r, conversation{
		readLimit: s.largeBody(),
		stream:    func(ctx context.Context, c socket) error { return s.streamSession(ctx, c, r, id, sent) },
		command: func(ctx context.Context, c socket, message io.Reader) error {
			if err := s.spend(w, r); err != nil {
				return err
			}
			return s.obeySession(ctx, c, r, id, message)
		},
	})
	return nil
}

// streamSession reads steps from the trace at the client's own pace, so nothing piles up for a slow one.
func (s *Server) streamSession(ctx context.Context, c socket, r *http.Request, id string, sent int) error {
	var told sessionJSON
	for found, err := range s.sessions.Watch(ctx, id) {
		if err != nil {
			return err
		}
		status, trace := s.sessionJSON(r, found), found.Trace()
		for sent < status.Steps && ctx.Err() == nil {
			last := min(sent+stepsPerMessage, status.Steps)
			c.send(ctx, stepsMessage{"steps", slices.Collect(trace.Steps(sent+1, last))})
			sent = last
		}
		if !reflect.DeepEqual(status, told) {
			c.send(ctx, sessionMessage{"status", status})
			told = status
		}
	}
	return nil
}

func (s *Server) obeySession(ctx context.Context, c socket, r *http.Request, id string, message io.Reader) error {
	command, err := decodeJSON[struct {
		Type string `json:"type"`
		session.Change
	}](message)
	if err != nil {
		return err
	}
	switch command.Type {
	case "cancel":
		return s.sessions.Cancel(ctx, owner(r), id)
	case "continue":
		next, err := s.sessions.Continue(ctx, owner(r), id, command.Change)
		if err == nil && next.Info().ID != id {
			c.send(ctx, sessionMessage{"forked", s.sessionJSON(r, next)})
		}
		return err
	}
	return newProblem(http.StatusBadRequest, "a message's type must be continue or cancel")
}

func (s *Server) apiNewPresentation(w http.ResponseWriter, r *http.Request) error {
	id, secret, err := s.sessions.Presentations().New(r.Context())
	if err == nil {
		writeJSON(w, http.StatusCreated,
			map[string]string{"id": id, "secret": secret, "url": s.absoluteURL(r, "/follow/"+id)})
	}
	return err
}

type viewMessage struct {
	Type   string `json:"type"`
	View   string `json:"view"`
	Secret string `json:"secret,omitempty"`
}

func (s *Server) apiPresentationSocket(w http.ResponseWriter, r *http.Request) error {
	id := chi.URLParam(r, "id")
	s.converse(w, r, conversation{
		readLimit: smallBody,
		stream: func(ctx context.Context, c socket) error {
			for view, err := range s.sessions.Presentations().Follow(ctx, id) {
				if err != nil {
					return err
				}
				if view != "" {
					c.send(ctx, viewMessage{Type: "view", View: view})
				}
			}
			return nil
		},
		command: func(ctx context.Context, _ socket, message io.Reader) error {
			command, err := decodeJSON[viewMessage](message)
			if err != nil {
				return err
			}
			if command.Type != "present" {
				return newProblem(http.StatusBadRequest, "a message's type must be present")
			}
			return s.sessions.Presentations().Present(ctx, id, command.Secret, command.View)
		},
	})
	return nil
}
