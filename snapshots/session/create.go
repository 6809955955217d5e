package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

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
