package web

import (
	"context"
	"strings"

	"github.com/irexplorer/irexplorer/web/views"
)

func apiCheckRules(c *call) (any, error) {
	body, err := readJSON[struct {
		Rules string `json:"rules"`
	}](c, 1<<20)
	if err != nil {
		return nil, err
	}
	return ask(c, func(ctx context.Context) (object, error) {
		verdicts, err := c.engine.CheckRules(ctx, body.Rules)
		return object{"rules": verdicts}, err
	})
}

func apiRuleFromStep(c *call) (any, error) { return c.export(c.engine.RuleFrom, c.step) }

// withRuleFrom adds to a draft the rule that does what a step did. Only the built-in canonicalize takes rules.
func (c *call) withRuleFrom(d views.Draft, step int) (views.Draft, error) {
	rule, err := c.export(c.engine.RuleFrom, step)
	d.Rules, d.ShowRules = strings.TrimLeft(d.Rules+"\n"+rule, "\n"), true
	if d.Compiler != "" {
		d.Compiler, d.Pipeline = "", "canonicalize"
	}
	return d, err
}
