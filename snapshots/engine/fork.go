package engine

import (
	"fmt"
	"strings"

	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// A Change tells how to go on from a run. At most one of Source, Apply, Disabled and Probe may be set.
type Change struct {
	Step     *int     `json:"step"`     // to go on from; the last if nil
	Pipeline string   `json:"pipeline"` // to run from there; with Apply, the pass whose pattern it is
	Compiler *string  `json:"compiler"` // that runs it, if not the run's own; "" for the built-in passes
	Source   *string  `json:"source"`   // takes the place of that step's text
	Apply    *Apply   `json:"apply"`
	Disabled []string `json:"disabled"` // if not nil, the whole run is repeated without these patterns
	Probe    []int    `json:"probe"`    // if not nil, another compiler's run is repeated with these passes opened
}

// Apply names one pattern, and the op to apply it to.
type Apply struct {
	Line    int    `json:"line"` // of the step's text, from 1
	Pattern string `json:"pattern"`
}

// Repeats reports whether the change runs everything again from the input.
func (c Change) Repeats() bool { return c.Disabled != nil || c.Probe != nil }

// OnlyAddsPasses reports whether the change does nothing but run more of the same producer's passes.
func (c Change) OnlyAddsPasses() bool {
	return !c.Repeats() && c.Source == nil && c.Apply == nil && c.Compiler == nil
}

// A Fork is a run that is yet to be recorded, and goes on from a step of another.
type Fork struct {
	Input
	Step   int
	Origin string // how it came about, in a sentence
}

// Fork works out the input that a change comes to.
func (e *Engine) Fork(run Run, c Change) (Fork, error) {
	if c.Source != nil && c.Apply != nil || c.Repeats() && (c.Source != nil || c.Apply != nil) {
		return Fork{}, Invalid("change", "source, apply, disabled and probe exclude each other")
	}
	if c.Repeats() {
		return e.repeat(run, c)
	}
	f := Fork{Step: run.Trace.Len()}
	if c.Step != nil {
		f.Step = *c.Step
	}
	if err := CheckStep(run.Trace, f.Step); err != nil {
		return f, err
	}
	if c.Source == nil {
		if err := e.checkSize(run.Trace, f.Step); err != nil {
			return f, err
		}
	}
	f.Input = run.Input
	f.Pipeline, f.Actions, f.Probe = c.Pipeline, nil, nil
	if c.Compiler != nil && *c.Compiler != run.Compiler {
		f.Compiler, f.Disabled = *c.Compiler, nil
	}
	switch {
	case c.Source != nil:
		f.Source, f.Origin = *c.Source, fmt.Sprintf("Edited at step %d.", f.Step)
	case run.Trace.Header().Inferred && f.Compiler == "":
		f.Source, f.Origin = run.Trace.Generic().Text(f.Step), fmt.Sprintf("Forked at step %d.", f.Step)
	case run.Trace.Header().Inferred:
		f.Source, f.Origin = run.Trace.Text(f.Step), fmt.Sprintf("Forked at step %d.", f.Step)
	default:
		f.Source, f.Origin = run.Trace.TextWithLocations(f.Step), fmt.Sprintf("Forked at step %d.", f.Step)
	}
	f.Source += check.WarpNote(run.Trace, e.Dialects())
	if c.Apply != nil {
		byHand, err := e.actionByHand(run, f.Step, c)
		f.Pipeline, f.Actions = "", []Action{byHand}
		f.Origin = fmt.Sprintf("%s applied by hand at step %d.", byHand.Pattern, f.Step)
		return f, err
	}
	if next, ok := passAfter(run.Trace, f.Step); ok && next.First <= f.Step && c.Pipeline != "" {
		f.Origin += " That is in the middle of " + next.Name + "; text holds no worklist, so passes start afresh."
	}
	return f, nil
}

// actionByHand returns the action that applies one pattern. Its pipeline has all of the run's passes, so that the fork
// can still be asked about them.
func (e *Engine) actionByHand(run Run, step int, c Change) (Action, error) {
	a := Action{Pattern: c.Apply.Pattern}
	switch {
	case !e.Abilities(run).Apply:
		return a, cannotChoosePatterns("apply")
	case a.Pattern == "":
		return a, Invalid("apply", "name a pattern to apply")
	}
	op, err := OpAt(run.Trace, step, c.Apply.Line)
	if err != nil {
		return a, err
	}
	// The fork's input has locations, whose aliases take lines of their own.
	for _, line := range run.Trace.Lines(step) {
		a.Line++
		if line.Op == op {
			break
		}
	}
	stages, err := builtIn{e}.stagesToAsk(run, step)
	if err != nil {
		return a, err
	}
	// A pass that is named alone is the run's own use of it, with its options and nesting.
	isNamed := func(s *pass.Stage) bool { return s.Pass.Name == c.Pipeline }
	if stages = withFirst(stages, isNamed); isNamed(stages[0]) {
		c.Pipeline = ""
	}
	a.Pipeline, err = e.JoinPipelines(c.Pipeline, spell(stages))
	return a, err
}

// repeat runs everything again from the input, without some patterns or with some passes opened.
func (e *Engine) repeat(run Run, c Change) (Fork, error) {
	f, can := Fork{Input: run.Input}, e.Abilities(run)
	switch {
	case c.Disabled != nil && !can.Without:
		return f, cannotChoosePatterns("disabled")
	case c.Probe != nil && !can.Probe:
		return f, Invalid("probe", "only a run of another compiler has passes to open")
	case c.Probe != nil:
		f.Origin = "Run again with passes opened into patterns."
	case len(c.Disabled) > 0:
		f.Origin = "Run again without " + strings.Join(c.Disabled, ", ") + "."
	default:
		f.Origin = "Run again with every pattern."
	}
	if own, ok := e.producerOf(run).(compiler); ok {
		f.Compiler = own.program.Name()
	}
	f.Disabled, f.Probe = c.Disabled, c.Probe
	if c.Pipeline != "" {
		f.Pipeline, f.Actions = c.Pipeline, nil
	}
	return f, nil
}
