package lessons

import (
	"context"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// compare runs the exercise's original and the student's module on the same inputs, as the two ends of one step.
func (e *Exercise) compare(ctx context.Context, v Verdict, edited string) (Verdict, error) {
	const before, after = "// -----// IR Dump Before Edit (edit) //----- //\n", "\n// -----// IR Dump After Edit (edit) //----- //\n"
	run, err := e.engine.Record(ctx, engine.Input{Source: before + e.original + after + edited})
	if err != nil {
		return v.wrong("It cannot be compared with the original: %v", err), nil
	}
	found, err := check.New(run.Trace, e.engine.Dialects(), check.Options{}).Step(ctx, run.Trace.Len())
	switch {
	case found.Kind == check.Differs:
		v.Evidence = []string{
			"input:    " + strings.Join(found.Input, ", "),
			"original: " + strings.Join(found.Before, ", "),
			"yours:    " + strings.Join(found.After, ", "),
		}
		return v.wrong("It does not do the same as the original: %s.", found.Reason), err
	case found.Kind != check.Same:
		return v.wrong("It cannot be compared with the original: %s", found.Reason), err
	case found.Inputs == 0 && edited != e.original:
		return v.wrong("It cannot be compared with the original: keep the function's name and types."), err
	}
	v.Sentence = "It does the same as the original on every input tried."
	return v, err
}
