package session

import (
	"bytes"
	"cmp"
	"context"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// Share freezes a copy of a session's steps so far, which opens at the given step and view. When it
// returns, the copy is durable. The key deletes it, and cannot be had again.
func (m *Manager) Share(ctx context.Context, owner, id string, step int, view string) (share *Session, deleteKey string, err error) {
	s, err := m.Get(ctx, id)
	if err != nil {
		return nil, "", err
	}
	// The share does not name its session: that id would let readers see later work.
	share = newSession(owner, Info{Shared: true, Step: step, View: view})
	run := s.Run()
	share.details.keep(run.Input)
	return m.publish(ctx, share, run.Name, run.Trace)
}

// ShareTrace is Share for a trace that belongs to no session.
func (m *Manager) ShareTrace(ctx context.Context, owner, name string, trace *snapshots.Trace, step int) (share *Session, deleteKey string, err error) {
	return m.publish(ctx, newSession(owner, Info{Shared: true, Step: step}), name, trace)
}

func (m *Manager) publish(ctx context.Context, share *Session, name string, trace *snapshots.Trace) (*Session, string, error) {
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
	if err := m.insertFinished(ctx, share, name, frozen); err != nil {
		return nil, "", err
	}
	return share, key, nil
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
