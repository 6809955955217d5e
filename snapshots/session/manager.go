package session

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

// A Manager holds the sessions of one server. It is safe for concurrent use.
//
// An owner is an unguessable name for one browser, or "" for a script.
type Manager struct {
	config Config
	store  *store.Store
	engine *engine.Engine
	cache  *cache
	loads  singleflight.Group

	places     turns // for runs that are being prepared, wait or work
	workers    turns // for runs that work
	questions  turns
	background turns
	reception  reception
	tasks      tasks

	lifetime   context.Context
	shutDown   context.CancelCauseFunc
	closing    sync.RWMutex // keeps a run from being added to goroutines once Close waits for it
	goroutines sync.WaitGroup
}

// NewManager starts a Manager. Close it before the store.
func NewManager(st *store.Store, e *engine.Engine, config Config) *Manager {
	config = config.withDefaults()
	m := &Manager{
		config:     config,
		store:      st,
		engine:     e,
		reception:  newReception(config.Memory),
		cache:      &cache{budget: config.Memory, sessions: map[string]*Session{}},
		places:     make(turns, config.Workers+config.Queue),
		workers:    make(turns, config.Workers),
		questions:  make(turns, config.Workers),
		background: make(turns, (config.Workers+1)/2),
	}
	m.lifetime, m.shutDown = context.WithCancelCause(context.Background())
	m.goroutines.Go(m.sweep)
	return m
}

// Close stops every run and stores its steps. The next server that is asked for such a session resumes it.
func (m *Manager) Close() {
	m.closing.Lock()
	m.shutDown(errShutdown)
	m.closing.Unlock()
	m.goroutines.Wait()
}

// Engine returns the engine that records the sessions. Put questions to it within [Ask].
func (m *Manager) Engine() *engine.Engine { return m.engine }

// Ping fails if sessions cannot be stored.
func (m *Manager) Ping(ctx context.Context) error { return m.store.Ping(ctx) }

// Usage is how much of its budgets a Manager uses.
type Usage struct {
	Sessions, Bytes int // in memory
	Working, Queued int // runs
}

// Usage returns the present load.
func (m *Manager) Usage() Usage {
	entries, size := m.cache.measure()
	working := len(m.workers)
	return Usage{Sessions: len(entries), Bytes: size, Working: working, Queued: max(0, len(m.places)-working)}
}

// Cancel stops a session's run, on whichever replica it goes on. The steps so far are kept.
func (m *Manager) Cancel(ctx context.Context, owner, id string) error {
	s, err := m.owned(ctx, owner, id)
	if err != nil || s.interrupt(errCancelled) || s.Info().State != Running {
		return err
	}
	return m.store.SetStopping(ctx, id, true)
}

// SetLabel names a session whose run is over. An empty label takes the name away.
func (m *Manager) SetLabel(ctx context.Context, owner, id, label string) error {
	s, err := m.owned(ctx, owner, id)
	if err != nil {
		return err
	}
	version, d := s.stored()
	if d.State == Running {
		return ErrRunning
	}
	d.Label = strings.TrimSpace(label)
	if err := checkLength("label", d.Label, maxName); err != nil {
		return err
	}
	return m.update(ctx, s, version, d, nil, time.Now())
}

// Delete removes a session or a share. Its forks and shares stay.
func (m *Manager) Delete(ctx context.Context, owner, id string) error {
	s, err := m.owned(ctx, owner, id)
	if err != nil {
		return err
	}
	return m.remove(ctx, s)
}

func (m *Manager) remove(ctx context.Context, s *Session) error {
	if _, d := s.stored(); d.OtherSide != "" {
		other, err := m.Get(ctx, d.OtherSide)
		if err == nil {
			err = m.remove(ctx, other)
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	if err := m.store.Delete(ctx, s.id); err != nil {
		return err
	}
	m.cache.drop(s, true)
	s.interrupt(errCancelled)
	return nil
}

func (m *Manager) owned(ctx context.Context, owner, id string) (*Session, error) {
	s, err := m.Get(ctx, id)
	if err == nil && !s.OwnedBy(owner) {
		return nil, ErrForbidden
	}
	return s, err
}

// sweep frees idle sessions and deletes expired ones, until the Manager closes.
func (m *Manager) sweep() {
	ticks := time.Tick(max(min(m.config.Idle/2, m.config.Expiry/2, time.Minute), time.Millisecond))
	for {
		select {
		case <-m.lifetime.Done():
			return
		case now := <-ticks:
			before := m.Usage().Sessions
			if m.cache.trim(now.Add(-m.config.Idle)); before > 0 && m.Usage().Sessions == 0 {
				// A server that has gone idle allocates too little to set off a collection, and pools outlast one.
				runtime.GC()
				debug.FreeOSMemory()
			}
			m.warn("cannot delete expired sessions", m.store.Expire(m.lifetime, now.Add(-m.config.Expiry)))
		}
	}
}

func (m *Manager) warn(message string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		m.config.Log.Warn(message, "error", err)
	}
}
