package lessons

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
)

func (e *Exercise) checkEdit(ctx context.Context) error {
	if len(e.want) == 0 && e.original == "" {
		return errors.New(`an edit exercise needs want="RULE %value", or same, or both`)
	}
	if _, err := e.run(ctx, e.Solution, "", ""); err != nil {
		return err
	}
	return e.checkAnswers(ctx)
}

func (e *Exercise) judgeEdit(ctx context.Context, answer Answer) (Verdict, error) {
	v := Verdict{Answer: answer}
	trace, err := e.run(ctx, answer.Text, e.Passes, "")
	if err != nil {
		return v.unreadable(err), nil
	}
	for _, name := range e.without {
		if _, found := findOp(trace, 0, name); found {
			return v.wrong("This exercise is to be solved without %s.", name), nil
		}
	}
	var findings []string
	for _, want := range e.want {
		step, err := findStep(trace, want)
		if err != nil {
			return e.whyNot(ctx, v, trace, want)
		}
		finding := "The pass takes the step " + trace.Step(step).Name
		if len(want) > 1 {
			finding += " for " + want[len(want)-1]
		}
		findings = append(findings, finding+".")
	}
	if e.original != "" {
		if v, err = e.compare(ctx, v, trace.Text(0)); err != nil || v.Wrong {
			return v, err
		}
		findings = append(findings, v.Sentence)
	}
	return v.right("%s", strings.Join(findings, " ")), nil
}

// whyNot asks the rules about the op that the wanted step was to change, as the passes have left it.
func (e *Exercise) whyNot(ctx context.Context, v Verdict, trace *snapshots.Trace, want []string) (Verdict, error) {
	name := want[len(want)-1]
	if len(want) == 1 {
		return v.wrong("The pass ran, but took no step %s.", name), nil
	}
	if _, ok := findOp(trace, 0, name); !ok {
		return v.wrong("The exercise looks for an op %s, and your text has none.", name), nil
	}
	v = v.wrong("The pass ran, but took no step %s for %s.", want[0], name)
	row, _ := findOp(trace, trace.Len(), name)
	attempts, err := e.explain(ctx, trace, trace.Len(), row.New)
	v.Refusals = slices.DeleteFunc(attempts, func(a pass.Attempt) bool { return a.Applies })
	if i := slices.IndexFunc(v.Refusals, func(a pass.Attempt) bool { return a.Name == want[0] }); i >= 0 {
		v.Refusals = v.Refusals[i : i+1]
	} else if len(v.Refusals) == 0 {
		v.Sentence += " The pass has no rule for it where it stands."
	}
	return v, err
}
