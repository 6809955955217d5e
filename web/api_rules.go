package web

import (
	"context"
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
