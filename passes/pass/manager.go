package pass

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// Env is what a running pass may use.
type Env struct {
	Rewriter *rewrite.Rewriter
	// Report takes remarks and warnings.
	Report func(*ir.Diagnostic)
	// Stdout takes what a pass prints.
	Stdout io.Writer
	// Shared is the same for all passes of a run.
	Shared *Shared
}

// Shared is what outlives one pass. A pass that is Local may only read it.
type Shared struct {
	// AllowFiles lets passes read the files that their options name. A server leaves it off.
	AllowFiles bool
	// Libraries are modules of transform sequences: given by the caller, or loaded by an earlier pass.
	Libraries []*ir.Op
}

// An Observer watches a pipeline run.
type Observer interface {
	// StageBegan announces a pass and the ops that it runs on. If sideBySide, their listeners are used at once.
	StageBegan(stage *Stage, units []*ir.Op, sideBySide bool)
	// UnitBegan returns the listener for the run on units[i], or nil, and a function to call when that run is over.
	UnitBegan(i int) (l rewrite.Listener, done func() error)
	// StageEnded follows the pass and its verification, with the error of either.
	StageEnded(stage *Stage, err error)
}

// Config says how to run a pipeline. The zero value runs it unobserved and unverified.
type Config struct {
	Observer Observer
	// Verify, if set, has the module verified with these dialects after each pass.
	Verify *ir.Registry
	// Serial keeps functions from running side by side.
	Serial bool
	// Disabled names rules that must not apply.
	Disabled []string
	// Report and Stdout get the passes' remarks and output, in the order of the functions. Either may be nil.
	Report func(*ir.Diagnostic)
	Stdout io.Writer
	Shared *Shared
}

// Run applies each pass to the whole module before the next starts.
func (p *Pipeline) Run(ctx context.Context, module *ir.Op, config Config) error {
	if config.Shared == nil {
		config.Shared = &Shared{}
	}
	for _, stage := range p.Stages {
		err := stage.run(ctx, module, &config)
		if err == nil && config.Verify != nil {
			err = ir.Verify(module, config.Verify)
		}
		if config.Observer != nil {
			config.Observer.StageEnded(stage, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Targets returns the ops within root, or root itself, that the stage runs on.
func (s *Stage) Targets(root *ir.Op) []*ir.Op {
	targets := []*ir.Op{root}
	for _, name := range s.Path {
		targets = slices.DeleteFunc(children(targets), func(op *ir.Op) bool { return !isNamed(op, name) })
	}
	return lists.Filter(targets, s.Pass.runsOn)
}

// isNamed reports whether a name in a pipeline's nesting stands for op.
func isNamed(op *ir.Op, name string) bool {
	return op.Name() == name || name == anyOp && op.Has(ir.IsolatedFromAbove)
}

func children(ops []*ir.Op) []*ir.Op {
	var all []*ir.Op
	for _, op := range ops {
		for _, r := range op.Regions() {
			for b := range r.Blocks() {
				all = slices.AppendSeq(all, b.Ops())
			}
		}
	}
	return all
}

// functionsOf returns what a local pass can run on in place of op. It reports false unless those ops share no value.
func functionsOf(op *ir.Op) ([]*ir.Op, bool) {
	if op.Name() != moduleOp {
		return []*ir.Op{op}, op.Has(ir.IsolatedFromAbove)
	}
	var functions []*ir.Op
	for _, child := range children([]*ir.Op{op}) {
		holdsOps := len(child.Regions()) > 0
		switch {
		case child.NumResults()+child.NumOperands() > 0, holdsOps && !child.Has(ir.IsolatedFromAbove),
			child.Name() == moduleOp, ir.IsTriviallyDead(child):
			return []*ir.Op{op}, false
		case holdsOps:
			functions = append(functions, child)
		}
	}
	return functions, true
}

// unitOutput holds what a pass said about one unit until the units before it have been heard.
type unitOutput struct {
	diagnostics []*ir.Diagnostic
	stdout      bytes.Buffer
}

func (s *Stage) run(ctx context.Context, module *ir.Op, config *Config) error {
	var units []*ir.Op
	sideBySide := s.Instance.Local && !config.Serial
	for _, target := range s.Targets(module) {
		functions, independent := []*ir.Op{target}, false
		if s.Instance.Local {
			functions, independent = functionsOf(target)
		}
		units, sideBySide = append(units, functions...), sideBySide && independent
	}
	sideBySide = sideBySide && len(units) > 1
	if config.Observer != nil {
		config.Observer.StageBegan(s, units, sideBySide)
	}
	run := s.Instance.Run
	if s.Instance.Prepare != nil {
		run = s.Instance.Prepare(module)
	}
	outputs := make([]unitOutput, len(units))
	runUnit := func(i int) error { return config.runUnit(ctx, run, i, units[i], &outputs[i]) }
	var err error
	if sideBySide {
		err = parallel.Each(len(units), runUnit)
	} else {
		for i := 0; err == nil && i < len(units); i++ {
			err = runUnit(i)
		}
	}
	for i := range outputs {
		if failure := outputs[i].flush(config); failure != nil {
			return errors.Join(err, failure)
		}
	}
	return err
}

func (config *Config) runUnit(
	ctx context.Context, run func(*Env, *ir.Op) error, i int, op *ir.Op, out *unitOutput,
) (err error) {
	// A Rewriter looks at ctx only as a step begins, so passes that change nothing would never notice its end.
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	rw := rewrite.New(ctx, rewrite.Options{Disabled: config.Disabled})
	if config.Observer != nil {
		listener, done := config.Observer.UnitBegan(i)
		if listener != nil {
			rw.Listen(listener)
		}
		defer func() { err = cmp.Or(err, done()) }()
	}
	report := func(d *ir.Diagnostic) { out.diagnostics = append(out.diagnostics, d) }
	env := &Env{Rewriter: rw, Report: report, Stdout: &out.stdout, Shared: config.Shared}
	return rw.Run(func() error { return run(env, op) })
}

func (o *unitOutput) flush(config *Config) error {
	for _, d := range o.diagnostics {
		if config.Report != nil {
			config.Report(d)
		}
	}
	if config.Stdout == nil || o.stdout.Len() == 0 {
		return nil
	}
	_, err := o.stdout.WriteTo(config.Stdout)
	return err
}
