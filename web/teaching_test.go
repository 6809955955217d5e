package web

import (
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/internal/examples"
	"github.com/irexplorer/irexplorer/web/internal/reference"
	"github.com/irexplorer/irexplorer/web/lessons"
)

func TestEveryPassAndRuleHasAPage(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	for _, p := range reference.New(passes.Registry()).Passes {
		c.expect("GET /reference/passes/"+p.Name, nil, http.StatusOK, "<h1>"+p.Name)
		for _, rule := range p.Rules {
			if rule.Meanings[0].Summary == "" {
				t.Errorf("%s has no sentence", rule.Name)
			}
			if rule.Passes[0] == p.Name {
				c.expect("GET /reference/rules/"+url.PathEscape(rule.Name), nil, http.StatusOK, "Applied by")
			}
		}
	}
	c.expect("GET /reference/rules/Nope", nil, http.StatusNotFound, "no rule named")
}

func TestTheGallerysRulesHaveLiveExamples(t *testing.T) {
	c, server := startAPI(t, apiSetup{})
	seen := map[string]bool{"failed": true}
	for _, family := range examples.Families() {
		for _, e := range family.Examples {
			m, _ := lessons.NewModule(t.Context(), server.engine, e.Name, e.Source(), e.Pipeline)
			for step := range m.Trace.Steps(1, m.Trace.Len()) {
				if !seen[step.Name] {
					seen[step.Name] = true
					moved := c.expect("GET /reference/rules/"+url.PathEscape(step.Name)+"/example", nil,
						http.StatusFound)
					c.expect("GET "+moved.header.Get("Location"), nil, http.StatusOK, `id="step-name">`+step.Name+"<",
						`id="reference"`)
				}
			}
		}
	}
}

func TestATeachersLessonIsServedAndNoStudentChangesIt(t *testing.T) {
	const text = "# Mine <i>\n\n```mlir module=m passes=cse\nfunc.func @f() {\n  %c = arith.constant 1 : i8\n  " +
		"return\n}\n```\n"
	own, err := lessons.Load(t.Context(), engine.New(engine.Config{Passes: passes.Registry()}),
		fstest.MapFS{"1-folding.md": {Data: []byte(text)}})
	noError(t, err)
	c, _ := startAPI(t, apiSetup{config: Config{Lessons: own}})
	c.expect("GET /lessons", nil, http.StatusOK, "1. Mine &lt;i&gt;", "2. Patterns and the worklist")
	page := c.expect("GET /lessons/folding", nil, http.StatusOK, "Mine &lt;i&gt;", `data-step="0"`)

	api := "/api/v1/sessions/" + regexp.MustCompile(`data-id="(\w+)"`).FindStringSubmatch(page.body)[1]
	for _, student := range []apiClient{c, c.asNewBrowser()} {
		student.expect("POST "+api+"/continue", jsonObject{"pipeline": "canonicalize"}, http.StatusCreated)
		student.expect("DELETE "+api, nil, http.StatusForbidden)
	}
	c.expect("GET /lessons/nope", nil, http.StatusNotFound, "no lesson named")
	c.expect("POST /lessons/folding/exercises/1", jsonObject{}, http.StatusNotFound)
	c.expect("POST /lessons/ssa/exercises/1", jsonObject{"line": -7}, http.StatusOK, "Not yet")
	c.expect("POST /lessons/patterns/exercises/2", jsonObject{"moves": []jsonObject{{"line": 999, "rule": "<b>"}}},
		http.StatusOK, "&lt;b&gt;")
	c.expect("GET /follow/"+session.NewID(), nil, http.StatusNotFound, "No such presentation")
}
