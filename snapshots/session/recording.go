package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

// An engine checks an input, and returns the way to start recording it. Its errors are *InputError.
type engine interface {
	// spell checks a pipeline, and writes it as a list that a comma can join to another.
	spell(pipeline string) (string, error)
	parse(in Input) (start func(*snapshots.Builder) recorder, err error)
}

// A recorder holds a module and writes the steps of each action on it.
type recorder interface {
	perform(ctx context.Context, a action) error
}

// A recording is a recorder with the trace that it writes. It is for one goroutine at a time.
type recording struct {
	recorder recorder
	builder  *snapshots.Builder
}

func (m *Manager) parse(in Input) (func(*snapshots.Builder) recorder, error) {
	in.Name = cmp.Or(in.Name, defaultName)
	libraries, _ := json.Marshal(in.Libraries) // as they are stored; strings always encode
	err := cmp.Or(
		checkLength("libraries", string(libraries), maxLibraries),
		checkLength("name", in.Name, maxName),
		checkLength("source", in.Source, m.config.MaxInput),
		checkLength("disabled", strings.Join(in.Disabled, ","), maxPipeline),
		checkLength("pipeline", in.Pipeline, maxPipeline),
	)
	switch {
	case err != nil:
		return nil, err
	case len(in.Probe) > maxProbes:
		return nil, invalid("probe", "at most %d passes can be probed", maxProbes)
	case in.isLog():
		return importLog(in.Source), nil
	case in.Compiler != "" && len(in.Disabled) > 0:
		return nil, errOutsidePatterns("disabled")
	case in.Compiler != "":
		c, err := m.Compiler(in.Compiler)
		return runCompiler(c, in), err
	}
	if _, err := m.engine.spell(in.Pipeline); err != nil {
		return nil, err
	}
	return m.engine.parse(in)
}

func errOutsidePatterns(field string) error {
	return invalid(field, "the patterns of another compiler cannot be chosen from here")
}

// joinPipelines returns one pipeline that runs the passes of two.
func (m *Manager) joinPipelines(first, second string) (string, error) {
	if err := checkLength("pipeline", first+second, maxPipeline); err != nil {
		return "", err
	}
	second, err := m.engine.spell(second)
	if err != nil {
		return "", err
	}
	if first, err = m.engine.spell(first); err != nil || first == "" {
		return second, err
	}
	return first + "," + second, nil
}

func (r *recording) isOutside() bool {
	_, outside := r.recorder.(outsideRecorder)
	return outside
}

// firstView returns a trace that can be shown and stored before the run has begun.
func (r *recording) firstView() *snapshots.Trace {
	if !r.isOutside() {
		return r.builder.Trace()
	}
	empty := snapshots.NewBuilder(r.builder.Trace().Header())
	empty.EndInput(0)
	return empty.Trace()
}

// begin parses an input and records snapshot 0.
func (m *Manager) begin(in Input) (*recording, error) {
	start, err := m.parse(in)
	if err != nil {
		return nil, err
	}
	header := snapshots.Header{Name: in.Name, Source: in.Source, Pipeline: in.Pipeline, Producer: cmp.Or(in.Compiler, "explorer")}
	if in.isLog() {
		header.Pipeline, header.Producer = "", ""
	}
	builder := snapshots.NewBuilder(header)
	return &recording{recorder: start(builder), builder: builder}, nil
}

// beginAgain is begin for the input of an existing session.
func (m *Manager) beginAgain(s *Session) (*recording, error) {
	info := s.Info()
	return m.begin(Input{Name: info.Name, Source: s.Source(), Pipeline: info.Pipeline, Disabled: info.Disabled, Compiler: info.Compiler, Probe: info.Probe, Libraries: s.Libraries()})
}

// perform carries out actions until one fails. A panic costs this session, not the server.
func (m *Manager) perform(ctx context.Context, r *recording, actions []action) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			m.config.Log.Error("a run panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	pipeline := r.builder.Trace().Header().Pipeline
	for _, a := range actions {
		r.builder.Reopen(pipeline)
		if err := r.recorder.perform(ctx, a); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	return nil
}

// work waits for a worker, and then performs the actions within the time limit.
func (m *Manager) work(ctx context.Context, r *recording, actions []action, started func()) error {
	select {
	case m.workers <- struct{}{}:
		defer func() { <-m.workers }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	started()
	limit := fmt.Errorf("the run took longer than the limit of %v (--run-time)", m.config.RunTime)
	ctx, cancel := context.WithTimeoutCause(ctx, m.config.RunTime, limit)
	defer cancel()
	return m.perform(ctx, r, actions)
}

// admit takes a place in the queue, or refuses at once. It covers parsing too, which can be dear.
func (m *Manager) admit() (release func(), err error) {
	select {
	case m.tickets <- struct{}{}:
		return func() { <-m.tickets }, nil
	default:
		return nil, ErrBusy
	}
}

func (m *Manager) memoryLimit() error {
	return fmt.Errorf("the sessions need more than the limit of %d MiB of memory (--memory)", m.config.Memory>>20)
}
