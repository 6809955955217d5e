package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/irexplorer/irexplorer/web/internal/examples"
	"github.com/irexplorer/irexplorer/web/internal/reference"
	"github.com/irexplorer/irexplorer/web/lessons"
)

// A ruleUse is the first step of some name in the lessons or, failing that, in the gallery.
type ruleUse struct {
	lesson *lessons.Lesson // nil for the gallery
	module *lessons.Module
	step   int
}

func (s *school) findUses() (map[string]ruleUse, error) {
	uses := map[string]ruleUse{}
	note := func(lesson *lessons.Lesson, m *lessons.Module) {
		for step := range m.Trace.Steps(1, m.Trace.Len()) {
			if _, known := uses[step.Name]; !known {
				uses[step.Name] = ruleUse{lesson, m, step.Index}
			}
		}
	}
	own, builtIn, err := s.courses()
	for _, lesson := range slices.Concat(builtIn, own) {
		for _, m := range lesson.Modules {
			note(lesson, m)
		}
	}
	for _, family := range examples.Families() {
		for _, example := range family.Examples {
			// An example that is meant to fail has its steps so far.
			m, _ := lessons.NewModule(s.lifetime, s.engine, example.Name, example.Source(), example.Pipeline)
			if m != nil {
				note(nil, m)
			}
		}
	}
	return uses, err
}

func passesPage(c *call) (any, error) { return c.site().Passes(c.reference().Passes), nil }

func glossaryPage(c *call) (any, error) { return c.site().Glossary(), nil }

func (s *school) pass(c *call) (any, error) {
	found := s.reference().FindPass(c.param("name"))
	if found == nil {
		return nil, newProblem(http.StatusNotFound, "There is no pass named %q.", c.param("name"))
	}
	uses, err := s.uses()
	return s.site().Pass(found, func(rule string) bool { return uses[rule].module != nil }), err
}

// findRule returns the rule of a name from an address, and its use, which may be empty.
func (s *school) findRule(name string) (*reference.Rule, ruleUse, error) {
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped // chi leaves the escapes in where Go would have chosen others
	}
	rule := s.reference().FindRule(name)
	if rule == nil {
		return nil, ruleUse{}, newProblem(http.StatusNotFound, "There is no rule named %q.", name)
	}
	uses, err := s.uses()
	return rule, uses[name], err
}

func (s *school) rule(c *call) (any, error) {
	rule, use, err := s.findRule(c.param("name"))
	if use.module == nil {
		return s.site().Rule(rule, nil, 0), err
	}
	return s.site().Rule(rule, use.module.Trace, use.step), err
}

func (s *school) ruleExample(c *call) (any, error) {
	rule, use, err := s.findRule(c.param("name"))
	switch {
	case err != nil:
		return nil, err
	case use.module == nil:
		return nil, newProblem(http.StatusNotFound, "No lesson or example uses %s.", rule.Name)
	case use.lesson != nil:
		query := url.Values{"module": {use.module.Name}, "step": {strconv.Itoa(use.step)}}
		return http.RedirectHandler(s.path("/lessons/"+use.lesson.Name)+"?"+query.Encode(), http.StatusFound), nil
	}
	id, err := s.exhibit(c.ctx, use.module)
	return http.RedirectHandler(fmt.Sprintf("%s?step=%d", s.path("/sessions/"+id), use.step), http.StatusFound), err
}
