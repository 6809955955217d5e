package lessons

import (
	"context"
	"errors"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots/check"
)

// setRule takes the text to start from out of the solution. Where the solution brings the module is the goal.
func (e *Exercise) setRule(ctx context.Context) error {
	var found bool
	e.subject, e.Subject = e.Source, rowsOf(e.start, 0)
	if e.Source, e.Solution, found = strings.Cut(e.Solution, solutionMark); !found {
		return errors.New(
			"a rule exercise has a module, the rule to start from and the solution, parted by lines '// -----'")
	}
	trace, err := e.run(ctx, e.subject, e.Passes, e.Solution)
	if err != nil {
		return errors.New("the solution does not run: " + messageOf(err))
	}
	e.Goal = rowsOf(trace, trace.Len())
	if e.goal, err = e.normalForm(ctx, trace); err != nil {
		return err
	}
	return e.checkAnswers(ctx)
}

func (e *Exercise) judgeRules(ctx context.Context, answer Answer) (Verdict, error) {
	v := Verdict{Answer: answer}
	verdicts, err := e.engine.CheckRules(ctx, answer.Text)
	if err != nil {
		return v.unreadable(err), nil
	}
	var findings []string
	for _, found := range verdicts {
		finding := found.Name + " is " + found.Sentence + "."
		if found.Kind != check.Same {
			v.Evidence = evidence(found.Verdict, "before:", "after:")
			return v.wrong("%s", finding), nil
		}
		findings = append(findings, finding)
	}
	trace, err := e.run(ctx, e.subject, e.Passes, answer.Text)
	if err != nil {
		return v.wrong("The run stopped: %s", messageOf(err)), nil
	}
	reached, err := e.normalForm(ctx, trace)
	if err == nil && reached != e.goal {
		v.Evidence = strings.Split(strings.TrimSpace(trace.Text(trace.Len())), "\n")
		return v.wrong("%s But this is what the module becomes, and not the goal.", strings.Join(findings, " ")), nil
	}
	return v.right("%s The module reaches the goal.", strings.Join(findings, " ")), err
}
