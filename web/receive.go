package web

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"
)

const (
	// A body arrives in pieces, each of which may take so long.
	pieceSize    = 64 << 10
	pieceTimeout = 10 * time.Second
	// UploadTimeout bounds the time for a whole request to arrive.
	UploadTimeout = 5 * time.Minute
)

// receive reads a request's body. It takes room for the bytes only as they come, and gives up on a sender that stalls,
// so that nobody can keep others out with a body that they announce but do not send.
func (c *call) receive(limit int64) (io.Reader, error) {
	if c.request.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	body, end := http.MaxBytesReader(c.response, c.request.Body, limit), time.Now().Add(UploadTimeout)
	connection := http.NewResponseController(c.response)
	var pieces []io.Reader
	for more := c.request.ContentLength != 0; more; {
		// If this cannot be set, the server's own deadline holds.
		_ = connection.SetReadDeadline(time.Now().Add(min(c.uploadPatience, time.Until(end))))
		piece, err := io.ReadAll(io.LimitReader(body, pieceSize))
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		switch {
		case tooLarge:
			return nil, err
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, newProblem(http.StatusRequestTimeout, "the request took too long to arrive")
		case err != nil:
			return nil, newProblem(http.StatusBadRequest, "the request was cut short: %v", err)
		}
		pieces, more = append(pieces, bytes.NewReader(piece)), len(piece) == pieceSize
		// Within this time, any sender that has stalled has given its room back.
		if err := c.room.Grow(c.ctx, len(piece), 2*c.uploadPatience); err != nil {
			return nil, err
		}
	}
	_ = connection.SetReadDeadline(time.Time{}) // Once it passed, it would cancel the request's work.
	return io.MultiReader(pieces...), nil
}
