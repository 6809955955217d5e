// Package record turns what a rewriter tells its listener into a Trace, at a cost that follows the change and not the
// size of the module.
//
// Every op and block has a shadow that owns its lines in a linked list of the current text (document.go). Events
// mark ops; when a step ends, only those are printed again and put in place (layout.go), and new values get names that
// they keep (names.go). Functions are recorded side by side into logs, which are played into the Trace in order
// (joiner.go). Start with [Recorder].
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/irexplorer/irexplorer/internal/panics"
	"github.com/irexplorer/irexplorer/internal/work"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
)

// DefaultMaxSteps is the limit on a trace's steps unless [Options] give another.
const DefaultMaxSteps = 5_000_000

// Options configure a [Recorder].
type Options struct {
	MaxSteps int
	// Disabled names patterns, folds and other rules that must not apply.
	Disabled []string
	// Serial keeps functions from being rewritten side by side. The trace is the same either way.
	Serial bool
	// Once promises that there is no second run, so that what is kept for a function can go when the last pass leaves
	// it.
	Once bool
	// Report, Stdout and Shared are as in [pass.Config].
	Report func(*ir.Diagnostic)
	Stdout io.Writer
	Shared *pass.Shared
}

// A Recorder owns a module, and writes every change that passes make to it. It is for one goroutine at a time.
type Recorder struct {
	file    *asm.File
	options Options
	printer *asm.LinePrinter
	seed    maphash.Seed
	joiner  joiner
	spare   sync.Pool // of *listener
	// sharesNames is set if some namespace spans several functions, which then cannot be named side by side.
	sharesNames atomic.Bool
	// ctx is that of the recording in progress, for the listeners.
	ctx context.Context
	// failure ended a run, perhaps in the middle of a step.
	failure error
	spent   bool
}

// New names the module's values and writes it as snapshot 0.
func New(file *asm.File, b *snapshots.Builder, options Options) *Recorder {
	r, _ := NewContext(context.Background(), file, b, options) // Only the context's end is an error.
	return r
}

// NewContext is [New], but gives up once ctx is done.
func NewContext(ctx context.Context, file *asm.File, b *snapshots.Builder, options Options) (*Recorder, error) {
	if options.Shared == nil {
		options.Shared = &pass.Shared{}
	}
	r := &Recorder{file: file, options: options, seed: maphash.MakeSeed(), ctx: ctx}
	r.joiner.builder, r.joiner.maxSteps = b, cmp.Or(options.MaxSteps, DefaultMaxSteps)
	return r, work.Run(func() error {
		r.recordInput()
		return nil
	})
}

// Run records a pipeline; a later call goes on from its result. The caller finishes the Builder.
//
// A pass that fails, panics or leaves invalid IR ends the trace with a step of kind failure. After any error the steps
// so far stand, but the Recorder is spent. An error with a place in the input wraps an *[ir.Diagnostic].
func (r *Recorder) Run(ctx context.Context, pipeline *pass.Pipeline) (err error) {
	if r.failure != nil {
		return fmt.Errorf("an earlier pass did not finish: %w", r.failure)
	}
	if r.spent {
		return errors.New("this recorder was made for one run")
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = panics.Of(cause)
		}
		if r.failure = r.file.Locate(err); err != nil && ctx.Err() == nil && !errors.As(err, new(limitError)) {
			r.recordFailure(err)
		}
	}()
	o := &observer{Recorder: r, stagesLeft: len(pipeline.Stages)}
	r.spent, r.ctx = r.options.Once, ctx
	config := pass.Config{
		Observer: o, Verify: r.file.Registry, Serial: r.options.Serial || r.sharesNames.Load(),
		Disabled: r.options.Disabled, Report: r.report, Stdout: r.options.Stdout, Shared: r.options.Shared,
	}
	return work.Run(func() error { return pipeline.Run(ctx, r.file.Module, config) })
}

