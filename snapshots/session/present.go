package session

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/irexplorer/irexplorer/snapshots/store"
)

// Presentations let followers, on any replica, see what a presenter sees.
type Presentations struct{ store *store.Store }

// Presentations returns those of the Manager's store.
func (m *Manager) Presentations() Presentations { return Presentations{m.store} }

// New returns the id that followers need, and the secret that the presenter needs too.
func (p Presentations) New(ctx context.Context) (id, secret string, err error) {
	id, secret = NewID(), NewID()
	return id, secret, p.store.InsertPresentation(ctx, id, digest(secret), time.Now())
}

// Present moves a presentation's followers, on every replica, to a view.
func (p Presentations) Present(ctx context.Context, id, secret, view string) error {
	if !IsID(id) {
		return ErrNotFound
	}
	if err := checkLength("view", view, maxView); err != nil {
		return err
	}
	err := p.store.SetPosition(ctx, id, digest(secret), view, time.Now())
	if errors.Is(err, ErrNotFound) {
		return ErrForbidden
	}
	return err
}

// Follow yields a presentation's view at once ("" before it begins) and whenever it changes, until
// ctx ends or it yields an error. A slow follower skips to the latest view.
func (p Presentations) Follow(ctx context.Context, id string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if !IsID(id) {
			yield("", ErrNotFound)
			return
		}
		written, stop := p.store.Watch(id)
		defer stop()
		for shown, first := "", true; ; first = false {
			view, err := p.store.Position(ctx, id)
			if err != nil {
				yield("", err)
				return
			}
			if (first || view != shown) && !yield(view, nil) {
				return
			}
			shown = view
			select {
			case <-ctx.Done():
				return
			case <-written:
			}
		}
	}
}
