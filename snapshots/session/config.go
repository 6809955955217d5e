package session

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"time"

	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// Config holds a Manager's limits. A zero field takes its value from [DefaultConfig].
type Config struct {
	Memory  int           // bytes for all sessions and their work together; see [Manager.BoundMemory]
	Workers int           // runs at once
	Queue   int           // runs that may wait for a worker
	RunTime time.Duration // for one run, once it has a worker
	Idle    time.Duration // after which a session that nobody views leaves memory
	Expiry  time.Duration // after which an unshared session that nobody views is deleted
	Log     *slog.Logger
}

// DefaultConfig returns the default limits.
func DefaultConfig() Config { return Config{}.withDefaults() }

func (c Config) withDefaults() Config {
	return Config{
		Memory:  cmp.Or(c.Memory, min(4<<30, math.MaxInt)),
		Workers: cmp.Or(c.Workers, max(2, parallel.Cores())),
		Queue:   cmp.Or(c.Queue, 32),
		RunTime: cmp.Or(c.RunTime, time.Minute),
		Idle:    cmp.Or(c.Idle, 10*time.Minute),
		Expiry:  cmp.Or(c.Expiry, 30*24*time.Hour),
		Log:     cmp.Or(c.Log, slog.New(slog.DiscardHandler)),
	}
}

// Limits on the small things that are stored with a session.
const (
	maxName      = 1 << 10
	maxPipeline  = 64 << 10
	maxLibraries = 1 << 20
	maxView      = 2 << 10
	maxProbes    = 1000
	maxRecent    = 50
)

func checkLengths(in engine.Input) error {
	if len(in.Probe) > maxProbes {
		return engine.Invalid("probe", "at most %d passes can be probed", maxProbes)
	}
	libraries, _ := json.Marshal(in.Libraries) // as they are stored; strings always encode
	return cmp.Or(
		checkLength("libraries", string(libraries), maxLibraries),
		checkLength("rules", in.Rules, maxLibraries),
		checkLength("name", in.Name, maxName),
		checkLength("disabled", strings.Join(in.Disabled, ","), maxPipeline),
		checkLength("pipeline", in.Pipeline, maxPipeline),
	)
}

func checkLength(field, text string, limit int) error {
	if len(text) > limit {
		return engine.Invalid(field, "the %s is longer than the limit of %d bytes", field, limit)
	}
	return nil
}

func (c Config) memoryLimit() error {
	return LimitError(fmt.Sprintf("that needs more than the limit of %d MiB of memory (--memory)", c.Memory>>20))
}

func (c Config) timeLimit() error {
	return LimitError(fmt.Sprintf("that took longer than the limit of %v (--run-time)", c.RunTime))
}
