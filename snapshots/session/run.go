package session

import (
	"context"
	"errors"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

const (
	progressInterval = 50 * time.Millisecond
	// A run shows in the store at each heartbeat that it is alive. After a lease of silence any
	// replica may take it over; should the first be alive after all, its next write conflicts.
	heartbeat = time.Second
	lease     = 10 * time.Second
	// A run that brings down its server must not bring down every replica in turn.
	maxRestarts = 2
	// Storing the steps so far takes at most one part in this many of a run's time.
	checkpointShare = 10
	saveTimeout     = 30 * time.Second
)

// A run carries out actions on a session in the background, and keeps the store up to date.
type run struct {
	*Manager
	session   *Session
	recording *engine.Recording
	actions   []engine.Action
	place     *place

	savedSteps     int
	lastBeat       time.Time
	nextCheckpoint time.Time
}

// launch starts a run of a session that the store already shows as running.
func (m *Manager) launch(s *Session, r *engine.Recording, actions []engine.Action, place *place) {
	m.closing.RLock()
	defer m.closing.RUnlock()
	if m.lifetime.Err() != nil {
		return // The next server resumes it.
	}
	ctx, stop := context.WithCancelCause(m.lifetime)
	s.mu.Lock()
	s.stop, s.details.Queued = stop, len(m.workers) == cap(m.workers)
	s.mu.Unlock()
	m.cache.put(s)
	job := &run{
		Manager: m, session: s, recording: r, actions: actions, place: place.handOn(),
		savedSteps: s.Trace().Len(), lastBeat: time.Now(),
	}
	m.goroutines.Go(func() {
		defer stop(nil)
		job.finish(job.supervise(ctx))
	})
}

// interrupt stops the session's run, and reports whether this process had one.
func (s *Session) interrupt(cause error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stop != nil {
		s.stop(cause)
	}
	return s.stop != nil
}

func (r *run) supervise(ctx context.Context) error {
	s := r.session
	written, stopWatching := r.store.Watch(s.id)
	defer stopWatching()
	result := make(chan error, 1)
	go func() {
		result <- r.work(ctx, r.recording, r.actions, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.details.Queued = false
		})
	}()
	ticks := time.Tick(progressInterval)
	for {
		select {
		case err := <-result:
			return err
		case <-written:
			r.obeyStore(ctx)
		case <-ticks:
			r.showProgress()
			if largest := r.cache.trim(time.Time{}); largest != nil {
				largest.interrupt(r.config.memoryLimit())
			}
			if time.Since(r.lastBeat) >= heartbeat {
				r.beat(ctx)
				r.obeyStore(ctx)
			}
		}
	}
}

// showProgress shows the run's own trace once it has caught up with what was there: the stored steps of a
// resumed run, or an empty stand-in.
func (r *run) showProgress() {
	s, trace := r.session, r.recording.Trace()
	s.mu.Lock()
	defer s.mu.Unlock()
	if status := trace.Status(); status.HasInput && status.Steps >= s.trace.Len() {
		s.trace = trace
	}
}

// obeyStore stops the run if another replica has cancelled, deleted or taken over its session.
func (r *run) obeyStore(ctx context.Context) {
	record, err := r.store.Get(ctx, r.session.id)
	if errors.Is(err, ErrNotFound) || err == nil && (record.Stopping || record.Version != versionOf(r.session)) {
		r.session.interrupt(errCancelled)
	}
}

func (r *run) beat(ctx context.Context) {
	// A write that is cut off may or may not have happened, which would leave the version unknown.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	r.lastBeat = time.Now()
	trace := r.session.Trace()
	if trace.Len() == r.savedSteps || r.lastBeat.Before(r.nextCheckpoint) {
		r.warn("cannot renew a run's lease", r.store.Touch(ctx, r.session.id, r.lastBeat))
		return
	}
	r.savedSteps = trace.Len()
	version, d := r.session.stored()
	r.warn("cannot store a run's progress", r.update(ctx, r.session, version, d, trace, time.Now()))
	r.nextCheckpoint = r.lastBeat.Add(checkpointShare * time.Since(r.lastBeat))
}

// finish stores the outcome before it shows it, so that what a client has seen done survives a crash.
func (r *run) finish(outcome error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.lifetime), saveTimeout)
	defer cancel()
	s, used := r.session, time.Now()
	version, d := s.stored()
	d.Queued = false
	var failure error
	switch {
	case errors.Is(outcome, errShutdown):
		used, d.Restarts = used.Add(-lease), 0 // The lease ends now, through no fault of the run's.
	case outcome != nil:
		d.State, d.Error, failure = Failed, outcome.Error(), outcome
	default:
		d.State, d.Restarts = Done, 0
		s.mu.Lock()
		s.trace = r.recording.Trace()
		s.mu.Unlock()
	}
	if !errors.As(outcome, new(strandedError)) {
		r.recording.Finish(failure)
	}
	r.showProgress()
	err := r.update(ctx, s, version, d, s.Trace(), used)
	if errors.Is(err, ErrFull) {
		d.State, d.Error, outcome = Failed, "the steps could not be stored, because "+err.Error(), err
		err = r.update(ctx, s, version, d, nil, used)
	}
	r.place.leave()

	extensible := r.engine.Abilities(s.Run()).Extend
	s.mu.Lock()
	s.stop = nil
	if err != nil {
		s.details.State, s.details.Queued, s.details.Error = Failed, false, unsaved(err)
	} else if outcome == nil && extensible {
		s.idle = r.recording
	}
	s.mu.Unlock()
	if errors.Is(err, ErrConflict) {
		r.cache.drop(s, true)
		return
	}
	r.warn("cannot store a finished run", err)
}

// unsaved tells users that a run could not be stored. The database's own words are for the log.
func unsaved(err error) string {
	if errors.Is(err, ErrDiskFull) {
		return "the steps could not be stored, because the server's disk is full"
	}
	return "the steps could not be stored, because the server's database is unavailable"
}

// update stores new details, and the trace unless it is nil, and then shows the details in s.
// It fails with ErrConflict if the session has changed since the given version.
func (m *Manager) update(
	ctx context.Context, s *Session, version int64, d details, trace *snapshots.Trace, used time.Time,
) error {
	var data []byte
	if trace != nil {
		d.Steps = trace.Len()
		var err error
		if data, err = encodeTrace(trace); err != nil {
			return err
		}
	}
	d.Updated = time.Now().UTC()
	record := store.Record{ID: s.id, Version: version, Used: used, Details: d.encode()}
	if err := m.store.Update(ctx, record, data); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	d.Queued = d.Queued && s.details.Queued
	s.version, s.details = version+1, d
	return nil
}

// resume takes over a run whose server has gone. Text holds no worklist, so the run starts again
// from the input; the steps are the same on every run. If that cannot be now, the next Get tries again.
func (m *Manager) resume(ctx context.Context, s *Session, record store.Record) {
	place, err := m.admit()
	if err != nil {
		return
	}
	defer place.leave()
	ctx = context.WithoutCancel(ctx)
	_, d := s.stored()
	var r *engine.Recording
	switch d.Restarts++; {
	case record.Stopping:
		err = errCancelled
	case d.Restarts > maxRestarts:
		err = errors.New("the server stopped each time that it tried this run")
	default:
		r, err = m.begin(ctx, s.Run().Input)
	}
	if err != nil {
		d.State, d.Queued, d.Error = Failed, false, err.Error()
	}
	if m.update(ctx, s, record.Version, d, nil, time.Now()) == nil && r != nil {
		m.launch(s, r, d.Actions, place)
	}
}
