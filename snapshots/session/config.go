package session

import (
	"cmp"
	"log/slog"
	"math"
	"time"

	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

// Config holds a Manager's limits. A zero field takes its value from [DefaultConfig].
type Config struct {
	MaxInput int           // bytes of source text, or of a trace file
	MaxDepth int           // levels of nesting
	MaxSteps int           // steps in a session
	Memory   int           // bytes for all sessions together, by estimate
	Workers  int           // runs at once
	Queue    int           // runs that may wait for a worker
	RunTime  time.Duration // for one run, once it has a worker
	Idle     time.Duration // after which a session that nobody views leaves memory
	Expiry   time.Duration // after which an unshared session that nobody views is deleted

	// Libraries are given to every transform script, after its session's own.
	Libraries []Library
	// Compilers may be chosen in place of the built-in passes. Whoever can use one can read and write files.
	Compilers []*external.Compiler
	Log       *slog.Logger
}

// DefaultConfig returns the default limits.
func DefaultConfig() Config {
	return Config{
		MaxInput: asm.DefaultMaxInput,
		MaxDepth: asm.DefaultMaxNesting,
		MaxSteps: record.DefaultMaxSteps,
		Memory:   min(4<<30, math.MaxInt),
		Workers:  max(2, parallel.Cores()),
		Queue:    32,
		RunTime:  time.Minute,
		Idle:     10 * time.Minute,
		Expiry:   30 * 24 * time.Hour,
		Log:      slog.New(slog.DiscardHandler),
	}
}

func (c Config) withDefaults() Config {
	d := DefaultConfig()
	return Config{
		MaxInput: cmp.Or(c.MaxInput, d.MaxInput),
		MaxDepth: cmp.Or(c.MaxDepth, d.MaxDepth),
		MaxSteps: cmp.Or(c.MaxSteps, d.MaxSteps),
		Memory:   cmp.Or(c.Memory, d.Memory),
		Workers:  cmp.Or(c.Workers, d.Workers),
		Queue:    cmp.Or(c.Queue, d.Queue),
		RunTime:  cmp.Or(c.RunTime, d.RunTime),
		Idle:     cmp.Or(c.Idle, d.Idle),
		Expiry:   cmp.Or(c.Expiry, d.Expiry),

		Libraries: c.Libraries,
		Compilers: c.Compilers,
		Log:       cmp.Or(c.Log, d.Log),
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
