package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// A fault is what a reduction must keep.
type fault struct {
	// about completes "It keeps ...".
	about string
	// step is where the run that the fault was found in shows it.
	step snapshots.Step
	// in returns the step at which another run shows the very same fault, or 0.
	in func(context.Context, Run) int
}

// ErrNoFault reports that a run shows nothing that could be kept.
var ErrNoFault = errors.New("there is nothing to keep")

// faultAt returns what is remarkable about a step: that it fails, that it differs, or else just that it happens.
func (e *Engine) faultAt(ctx context.Context, trace *snapshots.Trace, n int) (fault, error) {
	step := trace.Step(n)
	if step.Kind == snapshots.KindFailure {
		return failing(trace), nil
	}
	verdict, err := e.checker(trace).Step(ctx, n)
	if verdict.Kind == check.Differs {
		return e.differing(step), err
	}
	return firing(step), err
}

// firstFault returns the step at which a run fails, or else its first that differs, or 0.
func (e *Engine) firstFault(ctx context.Context, trace *snapshots.Trace) (step int, err error) {
	if trace.Step(trace.Len()).Kind == snapshots.KindFailure {
		return trace.Len(), nil
	}
	found := errors.New("found")
	err = e.checker(trace).All(ctx, func(n int, verdict check.Verdict) error {
		if verdict.Kind != check.Differs {
			return nil
		}
		step = n
		return found
	})
	if step > 0 {
		return step, nil
	}
	return 0, err
}

func (e *Engine) checker(trace *snapshots.Trace) *check.Checker {
	return check.New(trace, e.Dialects(), check.Options{})
}

func sameRule(a, b snapshots.Step) bool {
	return a.PassName == b.PassName && a.Kind == b.Kind && a.Name == b.Name && (a.Op == b.Op ||
		a.Kind == snapshots.KindPass)
}

func firing(step snapshots.Step) fault {
	return fault{"a step " + step.Name, step, func(_ context.Context, run Run) int {
		for other := range run.Trace.Steps(1, run.Trace.Len()) {
			if sameRule(step, other) && other.Changed == step.Changed {
				return other.Index
			}
		}
		return 0
	}}
}

func (e *Engine) differing(step snapshots.Step) fault {
	return fault{"a step " + step.Name + " that differs", step, func(ctx context.Context, run Run) int {
		checker := e.checker(run.Trace)
		for other := range run.Trace.Steps(1, run.Trace.Len()) {
			if !sameRule(step, other) {
				continue
			}
			if verdict, _ := checker.Step(ctx, other.Index); verdict.Kind == check.Differs {
				return other.Index
			}
		}
		return 0
	}}
}

func failing(trace *snapshots.Trace) fault {
	step, gist := trace.Step(trace.Len()), gistOfFailure(trace)
	return fault{"the failure in " + step.PassName + ": " + gist, step, func(_ context.Context, run Run) int {
		if last := run.Trace.Step(run.Trace.Len()); sameRule(step, last) && gistOfFailure(run.Trace) == gist {
			return last.Index
		}
		return 0
	}}
}

var (
	statedCause = lazy.Regexp(`(?m)(?:\berror: |LLVM ERROR: |Assertion |UNREACHABLE ).*`)
	stackFrame  = lazy.Regexp(`(?m)^ *#\d+ +0x[[:xdigit:]]+ (.*)`)
	// The frames above these are those of the handler that prints the stack.
	handlerFrame = lazy.Regexp(`llvm::sys::|SignalHandler|libLLVM|libc\.so|libpthread|libsystem_|(?i)explorer`)
	// What changes as the input shrinks: names of values and blocks, and places.
	incidental = lazy.Regexp(
		`[%^][\w$.#-]+|loc\([^)]*\)|\S+:\d+:\d+:?| in @\S+|\(line \d+\)|\bline \d+|0x[[:xdigit:]]{9,}`)
)

// gistOfFailure returns what tells one failure from another: the first error or broken assertion, or else the
// function that crashed, or else the first line.
func gistOfFailure(trace *snapshots.Trace) string {
	failure := trace.Status().Failure
	if failure == nil {
		return ""
	}
	gist := statedCause().FindString(failure.Message)
	for _, frame := range stackFrame().FindAllStringSubmatch(failure.Message, -1) {
		if gist == "" && !handlerFrame().MatchString(frame[1]) {
			function, _, _ := strings.Cut(frame[1][1:], "(")
			gist = "a crash in " + frame[1][:1] + function
		}
	}
	if gist == "" {
		gist, _, _ = strings.Cut(failure.Message, "\n")
	}
	return strings.TrimPrefix(incidental().ReplaceAllString(gist, "_"), "error: ")
}
