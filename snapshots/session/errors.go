package session

import (
	"context"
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
	ErrFull        = store.ErrFull
	ErrForbidden   = errors.New("only its creator can do that")
	ErrRunning     = errors.New("the session is still running: wait for it, cancel it, or name a step to fork from")
	ErrBusy        = errors.New("the server is busy with other runs: try again in a moment")
)

// Why a run stops early.
var (
	errCancelled = errors.New("the run was cancelled")
	errShutdown  = fmt.Errorf("the server is shutting down: %w", context.Canceled)
)

// A LimitError tells of work that was stopped at one of the server's limits.
type LimitError string

func (e LimitError) Error() string { return string(e) }
