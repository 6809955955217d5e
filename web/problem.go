package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/irexplorer/irexplorer/internal/panics"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/views"
)

// A problem is an error as RFC 9457 writes it.
type problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Field  string `json:"field,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (p problem) Error() string { return p.Detail }

func newProblem(status int, format string, args ...any) problem {
	return problem{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

// problemOf tells an error to the user. What may name the server's files or hosts is left to the log.
func problemOf(err error) problem {
	if p, ok := errors.AsType[problem](err); ok {
		return p
	}
	if input, ok := errors.AsType[*engine.InputError](err); ok {
		p := newProblem(http.StatusUnprocessableEntity, "%s", views.WithoutFlags(input.Message))
		p.Field, p.Line, p.Column = input.Field, input.Line, input.Column
		return p
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return newProblem(http.StatusRequestEntityTooLarge, "the request is larger than the limit of %d bytes",
			tooLarge.Limit)
	}
	if limit, ok := errors.AsType[session.LimitError](err); ok {
		return newProblem(http.StatusUnprocessableEntity, "%v", limit)
	}
	switch {
	case errors.Is(err, session.ErrNotFound):
		return newProblem(http.StatusNotFound, "there is nothing here: it may have been deleted, or have expired")
	case errors.Is(err, session.ErrForbidden):
		return newProblem(http.StatusForbidden, "%v", err)
	case errors.Is(err, session.ErrConflict), errors.Is(err, session.ErrRunning):
		return newProblem(http.StatusConflict, "%v", err)
	case errors.Is(err, snapshots.ErrTooLarge):
		return newProblem(http.StatusRequestEntityTooLarge, "%v", err)
	case errors.Is(err, session.ErrBusy), errors.Is(err, context.Canceled):
		return newProblem(http.StatusServiceUnavailable, "%v", err)
	case errors.Is(err, session.ErrFull):
		return newProblem(http.StatusInsufficientStorage, "nothing was stored, because %v", err)
	case errors.Is(err, session.ErrDiskFull):
		return newProblem(http.StatusInsufficientStorage, "the server's disk is full, so nothing was stored")
	case errors.Is(err, session.ErrUnavailable):
		return newProblem(http.StatusServiceUnavailable,
			"the server's database is unavailable, so this could not be done; its log tells why")
	}
	return newProblem(http.StatusInternalServerError, "the server failed; its log tells why")
}

// report is problemOf, and logs the faults that are the server's own.
func (s *Server) report(r *http.Request, err error) problem {
	p := problemOf(err)
	if p.Status >= http.StatusInternalServerError && r.Context().Err() == nil {
		if bug, ok := errors.AsType[*panics.Error](err); ok {
			err = fmt.Errorf("%w\n%s", err, bug.Stack)
		}
		s.log.Error("a request failed", "method", r.Method, "route", routeOf(r), "error", err)
	}
	return p
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	p := s.report(r, err)
	if p.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "2")
	}
	writeAs(w, "application/problem+json", p.Status, p)
}

func (s *Server) recoverPanic(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := panics.Catch(func() error {
			next.ServeHTTP(w, r)
			return nil
		})
		if err != nil {
			s.fail(w, r, err)
		}
	})
}
