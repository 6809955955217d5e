package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

type sharesOnlyKey struct{}

// SharesOnly returns a context in which [Manager.Get] finds shares, and no session.
func SharesOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, sharesOnlyKey{}, true)
}

// Get returns a session or a share. If the server that ran it has gone, this one takes the run over.
func (m *Manager) Get(ctx context.Context, id string) (*Session, error) {
	if !IsID(id) {
		return nil, ErrNotFound
	}
	s, sharesOnly := m.cache.get(id), ctx.Value(sharesOnlyKey{}) != nil
	if s != nil && sharesOnly && !s.shared {
		return nil, ErrNotFound
	}
	if s != nil && s.runsHere() {
		return s, nil
	}
	record, err := m.store.Get(ctx, id)
	switch {
	case errors.Is(err, ErrUnavailable) && s != nil:
		return s, nil // What is in memory can still be read and downloaded.
	case err != nil:
		return nil, err
	case sharesOnly && !record.Shared:
		return nil, ErrNotFound
	}
	if s == nil || versionOf(s) < record.Version {
		if s, err = m.load(ctx, id, record.Version); err != nil {
			return nil, err
		}
	}
	switch silence := time.Since(record.Used); {
	case s.Info().State == Running:
		if silence >= lease && !s.runsHere() {
			// Many viewers may notice at once, and one parse of the input is enough.
			_, _, _ = m.loads.Do("resume "+id, func() (any, error) {
				m.resume(ctx, s, record)
				return nil, nil
			})
		}
	case !s.shared && silence > min(time.Hour, m.config.Expiry/10):
		m.warn("cannot postpone a session's expiry", m.store.Touch(ctx, id, time.Now()))
	}
	return s, nil
}

func versionOf(s *Session) int64 {
	version, _ := s.stored()
	return version
}

// load reads a session from the store, once for all who ask for that version at the same time.
func (m *Manager) load(ctx context.Context, id string, version int64) (*Session, error) {
	loaded, err, _ := m.loads.Do(fmt.Sprint(id, "@", version), func() (any, error) {
		record, data, err := m.store.Load(context.WithoutCancel(ctx), id)
		if err != nil {
			return nil, err
		}
		s := &Session{id: id, owner: record.Owner, root: record.Root, shared: record.Shared, version: record.Version}
		if s.details, err = decodeDetails(record); err != nil {
			return nil, err
		}
		if s.trace, err = snapshots.Read(bytes.NewReader(data), m.config.Memory); err != nil {
			return nil, fmt.Errorf("cannot read a stored trace: %w", err)
		}
		return m.cache.put(s), nil
	})
	s, _ := loaded.(*Session)
	return s, err
}

// Watch yields a session at once, and again whenever it may have changed, until ctx ends or it yields an error.
func (m *Manager) Watch(ctx context.Context, id string) iter.Seq2[*Session, error] {
	return func(yield func(*Session, error) bool) {
		written, stop := m.store.Watch(id)
		defer stop()
		for {
			s, err := m.Get(ctx, id)
			if err != nil {
				yield(nil, err)
				return
			}
			pause := time.Minute
			if s.runsHere() {
				pause = progressInterval
			} else if s.Info().State == Running {
				pause = heartbeat
			}
			if !yield(s, nil) {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-written:
			case <-time.After(pause):
			}
		}
	}
}

// Recent returns an owner's newest sessions and shares, newest first.
func (m *Manager) Recent(ctx context.Context, owner string) ([]Info, error) {
	if owner == "" {
		return nil, nil
	}
	return m.describe(m.store.ByOwner(ctx, owner, maxRecent))
}

// Family returns the owner's sessions in the tree of forks that holds id, oldest first.
func (m *Manager) Family(ctx context.Context, owner, id string) ([]Info, error) {
	s, err := m.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	if s.shared || !s.OwnedBy(owner) {
		return []Info{s.Info()}, nil
	}
	// A tree that began on the command line or in a script has no owner at its root.
	records, err := m.store.ByRoot(ctx, "", s.root)
	if err != nil || owner == "" {
		return m.describe(records, err)
	}
	owned, err := m.store.ByRoot(ctx, owner, s.root)
	return m.describe(append(records, owned...), err)
}

func (m *Manager) describe(records []store.Record, err error) ([]Info, error) {
	if err != nil {
		return nil, err
	}
	var infos []Info
	for _, record := range records {
		d, err := decodeDetails(record)
		if err != nil {
			return nil, err
		}
		if !d.IsOtherSide {
			infos = append(infos, d.Info)
		}
	}
	return infos, nil
}
