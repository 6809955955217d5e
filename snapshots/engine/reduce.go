package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/reduce"
)

// A Goal says what [Engine.Reduce] is to keep. At most one field is set; with none it is the run's failure, or else its
// first step that differs.
type Goal struct {
	// Step keeps that step's failure or difference, or else its rule applying.
	Step int
	// Fires keeps a pattern or fold of this name applying.
	Fires string
	// Accepts keeps the inputs that it is true of. The pipeline then stays as it is.
	Accepts func(ctx context.Context, text string) bool
}

// A Reduction is a smaller input that shows the same fault as a run.
type Reduction struct {
	Input
	Ops   int
	Keeps string // completes "It keeps ..."
}

// Reduce shrinks the input and the pipeline of a run while a fault stays. Improved, if set, hears of each smaller one.
// Once ctx is done it returns the best so far, with the context's error.
func (e *Engine) Reduce(ctx context.Context, run Run, goal Goal, improved func(Reduction)) (Reduction, error) {
	if !e.Abilities(run).Repeat {
		return Reduction{}, Invalid("step",
			"to reduce a trace its passes must run again, and their compiler is not at hand")
	}
	r := e.newReducer(run, goal, improved)
	err := e.shield(func() error { return r.reduce(ctx) })
	return r.best, cmp.Or(context.Cause(ctx), err)
}

func (e *Engine) newReducer(run Run, goal Goal, improved func(Reduction)) *reducer {
	config := e.config
	config.Report, config.Stdout, config.Progress, config.Log, config.KnownDialectsOnly = nil, nil, nil, nil, false
	return &reducer{quiet: New(config), goal: goal, improved: improved, run: e.repeatable(run)}
}

type reducer struct {
	quiet    *Engine // whose runs nobody hears of
	run      Run
	goal     Goal
	fault    fault
	best     Reduction
	improved func(Reduction)
	slowest  time.Duration // of the runs that had the fault
}

func (r *reducer) reduce(ctx context.Context) (err error) {
	if r.fault, err = r.findFault(ctx); err != nil {
		return err
	}
	r.best.Keeps = r.fault.about
	for _, s := range r.starts(ctx) {
		if r.shrinkFrom(ctx, s) {
			r.shortenPipeline(ctx)
			r.polish(ctx)
			return nil
		}
	}
	if r.goal.Accepts != nil {
		return fmt.Errorf("%w: the test does not accept the input", ErrNoFault)
	}
	return fmt.Errorf("%w: once the input is printed and read again, it no longer shows %s", ErrNoFault, r.fault.about)
}

func (r *reducer) findFault(ctx context.Context) (f fault, err error) {
	trace, step := r.run.Trace, r.goal.Step
	switch {
	case r.goal.Accepts != nil:
		return fault{about: "what the test accepts"}, nil
	case r.goal.Fires != "":
		for step := range trace.Steps(1, trace.Len()) {
			if step.Name == r.goal.Fires && step.Kind != snapshots.KindFailure {
				return firing(step), nil
			}
		}
		return f, fmt.Errorf("%w: no step is named %s", ErrNoFault, r.goal.Fires)
	case step == 0:
		step, err = r.quiet.firstFault(ctx, trace)
	default:
		err = CheckStep(trace, step)
	}
	if err == nil && step == 0 {
		err = fmt.Errorf("%w: the passes do not fail, and no step differs", ErrNoFault)
	}
	if err != nil {
		return f, err
	}
	return r.quiet.faultAt(ctx, trace, step)
}

// A start is a snapshot from which some passes may show the fault.
type start struct {
	snapshot  int
	input     Input
	locations bool
}

// starts lists the places to begin at, the nearest to the fault first.
func (r *reducer) starts(ctx context.Context) []start {
	whole := r.run.Input
	whole.Actions = nil
	fromInput := []start{{0, whole, false}, {0, whole, true}}
	if r.goal.Accepts != nil {
		return fromInput
	}
	passes := r.run.Trace.Passes()[:r.fault.step.Pass+1]
	var texts []string
	for _, p := range passes {
		texts = append(texts, p.Text)
	}
	running := func(texts []string) Input {
		in := whole
		in.Pipeline, in.Flags = pass.Join(texts), r.quiet.producerOf(r.run).otherFlags(ctx, whole)
		return in
	}
	last := running(texts[len(texts)-1:])
	near := []start{{r.fault.step.Index - 1, last, false}}
	if first := passes[len(passes)-1].First; first < r.fault.step.Index {
		near = append(near, start{first - 1, last, false})
	}
	if len(texts) > 1 {
		near = append(near, start{0, running(texts), false})
	}
	return append(near, fromInput...)
}

