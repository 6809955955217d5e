package web

import (
	"cmp"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/a-h/templ"
)

// A handler answers a call. The answer's type says how it is sent: nil as no content, a string as plain text, a
// [templ.Component] as HTML, a [stream] or an [http.Handler] as that sees fit, and all else as JSON.
type handler func(*call) (answer any, err error)

// An object is one of JSON.
type object = map[string]any

// A stream is an answer that is too long to hold.
type stream struct {
	contentType string
	write       func(io.Writer) error
}

// endpoint serves a handler for scripts, which are told of an error in JSON.
func (s *Server) endpoint(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := s.answer(w, r, handle); err != nil {
			s.fail(w, r, err)
		}
	}
}

// answer sends a handler's answer, or else returns its error.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, handle handler) error {
	c := &call{
		Server: s, request: r, response: w, ctx: r.Context(), query: r.URL.Query(), owner: owner(r),
		status: http.StatusOK, room: s.sessions.Room(),
	}
	defer c.room.Release()
	answer, err := handle(c)
	if err = cmp.Or(c.fault, err); err != nil {
		w.Header().Del("Content-Disposition")
		return err
	}
	// Writing fails only if the client has gone.
	switch answer := answer.(type) {
	case nil:
		w.WriteHeader(http.StatusNoContent)
	case string:
		w.Header().Set("Content-Type", plainText)
		_, _ = io.WriteString(w, answer)
	case stream:
		w.Header().Set("Content-Type", answer.contentType)
		_ = answer.write(w)
	case templ.Component:
		templ.Handler(answer).ServeHTTP(w, r)
	case http.Handler:
		answer.ServeHTTP(w, r)
	default:
		writeAs(w, "application/json", c.status, answer)
	}
	return nil
}

// orEmpty keeps a list that has no elements from being written as null.
func orEmpty[E any](list []E) []E {
	if list == nil {
		return []E{}
	}
	return list
}

func writeAs(w http.ResponseWriter, contentType string, status int, body any) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}

const plainText = "text/plain; charset=utf-8"

// saveAs has the browser save the response under the name of the input, with another ending.
func (c *call) saveAs(ending string) {
	name := path.Base(cmp.Or(c.session.Info().Name, "input"))
	name = strings.TrimSuffix(name, path.Ext(name)) + ending
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": name})
	c.response.Header().Set("Content-Disposition", disposition)
}
