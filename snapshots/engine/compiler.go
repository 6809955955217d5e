package engine

import (
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// compiler is the producer that runs the user's own *-opt.
type compiler struct {
	*Engine
	program *external.Compiler
}

func (compiler) abilities() Abilities { return Abilities{Probe: true} }

func (c compiler) passes(ctx context.Context) ([]PassInfo, error) {
	found, err := c.program.Passes(ctx)
	infos := make([]PassInfo, len(found))
	for i, p := range found {
		infos[i] = PassInfo{Name: p.Name, Summary: p.Summary, Options: make([]OptionInfo, len(p.Options))}
		for j, o := range p.Options {
			infos[i].Options[j] = OptionInfo{Name: o.Name, Summary: o.Summary, Choices: o.Choices}
		}
	}
	return infos, err
}

func (c compiler) read(in Input) (*reading, error) {
	request := external.Request{Source: in.Source, Pipeline: in.Pipeline, Flags: in.Flags, Progress: c.config.Progress}
	if in.ProbeAll || len(in.Probe) > 0 {
		request.Probe = func(pass int) bool { return in.ProbeAll || slices.Contains(in.Probe, pass) }
	}
	return &reading{producer: c.program.Name(), start: func(b *snapshots.Builder, _ bool) performer {
		return func(ctx context.Context, _ Action) error { return c.program.Record(ctx, b, request) }
	}}, nil
}

func (c compiler) explain(context.Context, Run, Question) (Explanation, error) {
	return Explanation{Note: c.program.Name() + " does not tell which patterns it tried."}, nil
}
