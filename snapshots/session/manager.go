package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

// A Manager holds the sessions of one server. It is safe for concurrent use.
//
// An owner is an unguessable name for one browser, or "" for a script.
type Manager struct {
	config Config
	store  *store.Store
	engine engine
	cache  *cache
	loads  singleflight.Group

	tickets  chan struct{} // one for each run that is being prepared, waits or works
	workers  chan struct{} // one for each run that works
	askers   chan struct{} // one for each question about a snapshot that is being answered
	checkers chan struct{} // one for each request that checks steps

	lifetime context.Context
	shutDown context.CancelCauseFunc
	closing  sync.RWMutex // keeps a run from being added to tasks once Close waits for it
	tasks    sync.WaitGroup
}

// NewManager starts a Manager. Close it before the store.
func NewManager(st *store.Store, config Config) *Manager {
	config = config.withDefaults()
	m := &Manager{
		config:   config,
		store:    st,
		engine:   newEngine(config),
		cache:    &cache{budget: config.Memory, sessions: map[string]*Session{}},
		tickets:  make(chan struct{}, config.Workers+config.Queue),
		workers:  make(chan struct{}, config.Workers),
		askers:   make(chan struct{}, config.Workers),
		checkers: make(chan struct{}, (config.Workers+1)/2),
	}
	m.lifetime, m.shutDown = context.WithCancelCause(context.Background())
	m.tasks.Go(m.sweep)
	return m
}

// Close stops every run and stores its steps. The next server that is asked for such a session resumes it.
func (m *Manager) Close() {
	m.closing.Lock()
	m.shutDown(errShutdown)
	m.closing.Unlock()
	m.tasks.Wait()
}

// Config returns the limits in force.
func (m *Manager) Config() Config { return m.config }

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
	return Usage{Sessions: len(entries), Bytes: size, Working: working, Queued: max(0, len(m.tickets)-working)}
}

// Input is what a session begins with.
type Input struct {
	Name     string   `json:"name"`
	Source   string   `json:"source"` // a module or a log
	Pipeline string   `json:"pipeline"`
	Disabled []string `json:"disabled"` // patterns that may not apply
	Compiler string   `json:"compiler"` // "" for the built-in passes
	Probe    []int    `json:"probe"`    // the passes of that compiler, counted from 0, to open into patterns

	Libraries []Library `json:"libraries"`
}

// A Library is a module of transform sequences, which the input's script may include or start from.
type Library struct {
	Name   string `json:"name"`
	Source string `json:"source"`
}

const defaultName = "input.mlir"

// Check returns the error that Create would give for an input, without making a session.
func (m *Manager) Check(in Input) error {
	release, err := m.admit()
	if err != nil {
		return err
	}
	defer release()
	_, err = m.parse(in)
	return err
}

// Create stores a new session and starts its run. It does not wait for the run.
func (m *Manager) Create(ctx context.Context, owner string, in Input) (*Session, error) {
	return m.create(ctx, newSession(owner, Info{}), in, nil)
}

// ReadTrace reads a trace file from an untrusted source. Unpacking takes a worker, and a quarter of the
// memory at most.
func (m *Manager) ReadTrace(r io.Reader) (*snapshots.Trace, error) {
	data, err := io.ReadAll(r) // A slow sender must not hold that place.
	if err != nil {
		return nil, err
	}
	release, err := m.admit()
	if err != nil {
		return nil, err
	}
	defer release()
	m.workers <- struct{}{}
	defer func() { <-m.workers }()
	trace, err := snapshots.Read(bytes.NewReader(data), m.config.Memory/4)
	if err != nil && !errors.Is(err, snapshots.ErrTooLarge) {
		return nil, invalid("trace", "%v", err)
	}
	return trace, err
}

// Adopt makes a session of a finished trace.
func (m *Manager) Adopt(ctx context.Context, owner, name string, trace *snapshots.Trace) (*Session, error) {
	s := newSession(owner, Info{})
	return s, m.insertFinished(ctx, s, name, trace)
}