func (r *reducer) shrinkFrom(ctx context.Context, s start) bool {
	if r.quiet.checkSize(r.run.Trace, s.snapshot) != nil {
		return false
	}
	trace, text := r.run.Trace.Generic(), r.run.Source
	if !s.locations || trace.Header().Inferred {
		text = trace.Text(s.snapshot)
	}
	file, err := r.quiet.Parse(ctx, r.run.Name, text)
	if err != nil || ctx.Err() != nil {
		return false
	}
	with := func(text string) Input {
		in := s.input
		in.Source, in.IsModule = text, true
		return in
	}
	options := reduce.Options{
		Keeps:    func(text string) bool { return r.keeps(ctx, with(text)) },
		Improved: func(text string, ops int) { r.take(with(text), ops) },
		// Another compiler's syntax need not be that of the built-in dialects.
		Print: asm.PrintOptions{Generic: s.input.Compiler != "" && r.goal.Accepts == nil, Locations: s.locations},
	}
	if row, found := trace.Locate(s.snapshot, r.fault.step.OpID); found && !s.locations {
		options.Suspect = file.OpAt(row.New)
	}
	return reduce.Shrink(ctx, file, options)
}

func (r *reducer) take(in Input, ops int) {
	r.best.Input, r.best.Ops = in, ops
	if r.improved != nil {
		r.improved(r.best)
	}
}

// keeps reports whether an input shows the fault. An edit can make a pass loop for ever, so one that takes far longer
// than any that showed it is given up.
func (r *reducer) keeps(ctx context.Context, in Input) bool {
	if r.slowest > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 10*time.Second+10*r.slowest)
		defer cancel()
	}
	began := time.Now()
	kept := false
	if r.goal.Accepts != nil {
		kept = r.goal.Accepts(ctx, in.Source) && (in.Compiler == "" || r.printed(ctx, in) != "")
	} else if run, _ := r.quiet.Record(ctx, in); run.Trace != nil {
		kept = r.fault.in(ctx, run) > 0
	}
	if kept {
		r.slowest = max(r.slowest, time.Since(began))
	}
	return kept && ctx.Err() == nil
}

// printed returns an input as its compiler prints it, or "" if that refuses it.
func (r *reducer) printed(ctx context.Context, in Input) string {
	in.Pipeline, in.Flags = "", r.quiet.producerOf(r.run).otherFlags(ctx, in)
	run, err := r.quiet.Record(ctx, in)
	if err != nil {
		return ""
	}
	return run.Trace.Text(0)
}

// offer takes a change to the best input so far, if the fault stays.
func (r *reducer) offer(ctx context.Context, change func(*Input)) bool {
	in := r.best.Input
	change(&in)
	if in.Source == r.best.Source && in.Pipeline == r.best.Pipeline || !r.keeps(ctx, in) {
		return false
	}
	r.take(in, r.best.Ops)
	return true
}

var passOptions = lazy.Regexp(`\{(?:[^{}]|\{[^{}]*\})*\}`)

// shortenPipeline drops the passes that the fault does not need, and then their options.
func (r *reducer) shortenPipeline(ctx context.Context) {
	if r.goal.Accepts != nil {
		return
	}
	stages := pass.Split(r.best.Pipeline)
	for i := len(stages) - 1; i >= 0 && len(stages) > 1; i-- {
		rest := slices.Delete(slices.Clone(stages), i, i+1)
		if r.offer(ctx, func(in *Input) { in.Pipeline = pass.Join(rest) }) {
			stages = rest
		}
	}
	r.offer(ctx, func(in *Input) { in.Pipeline = passOptions().ReplaceAllString(in.Pipeline, "") })
}

// polish gives the result in the compiler's own syntax, and without a module that holds nothing of its own.
func (r *reducer) polish(ctx context.Context) {
	if r.best.Compiler != "" {
		r.offer(ctx, func(in *Input) { in.Source = cmp.Or(r.printed(ctx, *in), in.Source) })
	}
	r.offer(ctx, func(in *Input) { in.Source = reduce.WithoutModule(in.Source) })
}
