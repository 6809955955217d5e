package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

// builtInName is the producer in the header of the built-in passes' traces.
const builtInName = "explorer"

// builtIn is the producer that runs the engine's own passes.
type builtIn struct{ *Engine }

func (builtIn) abilities() Abilities {
	return Abilities{Explain: true, Apply: true, Without: true, Extend: true, Repeat: true, Rules: true}
}

func (builtIn) otherFlags(context.Context, Input) []string { return nil }

func (b builtIn) passes(context.Context) ([]PassInfo, error) {
	var infos []PassInfo
	for _, p := range b.config.Passes.All() {
		options := make([]OptionInfo, len(p.Options))
		for i, o := range p.Options {
			options[i] = OptionInfo{Name: o.Name, Default: o.Default, Summary: o.Summary, Choices: o.Choices}
		}
		infos = append(infos, PassInfo{p.Name, p.Summary, options})
	}
	return infos, nil
}

func (b builtIn) read(ctx context.Context, in Input) (*reading, error) {
	b, err := b.withRules(ctx, in.Rules)
	if err != nil {
		return nil, err
	}
	if _, err := b.pipeline(in.Pipeline); err != nil {
		return nil, err
	}
	file, err := asm.ParseText(in.Name, in.Source, b.syntax(ctx, !b.config.KnownDialectsOnly))
	if err != nil {
		return nil, faultIn("source", err)
	}
	options := record.Options{
		MaxSteps: b.config.MaxSteps,
		Disabled: in.Disabled,
		Serial:   b.config.Serial,
		Report:   b.config.Report,
		Stdout:   b.config.Stdout,
	}
	if options.Shared, err = b.shared(ctx, in); err != nil {
		return nil, err
	}
	return &reading{producer: builtInName, start: func(builder *snapshots.Builder, once bool) (performer, error) {
		options.Once = once
		recorder, err := record.NewContext(ctx, file, builder, options)
		return func(ctx context.Context, a Action) error {
			pipeline, err := b.pipeline(a.Pipeline)
			switch {
			case err != nil:
				return err
			case a.Pattern != "":
				return recorder.Apply(ctx, pipeline, a.Line, a.Pattern)
			}
			return recorder.Run(ctx, pipeline)
		}, err
	}}, nil
}

// shared returns what all passes of a run may use.
func (b builtIn) shared(ctx context.Context, in Input) (*pass.Shared, error) {
	shared := &pass.Shared{AllowFiles: b.config.AllowFiles}
	for i, library := range slices.Concat(in.Libraries, b.config.Libraries) {
		file, err := b.Parse(ctx, library.Name, library.Source)
		if err != nil {
			return nil, faultIn(fmt.Sprintf("libraries[%d]", i), err)
		}
		shared.Libraries = append(shared.Libraries, file.Module)
	}
	return shared, nil
}

// pipeline reads some pipelines as one.
func (e *Engine) pipeline(texts ...string) (*pass.Pipeline, error) {
	var whole pass.Pipeline
	for _, text := range texts {
		part, err := e.config.Passes.Parse(text)
		if err != nil {
			return nil, faultIn("pipeline", err)
		}
		whole.Stages = append(whole.Stages, part.Stages...)
	}
	return &whole, nil
}

// JoinPipelines checks some pipelines of built-in passes, and spells one that runs them all.
func (e *Engine) JoinPipelines(texts ...string) (string, error) {
	whole, err := e.pipeline(texts...)
	if err != nil {
		return "", err
	}
	return spell(whole.Stages), nil
}

func spell(stages []*pass.Stage) string {
	texts := make([]string, len(stages))
	for i, stage := range stages {
		texts[i] = stage.String()
	}
	return pass.Join(texts)
}

// stagesToAsk returns the passes whose rules concern a snapshot: all of the run's, with the one that takes the next
// step first. A run with no pass is asked about canonicalize.
func (b builtIn) stagesToAsk(run Run, step int) ([]*pass.Stage, error) {
	var texts []string
	for _, action := range run.Plan() {
		texts = append(texts, action.Pipeline)
	}
	pipeline, err := b.pipeline(texts...)
	if err == nil && len(pipeline.Stages) == 0 {
		pipeline, err = b.pipeline("canonicalize")
	}
	if err != nil {
		return nil, err
	}
	next, _ := passAfter(run.Trace, step)
	return withFirst(pipeline.Stages, func(s *pass.Stage) bool { return s.String() == next.Text }), nil
}

// withFirst returns the stages without repeats, and with the preferred ones in front.
func withFirst(stages []*pass.Stage, preferred func(*pass.Stage) bool) []*pass.Stage {
	var first, rest []*pass.Stage
	seen := map[string]bool{}
	for _, stage := range stages {
		switch {
		case seen[stage.String()]:
		case preferred(stage):
			first = append(first, stage)
		default:
			rest = append(rest, stage)
		}
		seen[stage.String()] = true
	}
	return append(first, rest...)
}

// passAfter returns the pass that takes the step after the given one.
func passAfter(trace *snapshots.Trace, step int) (snapshots.Pass, bool) {
	for _, p := range trace.Passes() {
		if p.First <= step+1 && step+1 <= p.Last {
			return p, true
		}
	}
	return snapshots.Pass{}, false
}
