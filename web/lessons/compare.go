package lessons

import (
	"context"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// compare runs the exercise's original and the student's module on the same inputs.
func (e *Exercise) compare(ctx context.Context, v Verdict, edited string) (Verdict, error) {
	var modules [2]*ir.Op
	for i, text := range [...]string{e.original, edited} {
		file, err := e.engine.Parse(ctx, "exercise", text)
		if err != nil {
			return v.wrong("It cannot be compared with the original: %v", err), nil
		}
		modules[i] = file.Module
	}
	found, err := check.Compare(ctx, modules[0], modules[1], check.Options{})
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
