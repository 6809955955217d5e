package lessons

import (
	"context"
	"regexp"
	"strings"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

// maxSteps bounds a run. What a student types is run too.
const maxSteps = 10_000

// NewModule runs passes on a source, or with none reads a log. If a pass fails, it returns the module and the error.
func NewModule(ctx context.Context, name, source, passList string) (*Module, error) {
	pipeline, err := passes.Registry().Parse(passList)
	if err != nil {
		return nil, err
	}
	m := &Module{Name: name, Source: source, Pipeline: passList}
	if external.IsLog(source) && passList == "" {
		m.Trace, err = importLog(ctx, source)
	} else if m.Trace, err = run(ctx, source, pipeline); m.Trace == nil {
		return nil, err
	}
	return m, err
}

func parse(source string) (*asm.File, error) {
	return asm.Parse("lesson.mlir", []byte(source), asm.Config{Registry: passes.Registry().Dialects(), AllowUnregistered: true})
}

// recordWith returns a nil Trace only if the source does not parse.
func recordWith(source string, work func(*record.Recorder) error) (*snapshots.Trace, error) {
	file, err := parse(source)
	if err != nil {
		return nil, err
	}
	b := snapshots.NewBuilder(snapshots.Header{Source: source})
	err = work(record.New(file, b, record.Options{MaxSteps: maxSteps}))
	b.Finish(err)
	return b.Trace(), err
}

func run(ctx context.Context, source string, pipeline *pass.Pipeline) (*snapshots.Trace, error) {
	return recordWith(source, func(r *record.Recorder) error { return r.Run(ctx, pipeline) })
}

// unchanged returns a Trace with the source as its only snapshot.
func unchanged(source string) (*snapshots.Trace, error) {
	return recordWith(source, func(*record.Recorder) error { return nil })
}

func importLog(ctx context.Context, log string) (*snapshots.Trace, error) {
	b := snapshots.NewBuilder(snapshots.Header{Source: log})
	err := external.Import(ctx, b, strings.NewReader(log))
	b.Finish(err)
	return b.Trace(), err
}

// explain offers the op on a line to every rule of a pipeline. A line on which no op starts has no attempts.
func explain(ctx context.Context, pipeline *pass.Pipeline, source string, line int) ([]pass.Attempt, error) {
	file, err := parse(source)
	if err != nil || file.OpAt(line) == nil {
		return nil, err
	}
	attempts, err := pipeline.Explain(ctx, file.OpAt(line))
	// The numbers would be those of a snapshot, which the student does not see.
	lineNumber := regexp.MustCompile(` on line \d+`)
	for i := range attempts {
		attempts[i].Reason = lineNumber.ReplaceAllString(attempts[i].Reason, "")
	}
	return attempts, err
}

func rowsOf(trace *snapshots.Trace, step int) []snapshots.Row {
	_, total := trace.Rows(step, 0, 0)
	rows, _ := trace.Rows(step, 0, total)
	return rows
}
