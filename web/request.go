package web

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"

	"github.com/irexplorer/irexplorer/snapshots"
)

// smallBody bounds a request that holds no IR.
const smallBody = 64 << 10

// largeBody bounds a request that holds IR, which JSON's escapes make longer.
func (s *Server) largeBody() int64 {
	limit := int64(s.engine.Config().MaxInput)
	return limit + limit/2 + 4*smallBody
}

// limitBody refuses a body that declares itself too large before reading any of it.
func limitBody(w http.ResponseWriter, r *http.Request, limit int64) (io.Reader, error) {
	if r.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	return http.MaxBytesReader(w, r.Body, limit), nil
}

// readJSON decodes a request's body. An empty one stands for {}.
func readJSON[T any](w http.ResponseWriter, r *http.Request, limit int64) (value T, err error) {
	body, err := limitBody(w, r, limit)
	if err != nil {
		return value, err
	}
	return decodeJSON[T](body)
}

func decodeJSON[T any](r io.Reader) (value T, err error) {
	decoder := json.NewDecoder(r)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return value, err
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return value, newProblem(http.StatusBadRequest, "this is not the JSON that was expected: %v", err)
	}
	return value, nil
}

// readTrace decodes a body that is a trace file.
func (s *Server) readTrace(w http.ResponseWriter, r *http.Request) (*snapshots.Trace, error) {
	body, err := limitBody(w, r, int64(s.engine.Config().MaxInput))
	if err != nil {
		return nil, err
	}
	return s.sessions.ReadTrace(body)
}

// A queryReader reads a request's numbers, and keeps the first fault among them.
type queryReader struct {
	request *http.Request
	err     error
}

func (q *queryReader) number(name string, absent, least, most int) int {
	text := q.request.URL.Query().Get(name)
	if text == "" {
		return absent
	}
	return q.parse(name, text, least, most)
}

func (q *queryReader) parse(name, text string, least, most int) int {
	n, err := strconv.Atoi(text)
	if (err != nil || n < least || n > most) && q.err == nil {
		p := newProblem(http.StatusBadRequest, "%s must be a whole number from %d to %d", name, least, most)
		p.Field = name
		q.err = p
	}
	return n
}

const (
	defaultPage = 1000
	largestPage = 100_000
)

// page reads which part of a list is wanted.
func (q *queryReader) page() (offset, limit int) {
	return q.number("offset", 0, 0, math.MaxInt32-largestPage), min(q.number("limit", defaultPage, 0, math.MaxInt),
		largestPage)
}

// awaitRoom lets a large request in only once there is memory for it.
func (s *Server) awaitRoom(next http.Handler) http.Handler {
	return s.endpoint(func(w http.ResponseWriter, r *http.Request) error {
		size := r.ContentLength
		if size < 0 {
			size = s.largeBody()
		}
		if size > 1<<20 && size <= s.largeBody() {
			release, err := s.sessions.Receive(r.Context(), size)
			if err != nil {
				return err
			}
			defer release()
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

func pageOf[T any](all []T, offset, limit int) []T {
	return all[min(offset, len(all)):min(offset+limit, len(all))]
}
