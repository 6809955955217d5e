// Package session keeps the engine's runs for a server: who owns them, their queue, their budgets and their storage.
//
// A [Session] is an input, a pipeline and its Trace; a share is a frozen copy of
// one. The store holds the truth and a [Manager]'s memory is a cache of it, so
// any replica can serve any session. Start with manager.go and create.go, then
// change.go for forks and run.go for the life of a run.
package session

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/store"
)

// State tells how far a session's run has come.
type State string

// The states of a session. One that waits in the queue is Running.
const (
	Running State = "running"
	Done    State = "done"
	Failed  State = "failed"
)

// Info describes a session or a share. Its JSON form is both stored and served.
type Info struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Pipeline string   `json:"pipeline"`
	Disabled []string `json:"disabled,omitempty"` // patterns that may not apply
	Compiler string   `json:"compiler,omitempty"` // "" for the built-in passes
	Probe    []int    `json:"probe,omitempty"`    // the passes of that compiler that are opened into patterns

	State  State  `json:"state"`
	Queued bool   `json:"queued"`
	Error  string `json:"error,omitempty"`
	Steps  int    `json:"steps"`

	Parent     string `json:"parent,omitempty"`
	ParentStep int    `json:"parentStep"`
	Origin     string `json:"origin,omitempty"` // how it was forked, in a sentence
	Label      string `json:"label,omitempty"`  // what its owner calls it

	Shared     bool   `json:"shared"`
	Unfinished bool   `json:"unfinished,omitempty"` // it was shared while it ran
	Step       int    `json:"step"`                 // at which a share opens
	View       string `json:"view,omitempty"`       // what else the sender of a share saw

	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
}

// details is what the store keeps of a session beside its trace.
type details struct {
	Info
	// Actions lead from the input to the last step. A trace that was made elsewhere has none.
	Actions   []engine.Action  `json:"actions,omitempty"`
	Libraries []engine.Library `json:"libraries,omitempty"`
	Restarts  int              `json:"restarts,omitempty"`
	KeyDigest string           `json:"keyDigest,omitempty"` // of the key that deletes a share
	// A share of a comparison names the copy of the other run, which is listed nowhere and is deleted with it.
	OtherSide   string `json:"otherSide,omitempty"`
	IsOtherSide bool   `json:"isOtherSide,omitempty"`
}

// keep stores the parts of an input that its trace does not hold.
func (d *details) keep(in engine.Input) {
	d.Disabled, d.Compiler, d.Probe = in.Disabled, in.Compiler, in.Probe
	d.Actions, d.Libraries = in.Actions, in.Libraries
}

func (d details) encode() string {
	data, _ := json.Marshal(d) // Strings, numbers and the present time always encode.
	return string(data)
}

func decodeDetails(r store.Record) (details, error) {
	var d details
	if err := json.Unmarshal([]byte(r.Details), &d); err != nil {
		return d, fmt.Errorf("a stored session is damaged: %w", err)
	}
	return d, nil
}

// A Session is safe for concurrent use. Hold it for one request only: Manager.Get has the newest.
type Session struct {
	id, owner, root string
	shared          bool
	viewed          time.Time // under the cache's lock

	mu      sync.Mutex
	version int64
	details details
	trace   *snapshots.Trace
	checks  *engine.Checks
	idle    *engine.Recording       // ready to be extended; nil during a run, or if it came from the store
	stop    context.CancelCauseFunc // set while this process runs it
}

// Info describes the session as it is now.
func (s *Session) Info() Info {
	s.mu.Lock()
	defer s.mu.Unlock()
	info := s.details.Info
	info.Steps = s.trace.Len()
	return info
}

// Trace returns the steps so far. It always has snapshot 0, which is empty until a log or a compiler gives it.
func (s *Session) Trace() *snapshots.Trace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trace
}

// Run returns the steps so far with what they were made from, to put a question to the engine.
func (s *Session) Run() engine.Run {
	_, d := s.stored()
	run := engine.RunOf(s.Trace())
	run.Name, run.Pipeline = d.Name, d.Pipeline
	run.Disabled, run.Compiler, run.Probe = d.Disabled, d.Compiler, d.Probe
	run.Actions, run.Libraries = d.Actions, d.Libraries
	return run
}

// Checks returns what is known of a session's steps. Add to it within [Manager.Background].
func (m *Manager) Checks(s *Session) *engine.Checks {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checks == nil || s.checks.Trace() != s.trace {
		s.checks = m.engine.Checks(s.trace)
	}
	return s.checks
}

// OwnedBy reports whether owner may change or delete the session. One that a script made has no
// owner and belongs to whoever knows its id; that is not so for a share, whose id is handed around.
func (s *Session) OwnedBy(owner string) bool {
	if s.owner == "" {
		return !s.shared
	}
	return s.owner == owner
}

// takeIdle takes away the recording that is ready to be extended, if there is one.
func (s *Session) takeIdle() (r *engine.Recording) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, s.idle = s.idle, nil
	return r
}

func (s *Session) runsHere() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stop != nil
}

func (s *Session) stored() (int64, details) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.version, s.details
}

const idLength = 26

// NewID returns 130 random bits, in a form fit for a URL or a cookie.
func NewID() string { return strings.ToLower(rand.Text()[:idLength]) }

// IsID reports whether text could have come from [NewID].
func IsID(text string) bool {
	return len(text) == idLength && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

func digest(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}
