package engine

import (
	"context"
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/internal/rules"
)

const defaultRulesName = "rules.mlir"

func (e *Engine) readRules(ctx context.Context, text string) ([]*rules.Rule, error) {
	file, err := e.Parse(ctx, "", text)
	if err != nil {
		return nil, faultIn("rules", err)
	}
	found, err := rules.Read(file)
	if err != nil {
		return nil, faultIn("rules", err)
	}
	taken := map[string]bool{}
	for _, p := range e.config.Passes.All() {
		if p.Patterns != nil {
			for _, rule := range p.Patterns(e.Dialects()) {
				taken[rule.Name] = true
			}
		}
	}
	for _, r := range found {
		if taken[r.Pattern.Name] {
			return nil, faultIn("rules", r.Module.Diagnose(ir.Error, "a built-in rule is named %s too", r.Pattern.Name))
		}
	}
	return found, nil
}

// PassesWith returns the built-in passes with the rules of a text added to canonicalize.
func (e *Engine) PassesWith(ctx context.Context, text string) (*pass.Registry, error) {
	if isBlank(text) {
		return e.config.Passes, nil
	}
	found, err := e.readRules(ctx, text)
	patterns := make([]*rewrite.Pattern, len(found))
	for i, r := range found {
		patterns[i] = r.Pattern
	}
	return e.config.Passes.WithRules(patterns), err
}

// ErrIdleRules is the fault of rules that no pass would apply.
var ErrIdleRules = Invalid("rules", "only canonicalize applies rules: add it to the passes, or leave the rules out")

// CheckRulesApply returns [ErrIdleRules] if a new input has rules, and passes of which none takes them. A fork may, as
// it keeps the rules of its origin; and without any pass they can still be asked about, and applied by hand.
func (e *Engine) CheckRulesApply(in Input) error {
	if isBlank(in.Rules) || in.Compiler != "" {
		return nil
	}
	pipeline, err := e.pipeline(in.Pipeline)
	if err == nil && len(pipeline.Stages) > 0 && !pipeline.TakesRules() {
		return ErrIdleRules
	}
	return err
}

func (b builtIn) withRules(ctx context.Context, text string) (with builtIn, err error) {
	config := b.config
	config.Passes, err = b.PassesWith(ctx, text)
	return builtIn{New(config)}, err
}

// A RuleVerdict tells whether one of a user's rules is right.
type RuleVerdict struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	// Sentence is like "right for all inputs".
	Sentence string `json:"sentence"`
	check.Verdict
}

// CheckRules runs both sides of each rule of a text. A fault in the text is an *[InputError].
func (e *Engine) CheckRules(ctx context.Context, text string) ([]RuleVerdict, error) {
	// The check takes over the module that it runs, so @when is run in a second copy.
	var copies [2][]*rules.Rule
	for i := range copies {
		var err error
		if copies[i], err = e.readRules(ctx, text); err != nil {
			return nil, err
		}
	}
	verdicts := []RuleVerdict{}
	for i, r := range copies[0] {
		admitted := false
		admit := func(arguments []interp.Value) bool {
			applies := copies[1][i].Refusal(arguments) == ""
			admitted = admitted || applies
			return applies
		}
		verdict, err := check.CompareFunctions(ctx, r.Before, r.After, admit, check.Options{Inputs: ruleInputs})
		if err != nil {
			return nil, err
		}
		if !admitted && verdict.Kind != check.Differs {
			verdict = check.Verdict{Kind: check.NotChecked, Reason: "@when holds for none of the constants tried"}
		}
		verdicts = append(verdicts, RuleVerdict{r.Pattern.Name, int(r.Module.Pos.Line), sentenceOn(verdict), verdict})
	}
	return verdicts, nil
}

// ruleInputs is far more than a step gets, since a rule is small and @when may admit few.
const ruleInputs = 4000

func sentenceOn(v check.Verdict) string {
	switch {
	case v.Kind == check.Differs:
		return "wrong: " + v.Reason
	case v.Kind != check.Same:
		return "not checked: " + v.Reason
	case v.Exhaustive:
		return "right for all inputs"
	}
	return fmt.Sprintf("right on the %d inputs tried", v.Inputs)
}
