// Package engine turns an input into a Trace, and answers questions about one: why an op stayed, what a fork would be,
// whether a step was right. The command line, sessions and lessons all call it, so each question has one answer. It
// knows no database, HTTP or signals.
//
// Start with [New] and [Engine.Record]. producer.go has the three things that can make a Trace.
package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/irexplorer/irexplorer/internal/panics"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

// Config is what an Engine is made from. Only Passes is needed; a limit of 0 takes its default.
type Config struct {
	// Passes are the built-in passes, with their dialects.
	Passes *pass.Registry
	// Compilers may be chosen in their place. Whoever can use one can read and write files.
	Compilers []*external.Compiler
	// Libraries are given to every transform script, after the input's own.
	Libraries []Library

	MaxInput   int // bytes of source text
	MaxNesting int // levels of regions, types and attributes
	MaxSteps   int // steps in a trace

	// AllowFiles lets built-in passes read the files that their options name. A server leaves it off.
	AllowFiles bool
	// KnownDialectsOnly refuses an input with a dialect that mlir-opt does not know either.
	KnownDialectsOnly bool
	// Serial keeps functions from being rewritten side by side. The trace is the same either way.
	Serial bool

	// Report and Stdout, if set, get the remarks and the output of the passes that are recorded.
	Report func(*ir.Diagnostic)
	Stdout io.Writer
	// Progress, if set, hears how far a long recording has come.
	Progress func(done, total int)
	// Log gets each panic that is recovered, with its stack.
	Log *slog.Logger
}

// An Engine holds no state of any run, and is safe for concurrent use.
type Engine struct {
	config Config
}

// New returns an engine.
func New(config Config) *Engine {
	config.MaxInput = cmp.Or(config.MaxInput, asm.DefaultMaxInput)
	config.MaxNesting = cmp.Or(config.MaxNesting, asm.DefaultMaxNesting)
	config.MaxSteps = cmp.Or(config.MaxSteps, record.DefaultMaxSteps)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return &Engine{config}
}

// Config returns what the engine was made from, with the defaults filled in.
func (e *Engine) Config() Config { return e.config }

// Dialects returns the dialects that are built in.
func (e *Engine) Dialects() *ir.Registry { return e.config.Passes.Dialects() }

// Parse reads and verifies a module within the engine's limits. An error is an *[ir.Diagnostic].
func (e *Engine) Parse(ctx context.Context, name, text string) (*asm.File, error) {
	return asm.ParseContents(name, text, e.syntax(ctx, true))
}

func (e *Engine) syntax(ctx context.Context, anyDialect bool) asm.Config {
	return asm.Config{
		Context:           ctx,
		Registry:          e.Dialects(),
		AllowUnregistered: anyDialect,
		MaxInput:          e.config.MaxInput,
		MaxNesting:        e.config.MaxNesting,
	}
}

// shield makes a panic in do an error, and logs it.
func (e *Engine) shield(do func() error) error {
	err := panics.Catch(do)
	if bug, ok := errors.AsType[*panics.Error](err); ok {
		e.config.Log.Error("a pass panicked", "cause", bug.Value, "stack", bug.Stack)
	}
	return err
}
