package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/views"
)

// A call is a request, with what its route names.
type call struct {
	*Server
	request  *http.Request
	response http.ResponseWriter
	ctx      context.Context
	query    url.Values
	owner    string
	status   int           // of an answer in JSON
	room     *session.Room // that its body has taken
	fault    error         // the first in the query's numbers, which takes the place of any answer

	session *session.Session // see ofSession
	trace   *snapshots.Trace
	step    int          // see ofStep
	frame   *views.Frame // see ofView
}

func (c *call) param(name string) string { return chi.URLParam(c.request, name) }

// smallBody bounds a request that holds no IR.
const smallBody = 64 << 10

// largeBody bounds a request that holds IR, which JSON's escapes make longer.
func (s *Server) largeBody() int64 {
	limit := int64(s.engine.Config().MaxInput)
	return limit + limit/2 + 4*smallBody
}

// readJSON decodes a request's body. An empty one stands for {}.
func readJSON[T any](c *call, limit int64) (value T, err error) {
	data, err := c.receive(limit)
	if err != nil {
		return value, err
	}
	return decodeJSON[T](data)
}

func decodeJSON[T any](r io.Reader) (value T, err error) {
	decoder := json.NewDecoder(r)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	if err != nil && !errors.Is(err, io.EOF) {
		return value, newProblem(http.StatusBadRequest, "this is not the JSON that was expected: %v", err)
	}
	return value, nil
}

// readTrace decodes a body that is a trace file.
func (c *call) readTrace() (*snapshots.Trace, error) {
	data, err := c.receive(int64(c.engine.Config().MaxInput))
	if err != nil {
		return nil, err
	}
	return c.sessions.ReadTrace(data)
}

// number reads a parameter of the query. In place of a bad one it gives the least, and notes the fault.
func (c *call) number(name string, absent, least, most int) int {
	if c.query.Get(name) == "" {
		return absent
	}
	return c.parse(name, c.query.Get(name), least, most)
}

func (c *call) parse(name, text string, least, most int) int {
	if n, err := strconv.Atoi(text); err == nil && least <= n && n <= most {
		return n
	}
	p := newProblem(http.StatusBadRequest, "%s must be a whole number from %d to %d", name, least, most)
	p.Field = name
	c.fault = cmp.Or[error](c.fault, p)
	return least
}

const (
	defaultPage = 1000
	largestPage = 100_000
)

// paging reads which part of a list is wanted.
func (c *call) paging() (offset, limit int) {
	offset = c.number("offset", 0, 0, math.MaxInt32-largestPage)
	return offset, min(c.number("limit", defaultPage, 0, math.MaxInt), largestPage)
}

func pageOf[T any](all []T, offset, limit int) []T {
	return orEmpty(all[min(offset, len(all)):min(offset+limit, len(all))])
}