func (r *Recorder) report(d *ir.Diagnostic) {
	if _ = r.file.Locate(d); d.Severity == ir.Warning {
		r.joiner.builder.Warn(d.Message)
	}
	if r.options.Report != nil {
		r.options.Report(d)
	}
}

func (r *Recorder) recordFailure(err error) {
	lines := []string{err.Error()}
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		for _, note := range d.Notes {
			lines = append(lines, note.Error())
		}
	}
	r.joiner.builder.EndStep(snapshots.Step{
		Kind: snapshots.KindFailure, Name: "failed", Ops: r.joiner.ops,
		Notes: []snapshots.Note{{Kind: snapshots.NoteDiagnostics, Data: strings.Join(lines, "\n")}},
	})
}

// Apply records one rule of a pipeline's passes, applied by hand to the op that starts on a line of the input.
func (r *Recorder) Apply(ctx context.Context, pipeline *pass.Pipeline, line int, name string) error {
	op := r.file.OpAt(line)
	if op == nil {
		return fmt.Errorf("no op starts on line %d", line)
	}
	for _, stage := range pipeline.Stages {
		rules := stage.RulesFor(op)
		i := slices.IndexFunc(rules, func(rule *rewrite.Pattern) bool { return rule.Name == name })
		if i < 0 {
			continue
		}
		byHand := *stage
		byHand.Path, byHand.Pass = nil, &pass.Pass{Name: stage.Pass.Name}
		byHand.Instance = &pass.Instance{Run: func(env *pass.Env, _ *ir.Op) error {
			inCycle := rules[i].Root != nil && new(rewrite.Cycles).Behind(op)
			if inCycle || !env.Rewriter.Try(rules[i], op).OK() {
				return fmt.Errorf("%s does not apply to the op on line %d", name, line)
			}
			return nil
		}}
		return r.Run(ctx, &pass.Pipeline{Stages: []*pass.Stage{&byHand}})
	}
	return fmt.Errorf("no pass of the pipeline has a rule %s for the op on line %d", name, line)
}

// listener returns a listener for the op at a position among those that a pass runs on.
func (r *Recorder) listener(index int, root *ir.Op) *listener {
	l, ok := r.spare.Get().(*listener)
	if !ok {
		l = &listener{joiner: &r.joiner}
		l.printer, l.file, l.seed = r.printer.Fork(), r.file.Name, r.seed
	}
	l.meter = work.NewMeter(r.ctx)
	l.index, l.root, l.function, l.functionName, l.cause = index, root, nil, "", 0
	return l
}

// release hands a listener's steps to the joiner, and keeps its buffers for the next.
func (r *Recorder) release(l *listener) error {
	err := r.joiner.finish(l.index, &l.log)
	if len(l.open) == 0 {
		r.spare.Put(l)
	}
	return err
}

// observer connects a Recorder to the pass manager.
type observer struct {
	*Recorder
	stage      *pass.Stage
	units      []*ir.Op
	sideBySide bool
	stagesLeft int // after this one
}

func (o *observer) StageBegan(stage *pass.Stage, units []*ir.Op, sideBySide bool) {
	o.stage, o.units, o.sideBySide = stage, units, sideBySide
	o.stagesLeft--
	o.joiner.restart(len(units) == 1 && !o.options.Serial)
	o.joiner.builder.BeginPass(stage.Pass.Name, stage.String())
}

func (o *observer) UnitBegan(i int) (rewrite.Listener, func() error) {
	l := o.listener(i, o.units[i])
	l.pass, l.alone = o.stage.Pass.Name, !o.sideBySide
	return l, func() error {
		if len(l.open) == 0 && l.pending() {
			l.flushUnnamed()
		}
		if o.options.Once && o.stagesLeft == 0 && o.sideBySide {
			l.forget(l.root)
		}
		return o.release(l)
	}
}

func (o *observer) StageEnded(*pass.Stage, error) {}
