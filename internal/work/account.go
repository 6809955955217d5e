package work

import (
	"context"
	"sync/atomic"
)

// An Account is what a server knows of one computation.
type Account struct {
	Spent atomic.Int64 // bytes, by the count of its Meters
	Gate  *Gate
}

type accountKey struct{}

// WithAccount returns a context whose Meters add what they count to an account, and wait at its Gate.
func WithAccount(ctx context.Context, account *Account) context.Context {
	return context.WithValue(ctx, accountKey{}, account)
}

// A Gate holds computations up. The zero value is open.
type Gate struct{ opened atomic.Pointer[chan struct{}] }

// Close makes computations wait until it is opened again, or they are stopped. It is for one caller at a time.
func (g *Gate) Close() (open func()) {
	opened := make(chan struct{})
	g.opened.Store(&opened)
	return func() {
		g.opened.Store(nil)
		close(opened)
	}
}

func (g *Gate) pass(ctx context.Context) {
	if opened := g.opened.Load(); opened != nil {
		select {
		case <-*opened:
		case <-ctx.Done():
		}
	}
}