// Copy makes a session of the owner's with the very steps of a share or another finished session.
func (m *Manager) Copy(ctx context.Context, owner string, original *Session) (*Session, error) {
	_, d := original.stored()
	if d.State == Running {
		return nil, ErrRunning
	}
	s := newSession(owner, Info{Disabled: d.Disabled, Compiler: d.Compiler, Probe: d.Probe})
	s.details.Actions, s.details.Libraries = d.Actions, d.Libraries
	return s, m.insertFinished(ctx, s, d.Name, original.Trace())
}

func newSession(owner string, info Info) *Session {
	info.ID, info.Created = NewID(), time.Now().UTC()
	info.Updated = info.Created
	return &Session{id: info.ID, owner: owner, root: info.ID, shared: info.Shared, version: 1, details: details{Info: info}}
}

func (m *Manager) insertFinished(ctx context.Context, s *Session, name string, trace *snapshots.Trace) error {
	header, d := trace.Header(), &s.details
	d.Name, d.Pipeline, d.State = cmp.Or(name, header.Name, defaultName), header.Pipeline, Done
	if err := cmp.Or(checkLength("name", d.Name, maxName), checkLength("pipeline", d.Pipeline, maxPipeline)); err != nil {
		return err
	}
	if failure := trace.Status().Failure; failure != nil {
		d.State, d.Error = Failed, failure.Message
	}
	s.trace = trace
	return m.insert(ctx, s)
}

// insert stores a session that nobody else has seen yet.
func (m *Manager) insert(ctx context.Context, s *Session) error {
	if s.trace.Size() > m.config.Memory {
		return invalid("source", "%v", m.memoryLimit())
	}
	s.details.Steps = s.trace.Len()
	data, err := encodeTrace(s.trace)
	if err != nil {
		return err
	}
	record := store.Record{
		ID: s.id, Owner: s.owner, Root: s.root, Shared: s.shared, Version: s.version,
		Created: s.details.Created, Used: time.Now(), Details: s.details.encode(),
	}
	if err := m.store.Insert(ctx, record, data); err != nil {
		return err
	}
	m.cache.put(s)
	return nil
}

func encodeTrace(trace *snapshots.Trace) ([]byte, error) {
	var data bytes.Buffer
	err := trace.Write(&data)
	return data.Bytes(), err
}

// Get returns a session or a share. If the server that ran it has gone, this one takes the run over.
func (m *Manager) Get(ctx context.Context, id string) (*Session, error) {
	if !IsID(id) {
		return nil, ErrNotFound
	}
	s := m.cache.get(id)
	if s != nil && s.runsHere() {
		return s, nil
	}
	record, err := m.store.Get(ctx, id)
	switch {
	case errors.Is(err, ErrUnavailable) && s != nil:
		return s, nil // What is in memory can still be read and downloaded.
	case err != nil:
		return nil, err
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
	infos := make([]Info, len(records))
	for i, record := range records {
		d, err := decodeDetails(record)
		if err != nil {
			return nil, err
		}
		infos[i] = d.Info
	}
	return infos, nil
}

// Cancel stops a session's run, on whichever replica it goes on. The steps so far are kept.
func (m *Manager) Cancel(ctx context.Context, owner, id string) error {
	s, err := m.owned(ctx, owner, id)
	if err != nil || s.interrupt(errCancelled) || s.Info().State != Running {
		return err
	}
	return m.store.SetStopping(ctx, id, true)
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
	if err := m.store.Delete(ctx, s.id); err != nil {
		return err
	}
	m.cache.drop(s)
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
	ticker := time.NewTicker(max(min(m.config.Idle/2, m.config.Expiry/2, time.Minute), time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case <-m.lifetime.Done():
			return
		case now := <-ticker.C:
			before := m.Usage().Sessions
			if m.cache.trim(now.Add(-m.config.Idle)); before > 0 && m.Usage().Sessions == 0 {
				debug.FreeOSMemory() // A server that has gone idle allocates too little to set off a collection.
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
