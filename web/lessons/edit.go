package lessons

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
)

// checkEdit makes sure that the solution is a right answer, and that the untouched text is not.
func (e *Exercise) checkEdit(ctx context.Context) error {
	if len(e.want) == 0 && e.original == "" {
		return errors.New(`an edit exercise needs want="RULE %value", or same, or both`)
	}
	if _, err := e.unchanged(ctx, e.Solution); err != nil {
		return err
	}
	solved, err := e.judgeEdit(ctx, Answer{Text: e.Solution})
	if err != nil {
		return err
	}
	if !solved.Right {
		return fmt.Errorf("the solution is judged wrong: %s", solved.Sentence)
	}
	untouched, err := e.judgeEdit(ctx, Answer{Text: e.Source})
	if untouched.Right {
		return errors.New("the exercise is solved before any edit")
	}
	return err
}

func (e *Exercise) judgeEdit(ctx context.Context, answer Answer) (Verdict, error) {
	v := Verdict{Answer: answer}
	trace, err := e.run(ctx, answer.Text)
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok && d.Line > 0 {
		v.Line = d.Line
		return v.wrong("Line %d: %s", d.Line, d.Message), nil
	} else if err != nil {
		return v.wrong("The run stopped: %s", messageOf(err)), nil
	}

	var findings []string
	if len(e.want) > 0 {
		step, err := findStep(trace, e.want)
		if err != nil {
			return e.whyNot(ctx, v, trace)
		}
		findings = append(findings, fmt.Sprintf("The pass takes the step %s for %s.", trace.Step(step).Name, e.want[len(e.want)-1]))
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
func (e *Exercise) whyNot(ctx context.Context, v Verdict, trace *snapshots.Trace) (Verdict, error) {
	name := e.want[len(e.want)-1]
	if _, ok := findOp(trace, 0, name); !ok {
		return v.wrong("The exercise looks for an op %s, and your text has none.", name), nil
	}
	v = v.wrong("The pass ran, but took no step %s for %s.", e.want[0], name)
	row, _ := findOp(trace, trace.Len(), name)
	attempts, err := e.explain(ctx, trace, trace.Len(), row.New)
	v.Refusals = slices.DeleteFunc(attempts, func(a pass.Attempt) bool { return a.Applies })
	if i := slices.IndexFunc(v.Refusals, func(a pass.Attempt) bool { return a.Name == e.want[0] }); i >= 0 {
		v.Refusals = v.Refusals[i : i+1]
	} else if len(v.Refusals) == 0 {
		v.Sentence += " The pass has no rule for it where it stands."
	}
	return v, err
}
