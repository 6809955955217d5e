package web

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/irexplorer/irexplorer/snapshots/session"
)

const (
	// A body arrives in pieces, each of which may take so long.
	pieceSize    = 64 << 10
	pieceTimeout = 10 * time.Second
	// UploadTimeout bounds the time for a whole request to arrive.
	UploadTimeout = 5 * time.Minute
)

// receive reads a request's body.
func (c *call) receive(limit int64) (io.Reader, error) {
	if c.request.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	if c.request.ContentLength == 0 {
		return http.NoBody, nil
	}
	connection := http.NewResponseController(c.response)
	// If a deadline cannot be set, the server's own holds.
	allow := func(wait time.Duration) { _ = connection.SetReadDeadline(time.Now().Add(wait)) }
	body, err := c.receivePieces(c.ctx, http.MaxBytesReader(c.response, c.request.Body, limit), c.room, allow)
	if err == nil {
		_ = connection.SetReadDeadline(time.Time{}) // Once it passed, it would cancel the request's work.
	}
	return body, err
}

// receivePieces takes room for bytes only as they come, and gives up on a sender that stalls, so that nobody can keep
// others out with a body that they announce but do not send. Allow sets the time that the next piece may take.
func (s *Server) receivePieces(
	ctx context.Context, from io.Reader, room *session.Room, allow func(time.Duration),
) (io.Reader, error) {
	var pieces []io.Reader
	for end := time.Now().Add(UploadTimeout); ; {
		allow(min(s.uploadPatience, time.Until(end)))
		piece, err := io.ReadAll(io.LimitReader(from, pieceSize))
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		switch {
		case tooLarge:
			return nil, err
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, newProblem(http.StatusRequestTimeout, "the request took too long to arrive")
		case err != nil:
			return nil, newProblem(http.StatusBadRequest, "the request was cut short: %v", err)
		}
		// Within this time, any sender that has stalled has given its room back.
		wait := 2 * s.uploadPatience
		allow(wait + s.uploadPatience) // Waiting for room is no fault of the sender's.
		if err := room.Grow(ctx, len(piece), wait); err != nil {
			return nil, err
		}
		if pieces = append(pieces, bytes.NewReader(piece)); len(piece) < pieceSize {
			return io.MultiReader(pieces...), nil
		}
	}
}
