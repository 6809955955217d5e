package lessons

import (
	"bytes"
	"context"
	"io/fs"
	"math"

	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// maxSteps bounds a run. What a student types is run too.
const maxSteps = 10_000

// limited returns an engine with the same passes, and the limits of a lesson.
func limited(e *engine.Engine) *engine.Engine {
	config := e.Config()
	return engine.New(engine.Config{Passes: config.Passes, Log: config.Log, MaxSteps: maxSteps})
}

// NewModule runs passes on a source, or with none reads a log. If a pass fails, it returns the module and the error.
func NewModule(ctx context.Context, e *engine.Engine, name, source, passes string) (*Module, error) {
	return Module{Name: name, Source: source, Pipeline: passes}.recorded(ctx, limited(e))
}

// Input is what to run to see the module.
func (m Module) Input() engine.Input {
	return engine.Input{Name: m.Name + ".mlir", Source: m.Source, Pipeline: m.Pipeline, Rules: m.Rules}
}

func (m Module) recorded(ctx context.Context, e *engine.Engine) (*Module, error) {
	run, err := e.Record(ctx, m.Input())
	if m.Trace = run.Trace; m.Trace == nil {
		return nil, err
	}
	return &m, err
}

// maxStored bounds the bytes of a trace file, unpacked.
const maxStored = 256 << 20

func storedModule(folder fs.FS, name, file string) (*Module, error) {
	data, err := fs.ReadFile(folder, file)
	if err != nil {
		return nil, err
	}
	trace, err := snapshots.Read(bytes.NewReader(data), maxStored)
	return &Module{Name: name, Stored: true, Trace: trace}, err
}

// run applies some passes to a module, with any rules of the student's. With no passes, its only snapshot is the input.
func (e *Exercise) run(ctx context.Context, source, passes, rules string) (*snapshots.Trace, error) {
	run, err := e.engine.Record(ctx, engine.Input{Source: source, Pipeline: passes, Rules: rules, IsModule: true})
	return run.Trace, err
}

// asked returns a trace as a run of the exercise's passes, whichever of them it has been through.
func (e *Exercise) asked(trace *snapshots.Trace) engine.Run {
	return engine.Run{Input: engine.Input{Pipeline: e.Passes}, Trace: trace}
}

// explain offers the op on a line of a snapshot to every rule of the passes. A line with no op has no attempts.
func (e *Exercise) explain(ctx context.Context, trace *snapshots.Trace, step, line int) ([]pass.Attempt, error) {
	op, _ := engine.OpAt(trace, step, line)
	if head, _ := trace.Locate(step, op); op == 0 || head.New != line {
		return nil, nil
	}
	answer, err := e.engine.Explain(ctx, e.asked(trace), engine.Question{Step: step, Op: op, Lines: engine.NoLines})
	return answer.Attempts, err
}

func rowsOf(trace *snapshots.Trace, step int) []snapshots.Row {
	rows, _ := trace.Rows(step, 0, math.MaxInt)
	return rows
}
