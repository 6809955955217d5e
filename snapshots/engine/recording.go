package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// Record makes the whole Trace of an input. If the input is refused, the Run has no Trace. If a pass fails, the Run
// has the steps so far, and the error is returned too.
func (e *Engine) Record(ctx context.Context, in Input) (Run, error) {
	r, err := e.begin(ctx, in, len(in.Plan()) == 1)
	if err != nil {
		return Run{}, err
	}
	err = r.Perform(ctx, in.Plan())
	if err != nil && !r.Trace().Status().HasInput {
		return Run{}, err
	}
	r.Finish(err)
	return Run{r.input, r.Trace()}, err
}

// A Recording is a Trace being written, to which actions can be added. It is for one goroutine at a time.
type Recording struct {
	engine  *Engine
	input   Input
	builder *snapshots.Builder
	perform performer
}

// Validate returns the *[InputError] of [Engine.Begin] or [Engine.CheckRulesApply], or nil.
func (e *Engine) Validate(ctx context.Context, in Input) error {
	_, err := e.read(ctx, &in)
	return cmp.Or(err, e.CheckRulesApply(in))
}

// Begin reads an input. The built-in passes write snapshot 0 at once; other producers, with their first action.
func (e *Engine) Begin(ctx context.Context, in Input) (*Recording, error) {
	return e.begin(ctx, in, false)
}

func (e *Engine) begin(ctx context.Context, in Input, once bool) (*Recording, error) {
	read, err := e.read(ctx, &in)
	if err != nil {
		return nil, err
	}
	header := snapshots.Header{Name: in.Name, Source: in.Source, Rules: in.Rules, Producer: read.producer}
	if read.producer != "" {
		header.Pipeline = cmp.Or(in.Pipeline, external.JoinFlags(in.Flags))
	}
	builder := snapshots.NewBuilder(header)
	perform, err := read.start(builder, once)
	if err != nil {
		return nil, err
	}
	return &Recording{engine: e, input: in, builder: builder, perform: perform}, nil
}

// read completes an input, and has its producer check it.
func (e *Engine) read(ctx context.Context, in *Input) (*reading, error) {
	in.Name = cmp.Or(in.Name, DefaultName)
	if in.Bytecode != nil {
		in.Source, in.Bytecode = string(in.Bytecode), nil
	}
	var err error
	if in.Source, err = asm.Decode(in.Source, e.config.MaxInput); err != nil {
		return nil, faultIn("source", err)
	}
	p, err := e.producerFor(*in)
	if err != nil {
		return nil, err
	}
	if len(in.Disabled) > 0 && !p.abilities().Without {
		return nil, cannotChoosePatterns("disabled")
	}
	if !isBlank(in.Rules) && !p.abilities().Rules {
		return nil, Invalid("rules",
			"rules work only with the built-in passes: another compiler would have to be rebuilt")
	}
	return p.read(ctx, *in)
}

func cannotChoosePatterns(field string) error {
	return Invalid(field, "the patterns of another compiler cannot be chosen from this trace")
}

// Trace returns the steps so far.
func (r *Recording) Trace() *snapshots.Trace { return r.builder.Trace() }

// Perform carries out actions until one fails. A panic in a pass costs this recording, and not the process.
func (r *Recording) Perform(ctx context.Context, actions []Action) error {
	for _, a := range actions {
		r.Reopen(r.Trace().Header().Pipeline)
		if err := r.engine.shield(func() error { return r.perform(ctx, a) }); err != nil {
			r.perform = func(context.Context, Action) error { return err } // The module can go.
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	return nil
}

// Reopen lets a finished Trace grow again. The pipeline is the whole of it, with the passes still to come.
func (r *Recording) Reopen(pipeline string) { r.builder.Reopen(pipeline) }

// Finish ends the Trace, as a failure if err is not nil.
func (r *Recording) Finish(err error) {
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok && (d.File == "" || d.File == r.input.Name) {
		err = &snapshots.Failure{Message: err.Error(), Line: d.Line, Column: d.Column}
	}
	r.builder.Finish(err)
}
