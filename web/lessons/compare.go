package lessons

import (
	"context"
	"fmt"
	"maps"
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
	if !maps.Equal(signatures(modules[0]), signatures(modules[1])) {
		return v.wrong("Keep the functions' names and types."), nil
	}
	found, err := check.Compare(ctx, modules[0], modules[1], check.Options{})
	switch found.Kind {
	case check.Differs:
		v.Evidence = evidence(found, "wanted:", "yours:")
		return v.wrong("It does not do what it should: %s.", found.Reason), err
	case check.NotChecked:
		return v.wrong("It cannot be compared with the original: %s", found.Reason), err
	}
	v.Sentence = "It does what it should on every input tried."
	return v, err
}

// signatures returns the type of each function that has a body.
func signatures(module *ir.Op) map[string]ir.Attr {
	types := map[string]ir.Attr{}
	for op := range module.PreOrder() {
		if t := op.Attr("function_type"); t != nil && op.Body() != nil {
			types[op.SymbolName()] = t
		}
	}
	return types
}

// evidence lays out the input on which two sides differ, and what each gives.
func evidence(found check.Verdict, before, after string) []string {
	if found.Kind != check.Differs {
		return nil
	}
	line := func(label string, values []string) string {
		return fmt.Sprintf("%-8s%s", label, strings.Join(values, ", "))
	}
	return []string{line("input:", found.Input), line(before, found.Before), line(after, found.After)}
}
