package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

// builtin is the engine of the built-in passes.
type builtin struct {
	registry *pass.Registry
	config   Config
}

func newEngine(config Config) engine { return builtin{passes.Registry(), config} }

func (e builtin) spell(text string) (string, error) {
	pipeline, err := e.registry.Parse(text)
	if err != nil {
		return "", inputError("pipeline", err)
	}
	stages := make([]string, len(pipeline.Stages))
	for i, stage := range pipeline.Stages {
		stages[i] = stage.String()
	}
	return strings.Join(stages, ","), nil
}

func (c Config) parse(name, source string) (*asm.File, error) {
	return asm.Parse(name, []byte(source), asm.Config{Registry: passes.Registry().Dialects(), AllowUnregistered: true, MaxInput: c.MaxInput, MaxNesting: c.MaxDepth})
}

func (e builtin) parse(in Input) (func(*snapshots.Builder) recorder, error) {
	file, err := e.config.parse(in.Name, in.Source)
	if err != nil {
		return nil, inputError("source", err)
	}
	// On a small machine a run leaves one core to the pages that show it.
	options := record.Options{MaxSteps: e.config.MaxSteps, Disabled: in.Disabled, Shared: &pass.Shared{}, Serial: parallel.Cores() <= 2}
	for i, library := range slices.Concat(in.Libraries, e.config.Libraries) {
		parsed, err := e.config.parse(library.Name, library.Source)
		if err != nil {
			return nil, inputError(fmt.Sprintf("libraries[%d]", i), err)
		}
		options.Shared.Libraries = append(options.Shared.Libraries, parsed.Module)
	}
	return func(b *snapshots.Builder) recorder {
		return builtinRecorder{e.registry, record.New(file, b, options), in.Name}
	}, nil
}

func inputError(field string, err error) error {
	d, ok := errors.AsType[*ir.Diagnostic](err)
	if !ok {
		return invalid(field, "%v", err)
	}
	fault := &InputError{Field: field, Line: d.Line, Column: d.Column, Message: d.Message}
	for _, note := range d.Notes {
		fault.Message += "\nnote: " + note.Message
	}
	return fault
}

type builtinRecorder struct {
	registry *pass.Registry
	recorder *record.Recorder
	name     string // of the input
}

func (r builtinRecorder) perform(ctx context.Context, a action) error {
	pipeline, err := r.registry.Parse(a.Pipeline)
	if err != nil {
		return err
	}
	if a.Pattern != "" {
		return r.recorder.Apply(ctx, pipeline, a.Line, a.Pattern)
	}
	err = r.recorder.Run(ctx, pipeline)
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok && (d.File == "" || d.File == r.name) {
		return &snapshots.Failure{Message: err.Error(), Line: d.Line, Column: d.Column}
	}
	return err
}
