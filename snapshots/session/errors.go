package session

import (
	"errors"
	"fmt"

	"github.com/irexplorer/irexplorer/snapshots/store"
)

// Errors that a Manager's methods may wrap.
var (
	ErrNotFound    = store.ErrNotFound
	ErrConflict    = store.ErrConflict
	ErrUnavailable = store.ErrUnavailable
	ErrDiskFull    = store.ErrDiskFull
	ErrForbidden   = errors.New("only its creator can do that")
	ErrRunning     = errors.New("the session is still running: wait for it, cancel it, or name a step to fork from")
	ErrBusy        = errors.New("the server is busy with other runs: try again in a moment")
)

// Why a run stops early.
var (
	errCancelled = errors.New("the run was cancelled")
	errShutdown  = errors.New("the server is shutting down")
)

// An InputError is a fault in what the user gave.
type InputError struct {
	Field        string // the part of the request, such as "source" or "pipeline"
	Line, Column int    // from 1, or 0
	Message      string
}

func (e *InputError) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d:%d: %s", e.Field, e.Line, e.Column, e.Message)
	}
	return e.Field + ": " + e.Message
}

func invalid(field, format string, args ...any) error {
	return &InputError{Field: field, Message: fmt.Sprintf(format, args...)}
}

func checkLength(field, text string, limit int) error {
	if len(text) > limit {
		return invalid(field, "the %s is longer than the limit of %d bytes", field, limit)
	}
	return nil
}
