package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// compiler is the producer that runs the user's own *-opt.
type compiler struct {
	*Engine
	program *external.Compiler
	// byDumps is set for a run that was recorded without the recorder.
	byDumps bool
}

func (c compiler) abilities() Abilities {
	return Abilities{Explain: true, Without: !c.byDumps, Probe: c.byDumps, Repeat: true}
}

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

func (c compiler) request(in Input) external.Request {
	request := external.Request{
		File: in.Name, Source: in.Source, OnDisk: c.config.AllowFiles, Pipeline: in.Pipeline, Flags: in.Flags,
		Without: in.Disabled, PassesOnly: in.PassesOnly, MaxSteps: c.config.MaxSteps, Progress: c.config.Progress,
	}
	for _, library := range slices.Concat(in.Libraries, c.config.Libraries) {
		request.Libraries = append(request.Libraries, external.Library(library))
	}
	if in.ProbeAll || len(in.Probe) > 0 {
		request.Probe = func(pass int) bool { return in.ProbeAll || slices.Contains(in.Probe, pass) }
	}
	return request
}

func (c compiler) otherFlags(ctx context.Context, in Input) []string {
	return c.program.OtherFlags(ctx, c.request(in))
}

// repeatable returns a run with the input that makes the same kinds of step again, which a trace file does not hold.
func (e *Engine) repeatable(run Run) Run {
	own, ok := e.producerOf(run).(compiler)
	if !ok {
		return run
	}
	run.Compiler, run.Probe, run.PassesOnly = own.program.Name(), nil, true
	for step := range run.Trace.Steps(1, run.Trace.Len()) {
		isWhole := step.Kind == snapshots.KindPass || step.Kind == snapshots.KindFailure
		run.PassesOnly = run.PassesOnly && isWhole && !run.Trace.Header().ByIdentity
	}
	run.ProbeAll = !run.PassesOnly
	return run
}

func (c compiler) read(_ context.Context, in Input) (*reading, error) {
	return &reading{producer: c.program.Name(), start: func(b *snapshots.Builder, _ bool) (performer, error) {
		return func(ctx context.Context, _ Action) error { return c.program.Record(ctx, b, c.request(in)) }, nil
	}}, nil
}

// explain tells of each pattern and fold once: of its first attempt after the step, or else of its last before.
func (c compiler) explain(ctx context.Context, run Run, q Question) (Explanation, error) {
	found, err := c.program.Explain(ctx, c.request(run.Input), run.Trace, q.Op)
	type rule struct{ pass, name string }
	var rules []rule
	chosen := map[rule]external.Attempt{}
	isLater := func(a external.Attempt) bool {
		return a.Step > q.Step || a.Step == q.Step && a.Outcome != external.Applied && q.Step < run.Trace.Len()
	}
	for _, a := range found.Attempts {
		r := rule{a.Pass, a.Name}
		before, seen := chosen[r]
		if !seen {
			rules = append(rules, r)
		}
		if !seen || !isLater(before) || a.Outcome == external.Applied && before.Outcome != external.Applied {
			chosen[r] = a
		}
	}
	answer := Explanation{Note: found.Note}
	for _, r := range rules {
		a := chosen[r]
		attempt := pass.Attempt{Pass: a.Pass, Name: a.Name, Summary: run.Trace.Summary(a.Name), Reason: a.Reason}
		if a.Outcome == external.Applied {
			if attempt.Applies = isLater(a); !attempt.Applies {
				attempt.Reason = fmt.Sprintf("it applied at step %d", a.Step)
			}
		}
		answer.Attempts = append(answer.Attempts, attempt)
	}
	return answer, err
}
