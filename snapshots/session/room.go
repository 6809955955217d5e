package session

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
)

// A reception bounds the memory of requests on their way in, each of which is copied a few times before the engine has
// it. They share some bytes, and one at a time may go beyond those. That one never waits, so requests that each hold a
// part cannot all wait for one another.
type reception struct {
	shared *semaphore.Weighted
	beyond turns
}

func newReception(memory int) reception {
	return reception{shared: semaphore.NewWeighted(int64(memory / 16)), beyond: make(turns, 1)}
}

// A Room is the memory that one request's body takes.
type Room struct {
	reception
	size, taken int64
	isBeyond    bool
}

// Room returns an empty Room.
func (m *Manager) Room() *Room { return &Room{reception: m.reception} }

// Grow waits some time for room for more bytes. A small request needs none.
func (r *Room) Grow(ctx context.Context, bytes int, wait time.Duration) error {
	const small, retry = 1 << 20, 20 * time.Millisecond
	r.size += int64(bytes)
	if r.size <= small || r.isBeyond {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for !r.shared.TryAcquire(r.size - r.taken) {
		select {
		case r.beyond <- struct{}{}:
			r.Release()
			r.isBeyond = true
			return nil
		case <-time.After(retry):
		case <-ctx.Done():
			return ErrBusy
		}
	}
	r.taken = r.size
	return nil
}

// Release gives the room back.
func (r *Room) Release() {
	r.shared.Release(r.taken)
	if r.isBeyond {
		r.beyond.giveBack()
	}
	r.taken, r.isBeyond = 0, false
}
