package views

import (
	"strings"

	"github.com/irexplorer/irexplorer/internal/syntax"
)

// ruleText cuts the module of a name out of the user's rules, or returns "".
func ruleText(rules, name string) string {
	var rule strings.Builder
	depth := 0
	for line := range strings.Lines(rules) {
		if rule.Len() == 0 && (syntax.OpName(line) != "module" || syntax.First(line, "symbol") != "@"+name) {
			continue
		}
		rule.WriteString(line)
		for _, t := range tokenize(line) {
			depth += map[string]int{"{": 1, "}": -1}[t.text]
		}
		if depth <= 0 {
			break
		}
	}
	return rule.String()
}
