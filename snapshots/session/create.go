package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

// Validate returns the error that Create would give for an input, without making a session.
func (m *Manager) Validate(ctx context.Context, in engine.Input) error {
	place, err := m.admit()
	if err != nil {
		return err
	}
	defer place.leave()
	if err := checkLengths(in); err != nil {
		return err
	}
	_, err = Ask(ctx, m, func(ctx context.Context) (struct{}, error) { return struct{}{}, m.engine.Validate(ctx, in) })
	return err
}

// Create stores a new session and starts its run. It does not wait for the run.
func (m *Manager) Create(ctx context.Context, owner string, in engine.Input) (*Session, error) {
	if err := m.engine.CheckRulesApply(in); err != nil {
		return nil, err
	}
	return m.create(ctx, newSession(owner, Info{}), in)
}

// create records snapshot 0 of a new session, stores it and starts its run. A first action by hand is done now, so
// that a refusal makes no session.
func (m *Manager) create(ctx context.Context, s *Session, in engine.Input) (*Session, error) {
	place, err := m.admit()
	if err != nil {
		return nil, err
	}
	defer place.leave()
	if err := checkLengths(in); err != nil {
		return nil, err
	}
	r, err := m.begin(ctx, in)
	if err != nil {
		return nil, err
	}
	actions := in.Plan()
	if actions[0].Pattern != "" {
		if err := m.work(ctx, r, actions[:1], func() {}); err != nil {
			return nil, engine.Invalid("apply", "%v", err)
		}
		actions = actions[1:]
	}
	s.details.keep(in)
	s.trace = r.Trace()
	s.details.Name, s.details.Pipeline = s.trace.Header().Name, s.trace.Header().Pipeline
	s.details.Actions, s.details.State = in.Plan(), Running
	hasWork := func(a engine.Action) bool { return strings.TrimSpace(a.Pipeline) != "" }
	if !s.trace.Status().HasInput {
		standIn := snapshots.NewBuilder(s.trace.Header())
		standIn.EndInput(0)
		s.trace = standIn.Trace()
	} else if !slices.ContainsFunc(actions, hasWork) {
		r.Finish(nil)
		s.idle, s.details.State = r, Done
		return s, m.insert(ctx, s)
	}
	if err := m.insert(ctx, s); err != nil {
		return nil, err
	}
	m.launch(s, r, actions, place)
	return s, nil
}

// ReadTrace reads a trace file that has arrived from an untrusted source. Unpacking takes a worker, and a quarter of
// the memory at most.
func (m *Manager) ReadTrace(r io.Reader) (*snapshots.Trace, error) {
	place, err := m.admit()
	if err != nil {
		return nil, err
	}
	defer place.leave()
	m.workers <- struct{}{}
	defer m.workers.giveBack()
	trace, err := snapshots.Read(r, m.config.Memory/4)
	if err != nil && !errors.Is(err, snapshots.ErrTooLarge) {
		return nil, engine.Invalid("trace", "%v", err)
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
	if original.Info().State == Running {
		return nil, ErrRunning
	}
	s, run := newSession(owner, Info{}), original.Run()
	s.details.keep(run.Input)
	return s, m.insertFinished(ctx, s, run.Name, run.Trace)
}

func newSession(owner string, info Info) *Session {
	info.ID, info.Created = NewID(), time.Now().UTC()
	info.Updated = info.Created
	return &Session{
		id: info.ID, owner: owner, root: info.ID, shared: info.Shared, version: 1, details: details{Info: info},
	}
}

func (m *Manager) insertFinished(ctx context.Context, s *Session, name string, trace *snapshots.Trace) error {
	header, d := trace.Header(), &s.details
	d.Name, d.Pipeline, d.State = cmp.Or(name, header.Name, engine.DefaultName), header.Pipeline, Done
	if err := checkLengths(engine.Input{Name: d.Name, Pipeline: d.Pipeline}); err != nil {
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
		return engine.Invalid("source", "%v", m.config.memoryLimit())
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
