package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/infer"
)

// What can be asked of a compiler without the recorder, through its log of actions.

var (
	loggedPass    = lazy.Regexp("Action `pass-execution` running `(.*?)` on ")
	loggedPattern = lazy.Regexp("Action `apply-pattern pattern: (.*?) \\((%.*|\"?\\w+[.\" ].*)\\)`$")
)

// explainFromActions lists the patterns that were tried on ops of the same name and location.
func (j *job) explainFromActions(ctx context.Context, trace *snapshots.Trace, op snapshots.OpID) (Explanation, error) {
	history := trace.History(op)
	if len(history.Changes) == 0 || history.InputLine == 0 {
		return Explanation{Note: "Without the recorder, only ops from the input can be asked about."}, nil
	}
	if err := j.disableInCanonicalizer(ctx); err != nil {
		return Explanation{}, err
	}
	name, _ := infer.OpOn(history.Changes[0].Text)
	run := j.runPasses(ctx, "--log-actions-to=-", "--mlir-print-debuginfo", "-o", "output.mlir")
	if !run.exited {
		return Explanation{}, run.err
	}
	var answer Explanation
	pass, place := "", fmt.Sprintf(`":%d:`, history.InputLine)
	for line := range strings.Lines(run.stdout) {
		if m := loggedPass().FindStringSubmatch(line); m != nil {
			pass = flagOfPass(trace, unqualified(m[1]))
		}
		if !strings.Contains(line, place) {
			continue
		}
		m := loggedPattern().FindStringSubmatch(strings.TrimSpace(line))
		if m == nil {
			continue
		}
		if root, _ := infer.OpOn(m[2]); infer.WithoutDialect(root) == infer.WithoutDialect(name) {
			tried := Attempt{Pass: pass, Name: patternName(m[1]), Kind: snapshots.KindPattern, Outcome: Declined}
			tried.Reason = "it was tried"
			answer.Attempts = append(answer.Attempts, tried)
		}
	}
	answer.Note = "Patterns give their reasons only with the recorder."
	if answer.Attempts == nil {
		answer.Note = "No pattern was tried on it: none has " + name + " as its root, no pass reaches it, " +
			"or a conversion counts it as legal."
	}
	return answer, nil
}

// flagOfPass returns the name by which a trace knows the pass of a C++ class.
func flagOfPass(trace *snapshots.Trace, class string) string {
	for _, p := range trace.Passes() {
		if last := trace.Step(p.Last); last.Name == class || last.Kind == snapshots.KindFailure {
			return p.Name
		}
	}
	return class
}

var canonicalizer = lazy.Regexp(`([(,] *canonicalize)(?:\{([^{}]*)\})?( *[,)])`)

// disableInCanonicalizer turns the request's Without into options of the one pass that can leave out a pattern.
func (j *job) disableInCanonicalizer(ctx context.Context) error {
	if len(j.Without) == 0 {
		return nil
	}
	events, _ := j.profile(ctx)
	var full []string
	for _, name := range j.Without {
		pass, before := "", len(full)
		for _, e := range events {
			pass = cmp.Or(e.pass(), pass)
			pattern := e.pattern()
			base, _, _ := strings.Cut(patternName(pattern), "<")
			if pattern == "" || name != pattern && name != patternName(pattern) && name != base {
				continue
			}
			if pass != "Canonicalizer" {
				return fmt.Errorf("%s cannot leave out %s without the recorder", pass, name)
			}
			if !slices.Contains(full[before:], "{"+pattern+"}") {
				full = append(full, "{"+pattern+"}")
			}
		}
		if len(full) == before {
			return fmt.Errorf("no pattern named %s was tried, and folds cannot be left out without the recorder", name)
		}
	}
	option := "disable-patterns=" + strings.Join(full, ",")
	for i, arg := range j.args {
		switch name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "="); name {
		case "canonicalize":
			j.args[i] = spellFlag(name, strings.TrimSpace(value+" "+option))
		case pipelineFlag:
			j.args[i] = canonicalizer().ReplaceAllString(arg, "$1{$2 "+strings.ReplaceAll(option, "$", "$$")+"}$3")
		}
	}
	events, _ = j.profile(ctx)
	if slices.ContainsFunc(events, func(e event) bool { return slices.Contains(full, "{"+e.pattern()+"}") }) {
		return errors.New("only a canonicalizer that the pipeline names can leave out patterns without the recorder")
	}
	return nil
}
