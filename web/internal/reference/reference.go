// Package reference lists every pass and rule of a registry, for the reference pages.
package reference

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// A Pass is a built-in pass with the rules that it may apply, by name.
type Pass struct {
	*pass.Pass
	Rules []*Rule
}

// A Rule is all the patterns, folds and other steps of one name. A fold's name is shared by many ops.
type Rule struct {
	Name     string
	Kind     rewrite.Kind
	Passes   []string
	Meanings []Meaning
}

// A Meaning is what a rule does to some kinds of op, or with none listed to any that suits it.
type Meaning struct {
	Summary string
	Ops     []string
	// Sides has the equations of a rule that is algebra.
	Sides []string
}

// A Catalog has the passes of one registry, in its order, and their rules.
type Catalog struct {
	Passes []*Pass
	rules  map[string]*Rule
	passes map[string]*Pass
}

// New lists a registry.
func New(registry *pass.Registry) *Catalog {
	c := &Catalog{rules: map[string]*Rule{}, passes: map[string]*Pass{}}
	for _, p := range registry.All() {
		entry := &Pass{Pass: p}
		c.Passes, c.passes[p.Name] = append(c.Passes, entry), entry
		if p.Patterns == nil {
			continue
		}
		for _, pattern := range p.Patterns(registry.Dialects()) {
			rule := c.rules[pattern.Name]
			if rule == nil {
				rule = &Rule{Name: pattern.Name, Kind: pattern.Kind}
				c.rules[rule.Name] = rule
			}
			if !slices.Contains(rule.Passes, p.Name) {
				rule.Passes, entry.Rules = append(rule.Passes, p.Name), append(entry.Rules, rule)
			}
			rule.add(pattern)
		}
		slices.SortFunc(entry.Rules, func(a, b *Rule) int { return strings.Compare(a.Name, b.Name) })
	}
	return c
}

func (r *Rule) add(pattern *rewrite.Pattern) {
	i := slices.IndexFunc(r.Meanings, func(m Meaning) bool { return m.Summary == pattern.Summary })
	if i < 0 {
		i, r.Meanings = len(r.Meanings), append(r.Meanings, Meaning{Summary: pattern.Summary})
	}
	if m := &r.Meanings[i]; pattern.Root != nil && !slices.Contains(m.Ops, pattern.Root.Name) {
		m.Ops = append(m.Ops, pattern.Root.Name)
		slices.Sort(m.Ops)
		if pattern.Algebra != nil {
			m.Sides = append(m.Sides, pattern.Algebra.Sides()...)
		}
	}
}

// FindPass returns the pass of a name, or nil.
func (c *Catalog) FindPass(name string) *Pass { return c.passes[name] }

// FindRule returns the rule of a name, or nil.
func (c *Catalog) FindRule(name string) *Rule { return c.rules[name] }
