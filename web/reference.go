package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/go-chi/chi/v5"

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

func (c *school) findUses() (map[string]ruleUse, error) {
	uses := map[string]ruleUse{}
	note := func(lesson *lessons.Lesson, m *lessons.Module) {
		for step := range m.Trace.Steps(1, m.Trace.Len()) {
			if _, known := uses[step.Name]; !known {
				uses[step.Name] = ruleUse{lesson, m, step.Index}
			}
		}
	}
	own, builtIn, err := c.courses()
	for _, lesson := range slices.Concat(builtIn, own) {
		for _, m := range lesson.Modules {
			note(lesson, m)
		}
	}
	for _, family := range examples.Families() {
		for _, example := range family.Examples {
			// An example that is meant to fail has its steps so far.
			if m, _ := lessons.NewModule(c.lifetime, c.engine, example.Name, example.Source(),
				example.Pipeline); m != nil {
				note(nil, m)
			}
		}
	}
	return uses, err
}

func (c *school) passes(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, c.site().Passes(c.reference().Passes))
}

func (c *school) glossary(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, c.site().Glossary())
}

func (c *school) pass(w http.ResponseWriter, r *http.Request) error {
	name := chi.URLParam(r, "name")
	found := c.reference().FindPass(name)
	if found == nil {
		return newProblem(http.StatusNotFound, "There is no pass named %q.", name)
	}
	uses, err := c.uses()
	if err != nil {
		return err
	}
	return render(w, r, c.site().Pass(found, func(rule string) bool { return uses[rule].module != nil }))
}

// findRule returns the rule that the address names, and its use, which may be empty.
func (c *school) findRule(r *http.Request) (*reference.Rule, ruleUse, error) {
	name := chi.URLParam(r, "name")
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped // chi leaves the escapes in where Go would have chosen others
	}
	rule := c.reference().FindRule(name)
	if rule == nil {
		return nil, ruleUse{}, newProblem(http.StatusNotFound, "There is no rule named %q.", name)
	}
	uses, err := c.uses()
	return rule, uses[name], err
}

func (c *school) rule(w http.ResponseWriter, r *http.Request) error {
	rule, use, err := c.findRule(r)
	if err != nil {
		return err
	}
	if use.module == nil {
		return render(w, r, c.site().Rule(rule, nil, 0))
	}
	return render(w, r, c.site().Rule(rule, use.module.Trace, use.step))
}

func (c *school) ruleExample(w http.ResponseWriter, r *http.Request) error {
	rule, use, err := c.findRule(r)
	switch {
	case err != nil:
		return err
	case use.module == nil:
		return newProblem(http.StatusNotFound, "No lesson or example uses %s.", rule.Name)
	case use.lesson != nil:
		query := url.Values{"module": {use.module.Name}, "step": {strconv.Itoa(use.step)}}
		http.Redirect(w, r, c.path("/lessons/"+use.lesson.Name)+"?"+query.Encode(), http.StatusFound)
		return nil
	}
	id, err := c.exhibit(r.Context(), use.module)
	if err == nil {
		http.Redirect(w, r, fmt.Sprintf("%s?step=%d", c.path("/sessions/"+id), use.step), http.StatusFound)
	}
	return err
}
