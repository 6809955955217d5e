package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/irexplorer/irexplorer/internal/markdown"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/internal/littest"
)

// fewOps is the size up to which a module is exported as its author wrote it.
const fewOps = 20

// reducedAt returns the run of a reduced input, and its step that stands for the given one. It returns what it was
// given if that is small already, or cannot be reduced. Under a deadline, reducing has half of the time, and then the
// best so far serves.
func (e *Engine) reducedAt(ctx context.Context, run Run, step int) (Run, int, error) {
	if step < 1 || step > run.Trace.Len() || run.Trace.Step(0).Ops <= fewOps || !e.Abilities(run).Repeat {
		return run, step, nil
	}
	r := e.newReducer(run, Goal{Step: step}, nil)
	reducing := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		reducing, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	err := e.shield(func() error { return r.reduce(reducing) })
	if ctx.Err() != nil || errors.Is(err, ErrNoFault) || reducing.Err() != nil && r.best.Source == "" {
		return run, step, ctx.Err()
	}
	if err != nil {
		return run, step, err
	}
	small, err := r.quiet.Record(ctx, r.best.Input)
	if small.Trace == nil {
		return run, step, err
	}
	if found := r.fault.in(ctx, small); found > 0 {
		return small, found, nil
	}
	return run, step, ctx.Err()
}

// Test returns a step as a test for lit and FileCheck, on an input that is reduced to what the step needs.
func (e *Engine) Test(ctx context.Context, run Run, step int) (test string, err error) {
	if run, step, err = e.reducedAt(ctx, run, step); err != nil {
		return "", err
	}
	if run.Rules != "" {
		return "", Invalid("step", "this run has rules of your own, which mlir-opt could not take: share it instead")
	}
	if err := e.checkSizesAround(run.Trace, step); err != nil {
		return "", err
	}
	err = e.shield(func() error {
		test, err = littest.Of(ctx, e.config.Passes, run.Trace, step)
		return err
	})
	if err != nil && ctx.Err() == nil {
		err = Invalid("step", "%v", err)
	}
	return test, err
}

// Report returns a step as Markdown for a bug tracker. Step 0 stands for the run's failure, or else its first step that
// differs.
func (e *Engine) Report(ctx context.Context, run Run, step int) (report string, err error) {
	if step == 0 {
		if step, err = e.firstFault(ctx, run.Trace); err != nil {
			return "", err
		}
	}
	if step < 1 || step > run.Trace.Len() {
		return "", Invalid("step", "the passes do not fail, and no step differs: name the step to report")
	}
	whole := run
	if run, step, err = e.reducedAt(ctx, run, step); err != nil {
		return "", err
	}
	if err := e.checkSizesAround(run.Trace, step); err != nil {
		return "", err
	}
	verdict, err := e.checker(run.Trace).Step(ctx, step)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	section := func(title, body string) { fmt.Fprintf(&text, "\n**%s**\n\n%s", title, body) }
	block := func(language, lines string) string { return markdown.Block(language, lines, "and more") }
	trace, s := run.Trace, run.Trace.Step(step)
	fmt.Fprintf(&text, "### %s %s\n", describeStep(s, markdown.Code), headline(s, verdict))
	section("Versions", e.versions(ctx, whole))

	title, input := "Input", trace.Header().Source
	isAllOfIt := trace.Header().Producer != "" && run.Plan()[0].Pattern == ""
	if run.Trace != whole.Trace {
		title = fmt.Sprintf("Input, reduced from %d ops", whole.Trace.Step(0).Ops-1)
	} else if !isAllOfIt || trace.Step(0).Ops > fewOps {
		p := trace.Passes()[s.Pass]
		title, input = "Input, as it stood before the pass", littest.InputFor(trace, p.First-1, s)
		run.Pipeline, run.Flags = pass.Join([]string{p.Text}), e.producerOf(run).otherFlags(ctx, run.Input)
	}
	section("Command", block("sh", e.command(run.Input, cmp.Or(trace.Header().Producer, "mlir-opt"), "input.mlir")))
	section(title, block("mlir", input))
	if run.Rules != "" {
		section("Rules", block("mlir", run.Rules))
	}
	if diff := trace.Unified(step-1, step, 3); diff != "" {
		section(fmt.Sprintf("Step %d", step), strings.TrimLeft(trace.Summary(s.Name)+"\n\n", "\n")+block("diff", diff))
	}
	if failure := trace.Status().Failure; s.Kind == snapshots.KindFailure && failure != nil {
		section("What it says", block("", failure.Message))
	} else if verdict.Kind == check.Differs {
		section("An input that shows it", block("", witness(verdict)))
	}
	return text.String(), nil
}

// checkSizesAround checks the snapshots that the export of a step may write out.
func (e *Engine) checkSizesAround(trace *snapshots.Trace, step int) error {
	if step < 1 || step > trace.Len() {
		return nil
	}
	p := trace.Passes()[trace.Step(step).Pass]
	return cmp.Or(e.checkSize(trace, p.First-1), e.checkSize(trace, step-1), e.checkSize(trace, p.Last))
}

func headline(step snapshots.Step, verdict check.Verdict) string {
	switch {
	case step.Kind == snapshots.KindFailure:
		return "fails"
	case verdict.Kind == check.Differs:
		return "changes what the program does"
	}
	return "applies"
}

func witness(v check.Verdict) string {
	lines := func(lines []string) string { return strings.Join(lines, "\n          ") }
	return fmt.Sprintf("function: %s\ninput:    %s\nbefore:   %s\nafter:    %s\nso %s",
		v.Function, lines(v.Input), lines(v.Before), lines(v.After), v.Reason)
}

func (e *Engine) versions(ctx context.Context, run Run) string {
	versions := "- IR Explorer " + markdown.Code(Version()) + "\n"
	if own, ok := e.producerOf(run).(compiler); ok {
		versions += "- " + markdown.Code(own.program.Name()) + ": " + markdown.Code(own.program.Version(ctx)) + "\n"
	} else if name := run.Trace.Header().Producer; name != builtInName && name != "" {
		versions += "- " + markdown.Code(name) + "\n"
	}
	return versions
}
