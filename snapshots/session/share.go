package session

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net/url"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// A Sight is what the sender of a share sees.
type Sight struct {
	Step int
	View url.Values
	With *Session // that the session is being compared with, or nil
}

// Share freezes a copy of a session's steps so far, and of those that it is compared with. When it returns, the copy is
// durable. The key deletes it, and cannot be had again.
func (m *Manager) Share(ctx context.Context, owner string, s *Session, at Sight) (*Session, string, error) {
	share, view := frozenCopy(owner, s), url.Values{}
	maps.Copy(view, at.View)
	share.details.Step = at.Step
	var other *Session
	if at.With != nil {
		other = frozenCopy(owner, at.With)
		other.details.IsOtherSide, share.details.OtherSide = true, other.id
		// Neither names a parent, so [Sides] takes them for siblings that left it at these steps.
		own, others := Sides(s, at.With)
		share.details.ParentStep, other.details.ParentStep = others.From, own.From
		if _, _, err := m.publish(ctx, other, at.With.Info().Name, at.With.Trace()); err != nil {
			return nil, "", err
		}
		view.Set("with", other.id)
	}
	share.details.View = view.Encode()
	share, key, err := m.publish(ctx, share, s.Info().Name, s.Trace())
	if err != nil && other != nil {
		m.warn("cannot delete the other side of a share that failed", m.remove(context.WithoutCancel(ctx), other))
	}
	return share, key, err
}

// frozenCopy begins a share. It does not name its session: that id would let readers see later work.
func frozenCopy(owner string, s *Session) *Session {
	info := s.Info()
	share := newSession(owner, Info{
		Shared: true, Origin: info.Origin, Label: info.Label, Unfinished: info.Unfinished || info.State == Running,
	})
	share.details.keep(s.Run().Input)
	return share
}

// Links returns all of an owner's shares, newest first.
func (m *Manager) Links(ctx context.Context, owner string) ([]Info, error) {
	if owner == "" {
		return nil, nil
	}
	return m.describe(m.store.SharedBy(ctx, owner))
}

// ShareTrace is Share for a trace that belongs to no session.
func (m *Manager) ShareTrace(
	ctx context.Context, owner, name string, trace *snapshots.Trace, step int,
) (share *Session, deleteKey string, err error) {
	return m.publish(ctx, newSession(owner, Info{Shared: true, Step: step}), name, trace)
}

func (m *Manager) publish(
	ctx context.Context, share *Session, name string, trace *snapshots.Trace,
) (*Session, string, error) {
	d := &share.details
	if err := cmp.Or(engine.CheckStep(trace, d.Step), checkLength("view", d.View, maxView)); err != nil {
		return nil, "", err
	}
	// The trace may go on growing, so the share is what a reader of its file would see now.
	data, err := encodeTrace(trace)
	if err != nil {
		return nil, "", err
	}
	frozen, err := snapshots.Read(bytes.NewReader(data), m.config.Memory)
	if err != nil {
		return nil, "", err
	}
	key := NewID()
	d.KeyDigest = digest(key)
	return share, key, m.insertFinished(ctx, share, name, frozen)
}

// Unshare deletes a share, for its owner or for the holder of its key.
func (m *Manager) Unshare(ctx context.Context, owner, id, deleteKey string) error {
	s, err := m.Get(ctx, id)
	if err != nil {
		return err
	}
	switch _, d := s.stored(); {
	case !s.shared:
		return ErrNotFound
	case !s.OwnedBy(owner) && d.KeyDigest != digest(deleteKey):
		return ErrForbidden
	}
	return m.remove(ctx, s)
}
